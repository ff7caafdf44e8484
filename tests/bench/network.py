"""Measures dlib's network, as `fetch` makes it, and MobileFaceNet.

tests/bench/run network [PART]...        all parts, unless some are named

reference  their templates against dlib's own and ONNX Runtime's, for the same crops
fetch      the default fetch, from a mirror on loopback with MobileFaceNet in the place of SFace
accuracy   LFW and CFP
peer       dlib itself on CFP
training   every preset on top of the network and of vectors, against its input
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import facemetric
import mirror
from harness import FACES, ROOT, dlib_python, print_table
from rates import sets
from rates.searches import percent

PRESETS = {
    "rbm": {"preset": "rbm"},
    "linear": {"metric": "linear"},
    "isa": {"preset": "isa"},
    "rbm-paper": {"preset": "rbm-paper"},
    "isa-paper": {"preset": "isa-paper"},
}
MOST_LOSS = 0.015


def all_pairs(people: list[sets.Templates], others: list[sets.Templates] | None = None):
    """Among one set, or across two sets of the same people."""
    first, second = np.concatenate(people), np.concatenate(others or people)
    owners = [np.repeat(range(len(each)), [*map(len, each)]) for each in (people, others or people)]
    distances = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
    taken = np.ones(distances.shape, bool) if others else ~np.tri(len(first), dtype=bool)
    return facemetric.Roc(distances[taken], np.equal.outer(*owners)[taken])


def lfw_accuracy(model: facemetric.Model) -> float:
    """Ten folds, each at the best threshold of the others. A photo without a face is no match."""
    lines = (FACES / "lfw-protocol" / "pairs.txt").read_text().splitlines()[1:]
    rows = [line.split() for line in lines]
    same = np.array([len(row) == 3 for row in rows])
    sides = [(row[:2], [row[0], row[2]] if len(row) == 3 else row[2:]) for row in rows]
    paths = [FACES / f"lfw-a/{who}/{who}_{int(n):04}.jpg" for pair in sides for who, n in pair]
    distinct, places = np.unique(paths, return_inverse=True)
    templates = sets.central_faces(model, distinct)[places]
    distances = np.nan_to_num(((templates[0::2] - templates[1::2]) ** 2).sum(1), nan=np.inf)
    right = (distances <= np.unique(distances)[:-1, None]) == same
    folds = right.reshape(len(right), 10, -1).mean(2)
    return np.mean([folds[np.argmax(folds.sum(1) - folds[:, k]), k] for k in range(10)])


def accuracy() -> None:
    def row(title: str, model: facemetric.Model) -> list[str]:
        frontal = sets.embed(model, sets.photos_of("cfp-frontal"))
        photos = sets.photos_of("cfp-profile").values()
        profiles = [sets.found(model.embed_batch(own, on_error="warn")) for own in photos]
        strangers = all_pairs(frontal)
        return [
            title,
            percent(lfw_accuracy(model), digits=2) if title != "Built in" else "seen",
            percent(strangers.true_accept_rate(0.001)),
            percent(1 - strangers.eer),
            percent(sum(map(len, profiles)) / sum(map(len, photos))),
            percent(1 - all_pairs(frontal, profiles).eer),
        ]

    header = ["Model", "LFW", "CFP frontal, true accepts at 0.1%", "At the equal error rate"]
    header += ["Profiles found", "Frontal against those, at the equal error rate"]
    print_table(header, (row(*each) for each in sets.models().items()))


def reference() -> None:
    model = facemetric.Model.from_network(sets.network_file(), input="crop")
    photos = sorted((FACES / "cfp-frontal").glob("*/*"))[::20]
    with tempfile.TemporaryDirectory() as folder:
        command = [dlib_python(), ROOT / "tests" / "bench" / "dlib_peer.py", "--crops", folder]
        subprocess.run([*command, *photos], check=True)
        crops, theirs = (np.load(Path(folder, name)) for name in ("crops.npy", "templates.npy"))
    difference = np.abs(model.embed_batch(crops) - theirs).max()
    print(f"{len(crops)} crops: the largest difference from dlib's values is {difference:.1e}\n")
    from opencv_crops import cosines

    network = FACES.parent / "networks" / "mobilefacenet.onnx"
    least = min(cosines(sets.mobilefacenet(), network, photos))
    print(f"MobileFaceNet: the least cosine to ONNX Runtime on OpenCV's crops is {least:.4f}\n")


def fetch() -> None:
    """The publisher's file has 10,954 photos."""
    photos = sorted((FACES / "fairface").glob("*/*"))[:10954]
    files = mirror.stand_ins(FACES.parent / "networks", photos)
    with tempfile.TemporaryDirectory() as folder, mirror.serving(files):
        start = time.perf_counter()
        model = facemetric.fetch(output=Path(folder, "net.fmm"), quiet=True)
    print(f"{time.perf_counter() - start:.0f} s for {model.info['reference_people']} references\n")


