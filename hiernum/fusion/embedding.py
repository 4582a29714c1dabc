"""Generalised non-metric multidimensional scaling (GNMDS): vectors whose cosines keep an order of pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.arrays import unit_rows
from hiernum.common.checks import check_integers
from hiernum.common.files import StrPath
from hiernum.common.metrics import midranks
from hiernum.errors import HiernumError
from hiernum.fusion.arguments import read_unscored, read_words
from hiernum.fusion.descent import Array, Indices, adam, cosines, hinge_gradient
from hiernum.fusion.pair_sampling import (
    default_words,
    distinct_pairs,
    listed_pairs,
    sample_pairs,
    score_pairs,
    with_cached_vectors,
)
from hiernum.fusion.voting import disagreement
from hiernum.sources import as_source
from hiernum.sources.votes import orders
from hiernum.sources.words import WordSource
from hiernum.vectors import Vectors

WIDTH = 300
DEFAULT_WORDS, MAX_WORDS = 2000, 20_000
NEAR, FAR = 40, 160  # each word's nearest neighbours and random partners
STEPS, LEARNING_RATE = 200, 0.3
MAX_LISTED_PAIRS = 1_000_000
_BATCH_PAIRS, _MIN_EPOCHS = 1 << 17, 40
# The margin between the most and the least similar pair. It keeps the cosines from collapsing to one value.
_MAX_MARGIN = 0.15
# Wide vectors can fit the order in many ways. Weight decay picks one that generalises to other pairs.
_WEIGHT_DECAY = 0.05


@dataclass(frozen=True, eq=False)
class Scaling:
    """The result of `gnmds`.

    Attributes:
        source: The fitted unit vectors, (words, width), as a source.
        pairs: The number of word pairs that they were fitted to.
        kept: The share of all comparisons between two of those pairs that the vectors do not reverse.
    """

    source: WordSource
    pairs: int
    kept: float

    def as_dict(self) -> dict[str, Any]:
        """Return the number of words, `pairs` and `kept`, for JSON."""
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
    """Fit word vectors whose cosines order pairs as a source does, by GNMDS.

    The training pairs are `pairs`, and each word with its nearest neighbours and with random words. With
    neither `words` nor `pairs`, the words are the source's 2,000 commonest. More than 20,000 are refused.

    Args:
        source: Anything that `as_source` takes, usually a fused source.
        width: The dimension of the vectors.
        words: A list or a file of words that get vectors.
        pairs: Benchmarks or tables of pairs, whose texts get vectors too. Their scores are not read.
        data: A folder to read named benchmarks from, in place of downloading them.
        seed: Seeds the sampling and the initial vectors.
    """
    check_integers(width=(width, 2), seed=(seed, 0))
    loaded = as_source(source)
    given = [] if pairs is None else read_unscored(pairs, data)
    texts = {text for pair in given for text in pair} | set(() if words is None else read_words(words))
    vocabulary = sorted(texts) or default_words([loaded], DEFAULT_WORDS)
    if len(vocabulary) > MAX_WORDS:
        raise HiernumError(
            f"GNMDS takes up to {MAX_WORDS:,} words, not {len(vocabulary):,}. "
            "Give fewer, or use the method quadruplet, which gives a vector for any word."
        )
    row = {text: place for place, text in enumerate(vocabulary)}
    listed = [
        (row[a], row[b]) for a, b in given + listed_pairs([loaded], MAX_LISTED_PAIRS) if a in row and b in row
    ]
    teacher = with_cached_vectors(loaded, vocabulary)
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
    """Return (size, width) unit vectors whose cosines on `pairs` (pairs, 2) follow `scores` (pairs,)."""
    quantiles = (midranks(scores) / len(scores)).astype(np.float32)
    order = quantiles.argsort(kind="stable")
    vectors = rng.standard_normal((size, width), np.float32)

    def gradient() -> list[Array]:
        vectors[:] *= 1 - _WEIGHT_DECAY
        batch = order[rng.random(len(order)) < _BATCH_PAIRS / len(order)]
        # Compare each pair with four others, at log-uniform rank gaps. Small gaps settle the fine order.
        gaps = (len(batch) ** rng.uniform(0.3, 1, 4 * len(batch))).astype(np.int64)
        own = np.tile(np.arange(len(batch)), 4)
        lower, higher = np.sort([own, (own + gaps) % len(batch)], axis=0)
        margin = _MAX_MARGIN * (quantiles[batch][higher] - quantiles[batch][lower])
        # A margin of -inf leaves tied pairs unconstrained.
        return [hinge_gradient(vectors, pairs[batch], lower, higher, np.where(margin > 0, margin, -np.inf))]

    adam([vectors], gradient, max(STEPS, _MIN_EPOCHS * len(pairs) // _BATCH_PAIRS), LEARNING_RATE)
    return unit_rows(vectors)
