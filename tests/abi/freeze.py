"""Records what a release promises, in a new folder beside this file, for test_releases.py.

    PYTHONPATH=bindings/python FACEMETRIC_LIBRARY=build/lib/libfacemetric.so \
        python3 tests/abi/freeze.py build 1.0

It stores the public names, and a small model and gallery of each kind with the scores that they
give. All faces are drawn ones. Never edit or remove the folder of an earlier release.
"""

import inspect
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import facemetric

SMALL = "reduce.dimensions=3 rbm.hidden=16 weights=int8"
POINTS = "points=nose_tip,left_eye_outer,mouth_right cells=2 reduce.dimensions=4 units=6"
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
    "photo": ("isa", f"{POINTS} input=photo weights=int8 isa.steps=5"),
    "vector": ("rbm", "metric=linear vector.blocks=8 units=6"),
}


def python_names() -> list[str]:
    """Each public name, attribute and parameter of the package, dotted."""
    names: list[str] = []
    for name in facemetric.__all__:
        value = getattr(facemetric, name)
        members = {name: value}
        if inspect.isclass(value) and not issubclass(value, BaseException):
            fields = getattr(value, "__annotations__", {})
            for member in {*dir(value), *fields} - set(dir(tuple)):
                if not member.startswith("_"):
                    members[f"{name}.{member}"] = getattr(value, member, None)
            members[f"{name}()"] = value.__init__
        for dotted, member in members.items():
            names.append(dotted)
            if inspect.isfunction(member) or inspect.ismethod(member):
                names += [f"{dotted}:{each}" for each in inspect.signature(member).parameters]
    return sorted(name for name in names if not name.endswith((":self", ":cls")))


def command_flags(command: Path) -> list[str]:
    def usage(*words: str) -> str:
        return subprocess.check_output([command, *words, "--help"], text=True)

    return [
        f"{name} {flag}"
        for name in re.findall(r"^  (\w+(?: \w+)?)  ", usage(), re.MULTILINE)
        for flag in sorted(set(re.findall(r"(?<= )--?[a-z][-a-z]*", usage(*name.split()))))
    ]


def option_rows() -> dict[str, list[str]]:
    options = facemetric.describe_options()
    return {key: [row.type, row.scope, row.range] for key, row in options.items()}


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
    gallery = facemetric.Gallery.load(folder / f"{kind}.fmg")
    template = embed(model, folder / ("photo.pgm" if kind == "photo" else "crop.pgm"))
    candidates = gallery.match_template(template, top=3, rate=facemetric.CLOSED_SET).candidates
    return {
        "names": [model.info["fingerprint"], gallery.model.info["fingerprint"]]
        + [f"{entry.label} {entry.source}" for entry in gallery.entries()],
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
    if kind == "vector":
        trainer.add_vectors([as_vector(photo) for photo in photos], labels)
    else:
        trainer.add_images(photos, labels)
    model = trainer.train()
    model.save(folder / f"{kind}.fmm")
    gallery = facemetric.Gallery(model)
    for photo, label in list(zip(photos, labels, strict=True))[1:13:2]:
        gallery.enroll_template(embed(model, photo), label, photo.name)
    gallery.save(folder / f"{kind}.fmg")


def freeze(build: Path, folder: Path) -> None:
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        crops, photos = Path(scratch) / "crop", Path(scratch) / "photo"
        for faces, flags in ((crops, []), (photos, ["--whole"])):
            generate = build / "examples" / "generate" / "generate"
            subprocess.run(
                [generate, faces, "--people", "120", "--photos", "4", *flags], check=True
            )
            shutil.copy(min(faces.glob("*/*")), folder / f"{faces.name}.pgm")
        for kind in KINDS:
            store_kind(folder, kind, photos if kind == "photo" else crops)
    promises = {
        "options": option_rows(),
        "python": python_names(),
        "flags": command_flags(build / "examples" / "cli" / "facemetric"),
        "scores": {kind: observe(folder, kind) for kind in KINDS},
    }
    (folder / "promises.json").write_text(json.dumps(promises, indent=1) + "\n")


if __name__ == "__main__":
    freeze(Path(sys.argv[1]), Path(__file__).parent / sys.argv[2])
