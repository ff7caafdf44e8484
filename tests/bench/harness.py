"""What the speed benchmarks share.

Each module in rows/ defines `rows() -> Iterator[Row]`, and times the library and its peer on the
same input and one thread.
"""

import functools
import hashlib
import itertools
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FACEMETRIC_BUILD", ROOT / "build"))
FACES = Path(os.environ.get("FACEMETRIC_DATA", ROOT.parent / "shared")) / "faces"
CACHE = Path(os.environ.get("FACEMETRIC_CACHE", Path.home() / ".cache" / "facemetric"))
COMMAND = BUILD / "examples" / "cli" / "facemetric"
BUILTIN_RECIPE = (ROOT / "tools" / "builtin.options").read_text().split()


@dataclass(frozen=True)
class Row:
    """One comparison, in seconds."""

    work: str
    peer: str
    our_time: float
    peer_time: float


def median_times(*works: Callable[[], object], rounds: int = 9, calls: int = 1) -> list[float]:
    """The median seconds a call of each piece of work. They take turns, to share any noise."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, samples in zip(works, times, strict=True):
            start = time.perf_counter()
            for _ in range(calls):
                work()
            samples.append((time.perf_counter() - start) / calls)
    return [statistics.median(samples) for samples in times]


@functools.cache
def library_digest() -> str:
    """Tells one build's cached results from another's."""
    return hashlib.sha256((BUILD / "lib" / "libfacemetric.so").read_bytes()).hexdigest()


def from_setup(*words: str) -> Path:
    """The folder that a function of tests/setup.sh prints, once it has filled it."""
    command = ["bash", "-c", 'source "$0" && "$@"', ROOT / "tests" / "setup.sh", *words]
    return Path(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout[:-1])


def dlib_python() -> Path:
    """Debian has no weights for dlib's ResNet, so that peer comes from conda-forge."""
    packages = "dlib=*=cpu*", "face_recognition_models", "numpy"
    return from_setup("conda_prefix", "dlib", *packages) / "bin" / "python"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints Markdown, each row as soon as it is known."""
    for cells in itertools.chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
