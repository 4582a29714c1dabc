import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

from hiernum import HiernumError, Ontology
from hiernum.alignment import ancestry
from hiernum.alignment.io.graph_reader import read_graph
from hiernum.ontology.draft import Draft, Entry


def chain(ids):
    draft = Draft()
    draft.entries.update({child: Entry(parents=[parent]) for parent, child in pairwise(ids)})
    return Ontology.from_draft(draft)


def inverted(left, right):
    """The ids that are dropped, when each is matched with itself."""
    left, right = read_graph(left), read_graph(right)
    pairs = np.array([(row, right.rows[one]) for row, one in enumerate(left.ids)])
    dropped = ancestry.inverting_matches(pairs, np.ones(len(pairs)), left, right)
    return {left.ids[row] for row in pairs[dropped, 0]}


def test_the_matrix_has_each_concepts_proper_ancestors(zoo, monkeypatch):
    monkeypatch.setattr(ancestry, "_LINKS_AT_ONCE", 5)

    def above(concept):
        return {one for parent in zoo[concept].parents for one in (parent, *above(parent))}

    ids = list(zoo)[::-1]
    matrix = ancestry.ancestor_matrix(zoo, ids).toarray()
    assert matrix.tolist() == [[other in above(one) for other in ids] for one in ids]


def test_a_deep_chain_is_compared_in_little_memory():
    ids = [f"link {n}" for n in range(2000)]
    left, right = chain(ids), chain([*ids[1:], ids[0]])
    tracemalloc.start()
    try:
        assert inverted(left, right) == {"link 0"}
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_a_deep_chain_against_its_reverse_is_refused():
    ids = [f"link {n}" for n in range(1100)]
    with pytest.raises(HiernumError, match="parents and children swapped"):
        inverted(chain(ids), chain(ids[::-1]))
