"""Detecting entities whose names hold opposite words, such as "left lung" and "right lung"."""

import numpy as np
from numpy import ndarray

from hiernum.alignment import sparse
from hiernum.alignment.entity_names import EntityNames
from hiernum.text.antonyms import CONTRASTING_PAIRS


class Opposites:
    """Flags pairs of entities whose names take different sides of one of `CONTRASTING_PAIRS`.

    `left` and `right` hold each graph's signs, as sparse matrices of shape (entities, pairs of words).
    """

    def __init__(self, names: EntityNames) -> None:
        places = {word: place for place, word in enumerate(":".join(CONTRASTING_PAIRS).split(":"))}
        used = np.array([(row, places[form]) for row, form in enumerate(names.forms) if form in places], int)
        forms, words = used.reshape(-1, 2).T
        uses = names.uses @ sparse.matrix(forms, words, (len(names.forms), len(places)))
        has = sparse.matrix(names.owners[sparse.rows_of(uses)], uses.indices, (len(names.sizes), len(places)))
        # For each entity and pair of words: 1, -1, or 0 if its names have neither or both.
        signs = sparse.ordered(has[:, ::2] - has[:, 1::2])
        self.left, self.right = signs[: names.shape[0]], signs[names.shape[0] :]

    def __call__(self, pairs: ndarray) -> ndarray:
        """Return a mask of shape (pairs,): which of `pairs`, of shape (pairs, 2), have opposite names."""
        shared = sparse.paired_dots(abs(self.left), abs(self.right), pairs)
        return shared > sparse.paired_dots(self.left, self.right, pairs)
