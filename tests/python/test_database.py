import concurrent.futures
import contextlib
import os
import pickle
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

import facemetric as fm

WAITER = """
import signal, sys, facemetric
signal.signal(signal.SIGINT, signal.default_int_handler)
print(flush=True)
facemetric.Gallery.open(sys.argv[1]).remove("nobody")
"""


@pytest.fixture(params=["people.fmg", "people.db"])
def stored(request, drawn_gallery, tmp_path, needs):
    needs(request.param)
    drawn_gallery.save(tmp_path / request.param)
    return tmp_path / request.param


@pytest.fixture
def database(drawn_gallery, tmp_path, needs):
    needs("sqlite")
    drawn_gallery.save(tmp_path / "people.db")
    return tmp_path / "people.db"


def administer(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_people_are_renamed_merged_and_carry_text(stored, drawn):
    first, second, third, *_ = drawn.probes
    with fm.Gallery.open(stored) as gallery:
        before = gallery.template_count
        gallery.set_metadata(first, '{"id": 7}')
        gallery.rename(first, "Zo\u00eb")
        gallery.merge(second, "Zo\u00eb")
        with pytest.raises(fm.DuplicateError):
            gallery.rename(third, "Zo\u00eb")
        with pytest.raises(fm.NotEnrolledError):
            gallery.set_metadata(first, "gone")
        gallery.save()
    gallery = pickle.loads(pickle.dumps(fm.Gallery.load(stored)))
    found = gallery.match(min((drawn.folder / second).iterdir()))
    assert (found.identity, found.metadata) == ("Zo\u00eb", '{"id": 7}')
    assert (gallery.template_count, gallery.metadata(third)) == (before, None)


def test_many_templates_are_matched_at_once(drawn_gallery, drawn):
    templates = drawn_gallery.model.embed_batch(drawn.probes.values())
    assert drawn_gallery.match_templates(templates) == [
        *map(drawn_gallery.match_template, templates)
    ]
    assert drawn_gallery.match_templates([]) == []


def test_an_exception_undoes_a_transaction(stored, drawn):
    gallery, person = fm.Gallery.load(stored), next(iter(drawn.probes))
    with contextlib.suppress(KeyError), gallery.transaction():
        gallery.remove(person)
        gallery.remove(person)
    assert person in gallery


def test_a_namesake_with_other_metadata_is_refused(stored, drawn):
    first, second, *_ = drawn.probes.values()
    with fm.Gallery.open(stored, enroll_checks="off") as gallery:
        gallery.enroll(first, "John Smith", metadata="17")
        with pytest.raises(fm.DuplicateError, match="other metadata"):
            gallery.enroll(second, "John Smith", metadata="42")
        assert (len(gallery.entries("John Smith")), gallery.metadata("John Smith")) == (1, "17")
        gallery.save()


def test_only_a_forced_save_replaces_a_gallery(stored, drawn_gallery):
    door, model = fm.Gallery.load(stored), drawn_gallery.model
    for save in fm.Gallery(model).save, model.save:
        with pytest.raises(fm.ConflictError, match="not replaced"):
            save(stored)
    assert door.labels() == drawn_gallery.labels()
    fm.Gallery(model).save(stored, force=True)
    assert door.labels() == []
    model.save(stored, force=True)
    assert fm.Model.load(stored).info == model.info


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_an_administrator_may_delete_rows_but_not_update_them(database, journal):
    administer(database, f"PRAGMA journal_mode = {journal}")
    gallery = fm.Gallery.load(database)
    first, *others = gallery.labels()
    with pytest.raises(sqlite3.IntegrityError, match="checksums"):
        administer(database, "UPDATE people SET metadata = 'x'")
    administer(database, f"DELETE FROM people WHERE label = '{first}'")
    administer(database, "DELETE FROM templates WHERE id = (SELECT max(id) FROM templates)")
    assert gallery.labels() == others
    assert administer(database, "SELECT count(*) FROM templates") == [(gallery.template_count,)]


def test_a_forked_child_of_a_write_ahead_database_loses_nothing(database):
    administer(database, "PRAGMA journal_mode = wal")
    gallery = fm.Gallery.load(database)
    first, second, *others = gallery.labels()
    ready, go = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.read(ready, 1)
            gallery.remove(second)
            os._exit(gallery.labels() != others)
        finally:
            os._exit(2)
    gallery.remove(first)
    gallery.close()
    os.write(go, b"!")
    assert os.waitpid(child, 0)[1] == 0
    assert fm.Gallery.load(database).labels() == others


def test_a_removal_under_a_write_ahead_reader_is_gone_or_an_error(database):
    def traces(name):
        # Another process reads, since closing the files here would drop the reader's locks.
        files = list(database.parent.glob("people.db*"))
        return subprocess.run(["grep", "-qa", name, *files], check=False).returncode == 0

    administer(database, "PRAGMA journal_mode = wal")
    gallery = fm.Gallery.load(database, gallery_lock_timeout=0.2)
    first, second, *_ = gallery.labels()
    with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as reader:
        reader.execute("SELECT count(*) FROM people").fetchall()
        gallery.remove(first)
        assert (traces(first), traces(second)) == (False, True)
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM people").fetchall()
        with pytest.raises(fm.ConflictError, match="another program is reading"):
            gallery.remove(second)
    assert second not in gallery


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_locks_hold_while_the_databases_own_folder_is_enrolled(database, drawn, journal):
    administer(database, f"PRAGMA journal_mode = {journal}")
    person, photo = next(iter(drawn.probes.items()))
    (database.parent / person).mkdir()
    shutil.copy(photo, database.parent / person)
    with fm.Gallery.open(database) as gallery, gallery.transaction():
        gallery.enroll_folder(database.parent)
        with pytest.raises(fm.FormatError):
            fm.Image(database)
        rival = ["sqlite3", database, "BEGIN IMMEDIATE"]
        assert b"locked" in subprocess.run(rival, capture_output=True, check=False).stderr


def test_a_copy_over_the_file_fails_an_open_transaction(database, drawn_gallery):
    first, *_ = drawn_gallery.labels()
    fm.Gallery(drawn_gallery.model).save(empty := database.with_name("empty.db"))
    gallery = fm.Gallery.load(database)

    def remove_while_copying():
        with gallery.transaction():
            gallery.remove(first)
            subprocess.run(["cp", empty, database], check=True)

    with pytest.raises(fm.ConflictError, match="has changed"):
        remove_while_copying()
    assert gallery.labels() == []


def test_a_removal_stands_when_another_threads_commit_fills_the_disk(database):
    gallery = fm.Gallery.load(database)
    first, *others = gallery.labels()
    template = gallery.entries()[0].template

    def enroll_too_many():
        with gallery.transaction(), concurrent.futures.ThreadPoolExecutor() as other:
            for number in range(500):
                gallery.enroll_template(template, number)
            other.submit(gallery.remove, first).result()

    earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (database.stat().st_size + 20_000, earlier[1]))
    try:
        with pytest.raises(OSError, match=r"people\.db"):
            enroll_too_many()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, earlier)
    assert fm.Gallery.load(database).labels() == others


