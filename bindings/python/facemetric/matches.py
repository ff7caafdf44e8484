"""The results of verifying a pair and of searching a gallery."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ._calls import Owned, decode, invoke, text, texts
from .faces import Face, read_faces


@dataclass(frozen=True)
class Verification:
    """Whether two pictures show one person; true in an `if` when they do."""

    same: bool
    distance: float
    threshold: float
    probability: float | None

    def __bool__(self) -> bool:
        return self.same


class Candidate(NamedTuple):
    """A person near the probe, accepted or not, by their nearest template."""

    label: str
    source: str
    distance: float
    probability: float | None


@dataclass(frozen=True)
class Matches:
    """Who is in a picture; true in an `if` when somebody was recognised.

    `identity` is None for "unknown". `candidates` come nearest first. Of `faces` the first was
    matched; the list is empty where no detector ran.
    """

    identity: str | None
    threshold: float
    candidates: list[Candidate]
    faces: list[Face]
    warnings: list[str]

    def __bool__(self) -> bool:
        return self.identity is not None


def known(probability: float) -> float | None:
    """None for the NaN of a model without calibration."""
    return None if math.isnan(probability) else probability


def _read_candidate(matches: Owned, rank: int) -> Candidate:
    return Candidate(
        text("fm_matches_label", matches, rank),
        text("fm_matches_source", matches, rank),
        invoke("fm_matches_distance", matches, rank),
        known(invoke("fm_matches_probability", matches, rank)),
    )


def read_matches(matches: Owned) -> Matches:
    """Copies an fm_matches_t."""
    identity = invoke("fm_matches_identity", matches)
    return Matches(
        None if identity is None else decode(identity),
        invoke("fm_matches_threshold", matches),
        [_read_candidate(matches, rank) for rank in range(invoke("fm_matches_count", matches))],
        read_faces(invoke("fm_matches_faces", matches)),
        list(texts("fm_matches_warning", matches)),
    )
