"""Galleries of 1, 2, 3, 10 and three quarters of a set's people, at the default rate of 1%."""

from collections.abc import Iterator

import numpy as np

import facemetric
from harness import print_table
from rates import sets
from rates.searches import draws, names, percent

MOST_NAMED, MOST_NAMED_ON_NUAA, MOST_IN_NINETEEN_OF_TWENTY = 0.02, 0.03, 0.06


def cells(
    title: str, model: facemetric.Model, photos: sets.Photos, size: int, each: int
) -> list[str]:
    false, true = [], []
    for draw in draws(sets.embed(model, photos), size, each):
        false.append(np.mean(names(model, draw.enrolled, draw.strangers) >= 0))
        true += [*(names(model, draw.enrolled, draw.probes) == draw.owners)]
    mean, high, named = np.mean(false), np.quantile(false, 0.95), np.mean(true)
    return [
        percent(mean, mean > (MOST_NAMED_ON_NUAA if title == "NUAA" else MOST_NAMED)),
        percent(high, title == "ORL" and high > MOST_IN_NINETEEN_OF_TWENTY),
        percent(named),
    ]


def rows(model: facemetric.Model) -> Iterator[list[str]]:
    every = sets.people_of_one_kind()
    every["LFW"] = {name: own[:6] for name, own in sets.view_1("Test").items()}
    for title, photos in every.items():
        people = sets.embed(model, photos)
        for each in (1, 5):
            largest = min(sum(len(rows) > each for rows in people), len(people) * 3 // 4)
            for size in sorted({1, 2, 3, min(10, largest), largest}):
                yield [title, f"{size} x {each}", *cells(title, model, photos, size, each)]


def second_person(model: facemetric.Model, photos: sets.Photos) -> str:
    """The first person's photos that are named, before and after. Then the galleries that named
    most of them before, and none after."""
    people, random, shares = sets.embed(model, photos), np.random.default_rng(0), []
    for _ in range(200):
        first, second = (random.permutation(people[i]) for i in random.permutation(len(people))[:2])
        galleries = [first[:1]], [first[:1], second[:1]]
        shares.append([np.mean(names(model, each, first[1:]) == 0) for each in galleries])
    before, after = np.transpose(shares)
    locked_out = np.sum((before > 0.5) & (after == 0))
    return f"{before.mean():.1%}, {after.mean():.1%}; {locked_out}" + " (missed)" * bool(locked_out)


def measure() -> None:
    header = ["People x photos", "Strangers named", "In 19 galleries of 20, at most"]
    for name, model in sets.models().items():
        print_table([name, *header, "Enrolled people named"], rows(model))
    print_table(
        ["Named alone, and beside a second person; locked out", *sets.models()],
        (
            [title, *(second_person(model, photos) for model in sets.models().values())]
            for title, photos in sets.people_of_one_kind().items()
        ),
    )
