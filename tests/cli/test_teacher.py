"""`train --teacher`: a student of a small model, on drawn faces."""

import shutil

import numpy as np
import pytest

STUDENT = ["features=lbp@face,lbp@mouth", "face.size=40x40", "cells=3x3", "reduce.dimensions=100"]


@pytest.fixture(scope="module")
def teacher(cli, draw):
    """It has seen enough people to tell others apart well."""
    people = draw("--people", 200, "--photos", 4, "--seed", 7)
    settings = ["metric=linear", "reduce=pca", "units=40", "mirror=false", "degraded.copies=0"]
    cli(
        "train",
        people,
        "-o",
        people.parent / "teacher.fmm",
        *(f"--set={each}" for each in settings),
    )
    return people.parent / "teacher.fmm"


@pytest.fixture(scope="module")
def newcomers(draw):
    return draw("--people", 40, "--photos", 3, "--seed", 9)


@pytest.fixture(scope="module")
def teach(cli, teacher, tmp_path_factory):
    """Gives the student's path, and what the command said."""

    def teach(data, *settings, flags=(), status=0):
        path = tmp_path_factory.mktemp("student") / "student.fmm"
        every = [*STUDENT, "metric=isa", "units=40", "validation.refit=false", *settings]
        words = [*(f"--set={each}" for each in every), "--preset=rbm-paper", "--set=normalize=true"]
        said = cli(
            "train", data, "--teacher", teacher, "-o", path, "--json", *words, *flags, status=status
        )
        return path, said

    return teach


@pytest.fixture(scope="module")
def unnamed(faces, tmp_path_factory):
    """Six photos each of 48 people, in one folder."""
    folder = tmp_path_factory.mktemp("unnamed")
    for number, path in enumerate(sorted(faces.glob("*/*"), key=lambda path: path.name)):
        shutil.copy(path, folder / f"{number}.pgm")
    return folder


def templates(cli, model, data):
    cli("embed", "-m", model, data, "-o", model.with_suffix(".npy"))
    return np.load(model.with_suffix(".npy"))


def error_rate(cli, model, data):
    return cli("eval", "verify", "-m", model, data, "--json").last["eer"]


@pytest.mark.parametrize(
    "setting", ["metric=linear", "metric=isa", "isa.pooling=false", "layers=3"]
)
def test_a_student_tells_new_people_apart_without_names(
    cli, teach, small, unnamed, newcomers, tmp_path, setting
):
    student, said = teach(unnamed, setting)
    assert ("isa" in said.last["stages"]) == (setting in ("metric=isa", "layers=3"))
    unlearned = [*small, "--set=metric=none", "--set=validation=0"]
    cli("train", unnamed, "-o", tmp_path / "plain.fmm", *unlearned)
    assert (
        error_rate(cli, student, newcomers)
        < error_rate(cli, tmp_path / "plain.fmm", newcomers) * 0.7
    )


def test_photos_of_one_person_are_not_taken_for_strangers(cli, teach, unnamed, newcomers):
    student, said = teach(unnamed, "metric=linear", "validation=0.5")
    assert 20 <= int(said.last["people"]) <= 28
    measured = cli("eval", "verify", "-m", student, newcomers, "--far=1%", "--json").last
    assert measured["own_tar"] > 0.3
    assert measured["own_far"] < 0.04


def test_one_photo_each_is_enough_to_calibrate(teach, crowd):
    said = teach(crowd, "metric=linear")[1]
    assert float(said.last["finest_rate"]) < 0.002


def test_names_are_used_unless_they_are_no_peoples(teach, faces, unnamed, tmp_path):
    said = teach(faces, "metric=linear", "validation=0")[1]
    assert (int(said.last["people"]), said.errors) == (48, "")
    for number, path in enumerate(sorted(unnamed.iterdir())):
        (tmp_path / f"{2020 + number % 3}").mkdir(exist_ok=True)
        shutil.copy(path, tmp_path / f"{2020 + number % 3}")
    said = teach(tmp_path, "metric=linear", "validation=0")[1]
    assert "were not used" in said.errors
    assert 44 <= int(said.last["people"]) <= 52


def test_an_isa_student_starts_as_the_linear_one_and_then_moves(cli, teach, unnamed, newcomers):
    linear, start, tuned = (
        templates(cli, teach(unnamed, "validation=0", *settings)[0], newcomers)
        for settings in (["metric=linear"], ["distill.epochs=0", "isa.bias=50"], ["isa.bias=50"])
    )
    assert (linear * start).sum(axis=1).min() > 0.999
    assert 0.5 < (linear * tuned).sum(axis=1).mean() < 0.999


def test_the_threads_do_not_change_a_student(teach, unnamed):
    one, two = (teach(unnamed, f"threads={count}")[0].read_bytes() for count in (1, 3))
    assert one == two


def test_settings_of_the_other_kind_of_training_are_named(cli, teach, small, faces, tmp_path):
    assert "isa.steps had no effect" in teach(faces, "isa.steps=3")[1].errors
    train = ("train", faces, "-o", tmp_path / "m", *small)
    assert "distill.copies had no effect" in cli(*train, "--set=distill.copies=1").errors
    assert "needs a teacher" in cli(*train, "--set=distill=true", status=2).errors


def test_an_uncalibrated_teacher_needs_names(cli, small, faces, unnamed, tmp_path):
    cli("train", faces, "-o", tmp_path / "bare.fmm", *small, "--set=validation=0")
    words = (
        "--teacher",
        tmp_path / "bare.fmm",
        "-o",
        tmp_path / "m",
        *small,
        "--preset=rbm-paper",
        "--set=normalize=true",
    )
    assert "not calibrated" in cli("train", unnamed, *words, status=2).errors
    cli("train", faces, *words)


def test_what_cannot_teach_or_learn_is_refused(
    cli, teach, model, faces, vectors, vector_model, tmp_path
):
    assert "preset isa" in teach(faces, "metric=rbm", status=2)[1].errors
    assert "takes pictures only" in teach(vectors / "x.npy", status=2)[1].errors
    train = ("train", faces, "--teacher")
    assert "must take pictures" in cli(*train, vector_model, "-o", tmp_path / "m", status=2).errors
    assert "which this command reads" in cli(*train, model, "-o", model, status=2).errors
