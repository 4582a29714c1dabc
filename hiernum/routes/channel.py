"""Route 2, the channel: a vector of a text's concepts, concatenated with its text vector. Nothing is learnt.

The functions take the tokens of `count` texts, concatenated. `h_ids` has each token's H-id, and `owners` the
index of its text; both have the shape (tokens,).

`xp` is NumPy or torch, whichever the arrays belong to, so that the model and its exports share this code.
"""

from types import ModuleType
from typing import Any, NamedTuple

Array = Any


class Tables(NamedTuple):
    """A model's fixed arrays, which `fixed_tables` computes. All but `fillers` are indexed by H-id.

    Attributes:
        offsets, ancestors, shares: A CSR matrix with unit rows, which has the weight of each ancestor of a
            concept. A concept counts as its own ancestor.
        slots, values: Of shape (concepts + 1, SLOTS). A concept's direction has these values in these
            dimensions, and is zero elsewhere.
        fillers: The ids of the special tokens, punctuation and function words.
    """

    offsets: Array
    ancestors: Array
    shares: Array
    slots: Array
    values: Array
    fillers: Array


def gather_ancestors(xp: ModuleType, tables: Tables, concepts: Array) -> tuple[Array, Array, Array, Array]:
    """Gather the rows of `concepts`, which are unsigned H-ids, from the matrix of ancestors.

    Returns four arrays: for each link the index of its concept, (links,); where each concept's links start,
    (concepts,); and each link's ancestor and share, both (links,).
    """
    firsts = tables.offsets[concepts]
    counts = tables.offsets[concepts + 1] - firsts
    ends = counts.cumsum(0)
    steps = xp.arange(int(counts.sum()), device=ends.device)
    link_owners = xp.searchsorted(ends, steps, side="right")
    links = (firsts + counts - ends)[link_owners] + steps
    ancestors = xp.asarray(tables.ancestors[links], dtype=xp.int64)
    return link_owners, ends - counts, ancestors, xp.asarray(tables.shares[links], dtype=xp.float32)


def concept_vectors(
    xp: ModuleType, tables: Tables, owners: Array, h_ids: Array, count: int, size: int
) -> Array:
    """Return each text's concept vector, of shape (count, size).

    It is the weighted sum of the directions of its concepts' ancestors, at unit length. Negated mentions
    subtract. A text with no concept gets zeros.
    """
    # Each text has two sides: its affirmed mentions and its negated ones. A key is side * span + concept.
    span, found = len(tables.slots), h_ids != 0
    mentioned = xp.unique((2 * owners[found] + (h_ids[found] < 0)) * span + abs(h_ids[found]))
    link_owners, _, ancestors, shares = gather_ancestors(xp, tables, mentioned % span)
    keys, places = xp.unique((mentioned - mentioned % span)[link_owners] + ancestors, return_inverse=True)
    sides, concepts = keys // span, keys % span
    # An ancestor shared by n concepts grows as sqrt(n), not n, so that it does not outweigh the rest.
    weights = xp.sqrt(xp.bincount(places, shares**2)) * (1 - 2 * (sides % 2))
    slots = (sides // 2 * size)[:, None] + tables.slots[concepts]
    sums = xp.bincount(slots.ravel(), (weights[:, None] * tables.values[concepts]).ravel(), count * size)
    vectors = xp.asarray(sums, dtype=xp.float32).reshape(count, size)
    lengths = xp.sqrt(xp.linalg.vecdot(vectors, vectors))[:, None]
    # A concept and its negation cancel, and the rounding error that is left must not become a direction.
    vectors *= (lengths > 1e-4) / lengths.clip(min=1e-4)
    return vectors


def coverage(xp: ModuleType, tables: Tables, owners: Array, tokens: Array, h_ids: Array, count: int) -> Array:
    """Return the share of each text's tokens that lie in mentions, (count,). Other fillers do not count.

    Concepts say nearly all about a list of findings, and little about a sentence that names one in passing.
    """
    inside = h_ids != 0
    counted = inside | ~xp.isin(tokens, tables.fillers)
    mentioned, totals = (xp.bincount(owners[kept], minlength=count) for kept in (inside, counted))
    return xp.asarray(mentioned / totals.clip(min=1), dtype=xp.float32)


def join(xp: ModuleType, text: Array, concepts: Array, weight: float, covered: Array) -> Array:
    """Concatenate text vectors (texts, width) and concept vectors (texts, size) into unit sentence vectors.

    The concept part is scaled to the length `sqrt(weight) * covered`, where `covered` is the text's coverage,
    and the text part to the rest. In a dot product, the concept cosine thus has the weight that it has in the
    score: `weight` times both coverages.
    """
    share = (weight * covered**2 * (xp.linalg.vecdot(concepts, concepts) > 0))[:, None]
    return xp.concat([text * xp.sqrt(1 - share), concepts * xp.sqrt(share)], axis=1)
