"""A text's tokens with their H-ids."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from hiernum.ontology import matching
from hiernum.tagging import Tagger

H_IDS = "hierarchic_index_ids"

# The start and end of a mention in its text, and its H-id.
Span = tuple[int, int, int]


class Reading(NamedTuple):
    """A text as the model takes it, cut to the model's length, and the distinct H-ids of the whole text."""

    tokens: list[int]
    token_h_ids: list[int]
    h_ids: list[int]


class Tokens(NamedTuple):
    """The tokens of several texts, end to end. `owners` and `positions` say where each belongs."""

    ids: NDArray[np.int64]
    h_ids: NDArray[np.int64]
    owners: NDArray[np.int64]
    positions: NDArray[np.int64]
    lengths: NDArray[np.int64]

    @classmethod
    def of(cls, readings: Sequence[Reading]) -> "Tokens":
        lengths = np.array([len(reading.tokens) for reading in readings], dtype=np.int64)
        ids = np.fromiter(chain.from_iterable([reading.tokens for reading in readings]), np.int64)
        h_ids = np.fromiter(chain.from_iterable([reading.token_h_ids for reading in readings]), np.int64)
        owners = np.arange(len(lengths)).repeat(lengths)
        return cls(ids, h_ids, owners, np.arange(len(ids)) - (lengths.cumsum() - lengths)[owners], lengths)


def spans_in(tagger: Tagger, text: str, shift: int = 0) -> list[Span]:
    return [
        (m.start + shift, m.end + shift, matching.h_id(tagger.ontology, m.concept, m.negated))
        for m in tagger.tag(text)
    ]


def token_h_ids(
    encoding: Encoding, sides: Sequence[Iterable[Span]], words: Sequence[Sequence[str]] | None = None
) -> list[int]:
    """Each token's H-id, from the spans of each text of the encoding. The shorter of two mentions wins.

    For texts that came split into `words`, the spans index those words joined by spaces.
    """
    ids = [0] * len(encoding)
    for side, spans in enumerate(sides):
        if not spans or side not in (sequences := encoding.sequence_ids):
            continue
        first = sequences.index(side)
        last = first + sequences.count(side)
        offsets = encoding.offsets[first:last]
        if words is not None:
            shifts = [0, *accumulate(len(word) + 1 for word in words[side])]
            inside = zip(offsets, encoding.word_ids[first:last], strict=True)
            offsets = [(start + shifts[word or 0], end + shifts[word or 0]) for (start, end), word in inside]
        starts, ends = zip(*offsets, strict=True)
        for start, end, h_id in sorted(spans, key=lambda span: span[0] - span[1]):
            low, high = bisect_right(ends, start), bisect_left(starts, end)
            ids[first + low : first + high] = [h_id] * (high - low)
    return ids
