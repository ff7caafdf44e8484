"""Folders of PERSON/PHOTO."""

import re
from pathlib import Path

from ._calls import FilePath
from .errors import DataError, MissingFileError

# Files without a suffix are told by their content. The suffixes of formats that the library does
# not read are here too, so that such a photo is reported and not silently passed over.
_PICTURE_SUFFIX = re.compile(r"|\.(jpe?g|jpe|jfif|png|p[gpn]m|avif|bmp|gif|hei[cf]|tiff?|webp)")
_NOTE_NAMES = {"readme", "license", "licence", "copying"}


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _is_photo(path: Path) -> bool:
    has_suffix = _PICTURE_SUFFIX.fullmatch(path.suffix.lower()) is not None
    return has_suffix and path.name.lower() not in _NOTE_NAMES and path.is_file()


def labelled_photos(folder: FilePath) -> tuple[list[Path], list[str]]:
    """The photos in a folder of PERSON/PHOTO, sorted, and the person of each.

    Links are followed. Hidden files, notes and thumbnail databases are passed over.
    """
    if not Path(folder).is_dir():
        raise MissingFileError(f"'{folder}' is not a folder; give one of PERSON/PHOTO")
    people = filter(Path.is_dir, _visible(Path(folder)))
    photos = [path for person in people for path in _visible(person) if _is_photo(path)]
    if not photos:
        raise DataError(f"'{folder}' has no photos; give each person a folder of photos inside it")
    return photos, [photo.parent.name for photo in photos]
