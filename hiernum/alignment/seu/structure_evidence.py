"""Structural features of a candidate pair: how well its neighbours agree, given the matches so far."""

import numpy as np
from numpy import ndarray
from scipy.sparse import block_diag, csr_array, eye_array, hstack

from hiernum.alignment import sparse
from hiernum.alignment.graphs import Graph
from hiernum.common.arrays import unit_rows

# These names are keys of weights.json. A neighbour counts by its IDF times its probability of being matched.
FEATURES = (
    "one hop",  # the cosine of the name vectors summed over each entity's neighbours
    "two hops",  # the same over the neighbours' neighbours
    "shared",  # the log count of neighbours that are matched to a neighbour of the other entity
    "shared share",  # that count over the geometric mean of both entities' counts of matched neighbours
    "less unshared",  # the log count of neighbours that are matched elsewhere, for the entity with fewer
    "more unshared",  # the same for the entity with more; 0 if either has no neighbours
    "related",  # as "shared", but the relations that lead to the neighbours must correspond too
    "related share",  # the log of that count over the same geometric mean
    "relations",  # the cosine of the two entities' sets of relations, mapped by the learnt correspondence
    "degrees",  # the absolute difference of the log degrees; 0 if either has no neighbours
    "unlinked",  # 1 if either entity has no neighbours
)
_MIN_RELATION_OVERLAP = 0.02


class _Side:
    """The adjacency matrices of one graph.

    Its nodes are the entities, then the literal values that both graphs have. An edge's kind is a relation,
    the inverse of a relation, or a property.

    Attributes:
        neighbours: (entities, nodes) the adjacency matrix. `weighted` scales it by the root of each node's
            IDF.
        roles: (entities, roles) each entity's edges, scaled by the root of each role's IDF.
        profile: (entities, kinds) unit rows of the kinds of edge that each entity has, weighted by IDF.
    """

    def __init__(self, graph: Graph, values: dict[str, int]) -> None:
        count, kinds = len(graph), graph.relation_count
        nodes = np.array([values.get(value, -1) for value in graph.values], np.int64)[graph.attributes[:, 2]]
        facts = np.column_stack([graph.attributes[:, 0], graph.attributes[:, 1] + 2 * kinds, nodes + count])
        back = graph.triples[:, ::-1] + np.array([0, kinds, 0])
        self.edges = heads, kind, tails = np.concatenate([graph.triples, back, facts[nodes >= 0]]).T
        self.kind_count, size = 2 * kinds + graph.property_count, count + len(values)
        self.neighbours = sparse.matrix(heads, tails, (count, size))
        self.degrees = np.diff(self.neighbours.indptr)
        self.rarity = sparse.rarity(np.bincount(self.neighbours.indices, minlength=size), count)
        self.weighted = sparse.scaled(self.neighbours, np.sqrt(self.rarity))
        # A role is a kind of edge to one node, such as "born in Paris".
        roles, of_edge, sizes = np.unique(
            tails * self.kind_count + kind, return_inverse=True, return_counts=True
        )
        self.role_kinds = roles % max(1, self.kind_count)
        self.role_nodes = sparse.matrix(
            np.arange(len(roles)), roles // max(1, self.kind_count), (len(roles), size)
        )
        self.roles = sparse.scaled(
            sparse.matrix(heads, of_edge, (count, len(roles))), np.sqrt(sparse.rarity(sizes, count))
        )
        profile = sparse.matrix(heads, kind, (count, self.kind_count))
        self.profile = sparse.unit(sparse.scaled(profile, sparse.rarity(profile.sum(axis=0), count)))

    def propagate(self, vectors: ndarray) -> tuple[ndarray, ndarray]:
        """Propagate (entities, width) vectors one and two hops, as SEU does, without paths that turn back."""
        step = sparse.unit(sparse.scaled(self.neighbours, self.rarity)[:, : len(vectors)])
        once = step @ vectors
        twice = step @ once
        twice -= step.multiply(step.T).sum(axis=1)[:, None] * vectors
        twice[np.abs(twice).max(axis=1) < 1e-5] = 0  # only rounding is left
        return unit_rows(once), unit_rows(twice)


