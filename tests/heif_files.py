"""Writes HEIC and AVIF as a phone does, with the orientation in the container and in EXIF too.

Debian's heif-enc leaves the first out, so this calls libheif itself.
"""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_uint8, c_void_p

from PIL import Image

RGB, INTERLEAVED = 1, 10
LAYOUTS = {"RGB": 10, "RGBA": 11}
CODECS = {".heic": 1, ".avif": 4}


class Error(ctypes.Structure):
    _fields_ = (("code", c_int), ("subcode", c_int), ("message", c_char_p))


class Options(ctypes.Structure):
    _fields_ = (
        ("flags", c_uint8 * 4),
        ("profile", c_void_p),
        ("flag", c_uint8),
        ("orientation", c_int),
    )


def version():
    return tuple(ctypes.CDLL("libheif.so.1").heif_get_version_number().to_bytes(4, "big")[:2])


def save(picture, path, orientation=1):
    heif = ctypes.CDLL("libheif.so.1")

    def call(name, *arguments, returns=Error):
        function = heif[f"heif_{name}"]
        function.restype = returns
        result = function(*arguments)
        assert returns is not Error or result.code == 0, result.message
        return c_void_p(result) if returns is c_void_p else result

    call("init", None)
    file = call("context_alloc", returns=c_void_p)
    image, encoder, handle, stride = c_void_p(), c_void_p(), c_void_p(), c_int()
    call("image_create", *picture.size, RGB, LAYOUTS[picture.mode], byref(image))
    call("image_add_plane", image, INTERLEAVED, *picture.size, 8)
    plane = call("image_get_plane", image, INTERLEAVED, byref(stride), returns=c_void_p)
    pixels = picture.tobytes("raw", picture.mode, stride.value)
    ctypes.memmove(plane, pixels, len(pixels))

    call("context_get_encoder_for_format", file, CODECS[path.suffix], byref(encoder))
    call("encoder_set_lossy_quality", encoder, 90)
    options = call("encoding_options_alloc", returns=POINTER(Options))
    options.contents.orientation = orientation
    call("context_encode_image", file, image, encoder, options, byref(handle))
    exif = Image.Exif()
    exif[0x0112] = orientation
    call("context_add_exif_metadata", file, handle, exif.tobytes(), len(exif.tobytes()))
    call("context_write_to_file", file, bytes(path))
