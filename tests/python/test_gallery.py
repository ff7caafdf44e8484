"""Galleries: enrolling, matching, listing and storing."""

import pickle

import numpy as np
import pytest

import facemetric as fm


def test_new_photos_are_named(drawn_gallery, drawn):
    person, photo = next(iter(drawn.probes.items()))
    matches = drawn_gallery.match(photo, top=3)
    assert matches
    assert matches.identity == matches.candidates[0].label == person
    assert matches.threshold == drawn_gallery.threshold()
    assert len(matches.candidates) == 3
    model, nearest = drawn_gallery.model, matches.candidates[0]
    assert nearest.distance == pytest.approx(model.verify(photo, nearest.source).distance)
    assert nearest.probability == model.probability(nearest.distance)
    assert drawn_gallery.match_template(model.embed(photo), top=3) == matches


def test_an_empty_gallery_knows_nobody(drawn_model, drawn):
    matches = fm.Gallery(drawn_model).match(next(iter(drawn.probes.values())))
    assert not matches
    assert (matches.identity, matches.candidates, matches.faces) == (None, [], [])


def test_listing_and_removing(drawn_gallery, drawn):
    photos, labels = fm.labelled_photos(drawn.folder)
    assert drawn_gallery.labels() == list(drawn.probes)
    assert (len(drawn_gallery), drawn_gallery.template_count) == (len(drawn.probes), len(photos))
    first, *others = drawn_gallery.entries(labels[0])
    assert (first.label, first.source) == (labels[0], str(photos[0]))
    assert np.array_equal(first.template, drawn_gallery.model.embed(photos[0]))

    drawn_gallery.remove(labels[0], photos[0])
    assert len(drawn_gallery.entries(labels[0])) == len(others)
    assert labels[0] in drawn_gallery
    drawn_gallery.remove(labels[0])
    assert labels[0] not in drawn_gallery
    assert drawn_gallery.match(photos[0], rate=fm.CLOSED_SET).identity in labels[len(others) + 1 :]
    with pytest.raises(KeyError, match=labels[0]):
        drawn_gallery.remove(labels[0])


@pytest.mark.parametrize("label", ['Zoë, "Z"', "한글", "not UTF-8 \udcff", 7, np.int64(7)])
def test_any_label_survives_pickling(drawn_model, label):
    gallery = fm.Gallery(drawn_model)
    gallery.enroll_template(np.ones(drawn_model.template_length), label, "id")
    copy = pickle.loads(pickle.dumps(gallery))
    assert copy.labels() == [str(label)]
    copy.remove(label, "id")
    assert (len(copy), len(gallery)) == (0, 1)


def test_raised_limits_survive_pickling(drawn_model):
    gallery = fm.Gallery(drawn_model, limit_label_bytes=10_000)
    gallery.enroll_template(np.ones(drawn_model.template_length), "x" * 9_000)
    assert pickle.loads(pickle.dumps(gallery)).labels() == gallery.labels()


def test_a_bad_photo_in_a_folder_is_named(drawn_model, drawn, tmp_path):
    (tmp_path / "ann").mkdir()
    (tmp_path / "ann" / "blank.pgm").write_bytes(b"P5 32 32 255\n" + bytes(32 * 32))
    (tmp_path / "ann" / "good").symlink_to(next(iter(drawn.probes.values())))
    gallery = fm.Gallery(drawn_model)
    with pytest.raises(fm.NoFaceError, match=r"blank\.pgm"):
        gallery.enroll_folder(tmp_path)
    with pytest.warns(fm.FacemetricWarning, match=r"blank\.pgm"):
        gallery.enroll_folder(tmp_path, on_error="warn")
    assert gallery.template_count == 1


def test_a_stale_save_is_a_conflict(drawn_gallery, tmp_path):
    path, leaver = tmp_path / "people.fmg", drawn_gallery.labels()[0]
    drawn_gallery.save(path)
    service = fm.Gallery.load(path)
    with fm.Gallery.open(path) as administrator:
        administrator.remove(leaver)
        administrator.save()
    with pytest.raises(fm.ConflictError):
        service.save()
    assert leaver not in fm.Gallery.load(path)


def test_a_kept_exception_does_not_keep_the_lock(drawn_model, tmp_path):
    path = tmp_path / "people.fmg"
    with fm.Gallery.open(path, drawn_model) as gallery:
        with pytest.raises(fm.ConflictError):
            fm.Gallery.open(path, drawn_model, gallery_lock_timeout=0)
        with pytest.raises(fm.ArgumentError) as kept:
            gallery.match_template([1.0])
    assert len(fm.Gallery.open(path, drawn_model, gallery_lock_timeout=0)) == 0
    assert kept.traceback


def test_a_model_that_is_calibrated_too_coarsely_must_be_forced(drawn_gallery):
    labels, _, templates = zip(*drawn_gallery.entries(), strict=True)
    before = drawn_gallery.model.threshold(0.1)
    coarse = drawn_gallery.model.calibrate(templates, labels)
    with pytest.raises(fm.CalibrationError):
        drawn_gallery.model = coarse
    assert drawn_gallery.model.threshold(0.1) == before
    drawn_gallery.force_model(coarse)
    assert drawn_gallery.model.threshold(0.1) != before


@pytest.mark.parametrize(
    ("attempt", "error"),
    [
        (lambda gallery: fm.Gallery("people.fmg"), TypeError),
        (lambda gallery: fm.Gallery(gallery), TypeError),
        (lambda gallery: fm.Gallery.load("absent.fmg"), FileNotFoundError),
        (lambda gallery: gallery.save(), ValueError),
        (lambda gallery: gallery.remove("cut\0off"), ValueError),
        (lambda gallery: gallery.remove(1.5), TypeError),
        (lambda gallery: gallery.match_template(gallery.entries()[0].template, top=-1), ValueError),
    ],
)
def test_mistakes_raise_fitting_types(drawn_gallery, attempt, error):
    with pytest.raises(error):
        attempt(drawn_gallery)
