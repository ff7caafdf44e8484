"""Searching drawn galleries, and counting who is named."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

import facemetric
from rates.sets import Templates

RATE = 0.01


@dataclass
class Tally:
    """For each search: whether it named, the nearest distance, and the fixed threshold.

    A search for an enrolled person that finds somebody else nearest has an infinite distance.
    """

    strangers: list[tuple[bool, float, float]] = field(default_factory=list)
    enrolled: list[tuple[bool, float, float]] = field(default_factory=list)

    def search(
        self,
        model: facemetric.Model,
        enrolled: list[Templates],
        probes: list[Templates],
        strangers: Iterable[Templates],
        rate: float | None = RATE,
    ) -> None:
        """`enrolled` and `probes` have an item for each person; `probes` may be empty."""
        gallery = facemetric.Gallery(model)
        for person, templates in enumerate(enrolled):
            for template in templates:
                gallery.enroll_template(template, person)
        fixed = gallery.threshold(rate)
        for template in strangers:
            found = gallery.match_template(template, top=1, rate=rate)
            self.strangers.append((bool(found), found.candidates[0].distance, fixed))
        for person, templates in enumerate(probes):
            for template in templates:
                found = gallery.match_template(template, top=1, rate=rate)
                nearest = found.candidates[0]
                distance = nearest.distance if nearest.label == str(person) else np.inf
                self.enrolled.append((found.identity == str(person), distance, fixed))

    def best_fixed(self) -> float:
        """The enrolled people named by the one threshold that names just RATE of the strangers."""
        threshold = np.quantile(np.array(self.strangers)[:, 1], RATE)
        return float(np.mean(np.array(self.enrolled)[:, 1] <= threshold))


def named(searches: list[tuple[bool, float, float]]) -> float:
    return float(np.mean([accepted for accepted, _, _ in searches]))


def named_if_fixed(searches: list[tuple[bool, float, float]]) -> float:
    return float(np.mean([distance <= fixed for _, distance, fixed in searches]))


def percent(share: float, missed: bool = False, digits: int = 1) -> str:
    return f"{share:.{digits}%}" + (" (missed)" if missed else "")
