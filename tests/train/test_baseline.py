"""Training never makes good vectors worse."""

import numpy as np
import pytest

import facemetric as fm

PHOTOS = 6


def people(count, seed, nuisance=0.0):
    """Every direction tells people apart. A `nuisance` moves each photo within a few of them."""
    random = np.random.default_rng(seed)
    rows = np.repeat(random.normal(size=(count, 96)), PHOTOS, axis=0)
    rows += random.normal(size=rows.shape)
    rows[:, :4] += nuisance * random.normal(size=(len(rows), 4))
    return rows.astype("float32"), np.repeat(range(count), PHOTOS)


def train(rows, labels, **options):
    trainer = fm.Trainer(**options)
    trainer.add_vectors(rows, labels)
    return fm.Model.from_bytes(trainer.train().to_bytes())


def true_accepts(rows, labels):
    first, second = np.triu_indices(len(rows), 1)
    distances = ((rows[first] - rows[second]) ** 2).sum(1)
    return fm.Roc(distances, labels[first] == labels[second]).true_accept_rate(0.001)


@pytest.mark.parametrize(
    "options", [{}, {"metric": "linear"}, {"preset": "isa"}, {"preset": "rbm-paper"}]
)
def test_good_vectors_are_kept_with_a_warning(options):
    rows, labels = people(60, 1)
    with pytest.warns(fm.FacemetricWarning, match="gained nothing"):
        model = train(*people(30, 0), **options)
    assert true_accepts(model.embed_vectors(rows), labels) >= true_accepts(rows, labels) - 0.015
    assert model.info["calibrated"] == "true"


@pytest.mark.filterwarnings("ignore:.*over whitening")
def test_what_varies_within_a_person_is_learned():
    rows, labels = people(60, 1, nuisance=8)
    model = train(*people(30, 0, nuisance=8))
    assert true_accepts(model.embed_vectors(rows), labels) > true_accepts(rows, labels) + 0.4


def test_a_learners_size_does_not_exempt_it():
    with pytest.warns(fm.FacemetricWarning, match="gained nothing"):
        assert train(*people(30, 0), rbm_hidden=20).template_length == 96


def test_the_learner_can_be_insisted_on():
    assert train(*people(30, 0), baseline="off").template_length == 512


def test_a_preset_does_not_cut_a_whole_vector_as_it_does_a_block():
    assert "reduce 96" in train(*people(30, 0), preset="isa", baseline="off").info["stages"]


def test_kept_vectors_are_their_own_reconstruction():
    rows, labels = people(30, 0)
    with pytest.warns(fm.FacemetricWarning):
        model = train(rows, labels)
    with pytest.warns(fm.FacemetricWarning, match="no RBM"):
        assert np.array_equal(model.reconstruct(rows[0]), rows[0])
