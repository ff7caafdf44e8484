"""Turns the photos of `lfw-photos` through a full circle, and searches photos without faces.

tests/bench/run angles [EVERY NTH PHOTO]
"""

import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

import facemetric
from finder_accuracy import face_free_photographs
from harness import FACES, print_table
from rates import sets
from rates.searches import percent


def is_recognised(model: facemetric.Model, path: Path, upright: sets.Templates, angle: int) -> bool:
    turned = Image.open(path).rotate(angle, Image.BICUBIC, expand=True)
    try:
        return bool(model.verify_templates(model.embed(turned), upright))
    except facemetric.NoFaceError:
        return False


def rows(models: list[facemetric.Model], photos: list[Path]) -> Iterator[list[str]]:
    uprights = [model.embed_batch(photos) for model in models]
    with ThreadPoolExecutor() as pool:
        for angle in range(15, 360, 15):
            tries = [
                pool.map(is_recognised, [model] * len(photos), photos, own, [angle] * len(photos))
                for model, own in zip(models, uprights, strict=True)
            ]
            shares = [np.mean(list(each)) for each in tries]
            yield [str(angle), *(percent(share, share < 0.95) for share in shares)]


def false_faces(model: facemetric.Model, angles: str) -> str:
    pictures = face_free_photographs()
    found = sum(len(model.detect(each, quality=False, detect_angles=angles)) for each in pictures)
    return f"{found} in {len(pictures)}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    both = [sets.builtin(), sets.network()]
    print_table(
        ["detect.angles", "False faces, built in", "With YuNet"],
        ([each, *(false_faces(model, each) for model in both)] for each in ("upright", "auto")),
    )
    every = sorted((FACES / "lfw-photos").glob("*/*"))[:: int(sys.argv[1]) if sys.argv[1:] else 1]
    print_table(["Degrees", "Found and verified, built in", "With YuNet"], rows(both, every))
