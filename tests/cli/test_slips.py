"""A newcomer's slips lose nothing, and each gets a word on what to do instead."""

import shutil
import unicodedata
from pathlib import Path

import pytest


@pytest.mark.parametrize("flag", ["-m", "-g"])
def test_calibrating_on_the_training_people_needs_force(cli, small, draw, tmp_path, flag):
    people = draw("--people", 30, "--photos", 3, "--seed", 3)
    model, gallery = tmp_path / "model", tmp_path / "gallery"
    cli("train", people, "-o", model, *small, "--set=reduce.dimensions=55")
    cli("enroll", "-m", model, "-g", gallery, people)
    path = model if flag == "-m" else gallery
    before = path.read_bytes()
    errors = cli("calibrate", flag, path, people, status=2).errors
    assert "was trained on" in errors
    assert "--force" in errors
    assert path.read_bytes() == before
    cli("calibrate", flag, path, people, "--force")
    assert path.read_bytes() != before
    assert "not trained on" in cli("calibrate", "--help").out


def test_settings_without_effect_are_named(cli, model, faces, photos, needs):
    needs("builtin_model")

    def is_idle(setting, *words):
        return (
            f"setting {setting.split('=')[0]} had no effect" in cli(*words, "--set", setting).errors
        )

    crops = ("verify", "-m", model, *[faces / "person01" / "01.pgm"] * 2)
    whole = ("verify", *[photos / "person01" / "01.pgm"] * 2)
    for setting in ("metric=isa", "input=photo", "branch.0.units=3", "detect.threshold=-1"):
        assert is_idle(setting, *crops)
    assert not is_idle("limit.pixels=1e6", *crops)
    assert not is_idle("detect.threshold=-1", *whole)
    assert is_idle("detect.choose=central", *whole)
    assert not is_idle("detect.threshold=-1", "detect", *crops[1:])
    evaluation = ("eval", "identify", "-m", model, faces, "--repeats=1")
    assert is_idle("metric=isa", *evaluation)
    assert not is_idle("seed=1", *evaluation)


def test_flat_folder_is_told_the_layout(cli, small, faces, tmp_path):
    result = cli("train", faces / "person01", "-o", tmp_path / "m", *small, status=2)
    assert "PERSON/PHOTO" in result.errors
    assert "no effect" not in result.errors


def test_a_name_with_other_accents_is_the_same_person(cli, gallery, strangers):
    composed, decomposed = (unicodedata.normalize(form, "Zoë") for form in ("NFC", "NFD"))
    cli("enroll", "-g", gallery, "--name", decomposed, strangers / "person01" / "01.pgm")
    cli("enroll", "-g", gallery, "--name", composed, strangers / "person01" / "02.pgm")
    assert cli("remove", "-g", gallery, composed, "--json").last["removed"] == 2


def test_a_rate_of_1_is_taken_for_a_slip(cli, model, gallery, faces):
    one, other = faces / "person01" / "01.pgm", faces / "person02" / "01.pgm"
    assert "write 1%" in cli("verify", "-m", model, one, other, "--far=1", status=2).errors
    assert "every pair" in cli("verify", "-m", model, one, other, "--far=100%").errors
    assert "write 1%" in cli("match", "-g", gallery, one, "--far=1", status=2).errors


def test_enrolling_with_a_recalibrated_model_says_which_calibration_holds(
    cli, model, gallery, strangers, tmp_path
):
    cli("calibrate", "-m", model, "-o", tmp_path / "own.fmm", strangers)
    enroll = ("enroll", "-g", gallery, "--name=New", strangers / "person01" / "01.pgm")
    assert "keeps its own calibration" in cli(*enroll, "-m", tmp_path / "own.fmm").errors
    assert "keeps its own" not in cli(*enroll).errors
    assert "keeps its own" not in cli("calibrate", "-g", gallery, strangers, "--force").errors


def test_a_name_that_differs_in_its_capitals_is_pointed_out(cli, gallery):
    assert "merge" in cli("rename", "-g", gallery, "person01", "person02 ", status=2).errors
    assert "holds 'person02'" in cli("rename", "-g", gallery, "person01", "Person02").errors
    assert "holds 'Person02'" in cli("remove", "-g", gallery, "person02").errors


def test_a_high_rate_without_its_sign_is_pointed_out(cli, gallery, faces):
    match = ("match", "-g", gallery, faces / "person01" / "01.pgm")
    assert "accepts 50% of strangers" in cli(*match, "--far=0.5").errors
    assert not cli(*match, "--far=50%").errors


def test_the_builtin_model_does_not_replace_another(cli, model, photos, tmp_path, needs):
    needs("builtin_model")
    own = Path(shutil.copy(model, tmp_path / "own.fmm"))
    assert "give it with -m" in cli("calibrate", "-o", own, photos, status=2).errors
    assert own.read_bytes() == model.read_bytes()
    cli("calibrate", "-m", "builtin", "-o", own, photos)
    cli("calibrate", "-o", own, photos)
