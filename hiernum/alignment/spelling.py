"""Character n-grams, by which the spellings of words are compared."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from hiernum.alignment.sparse import matrix


def n_grams(words: Sequence[str]) -> csr_array:
    """Mark each word's character 2-grams and 3-grams in a binary matrix of shape (words, n-grams).

    Words are padded with a space at each end.
    """
    places: dict[str, int] = {}
    rows, columns = [], []
    for row, word in enumerate(words):
        padded = f" {word} "
        grams = [padded[i : i + n] for n in (2, 3) for i in range(len(padded) - n + 1)]
        columns += [places.setdefault(gram, len(places)) for gram in grams]
        rows += [row] * len(grams)
    return matrix(np.array(rows), np.array(columns), (len(words), len(places)))
