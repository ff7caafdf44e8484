"""Finding faces, and from a decoded photo to its template. Each side looks from 40 pixels."""

import ctypes
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

import facemetric
from finder_accuracy import face_free_photographs, read
from harness import BUILD, FACES, ROOT, Row, dlib_python, median_times, release_library
from rates import sets

YUNET = FACES.parent / "networks" / "yunet_n_dynamic.onnx"
SURE_SCORE = 7


def row(work: str, peer: str, count: int, *sides: Callable[[], object]) -> Row:
    return Row(work, peer, *(time / count for time in median_times(*sides, rounds=15)))


def session(network: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(network, options)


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
    yield row("The same, doubtful frames also turned", name, len(frames), ours("auto"), peers[name])


def embedding(path: Path, photos: list[Path]) -> Callable[[], None]:
    """By the C calls, so that two releases can be loaded side by side."""
    library, model = ctypes.CDLL(str(path)), ctypes.c_void_p()
    library.fm_model_load_builtin(ctypes.byref(model))
    images, values = [ctypes.c_void_p() for _ in photos], (ctypes.c_float * 320)()
    for photo, image in zip(photos, images, strict=True):
        library.fm_image_load(bytes(photo), None, ctypes.byref(image))

    def work() -> None:
        for image in images:
            if library.fm_model_embed(model, image, values, ctypes.c_size_t(len(values))):
                raise RuntimeError("fm_model_embed failed")

    return work


def stored_network(model: Path) -> bytes:
    _, rest = model.read_bytes().split(b"\x0c\0\0\0network.onnx\0", 1)
    return rest[8 : 8 + struct.unpack_from("<Q", rest)[0]]


def templates(photos: list[Path]) -> Iterator[Row]:
    count, images = len(photos), [*map(facemetric.Image, photos)]
    library = BUILD / "lib" / "libfacemetric.so"
    builtin = embedding(library, photos)
    # Only a photo with no sure face is also searched turned, which release 1.0 never did.
    sure = [each for each in photos if sets.builtin().detect(each)[0].score >= SURE_SCORE]

    def network() -> object:
        return [*map(sets.network().embed, images)]

    # dlib's detector sees faces from 80 pixels, so it enlarges the photo once.
    command = [dlib_python(), ROOT / "tests" / "bench" / "dlib_peer.py", "1", *photos]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, env={"OPENBLAS_NUM_THREADS": "1"}, **pipes) as peer:

        def dlib() -> None:
            if not (peer.stdin.write(b"\n") and peer.stdout.readline()):
                raise RuntimeError("dlib failed")

        yield row("Photo to template, built in", "dlib", count, builtin, dlib)
        yield row("The same", "Release 1.0", count, builtin, embedding(release_library(), photos))
        sides = embedding(library, sure), embedding(release_library(), sure)
        yield row(f"The same, the {len(sure)} with a sure face", "Release 1.0", len(sure), *sides)
        yield row("Photo to template, network", "dlib", count, network, dlib)
    finder = bare(YUNET.read_bytes(), 256, 256, count)
    recogniser = bare(stored_network(sets.network_file()), 150, 150, count)
    yield row(
        "The same", "Its two networks, bare", count, network, lambda: (finder(), recogniser())
    )


def rows() -> Iterator[Row]:
    cv2.setNumThreads(1)
    photos = sorted((FACES / "lfw-photos").glob("*/*"))[::36]
    yield from detection(photos)
    yield from templates(photos)
