"""Flaws on ordinary photos, and the false rejections that the worst tenth of the faces causes."""

import contextlib
import itertools
import warnings
from collections.abc import Iterator

import numpy as np

import facemetric
from harness import print_table
from rates import sets
from rates.searches import percent

MOST_FLAWED = 0.02
MOST_PHOTOS_EACH = 10


def unlike_share(model: facemetric.Model, photos: sets.Photos) -> str:
    """Of the people's second photos, those that enrolment takes for somebody else's."""
    doubted = []
    for first, second, *_ in (own for own in photos.values() if len(own) > 1):
        with contextlib.suppress(facemetric.NoFaceError, facemetric.AmbiguousFaceError):
            gallery = facemetric.Gallery(model)
            gallery.enroll(first, "one")
            with warnings.catch_warnings(record=True) as heard:
                warnings.simplefilter("always")
                gallery.enroll(second, "one")
            doubted.append(any("unlike" in str(each.message) for each in heard))
    return percent(np.mean(doubted), np.mean(doubted) > MOST_FLAWED) if doubted else ""


def row(title: str, model: facemetric.Model, photos: sets.Photos) -> list[str]:
    faces, rejected = [], []
    for paths in photos.values():
        own = [found[0] for path in paths[:MOST_PHOTOS_EACH] if (found := model.embed_faces(path))]
        rejected += [
            (len(faces) + i, len(faces) + j)
            for i, j in itertools.combinations(range(len(own)), 2)
            if not model.verify_templates(own[i][1], own[j][1])
        ]
        faces += [face for face, _ in own]

    def removed_by(values: list[float]) -> float:
        dropped = np.argsort(values)[: len(faces) // 10]
        return np.isin(rejected, dropped).any(axis=1).mean()

    flawed = np.mean([bool(face.flaws) for face in faces])
    cells = [title, str(len(faces)), percent(flawed, flawed > MOST_FLAWED)]
    cells += [unlike_share(model, photos), str(len(rejected))]
    if not rejected:
        return [*cells, "", ""]
    by_quality = removed_by([face.quality for face in faces])
    by_score = removed_by([face.score for face in faces])
    return [*cells, percent(by_quality, by_quality <= by_score), percent(by_score)]


def rows() -> Iterator[list[str]]:
    yield row("ORL", sets.builtin(), sets.photos_of("orl"))
    yield row("CFP, frontal", sets.builtin(), sets.photos_of("cfp-frontal"))
    yield row("`lfw-photos`", sets.builtin(), sets.photos_of("lfw-photos"))
    yield row("LFW, unseen people", sets.builtin(), sets.view_1("Test"))


def measure() -> None:
    header = ["Set", "Faces", "With a flaw", "Unlike the first", "False rejections"]
    print_table([*header, "Removed by quality", "Removed by the finder's score"], rows())
