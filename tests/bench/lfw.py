"""Measures the figures of docs/results-lfw.md with `facemetric eval lfw`.

lfw.py [STUDY...]    runs those studies, or all, and prints a table for each

Finished folds are kept in the cache folder, so a stopped run resumes.
"""

import argparse
import json
import math
import statistics
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from harness import CACHE, COMMAND, FACES, print_table
from lfw_data import PROTOCOL, drawn_view, finder_without

Fold = dict[str, Any]


@dataclass(frozen=True)
class Run:
    name: str
    preset: str
    settings: str = ""
    unrestricted: bool = False
    drawn_pairs: int = 0  # of each kind, on View 1; without any, the run is on View 2
    rival: "Run | None" = None  # to be set against, fold by fold


# As many same pairs as nine folds of View 2 list.
NINE_FOLDS = 2700

# These change no distance. They save time, at the price of memory.
QUICKLY = "degraded.copies=0 trainer.feature_bytes=4e9"

# The paper's inputs. SIFT's second layer joins the points of a facial component.
DESCRIPTORS = {
    "SIFT": "features=sift@points points.cell=4 scales=1,0.5,0.333 layer.1.join=component",
    "LBP": "features=lbp@blocks",
    "HLBP": "features=hlbp@blocks",
    "POEM": "features=poem@blocks",
}

# Turns `isa-paper` into a narrower network with the training of `isa`.
NARROW = (
    "reduce=pca reduce.dimensions=64 reduce.samples=1000 reduce.whiten=0.5 "
    "reduce.normalize=true normalize=true layer.0.units=48 layer.1.units=96 layer.2.units=200 "
    "whiten.shrinkage=1 whiten.dimensions=2048 isa.optimizer=minibatch isa.pretrain_steps=10 "
    "isa.steps=20 isa.batch=128 isa.patience=0 isa.steepness=14 isa.margin=1"
)


def against_linear(unrestricted: bool) -> Iterator[Run]:
    network = Run("ISA", "isa", "", unrestricted)
    yield network
    yield Run("Linear, fine-tuned", "isa", "isa.pooling=false", unrestricted, rival=network)
    yield Run("Linear", "isa", "metric=linear", unrestricted, rival=network)


def unrestricted() -> Iterator[Run]:
    return against_linear(unrestricted=True)


def restricted() -> Iterator[Run]:
    return against_linear(unrestricted=False)


def parts() -> Iterator[Run]:
    """The `isa` preset, less one of its parts."""
    for change in (
        "",
        "face.landmarks=locate",
        "isa.loss=logistic",
        "isa.steps=0",
        "mirror=false",
        "features=sift@points",
    ):
        yield Run(change or "isa", "isa", change, unrestricted=True, drawn_pairs=NINE_FOLDS)


def paper() -> Iterator[Run]:
    yield Run("isa-paper", "isa-paper")


def layers() -> Iterator[Run]:
    """The paper's Table 1."""
    for name, features in DESCRIPTORS.items():
        settings = f"{features} {NARROW}"
        for depth in (1, 2, 3):
            yield Run(
                f"{name}, layer {depth}", "isa-paper", f"{settings} layers={depth} isa.steps=0"
            )
        yield Run(f"{name}, fine-tuned", "isa-paper", settings)


def fusion() -> Iterator[Run]:
    """The paper's Table 3: each descriptor under each distance."""
    branches = [
        f"{features} distance={distance}"
        for distance in ("euclidean", "chi-square")
        for features in DESCRIPTORS.values()
    ]
    settings = [
        f"branch.{number}.{setting}"
        for number, branch in enumerate(branches)
        for setting in branch.split()
    ]
    yield Run("eight branches", "isa-paper", f"{NARROW} branches=8 {' '.join(settings)}")


def effects() -> Iterator[Run]:
    """The paper's Table 4, one change at a time, on LBP."""
    for count in (1000, 3000, 9000):
        yield Run(f"{2 * count} pairs", "isa-paper", NARROW, drawn_pairs=count)
    for change in ("sqrt=false", "normalize=false", "distance=chi-square"):
        yield Run(f"18000 pairs, {change}", "isa-paper", f"{NARROW} {change}", drawn_pairs=9000)


STUDIES = {
    study.__name__: study
    for study in (unrestricted, restricted, parts, paper, layers, fusion, effects)
}


def evaluate(run: Run, *flags: object) -> list[Fold]:
    command = [COMMAND, "eval", "lfw", FACES / "lfw-a", "--json", "--cache", CACHE / "lfw"]
    command += ["--landmarks", FACES / "lfw-a-landmarks.csv", "--threads", "1", *flags]
    command += ["--preset", run.preset, *(["--unrestricted"] if run.unrestricted else [])]
    for setting in f"{QUICKLY} {run.settings}".split():
        command += ["--set", setting]
    lines = subprocess.check_output([str(word) for word in command], text=True).splitlines()
    return [json.loads(line) for line in lines[:-1]]


def folds_of(run: Run) -> list[Fold]:
    """`isa` has a finder. Each half of View 2 is tested with one that saw only the other half."""
    if run.drawn_pairs:
        return evaluate(run, "--view", 1, "--protocol", drawn_view(run.drawn_pairs))
    if run.preset != "isa":
        return evaluate(run, "--protocol", PROTOCOL)
    folds = []
    for half in range(1, 6), range(6, 11):
        finder = "--set", f"finder={finder_without(half)}", "--set", "input=crop"
        folds += evaluate(run, "--protocol", PROTOCOL, "--folds", f"{half[0]}-{half[-1]}", *finder)
    return folds


def mean_and_error(shares: list[float]) -> str:
    mean = f"{100 * statistics.mean(shares):.2f}"
    if len(shares) == 1:
        return mean
    return f"{mean} ± {100 * statistics.stdev(shares) / math.sqrt(len(shares)):.2f}"


def row_of(run: Run) -> list[str]:
    folds = folds_of(run)
    pairs = zip(folds_of(run.rival), folds, strict=True) if run.rival else ()
    leads = [theirs["accuracy"] - ours["accuracy"] for theirs, ours in pairs]
    return [
        run.name,
        mean_and_error([fold["accuracy"] for fold in folds]),
        f"{statistics.mean(fold['auc'] for fold in folds):.4f}",
        f"{100 * statistics.mean(fold['tar_at_far_0.01'] for fold in folds):.1f}",
        mean_and_error(leads) if leads else "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    for name in parser.parse_args().studies:
        if name not in STUDIES:
            parser.error(f"no study is called {name}; choose from {', '.join(STUDIES)}")
        header = name, "Accuracy, %", "AUC", "True accepts at 1%, %", "ISA's lead"
        print_table(header, map(row_of, STUDIES[name]()))


if __name__ == "__main__":
    main()
