"""Fetching a pretrained network, and making it the default model."""

import contextlib
import importlib
import itertools
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import _calls, _home, _sources, errors
from ._calls import FilePath
from .model import Model, as_model

NAMES = "sface", "dlib"

# The packages of the extra `network` that each model needs, beside one to download with.
_NEEDS = {"sface": ["onnx", "pyarrow", "tqdm"], "dlib": ["onnx"], "liveness": ["onnx"]}


def _require(packages: list[str]) -> None:
    try:
        for name in packages:
            importlib.import_module(name)
    except ImportError as error:
        raise errors.UnsupportedError(
            f"fetching needs the package {name} ({error}); run: pip install 'facemetric[network]'"
        ) from None


def _check_output(path: Path) -> None:
    """Finds out before the download that the model cannot be stored, or would destroy a file."""
    if not path.parent.is_dir():
        raise errors.MissingFileError(f"there is no folder '{path.parent}'")
    if path.exists():
        try:
            Model.load(path)
        except errors.Error:
            raise errors.ArgumentError(
                f"'{path}' exists, and is no model; name another file"
            ) from None


def _unpack_photos(parquet: Path, folder: Path) -> Path:
    """A picture of a Hugging Face data set is a struct of its file's `bytes` and its `path`."""
    import pyarrow.parquet

    folder.mkdir()
    column = pyarrow.parquet.ParquetFile(parquet).read(columns=["image"])["image"]
    for row, picture in enumerate(column.to_pylist()):
        (folder / f"{row:05}.jpg").write_bytes(picture["bytes"])
    return folder


@dataclass(frozen=True)
class _Supply:
    """Where the publishers' files come from, and the temporary folder that they go to."""

    folder: Path | None
    work: Path
    quiet: bool

    def obtain(self, key: str) -> Path:
        source = _sources.SOURCES[key]
        if not self.quiet:
            print(f"Getting {source.credit}.", file=sys.stderr)
        return _sources.obtain(source, self.folder, self.work, not self.quiet)


@contextlib.contextmanager
def _supply(name: str, folder: FilePath | None, quiet: bool) -> Iterator[_Supply]:
    if folder is not None and not Path(folder).is_dir():
        raise errors.MissingFileError(f"'{folder}' is not a folder")
    _require(_NEEDS[name] + (["pooch", "tqdm"] if folder is None else []))
    with tempfile.TemporaryDirectory(prefix="facemetric-") as work:
        yield _Supply(None if folder is None else Path(folder), Path(work), quiet)


def _add_liveness(model: Model, supply: _Supply) -> Model:
    from ._minifasnet import convert
    from ._torch import read_weights

    files = [supply.obtain(key) for key in ("minifasnet-v2", "minifasnet-v1se")]
    for file in files:
        file.write_bytes(convert(read_weights(file.read_bytes())))
    return model.with_liveness(*files)


def _import(name: str, supply: _Supply) -> Model:
    finder, network = supply.obtain("yunet"), supply.obtain(name)
    if name == "dlib":
        from ._dlib import convert

        converted = supply.work / "dlib.onnx"
        converted.write_bytes(convert(network.read_bytes()))
        model = Model.from_network(converted, finder, network_family="dlib")
        if model.info["calibrated"] != "true":
            raise errors.UnsupportedError(
                "this build of facemetric has no calibration for dlib's network; fetch sface"
            )
        return model
    return Model.from_network(network, finder, network_family=name)


def _make(name: str, supply: _Supply) -> Model:
    model = _import(name, supply)
    try:
        model = _add_liveness(model, supply)
    except errors.MissingFileError as error:
        _calls.warn(f"the model gets no liveness check, which doors and logins need: {error}")
    if name == "dlib":
        return model

    from tqdm import tqdm

    photos = _unpack_photos(supply.obtain("fairface"), supply.work / "photos")
    with tqdm(desc="Calibrating", disable=supply.quiet) as bar:
        return model.calibrate_reference(photos, progress=bar)


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Gives a new name to create. That then takes the place of `path` in one step."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        yield Path(folder, path.name)
        Path(folder, path.name).replace(path)


def _keep_own_calibration(path: Path) -> None:
    """A model that the user has calibrated cannot be fetched again, so a copy of it stays."""
    with contextlib.suppress(errors.FormatError, errors.MissingFileError):
        if Model.load(path).info["restorable"] == "true":
            names = (path.with_stem(f"{path.stem}-own-{number}") for number in itertools.count(1))
            copy = shutil.copy(path, next(name for name in names if not name.exists()))
            _calls.warn(f"the model that you had calibrated is kept as '{copy}'")


def keep_runtime() -> None:
    """A command that meson has built knows nothing of Python's packages, and takes this copy."""
    if (runtime := _home.packaged_runtime()) and (home := _home.folder()):
        home.mkdir(0o700, parents=True, exist_ok=True)
        with _replacing(home / _home.RUNTIME) as copy:
            shutil.copyfile(runtime, copy)


def _make_default(model: Model, name: str, home: Path) -> Path:
    """The link comes last, so that a failure leaves the earlier default whole."""
    keep_runtime()
    _keep_own_calibration(home / f"{name}.fmm")
    model.save(home / f"{name}.fmm")
    with _replacing(home / _home.DEFAULT_MODEL) as link:
        link.symlink_to(f"{name}.fmm")
    return home / f"{name}.fmm"


def fetch(
    name: str = "sface",
    *,
    folder: FilePath | None = None,
    output: FilePath | None = None,
    quiet: bool = False,
) -> Model:
    """Downloads a pretrained network, YuNet and a liveness check, and makes a calibrated model.

    `name` is "sface", which is calibrated here on FairFace's photos, or "dlib". No photo is kept.
    With `folder`, the publishers' files are taken from there, and nothing is downloaded.
    The model is saved as `output`. Without that, it becomes the default of the command and of
    verify(), detect() and cluster(). Unless `quiet`, licences and progress go to standard error.
    It needs `pip install 'facemetric[network]'`.
    """
    if name not in NAMES:
        raise errors.ArgumentError(f"there is no network {name!r}; give {' or '.join(NAMES)}")
    path = Path(output) if output is not None else None
    home = _home.folder()
    if path:
        _check_output(path)
    elif home:
        home.mkdir(0o700, parents=True, exist_ok=True)
    else:
        raise errors.ArgumentError("neither XDG_DATA_HOME nor HOME is set; name an output file")
    with _supply(name, folder, quiet) as supply:
        model = _make(name, supply)
    if path:
        model.save(path)
    elif home:
        path = _make_default(model, name, home)
    model._name = str(path)
    return model


def fetch_liveness(model: Model, *, folder: FilePath | None = None, quiet: bool = False) -> Model:
    """Downloads the liveness networks alone, and gives a copy of the model that has them.

    Templates stay valid: `gallery.model = fetch_liveness(gallery.model)`. `folder` and `quiet` are
    as for fetch().
    """
    with _supply("liveness", folder, quiet) as supply:
        return _add_liveness(as_model(model), supply)
