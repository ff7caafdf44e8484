"""Quality, the checks of enrolment, and the basis of a decision, on drawn faces."""

import pickle
import warnings

import pytest
from PIL import Image, ImageFilter

import facemetric as fm


@pytest.fixture(scope="module")
def photos(build, run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole") / "faces"
    run(build / "examples" / "generate" / "generate", folder, "--people", 20, "--whole")
    return folder


@pytest.fixture(scope="module")
def model(builtin_model, photos):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return fm.train(photos, base="none", features="lbp@face", metric="none")


@pytest.fixture
def portrait(photos):
    return Image.open(photos / "person01" / "01.pgm")


def test_a_face_has_a_quality_and_still_unpacks_as_three(model, portrait):
    (face,) = model.detect(portrait)
    box, score, landmarks = face
    assert (box, score, len(landmarks)) == (face.box, face.score, 28)
    assert 0.5 < face.quality <= 1
    assert face.flaws == ()
    assert pickle.loads(pickle.dumps(face)).quality == face.quality
    assert model.embed_faces(portrait)[0][0].quality == face.quality
    assert model.detect(portrait, quality=False)[0].quality is None
    (tilted,) = model.detect(portrait.rotate(-12, Image.BICUBIC))
    assert tilted.roll - face.roll == pytest.approx(12, abs=3)
    (mirrored,) = model.detect(portrait.transpose(Image.FLIP_LEFT_RIGHT))
    assert mirrored.yaw == pytest.approx(-face.yaw, abs=6)


def test_enrolment_warns_of_a_poor_photo_or_refuses_it(model, portrait):
    poor = fm.Image(portrait.filter(ImageFilter.GaussianBlur(4)))
    poor.set_box(*model.detect(portrait)[0].box)
    with pytest.warns(fm.FacemetricWarning, match="a.jpg: a poor photo of 'Ada' .blurred"):
        fm.Gallery(model).enroll(poor, "Ada", "a.jpg")
    strict = fm.Gallery(model, enroll_checks="refuse")
    with pytest.raises(fm.QualityError):
        strict.enroll(poor, "Ada")
    assert len(strict) == 0
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        fm.Gallery(model, enroll_checks="off").enroll(poor, "Ada")


def test_enrolment_warns_of_a_second_name_or_refuses_it(model, photos, tmp_path):
    for name, photo in ("Ada", "01.pgm"), ("Ada", "02.pgm"), ("Bo", "01.pgm"):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / photo).symlink_to(photos / "person01" / photo)
    gallery = fm.Gallery(model)
    with pytest.warns(fm.FacemetricWarning, match="'Bo' looks like 'Ada'"):
        gallery.enroll_folder(tmp_path)
    assert gallery.labels() == ["Ada", "Bo"]
    gallery.remove("Bo")
    with pytest.raises(fm.DuplicateError):
        gallery.enroll_folder(tmp_path, enroll_checks="refuse")
    assert gallery.labels() == ["Ada"]


@pytest.mark.parametrize("name", ["people.fmg", "people.DB", "people.sqlite"])
def test_enrolment_doubts_a_second_person_under_one_name(
    builtin_model, data, tmp_path, name, needs
):
    needs(name)
    ann, bo = (sorted((data / "faces" / "cfp-frontal" / each).iterdir()) for each in ("001", "002"))
    with fm.Gallery.open(tmp_path / name, builtin_model) as gallery:
        gallery.enroll(ann[0], "Ann")
        gallery.save()
    assert (tmp_path / name).read_bytes().startswith(b"SQLite") != name.endswith("fmg")
    with fm.Gallery.open(tmp_path / name, enroll_checks="refuse") as gallery:
        with pytest.raises(fm.DuplicateError, match="unlike those that are enrolled as 'Ann'"):
            gallery.enroll(bo[0], "Ann")
        gallery.enroll(ann[1], "Ann")
        gallery.save()


def test_a_calibration_on_names_that_are_no_people_warns(model, photos):
    paths, _ = fm.labelled_photos(photos)
    with pytest.warns(fm.FacemetricWarning, match="check that each name is one person"):
        model.calibrate(model.embed_batch(paths), [row % 7 for row in range(len(paths))])


def test_a_rate_of_one_per_cent_typed_as_1_warns(model, portrait):
    with pytest.warns(fm.FacemetricWarning, match="1% is 0.01"):
        fm.Gallery(model).match(portrait, rate=1)


def test_one_name_goes_to_one_face(model, photos, portrait):
    gallery = fm.Gallery(model)
    gallery.enroll_folder(photos, enroll_checks="off")
    twins = Image.new("L", (2 * portrait.width, portrait.height))
    twins.paste(portrait, (0, 0))
    twins.paste(portrait, (portrait.width, 0))
    loser, winner = sorted(gallery.match_faces(twins, rate=0.5), key=bool)
    assert (winner.identity, loser.identity) == ("person01", None)
    assert winner.basis[:2] == ("calibration", "gallery")
    assert loser.basis[-1] == "rival"
    assert abs(winner.faces[0].box.x - loser.faces[0].box.x) > portrait.width / 2
    assert gallery.match_faces(Image.new("L", (200, 200))) == []


def test_a_model_of_release_1_knows_no_degradation(root):
    assert fm.Model.load(root / "tests/abi/1.0/rbm.fmm").info["knows_degradation"] == "false"


def test_degraded_copies_change_no_template_and_do_not_depend_on_threads(drawn):
    small = {"features": "lbp@face", "metric": "none"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        one, two = (fm.train(drawn.folder, threads=count, **small) for count in (1, 2))
        none = fm.train(drawn.folder, degraded_copies=0, **small)
    assert one.to_bytes() == two.to_bytes()
    assert one.info["fingerprint"] == none.info["fingerprint"]
    assert (one.info["knows_degradation"], none.info["knows_degradation"]) == ("true", "false")


def test_enrolment_doubts_a_name_that_holds_many_people(builtin_model, data):
    photos, _ = fm.labelled_photos(data / "faces" / "cfp-frontal")
    gallery = fm.Gallery(builtin_model, enroll_checks="refuse")
    for photo in photos[:200:5]:
        gallery.enroll_template(builtin_model.embed(photo), "staff")
    refused = 0
    for photo in photos[1:200:10]:  # Each of these people is there already, among 19 others.
        try:
            gallery.enroll(photo, "staff")
        except fm.DuplicateError:
            refused += 1
    assert refused >= 4
