"""A text vector as the sum of its tokens' and its concepts' vectors, with no network to run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from hiernum.common.arrays import unit_rows
from hiernum.encoding.backends.exported import Exported
from hiernum.routes.hids import TokenizedText, Tokens

VECTORS_FILE = "vectors.safetensors"
_CACHED = 1 << 17  # numbers gathered at once


class StaticBackend(Exported):
    export = "static"

    def __init__(self, folder: Any, config: dict[str, Any], name: str) -> None:
        super().__init__(folder, config, name)
        stored = load_file(self.folder / VECTORS_FILE)
        self._tokens, self._concepts = (stored[name].astype(np.float32) for name in ("tokens", "concepts"))

    @property
    def prompts(self) -> dict[str | None, str]:
        """Empty: a prompt would only add the same vector to every text."""
        return dict.fromkeys(super().prompts, "")

    def text_vectors(self, readings: Sequence[TokenizedText]) -> NDArray[np.float32]:
        tokens = Tokens.of(readings)
        vectors = sums(self._tokens, tokens.ids, tokens.lengths)
        # A mention counts once, at its first token. Every text opens with a special token, which has no H-id.
        opens = (np.diff(tokens.h_ids, prepend=0) != 0) & (tokens.h_ids > 0)
        counts = np.bincount(tokens.owners[opens], minlength=len(readings))
        vectors += sums(self._concepts, tokens.h_ids[opens], counts)
        return unit_rows(vectors)


def sums(table: NDArray[np.float32], rows: NDArray, counts: NDArray) -> NDArray[np.float32]:
    """The sum of the table's rows for each run of `rows`.

    >>> sums(np.eye(3, dtype=np.float32), np.array([0, 2, 2]), np.array([1, 0, 2])).tolist()
    [[1.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 2.0]]
    """
    result = np.zeros((len(counts), table.shape[1]), dtype=np.float32)
    starts = counts.cumsum() - counts
    for count in set(counts.tolist()) - {0}:
        alike, step = np.flatnonzero(counts == count), max(1, _CACHED // (count * table.shape[1]))
        for first in range(0, len(alike), step):
            some = alike[first : first + step]
            result[some] = table[rows[starts[some] + np.arange(count)[:, None]]].sum(axis=0)
    return result
