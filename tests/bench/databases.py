"""What a gallery in a database costs as it grows, beside one in a file.

tests/bench/run databases
"""

import itertools
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np

import facemetric
from harness import COMMAND, FACES, median_times, print_table

SIZES = 2_000, 200_000


def bytes_written() -> int:
    counts = dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())
    return int(counts["wchar"])


def row(count: int, folder: Path) -> list[str]:
    model = facemetric.Model.builtin()
    templates = np.random.default_rng(0).standard_normal((count + 1, model.template_length))
    templates /= np.linalg.norm(templates, axis=1, keepdims=True)
    probe, gallery = templates[-1], facemetric.Gallery(model)
    for number, template in enumerate(templates[:-1]):
        gallery.enroll_template(template, f"person {number // 2}")
    paths = [folder / f"{count}.db", folder / f"{count}.fmg"]
    for path in paths:
        gallery.save(path)

    live, loaded = map(facemetric.Gallery.load, paths)
    if live.match_template(probe, top=10, rate=0.1) != loaded.match_template(
        probe, top=10, rate=0.1
    ):
        raise RuntimeError("the two kinds of gallery give different answers")
    searches = median_times(
        lambda: live.match_template(probe, rate=0.1),
        lambda: loaded.match_template(probe, rate=0.1),
        rounds=51,
    )
    before = bytes_written()
    live.enroll_template(probe, "newcomer")
    written = bytes_written() - before

    def enrolment(path: Path):
        photos = itertools.islice(sorted((FACES / "lfw-photos").glob("*/*")), 9)
        words = [COMMAND, "enroll", "-g", path, "--name"]
        return lambda: subprocess.run(
            [*words, (photo := next(photos)).parent.name, photo], check=True, capture_output=True
        )

    enrolments = median_times(*map(enrolment, paths), rounds=5)
    times = (f"{1000 * seconds:,.1f} ms" for seconds in (*enrolments, *searches))
    return [f"{count:,}", *times, f"{written / 1000:.0f} KB"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["Templates", "`enroll`, database", "File", "Search, database", "File", "Written"]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(header, (row(count, Path(scratch)) for count in SIZES))
