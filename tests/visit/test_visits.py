"""Films that are cut together from drawn and from real faces."""

import numpy as np
import pytest
from PIL import Image

import facemetric as fm


def decisions(visit, film):
    """The frame and the name of each."""
    listed = [*map(visit.add_frame, film), visit.end()]
    return [
        (at, each.identity) for at, seen in enumerate(listed) for each in seen if each.just_decided
    ]


@pytest.fixture
def people(drawn):
    return {name: sorted((drawn.folder / name).iterdir()) for name in drawn.probes}


def test_each_stay_has_one_decision(drawn_gallery, people):
    (ann, anns), (bo, bos), *_ = people.items()
    drawn_gallery.remove(bo)
    nobody = [np.zeros((64, 64), np.uint8)]
    film = anns * 3 + nobody * 2 + anns + nobody * 3 + bos * 2 + nobody * 3 + anns
    visit = fm.Visit(drawn_gallery, visit_patience=3)
    assert [name for _, name in decisions(visit, film)] == [ann, None, ann]


def test_a_name_does_not_pass_to_whoever_takes_the_place(drawn_gallery, people):
    (ann, anns), (bo, bos), *_ = people.items()
    drawn_gallery.remove(bo)
    visit = fm.Visit(drawn_gallery)
    listed = [visit.add_frame(frame) for frame in anns[:1] * 3 + bos[:1] * 8]
    assert (listed[0][0].identity, listed[-1][0].identity) == (ann, None)
    assert listed[0][0].id != listed[-1][0].id


def test_a_visitor_who_is_removed_loses_their_name(drawn_gallery, people, tmp_path, needs):
    needs("sqlite")
    ann, anns = next(iter(people.items()))
    drawn_gallery.save(path := tmp_path / "people.db")
    visit = fm.Visit(fm.Gallery.load(path))
    assert visit.add_frame(anns[0])[0].identity == ann
    fm.Gallery.load(path).remove(ann)
    assert visit.add_frame(anns[0])[0].identity is None


def test_a_visitor_follows_changes_to_their_person(drawn_gallery, people):
    ann, anns = next(iter(people.items()))
    visit = fm.Visit(drawn_gallery)
    assert visit.add_frame(anns[0])[0].matches.metadata is None
    drawn_gallery.set_metadata(ann, "revoked")
    assert visit.add_frame(anns[0])[0].matches.metadata == "revoked"
    drawn_gallery.rename(ann, "Ada")
    assert [name for _, name in decisions(visit, anns[:1] * 8)] == ["Ada"]


def test_each_in_a_queue_before_one_camera_gets_their_own_answer(builtin_model, data):
    photos = {f"s{n}": fm.Image(data / "faces" / "orl" / f"s{n}" / "1.pgm") for n in range(1, 17)}
    gallery = fm.Gallery(builtin_model)
    for name in list(photos)[:8]:
        gallery.enroll(photos[name], name)
    wrong = 0
    for name, photo in photos.items():
        visit = fm.Visit(gallery)
        *_, (last,) = map(visit.add_frame, [photos["s1"]] * 7 + [photo] * 7)
        wrong += last.identity != (name if name in gallery else None)
    assert wrong <= 1


def test_two_people_are_followed_as_they_walk(builtin_model, data):
    photos = [data / "faces" / "orl" / name / "1.pgm" for name in ("s1", "s2")]
    gallery, film = fm.Gallery(builtin_model), []
    gallery.enroll(photos[0], "Ann")
    for step in range(25):
        film.append(Image.new("L", (640, 240), 60))
        film[-1].paste(Image.open(photos[0]), (20 + 6 * step, 40))
        film[-1].paste(Image.open(photos[1]), (500 - 4 * step, 60 + step))
    visit = fm.Visit(gallery)
    assert decisions(visit, film) == [(0, "Ann"), (25, None)]
    first, *_, last = ({each.id: each for each in visit.add_frame(frame)} for frame in film)
    moves = [last[key].matches.faces[0].box.x - first[key].matches.faces[0].box.x for key in first]
    assert sorted(moves) == pytest.approx([-96, 144], abs=8)


def test_a_long_stay_gives_strangers_no_more_than_the_rate(builtin_model, data):
    folders = sorted(filter(lambda path: path.is_dir(), (data / "faces" / "orl").iterdir()))
    admitted = []
    for part in range(4):
        gallery = fm.Gallery(builtin_model)
        for folder in folders[part::4]:
            gallery.enroll(folder / "1.pgm", folder.name)
        for folder in folders[part + 1 :: 2]:
            film = [fm.Image(path) for path in sorted(folder.iterdir())] * 2
            admitted.append(any(name for _, name in decisions(fm.Visit(gallery), film)))
    assert np.mean(admitted) <= 0.03
