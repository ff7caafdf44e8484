"""Options are values. One that has no effect gives a warning, and leaves no mark on a model."""

import struct
import warnings
import zlib

import numpy as np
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


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("preset", ["rbm", "rbm-paper", "isa", "isa-paper"])
@pytest.mark.parametrize("pictures", [False, True])
def test_a_presets_own_values_change_no_model(drawn, preset, pictures):
    def train(**options):
        trainer = fm.Trainer(preset, **options, **small)
        if pictures:
            trainer.add_images(*fm.labelled_photos(drawn.folder))
        else:
            rows = np.random.default_rng(0).normal(size=(160, 60))
            trainer.add_vectors(rows + np.repeat(rows[::4], 4, axis=0), np.arange(160) // 4)
        return trainer.train().info["fingerprint"]

    small = {"features": "lbp@face", "scales": 0.25, "rbm_epochs": 2, "isa_steps": 2, "units": 8}
    values = fm.Options(preset)
    places = "", "set_0_", "set_1_", "set_2_", "set_4_", "set_5_", "layer_0_", "layer_1_"
    own = {
        place + key: values[place + key]
        for key, option in fm.describe_options().items()
        for place in places
        if key not in small and (not place or place.startswith(option.scope))
    }
    assert train(**own) == train()


@pytest.mark.filterwarnings("ignore")
def test_an_option_of_detection_keeps_the_models_others(builtin_model, build, run, tmp_path):
    run(
        build / "examples" / "generate" / "generate",
        tmp_path / "photos",
        "--people",
        "4",
        "--whole",
    )
    photos, labels = fm.labelled_photos(tmp_path / "photos")
    photo = photos[0]
    trainer = fm.Trainer(**SMALL, input="photo", detect_threshold=2, validation=0)
    trainer.add_images(photos, labels)
    stored = bytearray(trainer.train().to_bytes())
    struct.pack_into(
        "<f", stored, stored.index(b"DTCT") + 16, 99
    )  # A threshold that no face meets.
    model = fm.Model.from_bytes(stored[:-4] + struct.pack("<I", zlib.crc32(stored[:-4])))
    assert model.detect(photo) == model.detect(photo, detect_angles="upright") == []
    assert model.detect(photo, detect_threshold=0)
