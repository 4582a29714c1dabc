"""Choosing sources and their weights by greedy ensemble selection, under nested cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.checks import check_integers, check_method
from hiernum.common.files import StrPath
from hiernum.common.metrics import midranks, pearson, spearman
from hiernum.common.terminal import format_table
from hiernum.errors import HiernumError
from hiernum.evaluation import Benchmark, as_benchmark
from hiernum.fusion.consensus import MAX_PANEL_PAIRS, make_panel, make_voted_source, score_table
from hiernum.fusion.kemeny_solver import TIME_LIMIT
from hiernum.sources import Source, as_sources
from hiernum.sources.fused import VotedSource
from hiernum.sources.loading import numbered, several, short_names
from hiernum.sources.panel import POINT_METHODS, VOTING_METHODS, Panel
from hiernum.sources.protocol import spread_sample
from hiernum.sources.votes import orders
from hiernum.text.folding import fold_name

Indices = NDArray[np.int64]

FOLDS = 5
MAX_VOTES = 24
MIN_PAIRS_PER_FOLD = 4


@dataclass(frozen=True, eq=False)
class Search:
    """The result of `search`. Printing it shows a table.

    Every correlation gives a pair that is not covered the median score.

    Attributes:
        source: The fused source, with weights chosen on all the pairs.
        weights: Those weights by the source's name; 0 for one that is left out.
        fold_weights: The weights chosen in each outer fold.
        held_out: Spearman by the benchmark's name, with each pair scored by weights chosen without it.
        alone: Spearman for each source by itself, by the source's name and then the benchmark's.
    """

    source: VotedSource
    weights: dict[str, int]
    fold_weights: list[dict[str, int]]
    held_out: dict[str, float]
    alone: dict[str, dict[str, float]]

    @property
    def mean(self) -> float:
        """Return the mean held-out Spearman over the benchmarks."""
        return fmean(self.held_out.values())

    def as_dict(self) -> dict[str, Any]:
        """Return the weights and the correlations, for JSON."""
        return {
            name: getattr(self, name) for name in ("weights", "fold_weights", "held_out", "mean", "alone")
        }

    def __str__(self) -> str:
        rows: list[Sequence[object]] = [
            (name, self.weights[name], *own.values(), fmean(own.values())) for name, own in self.alone.items()
        ]
        rows.append((f"{self.source.name}, cross-validated", "", *self.held_out.values(), self.mean))
        return format_table(("source", "weight", *self.held_out, "mean"), rows)


def search(
    sources: Any,
    benchmarks: Any,
    method: str = "borda",
    *,
    folds: int = FOLDS,
    data: StrPath | None = None,
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
) -> Search:
    """Choose the sources' weights that maximise the mean Spearman over the benchmarks.

    Greedy forward selection with replacement adds one vote at a time, up to 24, to the source that helps
    most. Inner folds choose the number of votes, and outer folds score the whole procedure.

    Args:
        sources: A list of anything that `as_source` takes.
        benchmarks: One or more names of benchmarks, or tables of scored pairs.
        method: "borda", "zscore", "rrf", "copeland" or "kemeny". The last two take the best weights for
            Borda.
        folds: The number of outer folds, and of inner ones.
        data: A folder to read named benchmarks from, in place of downloading them.
        seed: Seeds the split into folds.
        time_limit: Seconds to spend on proving each Kemeny order optimal.
    """
    check_method(method, VOTING_METHODS)
    check_integers(folds=(folds, 2), seed=(seed, 0))
    tables = read_scored(benchmarks, data)
    given = as_sources(sources)
    loaded = sorted(given, key=lambda one: one.name)
    selector = _WeightSelector(loaded, tables, folds, seed)

    held_out, chosen = np.empty(len(selector.gold)), []
    for train, test in selector.splits(selector.rows):
        chosen.append(weights := selector.choose(method, train))
        panel, _ = make_panel(method, weights[weights > 0], selector.sample(train)[weights > 0], time_limit)
        held_out[test] = panel.standing(selector.scores[weights > 0][:, test])
    weights = selector.choose(method, selector.rows)
    members = [one for one, weight in zip(loaded, weights, strict=True) if weight]
    source = make_voted_source(
        members, method, weights[weights > 0], selector.sample(selector.rows)[weights > 0], time_limit
    )

    def by_source(values: Any) -> dict[str, Any]:
        return {one.name: values[loaded.index(one)] for one in given}

    return Search(
        source,
        by_source(weights.astype(int).tolist()),
        [by_source(own.astype(int).tolist()) for own in chosen],
        selector.correlations(held_out),
        by_source([selector.correlations(own) for own in selector.scores]),
    )


def read_scored(benchmarks: Any, data: StrPath | None) -> list[Benchmark]:
    """Read benchmarks of scored pairs under distinct names. Refuse one whose scores are all equal."""
    given, tables = several(benchmarks), []
    if not given:
        raise HiernumError("A choice needs scored pairs. Give a benchmark's name, or a table of pairs.")
    for table, name in zip(given, short_names(given), strict=True):
        one = as_benchmark(table, name=name, data=data)
        if not isinstance(one, Benchmark) or len(set(one.scores)) < 2:
            raise HiernumError(f"{one.name} has no scores that differ. Give pairs that people have scored.")
        tables.append(one)
    names = numbered([one.name for one in tables])
    return [replace(one, name=name) for one, name in zip(tables, names, strict=True)]


def mean_spearman(source: Source, benchmarks: list[Benchmark]) -> float:
    """Return the source's mean Spearman over the benchmarks."""
    return fmean(_correlation(source.score(one.first, one.second), one.scores) for one in benchmarks)


