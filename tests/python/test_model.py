"""Models, extractors and the measures of accuracy."""

import math
import pickle

import numpy as np
import pytest

import facemetric as fm

BLANK = np.zeros((64, 64), np.uint8)


@pytest.fixture
def photos(drawn):
    return list(drawn.probes.values())


def test_verify_agrees_with_its_parts(drawn_model, photos):
    result = drawn_model.verify(photos[0], photos[1])
    assert not result
    assert result.distance == drawn_model.compare(*drawn_model.embed_batch(photos[:2]))
    assert result.threshold == drawn_model.threshold()
    assert result.probability == drawn_model.probability(result.distance) < 0.5
    assert drawn_model.verify(photos[0], photos[0].read_bytes())
    with pytest.raises(fm.CalibrationError):
        drawn_model.verify(photos[0], photos[1], rate=1e-12)
    with pytest.raises(fm.NoFaceError):
        drawn_model.verify(photos[0], BLANK)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_of_any_kinds_and_size_is_its_single_templates(drawn_model, photos, threads):
    photos = photos[:5] * 53
    expected = np.array([drawn_model.embed(photo) for photo in photos])
    kinds = [str, str, str, fm.Image, lambda path: path.read_bytes(), str, str]
    mixed = (kinds[index % len(kinds)](photo) for index, photo in enumerate(photos))
    for pictures in (photos, mixed, list(map(fm.Image, photos))):
        templates = drawn_model.embed_batch(pictures, threads=threads)
        assert templates.dtype == np.float32
        assert np.array_equal(templates, expected)


def test_a_camera_may_reuse_its_array(drawn_model, photos):
    def frames():
        frame = fm.Image(photos[0]).pixels()
        for photo in photos:
            frame[:] = fm.Image(photo).pixels()
            yield frame

    assert np.array_equal(drawn_model.embed_batch(frames()), drawn_model.embed_batch(photos))


def test_empty_batches(drawn_model):
    shape = (0, drawn_model.template_length)
    assert drawn_model.embed_batch([]).shape == drawn_model.embed_vectors([]).shape == shape


def test_a_bad_picture_in_a_batch_is_named(drawn_model, photos):
    pictures = ["absent.jpg", photos[0], BLANK, b"junk", BLANK, photos[1]]
    with pytest.raises(FileNotFoundError, match=r"absent\.jpg"):
        drawn_model.embed_batch(pictures)
    with pytest.raises(fm.NoFaceError, match="picture 1"):
        drawn_model.embed_batch(pictures[1:3])
    with pytest.warns(fm.FacemetricWarning) as caught:
        templates = drawn_model.embed_batch(pictures, on_error="warn")
    assert len(caught) == 4
    assert {warning.filename for warning in caught} == {__file__}
    assert np.isnan(templates[[0, 2, 3, 4]]).all()
    assert np.array_equal(templates[[1, 5]], drawn_model.embed_batch(photos[:2]))


def test_features_then_vectors_make_the_template(drawn, photos):
    model = fm.train(drawn.folder, features="pixels@face", face_size=(16, 16), mirror=False)
    extractor = model.extractor()
    features = extractor.extract(photos[0])
    assert len(features) == sum(extractor.block_lengths) == model.feature_length
    (template,) = model.embed_vectors([features])
    assert np.array_equal(template, model.embed(photos[0]))
    assert np.corrcoef(model.reconstruct(features), features)[0, 1] > 0.5
    assert model.binarize(template).shape == (math.ceil(len(template) / 8),)


def test_saved_and_pickled_models_are_the_same(drawn_model, photos, tmp_path):
    drawn_model.save(tmp_path / "model.fmm")
    assert (tmp_path / "model.fmm").read_bytes() == drawn_model.to_bytes()
    for copy in (fm.Model.load(tmp_path / "model.fmm"), pickle.loads(pickle.dumps(drawn_model))):
        assert copy.info == drawn_model.info
        assert np.array_equal(copy.embed(photos[0]), drawn_model.embed(photos[0]))


