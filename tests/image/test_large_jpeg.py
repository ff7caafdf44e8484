"""A large JPEG file is decoded once, and its colours are drawn from its own planes."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

import facemetric as fm

ORIENTATION_TAG = 274


def colourful(width, height):
    y, x = np.mgrid[:height, :width]
    waves = np.sin(x / 17), np.sin(y / 23), np.sin((x + y) / 29)
    return Image.fromarray((128 + 100 * np.dstack(waves)).astype(np.uint8))


def jpeg(picture, orientation=1, **settings):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ORIENTATION_TAG] = orientation
    picture.save(file, "JPEG", quality=90, exif=exif, **settings)
    return file.getvalue()


def crop(model, source, **options):
    image = fm.Image(source, **options)
    image.set_landmarks([(200, 200), (300, 210), (245, 270), (200, 320), (285, 330)])
    return model.crop_faces(image, 200)[0][1].astype(float)


@pytest.fixture
def model(onnxruntime, root):
    """It takes five points as they are, so both sides crop the same place."""
    return fm.Model.load(root / "tests" / "abi" / "1.1" / "network.fmm")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("subsampling", ["4:2:0", "4:2:2", "4:4:4"])
@pytest.mark.parametrize("size", [(640, 480), (613, 541)])
def test_its_colours_are_those_that_libjpeg_gives(model, size, subsampling, orientation):
    file = jpeg(colourful(*size), orientation, subsampling=subsampling, progressive=orientation > 4)
    decoded = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    assert np.abs(crop(model, file) - crop(model, decoded)).mean() < (2.5 if size[0] % 2 else 1.5)
    assert np.array_equal(fm.Image(file).pixels(), fm.Image(file, image_color=False).pixels())


def test_a_model_of_release_1_1_still_sees_the_very_same_pixels(model):
    file = jpeg(colourful(1600, 1200))
    images = fm.Image(file), fm.Image(Image.open(io.BytesIO(file)))
    for image in images:
        image.set_landmarks([(200, 200), (300, 210), (245, 270), (200, 320), (285, 330)])
    assert np.array_equal(*map(model.embed, images))


def test_one_that_is_cut_off_is_refused():
    file = jpeg(colourful(1600, 1200))
    with pytest.raises(fm.FormatError, match="cut off"):
        fm.Image(file[: len(file) // 2])
