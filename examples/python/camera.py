"""Greets the people who step before a camera, once each. It needs `pip install opencv-python`."""

import argparse
import contextlib

import cv2

import facemetric

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("gallery", help="one named *.db can be changed while this runs")
parser.add_argument("source", nargs="?", default="0", help="a camera's number, or a video file")
parser.add_argument("--no-liveness", action="store_true", help="greet photos of people too")
given = parser.parse_args()

try:
    visit = facemetric.Visit(facemetric.Gallery.load(given.gallery), live=not given.no_liveness)
except facemetric.UnsupportedError as error:
    parser.error(f"{error}. With --no-liveness this runs without the check")
except facemetric.Error as error:
    parser.error(str(error))
camera = cv2.VideoCapture(int(given.source) if given.source.isdigit() else given.source)
if not camera.isOpened():
    parser.error(f"cannot read the camera or video {given.source}")


def announce(visitors: list[facemetric.Visitor]) -> None:
    for visitor in visitors:
        if not visitor.just_decided:
            continue
        if visitor.identity:
            print(f"hello {visitor.identity}", flush=True)
        else:
            print(
                f"refused: {visitor.outcome}" if visitor.refused else "a stranger has left",
                flush=True,
            )


with contextlib.suppress(KeyboardInterrupt):
    while (frame := camera.read()[1]) is not None:
        announce(visit.add_frame(facemetric.Image(frame, "bgr")))
announce(visit.end())
