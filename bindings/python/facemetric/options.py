"""Options, which every call takes as keywords.

A keyword is the key with underscores for its dots: `face_size` is `face.size`, and
`branch_1_set_0_lbp_radius` is `branch.1.set.0.lbp.radius`. The dotted key itself works too, through
`**{"face.size": ...}`. Of two keywords that cover one place, the later wins.
"""

import contextlib
import ctypes
import functools
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from ._calls import Handle, call, decode, encode, texts, warn

OptionValue: TypeAlias = str | os.PathLike[str] | bool | float | Iterable[str | float]

_PREFIX = re.compile(r"(?:(?:branch|set|layer)[._]\d+[._])*")


class Option(NamedTuple):
    """A row of the library's table of options."""

    name: str
    type: str
    range: str
    default: str
    scope: str
    help: str


@functools.cache
def _table() -> dict[str, Option]:
    rows = (list(texts("fm_options_describe", row)) for row in itertools.count())
    options = (Option(*row[: len(Option._fields)]) for row in itertools.takewhile(bool, rows))
    return {option.name.replace(".", "_"): option for option in options}


def describe_options() -> dict[str, Option]:
    """Every option, by its keyword."""
    return dict(_table())


def _resolve(keyword: str) -> tuple[str, Option | None]:
    """The key for a keyword. An unknown one is left to the library, which suggests the nearest."""
    name = _PREFIX.sub("", keyword, count=1)
    prefix = keyword.removesuffix(name).replace("_", ".")
    option = _table().get(name.replace(".", "_"))
    return prefix + (option.name if option else name), option


def _format(value: OptionValue, option: Option | None) -> str:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value).lower() if option and option.type == "boolean" else str(value)
    return ("x" if option and option.type == "size" else ",").join(map(str, value))


class Options(Handle):
    """A preset with keywords on top. `Options("isa")["features"]` tells what holds for a key."""

    _destructor = "fm_options_destroy"

    def __init__(self, preset: str | None = None, **options: OptionValue) -> None:
        self._create("fm_options_create", encode(preset))
        for keyword, value in options.items():
            key, option = _resolve(keyword)
            call("fm_options_set", self, encode(key), encode(_format(value, option)))

    def __getitem__(self, keyword: str) -> str:
        owned, value = self._pointer(), ctypes.c_char_p()
        call("fm_options_get", owned, encode(_resolve(keyword)[0]), ctypes.byref(value))
        return decode(value.value or b"")


@contextlib.contextmanager
def applied(
    options: Mapping[str, OptionValue], calls: str, preset: str | None = None
) -> Iterator[Options | None]:
    """The optional options for these kinds of call. Those that they ignore get a warning."""
    settings = Options(preset, **options) if options or preset else None
    yield settings
    if settings and (ignored := ", ".join(texts("fm_options_ignored", settings, encode(calls)))):
        warn(f"setting {ignored} had no effect: nothing in this call reads it")
