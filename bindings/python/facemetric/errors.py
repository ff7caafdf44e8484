"""Exceptions and warnings. Each exception is an Error and, where one fits, a built-in type too."""


class FacemetricWarning(UserWarning):
    """The call worked, but the library has something to say about it."""


class Error(Exception):
    """The base of every failure that the library reports."""


class ArgumentError(Error, ValueError):
    """A wrong size, an unknown option or a value out of range."""


class ClosedError(Error, ValueError):
    """The handle was used after close()."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file."""


class FormatError(Error, ValueError):
    """The bytes are damaged, cut off, or of another kind."""


class VersionError(FormatError):
    """The file is from a newer release."""


class LimitError(Error, ValueError):
    """The input is beyond a `limit_*` option."""


class NoFaceError(Error, ValueError):
    """The picture shows no face, which is neither "unknown" nor "different"."""


class AmbiguousFaceError(Error, ValueError):
    """The picture shows several faces of about one size."""


class QualityError(Error, ValueError):
    """Under `enroll_checks="refuse"`: the photo is poor."""


class DuplicateError(Error, ValueError):
    """A label is taken; or, under `enroll_checks="refuse"`, the face has another."""


class DataError(Error, ValueError):
    """The samples or scores are not enough to learn or measure from."""


class CalibrationError(Error, ValueError):
    """The model's calibration does not support the requested false-accept rate."""


class NotEnrolledError(Error, KeyError):
    """The gallery has no such person or source."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote the sentence.


class ConflictError(Error, RuntimeError):
    """The file changed since it was loaded, its lock is taken, or two models differ."""


class UnsupportedError(Error, RuntimeError):
    """This model or this build cannot do that."""


class CancelledError(Error):
    """Trainer.cancel() ended the training."""
