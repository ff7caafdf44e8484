"""`cluster --index`, and the commands on that index."""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

TURNS = Image.Transpose
# What makes the stored picture of an upright one, for each EXIF orientation from 2.
STORED = [TURNS.FLIP_LEFT_RIGHT, TURNS.ROTATE_180, TURNS.FLIP_TOP_BOTTOM, TURNS.TRANSPOSE]
STORED += [TURNS.ROTATE_90, TURNS.TRANSVERSE, TURNS.ROTATE_270]


class Library:
    def __init__(self, cli, model, folder):
        self.cli, self.model = cli, model
        self.folder, self.index = folder / "pictures", folder / "library.db"

    def update(self, *words, **keywords):
        """Each face by its id."""
        words = "cluster", "-i", self.index, "-m", self.model, "--json", *(words or [self.folder])
        return {line["face_id"]: line for line in self.cli(*words, **keywords).objects}

    def summary(self, *words, **keywords):
        return self.cli("cluster", "-i", self.index, *(words or [self.folder]), **keywords).out

    def __call__(self, verb, *words, **keywords):
        return self.cli("photos", verb, "-i", self.index, *words, **keywords)

    def face(self, photo):
        (face,) = (f for f in self.update().values() if f["file"] == str(self.folder / photo))
        return face


@pytest.fixture
def library(cli, photo_model, photos, tmp_path, needs):
    needs("sqlite")
    made = Library(cli, photo_model, tmp_path)
    for person in sorted(photos.glob("person0[1-6]")):
        shutil.copytree(person, made.folder / person.name)
    made.update()
    return made


def groups_of(faces):
    return {face: line["group_id"] for face, line in faces.items()}


def test_a_later_run_reads_only_what_is_new_and_keeps_every_id(library, photos):
    before = library.update()
    assert library.index.stat().st_mode & 0o777 == 0o600
    assert "photos: 24, read: 0," in library.summary()
    shutil.copytree(photos / "person07", library.folder / "a new person")
    shutil.copy(photos / "person01" / "01.pgm", library.folder / "copy.pgm")
    assert "photos: 29, read: 5," in library.summary()
    assert library.update().items() >= before.items()
    assert library.face("copy.pgm")["group_id"] == library.face("person01/01.pgm")["group_id"]
    assert library.face("a new person/01.pgm")["group_id"] > max(
        filter(None, groups_of(before).values())
    )


def test_moves_swaps_and_touches_are_followed_without_reading(library):
    before, first, second = library.update(), "person01/01.pgm", "person02/01.pgm"
    ids = [library.face(each)["face_id"] for each in (first, second)]
    for old, new in (first, "spare"), (second, first), ("spare", second), ("person03", "Zoë"):
        (library.folder / old).rename(library.folder / new)
    os.utime(library.folder / "person04" / "01.pgm", (0, 0))
    assert "read: 0, moved: 6, removed: 0" in library.summary()
    assert [library.face(each)["face_id"] for each in (second, first)] == ids
    library.folder = library.folder.rename(library.folder.with_name("elsewhere"))
    assert groups_of(library.update()) == groups_of(before)


def test_corrections_outlive_new_runs_edits_and_absences(library, tmp_path):
    moved, rejected, ignored = (library.face(f"person01/0{n}.pgm") for n in (1, 2, 3))
    library("name", moved["group"], "Ada")
    library("move", moved["face_id"], "Grace")
    library("reject", rejected["face_id"])
    library("ignore", f"face-{ignored['face_id']}")

    def check():
        faces = library.update()
        assert (faces[moved["face_id"]]["label"], faces[moved["face_id"]]["confirmed"]) == (
            "Grace",
            True,
        )
        assert faces[rejected["face_id"]]["label"] != "Ada"
        assert ignored["file"] not in {line["file"] for line in faces.values()}
        assert library.face("person01/04.pgm")["label"] == "Ada"

    check()
    for photo in (library.folder / "person01").iterdir():
        Image.open(photo).crop((7, 3, 240, 220)).save(photo)
    check()
    (library.folder / "person01").rename(tmp_path / "away")
    assert "removed: 4" in library.summary()
    assert b"person01" not in library.index.read_bytes()
    assert "person01" not in json.dumps(library.update())
    (tmp_path / "away").rename(library.folder / "person01")
    check()
    library.model = "builtin"
    assert (
        "--force" in library.cli("cluster", "-i", library.index, "-m", "builtin", status=2).errors
    )
    library.update("--force", library.folder)
    check()


