"""Finds the bytes and the layout of pixels that are already in memory."""

import sys
from typing import Any, Literal, NamedTuple, TypeAlias

from ._arrays import numpy
from .errors import ArgumentError

PixelFormat: TypeAlias = Literal[
    "gray", "rgb", "bgr", "rgba", "bgra", "luma_video", "yuyv", "yuyv_video",
    "nv12", "nv12_video", "nv21", "nv21_video", "i420", "i420_video", "rgb_alpha", "bgr_alpha",
]  # fmt: skip

_PLANAR = ("nv12", "nv12_video", "nv21", "nv21_video", "i420", "i420_video")

# The bytes of a pixel, in the order of fm_pixel_format_t.
CHANNELS: dict[str, int] = {
    "gray": 1,
    "rgb": 3,
    "bgr": 3,
    "rgba": 4,
    "bgra": 4,
    "luma_video": 1,
    "yuyv": 2,
    "yuyv_video": 2,
    **dict.fromkeys(_PLANAR, 1),
    "rgb_alpha": 4,
    "bgr_alpha": 4,
}
_EXIF_ORIENTATION = 0x0112
_USUAL_FORMATS = {1: "gray", 3: "rgb", 4: "rgb_alpha"}


class Pixels(NamedTuple):
    """Packed rows."""

    data: bytes
    width: int
    height: int
    format: str


def format_number(pixel_format: str) -> int:
    """The value of fm_pixel_format_t for a name."""
    if pixel_format not in CHANNELS:
        raise ArgumentError(f"unknown format {pixel_format!r}; choose {', '.join(CHANNELS)}")
    return list(CHANNELS).index(pixel_format)


def is_pillow(source: object) -> bool:
    """Whether it is a Pillow image. Whoever has one has imported Pillow."""
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(source, module.Image)


def pillow_orientation(image: Any) -> int:
    """The EXIF orientation that is still to be applied. Pillow turns a TIFF by itself."""
    tag = 1 if image.format == "TIFF" else image.getexif().get(_EXIF_ORIENTATION)
    return int(tag) if tag in range(1, 9) else 1


def from_pillow(image: Any) -> Pixels | bytes:
    """The pixels as they lie; those of 16 bits as a PGM file, which the library scales."""
    image.load()
    if image.mode == "F":
        raise TypeError("a picture needs 8-bit pixels, not floats; scale it and convert('L')")
    if image.mode == "I":  # This mode has 32 bits, and does not say how many of them are in use.
        darkest, brightest = image.getextrema()
        if darkest < 0 or brightest > 0xFFFF:
            raise TypeError("a picture needs pixels of 8 or 16 bits; scale it and convert('L')")
        image = image.convert("L") if brightest <= 0xFF else image
    if image.mode.startswith("I"):
        header = b"P5 %d %d 65535\n" % image.size
        return header + bytes(image.convert("I").tobytes("raw", "I;16B"))
    if image.mode in ("L", "RGB") and "transparency" not in image.info:
        return Pixels(image.tobytes(), image.width, image.height, _USUAL_FORMATS[len(image.mode)])
    return Pixels(image.convert("RGBA").tobytes(), image.width, image.height, "rgb_alpha")


def from_array(source: Any, pixel_format: str | None) -> Pixels:
    """The pixels of an array of rows, whatever its strides."""
    module = numpy()
    if module and hasattr(source, "__array__"):
        source = module.asarray(source)
        element = str(source.dtype)
    elif isinstance(source, memoryview):
        element = "uint8" if source.format == "B" else repr(source.format)
    else:
        raise TypeError(
            "a picture is a path, a file's bytes, an array, a Pillow image or an Image, "
            f"not {type(source).__name__}"
        )
    if element != "uint8":
        raise TypeError(
            f"a picture needs pixels of type uint8, not {element}; scale them to 0..255 and use "
            "astype('uint8'). Templates and feature vectors have methods of their own"
        )
    shape = tuple(source.shape)
    channels = shape[2] if len(shape) == 3 else 1
    if pixel_format is None:
        pixel_format = _USUAL_FORMATS.get(channels) or "rgb"
        if channels == 4 and not source.tobytes()[3::4].strip(b"\0"):
            pixel_format = "rgba"  # A screen's frame has zeros for padding.
    format_number(pixel_format)
    if pixel_format in _PLANAR:
        if len(shape) != 2 or shape[0] % 3 or shape[1] % 2:
            raise ArgumentError(
                f"an array of shape {shape} is no {pixel_format} frame, which has the shape "
                "(height * 3 / 2, width) and even sides; otherwise use Image.from_buffer()"
            )
        return Pixels(source.tobytes(), shape[1], shape[0] // 3 * 2, pixel_format)
    if len(shape) not in (2, 3) or channels != CHANNELS[pixel_format]:
        raise ArgumentError(
            f"an array of shape {shape} is no {pixel_format} picture, which has the shape "
            f"(height, width, {CHANNELS[pixel_format]})"
        )
    return Pixels(source.tobytes(), shape[1], shape[0], pixel_format)
