"""The steps of `hiernum fuse`: checking its options, fusing, and collecting a report from each step."""

from dataclasses import dataclass, field
from typing import Any

from hiernum.common.checks import check_method
from hiernum.common.files import StrPath
from hiernum.errors import HiernumError
from hiernum.evaluation import as_benchmark, evaluate
from hiernum.fusion.arguments import read_options
from hiernum.fusion.consensus import MAX_COMPARED_PAIRS, compare_methods, vote
from hiernum.fusion.embedding import gnmds
from hiernum.fusion.methods import METHODS
from hiernum.fusion.quadruplets import correct, covered_vectors
from hiernum.fusion.weight_search import search
from hiernum.sources import Source, as_sources
from hiernum.sources.fused import CorrectedSource, shared_objects
from hiernum.sources.loading import short_names
from hiernum.sources.panel import VOTING_METHODS
from hiernum.sources.protocol import spread_sample
from hiernum.sources.saving import check_savable
from hiernum.sources.words import WordSource
from hiernum.vectors import Vectors

ALL_WORDS, MAX_ENCODED_WORDS = 10**9, 50_000
_CORRECTION = ("weights", "words", "width", "published", "quadruplets", "runs", "threshold", "tune_on")
_VOTE = ("weights", "search", "compare", "pairs", "time_limit")
_SCALING = ("words", "width")


@dataclass
class FuseJob:
    """One run of `hiernum fuse`.

    Attributes:
        options: The method's options that the user gave, by their Python names.
        as_vectors: Whether the output is a file of vectors, in which case GNMDS follows a vote.
        reports: What each step found, by the step's name, for the command to print.
    """

    method: str
    options: dict[str, Any]
    benchmarks: list[Any]
    data: StrPath | None
    seed: int
    as_vectors: bool
    columns: Any = None
    column: str | None = None
    reports: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_method(self.method, METHODS)
        self._runs_gnmds = self.as_vectors or self.method == "gnmds"
        allowed = _CORRECTION if self.method == "quadruplet" else _VOTE + _SCALING * self._runs_gnmds
        if unused := self.options.keys() - allowed:
            raise HiernumError(
                f"--{min(unused).replace('_', '-')} does nothing with --method {self.method}"
                f"{' unless --out is a file of vectors' if min(unused) in _SCALING else ''}. Leave it out."
            )
        if "search" in self.options and (not self.benchmarks or self._given_options("weights", "pairs")):
            raise HiernumError(
                "--search takes its weights and pairs from --benchmark. Give that, and not them."
            )
        self.benchmarks = [
            as_benchmark(one, name=name, columns=self.columns, data=self.data)
            for one, name in zip(self.benchmarks, short_names(self.benchmarks), strict=True)
        ]
        self.options = read_options(self.options, self.columns, self.column, self.data)

    def run(self, sources: list[Any], *, to_save: bool) -> Source:
        """Load and fuse the sources. With `to_save`, first refuse a vote's member that cannot be saved."""
        self._sources = as_sources(sources, columns=self.columns, with_pairs=True)
        if to_save and self.method in VOTING_METHODS:
            for one in self._sources:
                check_savable(one)
        if self.method == "quadruplet":
            self.reports["correction"] = found = correct(
                self._sources, data=self.data, seed=self.seed, **self.options
            )
            return found.source
        method = "borda" if self.method == "gnmds" else self.method
        pairs, timing = (
            self.options.get("pairs") or self.benchmarks or None,
            self._given_options("time_limit"),
        )
        if "search" in self.options:
            self.reports["search"] = best = search(
                self._sources, self.benchmarks, method, seed=self.seed, **timing
            )
            source = best.source
        else:
            source = vote(
                self._sources, method, pairs=pairs, data=self.data, **self._given_options("weights"), **timing
            )
        if "compare" in self.options:
            scores = source.panel.scores
            sample = spread_sample(range(scores.shape[1]), MAX_COMPARED_PAIRS)
            self.reports["comparison"] = compare_methods(scores[:, sample], source.panel.weights, **timing)
        if not self._runs_gnmds:
            return source
        self.reports["gnmds"] = scaling = gnmds(
            source, pairs=pairs, data=self.data, seed=self.seed, **self._given_options(*_SCALING)
        )
        return scaling.source

    def vectors(self, source: Source) -> Vectors:
        """Return the word vectors to write for the source that `run` gave."""
        if isinstance(source, WordSource):
            return source.vectors
        assert isinstance(source, CorrectedSource)
        if "words" in self.options:
            return covered_vectors(source, self.options["words"])
        quick = all(isinstance(member, WordSource) for member in source.members)
        return covered_vectors(
            source, shared_objects(self._sources, ALL_WORDS if quick else MAX_ENCODED_WORDS)
        )

    def evaluate(self, source: Source) -> None:
        """Compare the result with its sources, unless a search already gave cross-validated figures.

        Evaluating the search's choice on the pairs that it was chosen on would be optimistic.
        """
        if self.benchmarks and "search" not in self.options:
            self.reports["evaluation"] = evaluate([*self._sources, source], self.benchmarks, seed=self.seed)

    def _given_options(self, *names: str) -> dict[str, Any]:
        return {name: self.options[name] for name in names if name in self.options}
