"""Training with no options, beside no training.

tests/bench/run training [photos | lights | painted]...

photos     CFP, ORL and NUAA: who is named at the default rate, of the trained people and of others
lights     Yale B under all its lights: as the crops that they are, and set into larger photos
painted    NUAA's frames with the face painted over
"""

import functools
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import facemetric
import students
from harness import CACHE, FACES, print_table
from rates import sets

GALLERIES, HARD_AZIMUTH = 40, 70
HEADER = ["Set", "People", "The result", "Trained people named", "New people named"]
HEADER += ["Strangers named as new people", "As trained people"]


def every_other(photos: sets.Photos, first: int) -> sets.Photos:
    return {name: own[first::2] for name, own in photos.items()}


def split(photos: sets.Photos, count: int, seed: int = 0) -> tuple[sets.Photos, sets.Photos]:
    names = [*np.random.default_rng(seed).permutation(sorted(photos))]
    return ({name: photos[name] for name in part} for part in (names[:count], names[count:]))


def named(
    model: facemetric.Model,
    enrolled: list[sets.Templates],
    probes: sets.Templates,
    rate: float | None,
) -> np.ndarray:
    gallery = facemetric.Gallery(model, enroll_checks="off")
    for person, rows in enumerate(enrolled):
        for row in rows:
            gallery.enroll_template(row, str(person))
    found = gallery.match_templates(probes, rate=rate)
    return np.array([int(each.identity or -1) for each in found])


def share_named(
    model: facemetric.Model,
    enrolled: list[sets.Templates],
    probes: list[sets.Templates],
    rate: float | None = None,
) -> float:
    owners = np.repeat(range(len(probes)), [*map(len, probes)])
    return float(np.mean(named(model, enrolled, np.concatenate(probes), rate) == owners))


def figures(model: facemetric.Model, trained: sets.Photos, others: sets.Photos) -> list[float]:
    """The trained people are enrolled from their training photos, and new ones from two photos."""
    staff, later = (sets.embed(model, every_other(trained, at)) for at in (0, 1))
    people, random, true, false = sets.embed(model, others), np.random.default_rng(0), [], []
    for _ in range(GALLERIES):
        drawn = [random.permutation(people[i]) for i in random.permutation(len(people))]
        size = min(len(drawn) // 2, 10)
        enrolled = [own[:2] for own in drawn[:size]]
        true.append(share_named(model, enrolled, [own[2:] for own in drawn[:size]]))
        false.append(np.mean(named(model, enrolled, np.concatenate(drawn[size:]), None) >= 0))
    intruders = np.mean(named(model, staff, np.concatenate(people), None) >= 0)
    return [share_named(model, staff, later), np.mean(true), np.mean(false), intruders]


def row(title: str, photos: sets.Photos, count: int, seed: int = 0) -> list[str]:
    trained, others = split(photos, count, seed)
    model = sets.train(every_other(trained, 0), "rbm")
    before, after = (figures(each, trained, others) for each in (sets.builtin(), model))
    kept = model.info["fingerprint"] == sets.builtin().info["fingerprint"]
    result = "The base model" if kept else "Trained"
    cells = [f"{a:.1%}, {b:.1%}" for a, b in zip(before, after, strict=True)]
    return [title, str(count), result, *cells]


def photo_rows() -> Iterator[list[str]]:
    every = sets.people_of_one_kind()
    for title, counts in {"CFP, frontal": (5, 20, 50), "ORL": (10, 25), "NUAA": (4,)}.items():
        yield from (row(title, every[title], count) for count in counts)


def edited(name: str, edit: Callable[[Image.Image, Path], Image.Image], path: Path) -> Path:
    copy = (CACHE / name / path.relative_to(FACES)).with_suffix(".png")
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        edit(Image.open(path), path).save(copy, compress_level=1)
    return copy


def set_into_frame(crop: Image.Image, _path: Path) -> Image.Image:
    small = np.asarray(crop.convert("L").reduce(2))
    return Image.fromarray(np.pad(small, ((72, 72), (118, 118)), "linear_ramp", end_values=60))


def paint_face(frame: Image.Image, path: Path) -> Image.Image:
    for face in sets.builtin().detect(path, quality=False, detect_angles="auto"):
        x, y, width, height = face.box
        ImageDraw.Draw(frame).rectangle((x, y, x + width, y + height), "grey")
    return frame


def measure_photos() -> None:
    print_table(HEADER, photo_rows())


def measure_lights() -> None:
    crops = {
        name: [path for path in own if "Ambient" not in path.name]
        for name, own in sets.photos_of("yale-b").items()
    }
    frame = functools.partial(edited, "framed", set_into_frame)
    framed = {name: [*map(frame, own)] for name, own in crops.items()}
    print_table(HEADER, (row("Yale B in frames", framed, count, count) for count in (12, 19, 26)))

    def hard_lights(model: facemetric.Model, photos: sets.Photos) -> str:
        """From the one frontal flash. A probe without a face counts as wrong."""
        frontal = {name: own[:1] for name, own in photos.items()}
        hard = {
            name: [path for path in own[1::2] if abs(int(path.name[12:16])) >= HARD_AZIMUTH]
            for name, own in photos.items()
        }
        probes = sets.embed(model, hard)
        share = share_named(model, sets.embed(model, frontal), probes, facemetric.CLOSED_SET)
        return f"{share * sum(map(len, probes)) / sum(map(len, hard.values())):.1%}"

    def true_accepts(model: facemetric.Model) -> str:
        paths = [path for own in others.values() for path in own]
        return students.true_accepts(sets.templates_of(model, paths), paths, 0.001, 1)

    trained, others = split(crops, 19)
    models = {"Built in": sets.builtin(), "Trained": sets.train(every_other(trained, 0), "rbm")}
    print_table(
        ["Yale B's crops", "Rank 1, trained people", "New people", "Their true accepts at 0.1%"],
        (
            [name, hard_lights(model, trained), hard_lights(model, others), true_accepts(model)]
            for name, model in models.items()
        ),
    )


def measure_painted() -> None:
    people = sets.people_of_one_kind()["NUAA"]
    model = sets.train(every_other(people, 0), "rbm")
    enrolled = sets.embed(model, every_other(people, 0))
    paths = [path for own in every_other(people, 1).values() for path in own]
    painted = [edited("painted", paint_face, path) for path in paths]
    found = sets.found(sets.templates_of(model, painted))
    count = np.sum(named(model, enrolled, found, None) >= 0) if len(found) else 0
    print(f"Of {len(painted)} painted frames, {len(found)} show a face, and {count} are named.")


PARTS = {"photos": measure_photos, "lights": measure_lights, "painted": measure_painted}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
