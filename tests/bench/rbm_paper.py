"""The RBM's accuracy, and the paper's figures and tables redone on Yale B and PIE, as Markdown.

    tests/bench/run rbm_paper [headline|figure4|table1|figure5|table2]...

Each figure is kept in the cache folder, so a run that was stopped resumes.
"""

import hashlib
import json
import subprocess
import sys
from collections.abc import Callable, Iterable

from harness import CACHE, COMMAND, FACES, library_digest, print_table

# The paper trains on 512 pictures of 24 people.
TRAINING_PHOTOS = 21
REPEATS = 3

PARTS = {"Fa": "face", "Le": "left_eye", "Re": "right_eye", "Mo": "mouth"}
EVERY_PART = "FaLeReMo"
LEARNERS = {
    "LDA": "reduce=lda metric=none",
    "RBM": "",
    "RBM, penalty / n": "rbm.average=true",
    "RBM/LDA": "reduce=lda",
    "RBM/LDA, penalty / n": "reduce=lda rbm.average=true",
}


def identify(name: str, flags: list[str]) -> str:
    """Rank-1 accuracy in percent, as mean and standard deviation; a dash if training diverges."""
    key = hashlib.sha256(repr((library_digest(), name, flags)).encode()).hexdigest()
    kept = CACHE / "rbm" / key
    if not kept.exists():
        command = [str(COMMAND), "eval", "identify", str(FACES / name), "--json", *flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        lines = [json.loads(line) for line in result.stdout.splitlines()]
        if lines and "rank1_sd" in lines[-1]:
            cell = f"{100 * lines[-1]['rank1']:.1f} ± {100 * lines[-1]['rank1_sd']:.1f}"
        elif "diverged" in result.stderr:
            cell = "-"
        else:
            raise RuntimeError(result.stderr)
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(cell, encoding="utf-8")
    return kept.read_text(encoding="utf-8")


def as_paper(
    name: str, parts: str, settings: str, descriptor: str = "pixels", photos: int = TRAINING_PHOTOS
) -> str:
    sets = ",".join(f"{descriptor}@{PARTS[parts[i : i + 2]]}" for i in range(0, len(parts), 2))
    words = f"validation=0 face.size=32 features={sets} {settings}".split()
    flags = ["--preset", "rbm-paper", "--train-photos", str(photos), "--repeats", str(REPEATS)]
    return identify(name, flags + [flag for word in words for flag in ("--set", word)])


def headline() -> None:
    splits = {"orl": "2", "yale-b": "3", "pie": "8"}
    recipes = {
        "No options": [],
        "`rbm` on crops": ["--set", "input=crop"],
        "`rbm` with `metric=none` (LDA alone)": [
            "--set=input=crop",
            "--set=metric=none",
            "--set=validation=0",
        ],
        "`rbm-paper`": ["--preset", "rbm-paper", "--set", "validation=0"],
    }
    print_table(
        ["Recipe", *splits],
        (
            [recipe, *(identify(name, ["--every", k, *flags]) for name, k in splits.items())]
            for recipe, flags in recipes.items()
        ),
    )


def sweep(key: str, values: Iterable[float]) -> None:
    columns = {
        f"{name}{label}": (name, f"rbm.average={average}")
        for name in ("yale-b", "pie")
        for label, average in (("", "false"), (", penalty / n", "true"))
    }
    print_table(
        [key, *columns],
        (
            [str(value)]
            + [as_paper(name, "Fa", f"{rest} {key}={value}") for name, rest in columns.values()]
            for value in values
        ),
    )


def figure4() -> None:
    sweep("rbm.beta", (0, 0.03, 0.1, 0.3, 1, 3, 10))
    sweep("rbm.hidden", (10, 25, 50, 100, 200, 500))


def table1() -> None:
    fusions = ("Fa", "Le", "Re", "Mo", "LeRe", "LeReMo", "FaLeRe", EVERY_PART)
    print_table(
        ["Parts", *LEARNERS],
        (
            [parts, *(as_paper("yale-b", parts, learner) for learner in LEARNERS.values())]
            for parts in fusions
        ),
    )


def figure5() -> None:
    print_table(
        ["Photos a person", *LEARNERS],
        (
            [str(photos)]
            + [as_paper("yale-b", EVERY_PART, each, photos=photos) for each in LEARNERS.values()]
            for photos in (3, 5, 10, 15, 21)
        ),
    )


def table2() -> None:
    # The face's side, LBP's cells and Gabor's step: the paper's, but for the step at 150.
    resolutions = ((13, 2, 2), (19, 3, 4), (25, 3, 4), (38, 5, 4), (75, 5, 8), (150, 5, 16))
    descriptors = ("pixels", "lbp", "gabor")
    rows = []
    for side, cells, step in resolutions:
        settings = f"reduce=lda face.size={side} cells={cells} lbp.radius=1 gabor.step={step}"
        cells_of_row = [as_paper("yale-b", EVERY_PART, settings, each) for each in descriptors]
        rows.append([f"{side}x{side}", *cells_of_row])
    print_table(["Face", *descriptors], rows)


EXPERIMENTS: dict[str, Callable[[], None]] = {
    experiment.__name__: experiment for experiment in (headline, figure4, table1, figure5, table2)
}

if __name__ == "__main__":
    for wanted in sys.argv[1:] or EXPERIMENTS:
        print(f"## {wanted}\n")
        EXPERIMENTS[wanted]()
