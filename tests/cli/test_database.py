"""The commands on a database, and those that keep either kind of gallery in order."""

import contextlib
import os
import resource
import signal
import sqlite3
import subprocess

import numpy as np
import pytest
from PIL import Image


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
    assert "would write over" in cli("embed", "-o", database, gallery, status=2).errors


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
        ("PRAGMA user_version = 3", "newer release"),
        ("PRAGMA application_id = 0", "another program's database"),
        ("DROP TABLE people", "damaged"),
        ("DELETE FROM model", "no model"),
        (
            "DROP TRIGGER template_changed; UPDATE templates SET person = 2 WHERE id = 5",
            "template 5",
        ),
        ("DROP TRIGGER person_changed; UPDATE people SET label = x'00' WHERE id = 1", "no person"),
        ("DROP TRIGGER template_removed; DELETE FROM templates WHERE id = 5", "rows are missing"),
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

    administer(database, "VACUUM")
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
    np.save(tmp_path / "one.npy", np.load(tmp_path / "x.npy")[:1] + 1)
    assert (
        cli("enroll", "-g", path, "--name=p7", tmp_path / "one.npy", "--json").last["people"]
        == 4201
    )


@pytest.fixture(params=["new.fmg", "new.db"])
def new(request, tmp_path, needs):
    needs(request.param)
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / request.param


def test_a_copy_that_fills_the_disk_leaves_nothing(cli, gallery, new):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    limit = gallery.stat().st_size - 1000
    assert new.name in cli("copy", gallery, new, status=2, preexec_fn=limit_file_size).errors
    assert not list(new.parent.iterdir())


def test_nothing_is_left_where_strict_refuses_every_photo(cli, photos, new, needs):
    needs("builtin_model")
    blurred = new.parent.with_name("blurred.png")
    Image.open(photos / "person01" / "01.pgm").point(lambda grey: grey // 12).save(blurred)
    errors = cli("enroll", "-g", new, "--name=A", "--strict", blurred, status=2).errors
    assert "a poor photo" in errors
    assert not list(new.parent.iterdir())


def test_metadata_tells_namesakes_apart(cli, model, faces, new):
    def metadata():
        return {
            row["label"]: row["metadata"] for row in cli("info", new, "--json").last["enrolled"]
        }

    one, two, three = (faces / f"person0{number}" / "01.pgm" for number in (1, 2, 3))
    listed = new.parent.with_name("list.csv")
    listed.write_text(f'file,name,metadata\n{one},John Smith,"{{""id"": 17}}"\n{two},Ann,8\n')
    assert not cli("enroll", "-m", model, "-g", new, listed).errors
    second = cli("enroll", "-g", new, "--name=John Smith", "--metadata=42", three, status=2)
    assert "other metadata" in second.errors
    assert "2 templates" in second.out
    assert "force" in cli("merge", "-g", new, "Ann", "John Smith", status=2).errors
    assert metadata() == {"Ann": "8", "John Smith": '{"id": 17}'}
    cli("merge", "-g", new, "Ann", "John Smith", "--force")
    assert metadata() == {"John Smith": '{"id": 17}'}


def test_commands_that_make_one_gallery_at_once_lose_nobody(command, cli, model, faces, new):
    commands = [
        subprocess.Popen([command, "enroll", "-m", model, "-g", new, "--name", each.name, each])
        for each in sorted(faces.iterdir())[:6]
    ]
    assert [each.wait() for each in commands] == [0] * 6
    assert cli("info", new, "--json").last["people"] == 6


def test_ctrl_c_rolls_back_an_enrolment(command, cli, model, faces, new):
    cli("enroll", "-m", model, "-g", new, "--name=Ann", faces / "person01")
    before = new.read_bytes()
    listed = new.parent.with_name("list.csv")
    photo = faces / "person01" / "01.pgm"
    listed.write_text("".join(f"{photo},p{number}\n" for number in range(3000)))
    # Each row draws a warning, so the command stalls in its transaction once the pipe is full.
    with subprocess.Popen([command, "enroll", "-g", new, listed], stderr=subprocess.PIPE) as bulk:
        assert b"already enrolled" in bulk.stderr.readline()
        bulk.send_signal(signal.SIGINT)
        bulk.stderr.read()
    assert bulk.returncode == -signal.SIGINT
    assert [path.read_bytes() for path in new.parent.iterdir()] == [before]
