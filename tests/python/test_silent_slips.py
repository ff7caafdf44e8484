"""Slips that must give the right answer, a warning or an error, and never a silent wrong answer."""

import contextlib
import io
import os
import struct
import subprocess
import sys
import tempfile
import warnings
import zlib

import numpy as np
import pytest
from PIL import Image

import facemetric as fm


@pytest.fixture(scope="module")
def photo(build, run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole") / "faces"
    run(build / "examples" / "generate" / "generate", folder, "--people", 1, "--whole")
    return Image.open(folder / "person01" / "01.pgm")


def marks_of(face, count):
    at = {name: np.array(point) for name, point in face.landmarks.items()}
    eyes = [(at[f"{side}_eye_outer"] + at[f"{side}_eye_inner"]) / 2 for side in ("right", "left")]
    five = [*eyes, at["nose_tip"], at["mouth_right"], at["mouth_left"]]
    return np.array({2: eyes, 5: five, 28: list(at.values())}[count])


def other_side(name):
    return name.replace("left", "#").replace("right", "left").replace("#", "right")


@pytest.mark.parametrize("order", [[1, 0], [1, 0, 2, 4, 3], [1, 0, 2, 3, 4], None])
def test_swapped_landmarks_are_corrected(builtin_model, photo, order):
    names = fm.landmark_names()
    order = order or [names.index(other_side(name)) for name in names]
    marks = marks_of(builtin_model.detect(photo)[0], len(order))
    right = builtin_model.embed(fm.Image(photo).set_landmarks(marks))
    with pytest.warns(fm.FacemetricWarning, match="swapped"):
        assert (builtin_model.embed(fm.Image(photo).set_landmarks(marks[order])) == right).all()


def test_a_face_that_is_upside_down_is_taken_as_marked(builtin_model, photo):
    upright, face = builtin_model.embed(photo), builtin_model.detect(photo)[0]
    turned = fm.Image(photo.rotate(180))
    by_five = builtin_model.embed(turned.set_landmarks(photo.size - marks_of(face, 5)))
    with pytest.warns(fm.FacemetricWarning, match="upside down"):
        by_eyes = builtin_model.embed(turned.set_landmarks(photo.size - marks_of(face, 2)))
    assert max(builtin_model.compare(upright, each) for each in (by_five, by_eyes)) < 0.3


def test_points_that_form_no_face_are_refused(builtin_model, photo):
    marks = np.random.default_rng(0).permutation(marks_of(builtin_model.detect(photo)[0], 28))
    with pytest.raises(fm.ArgumentError, match="do not form a face"):
        builtin_model.embed(fm.Image(photo).set_landmarks(marks))


def test_a_face_of_a_few_pixels_is_no_face(drawn_model, photo):
    for picture in np.uint8([[0, 200], [90, 30]]), fm.Image(photo).set_box(100, 100, 4, 4):
        with pytest.raises(fm.NoFaceError, match="too small"):
            drawn_model.embed(picture)


@pytest.mark.parametrize("factor", [0, 0.7, 2])
def test_a_template_of_another_length_is_refused_or_pointed_out(drawn_gallery, factor):
    template = drawn_gallery.entries()[0].template
    for use in (
        drawn_gallery.match_template,
        lambda wrong: drawn_gallery.enroll_template(wrong, "Ada"),
        lambda wrong: drawn_gallery.model.verify_templates(wrong, template),
    ):
        expect, kind = (pytest.raises, fm.ArgumentError) if factor < 1 else (pytest.warns, Warning)
        with expect(kind, match="did not make"):
            use(factor * template)


def test_an_opened_gallery_says_that_it_keeps_its_calibration(drawn_gallery, tmp_path):
    model, entries = drawn_gallery.model, drawn_gallery.entries()
    drawn_gallery.save(tmp_path / "g")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        other = model.calibrate([e.template for e in entries], [e.label for e in entries])
        warnings.simplefilter("error")
        fm.Gallery.open(tmp_path / "g", model).close()
    with pytest.warns(fm.FacemetricWarning, match="keeps its own calibration"):
        fm.Gallery.open(tmp_path / "g", other).close()


@pytest.mark.parametrize("rate", [1, 1.0])
def test_a_rate_of_1_for_a_pair_is_refused(builtin_model, photo, rate):
    with pytest.raises(fm.ArgumentError, match=r"0\.01 for 1%"):
        builtin_model.verify(photo, photo, rate=rate)


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_mask_excludes_the_samples_that_it_marks(kind):
    trainer = fm.Trainer(metric="none", validation=0)
    trainer.add_vectors(np.random.default_rng(0).normal(size=(20, 4)), np.arange(20) // 2)
    trainer.exclude(kind([sample >= 12 for sample in range(20)]))
    info = trainer.train().info
    assert (info["samples"], info["people"]) == ("12", "6")


def test_one_image_that_is_marked_again_and_again(builtin_model, photo):
    image, boxes = fm.Image(photo), [(80, 60, 96, 96), (20, 20, 60, 60)]
    first, second = builtin_model.embed_batch(image.set_box(*box) for box in boxes)
    assert builtin_model.compare(first, second) > 0.1
    with pytest.warns(fm.FacemetricWarning, match="marked last"):
        builtin_model.embed_batch([image.set_box(*box) for box in boxes])


def test_pillow_pictures_of_32_bits_and_turned_tiffs(photo):
    pixels = np.asarray(photo)
    assert (fm.Image(photo.convert("I")).pixels() == pixels).all()
    assert (fm.Image(Image.fromarray(257 * pixels.astype("int32"))).pixels() == pixels).all()
    with pytest.raises(TypeError, match="8 or 16 bits"):
        fm.Image(Image.fromarray(1000 * pixels.astype("int32")))
    file = io.BytesIO()
    photo.transpose(Image.ROTATE_90).save(file, "TIFF", tiffinfo={274: 6}, compression="tiff_lzw")
    assert np.array_equal(fm.Image(Image.open(file)).pixels(), pixels)


def encoded(photo, kind):
    file = io.BytesIO()
    photo.save(file, kind)
    return file.getvalue()


def test_harmless_habits_of_jpeg_encoders_give_no_warning(photo):
    plain = encoded(photo, "JPEG")
    scan = plain.index(b"\xff\xda")
    zeroed = plain[: scan + 7] + bytes(3) + plain[scan + 10 :]
    padded = plain[:-2] + bytes(100) + plain[-2:]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for file in zeroed, padded:
            assert (fm.Image(file).pixels() == fm.Image(plain).pixels()).all()
    with pytest.warns(fm.FacemetricWarning, match="damage"):
        fm.Image(plain[:-2] + b"left over" * 10 + plain[-2:])


@pytest.mark.parametrize("split", [0, 4])
def test_a_png_with_a_wrong_adler_checksum_is_refused(split):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    stream = zlib.compress(bytes(4 * 5))[:-4] + b"oops"
    end = len(stream) - split
    file = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 4, 4, 8, 0, 0, 0, 0))
    file += chunk(b"IDAT", stream[:end]) + chunk(b"IDAT", stream[end:]) + chunk(b"IEND", b"")
    with pytest.raises(fm.FormatError, match="damaged"):
        fm.Image(file)