def peer() -> None:
    people = sets.photos_of("cfp-frontal").values()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "templates.npy")
        command = [dlib_python(), ROOT / "tests" / "bench" / "dlib_peer.py", "--templates", file]
        subprocess.run([*command, *(photo for own in people for photo in own)], check=True)
        rows = np.split(np.load(file), np.cumsum([*map(len, people)])[:-1])
    found = [sets.found(own) for own in rows]
    pairs = all_pairs(found)
    figures = percent(pairs.true_accept_rate(0.001)), percent(1 - pairs.eer)
    header = ["CFP frontal, faces found", "True accepts at 0.1%", "At the equal error rate"]
    print_table(header, [[str(sum(map(len, found))), *figures]])


def halves(photos: sets.Photos) -> tuple[sets.Photos, sets.Photos]:
    people = list(photos.items())
    return dict(people[0::2]), dict(people[1::2])


def on_vectors(taught: list[sets.Templates], tested: list[sets.Templates], **options: str):
    trainer = facemetric.Trainer(**options)
    labels = np.repeat(range(len(taught)), [*map(len, taught)])
    trainer.add_vectors(np.concatenate(taught), labels)
    model = trainer.train()
    return [model.embed_vectors(own) for own in tested]


def compared(title: str, before: list[sets.Templates], afters: list) -> list[str]:
    start, *ends = (all_pairs(each).true_accept_rate(0.001) for each in (before, *afters))
    return [title, percent(start), *(percent(end, end < start - MOST_LOSS) for end in ends)]


def training_rows() -> Iterator[list[str]]:
    lfw = {name: own[:10] for name, own in sets.view_1("Test").items() if len(own) > 3}
    every = {"Yale B": sets.photos_of("yale-b"), "ORL": sets.photos_of("orl")}
    for title, photos in (every | {"CFP": sets.photos_of("cfp-frontal"), "LFW": lfw}).items():
        taught, tested = halves(photos)
        vectors = [sets.embed(sets.network(), each) for each in (taught, tested)]
        trained = [on_vectors(*vectors, **options) for options in PRESETS.values()]
        yield compared(f"{title}, network vectors", vectors[1], trained)
        # No finder sees Yale B's darkest faces, which are cropped already.
        framing = {"input": "crop", "face_window": "75,85,100,115"} if title == "Yale B" else {}
        alone = facemetric.Model.from_network(sets.network_file(), **framing)
        usual = {"preset": "rbm", "degraded_copies": 0} | framing
        # On pictures the last preset takes hours, so it is measured on vectors alone.
        recipes = [usual | each for each in PRESETS.values()][:-1]
        models = (sets.train(taught, network=sets.network_file(), **each) for each in recipes)
        trained = [sets.embed(model, tested) for model in models]
        yield [*compared(f"{title}, pictures", sets.embed(alone, tested), trained), ""]


PARTS = {
    "reference": reference,
    "fetch": fetch,
    "accuracy": accuracy,
    "peer": peer,
    "training": lambda: print_table(["Set", "The input", *PRESETS], training_rows()),
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"there is no part {unknown.pop()!r}\n\n{__doc__}")
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part}\n", flush=True)
        PARTS[part]()
