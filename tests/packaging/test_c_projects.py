"""C and C++ programs outside the checkout find, link and use the library."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import facemetric
import heif_files
from onnx_files import recogniser

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


@pytest.fixture
def pkg_config(run, installed):
    return lambda *flags: shlex.split(run("pkg-config", *flags, "facemetric", env=installed))


@pytest.fixture
def guide_block(root):
    """The project files are the ones that the manual shows."""
    text = (root / "docs" / "packaging.md").read_text()
    return lambda language: re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


@pytest.fixture
def assert_verifies(run, drawn, drawn_model, tmp_path):
    """Checks a build of examples/verify.c."""

    def check(program, environment):
        drawn_model.save(tmp_path / "model.fmm")
        one, other, *_ = drawn.probes.values()
        assert run(program, one, one, tmp_path / "model.fmm", env=environment).startswith("same")
        run(program, one, other, tmp_path / "model.fmm", env=environment, status=1)

    return check


def test_the_installed_tree_is_complete(root, run, installed, pkg_config):
    libraries = Path(*pkg_config("--variable=libdir"))
    assert "[libfacemetric.so.1]" in run("readelf", "--dynamic", libraries / "libfacemetric.so")
    assert (libraries / "libfacemetric.a").is_file()
    headers = Path(*pkg_config("--variable=includedir")) / "facemetric"
    expected = (root / "include" / "facemetric").iterdir()
    assert {path.name for path in headers.iterdir()} == {path.name for path in expected}
    assert pkg_config("--modversion") == [facemetric.__version__]
    assert "face.size" in run("facemetric", "options", env=installed)


@pytest.mark.parametrize(
    "compiler",
    [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++98"], ["c++", "-xc++", "-std=c++20"]],
    ids=lambda compiler: compiler[-1],
)
def test_each_header_compiles_alone_and_twice(root, run, pkg_config, compiler):
    flags = [*compiler, *STRICT, *pkg_config("--cflags"), "-fsyntax-only"]
    for header in (root / "include").rglob("*.h*" if "-std=c++20" in flags else "*.h"):
        run(*flags, "-", input=2 * f"#include <{header.relative_to(root / 'include')}>\n")


def test_a_c_program_trains_saves_and_names(root, run, installed, pkg_config, faces, tmp_path):
    flags = [*STRICT, *pkg_config("--cflags", "--libs")]
    run("cc", root / "examples" / "train.c", *flags, "-o", tmp_path / "train")
    program = ["./train", faces.folder, "model.fmm", *faces.probes.values()]
    faces.assert_named(run(*program, cwd=tmp_path, env=installed), "unknown")
    assert facemetric.Model.load(tmp_path / "model.fmm").info["calibrated"] == "true"


def test_a_cpp_program_gets_its_standard_from_cmake(
    root, run, installed, drawn, drawn_gallery, tmp_path
):
    (tmp_path / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.16)
        project(identify CXX)
        set(CMAKE_CXX_STANDARD 11)
        find_package(facemetric REQUIRED)
        add_executable(identify "{root}/examples/identify.cpp")
        target_link_libraries(identify PRIVATE facemetric::cpp)
        """
    )
    run("cmake", "-G", "Ninja", "-B", ".", cwd=tmp_path, env=installed)
    run("cmake", "--build", ".", cwd=tmp_path, env=installed)
    drawn_gallery.save(tmp_path / "people.fmg")
    person, photo = next(iter(drawn.probes.items()))
    assert run("./identify", "people.fmg", photo, cwd=tmp_path, env=installed) == f"{person}\n"


def test_static_linking(
    request, crowd, root, run, user_environment, pkg_config, assert_verifies, tmp_path
):
    flags = pkg_config("--static", "--cflags", "--libs")
    run("cc", "-static", root / "examples" / "verify.c", *flags, "-o", tmp_path / "verify")
    assert "NEEDED" not in run("readelf", "--dynamic", tmp_path / "verify")
    assert_verifies(tmp_path / "verify", user_environment)

    heif_files.save(Image.new("RGB", (64, 64)), tmp_path / "a.heic")
    face = next(crowd.glob("*/*"))
    request.getfixturevalue("onnxruntime")
    network = facemetric.Model.from_network(
        recogniser(tmp_path / "net.onnx"), input="crop", network_family="arcface"
    )
    network.calibrate_pictures(crowd).save(tmp_path / "net.fmm")
    for words in ["a.heic", "a.heic"], [face, face, "net.fmm"]:
        done = subprocess.run(
            ["./verify", *words], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.returncode == 2
        assert "a static program cannot load" in done.stderr


@pytest.mark.parametrize("kind", ["installed", "installed_bare"])
def test_cmake_finds_the_package(request, kind, root, run, guide_block, assert_verifies, tmp_path):
    environment = request.getfixturevalue(kind)
    shutil.copy(root / "examples" / "verify.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(guide_block("cmake"))
    run("cmake", "-G", "Ninja", "-B", "build", cwd=tmp_path, env=environment)
    run("cmake", "--build", "build", cwd=tmp_path, env=environment)
    assert_verifies(tmp_path / "build" / "verify", environment | {"LD_LIBRARY_PATH": ""})


@pytest.mark.parametrize(
    ("wanted", "status"),
    [("1", 0), ("1.0...<2", 0), ("1.99", 1), ("2", 1), ("1.0...<1.1", 1), ("COMPONENTS gpu", 1)],
)
def test_cmake_checks_the_version(run, installed, wanted, status, tmp_path):
    lines = "cmake_minimum_required(VERSION 3.19)", "project(check C)"
    lines += 2 * (f"find_package(facemetric {wanted} REQUIRED)",)
    (tmp_path / "CMakeLists.txt").write_text("\n".join(lines))
    run("cmake", "-G", "Ninja", "-B", "build", cwd=tmp_path, env=installed, status=status)


def test_a_meson_subproject_through_a_wrap(
    root, run, repository, user_environment, guide_block, assert_verifies, tmp_path
):
    shutil.copy(root / "examples" / "verify.c", tmp_path)
    (tmp_path / "meson.build").write_text(guide_block("meson"))
    (tmp_path / "subprojects").mkdir()
    wrap = re.sub(r"url = .*", f"url = {repository.as_uri()}", guide_block("ini"))
    (tmp_path / "subprojects" / "facemetric.wrap").write_text(wrap)
    fallback = "--force-fallback-for=facemetric"  # Even where the machine has it installed.
    run("meson", "setup", "build", fallback, cwd=tmp_path, env=user_environment)
    run("meson", "compile", "-C", "build", cwd=tmp_path, env=user_environment)
    assert_verifies(tmp_path / "build" / "verify", user_environment)
