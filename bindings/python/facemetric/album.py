"""A photo library that remembers its groups and corrections, in an SQLite file."""

import ctypes
import os
import threading
from dataclasses import dataclass
from pathlib import Path

from . import _abi, _calls, errors
from ._calls import FilePath, Handle, Outcome, Owned, encode, encode_path, invoke
from ._progress import Progress, run_with_progress
from .faces import Face, read_faces
from .image import Picture, as_image
from .model import Model, ModelChoice, as_model, chosen_model
from .options import OptionValue, applied

Group = int | str


@dataclass(frozen=True)
class Sighting:
    """A face in an album. `group` is its group's id, and `name` that group's name; or None.

    `confirmed` tells that a correction put it there.
    """

    id: int
    photo: str
    face: Face
    group: int | None
    name: str | None
    confirmed: bool


class Album(Handle):
    """The index of `facemetric cluster --index`. Each change is stored at once.

    A `group` is a group's id, or its name. An id or a name that it lacks is a NotEnrolledError.
    """

    _destructor = "fm_album_destroy"

    def __init__(self, path: FilePath, model: ModelChoice = None, **options: OptionValue) -> None:
        """Opens the file, or makes it with `model`, which is as for verify().

        Options: `gallery_lock_timeout` and `limit_*`.
        """
        self._turn = threading.RLock()
        is_new = not Path(path).exists() or Path(path).stat().st_size == 0
        wanted = chosen_model(model) if is_new or model is not None else None
        with applied(options, "open") as settings:
            self._create("fm_album_open", encode_path(path), wanted, settings)

    @property
    def model(self) -> Model:
        """Its model. After another is assigned, update() reads every photo again."""
        return Model._blank()._create("fm_album_model", self)

    @model.setter
    def model(self, model: Model) -> None:
        self._call("fm_album_set_model", as_model(model))

    def update(self, *paths: FilePath, progress: Progress = None, **options: OptionValue) -> None:
        """Takes in the new, changed, moved and deleted photos of these folders, and groups them.

        A photo that cannot be read gets a warning.
        Options: `threads`, `album_drop_missing`, `limit_*`, `image_*` and `detect_*`.
        """
        listed = (ctypes.c_char_p * len(paths))(*map(encode_path, paths))
        results = Owned("fm_results_destroy")
        with self._turn, applied(options, "album batch detect") as settings:

            def work(callback: object) -> Outcome:
                asked = self, listed, len(listed), settings, callback, None
                return _calls.attempt("fm_album_update", *asked, ctypes.byref(results))

            run_with_progress(work, progress)
        for index in range(invoke("fm_results_count", results)):
            try:
                _calls.call("fm_results_status", results, index)
            except errors.Error as error:
                _calls.warn(str(error))

    def faces(self, group: Group | None = None) -> list[Sighting]:
        """The faces of a group, or all that are not ignored, by their photos' paths."""
        return self._list("fm_album_list", 0 if group is None else self._id(group))

    def unnamed_again(self) -> list[str]:
        """The photos that once had a named face and now have none."""
        found = Owned("fm_pictures_destroy")
        self._call("fm_album_unnamed_again", ctypes.byref(found))
        count = invoke("fm_pictures_count", found)
        return [os.fsdecode(invoke("fm_pictures_path", found, i)) for i in range(count)]

    def like(self, example: Picture, **options: OptionValue) -> list[Sighting]:
        """The faces that the example's face would be grouped with. Options: `detect_*`."""
        with applied(options, "cluster detect") as settings:
            return self._list("fm_album_match", as_image(example), settings)

    def set_name(self, group: Group, name: str | None) -> None:
        """Names a group. DuplicateError if another has that name."""
        self._call("fm_album_set_name", self._id(group), encode(name))

    def add_group(self, name: str) -> int:
        """Makes an empty group to move faces into, and gives its id."""
        return self._ask("fm_album_add_group", name)

    def move(self, face: int, group: Group) -> None:
        """This face is that person's."""
        self._call("fm_album_correct", _calls.size(face, "face"), _abi.FACT_IS_IN, self._id(group))

    def reject(self, face: int, group: Group | None = None) -> None:
        """This face is not that person's; by default, not that of its present group."""
        rejected = 0 if group is None else self._id(group)
        self._call("fm_album_correct", _calls.size(face, "face"), _abi.FACT_NOT_IN, rejected)

    def ignore(self, face: int) -> None:
        """Keeps a face out of every group and list, until it is moved into a group."""
        self._call("fm_album_correct", _calls.size(face, "face"), _abi.FACT_IGNORED, 0)

    def merge(self, group: Group, into: Group) -> None:
        """Gives all of a group's faces to the group `into`."""
        self._call("fm_album_merge", self._id(group), self._id(into))

    def forget(self, group: Group) -> None:
        """Erases a group, its name and its templates. Those faces are not taken in again."""
        self._call("fm_album_forget", self._id(group))

    def _call(self, name: str, *arguments: object) -> None:
        try:
            with self._turn:
                _calls.call(name, self, *arguments)
        except errors.MissingFileError as error:  # The library has one status for both.
            raise errors.NotEnrolledError(str(error)) from None

    def _ask(self, function: str, name: str) -> int:
        group = ctypes.c_uint64()
        self._call(function, encode(name), ctypes.byref(group))
        return group.value

    def _id(self, group: Group) -> int:
        if group == 0:
            raise errors.NotEnrolledError("there is no group 0")
        return (
            self._ask("fm_album_find", group)
            if isinstance(group, str)
            else _calls.size(group, "group")
        )

    def _list(self, function: str, *arguments: object) -> list[Sighting]:
        listed = Owned("fm_sightings_destroy")
        self._call(function, *arguments, ctypes.byref(listed))
        return [
            Sighting(
                invoke("fm_sightings_id", listed, index),
                _calls.text("fm_sightings_path", listed, index),
                read_faces(invoke("fm_sightings_faces", listed, index))[0],
                invoke("fm_sightings_group", listed, index) or None,
                _calls.optional_text("fm_sightings_name", listed, index),
                bool(invoke("fm_sightings_confirmed", listed, index)),
            )
            for index in range(invoke("fm_sightings_count", listed))
        ]
