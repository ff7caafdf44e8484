"""Measures grouping, and the index of a photo library.

tests/bench/run groups [PART]...        all parts, unless some are named

photos    real photos, beside dlib's Chinese whispers
repeats   LFW's people of 50 photos, with a collage, a mirror photo and a passport sheet of each
children  FairFace's children, who are all strangers
index     later runs of `cluster --index` over 10,000 photos, against the first
crowd     all of LFW-a, whose 5,749 people have mostly one photo
many      100,000 made-up templates
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from math import comb
from pathlib import Path

import numpy as np
from PIL import Image

import facemetric
from harness import COMMAND, FACES, ROOT, dlib_python, print_table
from rates import sets
from rates.searches import percent
from repeats import repeats_of

MANY, PHOTOS_EACH = 100_000, 10


def pairwise(groups: Sequence[object], people: Sequence[object]) -> str:
    """Of the pairs put together, the share that are one person; and the other way round."""
    both = [pair for pair in zip(groups, people, strict=True) if pair[0]]
    together, same, right = (
        sum(comb(count, 2) for count in Counter(keys).values())
        for keys in (filter(None, groups), people, both)
    )
    return f"{right / together:.3f}, {right / same:.2f}" if together else "no group"


def our_groups(model: facemetric.Model, photos: list[Path]) -> list[object]:
    """That of each photo's largest face."""
    largest: dict[object, object] = {}
    for face in facemetric.cluster(photos, model):
        largest.setdefault(Path(face.photo), face.group)
    return [largest.get(photo) for photo in photos]


def dlib_groups(photos: list[Path]) -> list[int]:
    peer = [dlib_python(), ROOT / "tests" / "bench" / "dlib_peer.py", "--groups"]
    with tempfile.TemporaryDirectory() as folder:  # dlib reads no PGM.
        copies = [Path(folder, f"{number}.bmp") for number in range(len(photos))]
        for photo, copy in zip(photos, copies, strict=True):
            Image.open(photo).convert("RGB").save(copy)
        return [*map(int, subprocess.check_output([*peer, *copies]).split())]


def real_rows() -> Iterator[list[str]]:
    for title, people in sets.cameras().items():
        photos = [path for own in people.values() for path in own]
        ours = [our_groups(model, photos) for model in sets.models().values()]
        owners = [path.parent for path in photos]
        yield [title, *(pairwise(groups, owners) for groups in (*ours, dlib_groups(photos)))]


def photos() -> None:
    print_table(["Precision, recall", *sets.models(), "dlib"], real_rows())


def repeats() -> None:
    """The five people with the most photos, and the seven others who have 50."""
    ranked = sorted(sets.photos_of("lfw-a").values(), key=len, reverse=True)
    people = [own[:50] for own in ranked if len(own) >= 50]

    def least_share(model: facemetric.Model, some: list[list[Path]]) -> str:
        pictures = [each for own in some for each in (*own, *repeats_of(own))]
        members = {(each.group, Path(each.photo)) for each in facemetric.cluster(pictures, model)}
        sizes = (Counter(group for group, path in members if group and path in own) for own in some)
        return percent(min(max(each.values()) for each in sizes) / 50)

    rows = (
        [title, *(least_share(model, some) for some in (people[:5], people[5:], people[:1]))]
        for title, model in sets.models().items()
    )
    print_table(["Least share in one group", "Five people", "Seven others", "One alone"], rows)


def children() -> None:
    """The folder 00 holds the reference set."""
    with (FACES / "fairface-labels.csv").open() as file:
        young = [row["file"] for row in csv.DictReader(file) if row["age"] in ("0-2", "3-9")]
    paths = [FACES / "fairface" / name for name in young if not name.startswith("00/")]

    def row(title: str, model: facemetric.Model) -> list[str]:
        groups = model.cluster(sets.found(sets.templates_of(model, paths))).of
        return [title, f"{sum(map(bool, groups))} of {len(groups)}"]

    print_table(
        ["Model", "Children's faces grouped"], (row(*each) for each in sets.models().items())
    )


def index() -> None:
    every = sorted((FACES / "lfw-a").glob("*/*"))
    with tempfile.TemporaryDirectory() as work:
        (folder := Path(work, "photos")).mkdir()

        def run(added: list[Path]) -> tuple[float, dict[int, int | None]]:
            for path in added:
                (folder / path.name).symlink_to(path)
            words = [COMMAND, "cluster", "--index", Path(work, "library.db"), "--json", folder]
            start = time.perf_counter()
            lines = subprocess.run(words, capture_output=True, check=True).stdout.splitlines()
            seconds = time.perf_counter() - start
            return seconds, {each["face_id"]: each["group_id"] for each in map(json.loads, lines)}

        (first, before), (second, _), (third, after) = map(
            run, (every[:10000], [], every[10000:10100])
        )
    changed = sum(after[face] != group for face, group in before.items() if group)
    print(f"10,000 photos: {first:.1f} s. Again: {second:.2f} s. With 100 more: {third:.2f} s.")
    print(f"Of {len(before)} earlier faces, {changed} left their groups.\n")


def crowd() -> None:
    paths = sorted((FACES / "lfw-a").glob("*/*.jpg"))

    def cell(model: facemetric.Model) -> str:
        templates = sets.central_faces(model, paths)
        found = np.isfinite(templates[:, 0])
        people = np.array([path.parent.name for path in paths])[found]
        return pairwise(model.cluster(templates[found]).of, people)

    models = sets.models()
    print_table(["Precision, recall", *models], [["All of LFW-a", *map(cell, models.values())]])


def many() -> None:
    """People are drawn like those of CFP, with photos near enough that every group forms."""
    model, random = sets.builtin(), np.random.default_rng(0)
    real = sets.embed(model, sets.photos_of("cfp-frontal"))
    between = np.cov(np.concatenate(real), rowvar=False)
    within = np.cov(np.concatenate([own - own.mean(0) for own in real]), rowvar=False)
    between, within = between - within, within / 4
    templates = np.empty((MANY, model.template_length), np.float32)
    for block in np.split(templates, 100):
        zero, count = np.zeros(model.template_length), len(block)
        block[:] = random.multivariate_normal(zero, within, count, method="eigh")
        people = random.multivariate_normal(zero, between, count // PHOTOS_EACH)
        block += np.repeat(people, PHOTOS_EACH, axis=0)
        block /= np.linalg.norm(block, axis=1, keepdims=True)
    start = time.perf_counter()
    groups = model.cluster(templates)
    seconds = time.perf_counter() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    result = pairwise(groups.of, np.arange(MANY) // PHOTOS_EACH)
    print(
        f"{MANY:,} templates: {seconds:.0f} s, {megabytes:.0f} MB with Python; {result}\n",
        flush=True,
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (many, photos, crowd, repeats, children, index)}
    for name in sys.argv[1:] or parts:
        parts[name]()
