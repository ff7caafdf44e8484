"""Files that hold more than a viewer shows: transparency, previews and further pages."""

import io
import struct
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import facemetric as fm
import heif_files

WIDTH, HEIGHT = 72, 40
LEVELS = np.random.default_rng(0).integers(0, 256, (5, 9), dtype=np.uint8)
GREY = np.asarray(Image.fromarray(LEVELS).resize((WIDTH, HEIGHT), Image.BICUBIC))
ALPHA = np.repeat(np.uint8([0, 100, 255]), WIDTH // 3) + 0 * GREY
RGBA = np.dstack([GREY, GREY, GREY, ALPHA])
SHOWN = (GREY * (ALPHA / 255)) + 128 * (1 - ALPHA / 255)


def saved(picture, kind, **settings):
    file = io.BytesIO()
    picture.save(file, kind, **settings)
    return file.getvalue()


def tiff(*pages, tile=None):
    """Each page is an array of samples, and its tags. Tiles at the edges are padded."""
    file = bytearray(b"II*\0\0\0\0\0")
    link = 4
    for samples, own_tags in pages:
        height, width, count = samples.shape
        down, across = tile or (height, width)
        padded = np.pad(samples, ((0, -height % down), (0, -width % across), (0, 0)))
        offsets = []
        for top in range(0, height, down):
            for left in range(0, width, across):
                offsets.append(len(file))
                file += padded[top : top + down, left : left + across].tobytes()
        sizes = [down * across * count * samples.itemsize] * len(offsets)
        tags = {256: [width], 257: [height], 258: [8 * samples.itemsize] * count, 277: [count]}
        tags |= (
            {322: [across], 323: [down], 324: offsets, 325: sizes}
            if tile
            else {273: offsets, 279: sizes}
        )
        entries = b""
        for tag, values in sorted((tags | {262: [1 + (count > 2)]} | own_tags).items()):
            entries += struct.pack(
                "<HHII", tag, 4, len(values), len(file) if values[1:] else values[0]
            )
            file += struct.pack(f"<{len(values)}I", *values)
        struct.pack_into("<I", file, link, len(file))
        file += struct.pack("<H", len(entries) // 12) + entries + bytes(4)
        link = len(file) - 4
    return bytes(file)


def bmp(pixels):
    header = struct.pack("<2sI4xIIiiHHI20x", b"BM", 0, 122, 108, WIDTH, -HEIGHT, 1, 32, 3)
    return header + struct.pack("<4I52x", 0xFF, 0xFF00, 0xFF0000, 0xFF000000) + pixels.tobytes()


def heif(path):
    heif_files.save(Image.fromarray(RGBA), path)
    return path


def indexed():
    """The transparent part has an index for each level too."""
    picture = Image.fromarray(GREY // 4 + np.uint8(64) * (ALPHA // 100), "P")
    picture.putpalette([4 * (index % 64) + 2 for index in range(192) for _ in "rgb"])
    return saved(picture, "PNG", transparency=bytes([0] * 64 + [100] * 64 + [255] * 64))


STRAIGHT, PREMULTIPLIED, UNSPECIFIED = ({338: [meaning]} for meaning in (2, 1, 0))
PALETTE = {262: [3], 320: [257 * level for level in range(256)] * 3}
SCALED = np.dstack([np.rint(RGBA[..., :3] * (RGBA[..., 3:] / 255)), ALPHA]).astype(np.uint8)
CUT_OUTS = {
    "rgba.png": lambda _: saved(Image.fromarray(RGBA), "PNG"),
    "grey.png": lambda _: saved(Image.fromarray(RGBA[..., 2:]), "PNG"),
    "indexed.png": lambda _: indexed(),
    "lossless.webp": lambda _: saved(Image.fromarray(RGBA), "WebP", lossless=True, exact=True),
    "lossy.webp": lambda _: saved(Image.fromarray(RGBA), "WebP", quality=98, exact=True),
    "rgba.tif": lambda _: tiff((RGBA, STRAIGHT)),
    "deep.tif": lambda _: tiff((RGBA * np.uint16(257), STRAIGHT)),
    "premultiplied.tif": lambda _: tiff((SCALED, PREMULTIPLIED)),
    "unspecified.tif": lambda _: tiff((RGBA, UNSPECIFIED)),
    "untagged.tif": lambda _: tiff((RGBA, {})),
    "grey.tif": lambda _: tiff((RGBA[..., 2:], STRAIGHT), tile=(16, 16)),
    "deep grey.tif": lambda _: tiff((RGBA[..., 2:] * np.uint16(257), STRAIGHT)),
    "indexed.tif": lambda _: tiff((RGBA[..., 2:], STRAIGHT | PALETTE)),
    "masks.bmp": lambda _: bmp(RGBA),
    "rgba.avif": heif,
    "rgba.heic": heif,
    "array": lambda _: RGBA,
    "Pillow": lambda _: Image.fromarray(RGBA[..., 2:]),
}


@pytest.mark.parametrize("name", CUT_OUTS)
def test_transparent_pixels_lie_over_grey(name, needs, tmp_path):
    needs(name)
    pixels = fm.Image(CUT_OUTS[name](tmp_path / name)).pixels()
    assert np.abs(pixels - SHOWN).mean() < 1.5
    assert np.abs(pixels[:, : WIDTH // 3 - 4] - 128.0).max() <= 2


def test_nothing_hides_under_a_premultiplied_alpha_of_zero(needs):
    needs("tif")
    assert (fm.Image(tiff((RGBA, PREMULTIPLIED))).pixels()[:, : WIDTH // 3] == 128).all()


def test_padding_is_not_taken_for_transparency(needs):
    padded = np.dstack([RGBA[..., :3], 0 * ALPHA])
    assert np.array_equal(fm.Image(bmp(padded)).pixels(), GREY)
    assert (fm.Image(saved(Image.fromarray(padded), "PNG")).pixels() == 128).all()
    needs("tif")
    assert np.array_equal(fm.Image(tiff((padded, UNSPECIFIED))).pixels(), GREY)


def test_transparency_that_libtiff_would_drop_is_refused(needs):
    needs("tif")
    with pytest.raises(fm.FormatError, match="transparency"):
        fm.Image(tiff((np.dstack([RGBA, ALPHA]), STRAIGHT | {262: [5]})))


def test_colours_lie_over_grey_too(builtin_model, faces):
    photo = np.asarray(Image.open(next(iter(faces.probes.values()))).convert("L"))
    ramp = np.linspace(100, 255, photo.shape[1]).astype(np.uint8) + 0 * photo
    tinted = Image.fromarray(np.dstack([photo, photo, photo // 2, ramp]))
    shown = Image.alpha_composite(Image.new("RGBA", tinted.size, (128, 128, 128)), tinted)
    reversed_frame = fm.Image(np.asarray(tinted)[..., [2, 1, 0, 3]], "bgr_alpha")
    expected = builtin_model.crop_faces(shown.convert("RGB"))[0][1]
    for picture in saved(tinted, "PNG"), reversed_frame:
        assert np.array_equal(builtin_model.crop_faces(picture)[0][1], expected)


@pytest.mark.parametrize("depth", [np.uint8(1), np.uint16(257)])
def test_every_tile_of_a_grey_tiff_is_right(needs, depth):
    needs("tif")
    assert np.array_equal(
        fm.Image(tiff((GREY[..., None] * depth, {}), tile=(16, 32))).pixels(), GREY
    )


def test_a_tiffs_preview_gives_way_to_the_full_picture(needs):
    needs("tif")
    preview = (RGBA[::4, ::4, :3], {254: [1]})
    assert np.array_equal(fm.Image(tiff(preview, (RGBA[..., :3], {}))).pixels(), GREY)
    for raw in tiff(preview), tiff(preview, (GREY[..., None], {262: [32803]})):
        with pytest.raises(fm.FormatError, match="raw file"):
            fm.Image(raw)


@pytest.mark.parametrize("kind", ["TIFF", "WebP", "PNG"])
def test_a_face_on_a_later_page_gets_a_hint(builtin_model, faces, needs, kind):
    needs(kind)
    face = Image.open(next(iter(faces.probes.values()))).convert("RGB")
    blank = Image.new("RGB", face.size, "white")
    pages = saved(blank, kind, save_all=True, append_images=[face])
    with pytest.raises(fm.NoFaceError, match="first page"):
        builtin_model.embed(pages)
    with pytest.warns(UserWarning, match="first page"):
        assert builtin_model.detect(pages) == []
    with pytest.raises(fm.NoFaceError, match="frontal"):
        builtin_model.embed(saved(blank, kind))


@pytest.mark.parametrize(
    ("name", "start", "format_name"),
    [
        ("photo", b"\xff\x0a", "JPEG XL"),
        ("a.jxl", b"\xff\x0a", "JPEG XL"),
        ("a.tga", b"", "not a JPEG"),
    ],
)
def test_a_picture_that_is_not_read_does_not_vanish(command, tmp_path, name, start, format_name):
    (tmp_path / name).write_bytes(start + bytes(range(64)))
    done = subprocess.run(
        [command, "detect", tmp_path], capture_output=True, text=True, check=False
    )
    assert done.returncode == 2
    assert name in done.stderr
    assert format_name in done.stderr


@pytest.mark.parametrize(("brand", "cause"), [(b"tmap", "1.18"), (b"avis", "animation")])
def test_a_kind_that_libheif_lacks_is_not_called_damaged(tmp_path, needs, brand, cause):
    """Each is an ordinary file with that brand, and without an item that this libheif knows."""
    needs("avif")
    if heif_files.version() >= (1, 18):
        pytest.skip("this libheif reads gain maps")
    file = heif(tmp_path / "a.avif").read_bytes().replace(b"av01", b"tmap")
    file = file[:12] + brand + file[16:]
    with pytest.raises(fm.UnsupportedError, match=cause):
        fm.Image(file)


def test_an_avif_file_starts_no_threads(tmp_path, needs):
    """Every new thread on the machine takes the next number, so the least gap counts."""
    needs("avif")
    script = """if True:
        import sys, threading, facemetric
        def next_number():
            (thread := threading.Thread()).start()
            thread.join()
            return thread.native_id
        def gap():
            before = next_number()
            facemetric.Image(sys.argv[1])
            return abs(next_number() - before)
        print(min(gap() for _ in range(50)))
    """
    heif_files.save(Image.fromarray(RGBA[..., :3]), tmp_path / "a.avif")
    words = [sys.executable, "-c", script, tmp_path / "a.avif"]
    assert subprocess.check_output(words, text=True) == "1\n"


def test_narrow_pixels_are_stretched_before_the_picture_is_turned():
    narrow = np.ascontiguousarray(GREY[:, ::2])
    assert np.abs(fm.Image(narrow, image_pixel_aspect=2).pixels() - 1.0 * GREY).mean() < 6
    assert fm.Image(narrow, image_pixel_aspect=0.5).pixels().shape == (2 * HEIGHT, WIDTH // 2)
    file = saved(Image.fromarray(narrow), "JPEG")
    turned = fm.Image(file, image_pixel_aspect=2, image_orientation=6, image_max_side=WIDTH // 2)
    assert turned.pixels().shape == (WIDTH // 2, HEIGHT // 2)
    with pytest.raises(fm.LimitError):
        fm.Image(narrow, image_pixel_aspect=2, limit_pixels=narrow.size)


def test_a_grid_that_outgrows_its_picture_is_refused_before_it_is_made(root, needs):
    needs("heic")
    with pytest.raises(fm.LimitError, match="libheif"):
        fm.Image(root / "tests" / "fuzz" / "corpus" / "picture" / "huge-grid.heic")
