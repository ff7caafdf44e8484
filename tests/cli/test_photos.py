"""Whole photos: detection, several faces, and none."""

import numpy as np
from PIL import Image


def test_detect_gives_boxes_and_named_points(cli, photo_model, scenes):
    equal, _, wall = cli("detect", "-m", photo_model, scenes, "--json").objects
    assert (len(equal["faces"]), wall["faces"]) == (2, [])
    for face in equal["faces"]:
        x, y, width, height = face["box"]
        points = face["landmarks"]
        assert len(points) == 28
        assert x < points["right_eye_outer"][0] < points["left_eye_outer"][0] < x + width
        assert y < points["nose_tip"][1] < y + height
    assert "no face" in cli("detect", "-m", photo_model, scenes).out
    strict = cli(
        "detect", "-m", photo_model, scenes / "equal.png", "--json", "--set=detect.threshold=99"
    )
    assert strict.last["faces"] == []


def test_draw_marks_the_box_and_the_points(cli, photo_model, scenes, tmp_path):
    detect = ("detect", "-m", photo_model, "--json", "--draw")
    face = cli(*detect, tmp_path / "out.png", scenes / "unequal.png").last["faces"][0]
    drawing = Image.open(tmp_path / "out.png")
    x, y, width, _ = face["box"]
    red, green, _ = drawing.getpixel((round(x + width / 2), round(y)))
    assert green > red + 100
    red, green, _ = drawing.getpixel(tuple(int(value) for value in face["landmarks"]["nose_tip"]))
    assert red > green + 100
    assert drawing.getpixel((479, 219)) == (120, 120, 120)

    assert "folder" in cli(*detect, tmp_path / "out.png", scenes, status=2).errors
    assert "write over" in cli(*detect, tmp_path / "out.png", tmp_path / "out.png", status=2).errors
    cli(*detect, tmp_path, scenes)
    assert len(list(tmp_path.glob("?-*.png"))) == 3


def test_several_faces_and_none(cli, photo_model, photos, scenes, tmp_path):
    gallery = tmp_path / "g"
    cli("enroll", "-m", photo_model, "-g", gallery, photos)
    match = ("match", "-g", gallery, "--closed-set", "--json")
    largest = cli(*match, scenes / "unequal.png").last
    assert largest["label"] == "person01"
    assert largest["box"][0] < 240
    assert "no face" in cli(*match, scenes / "wall.png", status=2).last["error"]

    rows = cli(*match, "--all-faces", scenes / "equal.png", scenes / "wall.png").objects
    assert sorted((row["box"][0] > 240, row["label"]) for row in rows) == [
        (False, "person01"),
        (True, "person02"),
    ]

    enrol = ("enroll", "-g", gallery, "--name", "Ann", "--json")
    assert cli(*enrol, scenes / "equal.png", status=2).last["enrolled"] == 0
    assert cli(*enrol, scenes / "unequal.png").last["enrolled"] == 1


def test_embed_all_faces(cli, photo_model, model, scenes, tmp_path):
    out = tmp_path / "out.npy"
    rows = cli("embed", "-m", photo_model, "-o", out, "--all-faces", "--json", scenes).objects
    assert [row["row"] for row in rows] == [0, 1, 2, 3]
    every = np.load(out)
    assert (
        len(cli("embed", "-m", photo_model, "-o", out, "--all-faces", scenes).out.splitlines()) == 5
    )
    cli("embed", "-m", photo_model, "-o", out, scenes, status=2)
    assert np.array_equal(np.load(out)[:2], every[[0, 2]])
    before = out.read_bytes()
    assert (
        "a model for whole photos"
        in cli("embed", "-m", model, "-o", out, "--all-faces", scenes, status=2).errors
    )
    assert (out.read_bytes(), list(tmp_path.iterdir())) == (before, [out])


def test_verify_reports_boxes_and_no_face(cli, photo_model, scenes):
    picture = scenes / "unequal.png"
    box = cli("detect", "-m", photo_model, picture, "--json").last["faces"][0]["box"]
    pair = cli("verify", "-m", photo_model, picture, picture, "--far=1%", "--json").last
    assert pair["boxes"] == [box, box]
    assert (
        "no face" in cli("verify", "-m", photo_model, picture, scenes / "wall.png", status=2).errors
    )


def test_builtin_model_serves_without_m(cli, photos, tmp_path, needs):
    needs("builtin_model")
    first = photos / "person01" / "01.pgm"
    assert cli("verify", first, first, "--json").last["same"] is True
    cli("enroll", "-g", tmp_path / "g", "--name", "Ann", first)
    builtin = cli("info", "--json").last["fingerprint"]
    assert cli("info", tmp_path / "g", "--json").last["model"]["fingerprint"] == builtin
    assert len(cli("detect", first, "--json").last["faces"]) == 1


def test_quality_is_shown_and_a_poor_photo_is_doubted(cli, photo_model, photos, tmp_path):
    clear, gallery = photos / "person01" / "01.pgm", tmp_path / "g"
    for name in ("1.png", "2.png"):
        Image.open(clear).point(lambda value: value // 5).save(tmp_path / name)
    dark = sorted(tmp_path.glob("*.png"))
    good, poor = cli("detect", "-m", photo_model, clear, dark[0], "--json").objects
    assert good["faces"][0]["quality"] > 0.5 >= poor["faces"][0]["quality"]
    assert (good["faces"][0]["flaws"], poor["faces"][0]["flaws"]) == ([], ["too dark"])
    assert abs(good["faces"][0]["yaw"]) < 30
    assert abs(good["faces"][0]["roll"]) < 15
    assert "too dark" in cli("detect", "-m", photo_model, dark[0]).out

    enroll = ("enroll", "-m", photo_model, "-g", gallery, "--name")
    assert "too dark" in cli(*enroll, "Ada", *dark, "--strict", status=2).errors
    assert not gallery.exists()
    assert cli(*enroll, "Ada", clear, *dark).errors.count("a poor photo") == 2
    assert "looks like 'Ada'" in cli(*enroll, "Bo", clear, "--strict", status=2).errors
    assert "looks like 'Ada'" in cli(*enroll, "Bo", clear).errors


def test_a_result_gives_its_basis_and_one_name_to_one_face(cli, photo_model, photos, tmp_path):
    portrait, gallery = Image.open(photos / "person01" / "01.pgm"), tmp_path / "g"
    twins = Image.fromarray(np.hstack([portrait, portrait]))
    twins.save(tmp_path / "twins.png")
    cli("enroll", "-m", photo_model, "-g", gallery, photos)
    match = ("match", "-g", gallery, "--far=0.5", tmp_path / "twins.png")
    rows = cli(*match, "--json", "--all-faces").objects
    assert {(row["label"], "rival" in row["basis"]) for row in rows} == {
        ("person01", False),
        (None, True),
    }
    assert "calibration,gallery" in cli(*match).out
    assert cli(*match, "--json", "--set=threshold.rule=fixed").last["basis"] == ["calibration"]
    pair = cli("verify", "-m", photo_model, *[portrait.filename] * 2, "--far=1%", "--json").last
    assert pair["basis"][0] == "calibration"
    assert 0 < pair["qualities"][0] == pair["qualities"][1] <= 1