def test_other_folders_and_an_unmounted_disk_keep_their_photos(library, tmp_path):
    before = library.update()
    assert library.update(library.folder / "person01") == before
    library.folder.rename(tmp_path / "unplugged")
    library.summary(status=2)
    library.folder.mkdir()
    assert "not mounted" in library.cli("cluster", "-i", library.index, library.folder).errors
    assert library.update() == before
    assert library.update(library.folder, "--set", "album.drop_missing=true") == {}


def test_a_damaged_photo_is_reported_once_and_costs_no_face(library):
    before, photo = library.update(), library.folder / "person01" / "01.pgm"
    (library.folder / "new.jpg").write_bytes(b"\xff\xd8\xff")
    assert "unreadable: 1" in library.summary(status=2)
    assert "read: 0" in library.summary()
    photo.write_bytes(photo.read_bytes()[:100])
    assert library.update(status=2) == before


def test_groups_are_named_merged_found_and_forgotten(library, photos):
    first, second = (library.face(f"person0{n}/01.pgm")["group_id"] for n in (1, 2))
    library("name", first, "Zoe\u0308 O\u2019Neil")
    assert "merge" in library("name", second, "Zo\u00eb O'Neil", status=2).errors
    library("name", second, "17", status=2)
    own = {str(path) for path in (library.folder / "person01").iterdir()}
    for words in ["Zo\u00eb O'Neil"], ["--like", photos / "person01" / "02.pgm"]:
        assert set(library("find", *words).out.splitlines()) == own
    library("find", "--like", photos / "person19" / "01.pgm", status=1)
    assert library("merge", first, second, "--json").last["faces"] == 8
    library("find", first, status=2)

    with closing(sqlite3.connect(library.index)) as database:
        secrets = [
            row[0]
            for row in database.execute("SELECT template FROM faces WHERE person = ?", [second])
        ]
    library("forget", "Zo\u00eb O'Neil")
    stored = library.index.read_bytes()
    assert not any(secret[:32] in stored for secret in [*secrets, b"Neil"])
    assert not any("person01" in line["file"] for line in library.update().values())


def test_the_report_has_the_ids_and_crops_have_unique_names(library, tmp_path):
    face = library.face("person01/01.pgm")
    library.update(library.folder, "--report", tmp_path / "r.html", "-o", tmp_path / "crops")
    page = (tmp_path / "r.html").read_text()
    assert f"face {face['face_id']}<" in page
    assert f"group {face['group_id']}," in page
    assert (tmp_path / "crops" / face["group"] / "person01-01.png").exists()


def test_no_other_file_is_taken_for_an_index_or_overwritten(library, cli, photo_model, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    photo, gallery = library.folder / "person01" / "01.pgm", tmp_path / "people.db"
    cli("enroll", "-m", photo_model, "-g", gallery, "--name", "Ada", photo)
    for path in notes, gallery, photo:
        before = path.read_bytes()
        assert "no index" in cli("cluster", "-i", path, library.folder, status=2).errors
        library("export", "-o", path, status=2)
        assert path.read_bytes() == before
    library("export", "-o", library.index, status=2)
    cli("enroll", "-g", library.index, "--name", "Ada", photo, status=2)
    cli("photos", "find", "-i", tmp_path / "absent.db", "Ada", status=2)
    assert not (tmp_path / "absent.db").exists()


def test_a_kill_at_any_moment_loses_no_correction(library, command, photos):
    face = library.face("person01/01.pgm")["face_id"]
    library("move", face, "Grace")
    shutil.copytree(photos, library.folder / "more")
    for step in range(100):
        words = [command, "cluster", "-i", library.index, "--threads", "1", library.folder]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL) as running:
            time.sleep(0.005 * 1.3**step)
            running.kill()
        assert face in {line["face_id"] for line in library("find", "Grace", "--json").objects}
        if running.returncode == 0:
            break
    assert "photos: 104, read: 0," in library.summary()


