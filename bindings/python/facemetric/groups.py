"""Templates in groups, by person."""

import ctypes
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

from . import _arrays
from ._arrays import Matrix
from ._calls import Handle, Owned, attempt, invoke, optional_text
from ._progress import Progress, run_with_progress
from .options import OptionValue, applied


@dataclass(frozen=True)
class Groups:
    """`of` has each face's group: a number from 1, the largest first, or None.

    `labels` has the enrolled person of each group that shows one.
    """

    of: list[int | None]
    count: int
    labels: dict[int, str]


def find_groups(
    name: str,
    handle: Handle,
    template_length: int,
    templates: Matrix,
    photos: Iterable[Hashable] | None,
    progress: Progress,
    options: Mapping[str, OptionValue],
) -> Groups:
    """Calls a `*_cluster` function."""
    values, faces, length = _arrays.matrix(templates)
    numbers = None
    if photos is not None:
        known: dict[Hashable, int] = {}
        numbers = _arrays.indices(known.setdefault(photo, len(known)) for photo in photos)
        _arrays.same_count(templates=faces, photos=len(numbers))
    groups = Owned("fm_groups_destroy")
    with applied(options, "cluster") as settings:
        asked = handle, values, faces, length if faces else template_length, numbers, settings
        run_with_progress(
            lambda callback: attempt(name, *asked, callback, None, ctypes.byref(groups)), progress
        )
    count = invoke("fm_groups_count", groups)
    labels = {each: optional_text("fm_groups_label", groups, each) for each in range(1, count + 1)}
    return Groups(
        [invoke("fm_groups_of", groups, face) or None for face in range(faces)],
        count,
        {group: label for group, label in labels.items() if label is not None},
    )
