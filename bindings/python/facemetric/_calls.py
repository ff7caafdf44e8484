"""Calls into the library: arguments in; exceptions and warnings out."""

import ctypes
import functools
import inspect
import itertools
import math
import operator
import os
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, ParamSpec, TypeAlias, TypeVar

from . import _abi, errors

FilePath: TypeAlias = str | os.PathLike[str]
Label: TypeAlias = str | int
SomeHandle = TypeVar("SomeHandle", bound="Handle")
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_CONFLICT, _CANCELLED = 13, 15

EXCEPTIONS: dict[int, type[errors.Error]] = {
    1: errors.ArgumentError,
    2: errors.OutOfMemoryError,
    3: errors.FileError,
    4: errors.FormatError,
    5: errors.VersionError,
    6: errors.LimitError,
    7: errors.ArgumentError,
    8: errors.NoFaceError,
    9: errors.AmbiguousFaceError,
    10: errors.DataError,
    11: errors.CalibrationError,
    12: errors.MissingFileError,
    13: errors.ConflictError,
    14: errors.UnsupportedError,
    15: errors.CancelledError,
    16: errors.QualityError,
    17: errors.DuplicateError,
}


class Owned(ctypes.c_void_p):
    """A pointer for the library to fill in, destroyed with the last reference to it.

    A call under way holds such a reference, so another thread may close the handle meanwhile.
    That takes no lock, and so leaves none behind in a forked child.
    """

    def __init__(self, destructor: str, address: int | None = None) -> None:
        super().__init__(address)
        self._destroy = _abi.function(destructor)

    def __del__(self) -> None:
        self.release()

    def release(self) -> None:
        """Destroys the object now. Only for a pointer that no other thread has seen."""
        address, self.value = self.value, None
        if address:
            self._destroy(address)


class Handle:
    """An object of the library. It closes itself once unused, or at the end of a `with` block."""

    _destructor: str
    _owned: Owned | None = None
    _lock_timeout = 0.0  # The seconds for which a call on it may wait for a lock.

    def _create(self: SomeHandle, name: str, *arguments: object) -> SomeHandle:
        """Takes over what a function returns through its last parameter."""
        self._owned = create(self._destructor, name, *arguments)
        return self

    def _pointer(self) -> Owned:
        owned = self._owned
        if owned is None:
            raise errors.ClosedError(f"this {type(self).__name__} is closed")
        return owned

    @property
    def closed(self) -> bool:
        """Whether close() was called."""
        return self._owned is None

    def close(self) -> None:
        """Frees the object, once the calls that other threads have under way on it return."""
        self._owned = None

    def __enter__(self: SomeHandle) -> SomeHandle:
        self._pointer()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied")


class Outcome(NamedTuple):
    """What a call said. The library keeps that per thread; this can be handed to another."""

    status: int
    message: str
    warnings: list[str]

    @property
    def no_face(self) -> bool:
        """Whether the call failed for want of a face."""
        return EXCEPTIONS.get(self.status) is errors.NoFaceError

    def check(self) -> None:
        """Issues the warnings, and raises the failure."""
        for warning in self.warnings:
            warn(warning)
        if self.status:
            raise exception(self.status, self.message)


def exception(status: int, message: str) -> errors.Error:
    """The exception for a status, even for one that a later library adds."""
    kind = EXCEPTIONS.get(status, errors.Error)
    return kind(message or kind.__doc__)


def warn(message: str) -> None:
    """Warns at the line of the first caller outside this package."""
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level += 1
        frame = frame.f_back
    warnings.warn(message, errors.FacemetricWarning, stacklevel=level)


def invoke(name: str, *arguments: object) -> Any:
    """Calls a function and gives its plain result."""
    # No variable holds the pointers: a traceback would keep them, and a gallery's lock, alive.
    return _abi.function(name)(
        *[each._pointer() if isinstance(each, Handle) else each for each in arguments]
    )


def known(value: float) -> float | None:
    """None for the library's NaN."""
    return None if math.isnan(value) else value


def _lock_timeout_of(arguments: tuple[object, ...]) -> float:
    if any(isinstance(each, _abi.PROGRESS) for each in arguments):
        return 0
    return max((each._lock_timeout for each in arguments if isinstance(each, Handle)), default=0)