def test_a_save_keeps_the_acl(drawn_gallery, tmp_path):
    path, name = tmp_path / "g", "system.posix_acl_access"
    drawn_gallery.save(path)
    owner, user, group, mask, others = (
        (1, 6, -1),
        (2, 4, 1234),
        (4, 0, -1),
        (16, 4, -1),
        (32, 0, -1),
    )
    acl = struct.pack("<I" + 5 * "HHi", 2, *owner, *user, *group, *mask, *others)
    try:
        os.setxattr(path, name, acl)
    except OSError:
        pytest.skip("this file system has no ACLs")
    drawn_gallery.save(path)
    assert os.getxattr(path, name) == acl


def test_a_save_reaches_a_file_without_a_name(drawn_gallery, tmp_path):
    with tempfile.TemporaryFile(dir=tmp_path) as file:
        drawn_gallery.save(f"/dev/fd/{file.fileno()}")
        assert file.read() == drawn_gallery.to_bytes()
    assert not list(tmp_path.iterdir())


def test_calls_work_in_a_thread_that_outlives_the_main_one(drawn_model, drawn, tmp_path):
    drawn_model.save(tmp_path / "m")
    program = """
import sys, threading, facemetric
model = facemetric.Model.load(sys.argv[1])
def work():
    threading.main_thread().join()
    print(len(model.embed_batch(sys.argv[2:])))
threading.Thread(target=work).start()
"""
    words = [sys.executable, "-c", program, tmp_path / "m", *drawn.probes.values()]
    assert int(subprocess.check_output(words)) == len(drawn.probes)


@pytest.mark.parametrize("load", [fm.Model.load, fm.Gallery.load, fm.Image])
def test_a_film_is_refused_by_its_first_bytes(load, tmp_path):
    with (tmp_path / "film").open("wb") as film:
        film.write(b"\0\0\0\x18ftypisom")
        film.truncate(50_000_000_000)  # A hole, beyond every limit.
    with pytest.raises(fm.FormatError):
        load(tmp_path / "film")


def test_minus_one_marks_two_people_and_text_is_refused():
    assert fm.Roc([1, 2, 3, 4], np.array([1, 1, -1, -1])).auc == 1
    with pytest.raises(fm.ArgumentError, match="flag is '0'"):
        fm.Roc([1, 2], ["0", ""])
    trainer = fm.Trainer()
    sample = trainer.add_vector([1, 2])
    with pytest.raises(fm.ArgumentError, match="cannot differ from itself"):
        trainer.add_pair(sample, sample, -1)


def test_a_table_gives_its_rows_and_not_its_headings():
    class Table(dict):
        def __array__(self):
            return np.transpose(list(self.values()))

    assert fm.Trainer().add_vectors(Table(x=[1, 2, 3], y=[4, 5, 6]), "abc") == [0, 1, 2]


def test_vectors_too_small_to_learn_from_are_refused():
    trainer = fm.Trainer(metric="linear", validation=0)
    trainer.add_vectors(1e-15 * np.random.default_rng(0).random((40, 5)), [*range(10)] * 4)
    with pytest.raises(fm.DataError, match="scale the vectors up"):
        trainer.train()


@pytest.mark.filterwarnings("error")
def test_unsaved_changes_give_a_warning(drawn_gallery, tmp_path):
    path, (first, second, *_) = tmp_path / "people", drawn_gallery.labels()
    fm.Gallery.from_bytes(drawn_gallery.to_bytes()).save(path)
    gallery = fm.Gallery.open(path)
    gallery.remove(first)
    gallery.save(tmp_path / "backup")
    with pytest.warns(fm.FacemetricWarning, match="call save"):
        gallery.close()
    with contextlib.suppress(fm.NotEnrolledError), fm.Gallery.open(path) as gallery:
        gallery.remove(first)
        gallery.remove(first)
    with fm.Gallery.open(path) as gallery, gallery.transaction():
        gallery.remove(first)
        gallery.save()
    with fm.Gallery.load(path) as copy:
        assert first not in copy
        copy.remove(second)
        copy.save(tmp_path / "smaller")
    with pytest.warns(fm.FacemetricWarning, match="call save"):
        fm.Gallery.load(path).remove(second)
