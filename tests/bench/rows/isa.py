"""A fine-tuning step of the ISA paper's network, against the machine's best matrix product."""

import os
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterator

from harness import BUILD, Row


def rows() -> Iterator[Row]:
    """The peer's time is what the step's products would take at the rate of a large sgemm."""
    output = subprocess.check_output(
        [BUILD / "tests" / "bench" / "isa_speed", "step"],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        text=True,
    )
    times: defaultdict[str, list[float]] = defaultdict(list)
    for name, seconds in map(str.split, output.splitlines()):
        times[name].append(float(seconds))
    yield Row(
        "An ISA fine-tuning step at the paper's widths",
        "OpenBLAS sgemm's FLOP rate",
        statistics.median(times["step"]),
        statistics.median(times["sgemm"]),
        0.7,
    )
