"""The faces that the detector finds."""

from typing import NamedTuple

from . import _abi, _arrays
from ._arrays import Buffer
from ._calls import call, invoke, known, texts
from .image import landmark_names


class Box(NamedTuple):
    """In pixels of the upright picture. It may reach outside it."""

    x: float
    y: float
    width: float
    height: float


class _Detection(NamedTuple):
    box: Box
    score: float
    landmarks: dict[str, tuple[float, float]]


class Face(_Detection):
    """A face. It unpacks as `box, score, landmarks`; the score is higher where the finder is surer.

    `quality` runs from 0 to 1, and is None where it was not measured. `flaws` says what to do
    better, such as "too dark". `yaw` is positive where the nose points to the picture's right and
    `roll` is clockwise, both in degrees. `liveness` runs from 0 to 1, and `live` is the verdict on
    it. Both are None without a liveness check, and where the face cannot be judged.
    """

    quality: float | None = None
    flaws: tuple[str, ...] = ()
    yaw: float = 0
    roll: float = 0
    liveness: float | None = None
    live: bool | None = None

    def __repr__(self) -> str:
        more = "".join(f", {name}={value!r}" for name, value in vars(self).items())
        return f"{super().__repr__()[:-1]}{more})"


def _read_face(faces: object, index: int) -> Face:
    box = Buffer.zeros(_arrays.FLOAT, len(Box._fields))
    points = Buffer.zeros(_arrays.FLOAT, 2 * _abi.LANDMARK_COUNT)
    call("fm_faces_box", faces, index, box, len(box))
    call("fm_faces_landmarks", faces, index, points, len(points))
    places = zip(points.values[0::2], points.values[1::2], strict=True)
    landmarks = dict(zip(landmark_names(), places, strict=True))
    face = Face(Box(*box.values), invoke("fm_faces_score", faces, index), landmarks)
    face.quality = known(invoke("fm_faces_quality", faces, index))
    face.flaws = tuple(texts("fm_faces_flaw", faces, index))
    face.yaw = invoke("fm_faces_yaw", faces, index)
    face.roll = invoke("fm_faces_roll", faces, index)
    face.liveness = known(invoke("fm_faces_liveness_score", faces, index))
    face.live = None if face.liveness is None else bool(invoke("fm_faces_live", faces, index))
    return face


def read_faces(faces: object) -> list[Face]:
    """Copies an fm_faces_t, which may be NULL."""
    return [_read_face(faces, index) for index in range(invoke("fm_faces_count", faces))]
