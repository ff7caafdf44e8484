"""Many pictures at once: decoded on several threads, a bounded number of pixels at a time."""

import ctypes
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal, TypeAlias, cast

from . import _arrays, errors
from ._arrays import Buffer
from ._calls import Outcome, exception, warn
from .image import Image, Picture, as_image, path_of

OnError: TypeAlias = Literal["raise", "warn"]

# Few enough that Ctrl-C is soon heard, and enough to hide the cost of a call.
_BATCH_PICTURES = 256
_BATCH_PIXELS = 8_000_000


class Batch:
    """Consecutive pictures. `images` holds those that decoded, and `places` their indices."""

    def __init__(self, start: int, on_error: OnError) -> None:
        self.start = start
        self.on_error = on_error
        self.paths: list[str | None] = []
        self.images: list[Image] = []
        self.places: list[int] = []

    def __len__(self) -> int:
        return len(self.paths)

    def add(self, picture: Picture, image: Image | errors.Error) -> int:
        """Takes the next picture, and gives the number of pixels that were decoded for it."""
        self.paths.append(path_of(picture))
        if isinstance(image, errors.Error):
            self.fail(len(self) - 1, image)
            return 0
        self.places.append(len(self) - 1)
        self.images.append(image)
        return 0 if image is picture else image.width * image.height

    def run(self, work: Callable[[object, Buffer], Outcome]) -> list[int]:
        """Calls `work(images, statuses)`, and gives the places of the pictures that succeeded."""
        if not self.images:
            return []
        pointers = [image._pointer() for image in self.images]
        statuses = Buffer.zeros(_arrays.INT, len(pointers))
        addresses = (ctypes.c_void_p * len(pointers))()
        addresses[:] = [pointer.value for pointer in pointers]
        outcome = work(addresses, statuses)
        if not outcome.status or not any(statuses.values):
            outcome.check()
            return self.places
        outcome._replace(status=0).check()
        outcomes = list(zip(self.places, statuses.values, strict=True))
        message = outcome.message
        for place, status in outcomes:
            if status:
                self.fail(place, exception(status, message))
                message = ""  # The library gives a sentence for the first failure only.
        return [place for place, status in outcomes if not status]

    def fail(self, place: int, error: errors.Error) -> None:
        """Raises or warns of one picture's failure, by its name."""
        name = self.paths[place] or f"picture {self.start + place}"
        message = str(error) if name in str(error) else f"{name}: {error}"
        if self.on_error == "raise":
            raise type(error)(message) from None
        warn(message)


def _decode(picture: Picture) -> Image | errors.Error:
    try:
        return as_image(picture)
    except errors.Error as error:
        return error


def _of_images(images: Sequence[Image], on_error: OnError) -> Iterator[Batch]:
    for start in range(0, len(images), _BATCH_PICTURES):
        batch = Batch(start, on_error)
        batch.images = list(images[start : start + _BATCH_PICTURES])
        batch.paths = [None] * len(batch.images)
        batch.places = list(range(len(batch.images)))
        yield batch


def _decoded(
    pictures: Iterable[Picture], threads: int
) -> Iterator[tuple[Picture, Image | errors.Error]]:
    """Each picture with its image, in order. Files are read ahead, one for each thread."""
    with ThreadPoolExecutor(threads, "facemetric") as pool:
        ahead: deque[tuple[Picture, Future[Image | errors.Error]]] = deque()
        for picture in pictures:
            # Pixels cannot wait for a thread: a generator may reuse one array for every frame.
            waits = threads > 1 and path_of(picture) is not None
            if waits:
                ahead.append((picture, pool.submit(_decode, picture)))
            while len(ahead) >= (threads if waits else 1):
                yield ahead[0][0], ahead.popleft()[1].result()
            if not waits:
                yield picture, _decode(picture)
        for picture, image in ahead:
            yield picture, image.result()


def _of_sources(pictures: Iterable[Picture], threads: int, on_error: OnError) -> Iterator[Batch]:
    batch, pixels = Batch(0, on_error), 0
    for picture, image in _decoded(pictures, threads):
        pixels += batch.add(picture, image)
        if len(batch) >= _BATCH_PICTURES or pixels >= _BATCH_PIXELS:
            yield batch
            batch.images.clear()
            batch, pixels = Batch(batch.start + len(batch), on_error), 0
    yield batch


def batches(pictures: Iterable[Picture], threads: int, on_error: OnError) -> Iterator[Batch]:
    """Cuts pictures into batches. `threads` is 0 for one for each CPU."""
    if on_error not in ("raise", "warn"):
        raise errors.ArgumentError(f"on_error is 'raise' or 'warn', not {on_error!r}")
    if isinstance(pictures, str | bytes | os.PathLike | Image):
        raise TypeError("expected several pictures; put a single one into a list")
    if isinstance(pictures, Sequence) and set(map(type, pictures)) == {Image}:
        return _of_images(cast(Sequence[Image], pictures), on_error)
    return _of_sources(pictures, threads or os.cpu_count() or 1, on_error)
