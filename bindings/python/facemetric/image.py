"""Pictures, and where the face is in them."""

import ctypes
import os
from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

from . import _arrays, _pixels
from ._arrays import Array, Buffer, Matrix, Vector
from ._calls import FilePath, Handle, call, encode_path, invoke, size, texts
from ._pixels import PixelFormat
from .errors import ArgumentError
from .options import Options, OptionValue, applied, describe_options


class PixelSource(Protocol):
    """A NumPy array or a Pillow image."""

    @property
    def __array_interface__(self) -> Any: ...


Bytes: TypeAlias = bytes | bytearray | memoryview
Source: TypeAlias = FilePath | Bytes | PixelSource


def landmark_names() -> list[str]:
    """The names of the landmarks, in their order. Right and left are the person's own."""
    return list(texts("fm_landmark_name"))


def _turned(options: Options | None, orientation: int) -> Options | None:
    """The options for reading, with a picture's own orientation unless they give another."""
    if orientation == 1 or (options and float(options["image_orientation"])):
        return options
    keys = (key for key in describe_options() if key.startswith(("image_", "limit_")))
    given = {key: options[key] for key in keys} if options else {}
    return Options(None, **given | {"image_orientation": orientation})


class Image(Handle):
    """An upright picture.

    Calls that take a picture make one themselves from any source. Make it yourself to use it
    twice, to say that an array is BGR, to mark the face, or to raise a limit.
    Threads may share it while none of them marks the face.
    """

    _destructor = "fm_image_destroy"
    _markings = 0

    def __init__(
        self, source: Source, format: PixelFormat | None = None, **options: OptionValue
    ) -> None:
        """Reads a path, a file's bytes, a Pillow image, or a uint8 array of rows.

        An array is grey, RGB or RGB with alpha by its shape, unless `format` names another layout.
        Options: `limit_*` and `image_*`.
        """
        with applied(options, "read") as settings:
            self._read(source, format, settings)

    def _read(self, source: Any, format: str | None, options: Options | None) -> "Image":
        is_file = isinstance(source, str | os.PathLike | bytes | bytearray) or (
            isinstance(source, memoryview) and source.ndim == 1
        )
        if not is_file and not _pixels.is_pillow(source):
            source = _pixels.from_array(source, format)
        elif format is not None:
            raise ArgumentError("only arrays take a format; for raw bytes use Image.from_buffer()")
        elif not is_file:
            options = _turned(options, _pixels.pillow_orientation(source))
            source = _pixels.from_pillow(source)
        if isinstance(source, _pixels.Pixels):
            return self._copy(source, 0, options)
        if isinstance(source, str | os.PathLike):
            return self._create("fm_image_load", encode_path(source), options)
        data = bytes(source)
        return self._create("fm_image_load_memory", data, len(data), options)

    def _copy(self, pixels: _pixels.Pixels, stride: int, options: Options | None) -> "Image":
        width, height = size(pixels.width, "the width"), size(pixels.height, "the height")
        if ctypes.c_ssize_t(stride).value != stride:
            raise ArgumentError(f"the stride is {stride}, which is too large")
        layout = (width, height, stride, _pixels.format_number(pixels.format))
        return self._create("fm_image_create", pixels.data, len(pixels.data), *layout, options)

    @classmethod
    def from_buffer(
        cls,
        buffer: Bytes,
        width: int,
        height: int,
        format: PixelFormat = "gray",
        stride: int = 0,
        **options: OptionValue,
    ) -> "Image":
        """Copies a raw frame. `stride` is the bytes a row: 0 if packed, negative if bottom-up."""
        pixels = _pixels.Pixels(memoryview(buffer).tobytes(), width, height, format)
        with applied(options, "read") as settings:
            return cls.__new__(cls)._copy(pixels, stride, settings)

    @property
    def width(self) -> int:
        """In pixels."""
        return int(invoke("fm_image_width", self))

    @property
    def height(self) -> int:
        """In pixels."""
        return int(invoke("fm_image_height", self))

    def pixels(self) -> Array:
        """The grey values, as `height` rows."""
        values = Buffer.zeros(_arrays.BYTE, self.width * self.height)
        call("fm_image_pixels", self, values, len(values))
        return values.matrix(self.width)

    def set_landmarks(self, points: Matrix | Mapping[str, Vector] | None) -> "Image":
        """Marks the face, so that no detector runs, and returns this picture.

        `points` holds the (x, y) of both eyes, right first; or of those, the nose's tip and both
        corners of the mouth; or of all landmarks, in order or by name. None forgets the face.
        """
        if isinstance(points, Mapping):
            points = [points[name] for name in landmark_names()]
        values, count, columns = _arrays.matrix(() if points is None else points)
        if count and columns != 2:
            raise ArgumentError(f"each point has an x and a y, not {columns} values")
        call("fm_image_set_landmarks", self, values, count)
        self._markings += 1
        return self

    def set_box(self, x: float, y: float, width: float, height: float) -> "Image":
        """Marks the face by a detector's box, and returns this picture."""
        call("fm_image_set_box", self, float(x), float(y), float(width), float(height))
        self._markings += 1
        return self


Picture: TypeAlias = Image | Source


def as_image(picture: Picture, options: Options | None = None) -> Image:
    """The picture itself if it is an Image already."""
    if isinstance(picture, Image):
        return picture
    return Image.__new__(Image)._read(picture, None, options)


def path_of(picture: Picture) -> str | None:
    """The picture's path, if it was given as one."""
    return os.fsdecode(picture) if isinstance(picture, str | os.PathLike) else None
