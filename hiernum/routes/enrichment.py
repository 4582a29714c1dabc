"""Route 1, enrichment: a token's embedding is mixed with its concept's before the encoder sees it.

    concept embedding = scale * sum over the concept's ancestors of (share * the ancestor's learnt row)
    enriched token    = projection(concatenate(token embedding, sign of the H-id * concept embedding))

This module finds the ancestors and shares for a batch. The rows and the projection are learnt, so torch takes
over from here: `modeling.layers` does the sum, and `HiernumModel.enrich` the projection.
"""

from types import ModuleType
from typing import NamedTuple

from hiernum.routes.channel import Array, Tables, gather_ancestors


class Lineage(NamedTuple):
    """The distinct concepts of a batch and their ancestors, in the layout that `embedding_bag` takes.

    Attributes:
        concepts: The distinct H-ids without their signs, of shape (concepts,).
        places: Each token's index into `concepts`, in the shape of the batch.
        starts: Where each concept's ancestors start in `ancestors`, of shape (concepts,).
        ancestors, shares: All the ancestors' H-ids and their weights, concatenated, of shape (links,).
    """

    concepts: Array
    places: Array
    starts: Array
    ancestors: Array
    shares: Array


def lineage(xp: ModuleType, tables: Tables, h_ids: Array) -> Lineage:
    """Look up the ancestors of `h_ids`, an array of any shape. `xp` is NumPy or torch, to match it."""
    concepts, places = xp.unique(abs(h_ids), return_inverse=True)
    return Lineage(concepts, places, *gather_ancestors(xp, tables, concepts)[1:])
