"""The public test suites of picture formats, against Pillow."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageOps

import facemetric
import heif_files


def pillow_grey(path):
    picture = ImageOps.exif_transpose(Image.open(path))
    if picture.mode.startswith("I"):
        return np.rint(np.asarray(picture) / 257)
    grey = Image.new("RGBA", picture.size, (128, 128, 128))
    return np.asarray(Image.alpha_composite(grey, picture.convert("RGBA")).convert("L"))


def difference(path):
    ours, theirs = facemetric.Image(path).pixels(), pillow_grey(path)
    assert ours.shape == theirs.shape, path.name
    return np.abs(ours.astype(int) - theirs)


def test_pngsuite_decodes_as_in_pillow(data, capfd):
    paths = sorted((data / "formats" / "pngsuite").glob("[!x]*.png"))
    assert len(paths) > 150
    # Pillow misses the transparent level of these, whose samples it scales.
    for path in (
        path for path in paths if path.stem not in ("tbbn0g04", "tbwn0g16", "tbbn2c16", "tbgn2c16")
    ):
        # Pillow drops the low byte of a 16-bit colour, where the library rounds.
        assert difference(path).max() <= (1 if path.stem.endswith("16") else 0), path.name
    assert capfd.readouterr() == ("", "")


def test_pngsuite_corrupt_files_are_refused(data, capfd):
    paths = sorted((data / "formats" / "pngsuite").glob("x*.png"))
    assert len(paths) > 10
    for path in paths:
        with pytest.raises(facemetric.FormatError, match=path.name):
            facemetric.Image(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("orientation", range(9))
def test_exif_photos_come_out_as_in_pillow(data, orientation):
    errors = difference(data / "formats" / "exif-orientation" / f"Portrait_{orientation}.jpg")
    # Pillow goes by way of RGB, which clips strong colours.
    assert errors.mean() < 0.1
    assert np.quantile(errors, 0.99) <= 1


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        *[(mode, "PNG") for mode in ("1", "L", "LA", "P", "RGB", "RGBA")],
        *[(mode, "JPEG") for mode in ("L", "RGB", "CMYK")],
        *[(mode, "PPM") for mode in ("L", "RGB")],
        *[(mode, "BMP") for mode in ("1", "L", "P", "RGB", "RGBA")],
        *[(mode, "TIFF") for mode in ("1", "L", "P", "RGB", "RGBA")],
        ("RGB", "WebP"),
    ],
)
def test_what_pillow_writes_reads_as_in_pillow(tmp_path, mode, kind, needs):
    needs(kind)
    colours = np.random.default_rng(0).integers(60, 200, (23, 31, 3), dtype=np.uint8)
    Image.fromarray(colours).convert(mode).save(tmp_path / "picture", kind)
    assert difference(tmp_path / "picture").max() <= (1 if kind == "JPEG" else 0)


def test_a_gif_is_named():
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "GIF")
    with pytest.raises(facemetric.FormatError, match=r"GIF.*convert"):
        facemetric.Image(file.getvalue())


@pytest.fixture
def waves():
    coarse = np.random.default_rng(0).integers(0, 256, (4, 6, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((96, 64), Image.BICUBIC)


@pytest.fixture
def encode(tmp_path, needs):
    """A picture's file, with an orientation as a phone or a scanner stores it."""

    def encode(picture, suffix, orientation=1):
        needs(suffix)
        path, exif = tmp_path / f"picture.{suffix}", Image.Exif()
        exif[0x0112] = orientation
        if suffix in ("heic", "avif"):
            heif_files.save(picture, path, orientation)
        else:
            picture.save(path, exif=exif, **({"quality": 95} if suffix == "webp" else {}))
        return path

    return encode


@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
@pytest.mark.parametrize("suffix", ["heic", "avif", "webp", "tif"])
def test_each_format_is_its_jpeg_twin_turned_once(waves, encode, suffix, orientation):
    ours = facemetric.Image(encode(waves, suffix, orientation)).pixels()
    twin = facemetric.Image(encode(waves, "jpg", orientation)).pixels()
    assert ours.shape == twin.shape
    assert np.abs(ours.astype(int) - twin).mean() < 3


@pytest.mark.parametrize("suffix", ["heic", "avif", "webp", "tif", "bmp"])
def test_each_format_has_the_same_limits_and_is_silent(waves, encode, suffix, capfd):
    path = encode(waves, suffix)
    assert facemetric.Image(path, image_max_side=48).pixels().shape == (32, 48)
    with pytest.raises(facemetric.LimitError, match=r"limit\.pixels"):
        facemetric.Image(path, limit_pixels=96 * 64 - 1)
    with pytest.raises(facemetric.FormatError):
        facemetric.Image(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert capfd.readouterr() == ("", "")


def test_a_top_down_bmp_of_16_bits_with_masks():
    header = struct.pack("<2sI4xIIiiHHI20x", b"BM", 74, 66, 40, 2, -2, 1, 16, 3)
    masks = struct.pack("<3I", 0xF800, 0x07E0, 0x001F)
    pixels = struct.pack("<4H", 0xFFFF, 0, 0xF800, 0x07E0)
    assert facemetric.Image(header + masks + pixels).pixels().tolist() == [[255, 0], [76, 150]]
