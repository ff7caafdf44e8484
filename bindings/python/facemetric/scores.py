"""Measures of accuracy, from the distances of any metric."""

import ctypes
from collections.abc import Iterable
from typing import NamedTuple

from . import _arrays
from ._arrays import Array, Buffer, Matrix, Vector
from ._calls import Handle, call, invoke


class RocPoint(NamedTuple):
    """What happens when pairs at or below a threshold are accepted."""

    threshold: float
    false_accept_rate: float
    true_accept_rate: float


class Roc(Handle):
    """A receiver operating characteristic: true accepts against false accepts."""

    _destructor = "fm_roc_destroy"

    def __init__(self, distances: Vector, same: Iterable[object]) -> None:
        """Takes each pair's distance, and whether it shows one person."""
        values = _arrays.vector(distances, _arrays.DOUBLE)
        flags = Buffer(_arrays.BYTE, map(_arrays.is_same, same))
        _arrays.same_count(distances=len(values), flags=len(flags))
        self._create("fm_roc_create", values, flags, len(values))

    @property
    def auc(self) -> float:
        """The area under the curve."""
        return float(invoke("fm_roc_auc", self))

    @property
    def eer(self) -> float:
        """The equal error rate."""
        return float(invoke("fm_roc_eer", self))

    def true_accept_rate(self, rate: float) -> float:
        """The share of same-person pairs accepted where at most `rate` of the others are."""
        return float(invoke("fm_roc_true_accept_rate", self, float(rate)))

    def balanced_accuracy(self, threshold: float) -> float:
        """The accuracy at a threshold, at even odds."""
        return float(invoke("fm_roc_balanced_accuracy", self, float(threshold)))

    def points(self) -> list[RocPoint]:
        """The curve, by rising threshold."""
        return [self._point(index) for index in range(invoke("fm_roc_count", self))]

    def _point(self, index: int) -> RocPoint:
        fields = [ctypes.c_double() for _ in RocPoint._fields]
        call("fm_roc_point", self, index, *map(ctypes.byref, fields))
        return RocPoint(*(field.value for field in fields))


def cmc(distances: Matrix, truth: Iterable[int]) -> Array:
    """The cumulative match curve: item k is the share of probes named within the k + 1 nearest.

    `distances` has a row for each probe and a column for each person; `truth` holds each probe's
    own column.
    """
    values, probes, people = _arrays.matrix(distances, _arrays.DOUBLE)
    columns = _arrays.indices(truth)
    _arrays.same_count(probes=probes, answers=len(columns))
    curve = Buffer.zeros(_arrays.DOUBLE, people)
    call("fm_cmc", values, columns, probes, people, curve, people)
    return curve.vector()
