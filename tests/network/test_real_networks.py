"""examples/get-network, and the model that it makes of the real networks."""

import json
import os
import shutil
import sys

import numpy as np
import pytest

import facemetric as fm


@pytest.fixture(scope="module")
def get_network(root, build, run, onnxruntime, tmp_path_factory):
    """The publishers are an empty folder here."""
    nowhere = tmp_path_factory.mktemp("publishers").as_uri()
    mirrors = {"HF_ENDPOINT": nowhere, "DLIB_MODELS_URL": nowhere, "FACEMETRIC_BUILD": str(build)}

    def get_network(*arguments, status=0, **variables):
        environment = os.environ | mirrors | {"FACEMETRIC_DATA": ""} | variables
        script = root / "examples" / "get-network"
        return run("sh", "-c", '"$@" 2>&1', "-", script, *arguments, env=environment, status=status)

    return get_network


@pytest.fixture(scope="module")
def model(get_network, data, tmp_path_factory, needs):
    needs("builtin_model")
    path = tmp_path_factory.mktemp("network") / "network.fmm"
    said = get_network(path, FACEMETRIC_DATA=str(data), FACEMETRIC_ONNXRUNTIME="")
    assert "CC0" in said
    assert "warning" not in said
    runtime = path.with_name("libonnxruntime.so")
    assert runtime.exists() == said.endswith(f"export FACEMETRIC_ONNXRUNTIME={runtime}\n")
    return fm.Model.load(path)


def test_without_the_publishers_it_names_the_files_to_fetch(get_network, tmp_path):
    assert "--from" in get_network(tmp_path / "out.fmm", status=2)


def test_another_file_than_the_publishers_is_refused(get_network, tmp_path):
    (tmp_path / "face_detection_yunet_2023mar.onnx").write_text("something else")
    assert "SHA-256" in get_network(tmp_path / "out.fmm", "--from", tmp_path, status=2)
    assert not (tmp_path / "out.fmm").exists()


def test_it_comes_calibrated_and_tells_unseen_people_apart(model, data):
    photos, labels = fm.labelled_photos(data / "faces" / "cfp-frontal")
    templates, labels = model.embed_batch(photos), np.array(labels)
    first, second = np.triu_indices(len(photos), 1)
    squares = (templates**2).sum(1)
    distances = (squares[:, None] + squares - 2 * templates @ templates.T)[first, second]
    assert fm.Roc(distances, labels[first] == labels[second]).true_accept_rate(0.001) > 0.85

    gallery = fm.Gallery(model)
    for template, label in zip(templates[:200:10], labels[:200:10], strict=True):
        gallery.enroll_template(template, str(label))
    names = np.array([gallery.match_template(each).identity or "" for each in templates])
    assert np.mean(names[:200] == labels[:200]) > 0.6
    assert np.mean(names[200:] != "") <= 0.03


def test_it_finds_profiles(model, data):
    photos = sorted((data / "faces" / "cfp-profile").glob("*/*"))
    assert np.mean([bool(model.detect(photo, quality=False)) for photo in photos]) >= 0.97


def test_calibration_on_own_pictures_keeps_the_templates(model, data):
    photos, labels = fm.labelled_photos(data / "faces" / "orl")
    with pytest.warns(fm.FacemetricWarning, match="left out|no face|cannot"):
        own = model.calibrate_pictures(
            [*photos[::4], "none.jpg"], [*labels[::4], "x"], on_error="warn"
        )
    assert own.info["fingerprint"] == model.info["fingerprint"]
    assert own.threshold(0.01) < model.threshold(0.01)


def test_the_dask_example_holds_its_rate_beyond_its_sample(model, root, run, data, tmp_path):
    """Thirty people are more photos than the sample holds. The other ten are strangers."""
    pytest.importorskip("faiss")
    people = sorted(each for each in (data / "faces" / "orl").iterdir() if each.is_dir())
    probes = [min(person.iterdir()) for person in people[:30]]
    for person, probe in zip(people, probes, strict=False):
        shutil.copytree(person, tmp_path / "photos" / person.name)
        (tmp_path / "photos" / person.name / probe.name).unlink()
    strangers = [photo for person in people[30:] for photo in sorted(person.iterdir())[:4]]
    model.save(tmp_path / "net.fmm")
    program = [sys.executable, root / "examples" / "python" / "dask_faiss.py", "--model=net.fmm"]
    output = run(*program, "--shard=100", "photos", *probes, *strangers, cwd=tmp_path)
    labels = [json.loads(line)["label"] for line in output.splitlines()]
    assert sum(label == each.name for label, each in zip(labels, people[:30], strict=False)) >= 27
    assert labels[30:].count(None) >= len(strangers) - 1
