"""The publishers' files that fetch() takes, and getting them from the network or from a folder."""

import bz2
import hashlib
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import errors

# Each host has a variable that names a mirror of it.
_HOSTS = {
    "hub": ("HF_ENDPOINT", "https://huggingface.co"),
    "github": ("FACEMETRIC_GITHUB_ENDPOINT", "https://github.com"),
}
_PATIENCE = 30  # The seconds for which a download may stall.
_LARGEST = 100_000_000  # In bytes. Every source is smaller, so a greater file fails its check.


@dataclass(frozen=True)
class Source:
    """`sha256` is that of the file as it is used: for a .bz2, of its contents."""

    credit: str
    host: str
    path: str
    sha256: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2].removesuffix(".bz2")

    @property
    def url(self) -> str:
        variable, usual = _HOSTS[self.host]
        return f"{(os.environ.get(variable) or usual).rstrip('/')}/{self.path}"


_MINIVISION = (
    "minivision-ai/Silent-Face-Anti-Spoofing/raw/b6d5f04ad78778917853b25c778acef6d5626d15/"
    "resources/anti_spoof_models"
)

SOURCES = {
    "yunet": Source(
        "YuNet-n (Wu, Peng and Yu), under the Apache-2.0 licence",
        "github",
        "ShiqiYu/libfacedetection.train/raw/0047ac24afb1a50a0c6105001c89d1b5b805dbf1/onnx/"
        "yunet_n_dynamic.onnx",
        "104ee26c71d5c270ce79a6b3dced91c91013260d29a6bf18f9296c5b8c4c2b12",
    ),
    "sface": Source(
        "SFace (Zhong and others), under the Apache-2.0 licence",
        "hub",
        "opencv/face_recognition_sface/resolve/main/face_recognition_sface_2021dec.onnx",
        "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
    ),
    "dlib": Source(
        "dlib's ResNet (Davis King), under the CC0 1.0 dedication",
        "github",
        "davisking/dlib-models/raw/master/dlib_face_recognition_resnet_model_v1.dat.bz2",
        "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
    ),
    "minifasnet-v2": Source(
        "the liveness network MiniFASNetV2 (Minivision), under the Apache-2.0 licence",
        "github",
        f"{_MINIVISION}/2.7_80x80_MiniFASNetV2.pth",
        "a5eb02e1843f19b5386b953cc4c9f011c3f985d0ee2bb9819eea9a142099bec0",
    ),
    "minifasnet-v1se": Source(
        "the liveness network MiniFASNetV1SE (Minivision), under the Apache-2.0 licence",
        "github",
        f"{_MINIVISION}/4_0_0_80x80_MiniFASNetV1SE.pth",
        "84ee1d37d96894d5e82de5a57df044ef80a58be2b218b5ed7cdfd875ec2f5990",
    ),
    "fairface": Source(
        "FairFace (Karkkainen and Joo), under the CC BY 4.0 licence",
        "hub",
        "datasets/HuggingFaceM4/FairFace/resolve/54d573cdb8b5af490ba8da9da2799628f6e5c496/0.25/"
        "validation-00000-of-00001-951dbd63c8724ee1.parquet",
        "d0cfac2888356b3d3fa3d837bc30961d8c860934e4c5df862e8cb87812bfa137",
    ),
}


def _download(source: Source, work: Path, show_progress: bool) -> Path:
    import pooch

    target = work / source.path.rpartition("/")[2]
    downloader = pooch.HTTPDownloader(progressbar=show_progress, timeout=_PATIENCE)
    try:
        downloader(source.url, target, None)
    except OSError as error:  # The errors of `requests` are among these.
        if show_progress:
            print(file=sys.stderr)  # A bar may have been left unfinished.
        raise errors.FileError(
            f"cannot download {source.url} ({error}). Try again, or put that file into a folder, "
            "and give the folder with --from"
        ) from None
    return target


def _find(source: Source, folder: Path) -> Path:
    for path in folder / source.name, folder / f"{source.name}.bz2":
        if path.is_file():
            return path
    raise errors.MissingFileError(f"'{folder}' holds no {source.name}; it is at {source.url}")


def obtain(source: Source, folder: Path | None, work: Path, show_progress: bool) -> Path:
    """Gives a checked copy within `work`, of the file in `folder` or else of the publisher's."""
    with tempfile.TemporaryDirectory(dir=work) as downloads:
        found = (
            _find(source, folder) if folder else _download(source, Path(downloads), show_progress)
        )
        target = work / source.name
        try:
            with bz2.BZ2File(found) if found.suffix == ".bz2" else found.open("rb") as file:
                target.write_bytes(file.read(_LARGEST))
        except (EOFError, OSError) as error:
            raise errors.FormatError(f"cannot read {found.name} ({error}); get it again") from None
    if hashlib.sha256(target.read_bytes()).hexdigest() != source.sha256:
        raise errors.FormatError(
            f"{source.name} is cut off, or is not the publisher's file: its SHA-256 is not "
            f"{source.sha256}. Get it again from {source.url}"
        )
    return target
