"""Consistency repair: dropping the matches that would invert the order of two concepts in a hierarchy.

A deep hierarchy has very many pairs of a concept and an ancestor, so they are handled in batches.
"""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, vstack

from hiernum.alignment import sparse
from hiernum.alignment.graphs import Graph
from hiernum.common.arrays import batches
from hiernum.errors import HiernumError
from hiernum.ontology import Ontology

MAX_CLASHES = 500_000  # pairs of matches whose order differs between the two sides
_LINKS_AT_ONCE = 1 << 19


def ancestor_matrix(ontology: Ontology, ids: list[str]) -> csr_array:
    """Return a boolean (concepts, concepts) matrix of proper ancestors, with all concepts in this order."""
    hierarchy, table = ontology.hierarchy, ontology.hierarchy.shortest
    nodes = hierarchy.nodes[list(map(ontology.row, ids))]
    members = sparse.matrix(nodes, np.arange(len(ids)), (hierarchy.count, len(ids))).astype(bool)
    blocks = []
    for batch in batches(table.sizes[nodes], _LINKS_AT_ONCE):
        places, entries = table.entries(nodes[batch])
        proper, shape = table.steps[entries] > 0, (batch.stop - batch.start, hierarchy.count)
        above = sparse.matrix(places[proper], table.ancestors[entries[proper]], shape)
        blocks.append(above.astype(bool) @ members)
    return vstack(blocks, format="csr")


def inverting_matches(pairs: ndarray, probabilities: ndarray, left: Graph, right: Graph) -> ndarray:
    """Mark matches to drop, so that no concept is above another on one side and below it on the other.

    `pairs` is (matches, 2); `probabilities` and the boolean result are (matches,). Of two matches that clash,
    the one whose opponents have more probability in sum, relative to its own, is dropped. In a tie, both are.
    """
    dropped = np.zeros(len(pairs), bool)
    if left.ancestors is None or right.ancestors is None or not len(pairs):
        return dropped
    a, b = pairs.T
    descendants = csr_array(right.ancestors.T)
    blocks, count = [], 0
    for batch in batches(np.diff(left.ancestors.indptr)[a] + np.diff(descendants.indptr)[b], _LINKS_AT_ONCE):
        blocks.append(left.ancestors[a[batch]][:, a].multiply(descendants[b[batch]][:, b]))
        if (count := count + blocks[-1].nnz) > MAX_CLASHES:
            raise HiernumError(
                f"{left.name} and {right.name} put the same concepts in opposite orders, in more pairs than "
                f"the limit of {MAX_CLASHES:,}. Check that neither has its parents and children swapped."
            )
    clashes = vstack(blocks, format="csr", dtype=np.float32)
    clashes = sparse.ordered(clashes + clashes.T)
    rows = sparse.rows_of(clashes)
    while (against := clashes @ (probabilities * ~dropped) * ~dropped).any():
        doubt = (against / probabilities).round(6)
        dropped |= (doubt > 0) & (doubt >= sparse.best_of(rows, doubt[clashes.indices], len(pairs)))
    return dropped
