"""What follows from H-ids with nothing learnt: their ancestors, a text's concept vector, and its coverage.

An H-id is a concept's row in the ontology plus one: 0 is no concept, and a negated mention's is negative.
The tokens of `count` texts lie end to end, and `owners` has the number of each one's text.

`xp` is NumPy or torch, whichever the arrays belong to, so that one code serves a model and its exports.
"""

from types import ModuleType
from typing import Any, NamedTuple

Array = Any


class Tables(NamedTuple):
    """A model's fixed arrays. All but `fillers` go by H-id.

    Attributes:
        offsets, ancestors, shares: A sparse matrix with unit rows: how much each ancestor, the concept among
            them, says about it.
        slots, values: A concept's direction has these values at these places, and is zero elsewhere.
        fillers: The tokens that are special ones, punctuation or function words.
    """

    offsets: Array
    ancestors: Array
    shares: Array
    slots: Array
    values: Array
    fillers: Array


class Lineage(NamedTuple):
    """Some distinct concepts with their ancestors end to end, and the place of each token's among them."""

    concepts: Array
    places: Array
    starts: Array
    ancestors: Array
    shares: Array


def lineage(xp: ModuleType, tables: Tables, h_ids: Array) -> Lineage:
    concepts, places = xp.unique(abs(h_ids), return_inverse=True)
    return Lineage(concepts, places, *gather_ancestors(xp, tables, concepts)[1:])


def gather_ancestors(xp: ModuleType, tables: Tables, concepts: Array) -> tuple[Array, Array, Array, Array]:
    """The place in `concepts` of each link's heir; where each one's links start; their ancestors; shares."""
    firsts = tables.offsets[concepts]
    counts = tables.offsets[concepts + 1] - firsts
    ends = counts.cumsum(0)
    steps = xp.arange(int(counts.sum()), device=ends.device)
    heirs = xp.searchsorted(ends, steps, side="right")
    links = (firsts + counts - ends)[heirs] + steps
    ancestors = xp.asarray(tables.ancestors[links], dtype=xp.int64)
    return heirs, ends - counts, ancestors, xp.asarray(tables.shares[links], dtype=xp.float32)


def concept_vectors(
    xp: ModuleType, tables: Tables, owners: Array, h_ids: Array, count: int, size: int
) -> Array:
    """(count, size): the unit sum of a direction for each ancestor of a text's concepts, or zeros."""
    # A side is a text's plain mentions or its negated ones, and a key is a side and a concept.
    span, found = len(tables.slots), h_ids != 0
    mentioned = xp.unique((2 * owners[found] + (h_ids[found] < 0)) * span + abs(h_ids[found]))
    heirs, _, ancestors, shares = gather_ancestors(xp, tables, mentioned % span)
    keys, places = xp.unique((mentioned - mentioned % span)[heirs] + ancestors, return_inverse=True)
    sides, concepts = keys // span, keys % span
    # An ancestor of many of the concepts counts by the root of their number, lest it drown the rest.
    weights = xp.sqrt(xp.bincount(places, shares**2)) * (1 - 2 * (sides % 2))
    slots = (sides // 2 * size)[:, None] + tables.slots[concepts]
    sums = xp.bincount(slots.ravel(), (weights[:, None] * tables.values[concepts]).ravel(), count * size)
    vectors = xp.asarray(sums, dtype=xp.float32).reshape(count, size)
    lengths = xp.sqrt(xp.linalg.vecdot(vectors, vectors))[:, None]
    # A concept and its negation cancel, and the rounding error that is left must not become a direction.
    vectors *= (lengths > 1e-4) / lengths.clip(min=1e-4)
    return vectors


def coverage(xp: ModuleType, tables: Tables, owners: Array, tokens: Array, h_ids: Array, count: int) -> Array:
    """The share of each text's tokens that lie in mentions, leaving out the fillers that lie outside them.

    Concepts say nearly all about a list of findings, and little about a sentence that names one in passing.
    """
    inside = h_ids != 0
    counted = inside | ~xp.isin(tokens, tables.fillers)
    parts, wholes = (xp.bincount(owners[kept], minlength=count) for kept in (inside, counted))
    return xp.asarray(parts / wholes.clip(min=1), dtype=xp.float32)


def join(xp: ModuleType, text: Array, concepts: Array, weight: float, covered: Array) -> Array:
    """Unit sentence vectors, in which a concept vector has `weight` times its text's squared coverage."""
    share = (weight * covered**2 * (xp.linalg.vecdot(concepts, concepts) > 0))[:, None]
    return xp.concat([text * xp.sqrt(1 - share), concepts * xp.sqrt(share)], axis=1)
