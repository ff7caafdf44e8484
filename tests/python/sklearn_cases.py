"""The scikit-learn transformers. test_sklearn.py runs these."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn import datasets
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import facemetric as fm
from facemetric.sklearn import ISAMetric, LinearMetric, RBMMetric

every_kind = pytest.mark.parametrize("kind", [LinearMetric, ISAMetric, RBMMetric])


def people(seed, count=40, each=6):
    """Half of the features tell people apart, and louder noise fills the rest."""
    random = np.random.default_rng(seed)
    labels = np.repeat(range(count), each)
    faces = random.normal(size=(count, 8))[labels] + random.normal(0, 0.2, (len(labels), 8))
    return np.hstack([faces, random.normal(0, 3, faces.shape)]), labels


def pairs_of(vectors, labels):
    first = np.arange(len(labels) - 7).repeat(2)
    second = first + np.resize([1, 7], len(first))
    return np.stack([vectors[first], vectors[second]], 1), labels[first] == labels[second]


def equal_error_rate(pairs, same):
    return fm.Roc(((pairs[:, 0] - pairs[:, 1]) ** 2).sum(1), same).eer


@pytest.mark.parametrize("estimator", [LinearMetric(), ISAMetric(n_steps=3), RBMMetric(16)])
def test_every_check_of_scikit_learn_passes(estimator):
    assert {each["status"] for each in check_estimator(estimator)} == {"passed"}


@every_kind
@pytest.mark.parametrize("source", ["labels", "pairs"])
def test_the_metric_tells_new_people_apart(kind, source):
    vectors, labels = people(0)
    known = (
        (vectors, [f"#{each}" for each in labels])
        if source == "labels"
        else pairs_of(vectors, labels)
    )
    pairs, same = pairs_of(*people(1))
    learned = kind().fit(*known).transform(pairs)
    assert equal_error_rate(learned, same) < equal_error_rate(pairs, same) / 2


def test_a_grid_search_over_a_pipeline_finds_the_better_setting():
    pipeline = make_pipeline(LinearMetric(), KNeighborsClassifier(1))
    search = GridSearchCV(pipeline, {"linearmetric__shrinkage": [1000, 0.01]}, cv=3).fit(*people(0))
    assert search.best_params_ == {"linearmetric__shrinkage": 0.01}
    assert search.best_score_ > 0.9


def test_with_validation_the_model_decides():
    vectors, labels = people(0, count=200)
    metric = LinearMetric(options={"validation": 0.25}).fit(vectors, labels)
    templates = metric.transform(vectors)
    assert metric.model_.verify_templates(templates[0], templates[1], rate=0.01)
    assert not metric.model_.verify_templates(templates[0], templates[-1], rate=0.01)


def test_slips_are_named():
    vectors, labels = people(0)
    pairs, same = pairs_of(vectors, labels)
    with pytest.raises(fm.ArgumentError, match="sets units itself"):
        LinearMetric(options={"units": 3}).fit(vectors, labels)
    with pytest.raises(fm.ArgumentError, match="y is 1 for each pair"):
        LinearMetric().fit(pairs, 2 * same)
    with pytest.raises(fm.ArgumentError, match="give as many"):
        LinearMetric().fit(pairs, same[1:])
    with pytest.raises(ValueError, match="continuous"):
        LinearMetric().fit(vectors, vectors[:, 0])


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs" / "own-metric.md").read_text()
    variables = dict(zip(("vectors", "people"), people(0, count=200), strict=True))
    for code in re.findall(r"```python\n(.*?)```", page.split("## Vectors")[1], re.DOTALL):
        exec(code, variables)
    assert variables["search"].best_score_ > 0.8


def test_a_short_template_keeps_its_length():
    lengths = {
        count: np.linalg.norm(LinearMetric(count).fit_transform(*people(0)), axis=1)
        for count in (2, 16)
    }
    assert lengths[2].std() > 0.1 * lengths[2].mean()
    assert lengths[16] == pytest.approx(1, abs=1e-5)
    vectors, labels = people(0)
    assert np.linalg.norm(LinearMetric().fit_transform(vectors[:, :4], labels), axis=1).std() > 0.1


def test_a_failed_fit_leaves_no_model():
    vectors, labels = people(0)
    metric = LinearMetric().fit(vectors, labels)
    with pytest.raises(fm.ArgumentError, match=r"^n_components: "):
        metric.set_params(n_components=None).fit(vectors[:, ::-1], labels)
    with pytest.raises(NotFittedError):
        metric.get_feature_names_out()


@pytest.mark.filterwarnings("error")
def test_many_people_with_few_vectors_give_no_warning():
    vectors, labels = people(0, each=2)
    assert LinearMetric().fit_transform(vectors[:50], [*labels[:20], *range(50, 80)]).shape[0] == 50


@pytest.mark.parametrize("load", [datasets.load_wine, datasets.load_iris])
def test_the_rbm_needs_no_scaler(load):
    vectors, labels = load(return_X_y=True)
    scaled, rbm = (
        cross_val_score(make_pipeline(first, KNeighborsClassifier(1)), vectors, labels).mean()
        for first in (StandardScaler(), RBMMetric())
    )
    assert rbm >= scaled - 0.01


def test_components_are_the_linear_map():
    vectors, labels = datasets.load_wine(return_X_y=True)
    metric = LinearMetric(4).fit(vectors, labels)
    templates = metric.transform(vectors)
    expected = (vectors - vectors[0]) @ metric.components_.T
    np.testing.assert_allclose(templates - templates[0], expected, atol=1e-2)
    assert ISAMetric(4, n_steps=7).fit(vectors, labels).n_iter_ == 7


@pytest.mark.parametrize("normalize", [False, True])
def test_the_rbm_goes_back_from_its_templates(normalize):
    vectors, labels = datasets.load_wine(return_X_y=True)
    metric = RBMMetric(64, beta=0, n_epochs=200, normalize=normalize).fit(vectors, labels)
    assert (metric.n_iter_, metric.components_.shape) == (200, (64, 13))
    for rows in metric.transform(vectors), metric.posteriors(vectors):
        errors = (metric.inverse_transform(rows) - vectors) / vectors.std(axis=0)
        assert np.mean(errors**2) < 0.75, "the mean vector gives 1"
