"""The rules of the liveness check, with a network that takes a warm background for life."""

import json

import numpy as np
import pytest
from PIL import Image

import facemetric as fm
import onnx_files

WARM, COLD, GREY = (140, 100, 60), (60, 100, 140), (100, 100, 100)


@pytest.fixture(scope="module")
def network(onnxruntime, tmp_path_factory):
    return onnx_files.warmth_check(tmp_path_factory.mktemp("liveness") / "warmth.onnx")


@pytest.fixture(scope="module")
def model(builtin_model, network):
    return builtin_model.with_liveness(network)


@pytest.fixture(scope="module")
def scene(data):
    def scene(colour, person="s1"):
        frame = Image.new("RGB", (320, 240), colour)
        frame.paste(Image.open(data / "faces" / "orl" / person / "1.pgm"), (110, 60))
        return frame

    return scene


@pytest.fixture
def gallery(model, scene):
    gallery = fm.Gallery(model)
    gallery.enroll(scene(GREY), "Ada")
    return gallery


def outcomes(gallery, film, **options):
    """The frame and the outcome of each decision."""
    visit = fm.Visit(gallery, **options)
    listed = [*map(visit.add_frame, film), visit.end()]
    decided = [(at, each) for at, seen in enumerate(listed) for each in seen if each.just_decided]
    assert all((each.outcome == "named") == (each.identity == "Ada") for _, each in decided)
    return [(at, each.outcome) for at, each in decided]


def test_a_face_has_a_score_and_a_verdict(model, builtin_model, scene):
    (warm,), (cold,) = model.detect(scene(WARM)), model.detect(scene(COLD))
    assert (warm.live, cold.live) == (True, False)
    assert warm.liveness > 0.9 > 0.1 > cold.liveness
    assert builtin_model.detect(scene(WARM))[0].live is None


def test_a_face_that_cannot_be_judged_has_neither(model, scene):
    tight, turned = scene(WARM).crop((105, 70, 207, 172)), scene(WARM).rotate(90, expand=True)
    for picture in scene(GREY), scene(WARM).convert("L"), tight, turned:
        assert [(face.live, face.liveness) for face in model.detect(picture)] == [(None, None)]


def test_the_options_describe_a_network(builtin_model, model, network, scene, tmp_path):
    def face(file=network, **options):
        return builtin_model.with_liveness(file, **options).detect(scene(WARM))[0]

    usual = model.detect(scene(WARM))[0].liveness
    with_softmax = onnx_files.warmth_check(tmp_path / "softmax.onnx", softmax=True)
    assert face(with_softmax).liveness == pytest.approx(usual)
    assert face(liveness_channels="rgb").liveness == pytest.approx(1 - usual, abs=1e-6)
    assert face(liveness_class=0).liveness == pytest.approx(1 - usual, abs=1e-6)
    assert face(liveness_context=1.6).liveness < usual
    assert face(liveness_threshold=1).live is False


def test_other_files_and_models_are_refused(builtin_model, drawn_model, network, tmp_path):
    (text := tmp_path / "notes.onnx").write_text("no network")
    builtin_model.save(plain := tmp_path / "plain.fmm")
    for files, options, words in (
        ([text], {}, "not an ONNX"),
        ([onnx_files.recogniser(tmp_path / "faces.onnx")], {}, "64 values"),
        ([plain], {}, "no liveness check"),
        ([network], {"liveness_class": 2}, "2 classes"),
        ([network], {"liveness_context": [2, 3]}, "one for each"),
        ([], {}, "1 to 8"),
    ):
        with pytest.raises(fm.Error, match=words):
            builtin_model.with_liveness(*files, **options)
    with pytest.raises(fm.UnsupportedError, match="whole photos"):
        drawn_model.with_liveness(network)


@pytest.mark.parametrize("name", ["staff.fmg", "staff.db"])
def test_a_running_door_gains_the_check_and_keeps_it(
    builtin_model, model, scene, tmp_path, needs, name
):
    needs(name)
    with fm.Gallery.open(tmp_path / name, builtin_model) as staff:
        staff.enroll(scene(GREY), "Ada")
        staff.save()
        door = fm.Gallery.load(tmp_path / name)
        assert outcomes(door, [scene(COLD)] * 3) == [(0, "named")]
        with pytest.raises(fm.UnsupportedError, match="fetch liveness"):
            fm.Visit(door, live=True)
        staff.model = model
        with pytest.raises(fm.ConflictError, match="liveness"):
            staff.model = builtin_model
        staff.save()
    assert outcomes(door, [scene(COLD)] * 3) == [(3, "not live")]


def test_photos_are_checked_only_on_request(model, gallery, scene):
    warm, cold = scene(WARM), scene(COLD)
    assert all((model.verify(warm, cold), gallery.match(cold), gallery.match_faces(cold)[0]))
    assert all((model.verify(cold, warm, live=True), gallery.match(warm, live=True)))
    assert model.verify(cold, cold, live=True).result == "not live"
    assert not model.verify(cold, cold, live=True)
    assert not gallery.match(cold, live=True, rate=fm.CLOSED_SET)
    assert [bool(gallery.match_faces(each, live=True)[0]) for each in (warm, cold)] == [True, False]
    with pytest.warns(fm.FacemetricWarning, match="grey"):
        assert not gallery.match(scene(GREY), live=True)
    with pytest.raises(fm.ArgumentError, match="give the picture"):
        gallery.match_template(model.embed(warm), live=True)


