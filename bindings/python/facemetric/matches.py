"""The results of verifying a pair and of searching a gallery."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from . import _abi
from ._calls import Owned, decode, invoke, known, optional_text, texts
from .faces import Face, read_faces


@dataclass(frozen=True)
class Verification:
    """Whether two pictures show one person; true in an `if` when they do.

    `result` is "same", "different" where the evidence shows two people, or else "inconclusive".
    Under `live=True` it may be "not live".
    `basis` says what the threshold rests on: "calibration", "reference" where it allows for the
    strangers near each face, and "quality" where both faces are degraded alike. `model` is the
    name of the model that decided.
    """

    same: bool
    distance: float
    threshold: float
    probability: float | None
    basis: tuple[str, ...] = ()
    result: Literal["same", "different", "inconclusive", "not live"] = "inconclusive"
    model: str | None = field(default=None, compare=False)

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
    matched; the list is empty where no detector ran. `basis` is that of a Verification, with
    "gallery" where the gallery's people were consulted and "rival" where another face got the name.
    `metadata` is that of the person who was recognised.
    """

    identity: str | None
    threshold: float
    candidates: list[Candidate]
    faces: list[Face]
    warnings: list[str]
    basis: tuple[str, ...] = ()
    metadata: str | None = None

    def __bool__(self) -> bool:
        return self.identity is not None


def read_verdict(verdict: Owned) -> Verification:
    """Copies an fm_verdict_t."""
    same, different = invoke("fm_verdict_same", verdict), invoke("fm_verdict_different", verdict)
    basis = tuple(texts("fm_verdict_basis", verdict))
    return Verification(
        bool(same),
        invoke("fm_verdict_distance", verdict),
        invoke("fm_verdict_threshold", verdict),
        known(invoke("fm_verdict_probability", verdict)),
        basis,
        "not live"
        if "liveness" in basis
        else "same"
        if same
        else "different"
        if different
        else "inconclusive",
    )


def _read_candidates(matches: object) -> list[Candidate]:
    label, source = _abi.function("fm_matches_label"), _abi.function("fm_matches_source")
    distance = _abi.function("fm_matches_distance")
    probability = _abi.function("fm_matches_probability")
    return [
        Candidate(
            decode(label(matches, rank)),
            decode(source(matches, rank)),
            distance(matches, rank),
            known(probability(matches, rank)),
        )
        for rank in range(invoke("fm_matches_count", matches))
    ]


def read_matches(matches: object, face: Face | None = None) -> Matches:
    """Copies an fm_matches_t. `face` is the one whose template was searched for."""
    return Matches(
        optional_text("fm_matches_identity", matches),
        invoke("fm_matches_threshold", matches),
        _read_candidates(matches),
        [face] if face else read_faces(invoke("fm_matches_faces", matches)),
        list(texts("fm_matches_warning", matches)),
        tuple(texts("fm_verdict_basis", invoke("fm_matches_verdict", matches, 0))),
        optional_text("fm_matches_metadata", matches),
    )
