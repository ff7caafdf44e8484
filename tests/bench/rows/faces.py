"""Finding faces, and from a decoded photo to its template. Each side looks from 40 pixels."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

import facemetric
from finder_accuracy import face_free_photographs, read
from harness import FACES, ROOT, Row, dlib_python, median_times
from opencv_peer import YUNET, session
from rates import sets


def row(work: str, peer: str, count: int, *sides: Callable[[], object]) -> Row:
    return Row(work, peer, *(time / count for time in median_times(*sides, rounds=15)))


def bare(network: bytes, height: int, width: int, count: int) -> Callable[[], object]:
    """The network alone, with nothing before or after it."""
    runtime = session(network)
    pixels = np.random.default_rng(0).uniform(0, 255, (1, 3, height, width)).astype(np.float32)
    inputs = {runtime.get_inputs()[0].name: pixels}
    return lambda: [runtime.run(None, inputs) for _ in range(count)]


def opencv_yunet(height: int, width: int) -> cv2.FaceDetectorYN:
    """OpenCV reads no network of open size, so ONNX Runtime fixes that and folds its constants."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    for name, size in zip(
        session(YUNET.read_bytes()).get_inputs()[0].shape, (1, 3, height, width), strict=True
    ):
        options.add_free_dimension_override_by_name(str(name), size)
    with tempfile.NamedTemporaryFile(suffix=".onnx") as fixed:
        options.optimized_model_filepath = fixed.name
        onnxruntime.InferenceSession(YUNET.read_bytes(), options)
        return cv2.FaceDetectorYN.create(fixed.name, "", (width, height))


def detection(photos: list[Path]) -> Iterator[Row]:
    """Each frame is part of a photograph, with a photo of a person set into it."""
    large = (each for each in face_free_photographs() if np.all(each.shape >= np.array([580, 840])))
    frames = [picture[100:580, 200:840].copy() for picture in large]
    for frame, photo in zip(frames, photos, strict=False):
        frame[115:365, 195:445] = read(photo)
    images = [*map(facemetric.Image, frames)]
    coloured = [cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) for frame in frames]
    model, opencv = sets.builtin(), opencv_yunet(480, 640)
    if opencv.detect(coloured[0])[1] is None:
        raise RuntimeError("OpenCV's YuNet finds no face")
    peers = {
        "YuNet in OpenCV": lambda: [*map(opencv.detect, coloured)],
        "YuNet in ONNX Runtime": bare(YUNET.read_bytes(), 480, 640, len(frames)),
    }

    def ours(angles: str) -> Callable[[], object]:
        return lambda: [model.detect(each, quality=False, detect_angles=angles) for each in images]

    for name, peer in peers.items():
        yield row("Detection in 640 x 480, upright", name, len(frames), ours("upright"), peer)
    name = "YuNet in OpenCV"
    yield row("The same, with turned faces too", name, len(frames), ours("auto"), peers[name])


def templates(photos: list[Path]) -> Iterator[Row]:
    images = [*map(facemetric.Image, photos)]

    def ours(model: facemetric.Model) -> Callable[[], object]:
        return lambda: [*map(model.embed, images)]

    # dlib's detector sees faces from 80 pixels, so it enlarges the photo once.
    command = [dlib_python(), ROOT / "tests" / "bench" / "dlib_peer.py", "1", *photos]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, env={"OPENBLAS_NUM_THREADS": "1"}, **pipes) as peer:

        def dlib() -> None:
            if not (peer.stdin.write(b"\n") and peer.stdout.readline()):
                raise RuntimeError("dlib failed")

        for title, model in ("built in", sets.builtin()), ("dlib's network", sets.network()):
            yield row(f"Photo to template, {title}", "dlib", len(photos), ours(model), dlib)


def rows() -> Iterator[Row]:
    cv2.setNumThreads(1)
    photos = sorted((FACES / "lfw-photos").glob("*/*"))[::36]
    yield from detection(photos)
    yield from templates(photos)
