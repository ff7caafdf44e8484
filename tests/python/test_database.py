import contextlib
import pickle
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


def test_an_exception_undoes_a_transaction(database, drawn):
    gallery, person = fm.Gallery.load(database), next(iter(drawn.probes))
    with contextlib.suppress(KeyError), gallery.transaction():
        gallery.remove(person)
        gallery.remove(person)
    assert person in gallery


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_an_administrators_sql_is_followed(database, drawn, journal):
    administer(database, f"PRAGMA journal_mode = {journal}")
    gallery = fm.Gallery.load(database)
    first, second, *_ = gallery.labels()
    administer(database, f"UPDATE people SET metadata = 'x' WHERE label = '{second}'")
    administer(database, f"DELETE FROM people WHERE label = '{first}'")
    assert (first in gallery, gallery.metadata(second)) == (False, "x")
    assert administer(database, "SELECT count(*) FROM templates") == [(gallery.template_count,)]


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
