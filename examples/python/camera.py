"""Greets the people who step before a camera, once each. It needs `pip install opencv-python`."""

import argparse

import cv2

import facemetric

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("gallery", help="one named *.db can be changed while this runs")
parser.add_argument("source", nargs="?", default="0", help="a camera's number, or a video file")
given = parser.parse_args()

try:
    visit = facemetric.Visit(facemetric.Gallery.load(given.gallery))
except facemetric.Error as error:
    parser.error(str(error))
camera = cv2.VideoCapture(int(given.source) if given.source.isdigit() else given.source)
if not camera.isOpened():
    parser.error(f"cannot read the camera or video {given.source}")

while (frame := camera.read()[1]) is not None:
    for visitor in visit.add_frame(facemetric.Image(frame, "bgr")):
        if visitor.just_decided:
            print(f"hello {visitor.identity}" if visitor.identity else "a stranger has left")
