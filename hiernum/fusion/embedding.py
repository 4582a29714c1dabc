"""Generalised non-metric multidimensional scaling (GNMDS): vectors whose cosines keep an order of pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import unit_rows
from hiernum.common.checks import check_whole
from hiernum.common.files import StrPath
from hiernum.common.metrics import midranks
from hiernum.errors import HiernumError
from hiernum.fusion.descent import Array, Indices, cosines, descend, hinge_gradient
from hiernum.fusion.items import (
    distinct_pairs,
    listed_pairs,
    own_words,
    read_unscored,
    read_words,
    remembering,
    sample_pairs,
    score_pairs,
)
from hiernum.fusion.voting import disagreement
from hiernum.sources import as_source
from hiernum.sources.votes import orders
from hiernum.sources.words import WordSource
from hiernum.vectors import Vectors

WIDTH = 300
OWN_WORDS, MOST_WORDS = 2000, 20_000
NEAR, FAR = 40, 160
STEPS, RATE = 200, 0.3
MOST_LISTED_PAIRS = 1_000_000
_PAIRS_A_STEP, _LEAST_PASSES = 1 << 17, 40
# The margin between the first pair and the last. It keeps the cosines from huddling together.
_SPAN = 0.15
# Wide vectors can keep the fitted order in many ways. Decay leads to one that also suits the other pairs.
_DECAY = 0.05


@dataclass(frozen=True, eq=False)
class Scaling:
    """`kept` is the share of all comparisons of two of the `pairs` fitted pairs that is not reversed."""

    source: WordSource
    pairs: int
    kept: float

    def as_dict(self) -> dict[str, Any]:
        return {"words": len(self.source.vectors), "pairs": self.pairs, "kept": self.kept}

    def __str__(self) -> str:
        count, width = self.source.vectors.matrix.shape
        return (
            f"{count:,} vectors of width {width} keep {self.kept:.1%} of the comparisons "
            f"between {self.pairs:,} pairs."
        )


def gnmds(
    source: Any,
    *,
    width: int = WIDTH,
    words: Any = None,
    pairs: Any = None,
    data: StrPath | None = None,
    seed: int = 0,
) -> Scaling:
    """Vectors that order pairs as a source does, usually a fused one.

    They are for `words` and the texts of `pairs` or, with neither, for the source's commonest words. They are
    fitted to `pairs`, and to each word with its neighbours and some others.
    """
    check_whole(width=(width, 2), seed=(seed, 0))
    loaded = as_source(source)
    given = [] if pairs is None else read_unscored(pairs, data)
    texts = {text for pair in given for text in pair} | set(() if words is None else read_words(words))
    vocabulary = sorted(texts) or own_words([loaded], OWN_WORDS)
    if len(vocabulary) > MOST_WORDS:
        raise HiernumError(
            f"GNMDS takes up to {MOST_WORDS:,} words, not {len(vocabulary):,}. "
            "Give fewer, or use the method quadruplet, which gives a vector for any word."
        )
    row = {text: place for place, text in enumerate(vocabulary)}
    listed = [
        (row[a], row[b])
        for a, b in given + listed_pairs([loaded], MOST_LISTED_PAIRS)
        if a in row and b in row
    ]
    teacher = remembering(loaded, vocabulary)
    sampled = sample_pairs([teacher], vocabulary, near=NEAR, far=FAR, seed=seed)
    places = distinct_pairs(np.vstack([sampled, np.array(listed, np.int64).reshape(-1, 2)]), len(row))
    scores = score_pairs(teacher, vocabulary, places)
    if not orders(scores):
        raise HiernumError(
            f"{loaded.name} puts no two pairs of these words in order. Give more words that it covers."
        )
    covered = ~np.isnan(scores)
    used, places = np.unique(places[covered], return_inverse=True)
    places, scores = places.reshape(-1, 2), scores[covered]
    matrix = _fit(len(used), places, scores, width, np.random.default_rng(seed))
    fitted = WordSource(Vectors([vocabulary[place] for place in used], matrix), "gnmds")
    return Scaling(fitted, len(places), 1 - disagreement(scores, cosines(matrix, places)))


def _fit(size: int, pairs: Indices, scores: NDArray, width: int, rng: np.random.Generator) -> Array:
    shares = (midranks(scores) / len(scores)).astype(np.float32)
    order = shares.argsort(kind="stable")
    vectors = rng.standard_normal((size, width), np.float32)

    def gradient() -> list[Array]:
        vectors[:] *= 1 - _DECAY
        some = order[rng.random(len(order)) < _PAIRS_A_STEP / len(order)]
        # Each pair meets rivals at every distance in the order: the close ones settle the fine order.
        gaps = (len(some) ** rng.uniform(0.3, 1, 4 * len(some))).astype(np.int64)
        own = np.tile(np.arange(len(some)), 4)
        lower, higher = np.sort([own, (own + gaps) % len(some)], axis=0)
        margin = _SPAN * (shares[some][higher] - shares[some][lower])
        # Tied pairs ask nothing of each other.
        return [hinge_gradient(vectors, pairs[some], lower, higher, np.where(margin > 0, margin, -np.inf))]

    descend([vectors], gradient, max(STEPS, _LEAST_PASSES * len(pairs) // _PAIRS_A_STEP), RATE)
    return unit_rows(vectors)
