"""Sorting the faces of many photos by person."""

from collections.abc import Iterable
from dataclasses import dataclass

from . import _abi, errors
from ._batches import OnError
from ._calls import FilePath, attempt
from ._progress import Progress
from .faces import Face
from .folders import all_photos
from .gallery import Gallery
from .image import Picture
from .model import Model, ModelChoice, as_model, chosen_model
from .options import OptionValue, applied


@dataclass(frozen=True)
class SortedFace:
    """A face with its group, which is a number from 1 or None, and that group's enrolled person.

    `photo` is the picture's path, or "picture N" for one that was given in another way.
    """

    photo: str
    face: Face
    group: int | None
    label: str | None


def cluster(
    pictures: FilePath | Iterable[Picture],
    by: Model | Gallery | None = None,
    *,
    model: ModelChoice = None,
    on_error: OnError = "warn",
    progress: Progress = None,
    **options: OptionValue,
) -> list[SortedFace]:
    """Groups the faces of a folder's photos, or of these pictures and folders, by person.

    `by` is a model; or a gallery, whose people then name their groups. Without it, `model` is as
    for verify().
    Photos without a face are passed over. `progress` hears of the grouping, after the embedding.
    Options: `threads`, `limit_*`, `image_*` and `detect_*`.
    """
    if by is not None and model is not None:
        raise TypeError(
            "cluster() takes `by` or `model`, and not both; a gallery has its own model"
        )
    judge = chosen_model(model) if by is None else by
    model = judge.model if isinstance(judge, Gallery) else as_model(judge)
    listed = all_photos(pictures)
    choice = _abi.FACE_ALL if model.info["input"] == "photo" else _abi.FACE_LARGEST
    found = []
    with applied(options, model._on_pictures("batch")) as settings:
        for number, item in enumerate(model._embed_each(listed, choice, on_error, settings)):
            listed_well = not isinstance(item.place, errors.Error)
            if listed_well and attempt("fm_results_status", item.results, item.place).no_face:
                continue
            found += [(number, item.name, *each) for each in model._read_faces(item)]
    templates = (template.values for *_, template in found)
    threads = options.get("threads", 0)
    groups = judge.cluster(
        templates, [number for number, *_ in found], progress=progress, threads=threads
    )
    return [
        SortedFace(photo, face, group, groups.labels.get(group or 0))
        for (_, photo, face, _), group in zip(found, groups.of, strict=True)
    ]
