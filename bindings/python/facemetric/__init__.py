"""Learn to compare faces on a CPU, then verify and match them.

    model = facemetric.train("photos")  # a folder of PERSON/PHOTO
    gallery = facemetric.Gallery(model)
    gallery.enroll_folder("photos")
    print(gallery.match("visitor.jpg", rate=0.1).identity)

A picture is a path, a file's bytes, a Pillow image, a uint8 array (RGB) or an Image. Results are
NumPy arrays; without NumPy they are array.array, or lists of them.
"""

from . import _calls, _home
from ._abi import CLOSED_SET
from .album import Album, Sighting
from .errors import (
    AmbiguousFaceError,
    ArgumentError,
    CalibrationError,
    CancelledError,
    ClosedError,
    ConflictError,
    DataError,
    DuplicateError,
    Error,
    FacemetricWarning,
    FileError,
    FormatError,
    LimitError,
    MissingFileError,
    NoFaceError,
    NotEnrolledError,
    OutOfMemoryError,
    QualityError,
    UnsupportedError,
    VersionError,
)
from .extractor import Extractor
from .faces import Box, Face
from .folders import labelled_photos
from .gallery import Entry, Gallery
from .groups import Facts, Groups
from .image import Image, Picture, landmark_names
from .matches import Candidate, Matches, Verification
from .model import Model, ModelChoice, chosen_model
from .networks import fetch, fetch_liveness
from .options import Option, Options, OptionValue, describe_options
from .scores import Roc, RocPoint, cmc
from .sorting import SortedFace, cluster
from .trainer import Epoch, Trainer, train
from .visit import Visit, Visitor

__all__ = [
    "CLOSED_SET",
    "Album",
    "AmbiguousFaceError",
    "ArgumentError",
    "Box",
    "CalibrationError",
    "CancelledError",
    "Candidate",
    "ClosedError",
    "ConflictError",
    "DataError",
    "DuplicateError",
    "Entry",
    "Epoch",
    "Error",
    "Extractor",
    "Face",
    "FacemetricWarning",
    "Facts",
    "FileError",
    "FormatError",
    "Gallery",
    "Groups",
    "Image",
    "LimitError",
    "Matches",
    "MissingFileError",
    "Model",
    "NoFaceError",
    "NotEnrolledError",
    "Option",
    "OptionValue",
    "Options",
    "OutOfMemoryError",
    "Picture",
    "QualityError",
    "Roc",
    "RocPoint",
    "Sighting",
    "SortedFace",
    "Trainer",
    "UnsupportedError",
    "Verification",
    "VersionError",
    "Visit",
    "Visitor",
    "cluster",
    "cmc",
    "describe_options",
    "detect",
    "fetch",
    "fetch_liveness",
    "labelled_photos",
    "landmark_names",
    "train",
    "verify",
]

__version__ = _calls.text("fm_version")
_home.offer_runtime()


@_calls.takes_rate
def verify(
    first: Picture,
    second: Picture,
    *,
    rate: float | None = None,
    model: ModelChoice = None,
    live: bool = False,
) -> Verification:
    """Decides whether two photos show one person.

    `model` is a Model, a model file, "builtin", or the name of a fetched network. By default it is
    Model.default(). With `live`, the second photo must show a live face.
    """
    return chosen_model(model).verify(first, second, rate=rate, live=live)


def detect(
    picture: Picture, *, quality: bool = True, model: ModelChoice = None, **options: OptionValue
) -> list[Face]:
    """Finds the faces in a photo, largest first. `model` is as for verify()."""
    return chosen_model(model).detect(picture, quality=quality, **options)
