"""Visits of 1, 5 and 50 frames at a requested 1%, and what following a face saves.

tests/bench/run visits

A stay shows one person's photos in a random order, and again if they run out, each moved by a few
pixels. Ten people with one photo each are enrolled, and the others are strangers.
"""

import itertools
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

import facemetric
from finder_accuracy import face_free_photographs, read
from harness import FACES, median_times, print_table
from rates import sets
from rates.searches import percent

ENROLLED, GALLERIES, LENGTHS = 10, 12, (1, 5, 50)
MARGIN = 16


def frame_of(photo: Path, random: np.random.Generator) -> np.ndarray:
    left, top = MARGIN + random.integers(-3, 4, 2)
    return np.pad(read(photo), [(top, 2 * MARGIN - top), (left, 2 * MARGIN - left)], mode="edge")


def names_given(gallery: facemetric.Gallery, film: list[np.ndarray]) -> set[str]:
    """A stay that the visit cuts in two still counts as one."""
    visit = facemetric.Visit(gallery, rate=0.01)
    return {each.identity for frame in film for each in visit.add_frame(frame) if each.identity}


def trial(people: sets.Photos, length: int, seed: int) -> tuple[list[bool], list[bool]]:
    """Whether each stranger was admitted, and whether each of the enrolled was named rightly."""
    random, gallery = np.random.default_rng(seed), facemetric.Gallery(sets.builtin())
    stays = {name: list(random.permutation(people[name])) for name in random.permutation([*people])}
    for name, photos in itertools.islice(stays.items(), ENROLLED):
        while name not in gallery:
            try:
                gallery.enroll(photos.pop(), name)
            except facemetric.NoFaceError:
                continue
    admitted, named = [], []
    for name, photos in stays.items():
        film = [
            frame_of(each, random) for each in itertools.islice(itertools.cycle(photos), length)
        ]
        given = names_given(gallery, film)
        if name in gallery:
            named.append(given == {name})
        else:
            admitted.append(bool(given))
    return admitted, named


def rate_rows() -> Iterator[list[str]]:
    cameras = itertools.islice(sets.cameras().items(), 3)
    with ThreadPoolExecutor() as pool:
        for (title, people), length in itertools.product(cameras, LENGTHS):
            trials = pool.map(trial, [people] * GALLERIES, [length] * GALLERIES, range(GALLERIES))
            admitted, named = map(np.concatenate, zip(*trials, strict=True))
            share = f"{percent(admitted.mean(), admitted.mean() > 0.03)} of {len(admitted)}"
            yield [title, str(length), share, percent(named.mean())]


def queue_trial(people: sets.Photos, seed: int) -> list[tuple[bool, bool, bool, bool]]:
    """Each person steps into the place of the one before, for ten frames of one photo.

    It gives whether each is enrolled, whether the one before was, and whether they end with their
    own name, and with another.
    """
    random, gallery = np.random.default_rng(seed), facemetric.Gallery(sets.builtin())
    for name in random.permutation([*people])[: len(people) // 2]:
        gallery.enroll(people[name][0], name)
    visit, results = facemetric.Visit(gallery, rate=0.01), []
    for before, name in itertools.pairwise([None, *random.permutation([*people])]):
        photo = random.choice(people[name][1:])
        *_, last = (visit.add_frame(frame_of(photo, random)) for _ in range(10))
        names = {each.identity for each in last if each.in_view} - {None}
        results.append(
            (name in gallery, str(before) in gallery, name in names, bool(names - {name}))
        )
    return results


def queue_rows() -> Iterator[list[str]]:
    for title, people in itertools.islice(sets.cameras().items(), 2):
        trials = np.concatenate([queue_trial(people, seed) for seed in range(GALLERIES // 2)])
        enrolled, after_enrolled, right, wrong = trials.T
        shares = (
            wrong[after_enrolled],
            *(right[enrolled & (after_enrolled == each)] for each in (1, 0)),
        )
        yield [title, *(percent(each.mean()) for each in shares)]


def cost() -> None:
    """A stranger, who is never decided on early, walks through a frame of 640 x 480."""
    first, second = sorted((FACES / "lfw-photos").glob("*/*"))[:2]
    gallery, film = facemetric.Gallery(sets.builtin()), []
    gallery.enroll(first, "enrolled")
    background = face_free_photographs()[0][100:580, 200:840]
    for step in range(60):
        scene = Image.fromarray(background).copy()
        scene.paste(Image.open(second), (50 + 4 * step, 100 + step))
        film.append(facemetric.Image(scene))
    following, searching = median_times(
        lambda: names_given(gallery, film),
        lambda: [gallery.model.embed_faces(frame) for frame in film],
    )
    print(f"Following costs {following / searching:.2f} of detecting and embedding each frame.\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    cost()
    print_table(["Set", "Frames", "Strangers' stays admitted", "Enrolled named"], rate_rows())
    header = [
        "A queue",
        "Wrong name, after a named person",
        "Enrolled named then",
        "After a stranger",
    ]
    print_table(header, queue_rows())
