"""Greets the people who step before a camera, once each. It needs OpenCV, to read the frames.

python3 camera.py GALLERY [CAMERA_NUMBER | VIDEO_FILE]
"""

import sys

import cv2

import facemetric

source = sys.argv[2] if sys.argv[2:] else "0"
camera = cv2.VideoCapture(int(source) if source.isdigit() else source)
if not camera.isOpened():
    sys.exit(f"cannot read the camera or video {source}")

visit = facemetric.Visit(facemetric.Gallery.load(sys.argv[1]))
while (frame := camera.read()[1]) is not None:
    for visitor in visit.add_frame(facemetric.Image(frame, "bgr")):
        if visitor.just_decided and visitor.identity:
            print("hello", visitor.identity)
