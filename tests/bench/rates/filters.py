"""Ways to degrade a face. They share no code with those that a model is trained on."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path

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


def bulged(pixels: Pixels, box: facemetric.Box) -> Pixels:
    """The middle of the face is 34% larger than the cheeks."""
    x, y = places(pixels, box)
    scale = 1 - (1 - 1 / 1.34) * np.exp(-8 * (x**2 + y**2))
    rows, columns = box.y + (scale * y + 0.5) * box.height, box.x + (scale * x + 0.5) * box.width
    return ndimage.map_coordinates(pixels, [rows, columns], order=1, mode="nearest")


def infrared(red: Pixels, box: facemetric.Box) -> Pixels:
    """A stand-in for such a camera, whose lamp lights the middle of the picture."""
    x, y = places(red, box)
    return noisy(255 * (red / 255) ** 0.55 * np.exp(-0.8 * (x**2 + y**2)), 5)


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
    "Flicker bands": banded,
    "Negative": lambda pixels, _: 255 - pixels,
    "A close, wide lens": bulged,
    # Neither training nor a reference set has anything like the rest.
    "JPEG of quality 3": compressed,
    "Interlaced": interlaced,
    "Infrared": infrared,
    "Upside down": lambda pixels, _: pixels[::-1],
}


def degraded_template(model: facemetric.Model, path: Path, kind: str) -> NDArray:
    """Where the finder misses the degraded face, it is marked with the box of the clean one.

    A model for crops takes the picture to be the face.
    """
    image = facemetric.Image(path)
    red = kind == "Infrared"
    pixels = np.asarray(
        Image.open(path).convert("RGB").getchannel(0) if red else image.pixels(), float
    )
    crop = model.info["input"] == "crop"
    whole = facemetric.Box(0, 0.7 * (image.height - image.width), image.width, image.width)
    box = whole if crop else model.detect(image, quality=False)[0].box
    result = facemetric.Image(as_bytes(FILTERS[kind](pixels, box)))
    if not crop and not model.detect(result, quality=False):
        result.set_box(*box)
    return model.embed(result)


def degraded_templates(
    model: facemetric.Model, paths: Iterable[Path], kind: str
) -> NDArray[np.float32]:
    """Less those that are refused as blank."""
    templates = []
    for path in paths:
        try:
            templates.append(degraded_template(model, path, kind))
        except facemetric.NoFaceError:
            continue
    return np.array(templates)
