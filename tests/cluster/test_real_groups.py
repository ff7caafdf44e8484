"""Grouping real photos, with no settings."""

import warnings
from collections import Counter
from math import comb
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

import facemetric as fm
from repeats import repeats_of


def precision_and_recall(groups, people):
    pairs = [(group, person) for group, person in zip(groups, people, strict=True) if group]
    together, same, both = (
        sum(comb(count, 2) for count in Counter(keys).values())
        for keys in (filter(None, groups), people, pairs)
    )
    return both / together, both / same


@pytest.mark.parametrize(("folder", "least_recall"), [("orl", 0.85), ("cfp-frontal", 0.55)])
def test_groups_are_pure_and_large(builtin_model, data, folder, least_recall):
    largest = {}
    for each in fm.cluster(data / "faces" / folder, builtin_model):
        largest.setdefault(each.photo, each.group)
    people = [Path(photo).parent for photo in largest]
    precision, recall = precision_and_recall(list(largest.values()), people)
    assert precision >= 0.97
    assert recall >= least_recall


def test_poor_faces_do_not_bridge_groups(builtin_model, data):
    photos, people = fm.labelled_photos(data / "faces" / "orl")
    blurred = [Image.open(path).filter(ImageFilter.GaussianBlur(3)) for path in photos[::3]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        templates = builtin_model.embed_batch([*photos, *blurred], on_error="warn")
    found = ~np.isnan(templates[:, 0])
    assert found.sum() > len(photos) + 50
    groups = builtin_model.cluster(templates[found])
    assert precision_and_recall(groups.of, np.array(people + people[::3])[found])[0] >= 0.92


def test_several_folders_are_grouped_together(builtin_model, data, tmp_path):
    folders = [data / "faces" / "orl" / f"s{number}" for number in range(1, 7)]
    assert len({each.photo for each in fm.cluster(folders, builtin_model)}) == 60
    with pytest.raises(fm.DataError, match="has no photos"):
        fm.cluster(tmp_path, builtin_model)


def largest_share(faces, photos):
    """Of these photos, the share that one group has."""
    groups = Counter(
        group for group, _ in {(f.group, f.photo) for f in faces if Path(f.photo) in photos}
    )
    return max(count for group, count in groups.items() if group) / len(photos)


@pytest.fixture(scope="module")
def famous(data):
    names = "George_W_Bush", "Colin_Powell"
    return [sorted((data / "faces" / "lfw-a" / name).iterdir())[:50] for name in names]


def test_a_person_who_is_twice_in_a_photo_keeps_their_group(builtin_model, famous):
    faces = fm.cluster([*famous[0], *famous[1], *repeats_of(famous[0])], builtin_model)
    assert min(largest_share(faces, photos) for photos in famous) >= 0.8
    assert max(Counter((f.group, f.photo) for f in faces if f.group).values()) == 1


def test_a_library_of_one_person_is_grouped(builtin_model, famous):
    assert largest_share(fm.cluster(famous[0], builtin_model), famous[0]) >= 0.8


def test_a_photo_and_its_copies_are_no_group(builtin_model, data):
    photos = [
        Image.open(path) for path in sorted((data / "faces" / "cfp-frontal").glob("*/01.jpg"))[:30]
    ]
    smaller = [each.resize((3 * each.width // 4, 3 * each.height // 4)) for each in photos]
    faces = fm.cluster([*photos, *photos, *smaller], builtin_model)
    assert len({face.group for face in faces} - {None}) <= 1
