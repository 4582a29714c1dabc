"""The two-step quadruplet correction of Kolosov and Maysuradze: one dense layer over the sources' vectors.

A quadruplet is two pairs of words. It is *monotone* if no two sources order the pairs differently, and
otherwise *antimonotone*. The *leader* is the paper's "better source": the ranking that an antimonotone
quadruplet follows if it is adopted for training.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from hiernum.common.arrays import unit_rows, whitening
from hiernum.common.checks import check_integers, is_non_negative
from hiernum.common.files import StrPath
from hiernum.common.metrics import spearman
from hiernum.common.terminal import format_table
from hiernum.errors import HiernumError
from hiernum.fusion.arguments import read_words
from hiernum.fusion.descent import Array, Indices, adam, cosines, hinge_gradient
from hiernum.fusion.pair_sampling import default_words, sample_pairs, score_pairs, with_cached_vectors
from hiernum.fusion.voting import zscore
from hiernum.fusion.weight_search import mean_spearman, read_scored
from hiernum.sources import Source, VectorSource, as_sources
from hiernum.sources.fused import CorrectedSource, Layer
from hiernum.sources.protocol import spread_sample
from hiernum.sources.votes import as_weights
from hiernum.vectors import Vectors

logger = logging.getLogger(__name__)

MOST_WORDS = 10_000
THRESHOLDS = (0.0, 0.25, 0.55, 0.75, 1.0)
_STEP_ONE_UPDATES, _STEP_ONE_RATE = 40, 0.01
_MAX_DRAWS = 20
_BAR_WIDTH = 40


@dataclass(frozen=True)
class CorrectionSettings:
    """The hyperparameters of the correction. The first three are described in `correct`.

    Attributes:
        near: How many nearest neighbours each word is paired with.
        far: How many random words each word is paired with.
        margin: The margin of the hinge loss.
        steps: The number of updates in step 2.
        rate: The learning rate in step 2.
    """

    quadruplets: int
    runs: int
    threshold: float
    near: int
    far: int
    margin: float
    steps: int
    rate: float


PUBLISHED = CorrectionSettings(100_000, 100, 0.55, near=0, far=40, margin=0.05, steps=100, rate=0.001)
# The threshold, the rate and the whitening were chosen on RG-65 and Rare Words.
IMPROVED = CorrectionSettings(1_000_000, 4, 0.0, near=24, far=6, margin=0.05, steps=100, rate=0.0005)
WHITENING = 0.5
FULL_WIDTH, VOTER_SHARE = 300, 0.3
WIDTH = 512


@dataclass(frozen=True, eq=False)
class Correction:
    """The result of `correct`. Printing it shows the histogram.

    Attributes:
        source: The corrected source. It gives a vector for any text that one of its members covers.
        words: The words that the quadruplets were made of.
        monotone: The number of monotone quadruplets.
        histogram: Entry k counts the antimonotone quadruplets that exactly k runs ordered as the leader does.
        threshold: The threshold that was used.
        adopted: How many antimonotone quadruplets reached it, and so were trained on in step 2.
    """

    source: CorrectedSource
    words: list[str]
    monotone: int
    histogram: list[int]
    threshold: float
    adopted: int

    def as_dict(self) -> dict[str, Any]:
        """Return the counts and the threshold, for JSON."""
        return {name: getattr(self, name) for name in ("monotone", "histogram", "threshold", "adopted")}

    def __str__(self) -> str:
        runs = np.arange(len(self.histogram))
        bins = np.array_split(runs, min(len(runs), 11))
        counts = [sum(self.histogram[run] for run in own) for own in bins]
        rows = [
            (
                f"{own[0]}-{own[-1]}" if len(own) > 1 else own[0],
                f"{count:,}",
                "#" * round(_BAR_WIDTH * count / max(*counts, 1)),
            )
            for own, count in zip(bins, counts, strict=True)
        ]
        return (
            f"{self.monotone:,} monotone quadruplets, and {self.adopted:,} of {sum(counts):,} antimonotone "
            f"ones corrected at a threshold of {self.threshold:.0%}.\n"
        ) + format_table(("corrected in runs", "quadruplets", ""), rows)


def correct(
    sources: Any,
    *,
    published: bool = False,
    weights: Sequence[float] | None = None,
    words: Any = None,
    width: int | None = None,
    quadruplets: int | None = None,
    runs: int | None = None,
    threshold: float | None = None,
    tune_on: Any = None,
    data: StrPath | None = None,
    seed: int = 0,
) -> Correction:
    """Train a dense layer over the sources' concatenated vectors, by the two-step quadruplet correction.

    Step 1 trains on the monotone quadruplets from several random starts. Step 2 adds the antimonotone ones
    that enough of those runs ordered as the leader does, and trains the final layer.

    Args:
        sources: Two or more of anything that `as_source` takes. Those without vectors, such as an ontology,
            only help to order the pairs.
        published: Follow the paper: quadruplets of random words, and the first source as both the leader and
            the initial layer. Otherwise the words are mostly neighbours, the leader is the weighted sum of
            the standardised scores, and the initial layer is the principal components of all the vectors.
        weights: One for each source; not with `published`. By default, vectors count in proportion to their
            width up to 300, and any other source counts 0.3.
        words: A list or a file of words to make quadruplets of; up to 10,000 are used. By default, the
            sources' commonest.
        width: The greatest dimension of the result: by default 512, or the first source's if `published`.
        quadruplets: How many of each kind to sample: by default 1,000,000, or 100,000 if `published`.
        runs: The number of random starts in step 1: by default 4, or 100 if `published`.
        threshold: The share of the runs that must side with the leader: by default 0, or 0.55 if `published`.
        tune_on: Benchmarks on which to choose the threshold instead. Report results on other ones.
        data: A folder to read named benchmarks from, in place of downloading them.
        seed: Seeds the sampling and the random starts.
    """
    wanted: dict[str, Any] = {"quadruplets": quadruplets, "runs": runs, "threshold": threshold}
    settings = replace(
        PUBLISHED if published else IMPROVED, **{name: one for name, one in wanted.items() if one is not None}
    )
    check_integers(quadruplets=(settings.quadruplets, 1), runs=(settings.runs, 1), seed=(seed, 0))
    check_integers(width=(WIDTH if width is None else width, 2))
    if not is_non_negative(settings.threshold) or settings.threshold > 1:
        raise HiernumError(f"threshold must be a share from 0 to 1, such as 0.55, not {threshold!r}.")
    if tune_on is not None and threshold is not None:
        raise HiernumError("Give a threshold or benchmarks to tune it on, not both.")
    if published and weights is not None:
        raise HiernumError("The published correction has no weights. Put the better source first instead.")
    tuning = [] if tune_on is None else read_scored(tune_on, data)
    voters, shares = _voters(as_sources(sources), weights, published)
    vocabulary = (
        default_words(voters, MOST_WORDS) if words is None else spread_sample(read_words(words), MOST_WORDS)
    )
    members = [one for one in voters if isinstance(one, VectorSource)]
    cached: list[Any] = [with_cached_vectors(one, vocabulary) for one in voters]
    parts = {n: _vectors(one, vocabulary) for n, one in enumerate(cached) if isinstance(one, VectorSource)}
    means = np.concatenate([np.nanmean(part, axis=0) for part in parts.values()])
    inputs = np.nan_to_num(np.hstack(list(parts.values())) - means)
    rng = np.random.default_rng(seed)
    pairs = sample_pairs(cached, vocabulary, near=settings.near, far=settings.far, seed=seed)
    if published:
        start = _init_from_first(inputs, means, parts[0].shape[1], width)
        scores = np.array([score_pairs(one, vocabulary, pairs) for one in cached])
        leader = scores[0]
    else:
        whitened = {n: _whiten(part) for n, part in parts.items()}
        if weights is None:
            shares = _default_weights(len(cached), parts)
        start = _init_from_components(
            inputs, [shares[n] ** 0.5 * own for n, (own, _) in whitened.items()], width or WIDTH
        )
        scores = np.array(
            [
                cosines(whitened[n][1], pairs) if n in parts else score_pairs(one, vocabulary, pairs)
                for n, one in enumerate(cached)
            ]
        )
        leader = zscore(scores, shares)
    monotone, antimonotone = _sample_quadruplets(scores, leader, settings.quadruplets, rng)
    trainer = _LayerTrainer(inputs, pairs, settings.margin)

    wins = np.zeros(len(antimonotone), np.int64)
    for _ in tqdm(range(settings.runs), "Correcting", unit="run", disable=None, delay=2):
        found = cosines(unit_rows(trainer.train_from_random(len(start.bias), monotone, rng)(inputs)), pairs)
        wins += found[antimonotone[:, 0]] < found[antimonotone[:, 1]]
    histogram = np.bincount(wins, minlength=settings.runs + 1).tolist()

    def corrected(min_share: float) -> Correction:
        adopted = antimonotone[wins / settings.runs >= min_share]
        both = np.vstack([monotone, adopted])
        layer = trainer.train(start, both, settings.steps, settings.rate, np.random.default_rng(seed))
        if not published:
            layer = trainer.best_interpolation(start, layer, leader)
        source = CorrectedSource(members, means, layer, "quadruplet")
        return Correction(source, vocabulary, len(monotone), histogram, min_share, len(adopted))

    if not tuning:
        return corrected(settings.threshold)
    return max(map(corrected, THRESHOLDS), key=lambda one: mean_spearman(one.source, tuning))


def covered_vectors(source: VectorSource, words: list[str]) -> Vectors:
    """Return the vectors of those words that the source covers."""
    matrix = source.encode(words)
    covered = np.flatnonzero(~np.isnan(matrix[:, 0]))
    return Vectors([words[place] for place in covered], matrix[covered])


def _voters(sources: list[Source], weights: Any, published: bool) -> tuple[list[Source], NDArray]:
    """Return the sources of positive weight and their weights, sorted by name unless `published`."""
    shares = as_weights(weights, len(sources))
    order = list(range(len(sources))) if published else np.argsort([one.name for one in sources]).tolist()
    order = [place for place in order if shares[place]]
    voters = [sources[place] for place in order]
    if len(voters) < 2 or not any(
        isinstance(one, VectorSource) for one in voters[: 1 if published else None]
    ):
        raise HiernumError(
            f"The correction needs two sources, and vectors from {'the first' if published else 'one'}. "
            "An ontology gives vectors as glosses:PATH."
        )
    return voters, shares[order]


def _vectors(source: VectorSource, words: list[str]) -> Array:
    """Return unit vectors, (words, width), with NaN for unknown words. Refuse a source that knows none."""
    vectors = unit_rows(source.encode(words))
    if np.isnan(vectors[:, 0]).all():
        raise HiernumError(f"{source.name} covers none of the words. Leave it out, or give other words.")
    return vectors


def _init_from_first(inputs: Array, means: Array, own: int, width: int | None) -> Layer:
    """Return a layer that copies the first source's `own` dimensions, or their top principal components."""
    weight = np.eye(len(means), own, dtype=np.float32)
    if width is not None and width > own:
        raise HiernumError(f"The published correction is at most as wide as its first source, {own}.")
    if width is not None and width < own:
        weight = weight @ whitening(inputs[:, :own] + means[:own], 0)[:, :width]
    return Layer(weight, means @ weight)


