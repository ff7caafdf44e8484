"""The user's data folder, where fetch() keeps the default model and its runtime.

The command's examples/cli/work/default_model.c looks in the same place.
"""

import os
from importlib.machinery import PathFinder
from pathlib import Path

from . import _abi

DEFAULT_MODEL, RUNTIME = "default.fmm", "libonnxruntime.so"


def folder() -> Path | None:
    """It need not exist. As the XDG specification says, a relative path does not count."""
    for variable, below in ("XDG_DATA_HOME", "."), ("HOME", ".local/share"):
        if (base := Path(os.environ.get(variable, ""))).is_absolute():
            return base / below / "facemetric"
    return None


def default_model() -> Path | None:
    """The file that fetch() has made the default, if it has. A link may lead nowhere."""
    home = folder()
    return (
        (home / DEFAULT_MODEL).resolve() if home and os.path.lexists(home / DEFAULT_MODEL) else None
    )


def named_model(word: str) -> Path:
    """What `model=` means by this word: the file itself, or else the fetched model of that name."""
    home = folder()
    if home and "/" not in word and not Path(word).is_file() and (home / f"{word}.fmm").exists():
        return home / f"{word}.fmm"
    return Path(word)


def packaged_runtime() -> Path | None:
    """The library inside the package `onnxruntime`, which is not imported for this."""
    package = PathFinder.find_spec("onnxruntime")
    inside = Path(package.origin).parent if package and package.origin else None
    return max(inside.glob("capi/libonnxruntime.so*"), default=None) if inside else None


def offer_runtime() -> None:
    """Tells the library of that, or else of the copy that fetch() has made of it."""
    home = folder()
    copy = home / RUNTIME if home and (home / RUNTIME).exists() else None
    if runtime := packaged_runtime() or copy:
        _abi.function("fm_set_onnxruntime")(os.fsencode(runtime))