class StructureEvidence:
    """Computes the structural `FEATURES` of candidate pairs."""

    def __init__(self, left: Graph, right: Graph, vectors: ndarray) -> None:
        """Index both graphs. `vectors` embeds the names, (left entities + right entities, width)."""
        values = {value: place for place, value in enumerate(sorted({*left.values} & {*right.values}))}
        self.left, self.right = _Side(left, values), _Side(right, values)
        self.vectors = vectors[: len(left)], vectors[len(left) :]
        self.same_values = eye_array(len(values), dtype=np.float32)
        self.learn(csr_array((len(left), len(right)), dtype=np.float32))

    def learn(self, matching: csr_array) -> None:
        """Map the left graph's neighbours and relations into the right graph, through the matches so far.

        `matching` is (left entities, right entities), and holds the probabilities of the likely pairs.
        """
        left, right, (x, y) = self.left, self.right, self.vectors
        self.hops: list[tuple[ndarray, ndarray]] = []  # free the last round's memory before allocating
        self.hops = [
            left.propagate(unit_rows(x + matching @ y)),
            right.propagate(unit_rows(y + matching.T @ x)),
        ]
        nodes = csr_array(block_diag([matching, self.same_values], format="csr"))
        self.carried = sparse.ordered(left.weighted @ nodes)
        self.masses = (
            left.neighbours @ (left.rarity * nodes.sum(axis=1)),
            right.neighbours @ (right.rarity * nodes.sum(axis=0)),
        )
        kinds = self._matching_kinds(nodes)
        roles = csr_array(left.role_nodes @ nodes @ right.role_nodes.T)
        if roles.nnz:
            roles.data *= kinds[left.role_kinds[sparse.rows_of(roles)], right.role_kinds[roles.indices]]
            roles.eliminate_zeros()
        self.carried_roles = sparse.ordered(left.roles @ roles)
        self.carried_profile = sparse.unit(left.profile @ kinds.power(2))

    def searchable(self) -> tuple[csr_array, csr_array]:
        """Return left and right search vectors, a row an entity, whose dot products measure shared edges."""
        return (
            hstack([sparse.unit(self.carried), sparse.unit(self.carried_roles)], format="csr"),
            hstack([sparse.unit(self.right.weighted), sparse.unit(self.right.roles)], format="csr"),
        )

    def features(self, pairs: ndarray) -> ndarray:
        """Return the features of (pairs, 2) candidates, as (pairs, FEATURES)."""
        a, b = pairs.T
        shared = sparse.paired_dots(self.carried, self.right.weighted, pairs)
        related = sparse.paired_dots(self.carried_roles, self.right.roles, pairs)
        masses = np.stack([self.masses[0][a], self.masses[1][b]])
        mean = np.sqrt((masses + 0.2).prod(axis=0))
        degrees = np.stack([self.left.degrees[a], self.right.degrees[b]])
        linked = degrees.all(axis=0)
        return np.stack(
            [
                *(sparse.paired_dots(x, y, pairs) for x, y in zip(*self.hops, strict=True)),
                np.log1p(2 * shared),
                shared / mean,
                np.log1p((masses.min(axis=0) - shared).clip(min=0)),
                np.log1p((masses.max(axis=0) - shared).clip(min=0)) * linked,
                np.log1p(2 * related),
                np.log1p(related / mean),
                sparse.paired_dots(self.carried_profile, self.right.profile, pairs),
                np.abs(np.log1p(degrees[0]) - np.log1p(degrees[1])) * linked,
                ~linked,
            ],
            axis=1,
            dtype=np.float32,
        )

    def shared_share(self, pairs: ndarray) -> ndarray:
        return self.features(pairs)[:, FEATURES.index("shared share")]

    def _matching_kinds(self, nodes: csr_array) -> csr_array:
        """Score how often two kinds of edge join the same matched nodes: (left kinds, right kinds), 0-1."""
        confident = nodes.data > 0.5
        partners = np.full(nodes.shape[0], -1)
        partners[sparse.rows_of(nodes)[confident]] = nodes.indices[confident]
        taken = np.full(nodes.shape[1], -1)
        taken[nodes.indices[confident]] = nodes.indices[confident]
        keys, kinds = [], []
        for side, place in (self.left, partners), (self.right, taken):
            heads, kind, tails = side.edges
            matched = (place[heads] >= 0) & (place[tails] >= 0)
            keys.append(place[heads[matched]] * nodes.shape[1] + place[tails[matched]])
            kinds.append(kind[matched])
        distinct, places = np.unique(np.concatenate(keys), return_inverse=True)
        x = sparse.matrix(places[: len(keys[0])], kinds[0], (len(distinct), self.left.kind_count))
        y = sparse.matrix(places[len(keys[0]) :], kinds[1], (len(distinct), self.right.kind_count))
        both = sparse.ordered(x.T @ y)
        shares = (both.data - 0.5) / np.sqrt(
            (x.sum(axis=0)[sparse.rows_of(both)] + 1) * (y.sum(axis=0)[both.indices] + 1)
        )
        both.data = np.sqrt(shares * (shares > _MIN_RELATION_OVERLAP))
        both.eliminate_zeros()
        return both