def attempt(name: str, *arguments: object) -> Outcome:
    """Calls a function that returns a status."""
    start = time.monotonic()
    status = invoke(name, *arguments)
    # A signal ends the wait for a lock, so that its handler runs. If that returns, wait on.
    while status == _CANCELLED and (timeout := _lock_timeout_of(arguments)):
        status = invoke(name, *arguments) if time.monotonic() < start + timeout else _CONFLICT
    message = text("fm_last_error") if status else ""
    return Outcome(status, message, list(texts("fm_last_warning")))


def call(name: str, *arguments: object) -> None:
    """Calls a function that returns a status, and raises its failure."""
    attempt(name, *arguments).check()


def create(destructor: str, name: str, *arguments: object) -> Owned:
    """Calls a function that returns an object through its last parameter."""
    owned = Owned(destructor)
    try:
        call(name, *arguments, ctypes.byref(owned))
    except BaseException:
        owned.release()  # A warning can be raised as an exception after the call has worked.
        raise
    return owned


def number(name: str, *arguments: object) -> float:
    """Calls a function that returns a double through its last parameter."""
    result = ctypes.c_double()
    call(name, *arguments, ctypes.byref(result))
    return result.value


def saved_bytes(name: str, handle: Handle) -> bytes:
    """Calls a `*_save_memory` function."""
    start, length = Owned("fm_free"), ctypes.c_size_t()
    call(name, handle, ctypes.byref(start), ctypes.byref(length))
    # ctypes.string_at() stops at 2 GB.
    return bytes((ctypes.c_char * length.value).from_address(start.value or 0))


def decode(encoded: bytes) -> str:
    """Bytes that are not UTF-8 survive the round trip, as in Python's own file names."""
    return encoded.decode("utf-8", "surrogateescape")


def text(name: str, *arguments: object) -> str:
    """Calls a function that returns a string."""
    return decode(invoke(name, *arguments))


def optional_text(name: str, *arguments: object) -> str | None:
    """Calls a function that returns a string or NULL."""
    encoded = invoke(name, *arguments)
    return None if encoded is None else decode(encoded)


def texts(name: str, *arguments: object) -> Iterator[str]:
    """Calls a function with 0, 1, 2... as its last argument, until it returns no more strings."""
    for index in itertools.count():
        encoded = invoke(name, *arguments, index)
        if encoded is None:
            return
        yield decode(encoded)


def _without_nul(encoded: bytes) -> bytes:
    if b"\0" in encoded:
        raise errors.ArgumentError(f"{decode(encoded)!r} contains a NUL character; remove it")
    return encoded


def encode(label: Label | None) -> bytes | None:
    """A string argument. A whole number, such as a class's, stands for its digits."""
    if label is None:
        return None
    if not isinstance(label, str):
        if not hasattr(label, "__index__"):
            raise TypeError(f"expected a string or a whole number, not {type(label).__name__}")
        label = str(operator.index(label))
    return _without_nul(label.encode("utf-8", "surrogateescape"))


def encode_all(labels: Iterable[Label | None]) -> "ctypes.Array[ctypes.c_char_p]":
    """An argument that is an array of strings."""
    encoded = [encode(label) for label in labels]
    return (ctypes.c_char_p * len(encoded))(*encoded)


def encode_path(path: FilePath) -> bytes:
    """A path argument."""
    return _without_nul(os.fsencode(path))


def size(value: int, name: str) -> int:
    """A size_t argument, which ctypes would silently wrap around."""
    whole = operator.index(value)
    if ctypes.c_size_t(whole).value != whole:
        raise errors.ArgumentError(f"{name} is {whole}, which is negative or too large")
    return whole


def takes_rate(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Tells those who write `far=`, after the command's flag, what the keyword is."""

    @functools.wraps(function)
    def checked(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        if "far" in keywords:
            raise TypeError(f"{function.__name__}() takes the false-accept rate as rate=, not far=")
        return function(*arguments, **keywords)

    return checked


def rate_argument(rate: float | None) -> float:
    """A false-accept rate argument, where None asks for the default."""
    if isinstance(rate, int) and rate == 1:
        warn("a rate of 1 accepts everybody; 1% is 0.01, and CLOSED_SET asks for this on purpose")
    return _abi.DEFAULT_RATE if rate is None else float(rate)


def restore(load: Callable[..., SomeHandle], data: bytes, options: dict[str, Any]) -> SomeHandle:
    """Unpickles a handle under the limits that it was made with."""
    return load(data, **options)
