"""What the studies of lfw.py need beside LFW itself. Each is made once, in the cache folder."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from harness import BUILD, CACHE, FACES, ROOT

PROTOCOL = FACES / "lfw-protocol"


def photos_of(listing: str) -> dict[str, range]:
    """The numbers of each person's pictures, from one of the protocol's lists of people."""
    lines = (PROTOCOL / listing).read_text().splitlines()[1:]
    return {name: range(1, int(last) + 1) for name, last in map(str.split, lines)}


def draw_pairs(photos: dict[str, range], count: int) -> str:
    """A list of `count` same and `count` different pairs. Each person is drawn equally often."""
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
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def drawn_view(training_pairs: int) -> Path:
    """View 1, with that many pairs of each kind to train on, and 30,000 of each to test on."""
    folder = CACHE / f"lfw-{training_pairs}-pairs"
    folder.mkdir(parents=True, exist_ok=True)
    for part, count in ("Train", training_pairs), ("Test", 30_000):
        people = f"peopleDev{part}.txt"
        shutil.copyfile(PROTOCOL / people, folder / people)
        (folder / f"pairsDev{part}.txt").write_text(draw_pairs(photos_of(people), count))
    return folder


def people_of_folds(folds: range) -> list[str]:
    names, fold = [], 0
    for fields in map(str.split, (PROTOCOL / "people.txt").read_text().splitlines()[1:]):
        fold += len(fields) == 1
        if len(fields) > 1 and fold in folds:
            names.append(fields[0])
    return names


def finder_without(folds: range) -> Path:
    """A face finder that has seen no picture of the people in these folds of View 2."""
    held_out = CACHE / f"without-folds-{folds[0]}-{folds[-1]}"
    finder = held_out.with_suffix(".fmf")
    if not finder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        held_out.write_text("".join(f"{name}\n" for name in people_of_folds(folds)))
        settings = {"BUILD": str(BUILD), "HELD_OUT": str(held_out), "PYTHON": sys.executable}
        command = [str(ROOT / "tools" / "train-builtin"), "finder"]
        subprocess.run(command, env=os.environ | settings, stdout=sys.stderr, check=True)
    return finder
