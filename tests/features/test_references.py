"""Each descriptor against its definition in NumPy, and against scikit-image, OpenCV and VLFeat."""

import ctypes
import ctypes.util

import numpy as np
import pytest

import facemetric

ndimage = pytest.importorskip("scipy.ndimage")

HEIGHT, WIDTH = 96, 80
PAD = 64


@pytest.fixture(scope="module")
def picture():
    """Texture at several scales, with a flat corner where neighbours tie."""
    random = np.random.default_rng(0)
    layers = [
        ndimage.gaussian_filter(random.normal(size=(HEIGHT, WIDTH)), s) * s for s in (1, 2, 6)
    ]
    grey = np.clip(128 + 90 * sum(layers), 0, 255).astype(np.uint8)
    grey[:12, :12] = 255
    return grey


def extract(grey, features, points=None, **options):
    image = facemetric.Image(grey)
    if points is not None:
        image.set_landmarks(points)
    size = f"{grey.shape[1]}x{grey.shape[0]}"
    # The paper's preset leaves every descriptor's settings at their defaults.
    extractor = facemetric.Extractor("rbm-paper", features=features, face_size=size, **options)
    return np.asarray(extractor.extract(image))


def padded(grey):
    return np.pad(grey, PAD, mode="edge").astype(float)


def inside(array):
    return array[PAD:-PAD, PAD:-PAD]


def bin_table():
    """Draws each run of bits, rather than recognising it."""
    table = np.full(256, 58)
    table[0], table[255] = 0, 57
    for ones in range(1, 8):
        for first in range(8):
            table[sum(1 << (first + i) % 8 for i in range(ones))] = 1 + 8 * (ones - 1) + first
    return table


def pattern_bins(values, radius, interpolate):
    rows, columns = np.indices(values.shape)
    patterns = np.zeros(values.shape, int)
    for k in range(8):
        at = [rows - radius * np.sin(k * np.pi / 4), columns + radius * np.cos(k * np.pi / 4)]
        neighbour = ndimage.map_coordinates(values, at, order=int(interpolate), mode="nearest")
        patterns |= (neighbour >= values - 1e-9) << k
    return inside(bin_table()[patterns])


def histograms(bins, bin_count, across, down):
    xs, ys = np.arange(across + 1) * WIDTH // across, np.arange(down + 1) * HEIGHT // down
    cells = [bins[ys[j] : ys[j + 1], xs[i] : xs[i + 1]] for j in range(down) for i in range(across)]
    return np.concatenate([np.bincount(c.ravel(), minlength=bin_count) / c.size for c in cells])


def moved_share(ours, theirs):
    """The share of the pixels that would have to change bins to make the histograms equal."""
    return np.abs(ours - theirs).sum() / (2 * theirs.sum())


@pytest.mark.parametrize("radius", [1, 2, 3, 4.2, 32])
def test_lbp_of_nearest_pixels_is_exact(picture, radius):
    ours = extract(picture, "lbp@face", cells="3x7", lbp_radius=radius, lbp_interpolate=False)
    expected = histograms(pattern_bins(padded(picture), radius, False), 59, 3, 7)
    np.testing.assert_allclose(ours, expected, atol=1e-6)


@pytest.mark.parametrize("radius", [1, 1.5, 2, 3, 8])
def test_interpolated_lbp_differs_by_the_rounding_of_weights(picture, radius):
    ours = extract(picture, "lbp@face", cells="20x24", lbp_radius=radius)
    expected = histograms(pattern_bins(padded(picture), radius, True), 59, 20, 24)
    assert moved_share(ours, expected) < 0.01


def test_lbp_agrees_with_scikit_image(picture):
    feature = pytest.importorskip("skimage.feature")
    patterns = feature.local_binary_pattern(padded(picture).astype(np.uint8), 8, 2)
    theirs = histograms(bin_table()[inside(patterns).astype(int)], 59, 20, 24)
    assert moved_share(extract(picture, "lbp@face", cells="20x24"), theirs) < 0.01


@pytest.mark.parametrize("radii", [(3, 2, 1), (8, 5, 2, 1)])
def test_hlbp_is_exact(picture, radii):
    bins = np.full(picture.shape, 58 * len(radii))
    for level, radius in reversed(list(enumerate(radii))):
        own = pattern_bins(padded(picture), radius, False)
        bins = np.where(own < 58, 58 * level + own, bins)
    ours = extract(picture, "hlbp@face", hlbp_radii=radii, lbp_interpolate=False)
    np.testing.assert_allclose(ours, histograms(bins, 58 * len(radii) + 1, 4, 4), atol=1e-6)


@pytest.mark.parametrize("window", [1, 7, 31])
def test_poem_is_exact(picture, window):
    dy, dx = np.gradient(padded(picture), 0.5)
    orientation = np.round(np.arctan2(dy, dx) / (np.pi / 3) - 1e-9) % 3
    expected = []
    for k in range(3):
        magnitudes = np.round(np.hypot(dx, dy)) * (orientation == k)
        means = np.abs(ndimage.uniform_filter(magnitudes, window))
        expected.append(histograms(pattern_bins(np.round(13 * means**0.5), 5, False), 59, 4, 4))
    ours = extract(picture, "poem@face", poem_window=window, lbp_interpolate=False)
    np.testing.assert_allclose(ours, np.concatenate(expected), atol=1e-6)


