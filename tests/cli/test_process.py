"""Ctrl-C, progress, a full disk, and memory."""

import os
import pty
import resource
import signal
import subprocess
import time

from PIL import Image


def test_ctrl_c_ends_training_which_shows_the_time_left(command, small, faces, tmp_path):
    (tmp_path / "m").write_text("earlier")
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
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_ctrl_c_leaves_no_unfinished_file(command, model, faces, tmp_path):
    (tmp_path / "out.npy").write_text("earlier")
    (tmp_path / "list").write_text(f"{faces}\n" * 200)
    words = [command, "embed", "-m", model, "-o", "out.npy", "--files-from", "list"]
    with subprocess.Popen(words, cwd=tmp_path) as process:
        while process.poll() is None and not list(tmp_path.glob("*.part")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
    assert sorted(path.name for path in tmp_path.iterdir()) == ["list", "out.npy"]
    assert (tmp_path / "out.npy").read_text() == "earlier"


def test_failed_write_keeps_the_earlier_file(cli, model, faces, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    out = tmp_path / "out.npy"
    out.write_text("earlier")
    result = cli("embed", "-m", model, "-o", out, faces, status=2, preexec_fn=limit_file_size)
    assert "cannot write" in result.errors
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_output_keeps_links_and_permissions(cli, model, strangers, tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link").symlink_to("real")
    cli("embed", "-m", model, "-o", tmp_path / "link", strangers)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "real").read_bytes().startswith(b"\x93NUMPY")


def test_memory_does_not_grow_with_the_pictures(command, small, faces, tmp_path):
    for name in ("person01", "person02"):
        Image.open(faces / name / "01.pgm").resize((2000, 2500)).save(tmp_path / f"{name}.pgm")

    def peak_megabytes(count):
        rows = [f"person0{i % 2 + 1}.pgm,{i % 2}\n" for i in range(count)]
        (tmp_path / "list").write_text("".join(rows))
        words = [
            command,
            "train",
            "list",
            "-o",
            "m",
            "--set=threads=2",
            *small,
            "--set=metric=none",
        ]
        # AddressSanitizer would hold on to freed memory.
        environment = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=1"}
        with subprocess.Popen(words, cwd=tmp_path, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss / 1000

    assert peak_megabytes(64) < peak_megabytes(4) + 40, "60 more pictures have 300 MB of pixels"
