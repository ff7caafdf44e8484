"""Enrolled people: labelled templates, and the model that made them."""

import contextlib
import ctypes
import itertools
from collections.abc import Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from . import _abi, _arrays, _calls, errors
from ._arrays import Array, Buffer, Matrix, Vector
from ._batches import OnError
from ._calls import FilePath, Handle, Label, Owned, call, encode, encode_path, invoke
from ._progress import Progress
from .faces import read_faces
from .folders import labelled_photos
from .groups import Groups, find_groups
from .image import Bytes, Picture, as_image, path_of
from .matches import Matches, read_matches
from .model import Model, as_model
from .options import Options, OptionValue, applied

_ENROLMENTS_PER_TRANSACTION = 1024


class Entry(NamedTuple):
    """An enrolled template."""

    label: str
    source: str
    template: Array


class Gallery(Handle):
    """Enrolled people. Threads may search and change it at once, and it pickles as a copy.

    `len()` counts the people, and `in` asks for one. Nothing reaches a file before save(), while a
    database stores each change at once. Both see what other programs have stored.
    """

    _destructor = "fm_gallery_destroy"
    _failing = False  # An exception has ended its `with` block, and tells of any loss.

    def __init__(self, model: Model, **options: OptionValue) -> None:
        """Makes an empty gallery, which keeps its model alive.

        Options: `limit_*`, and `enroll_checks`, which holds for this object and is not saved.
        """
        self._start(None, options, "fm_gallery_create", as_model(model))

    def _start(
        self, path: FilePath | None, options: Mapping[str, OptionValue], name: str, *source: object
    ) -> "Gallery":
        self._path = None if path is None else Path(path).absolute()
        self._limits = dict(options)
        with applied({"gallery_interruptible": True, **options}, "open") as settings:
            assert settings
            self._lock_timeout = settings._lock_timeout = float(settings["gallery_lock_timeout"])
            return self._create(name, *source, settings)

    @classmethod
    def load(cls, path: FilePath, **options: OptionValue) -> "Gallery":
        """Reads a gallery file, or connects to a database. Options: those of a new gallery."""
        return cls.__new__(cls)._start(path, options, "fm_gallery_load", encode_path(path))

    @classmethod
    def from_bytes(cls, data: Bytes, **options: OptionValue) -> "Gallery":
        """As load(), from the bytes of such a file."""
        data = memoryview(data).tobytes()
        return cls.__new__(cls)._start(None, options, "fm_gallery_load_memory", data, len(data))

    @classmethod
    def open(cls, path: FilePath, model: Model | None = None, **options: OptionValue) -> "Gallery":
        """Reads a gallery file for update, and holds its lock until close().

        Where there is no file yet, the gallery starts empty with `model`; as a database, if its
        name ends in `.db`. That is locked only during a change.
        Options: those of a new gallery, and `gallery_*`.
        """
        source = encode_path(path), None if model is None else as_model(model)
        return cls.__new__(cls)._start(path, options, "fm_gallery_open", *source)

    def save(self, path: FilePath | None = None, *, force: bool = False) -> None:
        """Writes the gallery, whole or not at all; by default to the file that it was read from.

        Unless `force`, it is a ConflictError if somebody else has changed that file meanwhile, or
        if another path holds anything but this gallery's latest copy.
        """
        path = self._path if path is None else path
        if path is None:
            raise errors.ArgumentError("this gallery was not read from a file; give a path")
        call("fm_gallery_force_save" if force else "fm_gallery_save", self, encode_path(path))

    def close(self) -> None:
        """Frees the gallery and its lock. It warns if its file lacks some of its changes."""
        unsaved = not self._failing and invoke("fm_gallery_unsaved", self._owned)
        super().close()
        if unsaved:
            _calls.warn(
                f"{self._path or 'a gallery'} was closed without its changes; call save() first"
            )

    def __del__(self) -> None:
        if not self.closed:
            self.close()

    def __exit__(self, *exception: object) -> None:
        self._failing = any(exception)
        self.close()

    def to_bytes(self) -> bytes:
        """The bytes of a gallery file."""
        return _calls.saved_bytes("fm_gallery_save_memory", self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _calls.restore, (self.from_bytes, self.to_bytes(), self._limits)

    @property
    def model(self) -> Model:
        """The gallery's model. Only a copy of it can be assigned: recalibrated, or with liveness.

        One that is too coarse to search this gallery at the default rate is a CalibrationError.
        """
        limits = {key: value for key, value in self._limits.items() if key.startswith("limit")}
        return Model._blank(limits)._create("fm_gallery_model", self)

    @model.setter
    def model(self, model: Model) -> None:
        call("fm_gallery_set_model", self, as_model(model))

    def force_model(self, model: Model) -> None:
        """Assigns `model`, however coarse its calibration. Searches must then ask for its rates."""
        call("fm_gallery_force_model", self, as_model(model))

    def enroll(
        self,
        picture: Picture,
        label: Label,
        source: str | None = None,
        *,
        metadata: str | None = None,
    ) -> None:
        """Enrols a picture. `source` names the template, by default with the picture's path.

        It warns of a poor photo, and of a face that is enrolled under another name. If somebody of
        this name has other `metadata`, they are another person: DuplicateError.
        """
        source = path_of(picture) if source is None else source
        self._enroll("fm_gallery_enroll", [as_image(picture)], label, source, metadata)

    def _enroll(
        self, name: str, face: list[object], label: Label, source: str | None, metadata: str | None
    ) -> None:
        if metadata is None:
            call(name, self, *face, encode(label), encode(source))
            return
        with self.transaction():
            self._enroll(name, face, label, source, None)
            self._change("fm_gallery_ensure_metadata", label, metadata)

    def enroll_folder(
        self, folder: FilePath, *, on_error: OnError = "raise", **options: OptionValue
    ) -> None:
        """Enrols a folder of PERSON/PHOTO, with the checks of enroll().

        With `on_error="warn"`, a photo that fails gets a warning. After an exception some of the
        photos have been enrolled; to enrol them again changes nothing.
        Options: `threads`, `enroll_checks`, `limit_*`, `image_*` and `detect_*`.
        """
        photos, labels = labelled_photos(folder)
        with applied(options, self.model._on_pictures("batch enroll")) as settings:
            embedded = self.model._embed_each(photos, _abi.FACE_UNAMBIGUOUS, on_error, settings)
            entrants = zip(embedded, labels, strict=True)
            while batch := list(itertools.islice(entrants, _ENROLMENTS_PER_TRANSACTION)):
                call("fm_gallery_begin", self)
                try:
                    for item, label in batch:
                        names = encode(label), encode(item.name)
                        item.read("fm_gallery_enroll_result", 0, *names, settings, into=self)
                finally:
                    call("fm_gallery_commit", self)

    def enroll_template(
        self,
        template: Vector,
        label: Label,
        source: str | None = None,
        *,
        metadata: str | None = None,
    ) -> None:
        """As enroll(), for a template that the gallery's model made. The face is not checked."""
        values = _arrays.vector(template)
        self._enroll("fm_gallery_enroll_template", [values, len(values)], label, source, metadata)

    def remove(self, label: Label, source: FilePath | None = None) -> None:
        """Removes a person, or only their templates from one source."""
        if source is None:
            self._change("fm_gallery_remove", label)
        else:
            self._change("fm_gallery_remove_source", label, path_of(source))

    def rename(self, label: Label, new_label: Label) -> None:
        """Gives a person another label. DuplicateError if somebody else has that."""
        self._change("fm_gallery_rename", label, new_label)

    def merge(self, label: Label, into: Label, *, force: bool = False) -> None:
        """Gives all of a person's templates to the person `into`, and removes the first.

        If their metadata differs it is a ConflictError, unless `force` drops the first's.
        """
        self._change("fm_gallery_force_merge" if force else "fm_gallery_merge", label, into)

    def set_metadata(self, label: Label, metadata: str | None) -> None:
        """Stores your own text with a person, such as an id or JSON. A match gives it back."""
        self._change("fm_gallery_set_metadata", label, metadata)

    def metadata(self, label: Label) -> str | None:
        """The text that is stored with a person."""
        roster, indices = self._roster(label)
        if not indices:
            raise errors.NotEnrolledError(f"nobody is enrolled as {label!r}")
        return _calls.optional_text("fm_roster_metadata", roster, 0)

    def _change(self, name: str, *words: Label | None) -> None:
        try:
            call(name, self, *map(encode, words))
        except errors.MissingFileError as error:  # The library has one status for both.
            raise errors.NotEnrolledError(str(error)) from None

    @contextlib.contextmanager
    def transaction(self) -> Iterator["Gallery"]:
        """A block whose changes are undone after an exception. A database stores them together."""
        call("fm_gallery_begin", self)
        try:
            yield self
        except BaseException:
            call("fm_gallery_rollback", self)
            raise
        call("fm_gallery_commit", self)

    @_calls.takes_rate
    def match(
        self, picture: Picture, *, top: int = 5, rate: float | None = None, **options: OptionValue
    ) -> Matches:
        """Asks who is in a picture, and lists the `top` nearest people.

        `rate` is the share of searches for a stranger to accept; None asks for the default, and
        CLOSED_SET always names the nearest person. Options: `search_*`, `detect_*`,
        `threshold_rule`, and `live=True`, which names only a live face.
        """
        with applied(options, self.model._on_pictures("search")) as settings:
            return self._search("fm_gallery_match", [as_image(picture)], top, rate, settings)

    @_calls.takes_rate
    def match_template(
        self, template: Vector, *, top: int = 5, rate: float | None = None, **options: OptionValue
    ) -> Matches:
        """As match(), for a template that the gallery's model made."""
        values = _arrays.vector(template)
        with applied(options, "search") as settings:
            probe = [values, len(values)]
            return self._search("fm_gallery_match_template", probe, top, rate, settings)

    @_calls.takes_rate
    def match_faces(
        self, picture: Picture, *, top: int = 5, rate: float | None = None, **options: OptionValue
    ) -> list[Matches]:
        """As match(), for each face of a photo, largest first. A name goes to one face only."""
        with applied(options, self.model._on_pictures("batch search")) as settings:
            [item] = self.model._embed_each([picture], _abi.FACE_ALL, "raise", settings)
            faces = read_faces(invoke("fm_results_faces", item.results, item.place))
            if not faces:
                item.read("fm_results_status")
                return []
            handles = (ctypes.c_void_p * len(faces))()
            asked = item.results, item.place, *_question(top, rate, settings), handles, len(faces)
            results = _owned(_calls.attempt("fm_gallery_match_result", self, *asked), handles)
        return [read_matches(each, face) for each, face in zip(results, faces, strict=True)]

    @_calls.takes_rate
    def match_templates(
        self, templates: Matrix, *, top: int = 5, rate: float | None = None, **options: OptionValue
    ) -> list[Matches]:
        """As match_template() for each row, but several times faster."""
        probes = _arrays.matrix(templates)
        if not probes[1]:
            return []
        with applied(options, "search") as settings:
            handles = (ctypes.c_void_p * probes[1])()
            asked = *probes, *_question(top, rate, settings), handles
            results = _owned(_calls.attempt("fm_gallery_match_templates", self, *asked), handles)
        return [read_matches(each) for each in results]

    def cluster(
        self,
        templates: Matrix,
        photos: Iterable[Hashable] | None = None,
        *,
        progress: Progress = None,
        **options: OptionValue,
    ) -> Groups:
        """As Model.cluster(), and the groups of enrolled people carry their labels."""
        length = self.model.template_length
        return find_groups("fm_gallery_cluster", self, length, templates, photos, progress, options)

    def _search(
        self, name: str, probe: list[object], top: int, rate: float | None, options: Options | None
    ) -> Matches:
        settings = _question(top, rate, options)
        return read_matches(_calls.create("fm_matches_destroy", name, self, *probe, *settings))

    @_calls.takes_rate
    def threshold(self, rate: float | None = None) -> float:
        """The threshold that a search would use now under `threshold_rule="fixed"`."""
        return _calls.number("fm_gallery_threshold", self, _calls.rate_argument(rate))

    def __len__(self) -> int:
        return int(invoke("fm_gallery_person_count", self))

    @property
    def template_count(self) -> int:
        """The number of templates, of all people together."""
        return int(invoke("fm_gallery_template_count", self))

    def __contains__(self, label: Label) -> bool:
        return bool(self._roster(label)[1])

    def labels(self) -> list[str]:
        """The people's names, sorted by their bytes."""
        roster, indices = self._roster(None)
        return list(dict.fromkeys(_calls.text("fm_roster_label", roster, each) for each in indices))

    def entries(self, label: Label | None = None) -> list[Entry]:
        """The templates, by label and then by source: all, or one person's."""
        roster, indices = self._roster(label)
        length = self.model.template_length
        return [_read_entry(roster, index, length) for index in indices]

    def _roster(self, label: Label | None) -> tuple[Owned | None, range]:
        try:
            roster = _calls.create("fm_roster_destroy", "fm_gallery_list", self, encode(label))
        except errors.MissingFileError:
            return None, range(0)
        return roster, range(invoke("fm_roster_count", roster))


def _question(top: int, rate: float | None, options: Options | None) -> tuple[object, ...]:
    return _calls.size(top, "top"), _calls.rate_argument(rate), options


def _owned(search: _calls.Outcome, handles: Iterable[int | None]) -> list[Owned]:
    """The results are taken over first, since a warning may be raised as an exception."""
    results = [Owned("fm_matches_destroy", address) for address in handles]
    search.check()
    return results


def _read_entry(roster: Owned | None, index: int, length: int) -> Entry:
    template = Buffer.zeros(_arrays.FLOAT, length)
    call("fm_roster_template", roster, index, template, length)
    label = _calls.text("fm_roster_label", roster, index)
    return Entry(label, _calls.text("fm_roster_source", roster, index), template.vector())
