"""The peak memory of training the `isa` preset, as Markdown.

    tests/bench/run memory

The large set is LFW ten times over, under new names each time.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from harness import COMMAND, FACES, print_table

COPIES = 10


def peak(work: str, *arguments: object) -> list[str]:
    command = [str(word) for word in (COMMAND, *arguments, "--preset", "isa", "--threads", 1)]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, command)
    minutes = (time.monotonic() - start) / 60
    return [work, f"{usage.ru_maxrss * 1024 / 1e9:.2f}", f"{minutes:.1f}"]


def main() -> None:
    photos = FACES / "lfw-a"
    files = sorted(photos.glob("*/*.jpg"))
    fold = "--unrestricted", "--folds", 1, "--no-cache", "--protocol", FACES / "lfw-protocol"
    with tempfile.TemporaryDirectory() as name:
        large = Path(name) / "people"
        for copy in range(COPIES):
            for file in files:
                folder = large / f"{file.parent.name}-{copy}"
                folder.mkdir(parents=True, exist_ok=True)
                (folder / file.name).symlink_to(file)
        works = {
            "A fold of LFW": ("eval", "lfw", photos, *fold),
            f"{COPIES * len(files):,} pictures": (
                "train",
                large,
                "--set=input=crop",
                "-o",
                Path(name) / "large.fmm",
            ),
        }
        print_table(
            ["Training", "GB", "Minutes"], (peak(work, *how) for work, how in works.items())
        )


if __name__ == "__main__":
    main()
