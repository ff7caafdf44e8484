"""A trained model: from a picture to a template, and from two templates to a decision."""

import ctypes
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import _abi, _arrays, _batches, _calls
from ._arrays import Array, Buffer, Matrix, Vector
from ._batches import Item, OnError
from ._calls import FilePath, Handle, Label, Outcome, Owned, attempt, call, invoke
from ._progress import Progress, run_with_progress
from .extractor import Extractor
from .faces import Face, read_faces
from .image import Bytes, Image, Picture, as_image
from .matches import Verification, known
from .options import OptionValue, applied

_MOST_THREADS = 256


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
        with applied(options) as settings:
            return cls._blank(options)._create("fm_model_load", _calls.encode_path(path), settings)

    @classmethod
    def from_bytes(cls, data: Bytes, **options: OptionValue) -> "Model":
        """As load(), from the bytes of such a file."""
        data = memoryview(data).tobytes()
        with applied(options) as settings:
            return cls._blank(options)._create("fm_model_load_memory", data, len(data), settings)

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

    def _detect(self, picture: Picture, options: Mapping[str, OptionValue]) -> tuple[Image, Owned]:
        image = as_image(picture)
        with applied(options) as settings:
            return image, _calls.create(
                "fm_faces_destroy", "fm_model_detect", self, image, settings
            )

    def detect(self, picture: Picture, **options: OptionValue) -> list[Face]:
        """The faces in a picture, largest first; perhaps none. Options: `detect_*`."""
        return read_faces(self._detect(picture, options)[1])

    def embed_faces(self, picture: Picture, **options: OptionValue) -> list[tuple[Face, Array]]:
        """As detect(), with each face's template."""
        image, found = self._detect(picture, options)
        faces = [(face, self._new_template()) for face in read_faces(found)]
        for index, (_, template) in enumerate(faces):
            call("fm_model_embed_face", self, image, found, index, template, len(template))
        return [(face, template.vector()) for face, template in faces]

    def _new_template(self) -> Buffer:
        return Buffer.zeros(_arrays.FLOAT, self.template_length)

    def embed(self, picture: Picture) -> Array:
        """The template of the face that is marked on the picture, or else of the largest."""
        template = self._new_template()
        call("fm_model_embed", self, as_image(picture), template, len(template))
        return template.vector()

    def embed_batch(
        self,
        pictures: Iterable[Picture],
        *,
        threads: int = 0,
        on_error: OnError = "raise",
        **options: OptionValue,
    ) -> Array:
        """A template in each row, made on `threads` threads; 0 is one for each CPU.

        With `on_error="warn"`, a picture that fails gets a warning and a row of NaN.
        Options: `limit_*`, `image_*` and `detect_*`.
        """
        missing = Buffer(_arrays.FLOAT, [math.nan] * self.template_length)
        templates = Buffer(_arrays.FLOAT)
        if _calls.size(threads, "threads"):
            options["threads"] = min(threads, _MOST_THREADS)
        for _, template in self._embed_each(pictures, _abi.FACE_LARGEST, on_error, options):
            templates.values += (missing if template is None else template).values
        return templates.matrix(self.template_length)

    def _embed_each(
        self,
        pictures: Iterable[Picture],
        choice: int,
        on_error: OnError,
        options: Mapping[str, OptionValue],
    ) -> Iterator[tuple[Item, Buffer | None]]:
        """Each picture with its template, in one buffer that the next picture overwrites."""
        template = self._new_template()
        with applied(options) as settings:

            def work(listed: Owned, *rest: object) -> Outcome:
                return attempt("fm_model_embed_pictures", self, listed, choice, settings, *rest)

            for item in _batches.each(pictures, None, on_error, settings, work):
                embedded = item.read("fm_results_template", 0, template, len(template))
                yield item, template if embedded else None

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
