"""C and C++ programs outside the checkout find, link and use the library."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import facemetric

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
    for header in (root / "include" / "facemetric").iterdir():
        run(*flags, "-", input=2 * f"#include <facemetric/{header.name}>\n")


def test_a_c_program_trains_saves_and_names(root, run, installed, pkg_config, faces, tmp_path):
    flags = [*STRICT, *pkg_config("--cflags", "--libs")]
    run("cc", root / "examples" / "train.c", *flags, "-o", tmp_path / "train")
    program = ["./train", faces.folder, "model.fmm", *faces.probes.values()]
    faces.assert_named(run(*program, cwd=tmp_path, env=installed), "unknown")
    assert facemetric.Model.load(tmp_path / "model.fmm").info["input"] == "crop"


def test_a_cpp_program_links(root, run, installed, pkg_config, drawn, drawn_gallery, tmp_path):
    flags = ["-std=c++17", *STRICT, *pkg_config("--cflags", "--libs")]
    run("c++", root / "examples" / "raii.cpp", *flags, "-o", tmp_path / "raii")
    drawn_gallery.save(tmp_path / "people.fmg")
    person, photo = next(iter(drawn.probes.items()))
    assert run("./raii", "people.fmg", photo, cwd=tmp_path, env=installed) == f"{person}\n"


def test_static_linking(root, run, user_environment, pkg_config, assert_verifies, tmp_path):
    flags = pkg_config("--static", "--cflags", "--libs")
    run("cc", "-static", root / "examples" / "verify.c", *flags, "-o", tmp_path / "verify")
    assert "NEEDED" not in run("readelf", "--dynamic", tmp_path / "verify")
    assert_verifies(tmp_path / "verify", user_environment)


def test_cmake_through_pkg_config(root, run, installed, guide_block, assert_verifies, tmp_path):
    shutil.copy(root / "examples" / "verify.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(guide_block("cmake"))
    run("cmake", "-G", "Ninja", "-B", "build", cwd=tmp_path, env=installed)
    run("cmake", "--build", "build", cwd=tmp_path, env=installed)
    assert_verifies(tmp_path / "build" / "verify", installed)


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
