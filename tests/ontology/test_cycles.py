"""Strongly connected components, against a transitive closure."""

import numpy as np
import pytest

from hiernum.ontology.cycles import components


@pytest.mark.parametrize("edge_count", [0, 5, 15, 40])
def test_components_equal_the_slow_version(edge_count):
    rng = np.random.default_rng(edge_count)
    for _ in range(50):
        edges = rng.integers(12, size=(edge_count, 2))
        reaches = np.eye(12, dtype=bool)
        reaches[tuple(edges.T)] = True
        reaches = np.linalg.matrix_power(reaches, 12)
        assert components(edges, 12).tolist() == (reaches & reaches.T).argmax(axis=1).tolist()


def test_a_cycle_is_found_above_a_long_chain():
    edges = np.array([(0, 1), *((node + 1, node) for node in range(500))])
    assert components(edges, 501).tolist() == [0, 0, *range(2, 501)]
