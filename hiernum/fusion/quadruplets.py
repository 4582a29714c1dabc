"""The two-step quadruplet correction of Kolosov and Maysuradze: one layer over several sources' vectors.

A quadruplet is two pairs of words. It is *monotone* if no two sources order the pairs differently, and
otherwise *antimonotone*. The *leader* is the paper's better source, whose side an antimonotone one may take.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from hiernum.common.arrays import unit_rows, whitening
from hiernum.common.checks import check_whole, is_number
from hiernum.common.files import StrPath
from hiernum.common.metrics import spearman
from hiernum.common.terminal import format_table
from hiernum.errors import HiernumError
from hiernum.fusion.descent import Array, Indices, cosines, descend, hinge_gradient
from hiernum.fusion.items import own_words, read_words, remembering, sample_pairs, score_pairs
from hiernum.fusion.voting import zscore
from hiernum.fusion.weight_search import quality, read_scored
from hiernum.sources import Source, VectorSource, as_sources
from hiernum.sources.fused import CorrectedSource, Layer
from hiernum.sources.protocol import spread_sample
from hiernum.sources.votes import as_weights
from hiernum.vectors import Vectors

logger = logging.getLogger(__name__)

MOST_WORDS = 10_000
THRESHOLDS = (0.0, 0.25, 0.55, 0.75, 1.0)
_FIRST_STEPS, _FIRST_RATE = 40, 0.01
_DRAWS = 20
_BAR = 40


@dataclass(frozen=True)
class Setting:
    """`near` and `far` are each word's partners. `steps` and `rate` are those of the second step."""

    quadruplets: int
    runs: int
    threshold: float
    near: int
    far: int
    margin: float
    steps: int
    rate: float


PUBLISHED = Setting(100_000, 100, 0.55, near=0, far=40, margin=0.05, steps=100, rate=0.001)
# The threshold, the rate and the whitening were chosen on RG-65 and Rare Words.
IMPROVED = Setting(1_000_000, 4, 0.0, near=24, far=6, margin=0.05, steps=100, rate=0.0005)
WHITENING = 0.5
FULL_WIDTH, VOTER_SHARE = 300, 0.3
WIDTH = 512


