"""The faces that the detector finds."""

from typing import NamedTuple

from . import _abi, _arrays
from ._arrays import Buffer
from ._calls import call, invoke
from .image import landmark_names


class Box(NamedTuple):
    """In pixels of the upright picture. It may reach outside it."""

    x: float
    y: float
    width: float
    height: float


class Face(NamedTuple):
    """A face. `score` is higher where the detector is surer, and is not a probability."""

    box: Box
    score: float
    landmarks: dict[str, tuple[float, float]]


def _read_face(faces: object, index: int) -> Face:
    box = Buffer.zeros(_arrays.FLOAT, len(Box._fields))
    points = Buffer.zeros(_arrays.FLOAT, 2 * _abi.LANDMARK_COUNT)
    call("fm_faces_box", faces, index, box, len(box))
    call("fm_faces_landmarks", faces, index, points, len(points))
    places = zip(points.values[0::2], points.values[1::2], strict=True)
    landmarks = dict(zip(landmark_names(), places, strict=True))
    return Face(Box(*box.values), invoke("fm_faces_score", faces, index), landmarks)


def read_faces(faces: object) -> list[Face]:
    """Copies an fm_faces_t, which may be NULL."""
    return [_read_face(faces, index) for index in range(invoke("fm_faces_count", faces))]
