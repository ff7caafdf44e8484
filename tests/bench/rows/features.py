"""LBP, SIFT and Gabor features of one LFW face, from decoded pixels to the finished vector."""

import ctypes
import ctypes.util
import functools
from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.feature import local_binary_pattern

import facemetric
from facemetric._abi import library
from harness import FACES, Row, median_times

Grey = NDArray[np.uint8]
Work = Callable[[], object]

LBP_BINS = 59
LBP_CELL = 10
SIFT_CELLS = (4, 8, 12)
GABOR_STEP = 4


def ours(image: facemetric.Image, **options: object) -> Work:
    """fm_extractor_extract() into one buffer, as VLFeat is called."""
    extractor = facemetric.Extractor("rbm-paper", **options)
    values = (ctypes.c_float * extractor.length)()
    extract = library().fm_extractor_extract

    def work() -> None:
        if extract(extractor._pointer(), image._pointer(), values, len(values)) != 0:
            raise RuntimeError(library().fm_last_error())

    return work


def scikit_lbp(face: Grey) -> Work:
    """Counts all cells in one call, which is the fastest way that NumPy has."""
    rows, columns = np.indices(face.shape) // LBP_CELL
    first_bins = LBP_BINS * (rows * (columns.max() + 1) + columns)
    return lambda: np.bincount(
        (first_bins + local_binary_pattern(face, 8, 1, "nri_uniform").astype(int)).ravel()
    )


def vlfeat_lbp(face: Grey) -> Work:
    """Is given its float picture ready made."""
    vlfeat = ctypes.CDLL(ctypes.util.find_library("vl") or "libvl.so.1")
    vlfeat.vl_lbp_new.restype = ctypes.c_void_p
    lbp = ctypes.c_void_p(vlfeat.vl_lbp_new(0, 0))
    values = (ctypes.c_float * (face.size // LBP_CELL**2 * LBP_BINS))()
    pixels = (ctypes.c_float * face.size)(*face.ravel())
    sizes = map(ctypes.c_size_t, (face.shape[1], face.shape[0], LBP_CELL))
    return functools.partial(vlfeat.vl_lbp_process, lbp, values, pixels, *sizes)


def lbp_rows(photo: Grey) -> Iterator[Row]:
    """Radius 1 and square cells, since VLFeat has nothing else."""
    face = photo[50:200, 85:165].copy()
    options = {"face_size": (80, 150), "cells": (80 // LBP_CELL, 150 // LBP_CELL), "lbp_radius": 1}
    work = ours(facemetric.Image(face), features="lbp@face", sqrt=True, **options)
    our_time, scikit, vlfeat = median_times(work, scikit_lbp(face), vlfeat_lbp(face), calls=20)
    yield Row("LBP histograms of a 150x80 face", "scikit-image", our_time, scikit, 30)
    yield Row("LBP histograms of a 150x80 face", "VLFeat", our_time, vlfeat, 3)


def sift_row(photo: Grey) -> Row:
    """The ISA paper's patches of 16, 32 and 48 pixels. An OpenCV cell is 1.5 sizes wide."""
    points = [(x, y) for y in (114, 142, 160) for x in (100, 125, 150)]
    keypoints = [cv2.KeyPoint(x, y, cell / 1.5, 0) for x, y in points for cell in SIFT_CELLS]
    sift = cv2.SIFT_create()
    work = ours(
        facemetric.Image(photo).set_landmarks(np.resize(points, (28, 2))),
        features="sift@points",
        face_size=250,
        face_window=(0, 0, 250, 250),
        points_cell=SIFT_CELLS[0],
        scales=[SIFT_CELLS[0] / cell for cell in SIFT_CELLS],
    )
    times = median_times(work, lambda: sift.compute(photo, keypoints), calls=20)
    return Row("SIFT at 9 points x 3 scales", "OpenCV SIFT.compute", *times, 8)


def gabor_row(photo: Grey) -> Row:
    """Both cut the filters off at three standard deviations."""
    face = cv2.resize(photo[85:200, 75:175], (80, 80), interpolation=cv2.INTER_AREA)
    pixels = face.astype(np.float32)
    filters = []
    for wavelength in 4 * 2 ** (np.arange(5) / 2):
        size = (2 * round(3 * wavelength) + 1,) * 2
        for angle in np.arange(8) * np.pi / 8:
            shape = (size, wavelength, angle, wavelength, 1)
            filters.append([cv2.getGaborKernel(*shape, p, cv2.CV_32F) for p in (0, np.pi / 2)])

    def opencv() -> None:
        for pair in filters:
            np.hypot(*(cv2.filter2D(pixels, -1, part)[::GABOR_STEP, ::GABOR_STEP] for part in pair))

    work = ours(facemetric.Image(face), features="gabor@face", face_size=80, gabor_step=GABOR_STEP)
    times = median_times(work, opencv, calls=3)
    return Row("40 Gabor responses of an 80x80 face, down-sampled", "OpenCV filter2D", *times, 5)


def rows() -> Iterator[Row]:
    """The three descriptors against their peers."""
    cv2.setNumThreads(1)
    photo = cv2.imread(str(min((FACES / "lfw-a").glob("*/*.jpg"))), cv2.IMREAD_GRAYSCALE)
    yield from lbp_rows(photo)
    yield sift_row(photo)
    yield gabor_row(photo)
