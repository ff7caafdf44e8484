"""The liveness check on NUAA's clips, and what `enroll --strict` lets in.

tests/bench/run liveness [PART]...        all parts, unless some are named

frames      the share of frames that pass
stays       visits with no option, in galleries of one day's people and of each person alone
time        a visit with the check, over the same visit without
conversion  the converted networks against the data folder's ONNX files
strict      whom `enroll.checks=refuse` takes under somebody's name

A person is enrolled from the first frames of a live clip, and the rest of the clip is their stay.
"""

import functools
import itertools
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import facemetric
from harness import FACES, median_times, print_table
from minifasnets import largest_differences
from rates import sets
from rates.searches import percent

Film = list[np.ndarray]

ENROLLED_FRAMES, STAY = 3, 10


@functools.cache
def models() -> dict[str, facemetric.Model]:
    return {title: model.with_liveness(sets.network()) for title, model in sets.models().items()}


@functools.cache
def clips(kind: str) -> dict[tuple[str, str], Film]:
    """By person and day. The frames are raw pixels, as a camera gives them."""
    folders = sorted((FACES / "nuaa" / kind).glob("*/*"))
    return {
        (f.parent.name, f.name): [np.asarray(Image.open(each)) for each in sorted(f.iterdir())]
        for f in folders
    }


def frames() -> None:
    def cell(model: facemetric.Model, kind: str) -> str:
        every = [frame for clip in clips(kind).values() for frame in clip]
        found = (model.detect(frame, detect_angles="upright") for frame in every)
        return f"{percent(np.mean([bool(f and f[0].live) for f in found]))} of {len(every)}"

    rows = ([title, cell(model, "live"), cell(model, "print")] for title, model in models().items())
    print_table(["Model", "Live frames that pass", "Prints' frames that pass"], rows)


def galleries(model: facemetric.Model) -> Iterator[tuple[str, facemetric.Gallery]]:
    """Each with its day."""
    for day in sorted({day for _, day in clips("live")}):
        people = [person for person, own_day in clips("live") if own_day == day]
        for members in [people, *([person] for person in people)]:
            gallery = facemetric.Gallery(model, enroll_checks="off")
            for person in members:
                for frame in clips("live")[person, day][:ENROLLED_FRAMES]:
                    gallery.enroll(frame, person)
            yield day, gallery


def names(gallery: facemetric.Gallery, film: Film, checks: bool = True) -> set[str]:
    visit = facemetric.Visit(gallery) if checks else facemetric.Visit(gallery, live=False)
    return {each.identity for frame in film for each in visit.add_frame(frame) if each.identity}


def stays() -> None:
    def row(title: str, model: facemetric.Model) -> list[str]:
        cells = [title]
        for checks in True, False:
            named, admitted = [], []
            for day, gallery in galleries(model):
                for person in gallery.labels():
                    rest = clips("live")[person, day][ENROLLED_FRAMES:]
                    named += [
                        names(gallery, film, checks) == {person}
                        for film in (rest[:STAY], rest[-STAY:])
                    ]
                    prints = (film for (who, _), film in clips("print").items() if who == person)
                    admitted += [bool(names(gallery, film, checks)) for film in prints]
            cells += [f"{percent(np.mean(of))} of {len(of)}" for of in (named, admitted)]
        return cells

    header = [
        "Model",
        "Live stays named",
        "Prints admitted",
        "Without the check: named",
        "Admitted",
    ]
    print_table(header, itertools.starmap(row, models().items()))


def time() -> None:
    def ratio(gallery: facemetric.Gallery, films: list[Film]) -> str:
        checked, plain = median_times(
            lambda: [names(gallery, film) for film in films],
            lambda: [names(gallery, film, checks=False) for film in films],
            rounds=5,
        )
        return f"{checked / plain:.2f}"

    def row(title: str, model: facemetric.Model) -> list[str]:
        day, gallery = next(galleries(model))
        live = [clips("live")[person, day][ENROLLED_FRAMES:] for person in gallery.labels()]
        prints = [film for (_, own_day), film in clips("print").items() if own_day == day]
        return [title, ratio(gallery, live), ratio(gallery, prints)]

    print_table(["Model", "Live stays", "Prints' stays"], itertools.starmap(row, models().items()))


def conversion() -> None:
    differences = largest_differences(FACES.parent / "networks")
    rows = ([name, f"{difference:.1e}"] for name, difference in differences.items())
    print_table(["Network", "The largest difference of a logit"], rows)


def is_taken(model: facemetric.Model, enrolled: Path, photo: Path) -> bool | None:
    """None where a photo is refused for its quality."""
    gallery = facemetric.Gallery(model, enroll_checks="refuse")
    try:
        gallery.enroll(enrolled, "owner")
        gallery.enroll(photo, "owner")
    except facemetric.DuplicateError:
        return False
    except (facemetric.QualityError, facemetric.NoFaceError, facemetric.AmbiguousFaceError):
        return None
    return True


def strict() -> None:
    def cell(model: facemetric.Model, people: list[list[Path]], same: bool) -> str:
        random, taken = np.random.default_rng(0), []
        for _ in range(200):
            one, other = (people[i] for i in random.choice(len(people), 2, replace=False))
            pair = random.choice(one, 2, False) if same else map(random.choice, (one, other))
            taken.append(is_taken(model, *pair))
        return percent(np.mean([each for each in taken if each is not None]))

    kinds = sets.people_of_one_kind()
    rows = (
        [title, name, *(cell(model, [*kinds[name].values()], same) for same in (False, True))]
        for title, model in sets.models().items()
        for name in ("CFP, frontal", "NUAA")
    )
    print_table(["Model", "Set", "Strangers' photos taken", "Own photos taken"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (frames, stays, time, conversion, strict)}
    for name in sys.argv[1:] or parts:
        parts[name]()
