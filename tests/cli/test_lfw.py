"""`eval lfw`, on drawn people laid out as LFW is."""

import csv
import shutil

import numpy as np
import pytest
from PIL import Image

FOLDS = [range(1, 17), range(17, 33), range(33, 49)]


def pair_rows(people):
    same = [f"person{p:02}\t{i}\t{i + 1}" for p in people for i in (1, 3)]
    return same + [
        f"person{p:02}\t{i}\tperson{people[0] + (p - people[0] ^ 1):02}\t{i}"
        for p in people
        for i in (2, 4)
    ]


def people_rows(people):
    return [str(len(people)), *(f"person{p:02}\t6" for p in people)]


def write(path, rows):
    path.write_text("".join(f"{row}\n" for row in rows))


def lay_out(source, folder):
    for photo in source.glob("*/*"):
        name = photo.parent.name
        (folder / name).mkdir(exist_ok=True, parents=True)
        (folder / name / f"{name}_{int(photo.stem):04}.pgm").symlink_to(photo)


@pytest.fixture
def lists(faces, tmp_path):
    lay_out(faces, tmp_path / "lfw")
    lists = tmp_path / "lfw-protocol"
    lists.mkdir()
    write(lists / "pairs.txt", ["3\t32", *(row for fold in FOLDS for row in pair_rows(fold))])
    write(lists / "people.txt", [3, *(row for fold in FOLDS for row in people_rows(fold))])
    write(lists / "pairsDevTest.txt", [32, *pair_rows(FOLDS[0])])
    write(lists / "pairsDevTrain.txt", [64, *pair_rows(range(17, 49))])
    write(lists / "peopleDevTrain.txt", people_rows(range(17, 49)))
    return lists


@pytest.fixture
def lfw(cli, small, lists, tmp_path):
    def lfw(*flags, status=0):
        cache = () if "--no-cache" in flags else ("--cache", tmp_path / "cache")
        return cli("eval", "lfw", tmp_path / "lfw", *small, *cache, "--json", *flags, status=status)

    return lfw


