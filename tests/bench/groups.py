"""Groups 100,000 made-up templates, and real photos beside dlib's Chinese whispers.

tests/bench/run groups [photos | many]
"""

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
from harness import ROOT, dlib_python, print_table
from rates import sets

MANY, PHOTOS_EACH = 100_000, 10


def pairwise(groups: Sequence[object], people: Sequence[object]) -> str:
    """Of the pairs put together, the share that are one person; and the other way round."""
    both = [pair for pair in zip(groups, people, strict=True) if pair[0]]
    together, same, right = (
        sum(comb(count, 2) for count in Counter(keys).values())
        for keys in (filter(None, groups), people, both)
    )
    return f"{right / together:.2f}, {right / same:.2f}" if together else "no group"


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
        ours = [our_groups(model, photos) for model in (sets.builtin(), sets.network())]
        owners = [path.parent for path in photos]
        yield [title, *(pairwise(groups, owners) for groups in (*ours, dlib_groups(photos)))]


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
    if sys.argv[1:] != ["photos"]:
        many()
    if sys.argv[1:] != ["many"]:
        print_table(["Precision, recall", "Built in", "Network", "dlib"], real_rows())
