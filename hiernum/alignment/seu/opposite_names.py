"""English words that make two names opposites, however alike the rest of them is."""

import numpy as np
from numpy import ndarray

from hiernum.alignment import sparse
from hiernum.alignment.entity_names import Names
from hiernum.text.antonyms import CONTRASTING_PAIRS


class Opposites:
    def __init__(self, names: Names) -> None:
        places = {word: place for place, word in enumerate(":".join(CONTRASTING_PAIRS).split(":"))}
        used = np.array([(row, places[form]) for row, form in enumerate(names.forms) if form in places], int)
        forms, words = used.reshape(-1, 2).T
        uses = names.uses @ sparse.matrix(forms, words, (len(names.forms), len(places)))
        has = sparse.matrix(names.owners[sparse.rows_of(uses)], uses.indices, (len(names.sizes), len(places)))
        # For each entity and pair of words: 1, -1, or 0 if its names have neither or both.
        signs = sparse.ordered(has[:, ::2] - has[:, 1::2])
        self.left, self.right = signs[: names.shape[0]], signs[names.shape[0] :]

    def __call__(self, pairs: ndarray) -> ndarray:
        """Marks the pairs of entities whose names hold opposite words."""
        shared = sparse.paired_dots(abs(self.left), abs(self.right), pairs)
        return shared > sparse.paired_dots(self.left, self.right, pairs)
