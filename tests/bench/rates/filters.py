"""Ways to degrade a face. They share no code with those that a model is trained on."""

import io
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

import facemetric

Pixels = NDArray[np.float64]

random = np.random.default_rng(0)


def places(pixels: Pixels, box: facemetric.Box) -> tuple[Pixels, Pixels]:
    """The face runs from -0.5 to 0.5."""
    y, x = np.indices(pixels.shape)
    return (x - box.x) / box.width - 0.5, (y - box.y) / box.height - 0.5


def noisy(pixels: Pixels, deviation: float) -> Pixels:
    return pixels + random.normal(0, deviation, pixels.shape)


def as_bytes(pixels: Pixels) -> NDArray[np.uint8]:
    return np.clip(np.rint(pixels), 0, 255).astype(np.uint8)


def tiny(pixels: Pixels, box: facemetric.Box) -> Pixels:
    picture = Image.fromarray(as_bytes(pixels))
    small = [max(2, round(side * 12 / box.width)) for side in picture.size]
    return np.asarray(picture.resize(small, Image.BOX).resize(picture.size, Image.BICUBIC), float)


def compressed(pixels: Pixels, _box: facemetric.Box) -> Pixels:
    file = io.BytesIO()
    Image.fromarray(as_bytes(pixels)).save(file, "JPEG", quality=3)
    return np.asarray(Image.open(file), float)


def masked(pixels: Pixels, box: facemetric.Box) -> Pixels:
    x, y = places(pixels, box)
    return np.where((abs(x) < 0.45) & (y > -0.02) & (y < 0.55), 210, pixels)


def half_covered(pixels: Pixels, box: facemetric.Box) -> Pixels:
    x, y = places(pixels, box)
    fingers = noisy(150 + 15 * np.sin(45 * x), 3)
    return np.where((x > 0) & (x < 0.6) & (y > -0.4) & (y < 0.5), fingers, pixels)


def cropped(pixels: Pixels, box: facemetric.Box) -> Pixels:
    x, y = places(pixels, box)
    rows = box.y + (np.clip(y, -0.33, 0.27) + 0.5) * box.height
    columns = box.x + (np.clip(x, -0.3, 0.3) + 0.5) * box.width
    return ndimage.map_coordinates(pixels, [rows, columns], order=0, mode="nearest")


def wall(pixels: Pixels, box: facemetric.Box) -> Pixels:
    x, y = places(pixels, box)
    course = y / random.uniform(0.2, 0.45) + random.random()
    joints = (course % 1 < 0.15) | ((x / 0.8 + course // 1 / 2 + random.random()) % 1 < 0.06)
    bricks = np.where(joints, random.uniform(150, 220), random.uniform(60, 130))
    return noisy(ndimage.gaussian_filter(bricks, 1) + random.normal(0, 25) * x, 3)


def stretched(pixels: Pixels, box: facemetric.Box, ratio: float) -> Pixels:
    shift = (box.x + box.width / 2) * (1 - 1 / ratio)
    return ndimage.affine_transform(pixels, [1, 1 / ratio], [0, shift], order=1, mode="nearest")


def interlaced(pixels: Pixels, box: facemetric.Box) -> Pixels:
    result = pixels.copy()
    result[::2] = np.roll(pixels, round(0.08 * box.width), 1)[::2]
    return result


def banded(pixels: Pixels, box: facemetric.Box) -> Pixels:
    return pixels * (1 + 0.4 * np.sin(60 * places(pixels, box)[1] + random.uniform(0, 7)))


FILTERS: dict[str, Callable[[Pixels, facemetric.Box], Pixels]] = {
    "Motion": lambda pixels, box: ndimage.uniform_filter1d(pixels, round(0.15 * box.width)),
    "Out of focus": lambda pixels, box: ndimage.gaussian_filter(pixels, 0.04 * box.width),
    "Dark": lambda pixels, _: noisy(0.1 * pixels, 2),
    "Glare": lambda pixels, _: 3 * pixels,
    "12 pixels wide": tiny,
    "Mask": masked,
    "Half covered": half_covered,
    "Cropped too tight": cropped,
    "A wall, no face": wall,
    "Wider by a third": lambda pixels, box: stretched(pixels, box, 4 / 3),
    "Narrower by a quarter": lambda pixels, box: stretched(pixels, box, 3 / 4),
    # Training has nothing like the rest.
    "JPEG of quality 3": compressed,
    "Interlaced": interlaced,
    "Flicker bands": banded,
    "Negative": lambda pixels, _: 255 - pixels,
    "Upside down": lambda pixels, _: pixels[::-1],
}


def degraded_template(model: facemetric.Model, image: facemetric.Image, kind: str) -> NDArray:
    """Where the finder misses the degraded face, it is marked with the box of the clean one.

    A model for crops takes the picture to be the face.
    """
    pixels = np.asarray(image.pixels(), float)
    crop = model.info["input"] == "crop"
    whole = facemetric.Box(0, 0.7 * (image.height - image.width), image.width, image.width)
    box = whole if crop else model.detect(image, quality=False)[0].box
    result = facemetric.Image(as_bytes(FILTERS[kind](pixels, box)))
    if not crop and not model.detect(result, quality=False):
        result.set_box(*box)
    return model.embed(result)


def degraded_templates(
    model: facemetric.Model, images: list[facemetric.Image], kind: str
) -> NDArray[np.float32]:
    """Less those that are refused as blank."""
    templates = []
    for image in images:
        try:
            templates.append(degraded_template(model, image, kind))
        except facemetric.NoFaceError:
            continue
    return np.array(templates)
