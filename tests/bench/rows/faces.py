"""Finding faces against OpenCV's Haar cascade, and photo to template against dlib."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import cv2

import facemetric
from finder_accuracy import face_free_photographs, haar_detector, read
from harness import FACES, ROOT, Row, dlib_python, median_times
from rates import sets


def detection(model: facemetric.Model, photos: list[Path]) -> Row:
    """Each frame is part of a photograph, with a photo of a person set into it."""
    frames = [picture[100:580, 200:840].copy() for picture in face_free_photographs()]
    for frame, photo in zip(frames, photos, strict=False):
        frame[115:365, 195:445] = read(photo)
    haar = haar_detector()
    times = median_times(
        lambda: [model.detect(frame, quality=False) for frame in frames],
        lambda: [haar(frame) for frame in frames],
        rounds=3,
    )
    ours, theirs = (time / len(frames) for time in times)
    return Row("Detect in a 640x480 frame, from 40 px", "OpenCV Haar", ours, theirs, 3)


def embedding(model: facemetric.Model, photos: list[Path], title: str, target: float) -> Row:
    """Both start from decoded pixels. dlib upsamples once, so as to see faces from 40 px too."""
    images = [facemetric.Image(photo) for photo in photos]
    command = [dlib_python(), ROOT / "tests" / "bench" / "dlib_peer.py", "1", *photos]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as peer:

        def run_peer() -> None:
            if not (
                peer.stdin and peer.stdout and peer.stdin.write(b"\n") and peer.stdout.readline()
            ):
                raise RuntimeError("dlib failed")

        run_peer()
        times = median_times(lambda: [model.embed(image) for image in images], run_peer)
    ours, theirs = (time / len(photos) for time in times)
    return Row(f"250x250 photo to template, {title}", "dlib", ours, theirs, target)


def rows() -> Iterator[Row]:
    cv2.setNumThreads(1)
    model = facemetric.Model.builtin()
    photos = sorted((FACES / "lfw-photos").glob("*/*"))[::36]
    yield detection(model, photos)
    yield embedding(model, photos, "built in", 10)
    yield embedding(sets.network(), photos, "network", 3)
