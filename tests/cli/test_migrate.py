"""`migrate`: from a gallery of one model to a gallery of another."""

import shutil

import pytest


@pytest.fixture
def old(cli, photo_model, photos, tmp_path):
    """Three people, enrolled by relative paths from the gallery's own folder."""
    for name in "person01", "person02", "person03":
        shutil.copytree(photos / name, tmp_path / "photos" / name)
    cli("enroll", "-m", photo_model, "-g", "old.fmg", "photos", cwd=tmp_path)
    cli("annotate", "-g", tmp_path / "old.fmg", "person02", "badge 7")
    return tmp_path / "old.fmg"


@pytest.mark.parametrize("name", ["new.fmg", "new.db"])
def test_names_sources_and_metadata_move(cli, needs, old, name):
    needs(name)
    new, before = old.with_name(name), old.read_bytes()
    result = cli("migrate", old, new, "--json").last
    assert (result["model"], result["people"], result["not_moved"]) == ("builtin", 3, [])
    first, second = (cli("info", each, "--json").last for each in (old, new))
    assert first["enrolled"] == second["enrolled"]
    assert first["model"]["fingerprint"] != second["model"]["fingerprint"]
    probe = old.parent / "photos" / "person02" / "01.pgm"
    assert cli("match", "-g", new, probe, "--json").last["metadata"] == "badge 7"
    assert old.read_bytes() == before


def test_it_lists_whom_it_could_not_move(cli, old, photos):
    shutil.rmtree(old.parent / "photos" / "person01")
    for photo in (old.parent / "photos" / "person03").iterdir():
        shutil.copy(photos / "person09" / "01.pgm", photo)
    result = cli("migrate", old, old.with_name("new.fmg"), "--json", status=2)
    assert (result.last["people"], result.last["not_moved"]) == (1, ["person01", "person03"])
    assert "no longer shows the face" in result.errors


def test_of_several_faces_the_enrolled_one_moves(cli, photo_model, photos, scenes, tmp_path):
    old, new = tmp_path / "old.fmg", tmp_path / "new.fmg"
    cli("enroll", "-m", photo_model, "-g", old, "--name", "Ada", scenes / "unequal.png")
    cli("migrate", old, new)
    rows = cli("match", "-g", new, scenes / "unequal.png", "--all-faces", "--json").objects
    assert [row["matches"][0]["distance"] < 1e-4 for row in rows] == [True, False]


def test_no_file_is_replaced_and_no_empty_gallery_made(cli, old, photo_model):
    new, before = old.with_name("new.fmg"), old.read_bytes()
    assert "exists" in cli("migrate", old, old, status=2).errors
    assert "that model already" in cli("migrate", old, new, "-m", photo_model, status=2).errors
    shutil.rmtree(old.parent / "photos")
    assert "nobody could be moved" in cli("migrate", old, new, status=2).errors
    assert old.read_bytes() == before
    assert not new.exists()


def test_a_gallery_in_another_folder_still_finds_its_photos(cli, old, photo_model):
    (elsewhere := old.parent / "elsewhere").mkdir()
    assert "model: builtin" in cli("migrate", "../old.fmg", "new.fmg", cwd=elsewhere).out
    back = cli("migrate", "new.fmg", "back.fmg", "-m", photo_model, "--json", cwd=elsewhere)
    assert back.last["people"] == 3