def test_calibration_keeps_the_templates(drawn_model, drawn):
    photos, labels = fm.labelled_photos(drawn.folder)
    templates = drawn_model.embed_batch(photos)
    calibrated = drawn_model.calibrate(templates, labels)
    assert calibrated.info["fingerprint"] == drawn_model.info["fingerprint"]
    assert calibrated.threshold(0.1) != drawn_model.threshold(0.1)
    with pytest.raises(ValueError, match="labels"):
        drawn_model.calibrate(templates, labels[1:])


@pytest.mark.parametrize(
    ("attempt", "error"),
    [
        (lambda model: fm.Model(), TypeError),
        (lambda model: fm.Model.load("absent.fmm"), FileNotFoundError),
        (lambda model: fm.Model.from_bytes(model.to_bytes()[:-9]), fm.FormatError),
        (lambda model: fm.Model.from_bytes(model.to_bytes(), limit_model_bytes=9), fm.LimitError),
        (lambda model: model.save("/absent/folder/model.fmm"), OSError),
        (lambda model: model.compare(np.ones(model.template_length), [1]), ValueError),
        (lambda model: model.compare("a.jpg", "b.jpg"), TypeError),
        (lambda model: model.embed_vectors(np.ones(model.feature_length)), ValueError),
        (lambda model: model.embed_batch("photo.jpg"), TypeError),
        (lambda model: model.embed_batch([], threads=-1), ValueError),
        (lambda model: model.embed_batch([], on_error="ignore"), ValueError),
    ],
)
def test_mistakes_raise_fitting_types(drawn_model, attempt, error):
    with pytest.raises(error):
        attempt(drawn_model)


def test_the_builtin_model_finds_and_verifies(builtin_model, data):
    first, *_, last = sorted((data / "faces" / "lfw-photos").glob("*/*"))
    face, *_ = fm.detect(first)
    assert list(face.landmarks) == fm.landmark_names()
    assert face.box.x < face.landmarks["right_eye_outer"][0] < face.box.x + face.box.width / 2
    marked = fm.Image(first).set_landmarks(face.landmarks)
    assert np.array_equal(builtin_model.embed(marked), builtin_model.embed(first))
    assert fm.verify(first, marked)
    assert not fm.verify(first, last)
    assert fm.detect(BLANK) == []

    gallery = fm.Gallery(builtin_model)
    gallery.enroll(marked, "first")
    assert gallery.match(first).faces[0] == face


def test_roc_and_cmc():
    roc = fm.Roc([1, 2, 3, 4], np.array([True, False, True, False]))
    assert (roc.auc, roc.eer) == (0.75, 0.5)
    assert roc.points() == [(1, 0, 0.5), (2, 0.5, 0.5), (3, 0.5, 1), (4, 1, 1)]
    assert (roc.true_accept_rate(0.5), roc.balanced_accuracy(1)) == (1, 0.75)
    assert fm.cmc(np.array([[1, 2, 3], [1, 2, 3]]), [0, 2]).tolist() == [0.5, 0.5, 1]
    with pytest.raises(fm.DataError):
        fm.Roc([1, 2], [True, True])
    with pytest.raises(fm.ArgumentError):
        fm.cmc([[1, 2]], [-1])


def test_all_distances_are_those_of_compare(drawn_model):
    rows = np.random.default_rng(0).random((150, drawn_model.template_length), dtype=np.float32)
    expected = [[drawn_model.compare(one, other) for other in rows] for one in rows[:3]]
    assert drawn_model.distances(rows[:3], rows).tolist() == expected
    assert drawn_model.distances(rows)[:3].tolist() == expected
    assert drawn_model.distances(rows, []).shape == (150, 0)
    with pytest.raises(fm.ArgumentError, match="give as many"):
        drawn_model.distances(rows, rows[:, 1:])
    rows[70, 2] = np.nan
    with pytest.raises(fm.ArgumentError, match="row 70 of the second set"):
        drawn_model.distances(rows[:3], rows)
