"""What the Python binding adds to embedding a batch."""

import ctypes
from collections.abc import Iterator

import facemetric
from facemetric import _abi
from harness import FACES, Row, median_times


def rows() -> Iterator[Row]:
    # The default preset embeds fastest, so the binding's share is largest with it.
    photos, labels = facemetric.labelled_photos(FACES / "orl")
    images = [facemetric.Image(photo) for photo in photos]
    model = facemetric.train(images, labels, input="crop")

    embed_batch = _abi.library()["fm_model_embed_batch"]
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    embed_batch.argtypes = [pointer, pointer, size, size, pointer, size, pointer]
    pointers = (ctypes.c_void_p * len(images))(*(image._pointer().value for image in images))
    templates = (ctypes.c_float * (len(images) * model.template_length))()

    def bare_call() -> None:
        if embed_batch(model._pointer(), pointers, len(images), 1, templates, len(templates), None):
            raise RuntimeError("fm_model_embed_batch failed")

    ours, bare = median_times(lambda: model.embed_batch(images, threads=1), bare_call, rounds=21)
    yield Row(f"Embed {len(images)} faces from Python", "the bare C call", ours, bare)
