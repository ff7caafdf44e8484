"""Learning a model from pictures, or from the caller's own vectors."""

import collections
import ctypes
import functools
import threading
from collections.abc import Callable, Iterable, Sized
from typing import Any, NamedTuple

from . import _abi, _arrays, _batches, _calls, _home
from ._arrays import Array, Buffer, Matrix, Vector
from ._batches import OnError
from ._calls import FilePath, Handle, Label, Outcome, Owned, attempt, invoke, known
from ._progress import Progress, reporter, run_with_progress
from .folders import with_labels
from .image import Picture, as_image
from .model import Model, ModelChoice, as_model, chosen_model
from .options import OptionValue, applied


class Epoch(NamedTuple):
    """An epoch of an RBM, a step of an ISA network, or a checkpoint of a student."""

    run: str
    number: int
    loss: float | None
    score: float | None
    """On held-back people, up to 1."""


class Trainer(Handle):
    """Collects samples and trains on them. Threads may share it, and then take turns.

    Samples are numbered from 0. Labels, pairs, or both tell which show the same person.
    """

    _destructor = "fm_trainer_destroy"

    def __init__(
        self,
        preset: str | None = None,
        *,
        teacher: ModelChoice = None,
        **options: OptionValue,
    ) -> None:
        """Starts from a preset: "rbm" (the default), "rbm-paper", "isa" or "isa-paper".

        With a `teacher`, the models learn from its templates, and need no labels. The preset is
        then "isa" by default.
        """
        if fetched := _home.default_model():
            options = {"base_default": fetched, **options}
        with applied(
            options, "train", preset or (None if teacher is None else "isa")
        ) as self._options:
            if teacher is not None:
                self._create("fm_trainer_create_student", chosen_model(teacher), self._options)
            else:
                self._create("fm_trainer_create", self._options)
        self._turn = threading.RLock()
        self.epochs: list[Epoch] = []
        """Those of the latest training, so far."""

    def _attempt(self, name: str, *arguments: object) -> Outcome:
        with self._turn:
            return attempt(name, self, *arguments)

    def _add(self, name: str, *arguments: object) -> int:
        sample = ctypes.c_size_t()
        self._attempt(name, *arguments, ctypes.byref(sample)).check()
        return sample.value

    def add_image(self, picture: Picture, label: Label | None = None) -> int:
        """Adds a picture, and gives its sample's number. Only its features are kept."""
        image = as_image(picture, self._options)
        return self._add("fm_trainer_add_image", image, _calls.encode(label))

    def add_images(
        self,
        pictures: Iterable[Picture],
        labels: Iterable[Label | None] | None = None,
        *,
        on_error: OnError = "raise",
    ) -> list[int | None]:
        """Adds many pictures, on several threads, and gives each one's sample number.

        With `on_error="warn"`, a picture that fails gets a warning and None. After an exception
        some of the pictures have been added.
        """
        names = None if labels is None else list(labels)
        if names is not None and isinstance(pictures, Sized):
            _arrays.same_count(pictures=len(pictures), labels=len(names))
        work = functools.partial(self._attempt, "fm_trainer_add_pictures")
        sample = ctypes.c_size_t()
        samples = [
            sample.value if item.read("fm_results_sample", ctypes.byref(sample)) else None
            for item in _batches.each(pictures, names, on_error, self._options, work)
        ]
        if names is not None:
            _arrays.same_count(pictures=len(samples), labels=len(names))
        return samples

    def add_vector(self, vector: Vector, label: Label | None = None) -> int:
        """Adds a vector, and gives its sample's number. The model will take no pictures."""
        values = _arrays.vector(vector)
        return self._add("fm_trainer_add_vector", values, len(values), _calls.encode(label))

    def add_vectors(
        self, vectors: Matrix, labels: Iterable[Label | None] | None = None
    ) -> list[int]:
        """Adds each row, and gives their sample numbers."""
        rows = list(vectors.__array__() if hasattr(vectors, "__array__") else vectors)
        names: list[Label | None] = [None] * len(rows) if labels is None else [*labels]
        _arrays.same_count(vectors=len(rows), labels=len(names))
        return list(map(self.add_vector, rows, names))

    def add_pair(self, first: int, second: int, same: bool) -> None:
        """Says that two samples show one person, or two: False, 0 or -1."""
        pair = _calls.size(first, "a sample's number"), _calls.size(second, "a sample's number")
        self._attempt("fm_trainer_add_pair", *pair, _arrays.is_same(same)).check()

    def exclude(self, samples: Iterable[int]) -> None:
        """Leaves these samples, and only these, out of later training, for cross-validation.

        They are given by number, or by a mask of booleans with one for each sample.
        """
        numbers = _arrays.indices(samples)
        self._attempt("fm_trainer_exclude", numbers, len(numbers)).check()

    def _read_epochs(self) -> None:
        run, number = ctypes.c_char_p(), ctypes.c_size_t()
        loss, score = ctypes.c_double(), ctypes.c_double()
        places = [ctypes.byref(each) for each in (run, number, loss, score)]
        for index in range(len(self.epochs), invoke("fm_trainer_epoch_count", self)):
            invoke("fm_trainer_epoch", self, index, *places)
            name = _calls.decode(run.value or b"")
            self.epochs.append(Epoch(name, number.value, known(loss.value), known(score.value)))

    def train(
        self, *, progress: Progress = None, on_epoch: Callable[[Epoch], object] | None = None
    ) -> Model:
        """Trains. Ctrl-C stops it, and the trainer keeps its samples either way.

        `progress` is a tqdm bar, or a function of the stage and the fraction done. That function
        and `on_epoch` are called on this thread, and stop the training by raising an exception.
        """
        model = Model._blank()
        model._owned = owned = Owned(Model._destructor)
        report = reporter(progress)
        unreported: collections.deque[Epoch] = collections.deque()

        def work(callback: Any) -> Outcome:
            def collect(user: int | None, stage: bytes, fraction: float) -> int:
                seen = len(self.epochs)
                self._read_epochs()
                unreported.extend(self.epochs[seen:])
                return int(callback(user, stage, fraction))

            with self._turn:
                self.epochs = []
                listener = _abi.PROGRESS(collect)
                return attempt("fm_trainer_train", self, listener, None, ctypes.byref(owned))

        def tell(stage: str, fraction: float) -> None:
            while on_epoch and unreported:
                on_epoch(unreported.popleft())
            report(stage, fraction)

        run_with_progress(work, tell)
        return model

    def embed(self, model: Model, samples: Iterable[int]) -> Array:
        """The templates of samples, excluded or not, from the features that the trainer keeps."""
        numbers = _arrays.indices(samples)
        rows = Buffer.zeros(_arrays.FLOAT, len(numbers) * as_model(model).template_length)
        if numbers:
            self._attempt("fm_trainer_embed", model, numbers, len(numbers), rows, len(rows)).check()
        return rows.matrix(model.template_length)

    def cancel(self) -> None:
        """Ends the training that another thread has under way, with CancelledError."""
        invoke("fm_trainer_cancel", self)


def train(
    pictures: FilePath | Iterable[Picture],
    labels: Iterable[Label | None] | None = None,
    *,
    preset: str | None = None,
    teacher: ModelChoice = None,
    progress: Progress = None,
    on_epoch: Callable[[Epoch], object] | None = None,
    on_error: OnError = "raise",
    **options: OptionValue,
) -> Model:
    """Trains on a folder of PERSON/PHOTO, or on pictures with a label each.

    On photos it builds on the default model, and gives that back unless it confirms a gain.
    With a `teacher`, as in Trainer, the pictures need no labels and the folder no subfolders.
    """
    report = reporter(progress)
    pictures, labels = with_labels(pictures, labels, keeps_unnamed=teacher is not None)
    with Trainer(preset, teacher=teacher, **options) as trainer:
        report("reading pictures", 0.0)
        trainer.add_images(pictures, labels, on_error=on_error)
        return trainer.train(progress=report, on_epoch=on_epoch)
