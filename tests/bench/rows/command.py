"""The command, as whole processes, against that of release 1.0."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from harness import COMMAND, FACES, Row, median_times, release_library

# As a user's shell has it: the benchmark's own limit would hide the cost of starting OpenBLAS.
ENVIRONMENT = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}


def running(*words: str | Path) -> Callable[[], None]:
    def run() -> None:
        done = subprocess.run(words, env=ENVIRONMENT, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1):  # 1 is the answer "different".
            raise RuntimeError(done.stderr)

    return run


def rows() -> Iterator[Row]:
    folder, old = FACES / "lfw-photos", release_library().parents[1] / "examples/cli/facemetric"
    first, second = sorted(folder.glob("*/*"))[:2]
    with tempfile.TemporaryDirectory() as scratch:
        embed = ("embed", "-o", Path(scratch) / "templates.npy", folder)
        threaded = (running(COMMAND, *embed, f"--threads={count}") for count in (2, 1))
        times = median_times(*threaded, rounds=5)
        yield Row("`embed` of 720 photos on two threads", "Our one thread", *times)

        # Enlarging leaves a picture too smooth to be as costly to decode as a camera's.
        enlarged = Image.open(first).resize((4000, 4000)).crop((0, 500, 4000, 3500))
        grain = Image.effect_noise(enlarged.size, 40).convert("RGB")
        large = Path(scratch) / "large.jpg"
        Image.blend(enlarged, grain, 0.15).save(large, quality=92)
        for title, photo in ("250 x 250", first), ("12 megapixels", large):
            both = (running(each, "verify", photo, second) for each in (COMMAND, old))
            yield Row(f"`verify` from a cold start, {title}", "Release 1.0", *median_times(*both))
