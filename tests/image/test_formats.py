"""The public test suites of picture formats, against Pillow."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

import facemetric


def pillow_grey(path):
    picture = ImageOps.exif_transpose(Image.open(path))
    if picture.mode.startswith("I"):
        return np.rint(np.asarray(picture) / 257)
    picture.info.pop("transparency", None)
    return np.asarray(picture.convert("RGB").convert("L"))


def difference(path):
    ours, theirs = facemetric.Image(path).pixels(), pillow_grey(path)
    assert ours.shape == theirs.shape, path.name
    return np.abs(ours.astype(int) - theirs)


def test_pngsuite_decodes_as_in_pillow(data, capfd):
    paths = sorted((data / "formats" / "pngsuite").glob("[!x]*.png"))
    assert len(paths) > 150
    for path in paths:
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
    ],
)
def test_what_pillow_writes_reads_as_in_pillow(tmp_path, mode, kind):
    colours = np.random.default_rng(0).integers(60, 200, (23, 31, 3), dtype=np.uint8)
    Image.fromarray(colours).convert(mode).save(tmp_path / "picture", kind)
    assert difference(tmp_path / "picture").max() <= (1 if kind == "JPEG" else 0)


@pytest.mark.parametrize("kind", ["GIF", "TIFF", "BMP", "WebP"])
def test_other_formats_are_named(kind):
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, kind)
    with pytest.raises(facemetric.FormatError, match=f"{kind}.*convert"):
        facemetric.Image(file.getvalue())
