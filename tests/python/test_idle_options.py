"""An option that has no effect gives a warning, and leaves no mark on a model."""

import warnings

import pytest

import facemetric as fm

SMALL = {"features": "lbp@face", "face_size": 24, "rbm_hidden": 8, "rbm_epochs": 2}


def said(work):
    """What the work returns, and its warnings of idle options."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = work()
    return result, [str(each.message) for each in caught if "no effect" in str(each.message)]


@pytest.fixture(scope="module")
def plain(drawn):
    model, idle = said(lambda: fm.train(drawn.folder, **SMALL))
    assert idle == []
    return model


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("isa.dropout", 0.5),
        ("gabor.step", 3),
        ("set.5.cells", 2),
        ("branch.1.rbm.hidden", 9),
        ("layers", 2),
        ("vector.blocks", 4),
        ("detect.min_size", 60),
        ("detect.choose", "central"),
        ("search.method", "binary"),
    ],
)
def test_an_idle_training_option_warns_and_keeps_the_fingerprint(drawn, plain, key, value):
    model, (warning,) = said(lambda: fm.train(drawn.folder, **SMALL, **{key: value}))
    assert f"setting {key} had" in warning
    assert model.info["fingerprint"] == plain.info["fingerprint"]


def test_an_option_that_matters_changes_the_fingerprint(drawn, plain):
    model, idle = said(lambda: fm.train(drawn.folder, **SMALL, lbp_radius=1))
    assert idle == []
    assert model.info["fingerprint"] != plain.info["fingerprint"]


def test_options_for_pictures_are_idle_with_vectors():
    trainer = fm.Trainer(metric="linear", face_size=24, mirror=True)
    trainer.add_vectors([[i // 2, i % 2, i % 3] for i in range(12)], [i // 2 for i in range(12)])
    _, (warning,) = said(trainer.train)
    assert "face.size, mirror" in warning


def test_each_call_names_what_it_ignores(plain, drawn):
    probe = next(iter(drawn.probes.values()))
    gallery = fm.Gallery(plain)
    calls = {
        "rbm.hidden": lambda: fm.Image(probe, rbm_hidden=3, image_max_side=50),
        "search.method": lambda: fm.Model.from_bytes(plain.to_bytes(), search_method="binary"),
        "search.shortlist": lambda: gallery.match(probe, search_shortlist=5),
        "detect.min_size": lambda: plain.embed_batch([probe], detect_min_size=50, threads=2),
    }
    for key, work in calls.items():
        _, (warning,) = said(work)
        assert f"setting {key} had" in warning
