"""A trained model: from a picture to a template, and from two templates to a decision."""

import ctypes
import dataclasses
import functools
import math
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from . import _abi, _arrays, _batches, _calls, _home, errors
from ._arrays import Array, Buffer, Matrix, Vector
from ._batches import Item, OnError
from ._calls import FilePath, Handle, Label, Outcome, Owned, attempt, call, invoke, known
from ._progress import Progress, run_with_progress
from .extractor import Extractor
from .faces import Face, read_faces
from .folders import all_photos, with_labels
from .groups import Facts, Groups, find_groups
from .image import Bytes, Image, Picture, as_image
from .matches import Verification, read_verdict
from .options import Options, OptionValue, applied

_MOST_THREADS = 256
_WIDEST = 4096  # of a crop
_BUILTIN = "builtin"


class Model(Handle):
    """A trained model. It never changes, so threads may share it, and it pickles.

    A `rate` is the share of strangers to accept, such as 0.001; None asks for the default.
    """

    _destructor = "fm_model_destroy"
    _limits: dict[str, OptionValue]
    _name: str | None

    def __init__(self) -> None:
        raise TypeError("get a Model from train(), Model.load() or Model.builtin()")

    @classmethod
    def _blank(
        cls, limits: Mapping[str, OptionValue] | None = None, name: str | None = None
    ) -> "Model":
        model = cls.__new__(cls)
        model._limits, model._name = dict(limits or {}), name
        return model

    @classmethod
    def builtin(cls) -> "Model":
        """The built-in model, for whole photos. UnsupportedError in a build without it."""
        return cls._blank(name=_BUILTIN)._create("fm_model_load_builtin")

    @classmethod
    def default(cls) -> "Model":
        """The model that fetch() has made the default, or else the built-in one."""
        path = _home.default_model()
        return cls.load(path) if path else cls.builtin()

    @classmethod
    def load(cls, path: FilePath, **options: OptionValue) -> "Model":
        """Reads a model file. Options: `limit_*`."""
        with applied(options, "load") as settings:
            encoded = _calls.encode_path(path)
            return cls._blank(options, os.fsdecode(encoded))._create(
                "fm_model_load", encoded, settings
            )

    @classmethod
    def from_bytes(cls, data: Bytes, **options: OptionValue) -> "Model":
        """As load(), from the bytes of such a file."""
        data = memoryview(data).tobytes()
        with applied(options, "load") as settings:
            return cls._blank(options)._create("fm_model_load_memory", data, len(data), settings)

    @classmethod
    def from_network(
        cls,
        network: FilePath,
        finder: FilePath | None = None,
        *,
        reference: FilePath | Iterable[Picture] | None = None,
        **options: OptionValue,
    ) -> "Model":
        """Imports a pretrained network's ONNX file, and optionally YuNet's to find the faces.

        Unless the project has measured that very file, it decides nothing without a `reference`,
        which is as for calibrate_reference().
        Options: `network_*`, `detect_*`, `limit_*`, `mirror`, and `input` with `face_*`.
        """
        files = _calls.encode_path(network), None if finder is None else _calls.encode_path(finder)
        limits = {key: value for key, value in options.items() if key.startswith("limit")}
        with applied(options, "import") as settings:
            model = cls._blank(limits)._create("fm_model_import_network", *files, settings)
        return model if reference is None else model.calibrate_reference(reference)

    def with_liveness(self, *source: "FilePath | Model", **options: OptionValue) -> "Model":
        """A copy with a liveness check: that of these ONNX files, or of another model.

        Templates stay valid, so a gallery takes it as its `model`. Options: `liveness_*`.
        """
        copy = self._blank(self._limits)
        if len(source) == 1 and isinstance(source[0], Model):
            with applied(options, ""):
                return copy._create("fm_model_copy_liveness", self, source[0])
        paths = [_calls.encode_path(cast(FilePath, each)) for each in source]
        files = (ctypes.c_char_p * len(paths))(*paths)
        with applied(options, "liveness") as settings:
            return copy._create("fm_model_import_liveness", self, files, len(files), settings)

    def without_liveness(self) -> "Model":
        """A copy without a liveness check."""
        return self._blank(self._limits)._create("fm_model_drop_liveness", self)

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes a model file, whole or not at all.

        Unless `force`, a file there that is not a model is a ConflictError.
        """
        call("fm_model_force_save" if force else "fm_model_save", self, _calls.encode_path(path))

    def _on_pictures(self, calls: str) -> str:
        """These kinds of call, with detection if the model looks for faces."""
        finds_faces = _calls.text("fm_model_info", self, b"input") == "photo"
        return f"{calls} detect" if finds_faces else calls

    def to_bytes(self) -> bytes:
        """The bytes of a model file."""
        return _calls.saved_bytes("fm_model_save_memory", self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _calls.restore, (self.from_bytes, self.to_bytes(), self._limits)

    @property
    def name(self) -> str | None:
        """The file that it was loaded from, or "builtin". None for any other model."""
        return self._name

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

    def detect(
        self, picture: Picture, *, quality: bool = True, **options: OptionValue
    ) -> list[Face]:
        """The faces in a picture, largest first; perhaps none. Options: `detect_*`.

        A face's quality takes as long as its template; `quality=False` leaves it out, and its
        liveness too.
        """
        image = as_image(picture)
        with applied(options, "detect") as settings:
            found = _calls.create("fm_faces_destroy", "fm_model_detect", self, image, settings)
        if quality:
            found = _calls.create("fm_faces_destroy", "fm_model_assess", self, image, found)
        return read_faces(found)

    def embed_faces(self, picture: Picture, **options: OptionValue) -> list[tuple[Face, Array]]:
        """Each face of a photo, or the one that is marked, with its template."""
        with applied(options, self._on_pictures("batch")) as settings:
            [item] = self._embed_each([picture], _abi.FACE_ALL, "raise", settings)
            return [(face, values.vector()) for face, values in self._read_faces(item)]

    def crop_faces(
        self, picture: Picture, side: int = 200, **options: OptionValue
    ) -> list[tuple[Face, Array]]:
        """Each face of a photo with its upright crop: `side` x `side` x 3 bytes of RGB."""
        with applied(options, self._on_pictures("batch")) as settings:
            image = as_image(picture, settings)
            [item] = self._embed_each([image], _abi.FACE_ALL, "raise", settings)
        item.read("fm_results_status")
        faces = invoke("fm_results_faces", item.results, item.place)
        crops = []
        for index, face in enumerate(read_faces(faces)):
            pixels = Buffer.zeros(_arrays.BYTE, 3 * min(_calls.size(side, "side"), _WIDEST) ** 2)
            call("fm_faces_crop", faces, index, image, side, pixels, len(pixels))
            rows = pixels.matrix(3 * side)
            crops.append((face, rows.reshape(side, side, 3) if _arrays.numpy() else rows))
        return crops

    def _read_faces(self, item: Item) -> list[tuple[Face, Buffer]]:
        if not item.read("fm_results_status"):
            return []
        found = read_faces(invoke("fm_results_faces", item.results, item.place))
        faces = [(face, self._new_template()) for face in found]
        for index, (_, template) in enumerate(faces):
            item.read("fm_results_template", index, template, len(template))
        return faces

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
        template, templates = self._new_template(), Buffer(_arrays.FLOAT)
        missing = Buffer(_arrays.FLOAT, [math.nan] * len(template))
        if _calls.size(threads, "threads"):
            options["threads"] = min(threads, _MOST_THREADS)
        with applied(options, self._on_pictures("batch")) as settings:
            for item in self._embed_each(pictures, _abi.FACE_LARGEST, on_error, settings):
                embedded = item.read("fm_results_template", 0, template, len(template))
                templates.values += (template if embedded else missing).values
        return templates.matrix(self.template_length)

    def _embed_each(
        self, pictures: Iterable[Picture], choice: int, on_error: OnError, options: Options | None
    ) -> Iterator[Item]:
        def work(listed: Owned, *rest: object) -> Outcome:
            return attempt("fm_model_embed_pictures", self, listed, choice, options, *rest)

        return _batches.each(pictures, None, on_error, options, work)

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

    def posteriors(self, sample: Vector | Picture) -> Array:
        """The probability of each hidden unit of its RBMs, for a feature vector or a picture."""
        is_picture = isinstance(sample, str | os.PathLike | bytes | Image) or (
            len(getattr(sample, "__array_interface__", {}).get("shape", ())) > 1
        )
        given: Any = self.extractor().extract(cast(Picture, sample)) if is_picture else sample
        values = _arrays.vector(given)
        result = Buffer.zeros(_arrays.FLOAT, max(invoke("fm_model_hidden_count", self), 1))
        call("fm_model_posteriors", self, values, len(values), result, len(result))
        return result.vector()

    def reconstruct(self, vector: Vector, *, posteriors: bool | None = None) -> Array:
        """What the model's RBMs make of a feature vector, or of the result of posteriors().

        The vector's length tells which it is. Where the two lengths are equal it is taken for
        features, unless `posteriors` is True.
        """
        values = _arrays.vector(vector)
        if posteriors is None:
            posteriors = len(values) != self.feature_length
        name = "fm_model_reconstruct_posteriors" if posteriors else "fm_model_reconstruct"
        result = Buffer.zeros(_arrays.FLOAT, self.feature_length)
        call(name, self, values, len(values), result, len(result))
        return result.vector()

    def filters(self) -> Array:
        """A row of weights on the features for each projection, up to the first nonlinearity."""
        rows, row = Buffer(_arrays.FLOAT), Buffer.zeros(_arrays.FLOAT, self.feature_length)
        for index in range(invoke("fm_model_filter_count", self)):
            call("fm_model_filter", self, index, row, len(row))
            rows.values += row.values
        return rows.matrix(self.feature_length)

    def compare(self, first: Vector, second: Vector) -> float:
        """The distance between two templates: squared Euclidean, for most models."""
        return _calls.number("fm_model_compare", self, *_pair(first, second))

    def distances(self, first: Matrix, second: Matrix | None = None) -> Array:
        """As compare(), for each row of `first` with each of `second`, or else of `first`."""
        one, rows, length = _arrays.matrix(first)
        other, columns, width = (one, rows, length) if second is None else _arrays.matrix(second)
        if rows and columns:
            _arrays.same_count(**{"values in one template": length, "in the other": width})
        result = Buffer.zeros(_arrays.FLOAT, rows * columns)
        call("fm_model_distances", self, one, rows, other, columns, length, result, len(result))
        return result.matrix(columns, rows)

    def probability(self, distance: float) -> float | None:
        """That a pair at this distance shows one person, at even odds; None if uncalibrated."""
        return known(invoke("fm_model_probability", self, float(distance)))

    @_calls.takes_rate
    def threshold(self, rate: float | None = None) -> float:
        """The one threshold of `threshold_rule="fixed"`. To hold a rate, let verify() decide."""
        return _calls.number("fm_model_threshold", self, _calls.rate_argument(rate))

    @_calls.takes_rate
    def verify(
        self, first: Picture, second: Picture, *, rate: float | None = None, **options: OptionValue
    ) -> Verification:
        """Decides whether two pictures show one person.

        Options: `threshold_rule`, and `live=True`, under which the second must show a live face.
        """
        pair = as_image(first), as_image(second)
        return self._verify("fm_model_verify_images", pair, rate, options)

    @_calls.takes_rate
    def verify_templates(
        self, first: Vector, second: Vector, *, rate: float | None = None, **options: OptionValue
    ) -> Verification:
        """As verify(), for two of the model's templates."""
        return self._verify("fm_model_verify_templates", _pair(first, second), rate, options)

    def _verify(
        self,
        function: str,
        pair: tuple[object, ...],
        rate: float | None,
        options: Mapping[str, OptionValue],
    ) -> Verification:
        if rate == 1:
            raise errors.ArgumentError("rate=1 would accept everybody; write 0.01 for 1%")
        with applied(options, "verify") as settings:
            asked = self, *pair, _calls.rate_argument(rate), settings
            verdict = _calls.create("fm_verdict_destroy", function, *asked)
        return dataclasses.replace(read_verdict(verdict), model=self._name)

    def cluster(
        self,
        templates: Matrix,
        photos: Iterable[Hashable] | None = None,
        *,
        facts: Facts | None = None,
        progress: Progress = None,
        **options: OptionValue,
    ) -> Groups:
        """Groups templates by person. Those with equal `photos` stay apart. Option: `threads`.

        `facts` are the earlier groups, whose ids then stay, and a user's corrections.
        """
        name, length = "fm_model_regroup" if facts else "fm_model_cluster", self.template_length
        return find_groups(name, self, length, templates, photos, progress, options, facts)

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

    def calibrate_pictures(
        self,
        pictures: FilePath | Iterable[Picture],
        labels: Iterable[Label] | None = None,
        *,
        on_error: OnError = "raise",
        progress: Progress = None,
        **options: OptionValue,
    ) -> "Model":
        """As calibrate(), on a folder of PERSON/PHOTO, or on pictures with a label each.

        A model that does not yet keep degraded faces from matching also learns that.
        Options: `degraded_copies`, `seed`, `threads`, `limit_*`, `image_*` and `detect_*`.
        """
        pictures, named = with_labels(pictures, labels)
        if named is None:
            raise errors.ArgumentError("give a label for each picture, or a folder of PERSON/PHOTO")
        names = list(named)
        call_name = "fm_model_calibrate_pictures"
        model, items = self._calibrate_on(call_name, pictures, names, on_error, progress, options)
        _arrays.same_count(pictures=len(items), labels=len(names))
        if not sum(item.read("fm_results_status") for item in items):
            raise errors.DataError("there is no picture to calibrate on")
        return model

    def calibrate_reference(
        self,
        pictures: FilePath | Iterable[Picture],
        *,
        on_error: OnError = "raise",
        progress: Progress = None,
        **options: OptionValue,
    ) -> "Model":
        """A copy that holds its rates by a reference set. Templates stay valid.

        `pictures` is a folder or a list, with one photo each of 200 to 4,000 strangers of every
        population that the model will meet. Photos without a face are passed over.
        Options: `seed`, `threads`, `limit_*`, `image_*` and `detect_*`.
        """
        photos, call_name = all_photos(pictures), "fm_model_calibrate_reference"
        model, items = self._calibrate_on(call_name, photos, None, on_error, progress, options)
        for item in items:
            item.check(harmless=errors.NoFaceError)
        if all(isinstance(item.place, errors.Error) for item in items):
            raise errors.DataError("there is no picture to calibrate on")
        return model

    def _calibrate_on(
        self,
        function: str,
        pictures: Iterable[Picture],
        labels: list[Label | None] | None,
        on_error: OnError,
        progress: Progress,
        options: dict[str, OptionValue],
    ) -> tuple["Model", list[Item]]:
        model = self._blank(self._limits)
        model._owned = owned = Owned(self._destructor)
        with applied(options, self._on_pictures("calibrate")) as settings:

            def work(listed: Owned, *rest: object) -> Outcome:
                return attempt(function, self, listed, settings, *rest, ctypes.byref(owned))

            items = _batches.each(
                pictures, labels, on_error, settings, work, at_once=True, progress=progress
            )
            return model, list(items)

    def restore_calibration(self) -> "Model":
        """A copy with the calibration that it had before it was first recalibrated."""
        return self._blank(self._limits)._create("fm_model_restore_calibration", self)


def _pair(first: Vector, second: Vector) -> tuple[Buffer, Buffer, int]:
    one, other = _arrays.vector(first), _arrays.vector(second)
    _arrays.same_count(**{"values in one template": len(one), "in the other": len(other)})
    return one, other, len(one)


def as_model(model: Model) -> Model:
    """Checks the type: ctypes would pass any handle or string as a pointer to a model."""
    if not isinstance(model, Model):
        raise TypeError(f"expected a Model, not {type(model).__name__}; files go to load()")
    return model


ModelChoice = Model | FilePath | None

_builtin = functools.cache(Model.builtin)


@functools.lru_cache(maxsize=2)
def _loaded(path: Path, *_version: int) -> Model:
    return Model.load(path)


def chosen_model(choice: ModelChoice) -> Model:
    """The model that a shortcut's `model=` names. A file is read again only once it has changed."""
    if isinstance(choice, Model):
        return choice
    path = _home.default_model() if choice is None else _home.named_model(os.fsdecode(choice))
    if path is None or (choice == _BUILTIN and not path.is_file()):
        return _builtin()
    if not path.is_file():
        return Model.load(path)
    facts = path.stat()
    return _loaded(path, facts.st_ino, facts.st_mtime_ns, facts.st_size)
