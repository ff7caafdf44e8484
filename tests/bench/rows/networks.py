"""From a JPEG file to templates, with YuNet and MobileFaceNet on both sides."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

import facemetric
from harness import FACES, Row, median_times
from opencv_peer import Peer
from rates import sets

BACKGROUNDS = "Dragonfly", "picosdeeuropa", "seeding", "sunset"
SMALLEST, LFW_FACE = 40, 100  # pixels from brows to chin
PORTRAIT = [(700, 1100, 500)]  # the side of a face, and where its photo begins
GROUP = [
    (side, 20 + 790 * (index % 5), 300 + 1300 * (index // 5))
    for index, side in enumerate([300, 250, 200, 160, 130, 100, 80, 60, 50, 40])
]


def camera_photos(folder: Path, name: str, places: list[tuple[int, int, int]]) -> list[Path]:
    """Photographs of 4000 x 3000 with LFW's photos set into them, and a sensor's noise over all."""
    people = iter(sorted((FACES / "lfw-photos").glob("*/*"))[::17])
    paths = [folder / f"{name}-{background}.jpg" for background in BACKGROUNDS]
    for background, path in zip(BACKGROUNDS, paths, strict=True):
        scene = cv2.imread(str(next(Path("/usr/share/backgrounds").glob(f"{background}_by_*"))))
        scene = cv2.resize(scene, (4000, 3000))
        for side, left, top in places:
            zoom = side / LFW_FACE
            person = cv2.resize(cv2.imread(str(next(people))), None, fx=zoom, fy=zoom)
            scene[top : top + len(person), left : left + len(person)] = person
        noisy = scene + np.random.default_rng(0).normal(0, 2, (3000, 4000, 1))
        cv2.imwrite(str(path), noisy.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 92])
    return paths


def row(work: str, peer: str, photos: list[Path], *sides: Callable[[Path], object]) -> Row:
    times = median_times(*(lambda side=side: [*map(side, photos)] for side in sides))
    return Row(work, peer, *(time / len(photos) for time in times))


def one_face(work: str, photos: list[Path], peer: Peer) -> Row:
    model = sets.mobilefacenet()
    if min(np.dot(model.embed(photo), peer.template(photo)) for photo in photos) < 0.8:
        raise RuntimeError("the peer has embedded another face")
    return row(work, "OpenCV and ONNX Runtime", photos, model.embed, peer.template)


def crowd(path: Path) -> NDArray[np.float32]:
    """Writes a sheet of FairFace's faces at the least size that we seek. Returns their centres."""
    sheet, centres = np.full((3000, 4000, 3), 128, np.uint8), []
    for index, photo in enumerate(sorted((FACES / "fairface" / "02").iterdir())[:300]):
        for face in sets.mobilefacenet().detect(photo, quality=False)[:1]:
            zoom, (left, top) = SMALLEST / face.box.width, 190 * np.array(divmod(index, 15))
            small = cv2.resize(cv2.imread(str(photo)), None, None, zoom, zoom, cv2.INTER_AREA)
            if len(small) < 190:
                sheet[top : top + len(small), left : left + len(small)] = small
                centres.append(zoom * middle(face) + (left, top))
    cv2.imwrite(str(path), sheet)
    return np.array(centres)


def middle(face: facemetric.Face) -> NDArray[np.float32]:
    return np.array(face.box[:2]) + face.box.width / 2


def matching_scale(sheet: Path, peer: Peer) -> tuple[float, float]:
    """The least scale at which the peer finds as many of the smallest faces, and our share."""
    centres, picture = crowd(sheet), cv2.imread(str(sheet))

    def share(found: list[NDArray[np.float32]]) -> float:
        gaps = np.linalg.norm(centres[:, None] - np.reshape(found, (-1, 2)), axis=2)
        return float(np.mean((gaps < SMALLEST / 2).any(1)))

    ours = share([*map(middle, sets.mobilefacenet().detect(sheet, quality=False))])
    for scale in np.arange(0.25, 1, 0.05):
        if share([points.mean(0) for points in peer.find(picture, scale)]) >= ours:
            break
    return scale, ours


def all_faces(folder: Path, peer: Peer) -> Iterator[Row]:
    """The peer seeks no turned faces, which we do unless we are told not to."""
    scale, share = matching_scale(folder / "crowd.png", peer)
    name = f"The same, at the scale ({scale:.2f}) that also finds {share:.0%} of the smallest"
    photos, theirs = camera_photos(folder, "group", GROUP), partial(peer.templates, scale=scale)
    ours = sets.mobilefacenet().embed_faces
    upright = partial(ours, detect_angles="upright")
    yield row("All faces of 12 megapixels, upright", name, photos, upright, theirs)
    yield row("The same, with turned faces too", "The same", photos, ours, theirs)


def rows() -> Iterator[Row]:
    peer = Peer()
    frames = sorted((FACES / "nuaa" / "live").glob("*/*/*"))[::3]
    yield one_face("640 x 480 to template, with networks", frames, peer)
    with tempfile.TemporaryDirectory() as scratch:
        portraits = camera_photos(Path(scratch), "portrait", PORTRAIT)
        yield one_face("12 megapixels to template", portraits, peer)
        yield from all_faces(Path(scratch), peer)
