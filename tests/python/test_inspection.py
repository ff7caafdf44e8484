"""Epochs, posteriors and filters."""

import numpy as np
import pytest

import facemetric as fm

PAPER = {"preset": "rbm-paper", "face_size": 32, "rbm_hidden": 40, "rbm_epochs": 5}


@pytest.fixture(scope="module")
def paper_model(drawn):
    return fm.train(drawn.folder, validation=0, **PAPER)


def vectors_model(**options):
    random = np.random.default_rng(0)
    vectors = np.repeat(random.normal(size=(20, 12)), 5, axis=0) + random.normal(size=(100, 12))
    trainer = fm.Trainer(validation=0, normalize=False, **options)
    trainer.add_vectors(vectors * np.logspace(0, 2, 12), np.repeat(range(20), 5).tolist())
    return trainer.train()


def test_each_epoch_is_told_while_training_runs(drawn):
    told = []
    fm.train(
        drawn.folder,
        validation=0,
        on_epoch=told.append,
        progress=lambda stage, _fraction: told.append(stage),
        **PAPER,
    )
    epochs = [each for each in told if isinstance(each, fm.Epoch)]
    assert [(each.run, each.number) for each in epochs] == [("final", n) for n in range(1, 6)]
    assert told.index(epochs[1]) > told.index(epochs[0]) + 1


def test_an_exception_from_on_epoch_stops_the_training(drawn):
    with pytest.raises(ZeroDivisionError):
        fm.train(drawn.folder, on_epoch=lambda epoch: 1 / 0, **PAPER)


def test_posteriors_are_probabilities_that_reconstruct_takes(paper_model, drawn):
    photo = next(iter(drawn.probes.values()))
    features, posteriors = paper_model.extractor().extract(photo), paper_model.posteriors(photo)
    np.testing.assert_allclose(posteriors, paper_model.embed(photo), atol=1e-6)
    np.testing.assert_array_equal(posteriors, paper_model.posteriors(features))
    np.testing.assert_array_equal(*map(paper_model.reconstruct, (posteriors, features)))
    with pytest.raises(fm.ArgumentError, match="give probabilities"):
        paper_model.reconstruct(posteriors - 1)


def test_a_model_without_an_rbm_has_no_posteriors():
    with pytest.raises(fm.UnsupportedError, match="no RBM"):
        vectors_model(metric="linear").posteriors(np.zeros(12))


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "rbm", "rbm_output": "linear", "rbm_hidden": 9},
        {"metric": "rbm", "rbm_output": "linear", "reduce_standardize": True, "weights": "int8"},
        {"metric": "linear", "layers": 2, "reduce": "none", "vector_blocks": 4},
        {"metric": "none", "reduce": "pca"},
    ],
)
def test_filters_are_the_slopes_of_a_linear_model(options):
    model = vectors_model(**options)
    slopes = model.embed_vectors(10 * np.eye(12)) - model.embed_vectors(np.zeros((1, 12)))
    np.testing.assert_allclose(
        model.filters(), slopes.T / 10, atol=0.02 * np.abs(slopes).max() / 10
    )


def test_blocks_of_pixels_tell_their_width():
    extractor = fm.Extractor(features="pixels@face,lbp@face", face_size=(24, 32))
    assert (extractor.block_widths, extractor.block_lengths[0]) == ([24, 0], 24 * 32)


def test_a_trainer_embeds_by_its_kept_base_and_by_no_other_model(builtin_model, paper_model, root):
    photo = root / "tests" / "abi" / "1.0" / "photo.pgm"
    trainer = fm.Trainer(input="photo")
    trainer.add_images([photo] * 4, "aabb")
    with pytest.warns(fm.FacemetricWarning, match="kept the base model"):
        model = trainer.train()
    np.testing.assert_array_equal(trainer.embed(model, [3])[0], builtin_model.embed(photo))
    with pytest.raises(fm.ConflictError, match="this trainer"):
        trainer.embed(paper_model, [3])
