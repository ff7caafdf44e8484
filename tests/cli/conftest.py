"""Drawn faces, and small models that train in a moment."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image


@dataclass
class Result:
    out: str
    errors: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def last(self):
        return self.objects[-1]


@pytest.fixture(scope="session")
def cli(command):
    """Runs the command under LANG=C, and checks its exit status."""

    def cli(*arguments, status=0, unprivileged=False, **keywords):
        bound = ["setpriv", "--bounding-set=-dac_override"] * (unprivileged and os.geteuid() == 0)
        environment = {**os.environ, "LANG": "C", "LC_ALL": "C", "OPENBLAS_NUM_THREADS": "1"}
        words = [
            os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in arguments
        ]
        done = subprocess.run(
            [*bound, command, *words],
            capture_output=True,
            env=environment,
            timeout=300,
            check=False,
            **keywords,
        )
        result = Result(os.fsdecode(done.stdout), os.fsdecode(done.stderr))
        assert done.returncode == status, f"{words}\n{result.out}\n{result.errors}"
        return result

    return cli


@pytest.fixture(scope="session")
def small():
    """Settings for a small model."""
    settings = ["features=lbp@face", "face.size=40x40", "cells=3x3", "mirror=false"]
    settings += ["reduce=pca", "reduce.dimensions=40", "metric=linear", "units=24"]
    return [f"--set={setting}" for setting in settings]


@pytest.fixture(scope="session")
def draw(build, run, tmp_path_factory):
    def draw(*flags):
        folder = tmp_path_factory.mktemp("drawn") / "faces"
        run(build / "examples" / "generate" / "generate", folder, *flags)
        return folder

    return draw


@pytest.fixture(scope="session")
def faces(draw):
    """Six cropped faces each of 48 people."""
    return draw("--people", 48, "--photos", 6)


@pytest.fixture(scope="session")
def strangers(draw):
    """Three each of 12 others."""
    return draw("--people", 12, "--photos", 3, "--seed", 1)


@pytest.fixture(scope="session")
def model(cli, small, faces, crowd):
    path = faces.parent / "crop.fmm"
    cli("train", faces, "-o", path, *small)
    cli("calibrate", "-m", path, crowd)
    return path


@pytest.fixture(scope="session")
def first_gallery(cli, model, faces):
    path = faces.parent / "people.fmg"
    cli("enroll", "-m", model, "-g", path, faces)
    return path


@pytest.fixture
def gallery(first_gallery, tmp_path):
    """Everybody of `faces`, in a file of the test's own."""
    return tmp_path.joinpath(shutil.copy(first_gallery, tmp_path))


@pytest.fixture(scope="session")
def photos(draw):
    """Four whole photos each of 20 people."""
    return draw("--people", 20, "--photos", 4, "--whole")


@pytest.fixture(scope="session")
def photo_model(cli, small, photos, needs):
    needs("builtin_model")
    path = photos.parent / "photo.fmm"
    cli("train", photos, "-o", path, *small, "--set", "base=none")
    return path


@pytest.fixture(scope="session")
def scenes(photos):
    """A folder with two faces of one size, a large and a small face, and a wall."""
    folder = photos.parent / "scenes"
    folder.mkdir()
    left, right = (Image.open(photos / name / "01.pgm") for name in ("person01", "person02"))
    for name, size in (("equal", right.size), ("unequal", (144, 132))):
        scene = Image.new("L", (480, 220), 120)
        scene.paste(left, (0, 0))
        scene.paste(right.resize(size), (240, 0))
        scene.save(folder / f"{name}.png")
    Image.new("L", (240, 220), 120).save(folder / "wall.png")
    return folder


@pytest.fixture(scope="session")
def vectors(tmp_path_factory):
    """A folder with x.npy, five vectors each of 60 people, and their labels.txt."""
    folder = tmp_path_factory.mktemp("vectors")
    random = np.random.default_rng(0)
    people = np.repeat(random.normal(size=(60, 16)), 5, axis=0)
    np.save(folder / "x.npy", (people + 0.3 * random.normal(size=people.shape)).astype("float32"))
    (folder / "labels.txt").write_text("".join(f"p{row // 5}\n" for row in range(300)))
    return folder


@pytest.fixture(scope="session")
def vector_model(cli, vectors):
    path = vectors / "vector.fmm"
    cli(
        "train",
        vectors / "x.npy",
        "--labels",
        vectors / "labels.txt",
        "-o",
        path,
        "--set",
        "metric=none",
    )
    return path
