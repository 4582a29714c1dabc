"""The static back end: a text vector is the normalised sum of token and concept embeddings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from hiernum.common.arrays import unit_rows
from hiernum.encoding.backends.exported import ExportedBackend
from hiernum.routes.hids import TokenizedText, Tokens

VECTORS_FILE = "vectors.safetensors"
# Speed trick: gather at most this many numbers at once, so that they stay in the CPU cache.
_GATHER_SIZE = 1 << 17


class StaticBackend(ExportedBackend):
    export = "static"

    def __init__(self, folder: Any, config: dict[str, Any], name: str) -> None:
        super().__init__(folder, config, name)
        stored = load_file(self.folder / VECTORS_FILE)
        self._tokens, self._concepts = (stored[name].astype(np.float32) for name in ("tokens", "concepts"))

    @property
    def prompts(self) -> dict[str | None, str]:
        """Empty prompts, since a prompt would only add the same vector to every text."""
        return dict.fromkeys(super().prompts, "")

    def text_vectors(self, texts: Sequence[TokenizedText]) -> NDArray[np.float32]:
        tokens = Tokens.of(texts)
        vectors = segment_sums(self._tokens, tokens.ids, tokens.lengths)
        # A mention counts once, at its first token. Every text opens with a special token, which has no H-id.
        starts_mention = (np.diff(tokens.h_ids, prepend=0) != 0) & (tokens.h_ids > 0)
        counts = np.bincount(tokens.owners[starts_mention], minlength=len(texts))
        vectors += segment_sums(self._concepts, tokens.h_ids[starts_mention], counts)
        return unit_rows(vectors)


def segment_sums(table: NDArray[np.float32], rows: NDArray, counts: NDArray) -> NDArray[np.float32]:
    """Sum `table[rows]` over consecutive segments of `counts` rows. Return shape (segments, width).

    >>> segment_sums(np.eye(3, dtype=np.float32), np.array([0, 2, 2]), np.array([1, 0, 2])).tolist()
    [[1.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 2.0]]
    """
    result = np.zeros((len(counts), table.shape[1]), dtype=np.float32)
    starts = counts.cumsum() - counts
    # Speed trick: segments of equal length are summed together, as one dense array.
    for count in set(counts.tolist()) - {0}:
        segments, step = np.flatnonzero(counts == count), max(1, _GATHER_SIZE // (count * table.shape[1]))
        for first in range(0, len(segments), step):
            chunk = segments[first : first + step]
            result[chunk] = table[rows[starts[chunk] + np.arange(count)[:, None]]].sum(axis=0)
    return result
