"""Galleries of the built-in model of releases 1.0 and 1.1, beside today's built-in model."""

import json
from pathlib import Path

import pytest

import facemetric

HERE = Path(__file__).parent
PHOTO = HERE / "1.0" / "photo.pgm"
STORED = json.loads((HERE / "earlier_builtin.json").read_text())


@pytest.fixture(params=["staff.fmg", "staff.db"])
def staff(earlier_builtin, tmp_path, request):
    with facemetric.Gallery.open(tmp_path / request.param, earlier_builtin) as gallery:
        gallery.enroll(PHOTO, "Ann")
        gallery.save()
    return tmp_path / request.param


def test_its_templates_stay_and_it_gets_a_reference_set(earlier_builtin):
    assert earlier_builtin.info["fingerprint"] == STORED["fingerprint"]
    assert list(earlier_builtin.embed(PHOTO)) == pytest.approx(STORED["template"], abs=2e-3)
    assert (
        earlier_builtin.info["knows_degradation"],
        earlier_builtin.info["reference_people"],
    ) == ("true", "3266")


def test_the_built_in_model_opens_its_gallery_which_keeps_it(staff, builtin_model):
    assert builtin_model.info["replaces"] == STORED["fingerprint"]
    with facemetric.Gallery.open(staff, builtin_model) as gallery:
        gallery.enroll(facemetric.Image(PHOTO).pixels()[:, ::-1], "Ann")
        gallery.save()
    gallery = facemetric.Gallery.load(staff)
    assert gallery.model.info["fingerprint"] == STORED["fingerprint"]
    assert gallery.match(PHOTO).identity == "Ann"


def test_templates_of_the_two_cannot_be_mixed(staff, earlier_builtin, builtin_model, tmp_path):
    with pytest.raises(facemetric.ArgumentError, match="another model's"):
        facemetric.Gallery.load(staff).match_template(builtin_model.embed(PHOTO))
    with facemetric.Gallery.open(tmp_path / "new.fmg", builtin_model) as gallery:
        gallery.save()
    with pytest.raises(facemetric.ConflictError):
        facemetric.Gallery.open(tmp_path / "new.fmg", earlier_builtin)


def test_the_command_uses_and_migrates_it(staff, command, run, builtin_model, tmp_path):
    def match(gallery):
        said = json.loads(run(command, "match", "-g", gallery, PHOTO, "--json"))
        return said["label"], said["fingerprint"]

    run(command, "enroll", "-m", "builtin", "-g", staff, "--name", "Ann", PHOTO)
    assert match(staff) == ("Ann", STORED["fingerprint"])
    run(command, "migrate", staff, tmp_path / "new.db", "-m", "builtin")
    assert match(tmp_path / "new.db") == ("Ann", builtin_model.info["fingerprint"])
