"""Measures how well requested false-accept rates hold on real people.

open_set.py lfw [MODEL]     galleries of LFW View 1's test people. MODEL must not have seen them;
                            without one, the built-in recipe is trained on the other people, once.
open_set.py small           the `rbm` preset on ORL and Yale B, with its own people enrolled
open_set.py drift [MODEL]   a model for photos, or the built-in one, on ORL, before and after
                            it is recalibrated on other ORL people
"""

import argparse
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import facemetric
from harness import BUILTIN_RECIPE, CACHE, FACES, library_digest

Templates = NDArray[np.float32]
Photos = dict[str, list[Path]]

RATE = 0.01
random = np.random.default_rng(0)


def photos_of(folder: str, names: Iterable[str] | None = None) -> Photos:
    names = names or sorted(path.name for path in (FACES / folder).iterdir() if path.is_dir())
    return {name: sorted((FACES / folder / name).iterdir()) for name in names}


def view_1(part: str) -> Photos:
    lines = (FACES / "lfw-protocol" / f"peopleDev{part}.txt").read_text().splitlines()
    return photos_of("lfw-a", [line.split()[0] for line in lines[1:]])


def train(photos: Photos, preset: str, **options: str) -> facemetric.Model:
    paths = [path for own in photos.values() for path in own]
    labels = [path.parent.name for path in paths]
    return facemetric.train(paths, labels, preset=preset, on_error="warn", **options)


def train_builtin_recipe() -> facemetric.Model:
    path = CACHE / f"view-1-{library_digest()}.fmm"
    if not path.exists():
        preset, *settings = BUILTIN_RECIPE[1::2]
        options = dict(setting.split("=") for setting in settings)
        CACHE.mkdir(parents=True, exist_ok=True)
        train(view_1("Train"), preset, **options).save(path)
    return facemetric.Model.load(path)


def embed(model: facemetric.Model, photos: Photos) -> list[Templates]:
    """Each person's templates, less those of photos in which no face is found."""
    people = [np.asarray(model.embed_batch(own, on_error="warn")) for own in photos.values()]
    return [rows[~np.isnan(rows[:, 0])] for rows in people if not np.isnan(rows).all()]


def shuffled(people: list[Templates]) -> list[Templates]:
    return [random.permutation(people[person]) for person in random.permutation(len(people))]


def search_all(
    model: facemetric.Model,
    enrolled: list[Templates],
    each: int,
    strangers: list[Templates],
    rate: float | None,
) -> NDArray[np.int64]:
    """Enrols `each` templates a person, and searches for their others and for the strangers.

    The counts are: strangers accepted, strangers tried, people named rightly, people tried.
    """
    gallery = facemetric.Gallery(model)
    for person, templates in enumerate(enrolled):
        for template in templates[:each]:
            gallery.enroll_template(template, str(person))

    def name(template: Templates) -> str | None:
        return gallery.match_template(template, top=1, rate=rate).identity

    accepted = [name(row) is not None for rows in strangers for row in rows]
    named = [name(row) == str(own) for own, rows in enumerate(enrolled) for row in rows[each:]]
    return np.array([sum(accepted), len(accepted), sum(named), len(named)])


def report(title: str, counts: NDArray[np.int64]) -> None:
    accepted, strangers, named, probes = counts
    print(
        f"{title}: {accepted / strangers:.2%} of {strangers} strangers accepted, "
        f"{named / probes:.1%} of {probes} probes named",
        flush=True,
    )


def measure_lfw(model: facemetric.Model) -> None:
    """Nobody is tried twice against one gallery, so that the much photographed do not dominate."""
    everyone = embed(model, view_1("Test"))
    print(f"finest rate for a pair: {model.info['finest_rate']}")
    for size, each in ((10, 1), (100, 1), (1000, 1), (10, 3), (100, 3), (10, 20)):
        counts = np.zeros(4, np.int64)
        for _ in range(20):
            people = sorted(shuffled(everyone), key=lambda rows, each=each: len(rows) <= each)
            enrolled = [rows[: each + 1] for rows in people[:size]]
            counts += search_all(model, enrolled, each, [rows[:1] for rows in people[size:]], RATE)
        report(f"{size} people x {each}", counts)


def measure_small(folder: str, each: int) -> None:
    """Each quarter of the people are the strangers in turn."""
    photos = photos_of(folder)
    counts = np.zeros(4, np.int64)
    for quarter in range(4):
        strangers = {name: photos[name] for name in list(photos)[quarter::4]}
        own = {
            name: [paths[index] for index in random.permutation(len(paths))]
            for name, paths in photos.items()
            if name not in strangers
        }
        model = train({name: paths[:each] for name, paths in own.items()}, "rbm")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            counts += search_all(model, embed(model, own), each, embed(model, strangers), None)
        print(caught[-1].message if caught else "the default rate is supported")
    report(f"{folder}, {len(own)} people x {each}, default rate", counts)


def measure_drift(model: facemetric.Model) -> None:
    """Twenty people recalibrate, ten are enrolled with one photo, and ten are strangers."""
    everyone = embed(model, photos_of("orl"))
    before, after = np.zeros((2, 4), np.int64)
    for _ in range(50):
        people = shuffled(everyone)
        labels = [str(person) for person, rows in enumerate(people[:20]) for _ in rows]
        recalibrated = model.calibrate(np.concatenate(people[:20]), labels)
        before += search_all(model, people[20:30], 1, people[30:], RATE)
        after += search_all(recalibrated, people[20:30], 1, people[30:], RATE)
    report("as it came", before)
    report("recalibrated", after)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("protocol", choices=["lfw", "small", "drift"])
    parser.add_argument("model", nargs="?", type=facemetric.Model.load)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.protocol == "lfw":
        measure_lfw(arguments.model or train_builtin_recipe())
    elif arguments.protocol == "drift":
        measure_drift(arguments.model or facemetric.Model.builtin())
    else:
        measure_small("orl", 5)
        measure_small("yale-b", 22)


if __name__ == "__main__":
    main()
