"""A build without training and without any optional library."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def terminal(installed_bare):
    return Path(shutil.which("facemetric", path=installed_bare["PATH"]))


def test_it_links_no_openblas(run, terminal):
    libraries = run("ldd", terminal)
    assert "libjpeg" in libraries
    assert not any(name in libraries for name in ("blas", "gfortran"))
    assert "openblas" not in next(terminal.parents[1].rglob("facemetric.pc")).read_text()


def test_it_gives_the_full_builds_answers(
    run, terminal, command, drawn, calibrated_model, tmp_path
):
    calibrated_model.save(tmp_path / "m.fmm")
    run(terminal, "enroll", "-m", "m.fmm", "-g", "g.fmg", drawn.folder, cwd=tmp_path)
    photos = list(drawn.probes.values())
    for words in (
        ["match", "-g", "g.fmg", *photos],
        ["cluster", "-g", "g.fmg", *photos],
        ["verify", "-m", "m.fmm", photos[0], photos[0]],
    ):
        assert run(terminal, *words, cwd=tmp_path) == run(command, *words, cwd=tmp_path)


def test_what_is_left_out_is_named(root, run, terminal, drawn, tmp_path):
    def complaint(*words):
        return run("sh", "-c", '"$@" 2>&1', "-", terminal, *words, cwd=tmp_path, status=2)

    pictures = root / "tests" / "fuzz" / "corpus" / "picture"
    assert "-Dtraining=false" in complaint("train", drawn.folder, "-o", "m.fmm")
    assert "libwebp-dev" in complaint("detect", pictures / "lossy.webp")
    assert "libheif-dev" in complaint("detect", pictures / "small.heic")
    assert "libtiff-dev" in complaint("detect", pictures / "lzw.tif")
    (tmp_path / "g.db").write_bytes(b"SQLite format 3\0")
    assert "libsqlite3-dev" in complaint("info", "g.db")
