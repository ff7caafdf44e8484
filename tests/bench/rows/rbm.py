"""The `rbm` preset against OpenCV's recognisers, and an epoch against scikit-learn's RBM."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import BernoulliRBM

import facemetric
from harness import FACES, Row, median_times

Picture = NDArray[np.uint8]


def yale_split() -> tuple[list[Picture], list[int], list[Picture]]:
    """Every third picture of each person trains. A few others are the probes."""
    pictures, people, probes = [], [], []
    for person, folder in enumerate(sorted(p for p in (FACES / "yale-b").iterdir() if p.is_dir())):
        files = sorted(folder.iterdir())
        pictures += [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in files[::3]]
        people += [person] * len(files[::3])
        probes.append(cv2.imread(str(files[1]), cv2.IMREAD_GRAYSCALE))
    return pictures, people, probes


def halved(pictures: list[Picture]) -> list[Picture]:
    return [
        cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for each in pictures
    ]


def recognition() -> Iterator[Row]:
    """We take the pictures as they are. OpenCV gets them at half size, which is faster for it."""
    pictures, people, probes = yale_split()
    small, small_probes, labels = halved(pictures), halved(probes), list(map(str, people))
    models = []
    ours, theirs = median_times(
        lambda: models.append(facemetric.train(pictures, labels, threads=1)),
        lambda: cv2.face.FisherFaceRecognizer_create().train(small, np.array(people)),
        rounds=3,
    )
    yield Row(f"Train `rbm` on {len(pictures)} Yale B photos", "OpenCV Fisherfaces", ours, theirs)

    gallery = facemetric.Gallery(models[0])
    for picture, label in zip(pictures, labels, strict=True):
        gallery.enroll(picture, label)
    lbph = cv2.face.LBPHFaceRecognizer_create()
    lbph.train(small, np.array(people))
    times = median_times(
        lambda: [gallery.match(probe, rate=facemetric.CLOSED_SET) for probe in probes],
        lambda: [lbph.predict(probe) for probe in small_probes],
        rounds=5,
    )
    ours, theirs = (time / len(probes) for time in times)
    yield Row("Match one photo against them", "OpenCV LBPH", ours, theirs)


def epochs() -> Iterator[Row]:
    """Each side's time for no epochs is taken from its time for many."""
    samples, visible, hidden, count = 826, 250, 500, 30
    vectors = np.random.default_rng(0).random((samples, visible))

    def our_training(epoch_count: int) -> facemetric.Trainer:
        trainer = facemetric.Trainer(
            "rbm-paper", reduce="none", rbm_hidden=hidden, rbm_epochs=epoch_count, validation=0
        )
        trainer.add_vectors(vectors, [str(row // 20) for row in range(samples)])
        return trainer

    peer = BernoulliRBM(n_components=hidden, batch_size=100, n_iter=count, random_state=0)
    idle_peer = BernoulliRBM(n_components=hidden, batch_size=100, n_iter=0, random_state=0)
    singles = vectors.astype(np.float32)
    ours, our_rest, theirs, their_rest = median_times(
        our_training(count).train,
        our_training(0).train,
        lambda: peer.fit(singles),
        lambda: idle_peer.fit(singles),
        rounds=5,
    )
    work = f"An RBM epoch with the penalty, {samples} x {visible} x {hidden}"
    times = (ours - our_rest) / count, (theirs - their_rest) / count
    yield Row(work, "scikit-learn BernoulliRBM, float32", *times)


def rows() -> Iterator[Row]:
    cv2.setNumThreads(1)
    yield from recognition()
    yield from epochs()
