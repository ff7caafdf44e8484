"""What `train` shows of its learners, and `eval --sweep`."""

import base64
import io
import re

import pytest
from PIL import Image

PAPER = ["--preset=rbm-paper", "--set=face.size=32", "--set=rbm.hidden=30", "--set=rbm.epochs=8"]
PAPER += ["--set=degraded.copies=0"]


def test_epochs_and_the_settings_that_were_used(cli, faces, tmp_path):
    tried = ["--set=rbm.beta=1", "--set=rbm.strength=20,2000", "--set=rbm.average=true"]
    said = cli("train", faces, "-o", tmp_path / "m.fmm", "--json", *PAPER, *tried).last
    final = [each for each in said["epochs"] if each["run"] == "final"]
    assert [each["epoch"] for each in final] == [*range(1, 9)]
    assert final[-1]["loss"] < final[0]["loss"]
    assert all(each["score"] is None for each in final)
    assert all(0.5 < each["score"] <= 1 for each in said["epochs"] if "trying" in each["run"])

    used = cli("info", tmp_path / "m.fmm", "--json").last["options"]
    assert (used["rbm.strength"], used["rbm.beta"] != "1") == ("", True)
    beta = f"--set=rbm.beta={used['rbm.beta']}"
    again = cli("train", faces, "-o", tmp_path / "m.fmm", "--json", *PAPER, tried[-1], beta).last
    assert again["epochs"][-1]["loss"] == pytest.approx(final[-1]["loss"], rel=1e-3)


@pytest.mark.parametrize(
    ("settings", "words"),
    [(["isa.rate=0"], "kept its linear start"), (["isa.patience=0"], "up to step 6")],
)
def test_info_says_whether_isa_left_its_start(cli, small, faces, tmp_path, settings, words):
    flags = [f"--set={each}" for each in ["metric=isa", "isa.steps=6", *settings]]
    said = cli("train", faces, "-o", tmp_path / "m.fmm", "--json", *small, *flags).last
    assert [each["epoch"] for each in said["epochs"][:7]] == [*range(7)]
    assert words in cli("info", tmp_path / "m.fmm").out


def test_the_report_draws_curves_filters_and_reconstructions(cli, faces, tmp_path):
    report = tmp_path / "r.html"
    cli("train", faces, "-o", tmp_path / "m.fmm", "--report", report, *PAPER)
    page = report.read_text()
    pictures = [
        Image.open(io.BytesIO(base64.b64decode(each)))
        for each in re.findall(r'image/png;base64,([^"]+)', page)
    ]
    assert len(pictures) == 30 + 2 * 10
    assert {each.height for each in pictures} == {32}
    assert all(len(each.getcolors()) > 20 for each in pictures)
    assert page.count("<svg") == 2
    assert "rbm.hidden=30" in page
    assert report.stat().st_mode & 0o77 == 0


def test_a_report_without_pixels_says_so_and_spares_the_model(cli, small, faces, tmp_path):
    cli("train", faces, "-o", tmp_path / "m.fmm", "--report", tmp_path / "r.html", *small)
    assert "where the features are pixels" in (tmp_path / "r.html").read_text()
    same = ["-o", tmp_path / "both", "--report", tmp_path / "both"]
    assert "-o names too" in cli("train", faces, *same, status=2).errors


@pytest.mark.parametrize(
    ("kind", "sweep", "single"),
    [
        (["identify"], "units=2,24", "--set=units=24"),
        (["identify"], "train-photos=2,4", "--train-photos=4"),
        (["verify", "--train"], "units=2,24", "--set=units=24"),
    ],
)
def test_a_sweep_gives_each_value_its_own_figures(cli, small, faces, tmp_path, kind, sweep, single):
    words = ["eval", *kind, faces, "--repeats=2", "--json", *small, "--set=degraded.copies=0"]
    first, last = cli(*words, "--sweep", sweep, "--report", tmp_path / "r.html").objects
    alone, key = cli(*words, single).last, "rank1" if kind == ["identify"] else "auc"
    assert (last["key"], last["value"]) == (sweep.split("=")[0], sweep.split(",")[1])
    assert first[key] < last[key] == alone[key]
    page = (tmp_path / "r.html").read_text()
    assert page.count("<circle") >= 2 * 3


@pytest.mark.parametrize(
    ("sweep", "words"),
    [
        ("units", "KEY=V1,V2"),
        ("units=4,many", "many"),
        ("unit=4", "units"),
        ("train-photos=2,0", "'0'"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(cli, faces, sweep, words):
    said = cli("eval", "identify", faces, "--sweep", sweep, status=2)
    assert (said.out, words in said.errors) == ("", True)


def test_a_flag_that_the_evaluation_lacks_is_not_swept(cli, faces):
    said = cli("eval", "verify", "--train", faces, "--sweep", "train-photos=2,3", status=2)
    assert "takes no --train-photos" in said.errors
