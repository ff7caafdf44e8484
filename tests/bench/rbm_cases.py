"""The RBM where its paper says that it helps, beside LDA alone and beside no penalty.

    tests/bench/run rbm_cases [--validation] [KEY=VALUE]...

Each person's pictures in Yale B and PIE are cut into two halves at random. Settings are chosen on
the first, with --validation. The results are on the second, and on ORL.
"""

import argparse
import functools
import statistics
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

import facemetric
from harness import FACES, print_table

Picture = np.ndarray[Any, np.dtype[np.uint8]]
People = list[list[Picture]]
Settings = dict[str, Any]

SEEDS = 5
MOST_PICTURES = 40  # of a person
LEARNERS: dict[str, Settings] = {
    "`rbm`": {},
    "LDA alone": {"metric": "none", "validation": 0},
    "Beta 0": {"rbm.beta": 0},
}

# The left eye, the right eye and the mouth: left, top, right and bottom, as parts of the picture.
COVERS = (0, 0.1, 0.5, 0.42), (0.5, 0.1, 1, 0.42), (0.1, 0.62, 0.9, 1)


@dataclass(frozen=True)
class Trial:
    """Lists of pictures, a list for each person."""

    labelled: People
    enrolled: People
    probes: People
    unlabelled: People = field(default_factory=list)
    binary: bool = False


@functools.cache
def people_of(name: str, half: int | None) -> People:
    people = []
    for number, folder in enumerate(sorted((FACES / name).glob("*/"))):
        files = sorted(folder.iterdir())
        order = np.random.default_rng(number).permutation(len(files))
        chosen = order if half is None else order[half::2]
        pictures = (np.asarray(Image.open(files[index]).convert("L")) for index in chosen)
        people.append([picture for picture in pictures if shows_face(picture)][:MOST_PICTURES])
    return people


@functools.cache
def plain_extractor() -> facemetric.Extractor:
    return facemetric.Extractor("rbm-paper")


def shows_face(picture: Picture) -> bool:
    try:
        plain_extractor().extract(picture)
    except facemetric.NoFaceError:
        return False
    return True


def covered(picture: Picture, index: int) -> Picture:
    height, width = picture.shape
    left, top, right, bottom = (
        np.array(COVERS[index % 3]) * [width, height, width, height]
    ).astype(int)
    copy = picture.copy()
    copy[top:bottom, left:right] = picture.mean()
    return copy


def few_labels(count: int, people: People) -> Trial:
    """Three fifths of the pictures train, and `count` of each person's have a name."""
    named = [own[:count] for own in people]
    nameless = [own[count : 3 * len(own) // 5] for own in people]
    return Trial(named, named, [own[3 * len(own) // 5 :] for own in people], nameless)


def covered_part(people: People) -> Trial:
    named = [own[:5] for own in people]
    probes = [[covered(picture, i) for i, picture in enumerate(own[5:])] for own in people]
    return Trial(named, named, [[p for p in own if shows_face(p)] for own in probes])


def new_people(people: People) -> Trial:
    """Half of the people train. The others are enrolled with two pictures each."""
    others = people[1::2]
    return Trial(people[::2], [own[:2] for own in others], [own[2:] for own in others])


def binary_codes(people: People) -> Trial:
    named = [own[:5] for own in people]
    return Trial(named, named, [own[5:] for own in people], binary=True)


CASES: dict[str, Callable[[People], Trial]] = {
    "Two labelled photos": functools.partial(few_labels, 2),
    "Five labelled photos": functools.partial(few_labels, 5),
    "A part covered": covered_part,
    "New people": new_people,
    "Binary codes": binary_codes,
}


def shuffled(people: People, seed: int) -> People:
    generator = np.random.default_rng(seed)
    return [
        [people[person][index] for index in generator.permutation(len(people[person]))]
        for person in generator.permutation(len(people))
    ]


def flatten(people: People) -> tuple[list[Picture], list[int]]:
    owners = [person for person, own in enumerate(people) for _ in own]
    return [picture for own in people for picture in own], owners


def train(trial: Trial, settings: Settings) -> facemetric.Model:
    trainer = facemetric.Trainer(
        "rbm", input="crop", threads=1, **{"degraded.copies": 0} | settings
    )
    pictures, owners = flatten(trial.labelled)
    trainer.add_images(pictures, [str(owner) for owner in owners])
    trainer.add_images(flatten(trial.unlabelled)[0])
    return trainer.train()


def templates(model: facemetric.Model, pictures: list[Picture], binary: bool) -> Any:
    made = np.asarray(model.embed_batch(pictures, threads=1))
    if not binary:
        return made
    codes = np.array([model.binarize(template) for template in made], np.uint8)
    return np.unpackbits(codes, axis=1) - 0.5


def error_rate(trial: Trial, settings: Settings) -> float:
    """Of the nearest enrolled picture, in percent. Both kinds of template have one length."""
    model = train(trial, settings)
    (enrolled, names), (probes, truth) = flatten(trial.enrolled), flatten(trial.probes)
    likeness = templates(model, probes, trial.binary) @ templates(model, enrolled, trial.binary).T
    return 100 * float(np.mean(np.array(names)[likeness.argmax(axis=1)] != truth))


def cells(draw: Callable[[People], Trial], people: People, changes: Settings) -> list[str]:
    """A code has as many bits as LDA gives values."""
    trials = [draw(shuffled(people, seed)) for seed in range(SEEDS)]
    if trials[0].binary:
        bits = train(trials[0], LEARNERS["LDA alone"]).template_length
        changes = changes | {"rbm.hidden": bits}
    rates = [
        [error_rate(trial, changes | learner | {"seed": seed}) for seed, trial in enumerate(trials)]
        for learner in LEARNERS.values()
    ]
    means = [statistics.mean(each) for each in rates]
    spread = [f"{statistics.mean(each):.1f} ± {statistics.stdev(each):.1f}" for each in rates]
    return spread + [f"{means[0] / other:.2f}" if other else "-" for other in means[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("changes", nargs="*")
    given = parser.parse_args()
    changes = dict(change.split("=") for change in given.changes)
    halves: dict[str, int | None] = dict.fromkeys(("yale-b", "pie"), 0 if given.validation else 1)
    if not given.validation:
        halves["orl"] = None
    warnings.simplefilter("ignore", facemetric.FacemetricWarning)
    print_table(
        ["Case", "Set", *LEARNERS, "Of LDA's errors", "Of beta 0's"],
        (
            [case, name, *cells(draw, people_of(name, half), changes)]
            for case, draw in CASES.items()
            for name, half in halves.items()
        ),
    )


if __name__ == "__main__":
    main()
