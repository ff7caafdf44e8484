"""The contract of each command, on cropped faces."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

QUIET = ("--json", "--closed-set")


def enrolled(cli, gallery):
    return {row["label"]: row["sources"] for row in cli("info", gallery, "--json").last["enrolled"]}


def test_training_follows_the_seed_and_not_the_threads(cli, small, faces, tmp_path):
    def fingerprint(*flags):
        flags = (*small, "--set=metric=rbm", "--set=rbm.hidden=16", "--set=rbm.epochs=2", *flags)
        return cli("train", faces, "-o", tmp_path / "m", "--json", *flags).last["fingerprint"]

    assert (
        fingerprint("--set=threads=1") == fingerprint("--set=threads=3") != fingerprint("--seed=1")
    )


def test_info_describes_a_model(cli, model):
    facts = cli("info", model, "--json").last
    assert (facts["kind"], facts["samples"], facts["people"]) == ("model", 288, 48)
    assert facts["calibrated"] is True
    assert facts["options"]["metric"] == "linear"
    assert facts["fingerprint"] in cli("info", model).out


def test_verify_answers_by_its_exit_status(cli, model, faces):
    first = faces / "person01" / "01.pgm"
    same = cli("verify", "-m", model, first, first, "--json").last
    other = cli(
        "verify", "-m", model, first, faces / "person02" / "01.pgm", "--json", status=1
    ).last
    assert (same["same"], same["distance"], other["same"]) == (True, 0, False)
    assert same["probability"] > 0.5 > other["probability"]
    assert other["distance"] > other["threshold"]
    assert cli("verify", "-m", model, first, first).out.split()[:2] == ["result", "same"]
    assert set(cli("verify", "-m", model, first, "absent", "--json", status=2).last) == {
        "file",
        "error",
    }


def test_false_accept_rate_moves_the_threshold(cli, model, faces):
    pair = ("verify", "-m", model, "--json", *[faces / "person01" / "01.pgm"] * 2)
    thresholds = [
        cli(*pair, "--far", rate).last["threshold"] for rate in ("0.01", "1%", "0,01", "0.2")
    ]
    assert thresholds[0] == thresholds[1] == thresholds[2] < thresholds[3]
    assert "finest" in cli(*pair, "--far", "1e-9", status=2).errors


def test_match_lists_the_nearest_people(cli, gallery, faces):
    probe = faces / "person07" / "02.pgm"
    result = cli("match", "-g", gallery, "--top", 3, "--json", probe).last
    assert (result["file"], result["label"]) == (str(probe), "person07")
    distances = [match["distance"] for match in result["matches"]]
    assert distances == sorted(distances)
    assert len({match["label"] for match in result["matches"]}) == 3
    assert result["matches"][0]["source"] == str(probe)
    assert len(cli("match", "-g", gallery, "--top", 3, probe).out.splitlines()) == 4


def test_strangers_are_unknown_unless_the_set_is_closed(cli, gallery, strangers):
    result = cli("match", "-g", gallery, "--json", strangers, status=1)
    assert {row["label"] for row in result.objects} == {None}
    assert not result.errors
    assert all(row["label"] for row in cli("match", "-g", gallery, *QUIET, strangers).objects)


def test_enrol_and_remove_by_name_and_source(cli, gallery, strangers):
    files = [str(path) for path in sorted((strangers / "person01").iterdir())]
    added = cli("enroll", "-g", gallery, "--name", "Ann Lee", *files[:2], "--json").last
    assert (added["enrolled"], added["people"], added["templates"]) == (2, 49, 290)
    assert cli("match", "-g", gallery, *QUIET, files[0]).last["label"] == "Ann Lee"
    assert files[1] in cli("info", gallery, "--name", "Ann Lee").out

    before = gallery.read_bytes()
    assert (
        cli("enroll", "-g", gallery, "--name", "Ann Lee", files[0], "--json").last["enrolled"] == 0
    )
    assert gallery.read_bytes() == before

    cli("remove", "-g", gallery, "Ann Lee", "--source", files[0])
    assert enrolled(cli, gallery)["Ann Lee"] == [files[1]]
    cli("remove", "-g", gallery, "Ann Lee")
    assert b"Ann Lee" not in gallery.read_bytes()
    assert "Ann Lee" in cli("remove", "-g", gallery, "Ann Lee", status=2).errors


def test_another_model_than_the_gallerys_is_refused(cli, gallery, model, vector_model, strangers):
    before = gallery.read_bytes()
    assert (
        "another model"
        in cli("enroll", "-m", vector_model, "-g", gallery, strangers, status=2).errors
    )
    assert gallery.read_bytes() == before
    cli("enroll", "-m", model, "-g", gallery, "--name", "Ann", strangers / "person01")


def test_commands_that_enrol_at_once_lose_nobody(cli, model, strangers, tmp_path):
    def enrol(folder):
        cli("enroll", "-m", model, "-g", tmp_path / "new", "--name", folder.name, folder)

    folders = sorted(strangers.iterdir())[:6]
    with ThreadPoolExecutor(len(folders)) as pool:
        list(pool.map(enrol, folders))
    assert list(enrolled(cli, tmp_path / "new")) == [folder.name for folder in folders]


def test_calibration_keeps_the_templates(cli, model, gallery, draw, tmp_path):
    others = draw("--people", 30, "--photos", 3, "--seed", 2)
    before = cli("info", model, "--json").last
    cli("calibrate", "-m", model, others, "-o", tmp_path / "copy")
    cli("calibrate", "-m", shutil.copy(model, tmp_path / "own"), others)
    cli("calibrate", "-g", gallery, others, "--force")
    assert (tmp_path / "own").read_bytes() == (tmp_path / "copy").read_bytes()
    after = cli("info", gallery, "--json").last
    assert after["templates"] == 288
    assert after["model"]["fingerprint"] == before["fingerprint"]
    assert (
        after["model"]["finest_rate"] == cli("info", tmp_path / "own", "--json").last["finest_rate"]
    )
    assert after["model"]["finest_rate"] != before["finest_rate"]


def test_embed_keeps_the_order_on_any_threads(cli, model, faces, tmp_path):
    files = sorted(faces.glob("*/*"))
    cli("embed", "-m", model, "-o", tmp_path / "one.npy", "--threads", 1, faces)
    listed = "".join(f"{file}\n" for file in reversed(files)).encode()
    cli(
        "embed",
        "-m",
        model,
        "-o",
        tmp_path / "five.npy",
        "--threads",
        5,
        "--files-from",
        "-",
        input=listed,
    )
    templates = np.load(tmp_path / "one.npy")
    assert (templates.dtype, len(templates)) == (np.float32, 288)
    assert np.array_equal(templates[::-1], np.load(tmp_path / "five.npy"))
    distance = cli("verify", "-m", model, files[0], files[-1], "--json", status=1).last["distance"]
    assert np.sum((templates[0] - templates[-1]) ** 2) == pytest.approx(distance, rel=1e-4)


def test_bad_file_among_many(cli, model, gallery, small, strangers, tmp_path):
    data = tmp_path.joinpath(shutil.copytree(strangers, tmp_path / "data"))
    bad = data / "person01" / "02.pgm"
    bad.write_bytes(bad.read_bytes()[:100])
    files = sorted(bad.parent.iterdir())

    result = cli("embed", "-m", model, "-o", tmp_path / "out.npy", *files, status=2)
    assert str(bad) in result.errors
    assert np.isnan(np.load(tmp_path / "out.npy")).mean(axis=1).tolist() == [0, 1, 0]
    rows = cli("match", "-g", gallery, *QUIET, *files, status=2).objects
    assert [row["file"] for row in rows] == [str(file) for file in files]
    assert ["error" in row for row in rows] == [False, True, False]
    assert cli("enroll", "-g", gallery, data, "--json", status=2).last["enrolled"] == 35
    assert (
        cli("train", data, "-o", tmp_path / "m", *small, "--json", status=2).last["samples"] == 35
    )
    cli("enroll", "-m", model, "-g", tmp_path / "none", "--name", "Ann", bad, status=2)
    assert not (tmp_path / "none").exists()


def test_train_from_nameless_pairs(cli, small, faces, tmp_path):
    rows = [f"person{i:02}/01.pgm,person{i:02}/0{j}.pgm,1" for i in range(1, 49) for j in (2, 3)]
    rows += [f"person{i:02}/01.pgm,person{i + 1:02}/02.pgm,0" for i in range(1, 48, 2)]
    (tmp_path / "pairs.csv").write_text("\n".join(rows))
    flags = ("-o", tmp_path / "m", "--pairs", tmp_path / "pairs.csv", "--json", *small)
    facts = cli("train", faces, "--no-labels", *flags).last
    assert (facts["samples"], facts["people"]) == (288, 0)
    assert cli("train", *flags, cwd=faces).last["samples"] == 144


def test_failed_training_leaves_the_earlier_model(cli, small, faces, tmp_path):
    shutil.copytree(faces / "person01", tmp_path / "data" / "only")
    (tmp_path / "m").write_text("earlier")
    cli("train", tmp_path / "data", "-o", tmp_path / "m", *small, status=2)
    assert (tmp_path / "m").read_text() == "earlier"
