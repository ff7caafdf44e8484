"""Finding faces against OpenCV's Haar cascade, and photo to template against dlib.

dlib comes from conda-forge and runs in its own interpreter, which DLIB_PYTHON names:

    micromamba create -p DIR -c conda-forge 'dlib=*=cpu*' face_recognition_models numpy
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2

import facemetric
from finder_accuracy import face_free_photographs, haar_detector, read
from harness import FACES, ROOT, Row, median_times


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


def embedding(
    model: facemetric.Model, photos: list[Path], interpreter: str, upsamplings: int
) -> Row:
    """Both start from decoded pixels. dlib sees faces from 80 px, or from 40 if it upsamples."""
    images = [facemetric.Image(photo) for photo in photos]
    command = [interpreter, str(ROOT / "tests" / "bench" / "dlib_peer.py")]
    command += map(str, [upsamplings, *photos])
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as peer:

        def run_peer() -> None:
            if not (
                peer.stdin and peer.stdout and peer.stdin.write(b"\n") and peer.stdout.readline()
            ):
                raise RuntimeError(f"dlib failed in {interpreter}")

        run_peer()
        times = median_times(lambda: [model.embed(image) for image in images], run_peer)
    ours, theirs = (time / len(photos) for time in times)
    peer_name = f"dlib, faces from {80 >> upsamplings} px"
    return Row("250x250 photo to template, faces from 40 px", peer_name, ours, theirs, 10)


def rows() -> Iterator[Row]:
    cv2.setNumThreads(1)
    model = facemetric.Model.builtin()
    photos = sorted((FACES / "lfw-photos").glob("*/*"))[::36]
    yield detection(model, photos)
    if interpreter := os.environ.get("DLIB_PYTHON"):
        for upsamplings in (1, 0):
            yield embedding(model, photos, interpreter, upsamplings)
    else:
        print("skipped dlib: set DLIB_PYTHON, as rows/faces.py explains", file=sys.stderr)
