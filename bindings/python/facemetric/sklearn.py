"""The learners as scikit-learn transformers. Only this module needs scikit-learn.

    make_pipeline(LinearMetric(), KNeighborsClassifier(1)).fit(vectors, people)

`transform` gives templates, between which the Euclidean distance is the learned one. The distances
and thresholds of `model_` are its square.
"""

import numbers
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._arrays import Array, same_count
from .errors import ArgumentError
from .model import Model
from .options import Options, OptionValue
from .trainer import Trainer

__all__ = ["ISAMetric", "LinearMetric", "RBMMetric"]

SomeMetric = TypeVar("SomeMetric", bound="_Metric")
RandomState = int | np.random.RandomState | None
Normalize = bool | Literal["auto"]

# Unit length costs one dimension, which shorter templates cannot spare.
LONG_TEMPLATE = 16
MOST_MEASURED = 200  # training vectors, for the usual length of Q - 1/2


class _Metric(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    _metric: ClassVar[str]
    _reduce: ClassVar[str] = "none"
    _keys: ClassVar[dict[str, str]]  # the library's option for each parameter
    _defaults: ClassVar[dict[str, Any]] = {}

    n_components: int
    normalize: Normalize
    options: Mapping[str, OptionValue] | None
    random_state: RandomState
    model_: Model
    components_: Array
    n_iter_: int

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    @property
    def _n_features_out(self) -> int:
        return self.model_.template_length

    def _own_settings(self) -> dict[str, Any]:
        own = {key: getattr(self, name) for name, key in self._keys.items()}
        for name, key in self._keys.items():
            try:
                Options(**{key: own[key]})
            except ArgumentError as error:
                raise ArgumentError(f"{name}: {error}") from None
        automatic = self.normalize == "auto"
        normalize = self.n_components >= LONG_TEMPLATE if automatic else self.normalize
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = int(check_random_state(seed).randint(2**31))
        return own | {"metric": self._metric, "normalize": normalize, "seed": seed}

    def _settings(self) -> dict[str, Any]:
        own = self._own_settings()
        others = {key.replace(".", "_"): value for key, value in (self.options or {}).items()}
        if twice := sorted(own.keys() & others.keys()):
            raise ArgumentError(f"the estimator sets {twice[0]} itself; take it out of `options`")
        defaults = {"validation": 0, "baseline": "off", "reduce": self._reduce}
        return defaults | self._defaults | own | others

    def _add_labelled(self, trainer: Trainer, vectors: Any, labels: Any) -> None:
        vectors, labels = validate_data(self, vectors, labels, dtype="f", ensure_min_samples=2)
        # scikit-learn's own check takes many people with few photos each for a regression.
        if labels.dtype.kind == "f" and (labels % 1).any():
            raise ArgumentError("Unknown label type: continuous; y names a person for each vector")
        trainer.add_vectors(vectors, np.unique(labels, return_inverse=True)[1].tolist())

    def _add_pairs(self, trainer: Trainer, pairs: Any, same: Any) -> None:
        pairs, same = check_array(pairs, dtype="f", allow_nd=True), np.asarray(same)
        if pairs.shape[1] != 2 or same.ndim != 1 or not np.isin(same, (-1, 0, 1)).all():
            raise ArgumentError(
                "pairs have the shape (pairs, 2, features), and y is 1 for each pair of one "
                "person and 0 or -1 for the others"
            )
        same_count(pairs=len(pairs), targets=len(same))
        vectors = validate_data(self, pairs.reshape(-1, pairs.shape[2]))
        # A vector that is in several pairs is one sample, so that they can be held back together.
        vectors, samples = np.unique(vectors, axis=0, return_inverse=True)
        trainer.add_vectors(vectors)
        for (first, second), target in zip(samples.reshape(-1, 2).tolist(), same, strict=True):
            if first != second:  # No metric can part two equal vectors.
                trainer.add_pair(first, second, target)

    def _train(self, settings: dict[str, Any], data: Any, targets: Any) -> Model:
        add = self._add_pairs if np.asarray(data).ndim == 3 else self._add_labelled
        with Trainer(**settings) as trainer:
            add(trainer, data, targets)
            model = trainer.train()
            self.n_iter_ = trainer.epochs[-1].number if trainer.epochs else 1
            return model

    def fit(self: SomeMetric, X: Any, y: Any) -> SomeMetric:  # noqa: N803
        """Learns from vectors and their labels, or from pairs.

        Pairs have the shape (pairs, 2, features). Then y is 1 for one person, and 0 or -1 for two.
        The result is `model_`, a facemetric.Model. To have that calibrated, which holds some
        people back, set `options={"validation": 0.25}`. `components_` holds its filters, a row
        for each, and `n_iter_` its epochs or steps, which is 1 for a closed form.
        """
        if hasattr(self, "model_"):
            del self.model_  # A failure must not leave it under the new features' names.
        settings = self._settings()
        model = self._train(settings, X, y)
        # The data may have fewer dimensions than were asked for.
        if self.normalize == "auto" and model.template_length < LONG_TEMPLATE <= self.n_components:
            model = self._train(settings | {"normalize": False}, X, y)
        self.model_, self.components_ = model, model.filters()
        return self

    def transform(self, X: Any) -> Array:  # noqa: N803
        """A float32 template for each vector. Pairs of vectors give pairs of templates."""
        check_is_fitted(self)
        if (values := np.asarray(X)).ndim == 3:
            templates = np.asarray(self.transform(values.reshape(-1, values.shape[2])))
            return templates.reshape(*values.shape[:2], -1)
        return self.model_.embed_vectors(validate_data(self, X, dtype="f", reset=False))


class LinearMetric(_Metric):
    """PCA, and then whitening of the differences within a person.

    Args:
        n_components: The most values that the metric gives.
        shrinkage: What is added to each variance within people, as a share of the mean one.
        normalize: Scales templates to unit length. "auto" does so for 16 values or more.
        options: Any others of the library's options, such as `{"weights": "int8"}`.
        random_state: Seeds the training.
    """

    _metric = "linear"
    _keys: ClassVar = {"n_components": "units", "shrinkage": "whiten_shrinkage"}

    def __init__(
        self,
        n_components: int = 250,
        *,
        shrinkage: float = 0.3,
        normalize: Normalize = "auto",
        options: Mapping[str, OptionValue] | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.normalize = normalize
        self.options = options
        self.random_state = random_state


class ISAMetric(_Metric):
    """An ISA network, which starts as the linear metric and is fine-tuned on pairs.

    Args:
        n_components: The most values that the metric gives.
        shrinkage: As for LinearMetric.
        n_steps: The most steps of fine-tuning.
        normalize: As for LinearMetric.
        options: Any others of the library's options, such as `{"layers": 2}`.
        random_state: Seeds the training.
    """

    _metric = "isa"
    _keys: ClassVar = LinearMetric._keys | {"n_steps": "isa_steps"}

    def __init__(
        self,
        n_components: int = 250,
        *,
        shrinkage: float = 0.3,
        n_steps: int = 100,
        normalize: Normalize = "auto",
        options: Mapping[str, OptionValue] | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.n_steps = n_steps
        self.normalize = normalize
        self.options = options
        self.random_state = random_state


class RBMMetric(_Metric):
    """LDA, and then an RBM that is penalised for differences within a person.

    It standardises the features by itself. Its templates are the posteriors, unless `normalize`.

    Args:
        n_components: The hidden units.
        beta: The weight of the penalty.
        n_epochs: The passes over the samples.
        normalize: As for LinearMetric.
        options: Any others of the library's options, such as `{"reduce": "pca"}`.
        random_state: Seeds the training.
    """

    _metric = "rbm"
    _reduce = "lda"
    # Without a strength, `beta` is the paper's. Unwhitened, LDA's weak directions stay weak.
    _defaults: ClassVar = {"rbm_strength": "", "reduce_standardize": True, "reduce_whiten": 0}
    _keys: ClassVar = {"n_components": "rbm_hidden", "beta": "rbm_beta", "n_epochs": "rbm_epochs"}

    def __init__(
        self,
        n_components: int = 512,
        *,
        beta: float = 1,
        n_epochs: int = 20,
        normalize: Normalize = False,
        options: Mapping[str, OptionValue] | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.n_components = n_components
        self.beta = beta
        self.n_epochs = n_epochs
        self.normalize = normalize
        self.options = options
        self.random_state = random_state

    def posteriors(self, X: Any) -> Array:  # noqa: N803
        """The probability of each hidden unit, for each vector."""
        check_is_fitted(self)
        vectors = validate_data(self, X, dtype="f", reset=False)
        return np.array([*map(self.model_.posteriors, vectors)])

    def _train(self, settings: dict[str, Any], data: Any, targets: Any) -> Model:
        model = super()._train(settings, data, targets)
        vectors = np.asarray(data, "f").reshape(-1, model.feature_length)
        self._spread = 0.0
        if settings["normalize"] and "rbm" in model.info["stages"]:
            some = vectors[:: len(vectors) // MOST_MEASURED + 1]
            posteriors = np.array([*map(model.posteriors, some)])
            self._spread = float(np.linalg.norm(posteriors - 0.5, axis=1).mean())
        return model

    def inverse_transform(self, X: Any) -> Array:  # noqa: N803
        """The RBM's reconstruction from each row of transform(), or of posteriors().

        A template of unit length has lost its own, and gets the usual one of the training vectors.
        """
        check_is_fitted(self)
        rows = check_array(X, dtype="f")
        if self._spread and np.allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-3):
            rows = np.clip(0.5 + self._spread * rows, 0, 1)
        return np.array([self.model_.reconstruct(row, posteriors=True) for row in rows])
