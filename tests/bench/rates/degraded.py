"""Strangers who are degraded alike: one photo each of 200 people of `lfw-photos`."""

import functools
from collections.abc import Iterator

import numpy as np

import facemetric
from harness import FACES, print_table
from rates import filters, pairs, sets
from rates.searches import names, percent

PEOPLE = 200
MOST_PAIRS_ACCEPTED = 0.017
MOST_STRANGERS_NAMED = 0.05

# Degraded photos, among the people enrolled.
GALLERIES = [(1, 1), (1, 3), (1, 10), (1, 100), (2, 10), (3, 10), (10, 100), (40, 100)]
GALLERIES += [(3, 3), (10, 10), (40, 40)]


def pairs_accepted(model: facemetric.Model, templates: sets.Templates) -> float:
    return float(np.mean(pairs.verdicts(model, templates) == pairs.SAME))


def most_named(model: facemetric.Model, degraded: sets.Templates, clean: sets.Templates) -> float:
    """The mean share of degraded strangers who are named, in the worst kind of gallery."""

    def named(count: int, size: int) -> float:
        drawn = random.permutation(degraded)
        enrolled = [*drawn[:count], *random.permutation(clean)[: size - count]]
        return np.mean(names(model, [[row] for row in enrolled], drawn[count:][:60]) >= 0)

    random = np.random.default_rng(0)
    return max(np.mean([named(*gallery) for _ in range(50)]) for gallery in GALLERIES)


def templates(model: facemetric.Model) -> tuple[dict[str, sets.Templates], sets.Templates]:
    """Those of each kind, and those of other people's clean photos."""
    listed = [FACES / line for line in (FACES / "lfw-sunglasses.txt").read_text().split()]
    shaded = {path.parent.name for path in listed}
    photos = [own[0] for name, own in sets.photos_of("lfw-photos").items() if name not in shaded]
    clean = sets.templates_of(model, photos)
    found = ~np.isnan(clean[:, 0])
    chosen = [photo for photo, seen in zip(photos, found, strict=True) if seen][:PEOPLE]
    kinds = {
        kind: sets.cached(
            model,
            [kind, *chosen],
            functools.partial(filters.degraded_templates, model, chosen, kind),
        )
        for kind in filters.FILTERS
    }
    kinds["Real sunglasses"] = sets.found(sets.templates_of(model, listed))
    return kinds, clean[found][PEOPLE:]


def cell(model: facemetric.Model, degraded: sets.Templates, clean: sets.Templates) -> str:
    accepted, named = pairs_accepted(model, degraded), most_named(model, degraded, clean)
    return (
        f"{percent(accepted, accepted > MOST_PAIRS_ACCEPTED, 2)}, "
        f"{percent(named, named > MOST_STRANGERS_NAMED)}"
    )


def rows() -> Iterator[list[str]]:
    every = [(model, *templates(model)) for model in sets.models().values()]
    for kind in every[0][1]:
        yield [kind, *(cell(model, kinds[kind], clean) for model, kinds, clean in every)]


def measure() -> None:
    print_table(["Pairs accepted, and strangers named", *sets.models()], rows())
