"""Arrays in and out: NumPy's where it is installed, the standard library's where it is not."""

import array
import ctypes
import functools
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from .errors import ArgumentError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Any

Vector: TypeAlias = Iterable[float]
Matrix: TypeAlias = Iterable[Vector]

# The codes of C's types, which mean the same to NumPy and to the array module.
FLOAT, DOUBLE, BYTE, INT, SIZE = "f", "d", "B", "i", "L"


@functools.cache
def numpy() -> ModuleType | None:
    """NumPy, if it is installed. It takes long to import, so only the first array does that."""
    try:
        import numpy as module
    except ImportError:
        return None
    return module


class Buffer:
    """Numbers of one C type in a row, which can be passed to the library as a pointer."""

    def __init__(self, code: str, values: Iterable[Any] = ()) -> None:
        self.values = array.array(code, values)

    @classmethod
    def zeros(cls, code: str, count: int) -> "Buffer":
        """Room for the library to write into."""
        buffer = cls(code, [0])
        buffer.values *= count
        return buffer

    def __len__(self) -> int:
        return len(self.values)

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.values.buffer_info()[0])

    def vector(self) -> Array:
        """The values as a NumPy array, or else as an array.array."""
        module = numpy()
        return cast(Array, module.asarray(self.values) if module else self.values)

    def matrix(self, columns: int, rows: int | None = None) -> Array:
        """The values as a NumPy array of rows, or else as a list of array.array."""
        count = len(self) // columns if rows is None else rows
        if numpy():
            return self.vector().reshape(count, columns)
        return cast(Array, [self.values[i * columns : (i + 1) * columns] for i in range(count)])


def _from_numpy(values: Any, code: str, dimensions: int) -> Buffer:
    converted = cast(ModuleType, numpy()).asarray(values, dtype=code)
    if converted.ndim != dimensions:
        expected = "one vector" if dimensions == 1 else "a matrix with a vector in each row"
        raise ArgumentError(f"expected {expected}, not an array of shape {converted.shape}")
    return Buffer(code, converted.tobytes())


def vector(values: Vector, code: str = FLOAT) -> Buffer:
    """A copy of a sequence of numbers."""
    if isinstance(values, str | bytes):
        raise TypeError(f"expected a vector of numbers, not {type(values).__name__}")
    if hasattr(values, "__array__") and numpy():
        return _from_numpy(values, code, 1)
    return Buffer(code, iter(values))


def matrix(rows: Matrix, code: str = FLOAT) -> tuple[Buffer, int, int]:
    """A copy of rows of numbers, with the number of rows and of columns."""
    if hasattr(rows, "__array__") and numpy():
        buffer, count = _from_numpy(rows, code, 2), len(cast(Sequence[Vector], rows))
    else:
        buffer, count = Buffer(code), 0
        for row in rows:
            values = vector(row, code).values
            if len(values) * count != len(buffer):
                raise ArgumentError(f"row {count} has {len(values)} values, unlike those before it")
            buffer.values += values
            count += 1
    return buffer, count, len(buffer) // max(count, 1)


def indices(values: Iterable[int]) -> Buffer:
    """A copy of a sequence of indices; or, of a mask of booleans, the indices of the true ones."""
    items = list(values)
    module = numpy()
    booleans: tuple[type, ...] = (bool, module.bool_) if module else (bool,)
    if items and all(isinstance(item, booleans) for item in items):
        items = [index for index, chosen in enumerate(items) if chosen]
    try:
        return Buffer(SIZE, items)
    except OverflowError as error:
        raise ArgumentError("an index is negative or too large") from error


def same_count(**counts: int) -> None:
    """Refuses sequences that belong together and differ in length."""
    if len(set(counts.values())) > 1:
        found = " and ".join(f"{count} {name}" for name, count in counts.items())
        raise ArgumentError(f"there are {found}; give as many of each")


def is_same(flag: Any) -> bool:
    """Whether a pair shows one person. Data sets mark two people with False, 0 or -1."""
    if flag and (isinstance(flag, str | bytes) or flag != flag):
        raise ArgumentError(f"a pair's flag is {flag!r}; give True or False")
    return bool(flag) and bool(flag != -1)
