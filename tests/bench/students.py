"""Trains other students as the built-in model was trained, and compares them with it.

tests/bench/run students [linear | control | unblended]...

Each student is kept in the cache, so a stopped run resumes.
"""

import sys
import time
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import facemetric
from harness import BUILTIN_RECIPE, CACHE, FACES, library_digest, print_table
from rates import sets

STUDENTS = {
    "linear": {"metric": "linear"},
    "control": {"isa.pooling": "false"},
    "unblended": {"distill.blends": "0"},
}
MOST_TRAINING_PHOTOS, MOST_TEST_PHOTOS = 20, 5


def student(name: str) -> facemetric.Model:
    path = CACHE / f"student-{name}-{library_digest()}.fmm"
    if not path.exists():
        unnamed = sorted((FACES / "fairface").glob("0[12]/*"))
        named = [
            each for own in sets.view_1("Train").values() for each in own[:MOST_TRAINING_PHOTOS]
        ]
        labels = [None] * len(unnamed) + [each.parent.name for each in named]
        options = dict(each.split("=") for each in BUILTIN_RECIPE[1::2]) | STUDENTS[name]
        start = time.process_time()
        with facemetric.Trainer(teacher=sets.network(), **options) as trainer:
            trainer.add_images(unnamed + named, labels, on_error="warn")
            trainer.train().save(path)
        print(f"{name}: {(time.process_time() - start) / 60:.0f} minutes of CPU", file=sys.stderr)
    return facemetric.Model.load(path)


def true_accepts(templates: sets.Templates, paths: list[Path], rate: float, depth: int) -> str:
    """At the set's own threshold. A path ends with PERSON, and then `depth` more components.

    With two, the first is a day, and only pairs from different days count as one person's.
    """
    found = ~np.isnan(templates[:, 0])
    people, days = (np.array([path.parts[at] for path in paths])[found] for at in (-1 - depth, -2))
    first, second = np.triu_indices(len(people), 1)
    products = templates[found] @ templates[found].T
    distances = products[first, first] + products[second, second] - 2 * products[first, second]
    same = people[first] == people[second]
    counted = same & (days[first] != days[second]) if depth == 2 else same
    return f"{np.mean(distances[counted] < np.quantile(distances[~same], rate)):.1%}"


def row(name: str, model: facemetric.Model) -> list[str]:
    def cell(paths: Iterable[Path], rate: float, depth: int = 1) -> str:
        listed = sorted(paths)
        return true_accepts(sets.templates_of(model, listed), listed, rate, depth)

    lfw = [path for own in sets.view_1("Test").values() for path in own[:MOST_TEST_PHOTOS]]
    return [
        name,
        cell(lfw, 0.001),
        cell((FACES / "cfp-frontal").glob("*/*"), 0.001),
        cell((FACES / "nuaa" / "live").glob("*/*/*"), 0.01, depth=2),
        cell((FACES / "orl").glob("*/*"), 0.001),
        cell((FACES / "yale-b").glob("*/*"), 0.01),
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    models = {name: student(name) for name in sys.argv[1:] or STUDENTS}
    models |= {"Built in": sets.builtin(), "The teacher": sets.network()}
    print_table(
        ["Model", "LFW, 0.1%", "CFP, 0.1%", "NUAA, 1%", "ORL, 0.1%", "Yale B, 1%"],
        (row(name, model) for name, model in models.items()),
    )
