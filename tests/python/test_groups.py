import numpy as np
import pytest

import facemetric as fm


def test_a_folder_is_sorted_and_a_gallery_names_the_groups(drawn_gallery, drawn):
    person, photo = next(iter(drawn.probes.items()))
    photos = [
        *fm.labelled_photos(drawn.folder)[0],
        np.zeros((64, 64), np.uint8),
        "absent.jpg",
        photo,
    ]
    with pytest.warns(fm.FacemetricWarning, match="absent.jpg"):
        faces = fm.cluster(photos, drawn_gallery)
    assert len(faces) == len(photos) - 2
    assert (faces[-1].photo, faces[-1].label, faces[-1].group) == (
        str(photo),
        person,
        faces[0].group,
    )
    assert {face.label for face in fm.cluster(drawn.folder, drawn_gallery.model)} == {None}


def test_templates_of_one_photo_stay_apart(drawn_model, drawn):
    photos, _ = fm.labelled_photos(drawn.folder)
    templates = drawn_model.embed_batch(photos)
    assert len(set(drawn_model.cluster(templates).of[:2])) == 1
    assert len(set(drawn_model.cluster(templates, [photos[1], *photos[1:]]).of[:2])) == 2
    assert drawn_model.cluster([]) == fm.Groups([], 0, {})
    with pytest.raises(fm.ArgumentError, match="photos"):
        drawn_model.cluster(templates, photos[1:])


def test_an_exception_from_progress_cancels(drawn_gallery):
    templates = [entry.template for entry in drawn_gallery.entries()]
    with pytest.raises(ZeroDivisionError):
        drawn_gallery.cluster(templates, progress=lambda *_: 1 / 0)


def test_facts_keep_ids_and_corrections(drawn_model, drawn):
    templates = drawn_model.embed_batch(fm.labelled_photos(drawn.folder)[0])
    earlier = [group and group + 100 for group in drawn_model.cluster(templates[:-1]).of]
    facts = fm.Facts(earlier, is_in={0: 7}, not_in=[(1, earlier[1])], ignored=[2])
    groups = drawn_model.cluster(templates, facts=facts).of
    assert (groups[0], groups[2]) == (7, None)
    assert groups[1] != earlier[1]
    assert all(
        now == before for now, before in zip(groups[3:], earlier[3:], strict=False) if before
    )
