"""Galleries of 3, 10 and three quarters of a set's people, at a requested 1%."""

from collections.abc import Iterable, Iterator

import numpy as np

import facemetric
from harness import print_table
from rates import sets
from rates.searches import Tally, named, named_if_fixed, percent

MOST_STRANGERS_NAMED = 0.03
MOST_LOSS = 0.08
PROBES_EACH = 3
STRANGERS_EACH = 60  # for a gallery; a large one gets two for each of its people
HEADER = ["Set", "People x photos", "Strangers named", "Enrolled people named"]
HEADER += ["By the best fixed threshold", "Strangers named if fixed"]


def draw_galleries(
    model: facemetric.Model, people: list[sets.Templates], size: int, each: int
) -> Tally:
    """Every stranger gives about as many photos, so that the much photographed do not dominate."""
    random, tally = np.random.default_rng(0), Tally()
    able = [person for person, rows in enumerate(people) if len(rows) > each]
    wanted = max(STRANGERS_EACH, 2 * size)
    for _ in range(max(20, round(700 / size**0.75))):
        chosen = random.choice(able, size, replace=False)
        own = [random.permutation(people[person]) for person in chosen]
        others = random.permutation(np.setdiff1d(range(len(people)), chosen))[:wanted]
        share = -(-wanted // len(others))
        tally.search(
            model,
            [rows[:each] for rows in own],
            [rows[each : each + PROBES_EACH] for rows in own],
            np.concatenate([random.permutation(people[person])[:share] for person in others]),
        )
    return tally


def rows_of(
    title: str, model: facemetric.Model, photos: sets.Photos, counts: Iterable[int] = (1, 5)
) -> Iterator[list[str]]:
    people = sets.embed(model, photos)
    for each in counts:
        largest = min(sum(len(rows) > each for rows in people), len(people) * 3 // 4)
        for size in (3, 10, largest):
            tally = draw_galleries(model, people, size, each)
            strangers, own, best = named(tally.strangers), named(tally.enrolled), tally.best_fixed()
            yield [
                title,
                f"{size} x {each}",
                percent(strangers, strangers > MOST_STRANGERS_NAMED),
                percent(own, own < best - MOST_LOSS),
                percent(best),
                percent(named_if_fixed(tally.strangers)),
            ]


def rows() -> Iterator[list[str]]:
    for title, photos in sets.cameras().items():
        yield from rows_of(title, sets.builtin(), photos)
    yield from rows_of("LFW, unseen people", sets.view_1_model(), sets.view_1("Test"))


def measure() -> None:
    print_table(HEADER, rows())