@dataclass(frozen=True, eq=False)
class Correction:
    """The corrected source, and how it came about.

    Attributes:
        words: Those that the quadruplets were made of. The source gives vectors for others too.
        histogram: Entry k counts the antimonotone quadruplets that k of the runs settled for the leader.
        adopted: How many of those reached the threshold, and so joined the `monotone` ones.
    """

    source: CorrectedSource
    words: list[str]
    monotone: int
    histogram: list[int]
    threshold: float
    adopted: int

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("monotone", "histogram", "threshold", "adopted")}

    def __str__(self) -> str:
        runs = np.arange(len(self.histogram))
        bins = np.array_split(runs, min(len(runs), 11))
        counts = [sum(self.histogram[run] for run in own) for own in bins]
        rows = [
            (
                f"{own[0]}-{own[-1]}" if len(own) > 1 else own[0],
                f"{count:,}",
                "#" * round(_BAR * count / max(*counts, 1)),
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
    """Train a layer over the sources that have vectors. The others, such as an ontology, only vote.

    Args:
        published: Follow the paper: quadruplets of random words, and the first source as the leader and the
            start. Otherwise the words are mostly neighbours, the leader is the sum of the standardised scores
            by `weights`, and the start is the principal components of all the vectors.
        words: What quadruplets are made of, up to 10,000 of them. By default, the sources' commonest.
        quadruplets: How many of each kind.
        threshold: The share of the `runs` that must side with the leader.
        tune_on: Benchmarks by which to choose the threshold. Report figures on other ones.
    """
    wanted: dict[str, Any] = {"quadruplets": quadruplets, "runs": runs, "threshold": threshold}
    setting = replace(
        PUBLISHED if published else IMPROVED, **{name: one for name, one in wanted.items() if one is not None}
    )
    check_whole(quadruplets=(setting.quadruplets, 1), runs=(setting.runs, 1), seed=(seed, 0))
    check_whole(width=(WIDTH if width is None else width, 2))
    if not is_number(setting.threshold) or setting.threshold > 1:
        raise HiernumError(f"threshold must be a share from 0 to 1, such as 0.55, not {threshold!r}.")
    if tune_on is not None and threshold is not None:
        raise HiernumError("Give a threshold or benchmarks to tune it on, not both.")
    if published and weights is not None:
        raise HiernumError("The published correction has no weights. Put the better source first instead.")
    tuning = [] if tune_on is None else read_scored(tune_on, data)
    voters, shares = _voters(as_sources(sources), weights, published)
    vocabulary = (
        own_words(voters, MOST_WORDS) if words is None else spread_sample(read_words(words), MOST_WORDS)
    )
    members = [one for one in voters if isinstance(one, VectorSource)]
    known: list[Any] = [remembering(one, vocabulary) for one in voters]
    parts = {n: _vectors(one, vocabulary) for n, one in enumerate(known) if isinstance(one, VectorSource)}
    means = np.concatenate([np.nanmean(part, axis=0) for part in parts.values()])
    inputs = np.nan_to_num(np.hstack(list(parts.values())) - means)
    rng = np.random.default_rng(seed)
    pairs = sample_pairs(known, vocabulary, near=setting.near, far=setting.far, seed=seed)
    if published:
        start = _as_first(inputs, means, parts[0].shape[1], width)
        scores = np.array([score_pairs(one, vocabulary, pairs) for one in known])
        leader = scores[0]
    else:
        evened = {n: _evened(part) for n, part in parts.items()}
        if weights is None:
            shares = _usual_shares(len(known), parts)
        start = _as_components(
            inputs, [shares[n] ** 0.5 * own for n, (own, _) in evened.items()], width or WIDTH
        )
        scores = np.array(
            [
                cosines(evened[n][1], pairs) if n in parts else score_pairs(one, vocabulary, pairs)
                for n, one in enumerate(known)
            ]
        )
        leader = zscore(scores, shares)
    monotone, contested = _draw(scores, leader, setting.quadruplets, rng)
    trainer = _Trainer(inputs, pairs, setting.margin)

    wins = np.zeros(len(contested), np.int64)
    for _ in tqdm(range(setting.runs), "Correcting", unit="run", disable=None, delay=2):
        found = cosines(unit_rows(trainer.from_chance(len(start.bias), monotone, rng)(inputs)), pairs)
        wins += found[contested[:, 0]] < found[contested[:, 1]]
    histogram = np.bincount(wins, minlength=setting.runs + 1).tolist()

    def corrected(least: float) -> Correction:
        adopted = contested[wins / setting.runs >= least]
        both = np.vstack([monotone, adopted])
        layer = trainer.train(start, both, setting.steps, setting.rate, np.random.default_rng(seed))
        if not published:
            layer = trainer.best_between(start, layer, leader)
        source = CorrectedSource(members, means, layer, "quadruplet")
        return Correction(source, vocabulary, len(monotone), histogram, least, len(adopted))

    if not tuning:
        return corrected(setting.threshold)
    return max(map(corrected, THRESHOLDS), key=lambda one: quality(one.source, tuning))


def vectors_of(source: VectorSource, words: list[str]) -> Vectors:
    """Those of the words that the source covers."""
    matrix = source.encode(words)
    covered = np.flatnonzero(~np.isnan(matrix[:, 0]))
    return Vectors([words[place] for place in covered], matrix[covered])


def _voters(sources: list[Source], weights: Any, published: bool) -> tuple[list[Source], NDArray]:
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
    vectors = unit_rows(source.encode(words))
    if np.isnan(vectors[:, 0]).all():
        raise HiernumError(f"{source.name} covers none of the words. Leave it out, or give other words.")
    return vectors


def _as_first(inputs: Array, means: Array, own: int, width: int | None) -> Layer:
    """The first source's vectors, or their principal components if they are to be narrower."""
    weight = np.eye(len(means), own, dtype=np.float32)
    if width is not None and width > own:
        raise HiernumError(f"The published correction is at most as wide as its first source, {own}.")
    if width is not None and width < own:
        weight = weight @ whitening(inputs[:, :own] + means[:own], 0)[:, :width]
    return Layer(weight, means @ weight)


def _evened(vectors: Array) -> tuple[Array, Array]:
    """The map that lessens what all of a source's words share, and the unit vectors that it gives them."""
    centred = vectors - np.nanmean(vectors, axis=0)
    mapping = whitening(np.nan_to_num(centred), WHITENING)
    mapped = centred @ mapping
    return mapping / np.nanmean(np.linalg.norm(mapped, axis=1)).clip(min=1e-6), unit_rows(mapped)


def _usual_shares(count: int, parts: dict[int, Array]) -> NDArray:
    """Narrow vectors hold less, and so count for less."""
    widths = {n: min(part.shape[1], FULL_WIDTH) for n, part in parts.items()}
    return np.array([widths[n] / max(widths.values()) if n in widths else VOTER_SHARE for n in range(count)])


def _as_components(inputs: Array, mappings: list[Array], width: int) -> Layer:
    from scipy.linalg import block_diag

    weight = block_diag(*mappings).astype(np.float32)
    weight = weight @ whitening(inputs @ weight, 0)[:, :width]
    weight /= np.linalg.norm(inputs @ weight, axis=1).mean().clip(min=1e-6)
    return Layer(weight, np.zeros(weight.shape[1], np.float32))


def _draw(scores: NDArray, leader: NDArray, count: int, rng: np.random.Generator) -> tuple[Indices, Indices]:
    """Up to `count` monotone and antimonotone quadruplets, as the leader's lower pair and its higher."""
    count = min(count, len(leader) * (len(leader) - 1) // 2)
    kinds = [np.empty((0, 2), np.int64)] * 2
    for _ in range(_DRAWS if count else 0):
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
class _Trainer:
    inputs: Array
    pairs: Indices
    margin: float

    def best_between(self, start: Layer, end: Layer, leader: NDArray) -> Layer:
        """The layer on the way that orders the pairs most as the leader does: the loss can overshoot that."""
        covered = ~np.isnan(leader)

        def agreement(layer: Layer) -> float:
            return spearman(cosines(unit_rows(layer(self.inputs)), self.pairs[covered]), leader[covered]) or 0

        way = (
            Layer(
                start.weight + share * (end.weight - start.weight),
                start.bias + share * (end.bias - start.bias),
            )
            for share in (0, 0.25, 0.5, 0.75, 1)
        )
        return max(way, key=agreement)

    def from_chance(self, width: int, quadruplets: Indices, rng: np.random.Generator) -> Layer:
        weight = rng.standard_normal((self.inputs.shape[1], width), np.float32) / np.float32(width**0.5)
        return self.train(
            Layer(weight, np.zeros(width, np.float32)), quadruplets, _FIRST_STEPS, _FIRST_RATE, rng
        )

    def train(
        self, start: Layer, quadruplets: Indices, steps: int, rate: float, rng: np.random.Generator
    ) -> Layer:
        """One pass over the quadruplets, or several if they are few."""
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
        descend(
            [layer.weight, layer.bias], gradients, steps, rate * max(1, FULL_WIDTH / len(layer.bias)) ** 0.5
        )
        return layer
