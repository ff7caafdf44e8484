"""Measures the face finder, and OpenCV's Haar cascade on the same pictures.

The face-free photographs are those of Debian's lomiri-wallpapers-16.04 and lomiri-wallpapers-20.04,
which take no part in training.
"""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

import facemetric
from harness import FACES

Picture = NDArray[np.uint8]
Points = NDArray[np.float64]
Detector = Callable[[Picture], list[facemetric.Box]]

SMALLEST = 40
HAAR = "/usr/share/opencv4/haarcascades/haarcascade_frontalface_default.xml"
FACE_FREE = [
    "aitzgorri",
    "analogpattern",
    "Bridge",
    "Dragonfly",
    "free",
    "friends",
    "greentock",
    "Infinite-Sea",
    "Kleiber",
    "life",
    "picosdeeuropa",
    "Picture_0B",
    "Picture_1A",
    "seeding",
    "sunset",
    "Wine",
]


def haar_detector() -> Detector:
    """OpenCV's default cascade with its default settings, but for the smallest face."""
    cascade = cv2.CascadeClassifier(HAAR)
    return lambda picture: [
        facemetric.Box(*box) for box in cascade.detectMultiScale(picture, minSize=(SMALLEST,) * 2)
    ]


def read(path: Path) -> Picture:
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def scaled(picture: Picture, factor: float) -> Picture:
    return cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def face_free_photographs() -> list[Picture]:
    """Each scaled to one megapixel."""
    folder = Path("/usr/share/backgrounds")
    pictures = (read(next(folder.glob(f"{name}_by_*.jpg"))) for name in FACE_FREE)
    return [scaled(picture, (1e6 / picture.size) ** 0.5) for picture in pictures]


def labelled_photos() -> list[tuple[Picture, Points]]:
    with (FACES / "lfw-photos-landmarks.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    return [
        (read(FACES / "lfw-photos" / name), np.array(values, float).reshape(5, 2))
        for name, *values in rows
    ]


def fairface_by_race() -> dict[str, list[Path]]:
    """Of folder 00, which is unselected, and which the finder has not learned from."""
    groups = defaultdict(list)
    with (FACES / "fairface-labels.csv").open() as file:
        for row in csv.DictReader(file):
            if row["file"].startswith("00/"):
                groups[row["race"]].append(FACES / "fairface" / row["file"])
    return dict(sorted(groups.items()))


def frames(box: facemetric.Box, points: Points) -> bool:
    """Whether the box holds all five points, and is at most 3.5 times as wide as they are tall."""
    inside = (points >= (box.x, box.y)) & (points <= (box.x + box.width, box.y + box.height))
    return bool(inside.all() and box.width <= 3.5 * np.ptp(points[:, 1]))


def five_points(face: facemetric.Face) -> Points:
    def eye(side: str) -> Points:
        corners = ("outer", "inner", "top", "bottom")
        return np.mean([face.landmarks[f"{side}_eye_{corner}"] for corner in corners], axis=0)

    rest = [face.landmarks[name] for name in ("nose_tip", "mouth_right", "mouth_left")]
    return np.array([eye("right"), eye("left"), *rest])


def turned(picture: Picture, points: Points, degrees: float) -> tuple[Picture, Points]:
    """Rolled until the line of the eyes has this slope."""
    across, down = points[1] - points[0]
    turn = cv2.getRotationMatrix2D((125, 125), np.degrees(np.arctan2(down, across)) - degrees, 1)
    return cv2.warpAffine(picture, turn, picture.shape[::-1]), points @ turn[:, :2].T + turn[:, 2]


def print_row(title: str, cells: Iterable[str]) -> None:
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def report_detection(detectors: list[Detector], photos: list[tuple[Picture, Points]]) -> None:
    variants = {
        "LFW photos": photos,
        "rolled by 20 degrees": [turned(*photo, 20 * (-1) ** i) for i, photo in enumerate(photos)],
        "at 0.4 of their size": [(scaled(photo, 0.4), points * 0.4) for photo, points in photos],
    }
    for title, variant in variants.items():
        found = (
            [any(frames(box, points) for box in detect(photo)) for photo, points in variant]
            for detect in detectors
        )
        print_row(title, (f"{np.mean(hits):.1%}" for hits in found))
    for name in ("orl", "yale-b"):
        crops = [read(path) for path in sorted((FACES / name).glob("*/*"))]
        found = ([bool(detect(crop)) for crop in crops] for detect in detectors)
        print_row(name, (f"{np.mean(hits):.1%}" for hits in found))
    for title, paths in fairface_by_race().items():
        found = ([bool(detect(read(path))) for path in paths] for detect in detectors)
        print_row(f"FairFace, {title}", (f"{np.mean(hits):.1%}" for hits in found))
    empty = face_free_photographs()
    counts = (sum(len(detect(picture)) for picture in empty) for detect in detectors)
    print_row(f"false faces in {len(empty)} photographs", map(str, counts))


def report_landmarks(model: facemetric.Model, photos: list[tuple[Picture, Points]]) -> None:
    errors = []
    for photo, points in photos:
        faces = [face for face in model.detect(photo, quality=False) if frames(face.box, points)]
        if faces:
            distances = np.linalg.norm(five_points(faces[0]) - points, axis=1)
            errors.append(distances / np.linalg.norm(points[1] - points[0]))
    each = ", ".join(f"{error:.1%}" for error in np.mean(errors, axis=0))
    print(
        f"\nFive points of {len(errors)} faces: {np.mean(errors):.2%} of the eye distance ({each})"
    )


def main() -> None:
    cv2.setNumThreads(1)
    model = facemetric.Model.builtin()
    photos = labelled_photos()
    print("| Found | facemetric | OpenCV Haar |\n|---|---|---|")
    report_detection(
        [
            lambda picture: [
                face.box for face in model.detect(picture, quality=False, detect_angles="auto")
            ],
            haar_detector(),
        ],
        photos,
    )
    report_landmarks(model, photos)


if __name__ == "__main__":
    main()