def stored_region(size, box, turn):
    """Finds a box in the stored picture by drawing it, and turning the drawing."""
    mask = Image.new("L", size)
    mask.paste(255, [round(v) for v in (box[0], box[1], box[0] + box[2], box[1] + box[3])])
    mask = mask if turn is None else mask.transpose(turn)
    (left, top, right, bottom), (width, height) = mask.getbbox(), mask.size
    sides = (right - left) / width, (bottom - top) / height
    return mask.size, [(left + right) / 2 / width, (top + bottom) / 2 / height, *sides]


@pytest.mark.parametrize("suffix", [".jpg", ".heic"])
def test_exiftool_writes_sidecars_with_the_right_regions(library, photos, run, needs, suffix):
    needs(suffix)
    if not shutil.which("exiftool"):
        pytest.skip("no ExifTool")
    upright, turns, name = Image.new("RGB", (480, 320), "grey"), {}, 'Ada, "B" {C}|é'
    upright.paste(Image.open(photos / "person09" / "01.pgm"), (20, 10))
    for tag, turn in enumerate([None, *STORED], 1):
        path, stored = (
            library.folder / f"{tag}{suffix}",
            upright if turn is None else upright.transpose(turn),
        )
        if suffix == ".jpg":
            (exif := Image.Exif())[0x0112] = tag
            stored.save(path, exif=exif, quality=95)
        elif tag in (1, 3, 6, 8):
            import heif_files

            heif_files.save(stored, path, tag)
        turns[str(path)] = turn
    faces = [line for line in library.update().values() if line["file"] in turns]
    assert len(faces) == (8 if suffix == ".jpg" else 4)
    library("move", *(line["face_id"] for line in faces), name)
    before = {path: path.read_bytes() for path in library.folder.rglob("*.*")}
    library("export", "-o", regions := library.folder.parent / "regions.json")
    library("export", "-o", regions)
    run("exiftool", "-q", "-q", f"-json={regions}", "-srcfile", "%d%f.%e.xmp", "-r", library.folder)
    assert all(path.read_bytes() == contents for path, contents in before.items())
    for line in faces:
        (tags,) = json.loads(run("exiftool", "-json", "-struct", Path(line["file"] + ".xmp")))
        (region,), dimensions = (
            tags["RegionInfo"]["RegionList"],
            tags["RegionInfo"]["AppliedToDimensions"],
        )
        size, area = stored_region(upright.size, line["box"], turns[line["file"]])
        assert (region["Name"], dimensions["W"], dimensions["H"]) == (name, *size)
        assert [float(region["Area"][key]) for key in "XYWH"] == pytest.approx(area, abs=0.005)


@pytest.mark.parametrize("verb", ["reject", "ignore", "forget", "name"])
def test_a_name_that_is_taken_back_leaves_its_sidecar(library, run, verb):
    if not shutil.which("exiftool"):
        pytest.skip("no ExifTool")
    photo, regions = library.folder / "photo.jpg", library.folder.parent / "regions.json"
    Image.open(library.folder / "person01" / "01.pgm").save(photo, quality=95)
    face = library.face(photo.name)["face_id"]

    def sidecar():
        library("export", "-o", regions)
        run("exiftool", "-q", "-q", f"-json={regions}", "-srcfile", "%d%f.%e.xmp", photo)
        return Path(f"{photo}.xmp").read_text()

    library("move", face, "Ada")
    assert "Ada" in sidecar()
    library(verb, *{"forget": ["Ada"], "name": ["Ada", ""]}.get(verb, [face]))
    assert "Ada" not in sidecar()
    assert len(json.loads(regions.read_text())) == 1, "no other photo's sidecar is touched"


@pytest.mark.parametrize(("deleted", "left"), [(1, 23), (20, 24)])
def test_a_renamed_library_loses_its_deleted_photos(library, deleted, left):
    """A few photos that turn up elsewhere may be copies from a disk that is not mounted now."""
    for photo in sorted(library.folder.glob("*/*"))[:deleted]:
        photo.unlink()
    renamed = library.folder.rename(library.folder.with_name("renamed"))
    assert f"photos: {left}," in library.summary(renamed)


@pytest.mark.parametrize("verb", ["ignore", "forget"])
def test_a_later_copy_shares_its_photos_correction(library, verb):
    face = library.face("person01/01.pgm")
    library(verb, face["face_id" if verb == "ignore" else "group_id"])
    before = library.update()
    shutil.copy(face["file"], library.folder / "copy.pgm")
    assert library.update() == before
