"""Detecting entities with opposite names: "left lung" and "right lung", or "organic" and "inorganic"."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from hiernum.alignment import sparse
from hiernum.alignment.entity_names import EntityNames
from hiernum.alignment.graphs import Graph
from hiernum.text.antonyms import Pole, name_poles


class Opposites:
    """Flags the pairs of entities whose exact names take different ends of some axis (see `name_poles`).

    Entities that share an exact name are never opposites.
    """

    def __init__(self, names: EntityNames, left: Graph, right: Graph) -> None:
        exact = np.flatnonzero(~names.loose)
        declared = _declared_poles(names, np.concatenate([left.opposites, right.opposites + len(left)]))
        ends: tuple[defaultdict[Hashable, list[int]], ...] = defaultdict(list), defaultdict(list)
        for name, owner in zip(exact.tolist(), names.owners[exact].tolist(), strict=True):
            words = names.words[name]
            poles = name_poles(names.texts[name], words)
            if declared:
                poles.update(*[declared.get(key, ()) for key in (words, *words)])
            for axis, end in poles:
                ends[end][axis].append(owner)
        axes, count = list(ends[0].keys() & ends[1].keys()), len(names.sizes)
        low, high = (_mark_owners([owners[axis] for axis in axes], count) for owners in ends)
        signs = sparse.ordered(high - low)  # (entities, axes): 0 if an entity takes neither end, or both
        spellings = sparse.matrix(names.owners[exact], names.spellings[exact], (count, len(names.words)))
        self._signs = signs[: len(left)], signs[len(left) :]
        self._spellings = spellings[: len(left)], spellings[len(left) :]

    def __call__(self, pairs: ndarray) -> ndarray:
        """Return a mask of shape (pairs,): which of `pairs`, of shape (pairs, 2), have opposite names."""
        left, right = self._signs
        opposed = sparse.paired_dots(abs(left), abs(right), pairs) > sparse.paired_dots(left, right, pairs)
        opposed[opposed] = sparse.paired_dots(*self._spellings, pairs[opposed]) == 0
        return opposed


def _declared_poles(names: EntityNames, opposites: ndarray) -> dict[Hashable, list[Pole]]:
    """Return the poles that declared opposites, (pairs, 2) entities, give to whole names and to words.

    Each pair is an axis for whichever entities have its names, in either graph. If its labels differ in just
    one word, those two words are opposites in any name.
    """
    poles: defaultdict[Hashable, list[Pole]] = defaultdict(list)
    for a, b in opposites.tolist():
        own, other = (
            [names.words[name] for name in range(*names.starts[entity : entity + 2]) if not names.loose[name]]
            for entity in (a, b)
        )
        for spellings, end in (own, True), (other, False):
            for words in spellings:
                poles[words].append((("entities", a, b), end))
        if own and other and len(own[0]) == len(other[0]):
            differing = sorted(set(own[0]) ^ set(other[0]))
            if len(differing) == 2 and (differing[0] in own[0]) != (differing[1] in own[0]):
                for word, end in zip(differing, (True, False), strict=True):
                    if (pole := (("words", *differing), end)) not in poles[word]:
                        poles[word].append(pole)
    return poles


def _mark_owners(owners: list[list[int]], count: int) -> csr_array:
    """Return a binary matrix of shape (count, len(owners)), whose column i marks the rows `owners[i]`."""
    rows = np.array([row for own in owners for row in own], np.int64)
    columns = np.arange(len(owners)).repeat([len(own) for own in owners])
    return sparse.matrix(rows, columns, (count, len(owners)))
