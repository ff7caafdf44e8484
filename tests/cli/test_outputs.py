"""No output destroys a file that is not its own, and none shows a face or a name to others."""

import os
import shutil
import stat
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from onnx_files import recogniser


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def home(cli, model, faces, photos, vectors, vector_model, tmp_path, monkeypatch, needs):
    """The current folder, with an input of every kind. Some are earlier outputs."""
    needs("builtin_model")
    monkeypatch.chdir(tmp_path)
    umask = os.umask(0o022)
    for source, name in [
        (model, "crop.fmm"),
        (vector_model, "vector.fmm"),
        (vectors / "x.npy", "x.npy"),
        (vectors / "labels.txt", "labels.txt"),
        (faces / "person01" / "01.pgm", "face.pgm"),
    ]:
        shutil.copy(source, name)
    Image.open(photos / "person01" / "01.pgm").save("photo.png")
    rows = [f"{path},{path.parent.name}\n" for path in sorted(faces.glob("*/*.pgm"))]
    Path("list.csv").write_text("".join(rows))
    Path("test.csv").write_text("".join(rows[::6]))
    Path("files.txt").write_text("face.pgm\n")
    Path("points.csv").write_text(
        "file,right_eye_x,right_eye_y,left_eye_x,left_eye_y\nface.pgm,20,30,50,30\n"
    )
    cli("enroll", "-m", "crop.fmm", "-g", "people.fmg", faces)
    cli("copy", "people.fmg", "people.db")
    cli("embed", "-m", "vector.fmm", "x.npy", "-o", "embedded.npy")
    cli("detect", "photo.png", "--draw", "drawn.png")
    cli("eval", "verify", "-m", "crop.fmm", faces, "--max-pairs=300", "--scores", "pairs.csv")
    Path("arrays.txt").write_text("embedded.npy\n")
    Path("drawings.txt").write_text("drawn.png\n")
    yield tmp_path
    os.umask(umask)


# A command line, whose files are all inputs, and the flags that name an output.
WRITERS = [
    ("train list.csv --pairs pairs.csv --landmarks points.csv {small}", "-o"),
    ("train x.npy --labels labels.txt --set=metric=none", "-o"),
    ("calibrate -m crop.fmm list.csv --force", "-o"),
    ("import net.onnx list.csv --set=input=crop --force", "-o"),
    ("embed -m crop.fmm face.pgm --files-from files.txt --landmarks points.csv", "-o"),
    ("embed -g people.db face.pgm", "-o"),
    ("embed -m vector.fmm x.npy embedded.npy", "-o"),
    ("detect photo.png", "--draw"),
    ("detect drawn.png", "--draw"),
    ("cluster -m crop.fmm -g people.fmg {faces} --files-from files.txt", "-o --report"),
    ("eval verify -m crop.fmm list.csv --pairs pairs.csv", "--scores --report"),
    ("eval identify -m crop.fmm list.csv --test test.csv", "--scores --report"),
    ("eval lfw lfw --view=1 --protocol=. --cache=new-cache {small}", "--scores --report"),
    ("enroll -m crop.fmm list.csv --landmarks points.csv", "-g"),
    ("copy people.fmg --force", "--"),
    ("copy people.db --force", "--"),
    ("migrate people.fmg -m other.fmm", "--"),
]


def add_lfw(faces):
    for photo in faces.glob("*/*"):
        folder = Path("lfw", photo.parent.name)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{folder.name}_{int(photo.stem):04}.pgm").symlink_to(photo)
    for name, people in (("pairsDevTrain.txt", range(1, 33)), ("pairsDevTest.txt", range(33, 48))):
        rows = (f"person{p:02} 1 2\nperson{p:02} 3 person{p + 1:02} 3\n" for p in people[:-1])
        Path(name).write_text("".join(rows))
    return ["pairsDevTrain.txt", "pairsDevTest.txt"]


@pytest.mark.parametrize(("line", "flags"), WRITERS)
def test_a_command_spares_its_inputs_and_writes_private_files(
    cli, home, small, faces, line, flags, request
):
    words = line.format(small=" ".join(small), faces=faces).split()
    if "net.onnx" in words:
        request.getfixturevalue("onnxruntime")
        recogniser(Path("net.onnx"))
    if "other.fmm" in words:
        cli("train", faces, "-o", "other.fmm", *small, "--set=units=8")
    inputs = add_lfw(faces) if "lfw" in words else [word for word in words if Path(word).is_file()]
    Path("link").symlink_to(inputs[0])
    before = contents(home)
    for flag in flags.split():
        for path in [*inputs, f"../{home.name}/{inputs[0]}", "link"]:
            assert Path(path).name in cli(*words, flag, path, status=2).errors
            assert contents(home) == before
    for number, flag in enumerate(flags.split()):
        cli(*words, flag, f"new{number}")
    created = [path for top in home.glob("new*") for path in (top, *top.rglob("*"))]
    assert len(created) >= len(flags.split())
    is_model = words[0] in ("train", "calibrate", "import")
    for path in created:
        assert mode(path) == (0o700 if path.is_dir() else 0o644 if is_model else 0o600), path


