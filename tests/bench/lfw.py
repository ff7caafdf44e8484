"""Measures the figures of docs/results-lfw.md with `facemetric eval lfw`.

lfw.py [STUDY...]    runs those studies, or all, and prints a table for each

Finished folds are kept in the cache folder, so a stopped run resumes.
"""

import argparse
import json
import random
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import CACHE, COMMAND, FACES

PROTOCOL = FACES / "lfw-protocol"


@dataclass(frozen=True)
class Run:
    name: str
    preset: str
    settings: str = ""
    unrestricted: bool = False
    view: int = 2
    protocol: Path = PROTOCOL


# The paper's inputs. SIFT's second layer joins the points of a facial component.
DESCRIPTORS = {
    "SIFT": "features=sift@points points.cell=4 scales=1,0.5,0.333 layer.1.join=component",
    "LBP": "features=lbp@blocks",
    "HLBP": "features=hlbp@blocks",
    "POEM": "features=poem@blocks",
}

# Turns `isa-paper` into a narrower network with the training of `isa`.
OUR_TRAINING = (
    "reduce=pca reduce.dimensions=64 reduce.samples=1000 reduce.whiten=0.5 "
    "reduce.normalize=true normalize=true layer.0.units=48 layer.1.units=96 layer.2.units=200 "
    "whiten.shrinkage=1 isa.start=linear isa.optimizer=minibatch isa.pretrain_steps=0 "
    "isa.steps=60 isa.batch=128 isa.patience=60 isa.steepness=14 isa.margin=1 isa.sparsity=0"
)


def presets() -> Iterator[Run]:
    for unrestricted in (True, False):
        protocol = "unrestricted" if unrestricted else "restricted"
        for metric in ("isa", "linear"):
            yield Run(f"{metric}, {protocol}", "isa", f"metric={metric}", unrestricted)


def ideas() -> Iterator[Run]:
    """The `isa` preset, less one of its parts."""
    for change in (
        "",
        "isa.steps=0",
        "mirror=false",
        "features=sift@points",
        "reduce.whiten=0 reduce.normalize=false",
        "layers=1 layer.0.join=all layer.0.units=320 whiten.dimensions=1000 whiten.shrinkage=0.1",
        "face.align=none",
    ):
        yield Run(change or "isa", "isa", change, unrestricted=True, view=1)


def layers() -> Iterator[Run]:
    """The paper's Table 1."""
    for name, features in DESCRIPTORS.items():
        settings = f"{features} {OUR_TRAINING}"
        for depth in (1, 2, 3):
            yield Run(
                f"{name}, layer {depth}", "isa-paper", f"{settings} layers={depth} isa.steps=0"
            )
        yield Run(f"{name}, fine-tuned", "isa-paper", settings)


def fusion() -> Iterator[Run]:
    """The paper's Table 3."""
    settings = [
        f"branch.{branch}.{setting}"
        for branch, features in enumerate(DESCRIPTORS.values())
        for setting in features.split()
    ]
    yield Run("fused", "isa-paper", f"{OUR_TRAINING} branches=4 {' '.join(settings)}")


def drawn_pairs(count: int) -> Path:
    """View 1, with `count` same and `count` different pairs drawn among its training people."""
    lines = (PROTOCOL / "peopleDevTrain.txt").read_text().splitlines()[1:]
    photos = {name: range(1, int(last) + 1) for name, last in map(str.split, lines)}
    everybody = list(photos)
    repeated = [name for name in everybody if len(photos[name]) > 1]
    generator = random.Random(0)
    rows: list[list[object]] = [[count]]
    for name in generator.choices(repeated, k=count):
        rows.append([name, *generator.sample(photos[name], 2)])
    for _ in range(count):
        first, second = generator.sample(everybody, 2)
        rows.append(
            [first, generator.choice(photos[first]), second, generator.choice(photos[second])]
        )

    folder = CACHE / f"lfw-{count}-pairs"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(PROTOCOL / "pairsDevTest.txt", folder / "pairsDevTest.txt")
    (folder / "pairsDevTrain.txt").write_text(
        "".join("\t".join(map(str, row)) + "\n" for row in rows)
    )
    return folder


def effects() -> Iterator[Run]:
    """The paper's Table 4, one change at a time, on LBP."""
    for count in (1000, 3000, 9000):
        yield Run(
            f"{2 * count} pairs", "isa-paper", OUR_TRAINING, view=1, protocol=drawn_pairs(count)
        )
    for change in ("sqrt=false", "normalize=false", "distance=chi-square"):
        settings = f"{OUR_TRAINING} {change}"
        yield Run(
            f"18000 pairs, {change}", "isa-paper", settings, view=1, protocol=drawn_pairs(9000)
        )


def as_written() -> Iterator[Run]:
    yield Run("isa-paper, restricted", "isa-paper", view=1)


STUDIES = {study.__name__: study for study in (presets, ideas, layers, fusion, effects, as_written)}


def measure(run: Run) -> str:
    command = [COMMAND, "eval", "lfw", FACES / "lfw-a", "--json", "--cache", CACHE / "lfw"]
    command += ["--landmarks", FACES / "lfw-a-landmarks.csv", "--threads", "1"]
    command += ["--preset", run.preset, "--view", str(run.view), "--protocol", run.protocol]
    command += ["--unrestricted"] if run.unrestricted else []
    command += [word for setting in run.settings.split() for word in ("--set", setting)]
    summary = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    error = f" ± {100 * summary['accuracy_se']:.2f}" if run.view == 2 else ""
    accuracy = f"{100 * summary['accuracy']:.2f}{error}"
    return f"{accuracy} | {summary['auc']:.4f} | {100 * summary['tar_at_far_0.01']:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    for name in parser.parse_args().studies:
        if name not in STUDIES:
            parser.error(f"no study is called {name}; choose from {', '.join(STUDIES)}")
        print(f"\n| {name} | Accuracy, % | AUC | True accepts at 1%, % |\n|---|---|---|---|")
        for run in STUDIES[name]():
            print(f"| {run.name} | {measure(run)} |", flush=True)


if __name__ == "__main__":
    main()
