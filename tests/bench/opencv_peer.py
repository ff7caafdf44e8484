"""The usual way to run YuNet and an ArcFace network: OpenCV around ONNX Runtime, on one thread."""

from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from harness import FACES

YUNET = FACES.parent / "networks" / "yunet_n_dynamic.onnx"
MOBILEFACENET = FACES.parent / "networks" / "mobilefacenet.onnx"
STRIDES = 8, 16, 32
OUTPUTS = [f"{kind}_{stride}" for stride in STRIDES for kind in ("cls", "obj", "bbox", "kps")]
LEAST_CONFIDENCE, MOST_OVERLAP = 0.7, 0.3
CROP_POINTS = np.float32(
    [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]]
)

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]


def session(network: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(network, options)


def run(network: onnxruntime.InferenceSession, blob: Floats, names=None) -> list[Floats]:
    return network.run(names, {network.get_inputs()[0].name: blob})


class Peer:
    def __init__(self) -> None:
        cv2.setNumThreads(1)
        self.finder, self.recogniser = session(YUNET), session(MOBILEFACENET)

    def find(self, picture: Pixels, scale: float) -> list[Floats]:
        """Each face's five points in the picture, the largest face first."""
        small = picture if scale == 1 else cv2.resize(picture, None, fx=scale, fy=scale)
        below, beside = (-side % STRIDES[-1] for side in small.shape[:2])
        padded = cv2.copyMakeBorder(small, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        outputs = run(self.finder, cv2.dnn.blobFromImage(padded), OUTPUTS)
        boxes, scores, points = [], [], []
        for grid, stride in enumerate(STRIDES):
            cls, obj, bbox, kps = (each[0] for each in outputs[4 * grid : 4 * grid + 4])
            confidence = np.sqrt(cls.clip(0, 1) * obj.clip(0, 1))[:, 0]
            kept = np.flatnonzero(confidence >= LEAST_CONFIDENCE)
            cells = np.stack(np.divmod(kept, padded.shape[1] // stride)[::-1], axis=1)
            sides = np.exp(bbox[kept, 2:]) * stride
            boxes += np.hstack([(cells + bbox[kept, :2]) * stride - sides / 2, sides]).tolist()
            scores += confidence[kept].tolist()
            points += [*(kps[kept].reshape(-1, 5, 2) + cells[:, None]) * stride / scale]
        best = cv2.dnn.NMSBoxes(boxes, scores, LEAST_CONFIDENCE, MOST_OVERLAP)
        return [points[index] for index in sorted(best, key=lambda index: -boxes[index][2])]

    def embed(self, picture: Pixels, points: Floats) -> Floats:
        matrix, _ = cv2.estimateAffinePartial2D(points, CROP_POINTS, method=cv2.LMEDS)
        crop = cv2.warpAffine(picture, matrix, (112, 112))
        blob = cv2.dnn.blobFromImage(crop, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
        vector = run(self.recogniser, blob)[0][0]
        return vector / np.linalg.norm(vector)

    def template(self, photo: Path) -> Floats:
        """Of the largest face that is seen in 640 pixels."""
        picture = cv2.imread(str(photo))
        return self.embed(picture, self.find(picture, 640 / max(picture.shape))[0])

    def templates(self, photo: Path, scale: float) -> list[Floats]:
        picture = cv2.imread(str(photo))
        return [self.embed(picture, points) for points in self.find(picture, scale)]
