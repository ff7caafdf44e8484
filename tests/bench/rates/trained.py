"""The `rbm` preset, trained on three quarters of a set's people. Each quarter is left out once."""

import itertools
from collections.abc import Iterator

import numpy as np

import facemetric
from harness import print_table
from rates import degraded, filters, sets
from rates.searches import Tally, named, named_if_fixed, percent


def degraded_pairs(model: facemetric.Model, strangers: sets.Photos) -> list[list[float]]:
    """For each kind, the stranger pairs that are accepted: by the verdict, and if fixed."""
    photos = list(zip(*strangers.values(), strict=False))[:5]
    return [
        np.mean(
            [
                degraded.pairs_accepted(model, templates)
                for paths in photos
                if len(templates := filters.degraded_templates(model, load(paths), kind)) > 1
            ]
            or [(0, 0)],
            axis=0,
        )
        for kind in filters.FILTERS
    ]


def same_pairs(model: facemetric.Model, people: list[sets.Templates]) -> list[list[bool]]:
    """Whether each is accepted: by the verdict, and if fixed."""
    pairs = [pair for rows in people for pair in itertools.combinations(rows[:20], 2)]
    verdicts = [model.verify_templates(*pair) for pair in pairs]
    return [[each.same, each.distance <= model.threshold()] for each in verdicts]


def load(paths: tuple) -> list[facemetric.Image]:
    return [facemetric.Image(path) for path in paths]


def row(title: str, folder: str, each: int) -> list[str]:
    random, tally, accepted, same = np.random.default_rng(0), Tally(), [], []
    photos = {name: list(random.permutation(own)) for name, own in sets.photos_of(folder).items()}
    for quarter in range(4):
        strangers = {name: photos[name] for name in list(photos)[quarter::4]}
        own = {name: paths for name, paths in photos.items() if name not in strangers}
        model = sets.train({name: paths[:each] for name, paths in own.items()}, "rbm")
        people = sets.embed(model, own)
        enrolled, probes = [rows[:each] for rows in people], [rows[each:] for rows in people]
        unseen = sets.embed(model, strangers)
        tally.search(model, enrolled, probes, np.concatenate(unseen), None)
        same += same_pairs(model, unseen)
        accepted.append(degraded_pairs(model, strangers))
    by_kind = np.mean(accepted, axis=0)
    now, if_fixed = named(tally.enrolled), named_if_fixed(tally.enrolled)
    worst = list(filters.FILTERS)[by_kind[:, 0].argmax()]
    return [
        title,
        f"{len(own)} x {each}",
        percent(named(tally.strangers)),
        percent(now, now < if_fixed, 2),
        percent(if_fixed, digits=2),
        f"{percent(by_kind[:, 0].mean())}; at most {percent(by_kind[:, 0].max())} ({worst})",
        percent(by_kind[:, 1].mean()),
        *map(percent, np.mean(same, axis=0)),
    ]


def rows() -> Iterator[list[str]]:
    yield row("ORL", "orl", 5)
    yield row("Yale B", "yale-b", 22)


def measure() -> None:
    header = ["Set", "People x photos", "Strangers named", "Enrolled people named", "If fixed"]
    header += ["Degraded stranger pairs accepted", "If fixed"]
    print_table([*header, "Same pairs of new people accepted", "If fixed"], rows())