def test_listed_and_piped_inputs_are_spared_too(cli, home):
    before = contents(home)
    for line in [
        "embed -m vector.fmm --files-from arrays.txt -o embedded.npy",
        "detect --files-from drawings.txt --draw drawn.png",
        "eval verify -m crop.fmm list.csv --pairs - --scores pairs.csv",
    ]:
        with Path("pairs.csv").open("rb") as piped:
            assert "which this command reads" in cli(*line.split(), status=2, stdin=piped).errors
    assert contents(home) == before


def test_a_model_that_lends_its_network_or_finder_is_spared(cli, home):
    before = contents(home)
    for line in [
        "train list.csv --network crop.fmm",
        "train list.csv --set=finder=crop.fmm",
        "import crop.fmm",
    ]:
        assert "which this command reads" in cli(*line.split(), "-o", "crop.fmm", status=2).errors
    assert contents(home) == before


@pytest.mark.parametrize(
    ("line", "own"),
    [
        ("train x.npy --labels labels.txt --set=metric=none -o", {"crop.fmm", "vector.fmm"}),
        ("embed -m crop.fmm face.pgm -o", {"embedded.npy"}),
        ("detect photo.png --draw", {"drawn.png"}),
        ("eval identify -m crop.fmm list.csv --repeats=1 --scores", {"pairs.csv"}),
        ("eval identify -m crop.fmm list.csv --repeats=1 --report", set()),
    ],
)
def test_an_output_replaces_only_its_own_kind_and_empty_files(cli, home, line, own):
    Path("page.html").write_text("<!DOCTYPE html>\n<title>My own page</title>")
    Image.open("face.pgm").save("other.png")
    np.save("features.npy", np.ones((2, 24), "float32"))
    before = contents(home)
    for path in before:
        if path.name not in own:
            assert f"would write over '{path}'" in cli(*line.split(), path, status=2).errors
    assert contents(home) == before
    Path("empty").touch()
    for path in [*own, "empty", "empty"]:
        earlier = Path(path).stat().st_ino
        cli(*line.split(), path)
        assert Path(path).stat().st_ino != earlier


def test_drawings_in_a_folder_spare_its_photos(cli, home):
    Path("out").mkdir()
    for _ in range(2):
        cli("detect", "photo.png", "drawn.png", "--draw", "out")
    assert [mode(path) for path in Path("out").iterdir()] == [0o600] * 2
    assert Image.open("out/1-photo.png.png").info["Software"] == "facemetric"
    assert "reads" in cli("detect", "photo.png", "out", "--draw", "out", status=2).errors
    shutil.copy("photo.png", "out/1-photo.png.png")
    assert "not a drawing" in cli("detect", "photo.png", "--draw", "out", status=2).errors
    assert Path("out/1-photo.png.png").read_bytes() == Path("photo.png").read_bytes()


def test_two_outputs_cannot_share_a_file(cli, home):
    words = ["eval", "verify", "-m", "crop.fmm", "list.csv", "--scores", "out", "--report", "./out"]
    assert "--scores names too" in cli(*words, status=2).errors


@pytest.mark.parametrize("name", ["made.fmg", "made.db"])
@pytest.mark.parametrize(("made", "kept"), [(0o644, 0o600), (0o640, 0o640)])
def test_a_gallery_in_an_empty_file_is_not_open_to_all(cli, home, name, made, kept):
    for words in (
        ("enroll", "-m", "crop.fmm", "--name=Ann", "face.pgm", "-g"),
        ("copy", "people.db"),
    ):
        Path(name).touch(made)
        cli(*words, name)
        assert mode(Path(name)) == kept
        assert cli("info", name, "--json").last["people"] > 0
        Path(name).unlink()


def test_other_empty_places_become_private_too(cli, home, faces):
    Path("crops").mkdir()
    Path("report").touch()
    cli("cluster", "-m", "crop.fmm", faces, "-o", "crops", "--report", "report")
    assert (mode(Path("crops")), mode(Path("report"))) == (0o700, 0o600)
