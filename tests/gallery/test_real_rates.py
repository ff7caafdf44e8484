"""The built-in model, and a trained one, on real faces from a camera that they do not know."""

import itertools
import warnings

import numpy as np
import pytest
from PIL import Image, ImageFilter

import facemetric as fm
import model_files

DEGRADATIONS = {
    "blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(picture.width / 60)),
    "too dark": lambda picture: picture.point(lambda value: value // 40),
    "too bright": lambda picture: picture.point(lambda value: 4 * value),
}


@pytest.fixture(scope="module")
def orl(data):
    return [sorted(person.iterdir()) for person in sorted((data / "faces" / "orl").glob("s*"))]


@pytest.fixture(scope="module")
def portraits(data):
    people = sorted((data / "faces" / "lfw-photos").iterdir())[:40]
    return [Image.open(min(person.iterdir())).convert("L") for person in people]


def nuaa_under(model, data):
    """One webcam, and East Asian faces: each person's templates."""
    people = sorted((data / "faces" / "nuaa" / "live").iterdir())
    return [model.embed_batch(sorted(person.glob("*/*"))[::3]) for person in people]


@pytest.fixture(scope="module")
def nuaa(builtin_model, data):
    return nuaa_under(builtin_model, data)


def share_of_strangers_accepted(model, people, **options):
    pairs = (pair for two in itertools.combinations(people, 2) for pair in itertools.product(*two))
    return np.mean([model.verify_templates(*pair, **options).same for pair in pairs])


def test_a_pair_holds_its_rate_on_one_webcam(builtin_model, nuaa):
    assert share_of_strangers_accepted(builtin_model, nuaa) <= 0.005
    assert share_of_strangers_accepted(builtin_model, nuaa, threshold_rule="fixed") > 0.05


def test_a_pair_holds_its_rate_on_orl_and_accepts_its_own(builtin_model, orl):
    people = [builtin_model.embed_batch(photos) for photos in orl]
    assert share_of_strangers_accepted(builtin_model, [rows[::3] for rows in people]) <= 0.003
    own = [pair for rows in people for pair in itertools.combinations(rows, 2)]
    results = [builtin_model.verify_templates(*pair).result for pair in own]
    assert results.count("same") >= 0.88 * len(own)
    assert results.count("different") <= 0.005 * len(own)


def test_it_accepts_half_the_own_pairs_of_portraits_from_many_cameras(builtin_model, data):
    people = sorted((data / "faces" / "cfp-frontal").iterdir())
    templates = (builtin_model.embed_batch(sorted(person.iterdir())[:4]) for person in people)
    own = [pair for rows in templates for pair in itertools.combinations(rows, 2)]
    assert np.mean([builtin_model.verify_templates(*pair).same for pair in own]) >= 0.45


def test_a_pair_holds_its_rate_among_children(builtin_model, data):
    rows = (data / "faces" / "fairface-labels.csv").read_text().splitlines()
    names = [row.split(",")[0] for row in rows if row.startswith("03/") and ",0-2," in row]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        paths = [data / "faces" / "fairface" / name for name in names]
        templates = builtin_model.embed_batch(paths, on_error="warn")
    people = [[row] for row in templates if not np.isnan(row[0])]
    assert share_of_strangers_accepted(builtin_model, people) <= 0.003
    assert share_of_strangers_accepted(builtin_model, people, threshold_rule="fixed") > 0.01


def test_a_gallery_of_one_holds_its_rate_and_a_second_person_locks_nobody_out(builtin_model, nuaa):
    strangers = []
    for first, second in itertools.permutations(range(len(nuaa)), 2):
        with fm.Gallery(builtin_model) as gallery:
            gallery.enroll_template(nuaa[first][0], "first")
            strangers += map(bool, gallery.match_templates(nuaa[second]))
            before = sum(map(bool, gallery.match_templates(nuaa[first][1:])))
            gallery.enroll_template(nuaa[second][0], "second")
            after = [each.identity for each in gallery.match_templates(nuaa[first][1:])]
        assert after.count("first") >= before / 2
    assert np.mean(strangers) <= 0.03


@pytest.mark.parametrize("recalibrated", [False, True])
def test_the_model_as_release_1_1_stored_it_gets_the_reference_set(
    earlier_builtin, data, recalibrated
):
    model, nuaa = earlier_builtin, nuaa_under(earlier_builtin, data)
    if recalibrated:  # on so few people that its rates were of no use
        with pytest.warns(fm.FacemetricWarning):
            model = model.calibrate([rows[0] for rows in nuaa[:5]], range(5))
    stored = fm.Model.from_bytes(model_files.without(model.to_bytes(), "REFS", "SCOR", "orig"))
    assert share_of_strangers_accepted(stored, nuaa) <= 0.015
    assert stored.info["restorable"] == str(recalibrated).lower()
    restored = stored.restore_calibration() if recalibrated else stored
    assert restored.to_bytes() == earlier_builtin.to_bytes()


def test_one_percent_holds_on_orl(builtin_model, orl):
    people = [builtin_model.embed_batch(photos) for photos in orl]
    random, strangers, if_fixed, enrolled = np.random.default_rng(0), [], [], []
    for _ in range(30):
        drawn = [random.permutation(people[person]) for person in random.permutation(40)]
        gallery = fm.Gallery(builtin_model)
        for name, rows in enumerate(drawn[:10]):
            gallery.enroll_template(rows[0], name)
        enrolled += [gallery.match_template(drawn[i][1]).identity == str(i) for i in range(10)]
        for row in (row for rows in drawn[10:] for row in rows[:3]):
            strangers.append(bool(gallery.match_template(row)))
            if_fixed.append(bool(gallery.match_template(row, threshold_rule="fixed")))
    assert np.mean(strangers) <= 0.02 < 0.05 < np.mean(if_fixed)
    assert np.mean(enrolled) >= 0.85


def accepted_pairs(model, templates, rate=None):
    """The shares under the two rules."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pairs = list(itertools.combinations(templates, 2))
        verdicts = [model.verify_templates(*pair, rate=rate) for pair in pairs]
        fixed = [
            model.verify_templates(*pair, rate=rate, threshold_rule="fixed").same for pair in pairs
        ]
    withheld = [each for each, near in zip(verdicts, fixed, strict=True) if near and not each]
    for_quality = [each for each in withheld if "quality" in each.basis]
    assert len(for_quality) > len(withheld) / 2
    assert all(each.probability < 0.5 for each in for_quality)
    return np.mean([each.same for each in verdicts]), np.mean(fixed)


@pytest.mark.parametrize("flaw", DEGRADATIONS)
def test_degraded_strangers_differ_and_the_flaw_is_named(builtin_model, portraits, flaw):
    boxes = [builtin_model.detect(picture)[0].box for picture in portraits]
    images = [fm.Image(DEGRADATIONS[flaw](picture)) for picture in portraits]
    found = [
        builtin_model.embed_faces(image.set_box(*box))[0]
        for image, box in zip(images, boxes, strict=True)
    ]
    assert np.mean([flaw in face.flaws and face.quality <= 0.5 for face, _ in found]) > 0.8
    accepted, if_fixed = accepted_pairs(builtin_model, [template for _, template in found])
    assert accepted <= 0.01
    assert accepted < if_fixed


def test_ordinary_photos_have_no_flaw(builtin_model, portraits, orl):
    pictures = [*portraits, *(photo for photos in orl for photo in photos[:2])]
    faces = [builtin_model.detect(picture)[0] for picture in pictures]
    assert np.mean([bool(face.flaws) for face in faces]) <= 0.02
    assert np.median([face.quality for face in faces]) > 0.6


def test_a_trained_model_is_protected_too(orl):
    known = [photo for photos in orl[:30] for photo in photos[:5]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = fm.train(known, [photo.parent.name for photo in known], input="crop")
    model = fm.Model.from_bytes(model.to_bytes())
    assert model.info["knows_degradation"] == "true"
    masked = [np.array(Image.open(photos[0])) for photos in orl[30:]]
    for pixels in masked:
        pixels[60:] = 210
    accepted, if_fixed = accepted_pairs(
        model, model.embed_batch(masked), float(model.info["finest_rate"])
    )
    assert accepted <= 0.03 < 0.5 < if_fixed
