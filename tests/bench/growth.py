"""How training's time and memory grow with ten times the pictures, and ten times the pairs.

Each training runs in a process of its own. Time is processor time, and memory is what the process
grew by. rows/search.py measures the gallery.
"""

import multiprocessing
import resource
import time
import warnings
from collections.abc import Callable

import numpy as np

import facemetric
from harness import FACES, print_table

LENGTH, BLOCK, SHOTS = 1152, 128, 4


def pictures(preset: str, count: int) -> facemetric.Trainer:
    photos, labels = facemetric.labelled_photos(FACES / "lfw-a")
    trainer = facemetric.Trainer(preset, input="crop", threads=1)
    trainer.add_images(photos[:count], labels[:count])
    return trainer


def pairs(preset: str, count: int) -> facemetric.Trainer:
    """4,000 made-up vectors, with as many same as different pairs among them."""
    random = np.random.default_rng(0)
    people = 1000
    vectors = random.standard_normal((people, 1, LENGTH), dtype=np.float32)
    vectors = vectors + random.standard_normal((people, SHOTS, LENGTH), dtype=np.float32)
    trainer = facemetric.Trainer(preset, vector_blocks=BLOCK)
    trainer.add_vectors(vectors.reshape(-1, LENGTH))
    for index in range(count):
        same = index % 2 == 0
        first, other = random.choice(people, 2, replace=False) * SHOTS
        shot, other_shot = random.choice(SHOTS, 2, replace=False)
        trainer.add_pair(int(first + shot), int((first if same else other) + other_shot), same)
    return trainer


def cost(
    make: Callable[[str, int], facemetric.Trainer], preset: str, count: int
) -> tuple[float, float]:
    warnings.simplefilter("ignore")
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = time.process_time()
    make(preset, count).train()
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return time.process_time() - start, grown / 1000


def row(make: Callable[[str, int], facemetric.Trainer], preset: str, count: int) -> list[str]:
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        small, large = (pool.apply(cost, (make, preset, size)) for size in (count, 10 * count))
    return [
        f"`{preset}`, {count:,} to {10 * count:,} {make.__name__}",
        f"{small[0]:.1f} to {large[0]:.1f} s ({large[0] / small[0]:.1f}x)",
        f"{small[1]:.0f} to {large[1]:.0f} MB ({large[1] / small[1]:.1f}x)",
    ]


if __name__ == "__main__":
    CASES = (
        (pictures, "rbm", 1300),
        (pictures, "isa", 1300),
        (pairs, "rbm", 2000),
        (pairs, "isa", 10000),
    )
    print_table(["Training", "Time", "Memory"], (row(*case) for case in CASES))
