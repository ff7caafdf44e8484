"""Models of the real networks: dlib's, as `fetch` makes it, and MobileFaceNet."""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import facemetric as fm


@pytest.fixture(scope="module")
def model(publishers, tmp_path_factory):
    path = tmp_path_factory.mktemp("network") / "network.fmm"
    return fm.fetch("dlib", folder=publishers, output=path, quiet=True)


@pytest.fixture(scope="module")
def mobilefacenet(data, onnxruntime):
    def load(name="mobilefacenet", finder="yunet_n_dynamic", **options):
        files = (data / "networks" / f"{each}.onnx" for each in (name, finder))
        return fm.Model.from_network(*files, **{"network_family": "arcface"} | options)

    return load


@pytest.fixture(scope="module")
def portraits(data):
    return sorted((data / "faces" / "cfp-frontal").glob("*/*"))[::50]


def test_a_file_that_scales_inside_gives_the_same_templates(mobilefacenet, portraits):
    """That file divides by 128, and the family by 127.5."""
    plain, inside = mobilefacenet(), mobilefacenet("mobilefacenet_scaled_inside")
    np.testing.assert_allclose(
        inside.embed_batch(portraits), plain.embed_batch(portraits), atol=2e-3
    )


@pytest.mark.parametrize("period", [4, 7, 12])
def test_a_face_under_an_identity_cards_wavy_lines_is_found(mobilefacenet, data, period):
    model = mobilefacenet()
    y, x = np.mgrid[:250, :250]
    lines = 20 * np.sin(2 * np.pi * (y / period + 1.2 * np.sin(x / (2.5 * period))))
    found = 0
    for path in sorted((data / "faces" / "lfw-photos").glob("*/*"))[::36]:
        card = np.clip(np.asarray(Image.open(path)) + lines[..., None], 0, 255).astype(np.uint8)
        boxes = [face.box for face in model.detect(card, quality=False)]
        found += any(0 < 125 - box.x < box.width and 0 < 125 - box.y < box.height for box in boxes)
    assert found >= 19


def large_photo(path, places, degrees=0):
    """Twelve megapixels, with LFW photos whose faces have about these sides."""
    wall = Image.new("RGB", (4000, 3000), "gray")
    for photo, side, corner in places:
        person = Image.open(photo).resize((round(2.5 * side),) * 2, Image.LANCZOS)
        wall.paste(person.rotate(degrees if corner != (0, 0) else 0, Image.BICUBIC), corner)
    wall.save(path, quality=90)
    return path


@pytest.fixture(scope="module")
def lfw(data):
    return sorted((data / "faces" / "lfw-photos").glob("*/*"))[::18]


@pytest.mark.parametrize("side", [50, 110, 200, 330, 700, 1100])
def test_the_largest_face_of_a_large_photo_is_embedded(mobilefacenet, lfw, tmp_path, side):
    model = mobilefacenet()
    places = (lfw[1], 0.6 * side, (0, 0)), (lfw[0], side, (1250, 250))
    photo = large_photo(tmp_path / "large.jpg", places)
    template = model.embed(photo)
    assert template @ model.embed(lfw[0]) > 0.9
    assert template @ model.embed_faces(photo)[0][1] > 0.95
    assert template @ model.embed(Image.open(photo)) > 0.98


