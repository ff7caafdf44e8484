"""Folders of PERSON/PHOTO."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import _abi, _calls
from ._calls import FilePath, Label, call, decode, encode_path, invoke
from .errors import ArgumentError, DataError, MissingFileError
from .image import Picture


def _list(folder: FilePath, layout: int) -> list[tuple[str, bytes]]:
    found = _calls.create("fm_pictures_destroy", "fm_pictures_create")
    call("fm_pictures_add_folder", found, encode_path(folder), layout, None, None)
    return [
        (os.fsdecode(invoke("fm_pictures_path", found, i)), invoke("fm_pictures_label", found, i))
        for i in range(invoke("fm_pictures_count", found))
    ]


def all_photos(pictures: FilePath | Iterable[Picture]) -> Iterator[Picture]:
    """The pictures, with each folder among them replaced by the photos below it."""
    if isinstance(pictures, str | os.PathLike):
        if not Path(pictures).is_dir():
            raise MissingFileError(f"'{pictures}' is not a folder; put single photos into a list")
        pictures = [pictures]
    for each in pictures:
        if not (isinstance(each, str | os.PathLike) and Path(each).is_dir()):
            yield each
        elif rows := _list(each, _abi.FOLDER_UNLABELLED):
            yield from (path for path, _ in rows)
        else:
            raise DataError(f"'{each}' has no photos")


def labelled_photos(folder: FilePath) -> tuple[list[Path], list[str]]:
    """The photos below a folder of PERSON/PHOTO, and the person of each.

    Links are followed. Hidden files, notes and what file servers leave behind are passed over.
    """
    if not Path(folder).is_dir():
        raise MissingFileError(f"'{folder}' is not a folder; give one of PERSON/PHOTO")
    rows = _list(folder, _abi.FOLDER_BY_PERSON)
    photos = [Path(path) for path, label in rows if label]
    if not photos:
        raise DataError(f"'{folder}' has no photos; give each person a folder of photos inside it")
    if loose := [path for path, label in rows if not label]:
        _calls.warn(f"left out {len(loose)} without a person's name, such as '{loose[0]}'")
    return photos, [decode(label) for _, label in rows if label]


def with_labels(
    pictures: FilePath | Iterable[Picture],
    labels: Iterable[Label | None] | None,
    keeps_unnamed: bool = False,
) -> tuple[Iterable[Picture], Iterable[Label | None] | None]:
    """The photos and names of a folder of PERSON/PHOTO, or else the arguments as they are."""
    if not isinstance(pictures, str | os.PathLike):
        return pictures, labels
    if labels is not None:
        raise ArgumentError("a folder brings its own labels; give labels only with pictures")
    if keeps_unnamed and Path(pictures).is_dir():
        rows = _list(pictures, _abi.FOLDER_BY_PERSON)
        return [Path(path) for path, _ in rows], [
            decode(name) if name else None for _, name in rows
        ]
    return labelled_photos(pictures)
