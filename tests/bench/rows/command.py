"""The command, as a whole process."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import COMMAND, FACES, Row, median_times

# As a user's shell has it: the benchmark's own limit would hide the cost of starting OpenBLAS.
ENVIRONMENT = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}


def running(*words: str | Path) -> Callable[[], object]:
    return lambda: subprocess.run(words, env=ENVIRONMENT, capture_output=True, check=True)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        embed = ("embed", "-o", Path(scratch) / "templates.npy", FACES / "lfw-photos")
        threaded = (running(COMMAND, *embed, f"--threads={count}") for count in (2, 1))
        times = median_times(*threaded, rounds=5)
        yield Row("`embed` of 720 photos on two threads", "Our one thread", *times)
