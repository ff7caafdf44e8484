"""The command, as whole processes: a folder on two threads, a cold start, and a large photo."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from harness import COMMAND, FACES, Row, median_times

# As a user's shell has it: the benchmark's own limit would hide the cost of starting OpenBLAS.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "OPENBLAS_NUM_THREADS"}


def facemetric(*words: str | Path, before: tuple[str, ...] = ()) -> str:
    """Gives the standard error. Exit status 1 is the answer "different"."""
    done = subprocess.run(
        [*before, COMMAND, *words], env=ENVIRONMENT, capture_output=True, text=True, check=False
    )
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    return done.stderr


def against_limit(work: str, limit: float, *words: str | Path) -> Row:
    kilobytes = int(facemetric(*words, before=("/usr/bin/time", "-f", "%M")).split()[-1])
    (seconds,) = median_times(lambda: facemetric(*words), rounds=15)
    return Row(f"{work} (peak {kilobytes / 1000:.0f} MB)", "the limit", seconds, limit, 1)


def rows() -> Iterator[Row]:
    folder = FACES / "lfw-photos"
    first, second = sorted(folder.glob("*/*"))[:2]
    with tempfile.TemporaryDirectory() as scratch:
        embed = ("embed", "-o", Path(scratch) / "templates.npy")
        two, one = median_times(
            lambda: facemetric(*embed, "--threads=2", folder),
            lambda: facemetric(*embed, "--threads=1", folder),
            rounds=5,
        )
        yield Row(
            "Embedding a folder of 720 photos on two threads", "our one thread", two, one, 1.8
        )
        yield against_limit("Cold verify of two 250x250 photos", 0.1, "verify", first, second)

        # Enlarging leaves a picture too smooth to be as costly to decode as a camera's.
        enlarged = Image.open(first).resize((4000, 4000)).crop((0, 500, 4000, 3500))
        grain = Image.effect_noise(enlarged.size, 40).convert("RGB")
        large = Path(scratch) / "large.jpg"
        Image.blend(enlarged, grain, 0.15).save(large, quality=92)
        yield against_limit("Cold verify with a 12-megapixel photo", 0.5, "verify", large, second)
