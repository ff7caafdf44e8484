"""Searches by release 1.1, which is built from git's history."""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

import facemetric
import model_files
from harness import RELEASES, ROOT, release_library
from rates import sets


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(release_library("1.1")))
    loaded.fm_matches_identity.restype = ctypes.c_char_p
    return loaded


def checked(status: int) -> None:
    if status:
        raise RuntimeError(f"release 1.1 failed with the status {status}")


@functools.cache
def earlier_model(model: facemetric.Model) -> facemetric.Model:
    """What makes that release's templates, in place of this model."""
    if model.info["network"]:
        return model
    words = ["git", "-C", ROOT, "show", f"{RELEASES['1.1']}:data/builtin.fmm"]
    return facemetric.Model.from_bytes(subprocess.check_output(words))


@functools.cache
def counterpart(model: facemetric.Model) -> ctypes.c_void_p:
    """The built-in model or dlib's network, as that release calibrates it."""
    made = ctypes.c_void_p()
    if not model.info["network"]:
        checked(library().fm_model_load_builtin(ctypes.byref(made)))
        return made
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.fmm")
        path.write_bytes(model_files.without(model.to_bytes(), "REFS", "SCOR"))
        checked(library().fm_model_import_network(bytes(path), None, None, ctypes.byref(made)))
    return made


def names(
    model: facemetric.Model, enrolled: list[sets.Templates], probes: sets.Templates
) -> list[int]:
    """The number of the person whom each search names at the default rate, or -1."""
    old, gallery, matches, found = library(), ctypes.c_void_p(), ctypes.c_void_p(), []
    length = ctypes.c_size_t(model.template_length)
    checked(old.fm_gallery_create(counterpart(model), None, ctypes.byref(gallery)))
    for person, rows in enumerate(enrolled):
        for row in rows:
            checked(
                old.fm_gallery_enroll_template(gallery, row.ctypes, length, b"%d" % person, None)
            )
    asked = length, ctypes.c_size_t(1), ctypes.c_double(-1), None, ctypes.byref(matches)
    for row in probes:
        checked(old.fm_gallery_match_template(gallery, row.ctypes, *asked))
        found.append(int(old.fm_matches_identity(matches) or -1))
        old.fm_matches_destroy(matches)
    old.fm_gallery_destroy(gallery)
    return found
