"""What `evaluate` returns, and its tables."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from hiernum.common.terminal import format_table, printable
from hiernum.errors import HiernumError
from hiernum.evaluation.benchmarks import Benchmark, Retrieval
from hiernum.evaluation.bootstrap import Floats, Interval
from hiernum.evaluation.tasks import HITS
from hiernum.sources import Source

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Result:
    """The metrics of one source on one benchmark, or on one group of its rows.

    Scored pairs give `spearman`, `pearson` and `kendall`, and retrieval gives `mrr` and `hits`. Where there
    is no figure, `note` says why.

    Attributes:
        size, covered: How many pairs or queries there are, and how many of them the source covers.
        interval: The 95% bootstrap interval of Spearman or of MRR.
        shared_size, shared_spearman: For the pairs that all sources cover, if they cover different ones.
    """

    source: str
    benchmark: str
    group: str | None
    size: int
    covered: int
    coverage: float
    spearman: float | None = None
    pearson: float | None = None
    kendall: float | None = None
    mrr: float | None = None
    hits: dict[int, float] | None = None
    interval: Interval | None = None
    shared_size: int | None = None
    shared_spearman: float | None = None
    note: str | None = None


@dataclass(frozen=True)
class Difference:
    """A paired test: Spearman or MRR of `second` less that of `first`, on `size` rows that count for both.

    `p` has Holm's adjustment for the number of comparisons on the benchmark.
    """

    benchmark: str
    first: str
    second: str
    size: int
    difference: float
    interval: Interval
    p: float

    @property
    def better(self) -> str | None:
        """The better source, unless the difference could well be chance."""
        return None if self.p >= SIGNIFICANCE else self.second if self.difference > 0 else self.first


class ResultTable(NamedTuple):
    """One table of an evaluation, ready to print or to put in a report."""

    title: str
    header: list[str]
    rows: list[list[object]]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The results of `evaluate`. `print` shows them as tables.

    `evaluation[source, benchmark]` looks one `Result` up by the two names.
    With one source and one benchmark it also has that result's attributes, such as `spearman`.

    Attributes:
        groups: The results for each value of the column that the breakdown is by.
        values: Each pair's score or each query's rank, keyed by the names of source and benchmark.
    """

    sources: list[Source]
    benchmarks: list[Benchmark | Retrieval]
    results: list[Result] = field(default_factory=list)
    groups: list[Result] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    values: dict[tuple[str, str], Floats] = field(default_factory=dict)

    def __getitem__(self, names: tuple[str, str]) -> Result:
        results = {(result.source, result.benchmark): result for result in self.results}
        if names not in results:
            raise HiernumError(f"There is no result for {names!r}. Give one of {list(results)}.")
        return results[names]

    def __getattr__(self, name: str) -> Any:
        if name not in Result.__dataclass_fields__:
            raise AttributeError(f"An Evaluation has no attribute {name!r}.")
        if len(self.results) > 1:
            raise HiernumError(
                f"There are {len(self.results)} results, each with its own {name}. "
                "Take one from .results, or as evaluation[source, benchmark]."
            )
        return getattr(self.results[0], name)

    @property
    def notes(self) -> list[str]:
        """The results' notes as sentences, such as why a source has no figure."""
        return [
            f"{one.source} on {one.benchmark}{f' ({one.group})' if one.group else ''}: {one.note}."
            for one in self.results + self.groups
            if one.note
        ]

    def tables(self) -> Iterator[ResultTable]:
        """Yield the tables of results, of results by group, and of differences."""
        retrievals = {one.name for one in self.benchmarks if isinstance(one, Retrieval)}
        for suffix, results in (("", self.results), (" by group", self.groups)):
            for title, is_retrieval in (("Correlation", False), ("Retrieval", True)):
                if chosen := [one for one in results if (one.benchmark in retrievals) == is_retrieval]:
                    yield _table(title + suffix, [_cells(one, is_retrieval) for one in chosen])
        if self.differences:
            yield _table("Differences (second less first)", list(map(_difference_cells, self.differences)))

    def as_dict(self) -> dict[str, Any]:
        """Return the results, groups and differences as JSON values."""
        return {
            "results": list(map(asdict, self.results)),
            "groups": list(map(asdict, self.groups)),
            "differences": [asdict(one) | {"better": one.better} for one in self.differences],
        }

    def __repr__(self) -> str:
        tables = [f"{table.title}\n{format_table(table.header, table.rows)}" for table in self.tables()]
        return "\n\n".join(filter(None, [*tables, "\n".join(map(printable, self.notes))]))


def _cells(result: Result, is_retrieval: bool) -> dict[str, object]:
    cells: dict[str, object] = {"benchmark": result.benchmark, "group": result.group, "source": result.source}
    if is_retrieval:
        cells |= {"MRR": result.mrr, "95% interval": _format_interval(result.interval)}
        cells |= {f"Hits@{k}": result.hits and result.hits[k] for k in HITS}
    else:
        cells |= {"Spearman": result.spearman, "95% interval": _format_interval(result.interval)}
        cells |= {"Pearson": result.pearson, "Kendall": result.kendall}
    cells["covered"] = f"{result.covered:,} of {result.size:,}"
    shared = result.shared_spearman is not None and f"{result.shared_spearman:z.3f} on {result.shared_size:,}"
    return cells | {"Spearman where all cover": shared or None}


def _difference_cells(one: Difference) -> dict[str, object]:
    return {
        "benchmark": one.benchmark,
        "first": one.first,
        "second": one.second,
        "rows": f"{one.size:,}",
        "difference": f"{one.difference:+z.3f}",
        "95% interval": _format_interval(one.interval),
        "p": one.p if one.p >= 0.001 else "<0.001",
        "better": one.better or "(too close to tell)",
    }


def _format_interval(interval: Interval | None) -> str | None:
    return interval and f"{interval[0]:z.3f} to {interval[1]:z.3f}"


def _table(title: str, rows: list[dict[str, object]]) -> ResultTable:
    """Make a table, without the columns that are empty throughout."""
    header = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    return ResultTable(
        title, header, [["-" if row[name] is None else row[name] for name in header] for row in rows]
    )