def _whiten(vectors: Array) -> tuple[Array, Array]:
    """Centre and partly whiten (words, width) vectors. Return the whitening matrix and the unit results."""
    centred = vectors - np.nanmean(vectors, axis=0)
    mapping = whitening(np.nan_to_num(centred), WHITENING)
    mapped = centred @ mapping
    return mapping / np.nanmean(np.linalg.norm(mapped, axis=1)).clip(min=1e-6), unit_rows(mapped)


def _default_weights(count: int, parts: dict[int, Array]) -> NDArray:
    """Weight each source by the width of its vectors, since narrow vectors hold less information."""
    widths = {n: min(part.shape[1], FULL_WIDTH) for n, part in parts.items()}
    return np.array([widths[n] / max(widths.values()) if n in widths else VOTER_SHARE for n in range(count)])


def _init_from_components(inputs: Array, mappings: list[Array], width: int) -> Layer:
    """Return a layer that applies each source's mapping, and keeps the top principal components of all."""
    from scipy.linalg import block_diag

    weight = block_diag(*mappings).astype(np.float32)
    weight = weight @ whitening(inputs @ weight, 0)[:, :width]
    weight /= np.linalg.norm(inputs @ weight, axis=1).mean().clip(min=1e-6)
    return Layer(weight, np.zeros(weight.shape[1], np.float32))


