"""Mistakes that would let strangers in, or that are hard to see."""

import numpy as np
import pytest

import facemetric


@pytest.mark.parametrize(("level", "noise"), [(2, 1), (120, 8), (128, 70)])
def test_a_frame_of_sensor_noise_is_no_face(drawn_model, level, noise):
    frame = np.random.default_rng(0).normal(level, noise, (112, 92)).clip(0, 255).astype(np.uint8)
    with pytest.raises(facemetric.NoFaceError):
        drawn_model.embed(frame)


@pytest.mark.parametrize("scale", [0, 0.7])
def test_a_shortened_template_is_not_enrolled(drawn_model, drawn, scale):
    template = drawn_model.embed(next(iter(drawn.probes.values())))
    with pytest.raises(facemetric.ArgumentError, match="length"):
        facemetric.Gallery(drawn_model).enroll_template(scale * template, "ada")


def test_recalibrating_on_the_training_people_warns(drawn_model, drawn):
    photos, labels = facemetric.labelled_photos(drawn.folder)
    with pytest.warns(facemetric.FacemetricWarning, match="trained on"):
        drawn_model.calibrate(drawn_model.embed_batch(photos), labels)


def test_a_gallery_given_as_a_model_is_named(drawn_model):
    with pytest.raises(facemetric.FormatError, match="this is a gallery"):
        facemetric.Model.from_bytes(facemetric.Gallery(drawn_model).to_bytes())


def test_a_model_of_three_people_names_the_nearest_and_promises_no_rate(faces):
    photos, labels = facemetric.labelled_photos(faces.folder)
    known = list(faces.probes)[:3]
    own = [(photo, label) for photo, label in zip(photos, labels, strict=True) if label in known]
    with pytest.warns(facemetric.FacemetricWarning, match="not calibrated"):
        gallery = facemetric.Gallery(facemetric.train(*zip(*own, strict=True), input="crop"))
    for photo, label in own:
        gallery.enroll(photo, label)
    named = [gallery.match(faces.probes[each], rate=facemetric.CLOSED_SET) for each in known]
    assert [each.identity for each in named] == known
    with pytest.raises(facemetric.CalibrationError, match="not calibrated"):
        gallery.match(faces.probes[known[0]])
    with pytest.raises(facemetric.CalibrationError, match="not calibrated"):
        gallery.cluster([entry.template for entry in gallery.entries()])
