"""The time of the C call that searches for a template, over that of release 1.0."""

import ctypes
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from harness import BUILD, median_times, print_table, release_library
from rates import sets

MOST_RATIO = 1.2
TOP = 5


def searching(path: Path, enrolled: sets.Templates, probes: sets.Templates) -> Callable[[], None]:
    library = ctypes.CDLL(str(path))
    model, gallery, result = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    length = ctypes.c_size_t(enrolled.shape[1])
    library.fm_model_load_builtin(ctypes.byref(model))
    library.fm_gallery_create(model, None, ctypes.byref(gallery))
    for person, row in enumerate(enrolled):
        library.fm_gallery_enroll_template(gallery, row.ctypes, length, b"%d" % person, None)
    rows = [ctypes.c_void_p(row.ctypes.data) for row in probes]
    asked = length, ctypes.c_size_t(TOP), ctypes.c_double(-1), None, ctypes.byref(result)

    def work() -> None:
        for row in rows:
            if library.fm_gallery_match_template(gallery, row, *asked):
                raise RuntimeError("the search failed")
            library.fm_matches_destroy(result)

    return work


def rows() -> Iterator[list[str]]:
    """Yale B's faces count as degraded, which is the most work."""
    libraries = BUILD / "lib" / "libfacemetric.so", release_library()
    faces = np.concatenate(sets.embed(sets.builtin(), sets.photos_of("yale-b")))
    faces = np.random.default_rng(0).permutation(faces)
    for size in (10, 100, 1000, 10_000, 100_000):
        enrolled = np.resize(faces[50:], (size, faces.shape[1]))
        ours, theirs = median_times(*(searching(path, enrolled, faces[:50]) for path in libraries))
        yield [f"{size:,}", f"{ours / theirs:.2f}" + " (missed)" * (ours > MOST_RATIO * theirs)]


def measure() -> None:
    print_table(["People", "Time over that of 1.0"], rows())
