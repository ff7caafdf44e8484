"""pip installs the package, with the library inside, into a new virtual environment."""

import json
import os
import sys
import zipfile
from pathlib import Path

import pytest

import facemetric

pytest.importorskip("mesonpy")

PIP = ["-m", "pip", "--disable-pip-version-check"]

FIVE_LINES = """\
import sys, facemetric
model = facemetric.train(sys.argv[1])
gallery = facemetric.Gallery(model)
gallery.enroll_folder(sys.argv[1])
for photo in sys.argv[2:]: print(gallery.match(photo, rate=0.1).identity)
"""

WITHOUT_NUMPY = """\
import importlib.util, sys, facemetric
assert importlib.util.find_spec("numpy") is None
model, photo, other = facemetric.Model.load(sys.argv[1]), *sys.argv[2:]
assert model.verify(photo, photo) and not model.verify(photo, other)
first, second = model.embed_batch([photo, other])
assert first == model.embed(photo) and len(first) == model.template_length
assert model.compare(first, second) == model.verify(photo, other).distance
image = facemetric.Image(photo)
rows = memoryview(b"".join(image.pixels())).cast("B", (image.height, image.width))
assert model.embed(rows) == first
"""


@pytest.fixture(scope="module")
def wheel(run, repository, user_environment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = ["wheel", "--no-build-isolation", "--wheel-dir", folder, "."]
    run(sys.executable, *PIP, *build, cwd=repository, env=user_environment)
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def from_wheel(run, wheel, user_environment, tmp_path_factory):
    """The interpreter of an environment that holds the wheel and nothing else."""
    python = tmp_path_factory.mktemp("from_wheel") / "bin" / "python"
    run(sys.executable, "-m", "venv", "--without-pip", python.parents[1], env=user_environment)
    run(sys.executable, *PIP, "--python", python, "install", wheel, env=user_environment)
    return python


@pytest.fixture(scope="module")
def from_git(run, repository, user_environment, tmp_path_factory):
    """The same from a git URL. It sees the system's meson-python, so it needs no network."""
    python = tmp_path_factory.mktemp("from_git") / "bin" / "python"
    create = ["-m", "venv", "--without-pip", "--system-site-packages", python.parents[1]]
    run(sys.executable, *create, env=user_environment)
    url = f"git+{repository.as_uri()}"
    run(python, *PIP, "install", "--no-build-isolation", url, env=user_environment)
    return python


def test_the_wheel_holds_the_package_its_library_and_its_command_only(root, wheel):
    sources = (root / "bindings" / "python" / "facemetric").glob("*.*")
    expected = {f"facemetric/{path.name}" for path in sources}
    expected |= {"facemetric/libfacemetric.so", "facemetric/facemetric-command"}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    assert wheel.name.startswith(f"facemetric-{facemetric.__version__}-")
    assert not wheel.name.endswith("-any.whl")


@pytest.mark.parametrize("origin", ["from_wheel", "from_git"])
def test_five_lines_train_and_match(request, origin, run, user_environment, faces, tmp_path):
    program = [
        request.getfixturevalue(origin),
        "-c",
        FIVE_LINES,
        faces.folder,
        *faces.probes.values(),
    ]
    faces.assert_named(run(*program, cwd=tmp_path, env=user_environment), "None")


def test_it_works_without_numpy(
    from_wheel, run, user_environment, drawn, calibrated_model, tmp_path
):
    calibrated_model.save(tmp_path / "model.fmm")
    photo, other, *_ = drawn.probes.values()
    program = [from_wheel, "-c", WITHOUT_NUMPY, "model.fmm", photo, other]
    run(*program, cwd=tmp_path, env=user_environment)


def test_the_wheel_has_the_builtin_model(from_wheel, run, user_environment, builtin_model):
    program = "import facemetric; print(facemetric.Model.builtin().info['fingerprint'])"
    fingerprint = run(from_wheel, "-c", program, env=user_environment)
    assert fingerprint == f"{builtin_model.info['fingerprint']}\n"


@pytest.mark.parametrize("origin", ["from_wheel", "from_git"])
def test_a_fetched_network_serves_the_command_and_python(
    request, origin, run, user_environment, publishers, onnxruntime, faces, tmp_path
):
    """Only `fetch` sees the packages of the extra `network`; the rest find the runtime unaided."""
    onnx, python = pytest.importorskip("onnx"), request.getfixturevalue(origin)
    user = {"cwd": tmp_path, "env": user_environment | {"XDG_DATA_HOME": str(tmp_path)}}
    extra = os.pathsep.join(str(Path(each.__file__).parents[1]) for each in (onnxruntime, onnx))
    command = python.with_name("facemetric")
    run("env", f"PYTHONPATH={extra}", command, "fetch", "dlib", "--from", publishers, **user)

    def last(*words):
        return json.loads(run(command, *words, "--json", **user).splitlines()[-1])

    person = "s2"
    probe, _ = pair = [faces.folder / person / name for name in ("2.pgm", "3.pgm")]
    verified = last("verify", *pair)
    enrolled = last("enroll", "-g", "own.fmg", "--name", person, pair[1])
    matched = last("match", "-g", "own.fmg", probe)
    grouped = last("cluster", faces.folder / person)
    assert verified["model"] == str(tmp_path / "facemetric" / "dlib.fmm")
    assert len({each["fingerprint"] for each in (verified, enrolled, matched, grouped)}) == 1
    assert matched["label"] == person
    program = "import sys, facemetric; print(facemetric.verify(*sys.argv[1:]).distance)"
    distance = float(run(python, "-c", program, *pair, **user))
    assert distance == pytest.approx(verified["distance"], rel=1e-5)
