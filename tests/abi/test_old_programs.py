"""The command, Python package and C++ programs of each release, from git, on today's library."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import facemetric

# A later release is the last commit that changed its folder.
FIRST_RELEASE = "5d211d0"
RELEASES = sorted(path.parent.name for path in Path(__file__).parent.glob("*/promises.json"))

PROGRAM = """
import sys, facemetric
assert facemetric.__file__.startswith(sys.argv[3])
gallery = facemetric.Gallery(facemetric.train(sys.argv[1], preset="rbm-paper", face_size=32))
gallery.enroll_folder(sys.argv[1])
print(gallery.match(sys.argv[2], rate=facemetric.CLOSED_SET).identity)
"""


@pytest.fixture(scope="module", params=RELEASES)
def sources(root, tmp_path_factory, request):
    def git(*words):
        return subprocess.run(["git", "-C", root, *words], capture_output=True, check=False)

    folder = tmp_path_factory.mktemp("release")
    latest = git("log", "-1", "--format=%H", "--", f"tests/abi/{request.param}").stdout.strip()
    archive = git("archive", FIRST_RELEASE if request.param == "1.0" else latest)
    if archive.returncode:
        pytest.skip("this checkout has no history")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture(scope="module")
def old_command(sources, build, run):
    cli, library = sources / "examples" / "cli", build / "lib"
    flags = run("pkg-config", "--cflags", "--libs", "openblas", "libpng", "libutf8proc").split()
    flags += [f"-L{library}", f"-Wl,-rpath,{library}", "-lfacemetric", "-lm", "-ldl", "-pthread"]
    includes = [f"-I{cli}", f"-I{sources / 'include'}", "-D_GNU_SOURCE"]
    run("cc", *includes, *cli.rglob("*.c"), *flags, "-o", sources / "facemetric")
    return sources / "facemetric"


def test_the_old_command_trains_enrols_and_matches(old_command, command, drawn, run, tmp_path):
    model, gallery = tmp_path / "m.fmm", tmp_path / "g.fmg"
    settings = ["--preset=rbm-paper", "--set=face.size=32", "--set=rbm.hidden=50", "--threads=2"]
    words = [old_command, "train", drawn.folder, "-o", model, *settings]
    assert "no effect" not in subprocess.run(words, capture_output=True, text=True).stderr
    run(old_command, "enroll", "-m", model, "-g", gallery, drawn.folder)
    search = ["match", "-g", gallery, "--closed-set", "--json", *drawn.probes.values()]
    old, new = (
        [json.loads(line)["matches"] for line in run(program, *search).splitlines()]
        for program in (old_command, command)
    )
    assert old == new
    right = [found[0]["label"] == person for found, person in zip(old, drawn.probes, strict=True)]
    assert sum(right) > len(right) / 2


def test_the_old_package_trains_enrols_and_matches(sources, drawn, run):
    photos, labels = facemetric.labelled_photos(drawn.folder)
    environment = os.environ | {"PYTHONPATH": str(sources / "bindings" / "python")}
    answer = run(sys.executable, "-c", PROGRAM, drawn.folder, photos[7], sources, env=environment)
    assert answer.strip() == labels[7]


def test_the_old_cpp_programs_compile_with_the_present_headers(root, sources, run):
    programs = [*sources.glob("examples/*.cpp"), *sources.glob("tests/cpp/*.cpp")]
    includes = [f"-I{folder}" for folder in (root / "include", sources / "tests", sources / "lib")]
    assert programs
    run("c++", "-std=c++17", "-fsyntax-only", *includes, *programs)
