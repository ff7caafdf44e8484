"""The command and the Python package of release 1.0, from git's history, run on today's library."""

import json
import os
import subprocess
import sys

import pytest

import facemetric

RELEASE = "5d211d0"

PROGRAM = """
import sys, facemetric
assert not hasattr(facemetric.Model, "embed_faces")
gallery = facemetric.Gallery(facemetric.train(sys.argv[1], preset="rbm-paper", face_size=32))
gallery.enroll_folder(sys.argv[1])
print(gallery.match(sys.argv[2], rate=facemetric.CLOSED_SET).identity)
"""


@pytest.fixture(scope="module")
def sources(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    words = ["git", "-C", root, "archive", RELEASE, "include", "examples/cli", "bindings"]
    archive = subprocess.run(words, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("this checkout has no history")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture(scope="module")
def old_command(sources, build, run):
    cli, library = sources / "examples" / "cli", build / "lib"
    flags = run("pkg-config", "--cflags", "--libs", "openblas", "libpng").split()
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
    answer = run(sys.executable, "-c", PROGRAM, drawn.folder, photos[7], env=environment)
    assert answer.strip() == labels[7]