@pytest.fixture
def first_schema(root, tmp_path, needs):
    needs("sqlite")
    return Path(shutil.copy(root / "tests" / "abi" / "1.1" / "database.db", tmp_path))


@pytest.mark.parametrize("source", ["database", "first_schema"])
def test_a_database_is_restored_from_its_dump(request, source, run, tmp_path):
    original, restored = request.getfixturevalue(source), tmp_path / "restored"
    run("sqlite3", restored, input=run("sqlite3", original, ".dump"))
    gallery = fm.Gallery.load(restored)
    assert gallery.to_bytes() == fm.Gallery.load(original).to_bytes()
    gallery.rename(gallery.labels()[0], "Ann")
    assert "Ann" in fm.Gallery.load(restored)


def test_the_first_schema_is_migrated_by_the_first_change(first_schema):
    stored = first_schema.read_bytes()
    door, writer = fm.Gallery.load(first_schema), fm.Gallery.open(first_schema)
    before, (first, *_) = door.to_bytes(), door.labels()
    with pytest.raises(fm.NotEnrolledError):
        writer.remove("nobody")
    assert first_schema.read_bytes() == stored
    writer.rename(first, "Ann")
    assert administer(first_schema, "PRAGMA user_version") == [(2,)]
    assert "Ann" in door
    writer.rename("Ann", first)
    assert door.to_bytes() == fm.Gallery.load(first_schema).to_bytes() == before