def _correlation(scores: NDArray, gold: NDArray) -> float:
    """Return Spearman with uncovered pairs at the median, so that skipping hard pairs gains nothing."""
    return spearman(_impute_median(scores), gold) or 0.0


def _impute_median(scores: NDArray) -> NDArray:
    missing = np.isnan(scores)
    return (
        np.where(missing, 0 if missing.all() else np.median(scores[~missing]), scores)
        if missing.any()
        else scores
    )


class _WeightSelector:
    """Chooses weights on subsets of the benchmarks' pooled rows. The folds do not depend on the rows' order.

    Attributes:
        rows: (rows,) the indices of all rows.
        gold: (rows,) the human scores.
        scores: (sources, rows) the sources' scores.
    """

    def __init__(self, sources: list[Source], tables: list[Benchmark], folds: int, seed: int) -> None:
        rows = sorted(
            (tuple(sorted((fold_name(a), fold_name(b)))), one.name, a, b, gold)
            for one in tables
            for a, b, gold in zip(one.first, one.second, one.scores.tolist(), strict=True)
        )
        keys = {key: place for place, key in enumerate(dict.fromkeys(row[0] for row in rows))}
        for one in tables:
            if len(one.scores) < MIN_PAIRS_PER_FOLD * folds or len(keys) < MIN_PAIRS_PER_FOLD * folds:
                raise HiernumError(
                    f"{one.name} has too few pairs: {folds} folds take {MIN_PAIRS_PER_FOLD * folds} "
                    "different ones. Give more pairs, or fewer folds."
                )
        self._folds = folds
        # All occurrences of a pair, in either order and in any benchmark, go into one fold.
        self._shuffled_pair_ids = np.random.default_rng(seed).permutation(len(keys))[
            [keys[row[0]] for row in rows]
        ]
        self._benchmark_masks = {one.name: np.array([row[1] == one.name for row in rows]) for one in tables}
        self.rows, self.gold = np.arange(len(rows)), np.array([row[4] for row in rows])
        self.scores = score_table(sources, [(row[2], row[3]) for row in rows])
        # A source that ranks nothing gets no votes. They change nothing, so would win whenever others hurt.
        voters = np.array(list(map(orders, self.scores)))
        self._single_votes = np.eye(len(sources))[voters | ~voters.any()]

    def splits(self, rows: Indices) -> list[tuple[Indices, Indices]]:
        """Return the training rows and the test rows of each fold."""
        folds = np.unique(self._shuffled_pair_ids[rows], return_inverse=True)[1] % self._folds
        return [(rows[folds != n], rows[folds == n]) for n in range(self._folds)]

    def sample(self, rows: Indices) -> NDArray:
        """Return the scores of evenly spaced rows, as many as a panel holds: (sources, sampled rows)."""
        return self.scores[:, spread_sample(rows.tolist(), MAX_PANEL_PAIRS)]

    def correlations(self, scores: NDArray) -> dict[str, float]:
        return {
            name: _correlation(scores[own], self.gold[own]) for name, own in self._benchmark_masks.items()
        }

    def choose(self, method: str, rows: Indices) -> NDArray[np.float64]:
        """Return whole-number weights, (sources,), chosen on these rows alone."""
        panel = Panel(
            method if method in POINT_METHODS else "borda", np.ones(len(self.scores)), self.sample(rows)
        )
        points = panel.points(self.scores)
        inner = np.zeros(MAX_VOTES)
        for train, test in self.splits(rows):
            inner += self._summed_spearman(self._greedy_path(points, train), self._by_benchmark(points, test))
        best = self._greedy_path(points, rows)[inner.argmax()].astype(np.int64)
        return best / np.gcd.reduce(best)

    def _greedy_path(self, points: NDArray, rows: Indices) -> NDArray:
        """Return the weights after each vote is added, as (MAX_VOTES, sources)."""
        parts, path = self._by_benchmark(points, rows), [np.zeros(len(points))]
        for _ in range(MAX_VOTES):
            candidates = path[-1] + self._single_votes
            path.append(candidates[self._summed_spearman(candidates, parts).argmax()])
        return np.array(path[1:])

    def _by_benchmark(self, points: NDArray, rows: Indices) -> list[tuple[NDArray, NDArray, NDArray]]:
        """Return each benchmark's points and coverage mask, both (sources, rows), and its gold ranks."""
        groups = [own for mask in self._benchmark_masks.values() if len(own := rows[mask[rows]])]
        return [
            (np.nan_to_num(points[:, g]), 1.0 - np.isnan(points[:, g]), midranks(self.gold[g]))
            for g in groups
        ]

    @staticmethod
    def _summed_spearman(candidates: NDArray, parts: list[tuple[NDArray, NDArray, NDArray]]) -> NDArray:
        """Return the sum of the benchmarks' Spearman for each row of (candidates, sources) weights."""
        total = np.zeros(len(candidates))
        for points, given, ranks in parts:
            with np.errstate(invalid="ignore"):
                fused = (candidates @ points / (candidates @ given)).round(12)
            total += [pearson(midranks(_impute_median(own)), ranks) or 0.0 for own in fused]
        return total
