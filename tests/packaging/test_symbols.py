"""The headers, the version script, the shared library and the binding agree on the functions."""

import ctypes
import re

import pytest

import facemetric
from facemetric import _abi, _calls, _pixels

CTYPES = {
    "void": None,
    "int": _abi.INT,
    "unsigned": ctypes.c_uint,
    "uint64_t": ctypes.c_uint64,
    "size_t": _abi.SIZE,
    "ptrdiff_t": _abi.OFFSET,
    "float": _abi.FLOAT,
    "double": _abi.DOUBLE,
    "const char *": _abi.TEXT,
    "fm_status_t": _abi.STATUS,
    "fm_option_field_t": _abi.INT,
    "fm_pixel_format_t": _abi.INT,
    "fm_face_choice_t": _abi.INT,
    "fm_folder_layout_t": _abi.INT,
    "fm_visit_outcome_t": _abi.INT,
    "fm_fact_t": _abi.INT,
    "fm_album_tally_t": _abi.INT,
    "fm_progress_fn": _abi.POINTER,
    "fm_task_fn": _abi.POINTER,
}


def ctype(declared):
    declared = " ".join(declared.split())
    return _abi.POINTER if declared not in CTYPES and "*" in declared else CTYPES[declared]


@pytest.fixture(scope="module")
def headers(root):
    text = "".join(path.read_text() for path in (root / "include" / "facemetric").glob("*.h"))
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


@pytest.fixture(scope="module")
def prototypes(headers):
    found = re.findall(r"^FM_API\s+([^;(]+?)(fm_\w+)\((?:void|([^)]*))\);", headers, re.MULTILINE)
    assert len(found) == headers.count("\nFM_API") > 0
    return {
        name: (ctype(result), [ctype(each) for each in re.findall(r"([^,]+?)\w+(?:,|$)", listed)])
        for result, name, listed in found
    }


@pytest.fixture(scope="module")
def scripted(root):
    return sorted(re.findall(r"(fm_\w+);", (root / "lib" / "facemetric.map").read_text()))


def test_the_version_script_names_what_the_headers_declare(prototypes, scripted):
    assert scripted == sorted(prototypes)


def test_the_library_exports_those_functions_with_a_version_and_nothing_else(build, run, scripted):
    listing = run("nm", "--dynamic", "--defined-only", build / "lib" / "libfacemetric.so")
    symbols = [line.split()[1:] for line in listing.splitlines() if " A FACEMETRIC_" not in line]
    assert {kind for kind, _ in symbols} == {"T"}
    assert sorted(name.split("@@FACEMETRIC_")[0] for _, name in symbols) == scripted
    assert all("@@FACEMETRIC_" in name for _, name in symbols)


def test_the_binding_has_the_types_of_the_headers(prototypes):
    assert {name: prototypes[name] for name in _abi.SIGNATURES} == _abi.SIGNATURES


def test_the_binding_declares_the_functions_that_it_calls(root):
    modules = (root / "bindings" / "python" / "facemetric").glob("*.py")
    code = "".join(path.read_text() for path in modules)
    assert set(re.findall(r'"(fm_\w+)"(?!: [(_])', code)) == set(_abi.SIGNATURES)


def test_the_binding_has_the_constants_of_the_headers(headers):
    formats = re.findall(r"FM_PIXELS_(\w+) = (\d+)", headers)
    assert [(name.upper(), str(number)) for number, name in enumerate(_pixels.CHANNELS)] == formats
    assert list(map(int, re.findall(r"FM_ERROR_\w+ = (\d+)", headers))) == list(_calls.EXCEPTIONS)
    defined = dict(re.findall(r"#define FM_(\w+) \(?(-?[\d.]+)", headers))
    for name in ("DEFAULT_RATE", "CLOSED_SET", "LANDMARK_COUNT"):
        assert getattr(_abi, name) == float(defined[name])
    numbered = dict(re.findall(r"FM_((?:FACE|FACT|FOLDER)_\w+) = (\d+)", headers))
    for name in ("FACE_LARGEST", "FACE_UNAMBIGUOUS", "FACE_ALL", "FOLDER_BY_PERSON"):
        assert getattr(_abi, name) == int(numbered[name])
    parts = (defined[f"VERSION_{part}"] for part in ("MAJOR", "MINOR", "PATCH"))
    assert facemetric.__version__ == ".".join(parts)
