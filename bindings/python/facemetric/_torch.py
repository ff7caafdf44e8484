"""Reads weights in PyTorch's legacy format, without PyTorch.

Such a file is five pickles and then the storages. The pickles are a magic number, a version, facts
about the machine, the weights, and the order of the storages. Each storage is its number of
elements, in eight bytes, and then those elements.
"""

import collections
import io
import math
import pickle
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_ELEMENTS = {"FloatStorage": "<f4", "LongStorage": "<i8"}


class _Tensor(NamedTuple):
    storage: str
    offset: int
    shape: tuple[int, ...]


def _tensor(storage: str, offset: int, shape: tuple[int, ...], *_: object) -> _Tensor:
    return _Tensor(storage, offset, shape)


class _Unpickler(pickle.Unpickler):
    """A pickle may call any function that it can name, so this knows only those of weights."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.elements: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return _tensor
        if module == "torch" and name in _ELEMENTS:
            return _ELEMENTS[name]
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a file of weights")

    def persistent_load(self, storage: Any) -> str:
        _, element, key, *_ = storage
        self.elements[key] = element
        return str(key)


def read_weights(data: bytes) -> dict[str, NDArray[Any]]:
    """The tensors by their names. Each is taken to be contiguous."""
    file = io.BytesIO(data)
    readers = [_Unpickler(file) for _ in range(5)]
    *_, tensors, order = (reader.load() for reader in readers)
    storages = {}
    for key in order:
        element = np.dtype(readers[3].elements[key])
        count = int.from_bytes(file.read(8), "little")
        storages[key] = np.frombuffer(file.read(count * element.itemsize), element)
    return {
        name: storages[storage][offset : offset + math.prod(shape)].reshape(shape)
        for name, (storage, offset, shape) in tensors.items()
    }
