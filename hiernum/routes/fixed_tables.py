"""Computing a model's fixed tables (`channel.Tables`) from its ontology. Nothing here is learnt."""

import hashlib

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hiernum.ontology import Ontology

# The number of nonzero entries in a concept's hashed direction.
SLOTS = 8
# The top concept has no information content, but a text that mentions nothing else still needs a vector.
LEAST_INFORMATION = 0.1
# With more concepts than dimensions, at most this share of the dimensions is reserved for common ancestors.
RESERVED_SHARE = 1 / 8


def ancestor_shares(ontology: Ontology) -> sparse.csr_array:
    """Weight each concept's ancestors, itself included, by their information content.

    Returns a matrix of shape (concepts, concepts) with unit rows. Enrichment and the channel both use it.
    """
    offsets, rows, _ = ontology.ancestry
    weights = np.maximum(ontology.information, LEAST_INFORMATION)[rows]
    lengths = np.sqrt(np.add.reduceat(weights**2, offsets[:-1]))
    shares = (weights / np.repeat(lengths, np.diff(offsets))).astype(np.float32)
    return sparse.csr_array((shares, rows, offsets), shape=(len(ontology), len(ontology)), copy=True)


def channel_directions(
    ontology: Ontology, shares: sparse.csr_array, size: int
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Give each concept a sparse direction in a channel of `size` dimensions.

    If there is room, each concept gets its own dimension, so the directions are orthogonal. Otherwise the
    ancestors with the most weight in `shares` do, and the rest get nearly orthogonal directions by signed
    feature hashing of their ids.

    Returns each direction's dimensions and its values there, both of shape (concepts, SLOTS).
    """
    count = len(ontology)
    slots, values = np.zeros((count, SLOTS), np.int32), np.zeros((count, SLOTS), np.float32)
    reserved = np.arange(count)
    if size < count:
        usage = (shares * shares).sum(axis=0)
        # A concept that is no other's ancestor has a usage of at most 1, and needs no dimension of its own.
        reserved_count = min(int(RESERVED_SHARE * size), (usage > 1.001).sum())
        reserved = np.argsort(-usage, kind="stable")[:reserved_count]
        digests = b"".join(hashlib.shake_128(concept.encode()).digest(4 * SLOTS) for concept in ontology.ids)
        hashes = np.frombuffer(digests, "<u4").astype(np.int64).reshape(count, SLOTS)
        slots[:] = len(reserved) + (hashes >> 1) % (size - len(reserved))
        values[:] = (2 * (hashes & 1) - 1) / SLOTS**0.5
    # All the slots of a reserved direction are the same dimension, where their values add up to 1.
    slots[reserved] = np.arange(len(reserved))[:, None]
    values[reserved] = 1 / SLOTS
    return slots, values
