"""The interface of a back end, and batching by length."""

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
    """A model that turns tokenized texts into text vectors. Scoring is done elsewhere. It is thread-safe.

    Attributes:
        name: The `backend` argument of `Encoder.from_pretrained` that selects it.
        export: The export format that it saves, or None for a torch model.
        fixed_routes: The fields of `routes` that are built into the weights, and so cannot change.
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
        """The ancestry, the channel's directions and the filler tokens, as NumPy arrays."""

    @property
    @abstractmethod
    def fast_tokenizer(self) -> Tokenizer:
        """A tokenizer that truncates to the model's length, does not pad, and is never modified."""

    @property
    @abstractmethod
    def prompts(self) -> dict[str | None, str]:
        """The base's prompts by name. The key None gives the default prompt, which may be empty."""

    @abstractmethod
    def text_vectors(self, texts: Sequence[TokenizedText]) -> NDArray[np.float32]:
        """Return unit text vectors of shape (texts, text_size)."""

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Write the model's files into an empty folder."""

    @abstractmethod
    def digest(self) -> str:
        """Hash everything that the text vectors depend on."""

    def space(self) -> str:
        """Return an id of the vector space. Back ends whose vectors may be compared return the same id."""
        return self.digest()

    def state(self) -> list[object]:
        """Return a cheap snapshot that changes whenever `digest` would, so that a digest can be cached."""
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


def batches_by_length(
    texts: Sequence[TokenizedText], max_tokens: int, max_padding: int
) -> Iterator[list[int]]:
    """Yield batches of indices into `texts`, longest first, within limits on padded size and padding.

    Speed trick: texts of similar length share a batch, so little time goes on padding.
    """
    lengths = [len(text.tokens) for text in texts]
    batch: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if batch:
            padding += lengths[batch[0]] - lengths[index]
            if padding > max_padding or (len(batch) + 1) * lengths[batch[0]] > max_tokens:
                yield batch
                batch, padding = [], 0
        batch.append(index)
    if batch:
        yield batch
