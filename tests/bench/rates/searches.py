"""Searching drawn galleries, and counting who is named."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

import facemetric
from rates.sets import Templates

PROBES_EACH = 3
STRANGERS = 200  # photos for a gallery, or one for each of its people if they are more


class Draw(NamedTuple):
    """A gallery, other photos of its people with their numbers, and photos of strangers."""

    enrolled: list[Templates]
    probes: Templates
    owners: Sequence[int]
    strangers: Templates


def draws(people: list[Templates], size: int, each: int) -> Iterator[Draw]:
    """Every stranger gives about as many photos, so that the much photographed do not dominate."""
    random = np.random.default_rng(0)
    able = [person for person, rows in enumerate(people) if len(rows) > each]
    for _ in range(max(20, round(400 / size**0.6))):
        chosen = random.choice(able, size, replace=False)
        own = [random.permutation(people[person]) for person in chosen]
        probes = [rows[each : each + PROBES_EACH] for rows in own]
        others = random.permutation(np.setdiff1d(range(len(people)), chosen))[
            : max(STRANGERS, size)
        ]
        share = -(-STRANGERS // len(others))
        yield Draw(
            [rows[:each] for rows in own],
            np.concatenate(probes),
            np.repeat(range(size), [*map(len, probes)]),
            np.concatenate([random.permutation(people[person])[:share] for person in others]),
        )


def names(
    model: facemetric.Model, enrolled: Sequence[Templates], probes: Templates, **options: object
) -> np.ndarray:
    """The number of the person whom each search names, or -1. The default rate is 1%."""
    with facemetric.Gallery(model) as gallery:
        for person, templates in enumerate(enrolled):
            for template in templates:
                gallery.enroll_template(template, person)
        found = gallery.match_templates(probes, top=1, **options)
    return np.array([int(each.identity or -1) for each in found])


def percent(share: float, missed: bool = False, digits: int = 1) -> str:
    return f"{share:.{digits}%}" + (" (missed)" if missed else "")
