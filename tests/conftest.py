"""Fixtures for every Python test.

FACEMETRIC_BUILD names a build folder made with -Dexamples=true (default: build), and
FACEMETRIC_DATA the folder of real faces (default: ../shared). `import facemetric` gives the
checkout's package with that build's library, here and in child processes.
"""

import importlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("FACEMETRIC_BUILD", ROOT / "build")).resolve()
DATA = Path(os.environ.get("FACEMETRIC_DATA", ROOT.parent / "shared")).resolve()
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
CACHE = Path(os.environ.get("FACEMETRIC_CACHE", USER_CACHE / "facemetric"))

os.environ.setdefault("FACEMETRIC_LIBRARY", str(BUILD / "lib" / "libfacemetric.so"))
os.environ["PYTHONPATH"] = str(ROOT / "bindings" / "python")
# No test sees or replaces the user's own default model, and none downloads from a publisher.
os.environ["XDG_DATA_HOME"] = os.devnull
os.environ["HF_ENDPOINT"] = os.environ["FACEMETRIC_GITHUB_ENDPOINT"] = "no-scheme"


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def build():
    """The build folder."""
    return BUILD


@pytest.fixture(scope="session")
def needs(build):
    """Skips if the build has turned off a meson option, or the one that a file's suffix takes."""
    options = json.loads((build / "meson-info" / "intro-buildoptions.json").read_text())
    off = {option["name"] for option in options if option["value"] in ("disabled", False)}
    by_suffix = {"db": "sqlite", "heic": "heif", "avif": "heif", "tif": "tiff"}

    def needs(name):
        word = name.rpartition(".")[2].lower()
        if (option := by_suffix.get(word, word)) in off:
            pytest.skip(f"built without {option}")

    return needs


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
def cache():
    """Where tests/setup.sh keeps what it fetches."""
    return CACHE


@pytest.fixture(scope="session")
def onnxruntime():
    """The Python package that tests/run has fetched. The library gets the runtime inside it."""
    package = CACHE / "onnxruntime-package"
    runtimes = list(package.glob("onnxruntime/capi/libonnxruntime.so.1.*"))
    if not runtimes:
        pytest.skip(f"no ONNX Runtime in {package}; tests/run fetches it")
    os.environ |= {"FACEMETRIC_ONNXRUNTIME": str(runtimes[0]), "ORT_DISABLE_TELEMETRY": "1"}
    sys.path.append(str(package))
    return importlib.import_module("onnxruntime")


@pytest.fixture(scope="session")
def publishers(data, onnxruntime, needs):
    """A folder with the files of `fetch dlib`, which tests/run has filled."""
    needs("builtin_model")
    if not (CACHE / "publishers" / "complete").exists():
        pytest.skip(f"no real networks in {CACHE}; tests/run fetches them")
    return CACHE / "publishers"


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


class Split(NamedTuple):
    """A folder of PERSON/PHOTO, and for each person one more photo that is not in it."""

    folder: Path
    probes: dict[str, Path]

    def assert_named(self, output, unknown):
        """Checks a program's answers for the probes: none is wrong, and most are a name."""
        answers = list(zip(output.splitlines(), self.probes, strict=True))
        assert all(answer in (person, unknown) for answer, person in answers)
        assert sum(answer == person for answer, person in answers) >= 0.7 * len(answers)


def hold_back_one_photo_each(faces, folder):
    probes = {}
    for person in sorted(filter(Path.is_dir, faces.iterdir())):
        *photos, probes[person.name] = sorted(person.iterdir())
        (folder / person.name).mkdir()
        for photo in photos:
            (folder / person.name / photo.name).symlink_to(photo)
    return Split(folder, probes)


@pytest.fixture(scope="session")
def drawn(drawn_faces, tmp_path_factory):
    """The drawn faces, as a Split."""
    return hold_back_one_photo_each(drawn_faces, tmp_path_factory.mktemp("known"))


@pytest.fixture(scope="session")
def faces(drawn, tmp_path_factory):
    """The ORL faces as a Split or, without the data folder, the drawn ones."""
    orl = DATA / "faces" / "orl"
    return hold_back_one_photo_each(orl, tmp_path_factory.mktemp("orl")) if orl.is_dir() else drawn


@pytest.fixture(scope="session")
def drawn_model(drawn):
    """The default preset, trained on the drawn split's folder."""
    import facemetric

    return facemetric.train(drawn.folder)


