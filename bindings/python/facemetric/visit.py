"""Deciding who stands before a camera, from all the frames that show them."""

import threading
from dataclasses import dataclass
from typing import Literal, get_args

from . import _calls
from ._calls import Handle, call, invoke
from .gallery import Gallery
from .image import Picture, as_image
from .matches import Matches, read_matches
from .options import OptionValue, applied

Outcome = Literal["pending", "named", "unknown", "not live", "timed out"]


@dataclass(frozen=True)
class Visitor:
    """Somebody before the camera, whose `id` stays with them.

    `just_decided` is true once for each: when they are named or refused, or leave unknown. So open
    a door only if there is an `identity` too. `outcome` tells which it was: "pending", "named",
    "unknown", "not live" or "timed out". `matches.faces` has their one face.
    """

    id: int
    in_view: bool
    just_decided: bool
    matches: Matches
    outcome: Outcome = "pending"

    @property
    def identity(self) -> str | None:
        """Their name; None until they have one."""
        return self.matches.identity

    @property
    def refused(self) -> bool:
        """Whether they failed the liveness check, or had no name at the deadline."""
        return self.outcome in ("not live", "timed out")


class Visit(Handle):
    """The visitors before one camera. With a liveness check, only live ones are named."""

    _destructor = "fm_visit_destroy"

    @_calls.takes_rate
    def __init__(
        self, gallery: Gallery, *, rate: float | None = None, **options: OptionValue
    ) -> None:
        """`rate` is the share of strangers' stays that end with a name, however long they are.

        Options: `visit_*`, `search_*`, `detect_*`, `threshold_rule`, and `live=True`, which makes
        a model without the check an UnsupportedError.
        """
        if not isinstance(gallery, Gallery):
            raise TypeError(f"expected a Gallery, not {type(gallery).__name__}")
        self._turn = threading.Lock()
        self._lock_timeout = gallery._lock_timeout
        with applied(options, "visit") as settings:
            self._create("fm_visit_create", gallery, _calls.rate_argument(rate), settings)

    def add_frame(self, frame: Picture) -> list[Visitor]:
        """Takes the next frame. Lists who is in it, and who has just left unknown."""
        return self._step("fm_visit_add_frame", as_image(frame))

    def end(self) -> list[Visitor]:
        """Has everybody leave, as when the camera pauses. Lists those who stay unknown."""
        return self._step("fm_visit_end")

    def _step(self, name: str, *arguments: object) -> list[Visitor]:
        owned = self._pointer()
        with self._turn:
            call(name, self, *arguments)
            return [
                Visitor(
                    invoke("fm_visit_id", owned, index),
                    bool(invoke("fm_visit_in_view", owned, index)),
                    bool(invoke("fm_visit_just_decided", owned, index)),
                    read_matches(invoke("fm_visit_matches", owned, index)),
                    get_args(Outcome)[invoke("fm_visit_outcome", owned, index)],
                )
                for index in range(invoke("fm_visit_count", owned))
            ]