def test_a_migration_does_not_hide_a_damaged_row(first_schema):
    first, *_, last = fm.Gallery.load(first_schema).labels()
    own = f"(SELECT id FROM people WHERE label = '{last}')"
    administer(first_schema, f"UPDATE templates SET checksum = checksum + 1 WHERE person = {own}")
    gallery = fm.Gallery.open(first_schema)
    gallery.remove(first)
    with pytest.raises(fm.FormatError, match=last):
        gallery.labels()
    gallery.remove(last)
    assert last not in gallery


@pytest.mark.parametrize("kind", ["db", "fmg"])
def test_spellings_that_were_stored_apart_open_whole_and_go_together(first_schema, kind):
    spellings = ["Jos\u00e9", "Jose\u0301", "Jos\u00e9 "]
    everybody = fm.Gallery.load(first_schema).labels()
    for label, spelling in zip(everybody, spellings, strict=False):
        administer(first_schema, f"UPDATE people SET label = '{spelling}' WHERE label = '{label}'")
    fm.Gallery.load(first_schema).save(path := first_schema.with_name(f"copy.{kind}"))
    assert sorted(fm.Gallery.load(path).labels()) == sorted([*spellings, *everybody[3:]])
    for name, left in ("Jos\u00e9 ", len(everybody) - 1), ("Jose\u0301", len(everybody) - 3):
        with fm.Gallery.open(path) as gallery:
            gallery.remove(name)
            gallery.save()
        assert len(fm.Gallery.load(path)) == left


def test_a_folder_is_one_transaction_and_an_enrolment_writes_little(
    drawn_model, drawn, tmp_path, needs
):
    needs("sqlite")

    def commits():
        return int.from_bytes(path.read_bytes()[24:28], "big")

    def written():
        return int(Path("/proc/self/io").read_text().split("wchar:")[1].split()[0])

    gallery = fm.Gallery.open(path := tmp_path / "new.db", drawn_model)
    before = commits()
    gallery.enroll_folder(drawn.folder)
    assert commits() == before + 1
    before = written()
    gallery.enroll_template(gallery.entries()[0].template, "another")
    assert 0 < written() - before < 100_000


@contextlib.contextmanager
def locked(path):
    with fm.Gallery.open(path) as holder, holder.transaction():
        yield


def test_ctrl_c_ends_the_wait_for_a_lock(stored):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with (
        locked(stored),
        subprocess.Popen([sys.executable, "-c", WAITER, stored], **pipes) as waiter,
    ):
        waiter.stdout.readline()
        for _ in range(20):
            if waiter.poll() is None:
                time.sleep(0.5)
                waiter.send_signal(signal.SIGINT)
        assert waiter.poll() is not None
        assert b"KeyboardInterrupt" in waiter.stderr.read()


def test_other_signals_neither_end_nor_prolong_the_wait(stored):
    earlier = signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    try:
        with locked(stored), pytest.raises(fm.ConflictError, match="locked"):
            fm.Gallery.open(stored, gallery_lock_timeout=0.5).remove("nobody")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
