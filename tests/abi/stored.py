"""A small model and gallery of each kind, and what they make of a probe. All faces are drawn."""

import contextlib
import sqlite3
from pathlib import Path
from typing import Any

import facemetric

SMALL = "reduce.dimensions=3 rbm.hidden=16 weights=int8"
POINTS = "points=nose_tip,left_eye_outer,mouth_right cells=2 reduce.dimensions=4 units=6"
VECTOR = "metric=linear vector.blocks=8 units=6"
KINDS = {
    "rbm": ("rbm", f"{SMALL} face.size=40"),
    "rbm-paper": ("rbm-paper", "face.size=24 reduce.dimensions=8 rbm.hidden=16"),
    "isa": ("isa", f"{POINTS} face.landmarks=mean face.window=75,85,100,115 isa.steps=5"),
    "isa-paper": ("isa-paper", "blocks=2 blocks.cells=1 units=4 distance=chi-square"),
    "fused": (
        "rbm-paper",
        f"{SMALL} branches=2 cells=2 branch.0.features=hlbp@nose rbm.output=linear "
        "branch.1.features=poem@face branch.1.metric=linear units=3 normalize=true",
    ),
    "photo": ("isa", f"{POINTS} input=photo base=none weights=int8 isa.steps=5"),
    "vector": ("rbm", VECTOR),
    "database": ("rbm", VECTOR),
    "indexed": ("rbm", VECTOR),
    "network": (
        "rbm",
        "network=recogniser.onnx finder=detector.onnx network.family=arcface features=network "
        "metric=linear units=6 baseline=off",
    ),
    "based": (
        "rbm",
        "input=photo base=base.fmm features=sift@face metric=linear units=24 validation=0.4",
    ),
}
PROBES = {"photo": "photo.pgm", "network": "marked.png", "based": "photo.pgm"}


def probe_of(kind: str) -> str:
    return PROBES.get(kind, "crop.pgm")


def gallery_of(kind: str) -> str:
    return f"{kind}.db" if kind == "database" else f"{kind}.fmg"


def options_of(kind: str) -> dict[str, int]:
    return {"gallery_index_bytes": 0} if kind == "indexed" else {}


def as_vector(picture: Path) -> list[float]:
    """The input for a model of vectors: the picture, shrunk."""
    extractor = facemetric.Extractor("rbm-paper", features="pixels@face", face_size=8)
    return list(extractor.extract(picture))


def embed(model: facemetric.Model, picture: Path) -> list[float]:
    if model.info["input"] == "vector":
        return list(model.embed_vectors([as_vector(picture)])[0])
    return list(model.embed(picture))


def observe(folder: Path, kind: str) -> dict[str, Any]:
    """What a stored model and gallery make of the stored probe."""
    model = facemetric.Model.load(folder / f"{kind}.fmm")
    gallery = facemetric.Gallery.load(folder / gallery_of(kind), **options_of(kind))
    template = embed(model, folder / probe_of(kind))
    candidates = gallery.match_template(template, top=3, rate=facemetric.CLOSED_SET).candidates
    other = gallery.entries()[-1].template
    judged = model.detect(folder / probe_of(kind)) if model.info["liveness"] else []
    return {
        "verdict": [model.verify_templates(template, other, rate=0.05).threshold],
        "liveness": [face.liveness for face in judged],
        "names": [model.info["fingerprint"], gallery.model.info["fingerprint"]]
        + [f"{entry.label} {entry.source}" for entry in gallery.entries()]
        + [text for label in gallery.labels() if (text := gallery.metadata(label))],
        "template": [float(value) for value in template],
        "distances": {match.label: match.distance for match in candidates},
        "probabilities": {match.label: match.probability for match in candidates},
        "thresholds": [model.threshold(0.05), gallery.threshold(0.2)],
    }


def store_kind(folder: Path, kind: str, faces: Path) -> None:
    preset, settings = KINDS[kind]
    options: dict[str, Any] = dict(setting.split("=") for setting in settings.split())
    trainer = facemetric.Trainer(preset, **options)
    photos, labels = facemetric.labelled_photos(faces)
    if settings == VECTOR:
        trainer.add_vectors([as_vector(photo) for photo in photos], labels)
    else:
        trainer.add_images(photos, labels)
    model = trainer.train()
    if kind == "photo":
        model = model.calibrate_reference("strangers")
        model.save("base.fmm")
    if kind == "network":
        model = model.with_liveness("liveness.onnx")
    model.save(folder / f"{kind}.fmm")
    gallery = facemetric.Gallery(model, **options_of(kind))
    for photo, label in list(zip(photos, labels, strict=True))[1:13:2]:
        gallery.enroll_template(embed(model, photo), label, photo.name)
    gallery.set_metadata(labels[1], "badge 7")
    gallery.save(folder / gallery_of(kind))


def observe_album(folder: Path) -> list[list[object]]:
    with facemetric.Album(folder / "library.db") as album:
        return [
            [each.id, each.group, each.name, each.confirmed, round(each.face.box.x)]
            for each in album.faces()
        ]


def store_album(folder: Path, faces: Path) -> None:
    """It holds each kind of correction."""
    with facemetric.Album(folder / "library.db", folder / "photo.fmm") as album:
        album.update(*sorted(faces.iterdir())[:3])
        first, second, third, fourth, *_ = album.faces()
        ada = album.add_group("Ada")
        album.move(first.id, ada)
        album.reject(second.id, ada)
        album.ignore(third.id)
        album.move(fourth.id, album.add_group("Grace"))
        album.forget("Grace")
    with contextlib.closing(sqlite3.connect(folder / "library.db")) as index:
        index.executescript("UPDATE photos SET path = '/photos/' || id || '.pgm'; VACUUM")
