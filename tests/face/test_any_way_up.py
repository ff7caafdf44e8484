"""Real faces that are turned, tilted, small or among others."""

import numpy as np
import pytest
from PIL import Image

import facemetric as fm


@pytest.fixture
def photos(data):
    return sorted((data / "faces" / "lfw-photos").glob("*/*"))[::18]


@pytest.mark.parametrize("degrees", [40, 90, 135, 180, 270, 320])
def test_a_turned_face_is_found_in_the_pictures_own_frame(builtin_model, photos, degrees):
    right = 0
    for path in photos[:10]:
        upright = builtin_model.embed_faces(path)[0]
        turned = Image.open(path).rotate(degrees, Image.BICUBIC, expand=True)
        for face, template in builtin_model.embed_faces(turned)[:1]:
            x, y, width, height = face.box
            centred = np.hypot(x + width / 2 - turned.width / 2, y + height / 2 - turned.height / 2)
            tilt = (face.roll + degrees - upright[0].roll + 180) % 360 - 180
            same = builtin_model.verify_templates(template, upright[1])
            right += same.same and centred < 40 and abs(tilt) < 10
    assert right >= 9


def test_the_search_of_angles_leaves_upright_photos_alone_and_can_be_off(builtin_model, photos):
    never = builtin_model.embed_batch(photos, detect_angles="upright")
    assert np.array_equal(builtin_model.embed_batch(photos), never)
    sideways = Image.open(photos[0]).rotate(90)
    assert builtin_model.detect(sideways, detect_angles="upright") == []


@pytest.mark.parametrize("degrees", [45, 90, 180])
def test_a_leaning_face_beside_an_upright_one_is_among_all_faces(builtin_model, photos, degrees):
    both = np.hstack([Image.open(photos[1]), Image.open(photos[0]).rotate(degrees, Image.BICUBIC)])
    for faces in builtin_model.detect(both), [face for face, _ in builtin_model.embed_faces(both)]:
        assert {face.box.x // 250 for face in faces} == {0, 1}


def test_an_erased_face_is_not_found(builtin_model, photos, tmp_path):
    for path in photos[:20]:
        cut_out = Image.open(path).convert("RGBA")
        cut_out.putalpha(0)
        cut_out.save(tmp_path / "erased.png")
        assert builtin_model.detect(tmp_path / "erased.png") == []


def test_frames_of_half_width_are_named_given_their_aspect(builtin_model, photos):
    gallery = fm.Gallery(builtin_model, enroll_checks="off")
    gallery.enroll_template(builtin_model.embed(photos[0]), "first")
    gallery.enroll_template(builtin_model.embed(photos[1]), "second")
    narrow = Image.open(photos[1]).resize((125, 250), Image.LANCZOS)
    assert gallery.match(fm.Image(narrow, image_pixel_aspect=2)).identity == "second"


def test_a_raw_frame_takes_an_orientation(photos):
    pixels = np.asarray(Image.open(photos[0]).convert("L"))[:200]
    frame = fm.Image(np.rot90(pixels), image_orientation=6)
    assert np.array_equal(frame.pixels(), pixels)


def test_forty_small_faces_in_twelve_megapixels(builtin_model, photos):
    wall = Image.new("RGB", (4000, 3000), "gray")
    for index, path in enumerate(photos):
        side = round(250 * 60 / builtin_model.detect(path, quality=False)[0].box.width)
        place = 100 + index % 8 * 480, 100 + index // 8 * 560
        wall.paste(Image.open(path).resize((side, side), Image.LANCZOS), place)
    boxes = [face.box for face, _ in builtin_model.embed_faces(wall)]
    assert len({(box.x // 480, box.y // 560) for box in boxes}) == len(photos) == 40


def test_a_search_obeys_the_smallest_face(builtin_model, photos):
    gallery = fm.Gallery(builtin_model)
    assert gallery.match(photos[0]).faces
    with pytest.raises(fm.NoFaceError):
        gallery.match(photos[0], detect_min_size=240)


def test_a_cut_off_bystander_does_not_beat_the_subject(builtin_model, data):
    for path in (data / "faces" / "lfw-photos" / "Bernadette_Peters").iterdir():
        x, _, width, _ = builtin_model.detect(path)[0].box
        assert abs(x + width / 2 - 125) < 25


def test_a_crop_is_upright_in_colour_and_enrols_like_its_photo(builtin_model, photos):
    _, crop = builtin_model.crop_faces(Image.open(photos[0]).rotate(90), 160)[0]
    assert crop.shape == (160, 160, 3)
    assert crop[..., 0].mean() > crop[..., 2].mean() + 5
    assert abs(builtin_model.detect(crop)[0].roll) < 5
    assert builtin_model.verify(crop, photos[0]).distance < 0.2