@pytest.fixture(scope="session")
def crowd(build, run, tmp_path_factory):
    """Two cropped faces each of 220 other drawn people, who support the default rates."""
    folder = tmp_path_factory.mktemp("crowd") / "faces"
    generate = build / "examples" / "generate" / "generate"
    run(generate, folder, "--people", 220, "--photos", 2, "--seed", 7)
    return folder


@pytest.fixture(scope="session")
def calibrated_model(drawn_model, crowd):
    """That model, calibrated on the crowd."""
    return drawn_model.calibrate_pictures(crowd)


@pytest.fixture
def drawn_gallery(calibrated_model, drawn):
    """A new gallery of the drawn split's folder."""
    import facemetric

    gallery = facemetric.Gallery(calibrated_model)
    gallery.enroll_folder(drawn.folder)
    return gallery


@pytest.fixture(scope="session")
def builtin_model():
    """The built-in model. Skips where the library says that it was built without one."""
    import facemetric

    try:
        return facemetric.Model.builtin()
    except facemetric.UnsupportedError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def user_environment():
    """An environment that knows nothing of the checkout, and optimises little, to save time."""
    hidden = ("FACEMETRIC_", "PYTHONPATH", "GIT_", "DESTDIR", "LDFLAGS")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
    environment["FACEMETRIC_GITHUB_ENDPOINT"] = os.environ["FACEMETRIC_GITHUB_ENDPOINT"]
    return environment | {"CFLAGS": "-O1 -g0", "PIP_NO_INDEX": "1", "PIP_NO_CACHE_DIR": "1"}


@pytest.fixture(scope="session")
def repository(root, run, user_environment, tmp_path_factory):
    """A git repository of the checkout as it is now, with what is not committed yet."""
    folder = tmp_path_factory.mktemp("repository") / "facemetric"
    build_folders = [path.parent.name for path in root.glob("*/meson-private")]
    shutil.copytree(root, folder, ignore=shutil.ignore_patterns(".git", ".venv", *build_folders))
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run(*git, "init", env=user_environment)
    run(*git, "add", ".", env=user_environment)
    run(*git, "commit", "--no-gpg-sign", "--message=Snapshot", env=user_environment)
    return folder


@pytest.fixture(scope="session")
def installed(repository, run, user_environment, tmp_path_factory):
    """The environment of a user who has installed the archive that `meson dist` makes.

    The tree is moved after the installation, and its sources and build are deleted.
    """
    scratch = tmp_path_factory.mktemp("installed")
    work = scratch / "work"
    run("meson", "setup", work / "dist", repository, env=user_environment)
    run("meson", "dist", "-C", work / "dist", "--no-tests", "--formats=gztar", env=user_environment)
    (archive,) = work.glob("dist/meson-dist/facemetric-*.tar.gz")
    shutil.unpack_archive(archive, work)
    (sources,) = work.glob("facemetric-*")
    prefix = f"--prefix={work / 'prefix'}"
    run("meson", "setup", work / "build", sources, prefix, env=user_environment)
    run("meson", "install", "-C", work / "build", env=user_environment)
    moved = (work / "prefix").rename(scratch / "moved")
    shutil.rmtree(work)

    return user_environment | search_paths(moved)


@pytest.fixture(scope="session")
def installed_bare(root, run, user_environment, tmp_path_factory):
    """The same for a static library without training and without any optional library."""
    build, prefix = tmp_path_factory.mktemp("bare_build"), tmp_path_factory.mktemp("bare")
    settings = [f"-D{name}=disabled" for name in ("heif", "webp", "tiff", "sqlite")]
    settings += "-Dtraining=false", "-Dwerror=true", "-Ddefault_library=static"
    run("meson", "setup", build, root, f"--prefix={prefix}", *settings, env=user_environment)
    run("meson", "install", "-C", build, env=user_environment)
    return user_environment | search_paths(prefix)


def search_paths(prefix):
    (description,) = prefix.rglob("facemetric.pc")
    return {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(description.parent),
        "CMAKE_PREFIX_PATH": str(prefix),
        "LD_LIBRARY_PATH": str(description.parents[1]),
    }


@pytest.fixture(scope="session")
def earlier_builtin(root, builtin_model):
    """The built-in model as releases 1.0 and 1.1 stored it, from git's history."""
    words = ["git", "-C", root, "show", "2b14573:data/builtin.fmm"]
    shown = subprocess.run(words, capture_output=True, check=False)
    if shown.returncode:
        pytest.skip("this checkout has no history")
    return type(builtin_model).from_bytes(shown.stdout)
