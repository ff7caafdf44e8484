"""Giving many pictures to the library, a bounded number at a time."""

import ctypes
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from . import _calls, errors
from ._calls import Label, Outcome, Owned, call, encode, encode_path
from ._progress import Progress, run_with_progress
from .image import Image, Picture, as_image, path_of
from .options import Options

OnError: TypeAlias = Literal["raise", "warn"]

# Makes the library's call from a list of pictures, a progress callback, its pointer, and `results`.
Work: TypeAlias = Callable[..., Outcome]

_BATCH_PICTURES = 1024
_BATCH_PIXELS = 8_000_000  # Of those that are copied here. The library decodes files one by one.


class Item(NamedTuple):
    """One picture of many. `place` is its own among the results, unless it could not be listed."""

    name: str
    on_error: OnError
    place: int | errors.Error
    results: Owned

    def read(self, function: str, *arguments: object, into: object = None) -> bool:
        """Calls a function of the results, or of a handle and them. False after a mere warning."""
        if isinstance(self.place, errors.Error):
            return self.fail(self.place)
        try:
            call(function, *([] if into is None else [into]), self.results, self.place, *arguments)
        except errors.Error as error:
            return self.fail(error)
        return True

    def check(self, harmless: type[errors.Error]) -> None:
        """Raises or warns of this picture's failure, unless it is of that kind. Its warnings go."""
        if isinstance(self.place, errors.Error):
            self.fail(self.place)
            return
        try:
            _calls.attempt("fm_results_status", self.results, self.place)._replace(
                warnings=[]
            ).check()
        except harmless:
            pass
        except errors.Error as error:
            self.fail(error)

    def fail(self, error: errors.Error) -> bool:
        """Raises or warns of this picture's failure, by its name."""
        message = str(error) if self.name in str(error) else f"{self.name}: {error}"
        if self.on_error == "raise":
            raise type(error)(message) from None
        _calls.warn(message)
        return False


class _Batch:
    def __init__(self) -> None:
        self.pictures = _calls.create("fm_pictures_destroy", "fm_pictures_create")
        self.results = Owned("fm_results_destroy")
        self.items: list[Item] = []
        self.count = self.pixels = 0

    def add(self, picture: Picture, label: Label | None, options: Options | None) -> int:
        # Pixels are copied at once, since a generator may reuse one array for every frame.
        if isinstance(picture, str | os.PathLike):
            call("fm_pictures_add_file", self.pictures, encode_path(picture), encode(label))
        else:
            image = as_image(picture, options)
            call("fm_pictures_add_image", self.pictures, image, encode(label))
            self.pixels += image.width * image.height
        self.count += 1
        return self.count - 1

    def run(self, work: Work, progress: Progress = None) -> list[Item]:
        results = ctypes.byref(self.results)
        if self.count:
            run_with_progress(
                lambda callback: work(self.pictures, callback, None, results), progress
            )
        return self.items


def _warn_of_overwritten_marks(pictures: Iterable[Picture]) -> None:
    """A generator marks each face in time. A list holds one picture, with the last marks."""
    listed = pictures if isinstance(pictures, list | tuple) else ()
    remarked = [id(each) for each in listed if isinstance(each, Image) and each._markings > 1]
    if len(set(remarked)) < len(remarked):
        _calls.warn(
            "one Image is listed several times, and has only the face that was marked last; pass "
            "a generator in place of the list, or use embed_faces()"
        )


def each(
    pictures: Iterable[Picture],
    labels: list[Label | None] | None,
    on_error: OnError,
    options: Options | None,
    work: Work,
    *,
    at_once: bool = False,
    progress: Progress = None,
) -> Iterator[Item]:
    """Works on the pictures, and gives an item for each. Work `at_once` reports its `progress`."""
    if on_error not in ("raise", "warn"):
        raise errors.ArgumentError(f"on_error is 'raise' or 'warn', not {on_error!r}")
    if isinstance(pictures, str | bytes | os.PathLike | Image):
        raise TypeError("expected several pictures; put a single one into a list")
    _warn_of_overwritten_marks(pictures)
    batch = _Batch()
    for index, picture in enumerate(pictures):
        if labels is not None and index == len(labels):
            raise errors.ArgumentError(f"there are more pictures than the {len(labels)} labels")
        place: int | errors.Error
        try:
            place = batch.add(picture, labels[index] if labels else None, options)
        except errors.Error as error:
            place = error
        name = path_of(picture) or f"picture {index}"
        batch.items.append(Item(name, on_error, place, batch.results))
        if not at_once and (len(batch.items) >= _BATCH_PICTURES or batch.pixels >= _BATCH_PIXELS):
            yield from batch.run(work)
            batch = _Batch()
    yield from batch.run(work, progress)