@pytest.mark.parametrize("side", [45, 60, 150])
def test_forty_faces_of_a_large_photo_are_found_across_its_tiles(
    mobilefacenet, lfw, tmp_path, side
):
    places = [(photo, side, (20 + i % 8 * 500, 60 + i // 8 * 590)) for i, photo in enumerate(lfw)]
    faces = mobilefacenet().detect(large_photo(tmp_path / "crowd.jpg", places), quality=False)
    centres = np.array([np.add(face.box[:2], face.box.width / 2) for face in faces])
    for _, _, corner in places:
        assert np.hypot(*(centres - corner - 1.25 * side).T).min() < side / 2


@pytest.mark.parametrize("degrees", [45, 90, 180])
def test_a_leaning_face_of_a_large_photo_is_found(mobilefacenet, lfw, tmp_path, degrees):
    model = mobilefacenet()
    places = (lfw[1], 150, (0, 0)), (lfw[0], 200, (1500, 800))
    faces = model.embed_faces(large_photo(tmp_path / "two.jpg", places, degrees))
    assert faces[0][1] @ model.embed(lfw[0]) > 0.9
    assert max(template @ model.embed(lfw[1]) for _, template in faces) > 0.9


def test_its_templates_are_the_runtimes_on_opencvs_crops(mobilefacenet, data, portraits):
    pytest.importorskip("cv2")
    from opencv_crops import cosines

    assert min(cosines(mobilefacenet(), data / "networks" / "mobilefacenet.onnx", portraits)) > 0.99


@pytest.mark.parametrize("name", ["mobilefacenet", "mobilefacenet_scaled_inside"])
def test_a_network_that_is_scaled_twice_is_refused(mobilefacenet, portraits, name):
    wrong = mobilefacenet(name, network_mean=127.5, network_scale=1 / 127.5**2)
    with pytest.raises(fm.DataError, match="scaled twice"):
        wrong.calibrate_pictures(portraits, range(len(portraits)))


def test_many_photos_of_a_few_people_are_no_reference_set(mobilefacenet, data):
    with pytest.raises(fm.DataError, match="one photo of each person"):
        mobilefacenet().calibrate_reference(sorted((data / "faces" / "orl").glob("*/*"))[:220])


def test_opencvs_finder_file_is_said_to_be_slow(mobilefacenet):
    with pytest.warns(fm.FacemetricWarning, match="640 x 640"):
        mobilefacenet(finder="face_detection_yunet_2023mar")


def test_it_comes_calibrated_and_tells_unseen_people_apart(model, data):
    photos, labels = fm.labelled_photos(data / "faces" / "cfp-frontal")
    templates, labels = model.embed_batch(photos), np.array(labels)
    first, second = np.triu_indices(len(photos), 1)
    squares = (templates**2).sum(1)
    distances = (squares[:, None] + squares - 2 * templates @ templates.T)[first, second]
    assert fm.Roc(distances, labels[first] == labels[second]).true_accept_rate(0.001) > 0.85

    gallery = fm.Gallery(model)
    for template, label in zip(templates[:200:10], labels[:200:10], strict=True):
        gallery.enroll_template(template, str(label))
    names = np.array([gallery.match_template(each).identity or "" for each in templates])
    assert np.mean(names[:200] == labels[:200]) > 0.6
    assert np.mean(names[200:] != "") <= 0.03


def test_it_groups_the_photos_of_a_few_people(model, data):
    faces = fm.cluster([data / "faces" / "orl" / name for name in ("s1", "s2", "s3")], model)
    groups = Counter((face.group, Path(face.photo).parent) for face in faces if face.group)
    assert len(groups) == len({group for group, _ in groups}), "no group holds two people"
    assert sum(count for _, count in groups.most_common(3)) >= 24


def test_it_finds_profiles(model, data):
    photos = sorted((data / "faces" / "cfp-profile").glob("*/*"))
    assert np.mean([bool(model.detect(photo, quality=False)) for photo in photos]) >= 0.97


def test_calibration_on_own_pictures_keeps_the_templates(model, data):
    photos, labels = fm.labelled_photos(data / "faces" / "orl")
    with pytest.warns(fm.FacemetricWarning, match="left out|no face|cannot"):
        own = model.calibrate_pictures(
            [*photos[::4], "none.jpg"], [*labels[::4], "x"], on_error="warn"
        )
    assert own.info["fingerprint"] == model.info["fingerprint"]
    assert own.threshold(0.01) < model.threshold(0.01)


def test_the_dask_example_holds_its_rate_beyond_its_sample(model, root, run, data, tmp_path):
    """Thirty people are more photos than the sample holds. The other ten are strangers."""
    pytest.importorskip("faiss")
    people = sorted(each for each in (data / "faces" / "orl").iterdir() if each.is_dir())
    probes = [min(person.iterdir()) for person in people[:30]]
    for person, probe in zip(people, probes, strict=False):
        shutil.copytree(person, tmp_path / "photos" / person.name)
        (tmp_path / "photos" / person.name / probe.name).unlink()
    strangers = [photo for person in people[30:] for photo in sorted(person.iterdir())[:4]]
    model.save(tmp_path / "net.fmm")
    program = [sys.executable, root / "examples" / "python" / "dask_faiss.py", "--model=net.fmm"]
    output = run(*program, "--shard=100", "photos", *probes, *strangers, cwd=tmp_path)
    labels = [json.loads(line)["label"] for line in output.splitlines()]
    assert sum(label == each.name for label, each in zip(labels, people[:30], strict=False)) >= 27
    assert labels[30:].count(None) >= len(strangers) - 1
