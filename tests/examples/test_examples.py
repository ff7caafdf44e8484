"""Every short example runs, and gives the right answer."""

import json
import re
import sys
from collections import Counter
from math import comb
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import facemetric as fm

CLUSTER_FACTS = """\
import contextlib, sys, psutil
sys.path.insert(0, sys.argv[1])
from dask_faiss import connect
with contextlib.ExitStack() as stack:
    workers = connect(None, stack).nthreads()
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [socket for process in processes for socket in process.connections()]
    print(len(workers), {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"})
"""


@pytest.fixture
def examples(build):
    return build / "examples"


@pytest.fixture
def model_file(calibrated_model, tmp_path):
    calibrated_model.save(tmp_path / "model.fmm")
    return tmp_path / "model.fmm"


@pytest.fixture
def gallery_file(drawn_gallery, tmp_path):
    drawn_gallery.save(tmp_path / "people.fmg")
    return tmp_path / "people.fmg"


def test_verify(examples, run, drawn, model_file):
    (person, photo), (_, other), *_ = drawn.probes.items()
    known = min((drawn.folder / person).iterdir())
    assert run(examples / "verify", photo, known, model_file).startswith("same")
    assert run(examples / "verify", photo, other, model_file, status=1).startswith("no match")
    run(examples / "verify", photo, "absent.jpg", model_file, status=2)


@pytest.mark.usefixtures("builtin_model")
def test_verify_with_the_builtin_model(examples, run, data):
    people = data / "faces" / "orl"
    run(examples / "verify", people / "s1" / "1.pgm", people / "s1" / "3.pgm")
    run(examples / "verify", people / "s1" / "1.pgm", people / "s2" / "1.pgm", status=1)


def test_train(examples, run, drawn, drawn_model, tmp_path):
    person, photo = next(iter(drawn.probes.items()))
    assert run(examples / "train", drawn.folder, tmp_path / "model.fmm", photo) == f"{person}\n"
    assert fm.Model.load(tmp_path / "model.fmm").info == drawn_model.info


def yuyv_frame(grey):
    luma = np.round(16 + grey * (219 / 255)).astype(np.uint8)
    return np.dstack([luma, np.full_like(luma, 128)]).tobytes()


@pytest.fixture
def film(drawn):
    """Two people, one after the other, and the lines for them."""
    first, second, *_ = drawn.probes
    one, other = (
        fm.Image(min((drawn.folder / each).iterdir())).pixels() for each in (first, second)
    )
    return [one] * 4 + [np.zeros_like(one)] + [one] * 4 + [other] * 12, (first, second)


def test_the_door_opens_once_for_each_visitor(examples, run, film, gallery_file, tmp_path):
    frames, names = film
    (tmp_path / "film").write_bytes(b"".join(map(yuyv_frame, frames)))
    with (tmp_path / "film").open() as camera:
        door = examples / "door", gallery_file, *frames[0].shape[::-1]
        assert run(*door, stdin=camera, status=1) == ""
        events = run(*door, "--no-liveness", stdin=camera)
    assert events.splitlines() == [f"open for {name}" for name in names]


def test_the_camera_greets_each_visitor_once(root, run, film, gallery_file, tmp_path):
    frames, names = film
    for number, frame in enumerate(frames):
        Image.fromarray(frame).convert("RGB").save(tmp_path / f"{number:02}.png")
    program = root / "examples" / "python" / "camera.py"
    words = sys.executable, program, gallery_file, tmp_path / "%02d.png"
    assert run(*words, status=2) == ""
    assert run(*words, "--no-liveness").splitlines() == [f"hello {name}" for name in names]
    with fm.Gallery.open(gallery_file) as gallery:
        gallery.remove(names[-1])
        gallery.save()
    assert run(*words, "--no-liveness").splitlines()[-1] == "a stranger has left"


def pairwise_precision_and_recall(listing):
    """Of the pairs put together, the share that are one person; and the other way round."""
    rows = [line.split("\t") for line in listing.splitlines()]
    groups = [int(group) or photo for group, photo in rows]
    people = [Path(photo).parent for _, photo in rows]
    together, same, both = (
        sum(comb(count, 2) for count in Counter(keys).values())
        for keys in (groups, people, zip(groups, people, strict=True))
    )
    print(f"{len(rows)} photos: precision {both / together:.3f}, recall {both / same:.3f}")
    return both / together, both / same


def test_sorting_drawn_faces(examples, run, drawn, model_file):
    photos, _ = fm.labelled_photos(drawn.folder)
    listing = run(examples / "sort_photos", "-m", model_file, *photos, "absent.jpg")
    assert listing.endswith("\n0\tabsent.jpg\n")
    assert min(pairwise_precision_and_recall(listing)) > 0.9


def test_sorting_real_people_whom_a_trained_model_never_saw(examples, run, data, tmp_path):
    photos, labels = fm.labelled_photos(data / "faces" / "orl")
    half = len(photos) // 2
    fm.train(photos[:half], labels[:half]).save(tmp_path / "model.fmm")
    listing = run(examples / "sort_photos", "-m", tmp_path / "model.fmm", *photos[half:])
    precision, recall = pairwise_precision_and_recall(listing)
    assert precision > 0.92
    assert recall > 0.5


@pytest.mark.usefixtures("builtin_model")
def test_sorting_real_people_with_the_builtin_model(examples, run, data):
    photos, _ = fm.labelled_photos(data / "faces" / "orl")
    precision, recall = pairwise_precision_and_recall(run(examples / "sort_photos", *photos))
    assert precision > 0.95
    assert recall > 0.85


def test_a_metric_learned_on_own_vectors_beats_the_plain_distance(examples, run):
    plain, learned = map(float, re.findall(r"([\d.]+)%", run(examples / "own_vectors")))
    assert learned < plain / 4


def test_cpp(examples, run, drawn, gallery_file):
    person, photo = next(iter(drawn.probes.items()))
    assert run(examples / "identify", gallery_file, photo, photo) == 2 * f"{person}\n"
    run(examples / "identify", gallery_file, "absent.jpg", status=1)


def test_python(root, run, drawn):
    person, photo = next(iter(drawn.probes.items()))
    output = run(sys.executable, root / "examples" / "python" / "recognize.py", drawn.folder, photo)
    assert output.splitlines()[0] == person


def test_the_local_cluster_has_two_workers_on_loopback_only(root, run, tmp_path):
    pytest.importorskip("faiss")
    program = [sys.executable, "-c", CLUSTER_FACTS, root / "examples" / "python"]
    assert run(*program, cwd=tmp_path) == "2 {'127.0.0.1'}\n"


def test_dask_and_faiss_give_the_gallerys_results(root, run, drawn, drawn_gallery, model_file):
    pytest.importorskip("faiss")
    program = [sys.executable, root / "examples" / "python" / "dask_faiss.py", "--shard=20"]
    program.append("--far=0.1")
    photos = list(drawn.probes.values())
    output = run(*program, "--model", model_file, drawn.folder, *photos, cwd=model_file.parent)
    for photo, result in zip(photos, map(json.loads, output.splitlines()), strict=True):
        matches = drawn_gallery.match(photo, top=3, rate=0.1)
        expected = {candidate.label: candidate.distance for candidate in matches.candidates}
        assert result["label"] == matches.identity
        assert list(result["distances"]) == list(expected)
        assert result["distances"] == pytest.approx(expected, rel=1e-4)
