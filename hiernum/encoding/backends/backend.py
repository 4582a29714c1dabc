"""What every back end is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from hiernum.routes.channel import Tables
from hiernum.routes.hids import TokenizedText
from hiernum.routes.settings import Routes
from hiernum.tagging import Tagger


class Backend(ABC):
    """A model without its scoring. Threads can share one.

    Attributes:
        name: As `Encoder.from_pretrained` takes it.
        export: The format of the folder that it saves; None for a torch model's.
        fixed_routes: The fields of `routes` that are part of the weights.
    """

    name: str
    export: str | None
    fixed_routes: tuple[str, ...] = ("table", "embedding_size", "channel_size")
    base_name: str
    text_size: int
    routes: Routes

    @property
    @abstractmethod
    def tagger(self) -> Tagger: ...

    @property
    @abstractmethod
    def tables(self) -> Tables:
        """As NumPy arrays."""

    @property
    @abstractmethod
    def fast_tokenizer(self) -> Tokenizer:
        """A tokenizer that cuts texts to the model's length, pads none, and is never changed."""

    @property
    @abstractmethod
    def prompts(self) -> dict[str | None, str]:
        """The base's prompts by name, and under None the one that it puts before every text."""

    @abstractmethod
    def text_vectors(self, readings: Sequence[TokenizedText]) -> NDArray[np.float32]:
        """A unit row for each."""

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Put the files that it is loaded from into an empty folder."""

    @abstractmethod
    def digest(self) -> str:
        """Of all that its text vectors depend on."""

    def space(self) -> str:
        """Name the space of its text vectors. Back ends whose vectors may be compared give the same name."""
        return self.digest()

    def state(self) -> list[object]:
        """Quick to take, and differs once `digest` would."""
        return []

    @property
    def max_length(self) -> int:
        return (self.fast_tokenizer.truncation or {})["max_length"]

    @property
    def channel_size(self) -> int:
        """The width of a concept vector, which is 0 while the channel is off."""
        routes = self.routes
        return min(routes.channel_size, len(self.tagger.ontology)) if routes.channel_weight else 0

    @property
    def width(self) -> int:
        return self.text_size + self.channel_size


def batches(readings: Sequence[TokenizedText], most_tokens: int, most_padding: int) -> Iterator[list[int]]:
    """Places in `readings`, longest first, in batches of like length."""
    lengths = [len(reading.tokens) for reading in readings]
    batch: list[int] = []
    padding = 0
    for place in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if batch:
            padding += lengths[batch[0]] - lengths[place]
            if padding > most_padding or (len(batch) + 1) * lengths[batch[0]] > most_tokens:
                yield batch
                batch, padding = [], 0
        batch.append(place)
    if batch:
        yield batch
