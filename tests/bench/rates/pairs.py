"""Every pair of each set, at the default rate of 0.1%."""

import csv
import ctypes
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import facemetric
from facemetric import _abi
from harness import FACES, print_table
from rates import sets
from rates.searches import percent

MOST_ACCEPTED, MOST_ON_NUAA = 0.003, 0.005
FEWEST_OWN = {
    "ORL": {"Built in": 0.88, "dlib": 0.88, "MobileFaceNet": 0.88},
    "CFP, frontal": {"Built in": 0.45, "dlib": 0.82, "MobileFaceNet": 0.92},
    "NUAA": {"dlib": 0.45, "MobileFaceNet": 0.94},
}
SAME, DIFFERENT = 1, -1


def verdicts(model: facemetric.Model, templates: sets.Templates, rate: float = 0.001) -> NDArray:
    """SAME, DIFFERENT or 0 for each pair of np.triu_indices. There are millions, so it calls C."""
    verify, same, different, destroy = (
        _abi.function(f"fm_{name}")
        for name in (
            "model_verify_templates",
            "verdict_same",
            "verdict_different",
            "verdict_destroy",
        )
    )
    rows, length = [row.ctypes.data for row in templates], templates.shape[1]
    verdict, results = ctypes.c_void_p(), []
    for place, first in enumerate(rows, 1):
        for second in rows[place:]:
            if verify(model._owned, first, second, length, rate, None, ctypes.byref(verdict)):
                raise RuntimeError("the verification failed")
            results.append(same(verdict) - different(verdict))
            destroy(verdict)
    return np.array(results)


def pairs_of(
    model: facemetric.Model, photos: sets.Photos, rate: float = 0.001
) -> tuple[NDArray, NDArray]:
    """The verdicts on strangers, and on one person. NUAA's own pairs are from different days."""
    paths = [path for own in photos.values() for path in own]
    rows = sets.templates_of(model, paths)
    found = ~np.isnan(rows[:, 0])
    people = np.repeat(range(len(photos)), [*map(len, photos.values())])[found]
    days = np.array([path.parent.name if "nuaa" in path.parts else path for path in paths])[found]
    first, second = np.triu_indices(len(people), 1)
    results, own = verdicts(model, rows[found], rate), people[first] == people[second]
    return results[~own], results[own & (days[first] != days[second])]


def set_rows() -> Iterator[list[str]]:
    for title, photos in sets.people_of_one_kind().items():
        for name, model in sets.models().items():
            strangers, own = pairs_of(model, photos)
            false, true = np.mean(strangers == SAME), np.mean(own == SAME)
            most = MOST_ON_NUAA if title == "NUAA" else MOST_ACCEPTED
            yield [
                title,
                name,
                percent(false, false > most, 2),
                percent(true, true < FEWEST_OWN.get(title, {}).get(name, 0)),
                percent(np.mean(strangers == DIFFERENT)),
                percent(np.mean(own == DIFFERENT)),
                percent(np.mean(pairs_of(model, photos, 0.01)[0] == SAME), digits=2),
            ]


def fairface_groups() -> sets.Photos:
    """Folder 00 is the reference set, and the built-in model has learned from 01 and 02."""
    groups = defaultdict(list)
    with (FACES / "fairface-labels.csv").open() as labels:
        for row in csv.DictReader(labels):
            if row["file"].startswith("03/"):
                path = FACES / "fairface" / row["file"]
                groups[f"{row['race']}, {row['gender'].lower()}"].append(path)
                if row["age"] in ("0-2", "3-9"):
                    groups["Children under ten"].append(path)
    return dict(sorted(groups.items()))


def group_rows() -> Iterator[list[str]]:
    for title, paths in fairface_groups().items():
        shares = [
            np.mean(verdicts(model, sets.found(sets.templates_of(model, paths))) == SAME)
            for model in sets.models().values()
        ]
        yield [title, str(len(paths)), *(percent(each, each > MOST_ACCEPTED, 3) for each in shares)]


def measure() -> None:
    header = ["Set", "Model", "Strangers accepted", "Own pairs accepted"]
    header += ["Strangers called different", "Own pairs called different", "Strangers at 1%"]
    print_table(header, set_rows())
    print_table(["FairFace's group", "Photos", *sets.models()], group_rows())