@pytest.mark.parametrize(("shortest", "bands", "sigma", "step"), [(4, 5, 1, 8), (6, 1, 0.6, 1)])
def test_gabor_equals_direct_filtering(picture, shortest, bands, sigma, step):
    signal = pytest.importorskip("scipy.signal")
    expected = np.empty((bands, HEIGHT // step, WIDTH // step, 8))
    for band in range(bands):
        wavelength = shortest * 2 ** (band / 2)
        radius = round(3 * sigma * wavelength)
        y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
        envelope = np.exp(-(x * x + y * y) / (2 * (sigma * wavelength) ** 2))
        envelope /= envelope.sum()
        for k in range(8):
            along = x * np.cos(k * np.pi / 8) + y * np.sin(k * np.pi / 8)
            wave = np.exp(2j * np.pi * along / wavelength)
            kernel = envelope * (wave - (envelope * wave).sum())
            response = inside(signal.fftconvolve(padded(picture) / 255, kernel, "same"))
            expected[band, ..., k] = np.abs(response)[step // 2 :: step, step // 2 :: step]
    settings = {"gabor_wavelength": shortest, "gabor_bands": bands, "gabor_sigma": sigma}
    ours = extract(picture, "gabor@face", gabor_step=step, **settings)
    np.testing.assert_allclose(ours, expected.ravel(), atol=1e-6)


def test_illumination_follows_tan_and_triggs(picture):
    curved = picture.astype(float) ** 0.2
    inner, outer = (
        ndimage.gaussian_filter(curved, s, mode="nearest", truncate=6 / s) for s in (1, 2)
    )
    detail = inner - outer
    detail /= np.mean(np.abs(detail) ** 0.1) ** 10
    detail /= np.mean(np.minimum(np.abs(detail), 10) ** 0.1) ** 10
    ours = extract(picture, "pixels@face", illumination="tan-triggs") * 255
    np.testing.assert_allclose(ours, 127 * (1 + np.tanh(detail / 10)).ravel(), atol=1.5)


def landmarks():
    """Anywhere between pixels, and far enough inside that no edge rule matters."""
    return np.random.default_rng(1).uniform((20, 20), (WIDTH - 20, HEIGHT - 20), (28, 2))


def sift_at(grey, points, **options):
    with pytest.warns(facemetric.FacemetricWarning, match="do not form a face"):
        return extract(grey, "sift@points", points, **options).reshape(9, -1)


def test_sift_without_a_window_follows_its_definition(picture):
    dy, dx = np.gradient(picture.astype(float))
    turn = np.arctan2(dy, dx)[..., None] / (np.pi / 4) - np.arange(8)
    votes = np.maximum(1 - np.abs((turn + 4) % 8 - 4), 0) * np.hypot(dx, dy)[..., None] ** 0.5

    def shares(centre, cells, side):
        centres = centre + 6 * (np.arange(cells) - (cells - 1) / 2)
        return np.maximum(1 - np.abs(np.arange(side) + 0.5 - centres[:, None]) / 6, 0)

    settings = {"cells": "5x3", "points_cell": 6, "sift_sigma": 0, "sift_sqrt_gradients": True}
    for ours, (x, y) in zip(sift_at(picture, landmarks(), **settings), landmarks(), strict=False):
        sums = np.einsum("jy,ix,yxk->jik", shares(y, 3, HEIGHT), shares(x, 5, WIDTH), votes).ravel()
        clipped = np.minimum(sums / np.linalg.norm(sums), 0.2)
        np.testing.assert_allclose(ours, clipped / np.linalg.norm(clipped), atol=1e-4)


@pytest.mark.parametrize("cell", [4, 7])
def test_sift_agrees_with_vlfeat(picture, cell):
    """Within 0.002 in each value of a unit vector."""
    if not (name := ctypes.util.find_library("vl")):
        pytest.skip("VLFeat is not installed")
    vlfeat = ctypes.CDLL(name)
    vlfeat.vl_sift_new.restype = ctypes.c_void_p
    sift = ctypes.c_void_p(vlfeat.vl_sift_new(WIDTH, HEIGHT, 1, 3, 0))
    dy, dx = np.gradient(picture.astype(np.float32))
    polar = np.dstack([np.hypot(dx, dy), np.arctan2(dy, dx) % np.float32(2 * np.pi)])
    theirs = np.empty((9, 128), np.float32)
    for row, (x, y) in zip(theirs, landmarks() - 0.5, strict=False):
        frame = map(ctypes.c_double, (x, y, cell / 3, 0))
        vlfeat.vl_sift_calc_raw_descriptor(sift, polar.ctypes, row.ctypes, WIDTH, HEIGHT, *frame)
    vlfeat.vl_sift_delete(sift)
    np.testing.assert_allclose(sift_at(picture, landmarks(), points_cell=cell), theirs, atol=0.002)


def test_sift_agrees_with_opencv(picture):
    """Within 0.01. OpenCV blurs first, turns the other way, and rounds its points and values."""
    cv2 = pytest.importorskip("cv2")
    centres = np.round(landmarks())
    keypoints = [cv2.KeyPoint(x, y, size=4, angle=0) for x, y in centres[:9]]
    theirs = cv2.SIFT_create().compute(picture, keypoints)[1].reshape(9, 16, 8) / 512
    blurred = ndimage.gaussian_filter(picture.astype(float), np.sqrt(1.6**2 - 0.5**2))
    ours = sift_at(np.round(blurred).astype(np.uint8), centres + 0.5, points_cell=6)
    np.testing.assert_allclose(ours.reshape(9, 16, 8), theirs[..., -np.arange(8)], atol=0.01)
