"""Choosing sources and their weights on some pairs, and scoring the choice on others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.checks import check_method, check_whole
from hiernum.common.files import StrPath
from hiernum.common.metrics import midranks, pearson, spearman
from hiernum.common.terminal import format_table
from hiernum.errors import HiernumError
from hiernum.evaluation import Benchmark, as_benchmark
from hiernum.fusion.consensus import MOST_PANEL_PAIRS, make_panel, voted, votes_on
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
MOST_VOTES = 24
LEAST_PAIRS_A_FOLD = 4


@dataclass(frozen=True, eq=False)
class Search:
    """The choice made on all the pairs, and what choosing in that way scores on pairs that it has not seen.

    Attributes:
        weights: By the source's name; 0 for one that is left out. `fold_weights` has each fold's own.
        held_out: Spearman by the benchmark's name, each pair scored by the fold that was chosen without it.
        alone: The same for each source by itself. Here and there, a pair not covered stands in the middle.
    """

    source: VotedSource
    weights: dict[str, int]
    fold_weights: list[dict[str, int]]
    held_out: dict[str, float]
    alone: dict[str, dict[str, float]]

    @property
    def mean(self) -> float:
        return fmean(self.held_out.values())

    def as_dict(self) -> dict[str, Any]:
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
    """One set of weights for all the benchmarks, by their mean Spearman, under nested cross-validation.

    Votes are handed out one at a time, each to the source that helps most. Inner folds say when to stop, and
    outer folds score the whole procedure. Copeland and Kemeny take the weights that are best for Borda.
    """
    check_method(method, VOTING_METHODS)
    check_whole(folds=(folds, 2), seed=(seed, 0))
    tables = read_scored(benchmarks, data)
    given = as_sources(sources)
    loaded = sorted(given, key=lambda one: one.name)
    judge = _Judge(loaded, tables, folds, seed)

    held_out, chosen = np.empty(len(judge.gold)), []
    for seen, unseen in judge.splits(judge.rows):
        chosen.append(weights := judge.choose(method, seen))
        panel, _ = make_panel(method, weights[weights > 0], judge.sample(seen)[weights > 0], time_limit)
        held_out[unseen] = panel.standing(judge.scores[weights > 0][:, unseen])
    weights = judge.choose(method, judge.rows)
    members = [one for one, weight in zip(loaded, weights, strict=True) if weight]
    source = voted(members, method, weights[weights > 0], judge.sample(judge.rows)[weights > 0], time_limit)

    def by_source(values: Any) -> dict[str, Any]:
        return {one.name: values[loaded.index(one)] for one in given}

    return Search(
        source,
        by_source(weights.astype(int).tolist()),
        [by_source(own.astype(int).tolist()) for own in chosen],
        judge.figures(held_out),
        by_source([judge.figures(own) for own in judge.scores]),
    )


def read_scored(benchmarks: Any, data: StrPath | None) -> list[Benchmark]:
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


def quality(source: Source, benchmarks: list[Benchmark]) -> float:
    return fmean(_correlation(source.score(one.first, one.second), one.scores) for one in benchmarks)


def _correlation(scores: NDArray, gold: NDArray) -> float:
    """A pair that is not covered stands in the middle, so that nothing is gained by leaving hard ones out."""
    return spearman(_filled(scores), gold) or 0.0


def _filled(scores: NDArray) -> NDArray:
    missing = np.isnan(scores)
    return (
        np.where(missing, 0 if missing.all() else np.median(scores[~missing]), scores)
        if missing.any()
        else scores
    )


class _Judge:
    """All the benchmarks' rows, in an order that the seed alone decides."""

    def __init__(self, sources: list[Source], tables: list[Benchmark], folds: int, seed: int) -> None:
        rows = sorted(
            (tuple(sorted((fold_name(a), fold_name(b)))), one.name, a, b, gold)
            for one in tables
            for a, b, gold in zip(one.first, one.second, one.scores.tolist(), strict=True)
        )
        keys = {key: place for place, key in enumerate(dict.fromkeys(row[0] for row in rows))}
        for one in tables:
            if len(one.scores) < LEAST_PAIRS_A_FOLD * folds or len(keys) < LEAST_PAIRS_A_FOLD * folds:
                raise HiernumError(
                    f"{one.name} has too few pairs: {folds} folds take {LEAST_PAIRS_A_FOLD * folds} "
                    "different ones. Give more pairs, or fewer folds."
                )
        self._folds = folds
        # A pair stays in one fold, whichever way round and wherever it comes again.
        self._lots = np.random.default_rng(seed).permutation(len(keys))[[keys[row[0]] for row in rows]]
        self._within = {one.name: np.array([row[1] == one.name for row in rows]) for one in tables}
        self.rows, self.gold = np.arange(len(rows)), np.array([row[4] for row in rows])
        self.scores = votes_on(sources, [(row[2], row[3]) for row in rows])
        # A vote for a source that orders nothing costs nothing, and so would win wherever the others do harm.
        voters = np.array(list(map(orders, self.scores)))
        self._single_votes = np.eye(len(sources))[voters | ~voters.any()]

    def splits(self, rows: Indices) -> list[tuple[Indices, Indices]]:
        folds = np.unique(self._lots[rows], return_inverse=True)[1] % self._folds
        return [(rows[folds != n], rows[folds == n]) for n in range(self._folds)]

    def sample(self, rows: Indices) -> NDArray:
        return self.scores[:, spread_sample(rows.tolist(), MOST_PANEL_PAIRS)]

    def figures(self, scores: NDArray) -> dict[str, float]:
        return {name: _correlation(scores[own], self.gold[own]) for name, own in self._within.items()}

    def choose(self, method: str, rows: Indices) -> NDArray[np.float64]:
        panel = Panel(
            method if method in POINT_METHODS else "borda", np.ones(len(self.scores)), self.sample(rows)
        )
        points = panel.points(self.scores)
        inner = np.zeros(MOST_VOTES)
        for seen, unseen in self.splits(rows):
            inner += self._qualities(self._path(points, seen), self._parts(points, unseen))
        best = self._path(points, rows)[inner.argmax()].astype(np.int64)
        return best / np.gcd.reduce(best)

    def _path(self, points: NDArray, rows: Indices) -> NDArray:
        """(MOST_VOTES, voters): the weights after each vote is handed out."""
        parts, path = self._parts(points, rows), [np.zeros(len(points))]
        for _ in range(MOST_VOTES):
            candidates = path[-1] + self._single_votes
            path.append(candidates[self._qualities(candidates, parts).argmax()])
        return np.array(path[1:])

    def _parts(self, points: NDArray, rows: Indices) -> list[tuple[NDArray, NDArray, NDArray]]:
        """For each benchmark: the points, which of them are given, and people's ranks."""
        groups = [own for within in self._within.values() if len(own := rows[within[rows]])]
        return [
            (np.nan_to_num(points[:, g]), 1.0 - np.isnan(points[:, g]), midranks(self.gold[g]))
            for g in groups
        ]

    @staticmethod
    def _qualities(candidates: NDArray, parts: list[tuple[NDArray, NDArray, NDArray]]) -> NDArray:
        total = np.zeros(len(candidates))
        for points, given, ranks in parts:
            with np.errstate(invalid="ignore"):
                fused = (candidates @ points / (candidates @ given)).round(12)
            total += [pearson(midranks(_filled(own)), ranks) or 0.0 for own in fused]
        return total
