"""The `rbm` preset, trained on three quarters of a set's people. Each quarter is left out once."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

import facemetric
from harness import print_table
from rates import filters, pairs, sets
from rates.searches import names, percent


def finest_search_rate(model: facemetric.Model, enrolled: list[sets.Templates]) -> float:
    """The refusal of a finer one names it."""
    try:
        names(model, enrolled, enrolled[0][:1], rate=1e-9)
    except facemetric.CalibrationError as error:
        return float(re.search(r"this gallery is ([\d.e-]+)", str(error))[1])
    raise AssertionError("a few dozen people cannot support that rate")


def degraded_pairs(model: facemetric.Model, strangers: sets.Photos, rate: float) -> list[float]:
    """For each kind, the stranger pairs that are accepted."""
    photos = list(zip(*strangers.values(), strict=False))[:5]
    return [
        np.mean(
            [
                np.mean(pairs.verdicts(model, templates, rate) == pairs.SAME)
                for paths in photos
                if len(templates := filters.degraded_templates(model, paths, kind)) > 1
            ]
            or 0
        )
        for kind in filters.FILTERS
    ]


def quarter(own: sets.Photos, strangers: sets.Photos, each: int) -> list[float]:
    """The figures of a row, and then those of degraded_pairs()."""
    model = sets.train({name: paths[:each] for name, paths in own.items()}, "rbm", input="crop")
    people, unseen = sets.embed(model, own), sets.embed(model, strangers)
    enrolled = [rows[:each] for rows in people]
    rate = finest_search_rate(model, enrolled)
    owners = np.repeat(range(len(people)), [len(rows) - each for rows in people])
    probes = np.concatenate([rows[each:] for rows in people])
    pair_rate = float(model.info["finest_rate"])
    same = [pair for rows in unseen for pair in itertools.combinations(rows[:20], 2)]
    return [
        rate,
        np.mean(names(model, enrolled, np.concatenate(unseen), rate=rate) >= 0),
        np.mean(names(model, enrolled, probes, rate=rate) == owners),
        np.mean([model.verify_templates(*pair, rate=pair_rate).same for pair in same]),
        *degraded_pairs(model, strangers, pair_rate),
    ]


def row(title: str, folder: str, each: int) -> list[str]:
    random, figures = np.random.default_rng(0), []
    photos = {name: list(random.permutation(own)) for name, own in sets.photos_of(folder).items()}
    for first in range(4):
        strangers = {name: photos[name] for name in list(photos)[first::4]}
        own = {name: paths for name, paths in photos.items() if name not in strangers}
        figures.append(quarter(own, strangers, each))
    means, kinds = np.split(np.mean(figures, axis=0), [4])
    worst = f"at most {percent(kinds.max())} ({list(filters.FILTERS)[kinds.argmax()]})"
    return [
        title,
        f"{len(own)} x {each}",
        *map(percent, means),
        f"{percent(kinds.mean())}; {worst}",
    ]


def rows() -> Iterator[list[str]]:
    yield row("ORL", "orl", 5)
    yield row("Yale B", "yale-b", 22)


def measure() -> None:
    header = ["Set", "People x photos", "Finest rate", "Strangers named", "Enrolled people named"]
    print_table([*header, "New people's own pairs accepted", "Degraded strangers accepted"], rows())
