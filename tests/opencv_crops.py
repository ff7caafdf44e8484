"""An ArcFace network as its publisher runs it: ONNX Runtime on crops that OpenCV has warped."""

import cv2
import numpy as np
import onnxruntime

POINTS = [(38.29, 51.70), (73.53, 51.50), (56.03, 71.74), (41.55, 92.37), (70.73, 92.20)]
NAMES = "right_eye", "left_eye", "nose_tip", "mouth_right", "mouth_left"


def key_point(face, name):
    """An eye is the mean of its four landmarks."""
    return np.mean([point for key, point in face.landmarks.items() if key.startswith(name)], 0)


def similarity(points):
    """The least-squares one that takes these to POINTS, worked out on complex numbers."""
    source, target = (np.array(each) @ [1, 1j] for each in (points, POINTS))
    turn, shift = np.polyfit(source, target, 1)
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def cosines(model, network, photos):
    """For each photo, between the model's template and theirs, from the same five points."""
    session = onnxruntime.InferenceSession(str(network))
    for photo in photos:
        face, ours = model.embed_faces(photo)[0]
        warp = similarity([key_point(face, name) for name in NAMES])
        crop = cv2.warpAffine(cv2.imread(str(photo)), warp, (112, 112))
        blob = cv2.dnn.blobFromImage(crop, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
        theirs = session.run(None, {session.get_inputs()[0].name: blob})[0].ravel()
        yield ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs)