def test_a_visitor_is_named_after_three_live_frames(gallery, scene):
    warm, cold, stranger = scene(WARM), scene(COLD), scene(WARM, "s2")
    assert outcomes(gallery, [warm] * 9) == [(2, "named")]
    assert outcomes(gallery, [cold] * 9, live=False) == [(0, "named")]
    assert outcomes(gallery, [stranger] * 9) == [(9, "unknown")]
    assert outcomes(gallery, [warm, warm, cold] + [cold] * 9) == [(12, "not live")]


def test_an_impostors_own_face_does_not_vouch_for_a_photo(gallery, scene):
    film = [scene(WARM, "s2")] * 4 + [scene(COLD)] * 30
    assert "named" not in dict(outcomes(gallery, film)).values()


def test_a_portrait_is_refused_once_and_its_person_still_gets_in(gallery, scene):
    decided = outcomes(gallery, [scene(COLD)] * 100 + [scene(WARM)] * 15)
    assert [outcome for _, outcome in decided] == ["not live", "named"]
    assert decided[0][0] < 50 < 100 < decided[1][0]


def test_a_grey_camera_names_nobody_and_says_why(gallery, scene):
    with pytest.warns(fm.FacemetricWarning, match="grey"):
        assert outcomes(gallery, [scene(GREY)] * 9) == [(9, "not live")]


def test_a_login_has_a_least_number_of_frames_and_a_deadline(gallery, scene):
    login = {"visit_min_frames": 7, "visit_deadline": 20, "live": False}
    assert outcomes(gallery, [scene(WARM)] * 30, **login) == [(6, "named")]
    assert outcomes(gallery, [scene(WARM, "s2")] * 60, **login) == [(19, "timed out")]
    queue = [scene(WARM, "s2")] * 22 + [scene(WARM)] * 20
    assert [each for _, each in outcomes(gallery, queue, **login)] == ["timed out", "named"]
    with pytest.raises(fm.ArgumentError, match="refuse everybody"):
        fm.Visit(gallery, visit_deadline=2)


@pytest.mark.parametrize("baseline", ["auto", "off"])
def test_training_keeps_the_bases_check(model, data, tmp_path, baseline):
    model.save(base := tmp_path / "base.fmm")
    photos, labels = fm.labelled_photos(data / "faces" / "orl")
    trained = fm.train(photos[:60], labels[:60], input="photo", base=base, baseline=baseline)
    assert fm.Model.from_bytes(trained.to_bytes()).info["liveness"] == model.info["liveness"] != ""


def test_the_commands(run, command, network, scene, tmp_path):
    warm, cold, grey = paths = [tmp_path / f"{name}.png" for name in ("warm", "cold", "grey")]
    for path, colour in zip(paths, (WARM, COLD, GREY), strict=True):
        scene(colour).save(path)
    staff, own = tmp_path / "staff.fmg", tmp_path / "own.fmm"

    def lines(*words, status=0):
        return [
            json.loads(each) for each in run(command, *words, "--json", status=status).splitlines()
        ]

    run(command, "enroll", "-g", staff, "--name", "Ada", grey)
    run(command, "match", "-g", staff, "--live", warm, status=2)
    run(command, "import", "--liveness", network, "--liveness", network, "-o", own)
    run(command, "import", "--liveness", own, "-g", staff)
    assert [row["faces"][0]["live"] for row in lines("detect", "-m", own, *paths)] == [
        True,
        False,
        None,
    ]
    assert [row["label"] for row in lines("match", "-g", staff, *paths)] == ["Ada"] * 3
    assert [row["label"] for row in lines("match", "-g", staff, "--live", *paths)] == [
        "Ada",
        None,
        None,
    ]
    assert lines("verify", "-m", own, "--live", cold, warm)[0]["same"]
    (refused,) = lines("verify", "-m", own, "--live", warm, cold, status=1)
    assert (refused["same"], refused["result"], refused["live"]) == (False, "not live", False)
    run(command, "import", "--liveness", "none", "-g", staff)
    assert fm.Gallery.load(staff).model.info["liveness"] == ""


def test_the_login_example(build, run, model, scene, tmp_path):
    def login(job, film, *more, status=0):
        with (tmp_path / "film").open("wb") as file:
            for frame in film:
                y, u, v = np.moveaxis(np.asarray(frame.convert("YCbCr"), float), 2, 0)
                chroma = np.where(np.arange(frame.width) % 2, v, u)
                file.write(np.dstack([16 + y * 219 / 255, chroma]).round().astype(np.uint8).data)
        with (tmp_path / "film").open() as camera:
            words = build / "examples" / "login", job, tmp_path / "me.fmg", 320, 240, *more
            return run(*words, stdin=camera, status=status).strip()

    model.save(own := tmp_path / "own.fmm")
    swaying = [scene(WARM).rotate(angle / 2, fillcolor=WARM) for angle in range(16)]
    login("enroll", swaying[:3], own, status=1)
    assert login("enroll", swaying, own) == "enrolled"
    login("enroll", swaying, own, status=1)
    assert login("unlock", [scene(WARM)] * 6) == "unlocked"
    assert login("unlock", [scene(COLD)] * 9, status=1) == "refused: not live"
    assert login("unlock", [scene(WARM, "s2")] * 99, status=1) == "refused: not recognised"
