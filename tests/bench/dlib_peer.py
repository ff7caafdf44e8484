"""Runs dlib from photo to template, in an interpreter that has dlib.

    dlib_peer.py UPSAMPLINGS PHOTO...
    dlib_peer.py --crops FOLDER PHOTO...
    dlib_peer.py --groups PHOTO...
    dlib_peer.py --templates FILE.npy PHOTO...

For each line on standard input it embeds the named photos once, and answers with a line.
The landmarks are dlib's five, its faster set. With --crops, it writes the aligned crops and
their templates to the folder. With --groups, it prints the group of each photo's largest face,
or 0, by Chinese whispers at the threshold of dlib's own example. With --templates, it writes that
face's template, or NaN.
"""

import sys
from importlib.util import find_spec
from pathlib import Path

import dlib
import numpy as np


def main() -> None:
    # Importing the package of weights would need pkg_resources.
    package = find_spec("face_recognition_models")
    if package is None or package.origin is None:
        sys.exit("install face_recognition_models from conda-forge")
    models = Path(package.origin).parent / "models"
    detect = dlib.get_frontal_face_detector()
    locate = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
    network = dlib.face_recognition_model_v1(
        str(models / "dlib_face_recognition_resnet_model_v1.dat")
    )
    if sys.argv[1] == "--crops":
        crops = [
            dlib.get_face_chip(photo, locate(photo, box))
            for photo in map(dlib.load_rgb_image, sys.argv[3:])
            for box in detect(photo, 1)
        ]
        np.save(Path(sys.argv[2], "crops.npy"), crops)
        np.save(Path(sys.argv[2], "templates.npy"), network.compute_face_descriptor(crops))
        return

    def largest_faces(paths: list[str]) -> dict[int, object]:
        return {
            place: network.compute_face_descriptor(photo, locate(photo, box))
            for place, photo in enumerate(map(dlib.load_rgb_image, paths))
            for box in sorted(detect(photo, 1), key=lambda box: box.area())[-1:]
        }

    if sys.argv[1] == "--templates":
        rows = np.full((len(sys.argv) - 3, 128), np.nan, np.float32)
        for place, template in largest_faces(sys.argv[3:]).items():
            rows[place] = template
        np.save(sys.argv[2], rows)
        return
    if sys.argv[1] == "--groups":
        templates = largest_faces(sys.argv[2:])
        found = dlib.chinese_whispers_clustering([*templates.values()], 0.5)
        groups = dict(zip(templates, found, strict=True))
        print(*(groups.get(place, -1) + 1 for place in range(len(sys.argv) - 2)))
        return
    photos = [dlib.load_rgb_image(path) for path in sys.argv[2:]]
    for _ in sys.stdin:
        for photo in photos:
            for box in sorted(detect(photo, int(sys.argv[1])), key=lambda box: box.area())[-1:]:
                network.compute_face_descriptor(photo, locate(photo, box))
        print("done", flush=True)


if __name__ == "__main__":
    main()
