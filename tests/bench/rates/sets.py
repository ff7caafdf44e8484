"""The face sets, and their templates person by person."""

import functools
import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import facemetric
from harness import CACHE, FACES, library_digest

Templates = NDArray[np.float32]
Photos = dict[str, list[Path]]

builtin = functools.cache(facemetric.Model.builtin)


@functools.cache
def network_file() -> Path:
    path = CACHE / "network.fmm"
    facemetric.fetch("dlib", folder=CACHE / "publishers", output=path)
    return path


@functools.cache
def network() -> facemetric.Model:
    return facemetric.Model.load(network_file())


@functools.cache
def mobilefacenet() -> facemetric.Model:
    """It stands for any network that a user imports: a reference set is its only calibration."""
    networks = FACES.parent / "networks"
    model = facemetric.Model.from_network(
        networks / "mobilefacenet.onnx", networks / "yunet_n_dynamic.onnx", network_family="arcface"
    )
    path = CACHE / f"mobilefacenet-{library_digest()}.fmm"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        model.calibrate_reference(FACES / "fairface" / "00").save(path)
    return facemetric.Model.load(path)


def models() -> dict[str, facemetric.Model]:
    return {"Built in": builtin(), "dlib": network(), "MobileFaceNet": mobilefacenet()}


def photos_of(folder: str, names: Iterable[str] | None = None) -> Photos:
    names = names or sorted(path.name for path in (FACES / folder).iterdir() if path.is_dir())
    return {name: sorted((FACES / folder / name).iterdir()) for name in names}


def view_1(part: str) -> Photos:
    lines = (FACES / "lfw-protocol" / f"peopleDev{part}.txt").read_text().splitlines()
    return photos_of("lfw-a", [line.split()[0] for line in lines[1:]])


def evenly_lit_yale() -> Photos:
    """The flash is within 25 degrees to the side and 20 up or down: yaleB01_P00A-005E+10."""

    def is_even(name: str) -> bool:
        return "Ambient" not in name and abs(int(name[12:16])) <= 25 and abs(int(name[17:20])) <= 20

    return {
        name: [path for path in paths if is_even(path.name)]
        for name, paths in photos_of("yale-b").items()
    }


def cameras() -> dict[str, Photos]:
    """The sets that no model here has seen."""
    return {
        "ORL": photos_of("orl"),
        "Yale B, even light": evenly_lit_yale(),
        "Yale B, all lights": photos_of("yale-b"),
        "CFP, frontal": photos_of("cfp-frontal"),
    }


def people_of_one_kind() -> dict[str, Photos]:
    """Those of a camera in ordinary light, and CFP's portraits from many cameras."""
    nuaa = sorted((FACES / "nuaa" / "live").iterdir())
    every = cameras() | {"NUAA": {person.name: sorted(person.glob("*/*")) for person in nuaa}}
    del every["Yale B, all lights"]
    return every


def train(photos: Photos, preset: str, **options: str) -> facemetric.Model:
    paths = [path for own in photos.values() for path in own]
    labels = [path.parent.name for path in paths]
    return facemetric.train(paths, labels, preset=preset, on_error="warn", **options)


def found(templates: Templates) -> Templates:
    return templates[~np.isnan(templates[:, 0])]


def cached(
    model: facemetric.Model, key: Sequence[object], make: Callable[[], Templates]
) -> Templates:
    """Equal fingerprints make equal templates, so these outlive a change to the decisions."""
    digest = hashlib.sha256(repr([model.info["fingerprint"], *map(str, key)]).encode()).hexdigest()
    path = CACHE / "templates" / f"{digest}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, make())
    return np.load(path)


def templates_of(model: facemetric.Model, paths: Sequence[Path]) -> Templates:
    """A photo without a face has a row of NaN."""
    return cached(model, paths, lambda: model.embed_batch(paths, on_error="warn"))


def embed(model: facemetric.Model, photos: Photos) -> list[Templates]:
    """Each person's templates, less those of photos in which no face is found."""
    rows = templates_of(model, [path for own in photos.values() for path in own])
    people = np.split(rows, np.cumsum([len(own) for own in photos.values()])[:-1])
    return [own for own in map(found, people) if len(own)]


def central_faces(model: facemetric.Model, paths: Iterable[Path]) -> Templates:
    """LFW names the face in the middle of a picture, which need not be the largest."""

    def distance(face: facemetric.Face) -> float:
        x, y, width, height = face.box
        return float(np.hypot(x + width / 2 - 125, y + height / 2 - 135))

    def central(path: Path) -> Templates:
        faces = model.embed_faces(path)
        missing = np.full(model.template_length, np.nan, np.float32)
        return min(faces, key=lambda each: distance(each[0]))[1] if faces else missing

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.array(list(pool.map(central, paths)))
