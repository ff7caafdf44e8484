"""A small real set, whose calibration cannot support the default rate."""

import re

import pytest

import facemetric


def test_most_of_the_enrolled_are_named_and_most_strangers_are_not(data):
    people = [sorted(person.iterdir()) for person in sorted((data / "faces" / "orl").glob("s*"))]
    known = [photo for photos in people[:30] for photo in photos[:5]]
    model = facemetric.train(known, [photo.parent.name for photo in known], input="crop")
    gallery = facemetric.Gallery(model)
    for photo in known:
        gallery.enroll(photo, photo.parent.name)

    with pytest.raises(facemetric.CalibrationError, match="of strangers") as refusal:
        gallery.match(known[0])
    promised = float(re.search(r"this gallery is ([\d.]+)", str(refusal.value))[1])
    probes = [photo for photos in people[:30] for photo in photos[5:]]
    strangers = [photo for photos in people[30:] for photo in photos]
    names = {photo: gallery.match(photo, rate=promised).identity for photo in probes + strangers}
    named = [names[photo] == photo.parent.name for photo in probes]
    accepted = [names[photo] is not None for photo in strangers]
    assert sum(named) / len(named) > 0.8
    assert sum(accepted) / len(accepted) <= promised < 0.2
