"""Every kind of picture that Python users bring gives the pixels of its plain twin."""

import io

import numpy as np
import PIL.Image
import pytest

import facemetric as fm

RGB = np.random.default_rng(0).integers(0, 256, (24, 30, 3), dtype=np.uint8)
GREY = RGB[..., 0].copy()
EXIF_ORIENTATION, TURN_CLOCKWISE = 0x0112, 6


def pixels(source, *layout):
    return fm.Image(source, *layout).pixels()


def encoded(image, kind="PNG", **settings):
    file = io.BytesIO()
    image.save(file, kind, **settings)
    return file.getvalue()


def read_only(array):
    return np.frombuffer(array.tobytes(), np.uint8).reshape(array.shape)


@pytest.mark.parametrize("base", [GREY, RGB], ids=["grey", "rgb"])
@pytest.mark.parametrize(
    "view",
    [
        lambda array: array,
        lambda array: array[::-1],
        lambda array: array[:, ::-1],
        lambda array: array[..., ::-1],
        lambda array: array[3:20:2, 1:25:3],
        lambda array: array.swapaxes(0, 1),
        lambda array: np.broadcast_to(array[:1], array.shape),
        lambda array: memoryview(array[::-1]),
        np.asfortranarray,
        read_only,
    ],
)
def test_an_array_of_any_strides_is_its_contiguous_copy(base, view):
    file = encoded(PIL.Image.fromarray(np.ascontiguousarray(view(base))))
    assert np.array_equal(pixels(view(base)), pixels(file))


def test_arrays_are_rgb_unless_told_otherwise():
    rgba = np.dstack([RGB, GREY])
    assert not np.array_equal(pixels(RGB[..., ::-1]), pixels(RGB))
    assert np.array_equal(pixels(RGB[..., ::-1], "bgr"), pixels(RGB))
    assert np.array_equal(pixels(rgba, "rgba"), pixels(RGB))
    assert np.array_equal(pixels(np.dstack([RGB, 0 * GREY])), pixels(RGB))
    assert np.array_equal(pixels(rgba[..., [2, 1, 0, 3]], "bgra"), pixels(RGB))
    assert np.array_equal(pixels(RGB[..., :1]), GREY)
    assert np.array_equal(pixels(RGB[..., :2], "yuyv"), GREY)


def test_a_planar_frame_has_its_chroma_in_a_last_third_of_rows():
    assert np.array_equal(pixels(GREY, "nv12"), GREY[:16])
    with pytest.raises(fm.ArgumentError, match="height \\* 3 / 2"):
        fm.Image(GREY[:23], "i420")


@pytest.mark.parametrize("element", ["float32", "float64", "int64", "uint16", "int8", "bool"])
def test_an_array_of_another_type_is_refused_by_name(element):
    with pytest.raises(TypeError, match=f"uint8, not {element}"):
        fm.Image(RGB.astype(element))


@pytest.mark.parametrize("shape", [(9,), (3, 24, 30), (2, 8, 8, 3), (8, 8, 2), (0, 8)])
def test_an_array_of_another_shape_is_refused(shape):
    with pytest.raises(fm.ArgumentError):
        fm.Image(np.zeros(shape, np.uint8))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
def test_a_pillow_image_is_its_file(mode):
    image = PIL.Image.fromarray(RGB).convert(mode)
    assert np.array_equal(pixels(image), pixels(encoded(image)))


def test_pillow_images_of_other_colour_spaces_and_depths():
    assert np.array_equal(pixels(PIL.Image.fromarray(RGB).convert("CMYK")), pixels(RGB))
    deep = PIL.Image.fromarray(GREY.astype(np.uint16) * 257)
    assert np.array_equal(pixels(deep), GREY)
    assert np.array_equal(pixels(PIL.Image.open(io.BytesIO(encoded(deep)))), GREY)
    with pytest.raises(TypeError, match="floats"):
        fm.Image(PIL.Image.fromarray(GREY).convert("F"))


def test_a_pillow_image_is_turned_upright():
    exif = PIL.Image.Exif()
    exif[EXIF_ORIENTATION] = TURN_CLOCKWISE
    file = encoded(PIL.Image.fromarray(GREY), exif=exif)
    assert np.array_equal(pixels(PIL.Image.open(io.BytesIO(file))), np.rot90(GREY, -1))
    for options in {"image_pixel_aspect": 2}, {"image_orientation": 3}, {"image_orientation": 1}:
        opened = fm.Image(PIL.Image.open(io.BytesIO(file)), **options)
        assert np.array_equal(opened.pixels(), fm.Image(file, **options).pixels())


def test_paths_and_bytes(tmp_path):
    file = encoded(PIL.Image.fromarray(GREY))
    path = tmp_path / "한글 \udcff.jpg"
    path.write_bytes(file)
    for source in (path, str(path), file, bytearray(file), memoryview(file)):
        assert np.array_equal(pixels(source), GREY)


def test_raw_frames_with_a_stride():
    height, width = GREY.shape
    padded = np.pad(GREY, ((0, 0), (0, 2))).tobytes()
    top_down = fm.Image.from_buffer(padded, width, height, stride=width + 2)
    bottom_up = fm.Image.from_buffer(padded, width, height, stride=-(width + 2))
    assert np.array_equal(top_down.pixels(), GREY)
    assert np.array_equal(bottom_up.pixels(), GREY[::-1])


@pytest.mark.parametrize(
    ("attempt", "error"),
    [
        (lambda: fm.Image(None), TypeError),
        (lambda: fm.Image("no such photo.jpg"), FileNotFoundError),
        (lambda: fm.Image("cut\0off.jpg"), ValueError),
        (lambda: fm.Image(b"no picture"), fm.FormatError),
        (lambda: fm.Image(b"raw bytes", "bgr"), fm.ArgumentError),
        (lambda: fm.Image(RGB, "brg"), fm.ArgumentError),
        (lambda: fm.Image(RGB, limit_pixels=10), fm.LimitError),
        (lambda: fm.Image.from_buffer(bytes(8), 3, 3), fm.ArgumentError),
        (lambda: fm.Image.from_buffer(bytes(9), -3, 3), fm.ArgumentError),
        (lambda: fm.Image.from_buffer(bytes(9), 3, 3, stride=2**64), fm.ArgumentError),
        (lambda: fm.Image(RGB).set_landmarks([(1, 2, 3), (4, 5, 6)]), fm.ArgumentError),
        (lambda: fm.Image(RGB).set_landmarks([(1, 2), (4,)]), fm.ArgumentError),
        (lambda: fm.Image(RGB).set_box(0, 0, -1, 5), fm.ArgumentError),
    ],
)
def test_mistakes_raise_fitting_types(attempt, error):
    with pytest.raises(error):
        attempt()


def test_marking_the_face_moves_its_parts():
    extractor = fm.Extractor(features="pixels@left_eye")
    image = fm.Image(RGB)
    unmarked = extractor.extract(image)
    by_eyes = extractor.extract(image.set_landmarks(np.array([[5, 12], [18, 13]])))
    by_box = extractor.extract(image.set_box(2, 2, 12, 12))
    assert len({features.tobytes() for features in (unmarked, by_eyes, by_box)}) == 3
    assert np.array_equal(extractor.extract(image.set_landmarks(None)), unmarked)
