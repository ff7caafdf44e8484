"""The caller's own vectors, as .npy files."""

import numpy as np
import pytest


@pytest.fixture
def embed(cli, vector_model, tmp_path):
    def embed(array):
        np.save(tmp_path / "in.npy", array)
        cli("embed", "-m", vector_model, "-o", tmp_path / "out.npy", tmp_path / "in.npy")
        return np.load(tmp_path / "out.npy")

    return embed


def test_every_command_takes_vectors(cli, vectors, vector_model, tmp_path):
    data = (vectors / "x.npy", "--labels", vectors / "labels.txt", "--json")
    rows = np.load(vectors / "x.npy")
    for name, probe in (
        ("a", rows[0]),
        ("b", rows[1]),
        ("c", rows[5]),
        ("several", rows[[7, 299]] + 0.01),
    ):
        np.save(tmp_path / f"{name}.npy", probe)
    cli("verify", "-m", vector_model, tmp_path / "a.npy", tmp_path / "b.npy")
    cli("verify", "-m", vector_model, tmp_path / "a.npy", tmp_path / "c.npy", status=1)
    assert cli("enroll", "-m", vector_model, "-g", tmp_path / "g", *data).last["people"] == 60
    cli("calibrate", "-g", tmp_path / "g", *data)
    found = cli("match", "-g", tmp_path / "g", tmp_path / "several.npy", "--json").objects
    assert [(row["row"], row["label"]) for row in found] == [(0, "p1"), (1, "p59")]
    assert cli("eval", "identify", *data, "--set=metric=none", "--repeats=1").last["rank1"] > 0.95
    assert cli("eval", "verify", *data, "-m", vector_model).last["eer"] < 0.05


def test_pairs_name_rows(cli, vectors, vector_model, tmp_path):
    evaluate = (
        "eval",
        "verify",
        "-m",
        vector_model,
        vectors / "x.npy",
        "--pairs",
        tmp_path / "p",
        "--json",
    )
    (tmp_path / "p").write_text("0,1,same\n0,5,different\n298,299,TRUE\n")
    result = cli(*evaluate).objects[0]
    assert (result["pairs"], result["auc"]) == (3, 1)
    (tmp_path / "p").write_text("0,1,1\n0,300,0\n")
    assert "line 2" in cli(*evaluate, status=2).errors


@pytest.mark.parametrize(
    "kind", ["<f2", ">f4", "<f8", ">f8", "i1", "<i2", ">i4", "<i8", "u1", "<u4"]
)
def test_any_type_and_order_reads_alike(embed, kind):
    values = np.random.default_rng(1).integers(0 if "u" in kind else -100, 100, size=(3, 16))
    assert np.array_equal(embed(np.asfortranarray(values.astype(kind))), embed(values.astype("f4")))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((2, 2, 16)), "reshape"),
        (np.array(["a", "b"]), "float32"),
        (np.full((2, 16), np.nan), "bad.npy[1]"),
        (np.ones((2, 15)), "15"),
    ],
)
def test_bad_array_is_named(cli, vector_model, tmp_path, array, message):
    np.save(tmp_path / "bad.npy", array)
    result = cli("embed", "-m", vector_model, "-o", tmp_path / "o", tmp_path / "bad.npy", status=2)
    assert message in result.errors
    assert np.isnan(np.load(tmp_path / "o")).all()


def test_bad_training_vectors_are_named(cli, vectors, tmp_path):
    train = ("train", tmp_path / "x.npy", "--labels", vectors / "labels.txt", "-o", tmp_path / "m")
    (tmp_path / "x.npy").write_bytes((vectors / "x.npy").read_bytes()[:-1])
    assert "cut off" in cli(*train, status=2).errors
    rows = np.load(vectors / "x.npy")
    np.save(tmp_path / "x.npy", rows[1:])
    assert "300 labels" in cli(*train, status=2).errors
    rows[17, 3] = np.nan
    np.save(tmp_path / "x.npy", rows)
    assert "x.npy[17]" in cli(*train, status=2).errors
