"""Route 2, the channel: a vector of a text's concepts, concatenated with its text vector. Nothing is learnt.

The functions take the tokens of `count` texts, concatenated. `h_ids` has each token's H-id, `weights` its
mention's weight or 0, and `owners` the index of its text; all have the shape (tokens,).

`xp` is NumPy or torch, whichever the arrays belong to, so that the model and its exports share this code.
"""

from types import ModuleType
from typing import Any, NamedTuple

Array = Any

# Mentions' weights are multiples of one over this.
_WEIGHT_STEPS = 256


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
    xp: ModuleType, tables: Tables, owners: Array, h_ids: Array, weights: Array, count: int, size: int
) -> Array:
    """Return each text's concept vector, of shape (count, size).

    It is the weighted sum of the directions of its concepts' ancestors, at unit length. A concept
    counts by its weightiest mention, and negated mentions subtract. A text with no concept gets zeros.
    """
    # Each text has two sides: its affirmed mentions and its negated ones. A key is side * span + concept.
    span, found = len(tables.slots), h_ids != 0
    by_token = (2 * owners[found] + (h_ids[found] < 0)) * span + abs(h_ids[found])
    mentioned, greatest = _greatest_weights(xp, by_token, weights[found])
    link_owners, _, ancestors, shares = gather_ancestors(xp, tables, mentioned % span)
    keys, places = xp.unique((mentioned - mentioned % span)[link_owners] + ancestors, return_inverse=True)
    sides, concepts = keys // span, keys % span
    # An ancestor shared by n concepts grows as sqrt(n), not n, so that it does not outweigh the rest.
    amounts = xp.sqrt(xp.bincount(places, (shares * greatest[link_owners]) ** 2)) * (1 - 2 * (sides % 2))
    slots = (sides // 2 * size)[:, None] + tables.slots[concepts]
    sums = xp.bincount(slots.ravel(), (amounts[:, None] * tables.values[concepts]).ravel(), count * size)
    vectors = xp.asarray(sums, dtype=xp.float32).reshape(count, size)
    lengths = xp.sqrt(xp.linalg.vecdot(vectors, vectors))[:, None]
    # A concept and its negation cancel, and the rounding error that is left must not become a direction.
    vectors *= (lengths > 1e-4) / lengths.clip(min=1e-4)
    return vectors


def _greatest_weights(xp: ModuleType, keys: Array, weights: Array) -> tuple[Array, Array]:
    """Return the distinct keys, sorted, and the greatest weight of each.

    NumPy and torch share no maximum by group, so the weight is packed below the key, and a sort finds it.
    """
    steps = xp.asarray((weights * _WEIGHT_STEPS).round().clip(1, _WEIGHT_STEPS), dtype=xp.int64)
    packed = xp.unique(keys * _WEIGHT_STEPS + steps - 1)
    distinct, counts = xp.unique(packed // _WEIGHT_STEPS, return_counts=True)
    greatest = packed[counts.cumsum(0) - 1] % _WEIGHT_STEPS + 1
    return distinct, xp.asarray(greatest, dtype=xp.float32) / _WEIGHT_STEPS


def coverage(
    xp: ModuleType, tables: Tables, owners: Array, tokens: Array, weights: Array, count: int
) -> Array:
    """Return the share of each text's tokens that lie in mentions, each by its weight, of shape (count,).

    Fillers outside mentions are left out of the total. Concepts say nearly all about a list of findings, and
    little about a sentence that names one in passing.
    """
    counted = (weights > 0) | ~xp.isin(tokens, tables.fillers)
    totals = xp.bincount(owners[counted], minlength=count)
    return xp.asarray(xp.bincount(owners, weights, count) / totals.clip(min=1), dtype=xp.float32)


def join(xp: ModuleType, text: Array, concepts: Array, weight: float, covered: Array) -> Array:
    """Concatenate text vectors (texts, width) and concept vectors (texts, size) into unit sentence vectors.

    The concept part is scaled to the length `sqrt(weight) * covered`, where `covered` is the text's coverage,
    and the text part to the rest. In a dot product, the concept cosine thus has the weight that it has in the
    score: `weight` times both coverages.
    """
    share = (weight * covered**2 * (xp.linalg.vecdot(concepts, concepts) > 0))[:, None]
    return xp.concat([text * xp.sqrt(1 - share), concepts * xp.sqrt(share)], axis=1)
