"""Measures the figures of docs/results-lfw.md with `facemetric eval lfw`.

lfw.py [STUDY...]    runs those studies, or all, and prints a table for each

Finished folds are kept in the cache folder, so a stopped run resumes.
"""

import argparse
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

from harness import CACHE, COMMAND, FACES


@dataclass(frozen=True)
class Run:
    name: str
    preset: str
    settings: str = ""
    unrestricted: bool = False
    view: int = 2


# The paper's inputs. SIFT's second layer joins the points of a facial component.
DESCRIPTORS = {
    "SIFT": "features=sift@points points.cell=4 scales=1,0.5,0.333 layer.1.join=component",
    "LBP": "features=lbp@blocks",
    "HLBP": "features=hlbp@blocks",
    "POEM": "features=poem@blocks",
}

# Turns `isa-paper` into a narrower network with the training of `isa`.
OUR_TRAINING = (
    "mirror=true reduce=pca reduce.dimensions=64 reduce.samples=1000 reduce.whiten=0.5 "
    "reduce.normalize=true normalize=true layer.0.units=48 layer.1.units=96 layer.2.units=200 "
    "whiten.shrinkage=1 isa.start=linear isa.optimizer=minibatch isa.pretrain_steps=0 "
    "isa.steps=100 isa.patience=100 isa.steepness=16 isa.margin=1 isa.sparsity=0"
)


def presets() -> Iterator[Run]:
    for unrestricted in (True, False):
        protocol = "unrestricted" if unrestricted else "restricted"
        for metric in ("isa", "linear"):
            yield Run(f"{metric}, {protocol}", "isa", f"metric={metric}", unrestricted)


def layers() -> Iterator[Run]:
    """The paper's Table 1."""
    for name, features in DESCRIPTORS.items():
        settings = f"{features} {OUR_TRAINING}"
        for depth in (1, 2, 3):
            yield Run(f"{name}, layer {depth}", "isa-paper", f"{settings} layers={depth} isa.steps=0")
        yield Run(f"{name}, fine-tuned", "isa-paper", settings)


def fusion() -> Iterator[Run]:
    """The paper's Table 3."""
    settings = [
        f"branch.{branch}.{setting}"
        for branch, features in enumerate(DESCRIPTORS.values())
        for setting in features.split()
    ]
    yield Run("fused", "isa-paper", f"{OUR_TRAINING} branches=4 {' '.join(settings)}")


def as_written() -> Iterator[Run]:
    yield Run("isa-paper, restricted", "isa-paper", view=1)


STUDIES = {study.__name__: study for study in (presets, layers, fusion, as_written)}


def measure(run: Run) -> str:
    command = [COMMAND, "eval", "lfw", FACES / "lfw-a", "--json", "--cache", CACHE / "lfw"]
    command += ["--landmarks", FACES / "lfw-a-landmarks.csv"]
    command += ["--preset", run.preset, "--view", str(run.view)]
    command += ["--unrestricted"] if run.unrestricted else []
    command += [word for setting in run.settings.split() for word in ("--set", setting)]
    summary = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    return str(summary)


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
