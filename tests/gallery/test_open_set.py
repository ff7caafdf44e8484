"""The default rate on a small real set, whose calibration cannot support it."""

import re

import pytest

import facemetric


def test_most_of_the_enrolled_are_named_and_most_strangers_are_not(data):
    people = [sorted(person.iterdir()) for person in sorted((data / "faces" / "orl").glob("s*"))]
    known = [photo for photos in people[:30] for photo in photos[:5]]
    gallery = facemetric.Gallery(facemetric.train(known, [photo.parent.name for photo in known]))
    for photo in known:
        gallery.enroll(photo, photo.parent.name)

    with pytest.raises(facemetric.CalibrationError, match="the finest"):
        gallery.threshold(0.001)
    with pytest.warns(facemetric.FacemetricWarning, match="of strangers") as caught:
        named = [
            gallery.match(photo).identity == photo.parent.name
            for photos in people[:30]
            for photo in photos[5:]
        ]
        accepted = [bool(gallery.match(photo)) for photos in people[30:] for photo in photos]
    promised = float(re.search(r"used: ([\d.]+)", str(caught[-1].message))[1])
    assert sum(named) / len(named) > 0.8
    assert sum(accepted) / len(accepted) <= promised < 0.2
