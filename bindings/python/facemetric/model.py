"""A trained model: from a picture to a template, and from two templates to a decision."""

import ctypes
import math
from collections.abc import Iterable, Mapping
from typing import Any

from . import _arrays, _calls
from ._arrays import Array, Buffer, Matrix, Vector
from ._batches import Batch, OnError, batches
from ._calls import FilePath, Handle, Label, Outcome, Owned, attempt, call, invoke
from ._progress import Progress, run_with_progress
from .extractor import Extractor
from .faces import Face, read_faces
from .image import Bytes, Picture, as_image
from .matches import Verification, known
from .options import OptionValue, optional


class Model(Handle):
    """A trained model. It never changes, so threads may share it, and it pickles.

    A `rate` is the share of strangers to accept, such as 0.001; None asks for the default.
    """

    _destructor = "fm_model_destroy"
    _limits: dict[str, OptionValue]

    def __init__(self) -> None:
        raise TypeError("get a Model from train(), Model.load() or Model.builtin()")

    @classmethod
    def _blank(cls, limits: Mapping[str, OptionValue] | None = None) -> "Model":
        model = cls.__new__(cls)
        model._limits = dict(limits or {})
        return model

    @classmethod
    def builtin(cls) -> "Model":
        """The built-in model, for whole photos. UnsupportedError in a build without it."""
        return cls._blank()._create("fm_model_load_builtin")

    @classmethod
    def load(cls, path: FilePath, **options: OptionValue) -> "Model":
        """Reads a model file. Options: `limit_*`."""
        name = _calls.encode_path(path)
        return cls._blank(options)._create("fm_model_load", name, optional(options))

    @classmethod
    def from_bytes(cls, data: Bytes, **options: OptionValue) -> "Model":
        """As load(), from the bytes of such a file."""
        data = memoryview(data).tobytes()
        model = cls._blank(options)
        return model._create("fm_model_load_memory", data, len(data), optional(options))

    def save(self, path: FilePath) -> None:
        """Writes a model file, whole or not at all."""
        call("fm_model_save", self, _calls.encode_path(path))

    def to_bytes(self) -> bytes:
        """The bytes of a model file."""
        return _calls.saved_bytes("fm_model_save_memory", self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _calls.restore, (self.from_bytes, self.to_bytes(), self._limits)

    @property
    def info(self) -> dict[str, str]:
        """Facts about the model: `fingerprint`, `input`, `euclidean`, `finest_rate` and more."""
        keys = _calls.texts("fm_model_info_key")
        return {key: _calls.text("fm_model_info", self, _calls.encode(key)) for key in keys}

    @property
    def template_length(self) -> int:
        """The number of floats in a template."""
        return int(invoke("fm_model_template_length", self))

    @property
    def feature_length(self) -> int:
        """The number of floats in a feature vector."""
        return int(invoke("fm_model_feature_length", self))

    def extractor(self) -> Extractor:
        """The model's own extractor. A model for vectors has none."""
        return Extractor.__new__(Extractor)._create("fm_model_extractor", self)

    def detect(self, picture: Picture, **options: OptionValue) -> list[Face]:
        """The faces in a picture, largest first; perhaps none. Options: `detect_*`."""
        arguments = (self, as_image(picture), optional(options))
        return read_faces(_calls.create("fm_faces_destroy", "fm_model_detect", *arguments))

    def embed(self, picture: Picture) -> Array:
        """The template of the face that is marked on the picture, or else of the largest."""
        template = Buffer.zeros(_arrays.FLOAT, self.template_length)
        call("fm_model_embed", self, as_image(picture), template, len(template))
        return template.vector()

    def embed_batch(
        self, pictures: Iterable[Picture], *, threads: int = 0, on_error: OnError = "raise"
    ) -> Array:
        """A template in each row, made on `threads` threads; 0 is one for each CPU.

        With `on_error="warn"`, a picture that fails gets a warning and a row of NaN.
        """
        threads = _calls.size(threads, "threads")
        templates = Buffer(_arrays.FLOAT)
        for batch in batches(pictures, threads, on_error):
            templates.values += self._embed_rows(batch, threads).values
        return templates.matrix(self.template_length)

    def _embed_rows(self, batch: Batch, threads: int) -> Buffer:
        length, count = self.template_length, len(batch.images)
        rows = Buffer.zeros(_arrays.FLOAT, count * length)
        batch.run(
            lambda images, statuses: attempt(
                "fm_model_embed_batch", self, images, count, threads, rows, len(rows), statuses
            )
        )
        for place in sorted(set(range(len(batch))).difference(batch.places)):
            start = place * length
            rows.values[start:start] = Buffer(_arrays.FLOAT, [math.nan] * length).values
        return rows

    def embed_vectors(self, vectors: Matrix) -> Array:
        """A template for each row of feature vectors."""
        values, count, length = _arrays.matrix(vectors)
        templates = Buffer.zeros(_arrays.FLOAT, count * self.template_length)
        if count:
            call("fm_model_embed_vectors", self, values, count, length, templates, len(templates))
        return templates.matrix(self.template_length)

    def binarize(self, template: Vector) -> Array:
        """A template's binary code, eight values a byte, for a search by Hamming distance."""
        values = _arrays.vector(template)
        code = Buffer.zeros(_arrays.BYTE, (self.template_length + 7) // 8)
        call("fm_model_binarize", self, values, len(values), code, len(code))
        return code.vector()

    def reconstruct(self, vector: Vector) -> Array:
        """What the model's RBMs make of a feature vector."""
        values = _arrays.vector(vector)
        result = Buffer.zeros(_arrays.FLOAT, self.feature_length)
        call("fm_model_reconstruct", self, values, len(values), result, len(result))
        return result.vector()

    def compare(self, first: Vector, second: Vector) -> float:
        """The distance between two templates. Lower is more alike."""
        one, other = _arrays.vector(first), _arrays.vector(second)
        _arrays.same_count(**{"values in one template": len(one), "in the other": len(other)})
        return _calls.number("fm_model_compare", self, one, other, len(one))

    def probability(self, distance: float) -> float | None:
        """That a pair at this distance shows one person, at even odds; None if uncalibrated."""
        return known(invoke("fm_model_probability", self, float(distance)))

    @_calls.takes_rate
    def threshold(self, rate: float | None = None) -> float:
        """The greatest distance at which a pair is accepted."""
        return _calls.number("fm_model_threshold", self, _calls.rate_argument(rate))

    @_calls.takes_rate
    def verify(self, first: Picture, second: Picture, *, rate: float | None = None) -> Verification:
        """Decides whether two pictures show one person."""
        same, distance, threshold = ctypes.c_int(), ctypes.c_double(), ctypes.c_double()
        pair = as_image(first), as_image(second)
        results = ctypes.byref(same), ctypes.byref(distance), ctypes.byref(threshold)
        call("fm_model_verify", self, *pair, _calls.rate_argument(rate), *results)
        probability = self.probability(distance.value)
        return Verification(bool(same.value), distance.value, threshold.value, probability)

    def calibrate(
        self, templates: Matrix, labels: Iterable[Label], *, progress: Progress = None
    ) -> "Model":
        """A copy that is calibrated on people it was not trained on. Templates stay valid."""
        values, count, length = _arrays.matrix(templates)
        names = _calls.encode_all(labels)
        _arrays.same_count(templates=count, labels=len(names))
        model = self._blank(self._limits)
        model._owned = owned = Owned(self._destructor)

        def work(callback: object) -> Outcome:
            samples = values, count, length, names
            result = ctypes.byref(owned)
            return attempt("fm_model_calibrate", self, *samples, callback, None, result)

        run_with_progress(work, progress)
        return model


def as_model(model: Model) -> Model:
    """Checks the type: ctypes would pass any handle or string as a pointer to a model."""
    if not isinstance(model, Model):
        raise TypeError(f"expected a Model, not {type(model).__name__}; files go to load()")
    return model