@pytest.mark.parametrize("protocol", ["restricted", "unrestricted"])
def test_folds_are_decided_by_their_own_models(lfw, tmp_path, protocol):
    *folds, summary = lfw(
        f"--{protocol}", "--scores", tmp_path / "s.csv", "--report", tmp_path / "r.html"
    ).objects
    with (tmp_path / "s.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for fold in folds:
        own = [row for row in rows if row["fold"] == str(fold["fold"])]
        right = [
            (float(row["distance"]) <= fold["threshold"]) == (row["same"] == "1") for row in own
        ]
        assert (len(right), fold["accuracy"]) == (64, pytest.approx(np.mean(right)))
    accuracies = [fold["accuracy"] for fold in folds]
    assert len({fold["fingerprint"] for fold in folds}) == 3
    assert summary["accuracy"] == pytest.approx(np.mean(accuracies))
    assert summary["accuracy"] > 0.7
    assert summary["accuracy_se"] == pytest.approx(np.std(accuracies, ddof=1) / np.sqrt(3))
    assert "View 2" in summary["protocol"]
    assert ("unrestricted" in summary["protocol"]) == (protocol == "unrestricted")
    assert "View 2" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize("protocol", ["--restricted", "--unrestricted"])
def test_labels_of_a_test_fold_change_nothing_fitted_for_it(lfw, lists, tmp_path, protocol):
    tested, other = lfw(protocol, "--folds=1-2", "--no-cache").objects[:2]
    # Two photos of each person of fold 1 go to a neighbour's name, which falsifies names and pairs.
    for first in FOLDS[0][::2]:
        for number in (2, 3):
            paths = [
                tmp_path / "lfw" / f"person{p:02}" / f"person{p:02}_000{number}.pgm"
                for p in (first, first + 1)
            ]
            targets = [path.readlink() for path in paths]
            for path, target in zip(paths, reversed(targets), strict=True):
                path.unlink()
                path.symlink_to(target)
    # And its list turns around: the pairs are other ones, with the two kinds in each other's place.
    rows = (lists / "pairs.txt").read_text().splitlines()
    rows[1:65] = [row.replace("\t1\t2", "\t2\t5") for row in reversed(rows[1:65])]
    write(lists / "pairs.txt", rows)

    tested_again, other_again = lfw(protocol, "--folds=1-2", "--no-cache").objects[:2]
    assert tested_again["fingerprint"] == tested["fingerprint"]
    assert tested_again["threshold"] == tested["threshold"]
    assert tested_again["accuracy"] < tested["accuracy"]
    assert other_again["fingerprint"] != other["fingerprint"], "fold 2 does train on fold 1"


def test_restricted_protocol_uses_listed_pairs_and_no_names(cli, lfw, small, lists, tmp_path):
    fold = lfw("--view=1").objects[0]
    for path in (tmp_path / "lfw").glob("*/*"):
        if int(path.parent.name[-2:]) in FOLDS[0] or path.stem[-1] in "56":
            path.unlink()
    pairs = ("--pairs", lists / "pairsDevTrain.txt", "--no-labels")
    trained = cli("train", tmp_path / "lfw", *pairs, "-o", tmp_path / "m", *small, "--json").last
    assert trained["fingerprint"] == fold["fingerprint"]


def test_view_1_is_a_fold_like_any_other(lfw):
    view = lfw("--view=1", "--unrestricted").objects
    assert "View 1, unrestricted" in view[-1]["protocol"]
    assert view[0]["fingerprint"] == lfw("--folds=1", "--unrestricted").objects[0]["fingerprint"]


def test_stopped_run_resumes(lfw, tmp_path):
    assert "only folds 1,3 of 3" in lfw("--folds=1,3").last["protocol"]
    resumed = lfw().objects
    assert [fold.pop("cached") for fold in resumed[:3]] == [True, False, True]
    fresh = lfw("--no-cache").objects
    assert [fold.pop("cached") for fold in fresh[:3]] == [False] * 3
    assert resumed == fresh

    (kept,) = (tmp_path / "cache").glob("*fold-1*")
    kept.write_bytes(kept.read_bytes()[:-3])
    assert lfw("--folds=1").objects[0]["cached"] is False


def test_cache_is_keyed_by_what_affects_a_fold(lfw, faces, tmp_path):
    def cached(*flags):
        return lfw("--folds=1", *flags).objects[0]["cached"]

    marks = tmp_path / "marks.csv"
    marks.write_text(
        "file,right_eye_x,right_eye_y,left_eye_x,left_eye_y\nperson20_0001.pgm,24,36,56,36\n"
    )
    assert [cached(), cached(), cached("--set=units=20"), cached("--seed=1")] == [
        False,
        True,
        False,
        False,
    ]
    assert [cached("--unrestricted"), cached("--landmarks", marks)] == [False, False]
    picture = tmp_path / "lfw" / "person20" / "person20_0001.pgm"
    picture.unlink()
    shutil.copy(faces / "person20" / "06.pgm", picture)
    assert not cached()


def test_picture_without_a_face_makes_its_pairs_different(lfw, tmp_path, needs):
    needs("builtin_model")
    picture = tmp_path / "lfw" / "person01" / "person01_0002.pgm"
    picture.unlink()
    Image.new("L", (80, 96), 99).save(picture)
    fold, summary = lfw("--folds=1", "--set=input=photo", "--scores", tmp_path / "s.csv").objects
    with (tmp_path / "s.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if picture.name in row["first"] + row["second"]]
    assert [(row["distance"], row["probability"]) for row in rows] == [("inf", "0")] * 3
    assert fold["pairs_without_face"] == summary["pairs_without_face"] == 3

    picture.write_bytes(b"")
    assert "needs every picture" in lfw("--folds=1", status=2).errors


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\t", "  ").replace("\n", "\r\n"),
        lambda text: "LFW, view two\n\n" + text.replace("\t", ";").replace("\n", ";;\n"),
        lambda text: text.replace("\t", ",").replace("\n", "\n\n"),
    ],
)
def test_resaved_lists_read_alike(lfw, lists, resave):
    lfw("--folds=1", "--unrestricted")
    for name in ("pairs.txt", "people.txt"):
        (lists / name).write_bytes(resave((lists / name).read_text()).encode())
    assert lfw("--folds=1", "--unrestricted").objects[0]["cached"] is True


def test_broken_protocol_is_refused(lfw, lists):
    assert "from 1 to 3" in lfw("--folds=4", status=2).errors
    rows = (lists / "pairs.txt").read_text().splitlines()
    write(lists / "pairs.txt", [*rows[:-1], rows[1]])
    assert "two folds" in lfw(status=2).errors
    write(lists / "pairs.txt", rows[:-1])
    assert "191 follow" in lfw(status=2).errors
    shutil.rmtree(lists)
    assert "--protocol" in lfw(status=2).errors
