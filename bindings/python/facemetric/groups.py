"""Templates in groups, by person."""

import ctypes
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from . import _abi, _arrays, _calls
from ._arrays import Matrix
from ._calls import Handle, Owned, attempt, invoke, optional_text
from ._progress import Progress, run_with_progress
from .options import OptionValue, applied


@dataclass(frozen=True)
class Groups:
    """`of` has each face's group: a number from 1, the largest first, or None. With
    Facts it is the group's id, which stays from one grouping to the next.

    `labels` has the enrolled person of each group that shows one.
    """

    of: list[int | None]
    count: int
    labels: dict[int, str]


@dataclass
class Facts:
    """What is known before faces are grouped. A face is its row among the templates.

    `earlier` is the `of` of an earlier grouping, for the first faces. Those groups keep their ids
    and their faces, and are never joined. The rest are a user's corrections: `is_in` gives a face's
    group, `not_in` has pairs of a face and a group that it must not join, and `ignored` faces join
    none. New groups get ids above all of these, and above `last_id`.
    """

    earlier: Iterable[int | None] = ()
    is_in: Mapping[int, int] = field(default_factory=dict)
    not_in: Iterable[tuple[int, int]] = ()
    ignored: Iterable[int] = ()
    last_id: int = 0

    def _handle(self) -> Owned:
        facts = _calls.create(
            "fm_facts_destroy", "fm_facts_create", _calls.size(self.last_id, "last_id")
        )
        for fact, pairs in (
            (_abi.FACT_WAS_IN, enumerate(self.earlier)),
            (_abi.FACT_NOT_IN, self.not_in),
            (_abi.FACT_IS_IN, self.is_in.items()),
            (_abi.FACT_IGNORED, ((face, None) for face in self.ignored)),
        ):
            for face, group in pairs:
                _calls.call(
                    "fm_facts_add",
                    facts,
                    _calls.size(face, "a face"),
                    fact,
                    _calls.size(group or 0, "a group"),
                )
        return facts


def find_groups(
    name: str,
    handle: Handle,
    template_length: int,
    templates: Matrix,
    photos: Iterable[Hashable] | None,
    progress: Progress,
    options: Mapping[str, OptionValue],
    facts: Facts | None = None,
) -> Groups:
    """Calls a `*_cluster` function, or with facts fm_model_regroup()."""
    values, faces, length = _arrays.matrix(templates)
    numbers = None
    if photos is not None:
        known: dict[Hashable, int] = {}
        numbers = _arrays.indices(known.setdefault(photo, len(known)) for photo in photos)
        _arrays.same_count(templates=faces, photos=len(numbers))
    groups = Owned("fm_groups_destroy")
    with applied(options, "cluster") as settings:
        stated = [facts._handle()] if facts else []
        rows = values, faces, length if faces else template_length
        asked = handle, *rows, numbers, *stated, settings
        run_with_progress(
            lambda callback: attempt(name, *asked, callback, None, ctypes.byref(groups)), progress
        )
    count = invoke("fm_groups_count", groups)
    labels = {each: optional_text("fm_groups_label", groups, each) for each in range(1, count + 1)}
    return Groups(
        [
            invoke("fm_groups_id", groups, invoke("fm_groups_of", groups, face)) or None
            for face in range(faces)
        ],
        count,
        {group: label for group, label in labels.items() if label is not None},
    )
