"""Fixtures for every Python test.

FACEMETRIC_BUILD names a build folder made with -Dexamples=true (default: build), and
FACEMETRIC_DATA the folder of real faces (default: ../shared). `import facemetric` gives the
checkout's package with that build's library, here and in child processes.
"""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("FACEMETRIC_BUILD", ROOT / "build")).resolve()
DATA = Path(os.environ.get("FACEMETRIC_DATA", ROOT.parent / "shared")).resolve()

os.environ.setdefault("FACEMETRIC_LIBRARY", str(BUILD / "lib" / "libfacemetric.so"))
os.environ["PYTHONPATH"] = str(ROOT / "bindings" / "python")


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def build():
    """The build folder."""
    return BUILD


@pytest.fixture(scope="session")
def command(build):
    """The path of the facemetric command."""
    return build / "examples" / "cli" / "facemetric"


@pytest.fixture(scope="session")
def data():
    """The data folder, which holds faces/ and formats/. Skips where it is absent."""
    if not (DATA / "faces").is_dir():
        pytest.skip(f"no real faces in {DATA}; set FACEMETRIC_DATA")
    return DATA


@pytest.fixture(scope="session")
def run():
    """Runs a program and gives its standard output. Any other exit status than `status` fails."""

    def run(*arguments, status=0, timeout=600, **keywords):
        words = [str(argument) for argument in arguments]
        result = subprocess.run(
            words, capture_output=True, text=True, timeout=timeout, check=False, **keywords
        )
        assert result.returncode == status, f"{' '.join(words)}\n{result.stdout}\n{result.stderr}"
        return result.stdout

    return run


@pytest.fixture(scope="session")
def drawn_faces(build, run, tmp_path_factory):
    """A folder of PERSON/PHOTO with the generator's cropped faces. Tests leave it unchanged."""
    folder = tmp_path_factory.mktemp("drawn") / "faces"
    run(build / "examples" / "generate" / "generate", folder)
    return folder


@pytest.fixture(scope="session")
def builtin_model():
    """The built-in model. Skips where the library says that it was built without one."""
    import facemetric

    try:
        return facemetric.Model.builtin()
    except facemetric.UnsupportedError as error:
        pytest.skip(str(error))
