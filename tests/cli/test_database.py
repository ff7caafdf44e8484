"""The commands on a database, and those that keep either kind of gallery in order."""

import contextlib
import os
import resource
import sqlite3

import numpy as np
import pytest


@pytest.fixture
def database(cli, gallery, tmp_path, needs):
    needs("sqlite")
    cli("copy", gallery, tmp_path / "people.db")
    return tmp_path / "people.db"


def administer(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_both_kinds_and_their_copies_give_the_same_answers(
    cli, model, gallery, faces, strangers, needs
):
    needs("sqlite")
    database, back = gallery.with_name("new.db"), gallery.with_name("back.fmg")
    cli("enroll", "-m", model, "-g", database, faces)
    cli("copy", database, back)
    asked = ["--json", "--top=3", strangers, faces / "person01"]
    answers = {
        cli("match", "-g", each, *asked).out.replace(str(each), "")
        for each in (gallery, database, back)
    }
    assert len(answers) == 1
    assert back.read_bytes().startswith(b"FMGALLRY")
    assert database.stat().st_mode & 0o777 == 0o600


def test_the_sqlite_shell_reads_it(run, database):
    assert run("sqlite3", database, "SELECT min(label), count(*) FROM people") == "person01|48\n"


@pytest.mark.parametrize("kind", ["gallery", "database"])
def test_rename_merge_annotate(cli, request, kind, faces, strangers):
    path, name = request.getfixturevalue(kind), "O'Hara\"; --"
    cli("rename", "-g", path, "person01", name)
    cli("annotate", "-g", path, name, '{"id": 7}')
    assert cli("merge", "-g", path, "person02", name, "--json").last["people"] == 47
    found = cli("match", "-g", path, "--json", faces / "person02" / "01.pgm").last
    assert (found["label"], found["metadata"]) == (name, '{"id": 7}')
    assert "merge" in cli("rename", "-g", path, "person03", name, status=2).errors
    photo = strangers / "person01" / "01.pgm"
    cli("enroll", "-g", path, "--name=Bo", "--metadata=42", photo)
    assert cli("info", path, "--name=Bo", "--json").last["enrolled"][0]["metadata"] == "42"
    assert cli("match", "-g", path, photo).out.endswith("  42\n")
    assert cli("remove", "-g", path, name, "--json").last["removed"] == 12


def test_copy_replaces_only_a_gallery_and_only_by_force(cli, gallery, database, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert "no gallery" in cli("copy", gallery, tmp_path / "notes", "--force", status=2).errors
    cli("remove", "-g", gallery, "person01")
    assert "--force" in cli("copy", gallery, database, status=2).errors
    cli("copy", gallery, database, "--force")
    assert cli("info", database, "--json").last["people"] == 47
    assert "a gallery" in cli("embed", "-o", database, gallery, status=2).errors


def test_no_database_is_left_where_nobody_is_enrolled(cli, model, faces, tmp_path, needs):
    needs("sqlite")
    path = tmp_path / "new.db"
    cli("enroll", "-m", model, "-g", path, "--name=A", tmp_path / "absent.jpg", status=2)
    assert not path.exists()
    path.touch()
    assert "no gallery yet" in cli("match", "-g", path, faces, status=2).errors
    assert cli("enroll", "-m", model, "-g", path, faces, "--json").last["people"] == 48


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("PRAGMA user_version = 2", "newer release"),
        ("PRAGMA application_id = 0", "another program's database"),
        ("DROP TABLE people", "damaged"),
        ("DELETE FROM model", "no model"),
        ("UPDATE templates SET vector = zeroblob(length(vector)) WHERE id = 5", "checksum"),
        ("UPDATE people SET label = x'00' WHERE id = 1", "damaged"),
    ],
)
def test_a_foreign_newer_or_damaged_database_says_so(cli, database, faces, script, words):
    administer(database, script)
    assert words in cli("match", "-g", database, faces / "person01", status=2).errors


def test_a_database_that_is_cut_off(cli, database, faces):
    os.truncate(database, database.stat().st_size // 2)
    assert "damaged" in cli("match", "-g", database, faces / "person01", status=2).errors


def test_a_failed_write_loses_nothing(cli, database, strangers):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), len(before)))

    before = database.read_bytes()
    words = ["enroll", "-g", database, "--name=new", strangers]
    assert "people.db" in cli(*words, status=2, preexec_fn=limit_file_size).errors
    assert cli("info", database, "--json").last["templates"] == 288


@pytest.mark.parametrize("kind", ["gallery", "database"])
def test_a_read_only_gallery_is_searched_and_not_changed(cli, request, kind, faces):
    path = request.getfixturevalue(kind)
    path.chmod(0o400)
    before = path.read_bytes()
    cli("match", "-g", path, faces / "person01", unprivileged=True)
    assert (
        "cannot write" in cli("remove", "-g", path, "person01", status=2, unprivileged=True).errors
    )
    assert path.read_bytes() == before


def test_a_large_database_finds_a_duplicate_without_reading_everybody(
    cli, model, faces, tmp_path, needs
):
    needs("sqlite")
    path, photo = tmp_path / "large.db", faces / "person01" / "01.pgm"
    cli("enroll", "-m", model, "-g", path, "--name=Ann", photo)
    length = cli("info", model, "--json").last["feature_length"]
    np.save(tmp_path / "x.npy", np.random.default_rng(0).random((4200, length), np.float32))
    (tmp_path / "labels").write_text("".join(f"p{row}\n" for row in range(4200)))
    cli("enroll", "-g", path, tmp_path / "x.npy", "--labels", tmp_path / "labels")
    assert "Ann" in cli("enroll", "-g", path, "--name=Bo", "--strict", photo, status=2).errors
