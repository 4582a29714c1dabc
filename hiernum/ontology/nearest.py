"""Nearest-neighbour search among concepts, without comparing all pairs.

The measures "information" and "best-pair" take the best shared ancestor. Through a given ancestor, the best
partner is the same for every concept: the member of the set that is most similar to that ancestor. So one
pass over the set's ancestors and one over the queries' are enough.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import batches
from hiernum.ontology.core import Ontology
from hiernum.ontology.hierarchy import AncestorTable
from hiernum.ontology.similarity import MEASURES

_ENTRIES_AT_ONCE = 1 << 18


def nearest_members(ontology: Ontology, measure: str, queries: NDArray, members: NDArray) -> NDArray:
    """Return the index into `members` of each query's most similar concept, of shape (queries,).

    `queries` and `members` are rows of the ontology.
    """
    hierarchy, table = ontology.hierarchy, ontology.hierarchy.shortest
    similarity = MEASURES[measure](hierarchy)
    queries, members = hierarchy.nodes[queries], hierarchy.nodes[members]

    def ranked(ancestors: NDArray, steps: NDArray, nodes: NDArray, places: NDArray) -> NDArray:
        values = similarity.finish(similarity.value(ancestors, steps), nodes, members[places])
        return pack(values.astype(np.float32).view(np.uint32), places)

    # By ancestor: its best member, or 0 if it has none, and the steps down to that member.
    partners, partner_steps = np.zeros(hierarchy.count, np.uint64), np.zeros(hierarchy.count, np.int64)
    for places, ancestors, steps in _ancestors(table, members):
        ranks = ranked(ancestors, steps, ancestors, places)
        np.maximum.at(partners, ancestors, ranks)
        is_best = ranks == partners[ancestors]
        partner_steps[ancestors[is_best]] = steps[is_best]

    best = np.zeros(len(queries), np.uint64)
    for entries in _ancestors(table, queries):
        shared = partners[entries[1]] > 0
        places, ancestors, steps = (column[shared] for column in entries)
        _, chosen = unpack(partners[ancestors])
        ranks = ranked(ancestors, steps + partner_steps[ancestors], queries[places], chosen)
        np.maximum.at(best, places, ranks)
    return unpack(best)[1]


def pack(scores: NDArray[np.uint32], places: NDArray) -> NDArray:
    """Join scores and indices into positive uint64s, whose maximum is the best score's first index."""
    return scores.astype(np.uint64) << 32 | ~places.astype(np.uint32)


def unpack(ranks: NDArray[np.uint64]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Return the scores and the indices that `pack` joined."""
    return (ranks >> 32).astype(np.uint32), ~ranks.astype(np.uint32)


def _ancestors(table: AncestorTable, nodes: NDArray) -> Iterator[tuple[NDArray, NDArray, NDArray]]:
    """Yield batches of (place in `nodes`, ancestor, steps up to it), as three arrays of one length."""
    for batch in batches(table.sizes[nodes], _ENTRIES_AT_ONCE):
        places, entries = table.entries(nodes[batch])
        yield places + batch.start, table.ancestors[entries], table.steps[entries]
