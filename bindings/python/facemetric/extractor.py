"""A picture's features, before anything learned is applied to them."""

from . import _arrays
from ._arrays import Array, Buffer
from ._calls import Handle, call, invoke
from .image import Picture, as_image
from .options import OptionValue, applied


class Extractor(Handle):
    """Turns pictures into feature vectors. Threads may share it."""

    _destructor = "fm_extractor_destroy"

    def __init__(self, preset: str | None = None, **options: OptionValue) -> None:
        """Builds the extractor that these options describe. A trained model gives its own."""
        with applied(options, "extract", preset) as settings:
            self._create("fm_extractor_create", settings)

    @property
    def length(self) -> int:
        """The number of values in a feature vector."""
        return int(invoke("fm_extractor_length", self))

    @property
    def block_lengths(self) -> list[int]:
        """The number of values in each block. The blocks follow each other without gaps."""
        blocks = range(invoke("fm_extractor_block_count", self))
        return [invoke("fm_extractor_block_length", self, block) for block in blocks]

    @property
    def block_widths(self) -> list[int]:
        """The width of each block that is a patch of pixels, row by row, and 0 for the others."""
        blocks = range(invoke("fm_extractor_block_count", self))
        return [invoke("fm_extractor_block_width", self, block) for block in blocks]

    def extract(self, picture: Picture) -> Array:
        """The picture's feature vector."""
        features = Buffer.zeros(_arrays.FLOAT, self.length)
        call("fm_extractor_extract", self, as_image(picture), features, len(features))
        return features.vector()
