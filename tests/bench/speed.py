"""Times the library and each peer in one run, and prints the medians and their ratio.

tests/bench/run speed [MODULE OF rows/]...
"""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import Row, print_table


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def cells(row: Row) -> list[str]:
    ratio = row.peer_time / row.our_time
    times = duration(row.our_time), duration(row.peer_time)
    return [row.work, row.peer, *times, f"{ratio:.3g}"]


def measure(names: list[str]) -> Iterator[list[str]]:
    for name in names:
        yield from map(cells, importlib.import_module(f"rows.{name}").rows())


if __name__ == "__main__":
    every = sorted(path.stem for path in (Path(__file__).parent / "rows").glob("*.py"))
    header = ["Work", "Against", "Ours", "Theirs", "Ratio"]
    print_table(header, measure(sys.argv[1:] or every))
