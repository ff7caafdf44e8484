"""Reference sets, coarse calibrations, and answers that cannot be misread."""

import json
import shutil
import stat
import subprocess

import pytest


@pytest.fixture(scope="module")
def reference(crowd, tmp_path_factory):
    """A flat folder with one photo each of the crowd."""
    folder = tmp_path_factory.mktemp("reference")
    for person in crowd.iterdir():
        (folder / f"{person.name}.pgm").symlink_to(person / "01.pgm")
    return folder


def test_match_tells_by_its_status_whether_it_named_anybody(cli, gallery, faces, strangers):
    known = faces / "person01" / "01.pgm"
    rows = cli("match", "-g", gallery, "--json", known, strangers).objects
    unknown = next(row["file"] for row in rows if row["label"] is None)
    assert "(unknown)" in cli("match", "-g", gallery, unknown, status=1).out
    cli("match", "-g", gallery, unknown, known)
    cli("match", "-g", gallery, unknown, "absent.jpg", status=2)


def test_only_a_low_probability_is_called_different(cli, command, model, strangers):
    photos = sorted(strangers.glob("*/*"))
    first, seen = photos[0], {}
    for other in photos:
        words = command, "verify", "-m", model, first, other, "--json"
        verdict = json.loads(subprocess.run(words, capture_output=True, check=False).stdout)
        assert verdict["result"] != "different" or verdict["probability"] < 0.5
        seen[verdict["result"]] = other
    assert set(seen) == {"same", "different", "inconclusive"}
    for result, other in seen.items():
        pair, status = ("verify", "-m", model, first, other), int(result != "same")
        assert cli(*pair, status=status).out.split()[:2] == ["result", result]
        answer = cli(*pair, "--json", status=status).last
        assert (answer["result"], answer["same"]) == (result, result == "same")


@pytest.mark.parametrize("name", ["live.fmg", "live.db"])
def test_a_coarse_calibration_is_refused_forced_and_undone(cli, needs, gallery, faces, draw, name):
    needs(name)
    live, few = gallery.with_name(name), draw("--people", 5, "--photos", 2, "--seed", 3)
    cli("copy", gallery, live)
    search = "match", "-g", live, faces / "person01" / "01.pgm"
    before = live.read_bytes()
    assert "--force" in cli("calibrate", "-g", live, few, status=2).errors
    assert live.read_bytes() == before

    cli("calibrate", "-g", live, few, "--force")
    refusal = cli(*search, status=2)
    assert "the finest for a search of this gallery is" in refusal.errors
    assert not refusal.out

    cli("calibrate", "-g", live, "--restore")
    assert "person01" in cli(*search, "--far=5%").out
    assert "no earlier calibration" in cli("calibrate", "-g", live, "--restore", status=2).errors


def test_a_reference_set_calibrates_a_model(cli, small, faces, strangers, reference, tmp_path):
    plain, model = tmp_path / "plain.fmm", tmp_path / "model.fmm"
    cli("train", faces, "-o", plain, *small, "--set=validation=0")
    pair = [strangers / "person01" / "01.pgm"] * 2
    assert "not calibrated" in cli("verify", "-m", plain, *pair, status=2).errors

    said = cli("calibrate", "-m", plain, "-o", model, "--reference", reference, "--json")
    assert (said.last["reference_people"], said.errors) == (220, "")
    assert stat.S_IMODE(model.stat().st_mode) == 0o600, "it holds the strangers' templates"
    answer = cli("verify", "-m", model, *pair, "--json").last
    assert (answer["result"], answer["probability"]) == ("same", None)
    assert "reference" in answer["basis"]
    cli("calibrate", "-m", plain, "--reference", reference, "--threads", 1)
    assert plain.read_bytes() == model.read_bytes()


def test_an_unfit_reference_set_is_refused(cli, model, strangers, tmp_path):
    own, repeated = tmp_path / "own.fmm", tmp_path / "repeated"
    shutil.copy(model, own)
    for copy in range(12):
        shutil.copytree(strangers, repeated / str(copy))
    for folder in strangers, repeated:
        assert "at least 200" in cli("calibrate", "-m", own, "--reference", folder, status=2).errors
    assert own.read_bytes() == model.read_bytes()