def _sample_quadruplets(
    scores: NDArray, leader: NDArray, count: int, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    """Sample up to `count` monotone and as many antimonotone quadruplets.

    `scores` is (sources, pairs) and `leader` is (pairs,). Each result is (quadruplets, 2): the index of the
    pair that the leader scores lower, then that of the higher one.
    """
    count = min(count, len(leader) * (len(leader) - 1) // 2)
    kinds = [np.empty((0, 2), np.int64)] * 2
    for _ in range(_MAX_DRAWS if count else 0):
        drawn = rng.integers(len(leader), size=(max(count, 100), 2))
        lead = leader[drawn[:, 1]] - leader[drawn[:, 0]]
        drawn = np.where(lead[:, None] > 0, drawn, drawn[:, ::-1])[np.abs(lead) > 0]
        opposed = np.any([own[drawn[:, 0]] > own[drawn[:, 1]] for own in scores], axis=0)
        kinds = [
            np.vstack([kinds[0], drawn[~opposed]])[:count],
            np.vstack([kinds[1], drawn[opposed]])[:count],
        ]
        if min(map(len, kinds)) == count:
            break
    if not len(kinds[0]):
        raise HiernumError(
            "The sources agree on no quadruplet. Give more words, or sources that are more alike."
        )
    return kinds[0], kinds[1]


@dataclass(frozen=True, eq=False)
class _LayerTrainer:
    """Trains a layer on the hinge loss. `inputs` is (words, summed widths), and `pairs` is (pairs, 2)."""

    inputs: Array
    pairs: Indices
    margin: float

    def best_interpolation(self, start: Layer, end: Layer, leader: NDArray) -> Layer:
        """Return the weight interpolation of two layers that has the best Spearman with the leader.

        Training on the hinge loss can overshoot that point.
        """
        covered = ~np.isnan(leader)

        def agreement(layer: Layer) -> float:
            return spearman(cosines(unit_rows(layer(self.inputs)), self.pairs[covered]), leader[covered]) or 0

        interpolations = (
            Layer(
                start.weight + share * (end.weight - start.weight),
                start.bias + share * (end.bias - start.bias),
            )
            for share in (0, 0.25, 0.5, 0.75, 1)
        )
        return max(interpolations, key=agreement)

    def train_from_random(self, width: int, quadruplets: Indices, rng: np.random.Generator) -> Layer:
        weight = rng.standard_normal((self.inputs.shape[1], width), np.float32) / np.float32(width**0.5)
        return self.train(
            Layer(weight, np.zeros(width, np.float32)), quadruplets, _STEP_ONE_UPDATES, _STEP_ONE_RATE, rng
        )

    def train(
        self, start: Layer, quadruplets: Indices, steps: int, rate: float, rng: np.random.Generator
    ) -> Layer:
        """Return a copy of `start` trained on (quadruplets, 2) pair indices: one epoch, or more if few."""
        layer = Layer(start.weight.copy(), start.bias.copy())
        size = max(min(len(quadruplets), 2048), len(quadruplets) // steps)
        batches = iter(np.resize(rng.permutation(len(quadruplets)), (steps, size)))

        def gradients() -> list[Array]:
            rows, pairs = np.unique(self.pairs[quadruplets[next(batches)].T], return_inverse=True)
            inputs, places = self.inputs[rows], np.arange(size)
            vectors = layer(inputs)
            gradient = hinge_gradient(vectors, pairs.reshape(-1, 2), places, places + size, self.margin)
            gradient *= 1 - vectors * vectors
            return [inputs.T @ gradient, gradient.sum(axis=0)]

        # A narrow layer has larger weights, which must move further.
        adam([layer.weight, layer.bias], gradients, steps, rate * max(1, FULL_WIDTH / len(layer.bias)) ** 0.5)
        return layer
