"""Strangers who are degraded alike: one photo each of 200 people of `lfw-photos`."""

import itertools
from collections.abc import Iterator

import numpy as np

import facemetric
from harness import FACES, print_table
from rates import filters, sets
from rates.searches import Tally, named, named_if_fixed, percent

PEOPLE = 200
MOST_PAIRS_ACCEPTED = 0.01
MOST_STRANGERS_NAMED = 0.05

# Degraded photos, among the people enrolled.
GALLERIES = {
    "all": [(3, 3), (10, 10), (40, 40)],
    "some": [(3, 10), (10, 100), (40, 100)],
    "one": [(1, 1), (1, 3), (1, 10), (1, 100)],
}


def pairs_accepted(model: facemetric.Model, templates: sets.Templates) -> tuple[float, float]:
    """At the default rate, which is 0.1% where it can be: by the verdict, and if fixed."""
    fixed = model.threshold()
    pairs = itertools.combinations(templates, 2)
    verdicts = [model.verify_templates(*pair) for pair in pairs]
    return np.mean([[each.same, each.distance <= fixed] for each in verdicts], axis=0)


def search(
    model: facemetric.Model, degraded: sets.Templates, clean: sets.Templates, count: int, size: int
) -> Tally:
    random, tally = np.random.default_rng(0), Tally()
    for _ in range(50 if count == 1 else 15):
        drawn = random.permutation(degraded)
        enrolled = [*drawn[:count], *random.permutation(clean)[: size - count]]
        tally.search(model, [[row] for row in enrolled], [], drawn[count:][:60])
    return tally


def row(
    model: facemetric.Model, title: str, degraded: sets.Templates, clean: sets.Templates
) -> list[str]:
    accepted, if_fixed = pairs_accepted(model, degraded)
    tallies = [
        [search(model, degraded, clean, *each) for each in kind] for kind in GALLERIES.values()
    ]
    worst = [max(named(tally.strangers) for tally in kind) for kind in tallies]
    return [
        title,
        percent(accepted, accepted > MOST_PAIRS_ACCEPTED, 2),
        percent(if_fixed),
        *(percent(share, share > MOST_STRANGERS_NAMED) for share in worst),
        percent(max(named_if_fixed(tally.strangers) for kind in tallies for tally in kind)),
    ]


def rows(model: facemetric.Model) -> Iterator[list[str]]:
    listed = [FACES / line for line in (FACES / "lfw-sunglasses.txt").read_text().split()]
    shaded = {path.parent.name: [path] for path in listed}
    photos = [own[0] for name, own in sets.photos_of("lfw-photos").items() if name not in shaded]
    images = [facemetric.Image(path) for path in photos]
    images = [image for image in images if model.detect(image, quality=False)]
    clean = model.embed_batch(images[PEOPLE:])
    for kind in filters.FILTERS:
        yield row(model, kind, filters.degraded_templates(model, images[:PEOPLE], kind), clean)
    yield row(model, "Real sunglasses", np.concatenate(sets.embed(model, shaded)), clean)


def measure(model: facemetric.Model | None = None) -> None:
    searches = [f"Named, {kind} degraded" for kind in GALLERIES]
    print_table(
        ["Both faces", "Pairs accepted", "If fixed", *searches, "If fixed"],
        rows(model or sets.builtin()),
    )
