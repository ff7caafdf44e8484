"""`eval identify` and `eval verify`, against figures worked out from their own scores."""

import base64
import csv
import io
import re
import shutil
from collections import defaultdict

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def evaluate(cli, tmp_path):
    """Gives the lines of JSON, and the rows of the scores."""

    def evaluate(*words):
        objects = cli("eval", *words, "--json", "--scores", tmp_path / "scores.csv").objects
        with (tmp_path / "scores.csv").open(newline="") as file:
            return objects, list(csv.DictReader(file))

    return evaluate


@pytest.fixture(scope="module")
def poor_model(cli, faces):
    """One that makes mistakes."""
    settings = ["features=pixels@face", "face.size=8x8", "reduce=pca", "metric=none"]
    cli(
        "train",
        faces,
        "-o",
        faces.parent / "poor.fmm",
        *(f"--set={setting}" for setting in settings),
    )
    return faces.parent / "poor.fmm"


def probes(rows, split):
    return {row["probe"] for row in rows if row["split"] == str(split)}


def test_ranks_follow_from_the_scores(evaluate, poor_model, strangers):
    (*splits, summary), rows = evaluate(
        "identify", strangers, "-m", poor_model, "--train-photos=1", "--repeats=3"
    )
    searches = defaultdict(list)
    for row in rows:
        searches[row["split"], row["probe"]].append(
            (float(row["distance"]), row["person"] == row["label"])
        )
    assert len(searches) == 3 * 24
    for split in splits:
        ranked = [sorted(found) for key, found in searches.items() if key[0] == str(split["split"])]
        for rank in (1, 5):
            within = np.mean([any(right for _, right in found[:rank]) for found in ranked])
            assert split[f"rank{rank}"] == pytest.approx(within)
    firsts = [split["rank1"] for split in splits]
    assert 0 < summary["rank1"] < 1
    assert summary["rank1"] == pytest.approx(np.mean(firsts))
    assert summary["rank1_sd"] == pytest.approx(np.std(firsts, ddof=1))


def test_splits_follow_the_seed_and_not_the_metric(evaluate, model, small, strangers):
    _, given = evaluate("identify", strangers, "-m", model, "--repeats=2", "--train-share=67%")
    _, trained = evaluate(
        "identify", strangers, *small, "--repeats=1", "--train-share=67%", "--seed=1"
    )
    assert len(probes(given, 1)) == 12
    assert probes(given, 1) != probes(given, 2) == probes(trained, 1)


def test_every_kth_file_trains_with_another_seed_each_time(evaluate, small, strangers):
    rbm = ("--set=metric=rbm", "--set=rbm.hidden=16", "--set=rbm.epochs=2")
    _, rows = evaluate("identify", strangers, *small, *rbm, "--every=2", "--repeats=2")
    assert probes(rows, 1) == probes(rows, 2) == {str(path) for path in strangers.glob("*/02.pgm")}
    assert rows[0]["distance"] != rows[len(rows) // 2]["distance"]


def test_own_split(cli, evaluate, model, strangers, tmp_path):
    shutil.copytree(strangers / "person03", tmp_path / "test" / "person03")
    (split, _), _ = evaluate("identify", strangers, "-m", model, "--test", tmp_path / "test")
    assert (split["enrolled"], split["probes"], split["rank1"]) == (36, 3, 1)
    (tmp_path / "test" / "person03").rename(tmp_path / "test" / "nobody")
    assert (
        "nobody" in cli("eval", "identify", strangers, "--test", tmp_path / "test", status=2).errors
    )
    assert (
        "no photo to test"
        in cli("eval", "identify", strangers, "--train-photos=3", status=2).errors
    )


def test_verification_measures_follow_from_the_scores(evaluate, poor_model, strangers):
    (result, _), rows = evaluate("verify", strangers, "-m", poor_model, "--far=5%")
    same = np.array([row["same"] == "1" for row in rows])
    distance = np.array([float(row["distance"]) for row in rows])
    said_same = np.array([float(row["probability"]) >= 0.5 for row in rows])
    assert len({(row["first"], row["second"]) for row in rows}) == len(rows) == 36 * 35 // 2
    assert same.sum() == 36
    assert result["accuracy"] == pytest.approx(
        (said_same[same].mean() + 1 - said_same[~same].mean()) / 2
    )
    assert result["auc"] == pytest.approx(np.mean(distance[same, None] < distance[~same]))
    assert result["tar_at_far_0.01"] == pytest.approx(
        np.mean(distance[same] < np.sort(distance[~same])[5])
    )
    assert result["tar_at_far_0.001"] is None, "594 pairs of strangers cannot show 1 in 1,000"
    assert result["own_far"] == pytest.approx(np.mean(distance[~same] <= result["threshold"]))
    errors = [max(np.mean(distance[same] > at), np.mean(distance[~same] <= at)) for at in distance]
    assert result["eer"] == pytest.approx(min(errors), abs=1 / 36)


def test_max_pairs_draws_distinct_pairs_of_each_kind(evaluate, model, strangers):
    _, rows = evaluate("verify", strangers, "-m", model, "--max-pairs=30")
    assert len({(row["first"], row["second"]) for row in rows}) == 60
    for row in rows:
        assert (row["first"][:-7] == row["second"][:-7]) == (row["same"] == "1")
    assert sum(row["same"] == "1" for row in rows) == 30


def test_trained_verification_tests_other_people_in_each_split(evaluate, small, faces):
    objects, rows = evaluate("verify", faces, "--train-share=0.75", "--repeats=2", *small)
    tested = [{row["first"][:-7] for row in rows if row["split"] == split} for split in "12"]
    assert [len(people) for people in tested] == [12, 12]
    assert tested[0] != tested[1]
    assert objects[-1]["auc"] > 0.9


@pytest.mark.parametrize(("protocol", "curve"), [("identify", "CMC"), ("verify", "ROC")])
def test_report_stands_alone(cli, poor_model, strangers, tmp_path, protocol, curve):
    table = cli("eval", protocol, strangers, "-m", poor_model, "--report", tmp_path / "r.html").out
    page = (tmp_path / "r.html").read_text()
    assert re.findall(r'<svg [^>]*aria-label="(\w+)"', page) == [curve, "Distances"]
    assert re.findall(r"\d+\.\d\d%", table) == re.findall(r"<td>([\d.]+%)", page)
    assert not re.search(r'(src|href)="(?!data:)|<script|url\(|\bnan\b', page)
    pictures = re.findall(r'title="([^"]+)"><img alt="" src="data:image/png;base64,([^"]+)"', page)
    assert len(pictures) >= 12
    for path, encoded in pictures:
        shown = Image.open(io.BytesIO(base64.b64decode(encoded, validate=True)))
        assert shown.convert("L").tobytes() == Image.open(path).tobytes()
