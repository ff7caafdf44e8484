"""`fetch`, and the default model that it leaves for the command and for Python."""

import bz2
import json
import os
import sys
import tempfile
from pathlib import Path

import pytest

import facemetric as fm
import mirror

DLIB = "dlib_face_recognition_resnet_model_v1.dat"


@pytest.fixture(scope="module")
def files(data, publishers, cache):
    sys.path.append(str(cache / "arrow"))
    pytest.importorskip("pyarrow", reason="no Arrow; tests/run fetches it")
    photos = sorted((data / "faces" / "fairface" / "00").iterdir())[:260]
    return mirror.stand_ins(data / "networks", photos)


@pytest.fixture
def home(tmp_path, monkeypatch, onnxruntime):
    """The user's data folder. No fetch may leave anything in the folder for temporary files."""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    yield tmp_path / "data" / "facemetric"
    assert list(scratch.iterdir()) == []


@pytest.fixture
def pair(data):
    return sorted((data / "faces" / "orl" / "s1").iterdir())[:2]


@pytest.fixture
def said(run, command):
    """The command's standard error, after a failure."""

    def said(*arguments, **variables):
        words = "/bin/sh", "-c", '"$@" 2>&1', "-", command, *arguments
        return run(*words, status=2, env=os.environ | variables)

    return said


def test_the_default_fetch_leaves_a_calibrated_default(files, home, pair, run, command, capsys):
    run(command, "enroll", "-g", old := home.parents[1] / "old.fmg", "--name", "Ada", pair[0])
    assert fm.verify(*pair).model == "builtin"
    with mirror.serving(files):
        model = fm.fetch()
    shown = capsys.readouterr().err
    assert all(words in shown for words in ("Apache-2.0", "CC BY 4.0", "100%"))
    assert int(model.info["reference_people"]) > 200
    assert model.info["liveness"].startswith("2 networks")
    kept = {path.name for path in home.iterdir()}
    assert kept == {"default.fmm", "sface.fmm", "libonnxruntime.so"}

    unaided = {key: value for key, value in os.environ.items() if key != "FACEMETRIC_ONNXRUNTIME"}
    answer = json.loads(run(command, "verify", *pair, "--json", env=unaided))
    assert answer["model"] == fm.verify(*pair).model == str(home / "sface.fmm")
    assert answer["distance"] == pytest.approx(fm.verify(*pair).distance, rel=1e-5)
    assert fm.detect(pair[0]) == model.detect(pair[0]) != fm.detect(pair[0], model="builtin")

    builtin = fm.Model.builtin().info["fingerprint"]
    for words in ("verify", "-m", "builtin", pair[0], pair[0]), ("match", "-g", old, pair[0]):
        assert json.loads(run(command, *words, "--json"))["fingerprint"] == builtin


@pytest.mark.parametrize("key", ["yunet", "sface", "minifasnet-v2", "fairface"])
@pytest.mark.parametrize(
    ("fault", "words"),
    [("refused", "403"), ("cut off", "cut off|download"), ("altered", "SHA-256")],
)
def test_a_bad_download_leaves_the_earlier_default(files, home, key, fault, words):
    home.mkdir(parents=True)
    fm.Model.builtin().save(home / "sface.fmm")
    (home / "default.fmm").symlink_to("sface.fmm")
    before = {path: path.read_bytes() for path in home.iterdir()}
    with mirror.serving(files) as faults:
        faults[key] = fault
        with pytest.raises(fm.Error, match=words):
            fm.fetch(quiet=True)
    assert {path: path.read_bytes() for path in home.iterdir()} == before


def test_dlib_is_unpacked_and_an_output_is_no_default(files, publishers, home, tmp_path):
    packed = bz2.compress((publishers / DLIB).read_bytes(), 1)
    with mirror.serving(files | {"dlib": packed}):
        fm.fetch("dlib", output=tmp_path / "net.fmm", quiet=True)
    assert fm.Model.load(tmp_path / "net.fmm").info["calibrated"] == "true"
    assert fm.Model.default().name == "builtin"


def test_a_new_fetch_keeps_a_model_that_was_calibrated(publishers, home, data, pair, run, command):
    fm.fetch("dlib", folder=publishers, quiet=True)
    people = home.parent / "people"
    for photo in (data / "faces" / "orl").glob("s1*/[12].pgm"):
        (people / photo.parent.name).mkdir(parents=True, exist_ok=True)
        (people / photo.parent.name / photo.name).symlink_to(photo)
    run(command, "calibrate", "-m", "dlib", people)
    own = (home / "dlib.fmm").read_bytes()
    with pytest.warns(fm.FacemetricWarning, match="dlib-own-1"):
        fm.fetch("dlib", folder=publishers, quiet=True)
    assert (home / "dlib-own-1.fmm").read_bytes() == own
    assert fm.verify(pair[0], pair[0], model="dlib").model == str(home / "dlib.fmm")


def test_mistakes_are_found_before_any_download(home, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    for arguments, words in (
        ({"name": "resnet"}, "sface or dlib"),
        ({"name": "dlib", "output": notes}, "no model"),
        ({"name": "dlib", "output": tmp_path / "absent" / "net.fmm"}, "no folder"),
        ({"name": "dlib", "folder": tmp_path}, "holds no yunet_n_dynamic"),
    ):
        with pytest.raises(fm.Error, match=words):
            fm.fetch(**arguments, quiet=True)
    assert notes.read_text() == "mine"


def test_a_lost_default_is_an_error_and_no_other_model(home, said, pair):
    home.mkdir(parents=True)
    (home / "default.fmm").symlink_to("sface.fmm")
    assert "fetch it again" in said("verify", *pair)
    with pytest.raises(FileNotFoundError):
        fm.verify(*pair)


def test_the_built_command_passes_fetch_to_python(home, said, tmp_path):
    python = str(Path(sys.executable).parent)
    assert "is not a folder" in said("fetch", "--from", tmp_path / "absent", PATH=python)
    for lacking in {"PATH": python, "PYTHONPATH": ""}, {"PATH": str(tmp_path)}:
        assert "pip install 'facemetric[network]'" in said("fetch", **lacking)
