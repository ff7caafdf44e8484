"""What each part of a decision adds: the same figure with it, and without it."""

from collections.abc import Iterator

import numpy as np

import facemetric
import model_files
from harness import print_table
from rates import degraded, pairs, sets
from rates.searches import draws, names, percent


def without_reference(model: facemetric.Model) -> Iterator[list[str]]:
    people = sets.embed(model, sets.people_of_one_kind()["NUAA"])
    shares = [
        np.mean(
            [
                np.mean(names(model, draw.enrolled, draw.strangers, threshold_rule=rule) >= 0)
                for draw in draws(people, 1, 1)
            ]
        )
        for rule in ("adaptive", "fixed")
    ]
    yield ["The reference set", "NUAA, strangers named by a gallery of one", *map(percent, shares)]


def without_degradation(model: facemetric.Model) -> Iterator[list[str]]:
    lacking = facemetric.Model.from_bytes(model_files.without(model.to_bytes(), "DEGR"))
    kinds, clean = degraded.templates(model)
    shares = [
        degraded.most_named(each, kinds["A wall, no face"], clean) for each in (model, lacking)
    ]
    yield ["Degradation", "Walls named", *map(percent, shares)]
    photos = sets.evenly_lit_yale()
    shares = [np.mean(pairs.pairs_of(each, photos)[0] == pairs.SAME) for each in (model, lacking)]
    yield ["Degradation", "Yale B, strangers accepted", *(percent(s, digits=2) for s in shares)]


def without_gallery(model: facemetric.Model) -> Iterator[list[str]]:
    """Without it, a search of ten is a verification of the nearest at a tenth of the rate."""

    def verified(enrolled: list[sets.Templates], probes: sets.Templates) -> list[int]:
        rows = np.concatenate(enrolled)
        nearest = model.distances(probes, rows).argmin(1)
        return [
            person if model.verify_templates(probe, rows[person]) else -1
            for probe, person in zip(probes, nearest, strict=True)
        ]

    people = sets.embed(model, sets.photos_of("cfp-frontal"))
    shares = np.mean(
        [
            [np.mean(np.equal(found, draw.owners)) for found in answers]
            for draw in draws(people, 10, 1)
            for answers in [[names(model, *draw[:2]), verified(*draw[:2])]]
        ],
        axis=0,
    )
    yield ["The gallery's people", "CFP, enrolled people named among ten", *map(percent, shares)]


def measure() -> None:
    parts = without_reference, without_degradation, without_gallery
    print_table(
        ["Model", "Part", "Figure", "With it", "Without it"],
        (
            [name, *row]
            for name, model in sets.models().items()
            for part in parts
            for row in part(model)
        ),
    )
