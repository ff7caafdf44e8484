"""Records what a release promises, in a new folder beside this file, for test_releases.py.

    PYTHONPATH=bindings/python:tests FACEMETRIC_LIBRARY=build/lib/libfacemetric.so \\
        python3 -m abi.freeze build 1.2

It needs ONNX Runtime. Never edit or remove the folder of an earlier release.
"""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

import onnx_files
from abi import names, stored


def draw_faces(build: Path) -> None:
    """Makes a folder of faces for each probe, named as it is, in the working folder."""
    generate = [build / "examples" / "generate" / "generate", "--people", "120", "--photos", "4"]
    subprocess.run([*generate, "crop"], check=True)
    subprocess.run([*generate, "photo", "--whole"], check=True)
    strangers = [generate[0], "strangers", "--whole", "--people", "220", "--photos", "1"]
    subprocess.run([*strangers, "--seed", "7"], check=True)
    for path in Path("photo").glob("*/*"):
        grey = Image.open(path)  # A liveness check needs some colour.
        photo = Image.merge("RGB", [grey, grey, grey.point(lambda level: level * 7 // 8)])
        x, y = (side // 16 * 8 for side in photo.size)
        photo.paste("red", (x, y, x + 8, y + 8))  # The generated detector sees a face here.
        marked = Path("marked", path.parent.name, path.stem + ".png")
        marked.parent.mkdir(parents=True, exist_ok=True)
        photo.save(marked)


def freeze(build: Path, folder: Path) -> None:
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        draw_faces(build)
        onnx_files.recogniser(Path("recogniser.onnx"), length=16)
        onnx_files.detector(Path("detector.onnx"))
        onnx_files.warmth_check(Path("liveness.onnx"))
        for kind in stored.KINDS:
            probe = folder / stored.probe_of(kind)
            shutil.copy(min(Path(probe.stem).glob("*/*")), probe)
            stored.store_kind(folder, kind, Path(probe.stem))
        stored.store_album(folder, Path("photo"))
    promises = {
        "options": names.option_rows(),
        "python": names.python_names(),
        "flags": names.command_flags(build / "examples" / "cli" / "facemetric"),
        "scores": {kind: stored.observe(folder, kind) for kind in stored.KINDS},
        "album": stored.observe_album(folder),
    }
    (folder / "promises.json").write_text(json.dumps(promises, indent=1) + "\n")


if __name__ == "__main__":
    freeze(Path(sys.argv[1]).resolve(), Path(__file__).resolve().parent / sys.argv[2])
