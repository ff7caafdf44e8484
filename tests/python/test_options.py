"""Options as keywords."""

import inspect
import keyword

import numpy as np
import pytest

import facemetric as fm


def test_every_key_has_a_keyword_of_its_own(command, run):
    listing = run(command, "options")
    calls = [fm.train, fm.Image, fm.Image.from_buffer, fm.Gallery.open, fm.Gallery.match]
    parameters = {name for call in calls for name in inspect.signature(call).parameters}
    for name, option in fm.describe_options().items():
        assert name.isidentifier()
        assert not keyword.iskeyword(name)
        assert name not in parameters
        assert option.name in listing
        assert fm.Options(**{name: option.default})[option.name] == option.default


def test_prefixes_and_the_order_of_keywords():
    options = fm.Options(reduce_dimensions=7, branch_1_set_2_reduce_dimensions=9)
    assert options["branch.1.set.2.reduce.dimensions"] == "9"
    assert options["branch_1_set_0_reduce_dimensions"] == "7"
    options = fm.Options(**{"branch.1.set.2.reduce.dimensions": 9}, reduce_dimensions=7)
    assert options["branch.1.set.2.reduce.dimensions"] == "7"


def test_python_values():
    options = fm.Options(
        face_size=(40, 48),
        face_window=np.array([70, 80, 100.5, 120]),
        features=["lbp@face", "pixels@mouth"],
        mirror=np.True_,
        seed=np.int64(3),
    )
    assert options["face.size"] == "40x48"
    assert options["face.window"] == "70.0,80.0,100.5,120.0"
    assert options["features"] == "lbp@face,pixels@mouth"
    assert options["mirror"] == "true"
    assert options["seed"] == "3"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"face_sise": 40}, r"face\.size"),
        ({"branches": 0}, "64"),
        ({"seed": None}, "None"),
        ({"preset": "rmb"}, "rbm-paper"),
    ],
)
def test_a_mistake_names_the_remedy(options, message):
    with pytest.raises(ValueError, match=message):
        fm.Trainer(**options)


def test_far_is_told_to_be_rate(drawn_model, drawn_gallery):
    model, gallery = drawn_model, drawn_gallery
    searches = (gallery.match, gallery.match_template, gallery.threshold)
    for call in (fm.verify, model.verify, model.threshold, *searches):
        with pytest.raises(TypeError, match="rate="):
            call(far=0.01)
        assert "rate" in inspect.signature(call).parameters
