"""Ctrl-C, progress, a full disk, and memory."""

import os
import pty
import resource
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image


def test_ctrl_c_ends_training_which_shows_the_time_left(command, small, model, faces, tmp_path):
    (tmp_path / "m").write_bytes(model.read_bytes())
    endless = ["--set=metric=rbm", "--set=rbm.epochs=1e6", "--set=rbm.early_stop=false"]
    ours, theirs = pty.openpty()
    words = [command, "train", faces, "-o", tmp_path / "m", "--threads=1", *small, *endless]
    with subprocess.Popen(words, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b" left" not in shown:
            shown += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
    os.close(ours)
    assert b"%" in shown
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [model.read_bytes()]


@pytest.fixture
def earlier(cli, model, faces, tmp_path):
    """The bytes of out.npy."""
    cli("embed", "-m", model, "-o", tmp_path / "out.npy", faces / "person01")
    return (tmp_path / "out.npy").read_bytes()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_early_end_leaves_no_unfinished_file(command, model, faces, tmp_path, earlier, ending):
    (tmp_path / "list").write_text(f"{faces}\n" * 200)
    words = [command, "embed", "-m", model, "-o", "out.npy", "--files-from", "list", "--json"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(ending)
        assert process.wait(timeout=60) == -ending
    assert sorted(path.name for path in tmp_path.iterdir()) == ["list", "out.npy"]
    assert (tmp_path / "out.npy").read_bytes() == earlier


def test_failed_write_keeps_the_earlier_file(cli, model, faces, tmp_path, earlier):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    out = tmp_path / "out.npy"
    result = cli("embed", "-m", model, "-o", out, faces, status=2, preexec_fn=limit_file_size)
    assert "cannot write" in result.errors
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]


def test_output_keeps_links_and_permissions(cli, model, strangers, tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link").symlink_to("real")
    cli("embed", "-m", model, "-o", tmp_path / "link", strangers)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "real").read_bytes().startswith(b"\x93NUMPY")


def test_new_templates_are_private_and_a_replaced_file_keeps_its_owner(
    cli, model, strangers, tmp_path
):
    words = "embed", "-m", model, "-o", (out := tmp_path / "out.npy"), strangers
    cli(*words)
    assert out.stat().st_mode & 0o777 == 0o600
    owners = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getgroups()[-1])
    os.chown(out, *owners)
    cli(*words)
    assert (out.stat().st_uid, out.stat().st_gid) == owners


def test_a_gallery_that_is_mounted_alone_says_why_it_is_not_saved(command, gallery):
    script = 'mount --bind "$1" "$1" && echo mounted && "$0" remove -g "$1" person01'
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, command, gallery]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if "mounted" not in done.stdout:
        pytest.skip("this machine allows no mounts")
    assert "mount its folder" in done.stderr


def peak_megabytes(words, folder):
    # AddressSanitizer would hold on to freed memory.
    environment = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=1"}
    with subprocess.Popen(
        ["time", "-f%M", "-o", "peak", *words], cwd=folder, env=environment
    ) as process:
        assert process.wait() == 0
    return int((folder / "peak").read_text()) / 1000


def test_identification_takes_no_table_of_all_probes_and_people(command, vector_model, tmp_path):
    def peak(people):
        np.save(tmp_path / "x.npy", np.random.default_rng(0).random((2 * people, 16), np.float32))
        (tmp_path / "labels").write_text("".join(f"p{row // 2}\n" for row in range(2 * people)))
        data = "x.npy", "--labels=labels", "--every=2"
        return peak_megabytes([command, "eval", "identify", "-m", vector_model, *data], tmp_path)

    assert peak(3000) < peak(300) + 30, "the table would have 72 MB"


def test_memory_does_not_grow_with_the_pictures(command, small, faces, tmp_path):
    for name in ("person01", "person02"):
        Image.open(faces / name / "01.pgm").resize((2000, 2500)).save(tmp_path / f"{name}.pgm")

    def peak(count):
        rows = [f"person0{i % 2 + 1}.pgm,{i % 2}\n" for i in range(count)]
        (tmp_path / "list").write_text("".join(rows))
        settings = "--set=threads=2", *small, "--set=metric=none"
        return peak_megabytes([command, "train", "list", "-o", "m", *settings], tmp_path)

    assert peak(64) < peak(4) + 40, "60 more pictures have 300 MB of pixels"
