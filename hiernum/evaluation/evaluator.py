"""`evaluate`: every source on every benchmark."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from hiernum.common.files import StrPath, using_encoding, using_header
from hiernum.errors import HiernumError
from hiernum.evaluation.benchmarks import Benchmark, Retrieval, as_benchmark
from hiernum.evaluation.bootstrap import LEAST_ROWS, Floats, holm, interval, p_value
from hiernum.evaluation.results import Difference, Evaluation, Result
from hiernum.evaluation.tasks import Correlation, Ranking, Rows, Task
from hiernum.sources import as_sources
from hiernum.sources.loading import numbered, several, short_names
from hiernum.text.folding import fold_name

MAX_GROUPS = 100
_REVERSED = "it ranks the pairs in reverse; if either side gives distances, negate them"


def evaluate(
    source: Any,
    benchmark: Any,
    *,
    by: str | int | None = None,
    distance: Any = None,
    case_sensitive: bool = False,
    columns: Any = None,
    header: bool | None = None,
    encoding: str | None = None,
    data: StrPath | None = None,
    seed: int = 0,
) -> Evaluation:
    """Compare one source or a list of them on one benchmark or a list of them.

    Args:
        source: Anything that `hiernum.sources.as_source` takes, or a list of such.
        benchmark: A published benchmark's name, a path or a table, or a list of such.
        by: A further column of the benchmarks. The results are also broken down by its values.
        distance: How to compare vectors, as for `as_source`, or a list of distances to try.
        case_sensitive: Whether word vectors and tables tell "Apple" from "apple".
        columns: The names or positions of a table's two texts and score, if they cannot be told; or an
            ontology's columns, as for `as_source`; or a list with both.
        header: Whether a table's first row is a header, where its names do not show that.
        encoding: The encoding of files that are not UTF-8.
        data: A folder that holds the published benchmarks' files, so that nothing is downloaded.
        seed: The seed of the bootstrap's resamples.

    Raises:
        HiernumError: For bad input, and if there is no figure at all, as when a lone source covers no pair.

    >>> pairs = [("ship", "shop", 1), ("ship", "ships", 9), ("sea", "seaside", 5), ("sea", "boat", 3)]
    >>> round(evaluate(lambda a, b: b.startswith(a), pairs).spearman, 3)
    0.894
    """
    with using_encoding(encoding), using_header(header):
        benchmarks = read_benchmarks(several(benchmark), columns, data)
        groupings = _groupings(benchmarks, by)
        sources = as_sources(
            source, distance=distance, case_sensitive=case_sensitive, columns=columns, with_pairs=True
        )
    evaluation = Evaluation(sources, benchmarks)
    for one, grouping in zip(benchmarks, groupings, strict=True):
        task = Correlation(one) if isinstance(one, Benchmark) else Ranking(one)
        values = {source.name: task.run(source) for source in evaluation.sources}
        evaluation.values.update({(name, one.name): own for name, own in values.items()})
        whole = _Comparison(task, values, task.order, seed)
        evaluation.results.extend(whole.results(one.name, None))
        evaluation.differences.extend(whole.differences(one.name))
        for group, rows in grouping.items():
            part = _Comparison(task, values, task.order[np.isin(task.order, rows)], seed)
            evaluation.groups.extend(part.results(one.name, group))
    if all(result.spearman is None and result.mrr is None for result in evaluation.results):
        raise HiernumError(" ".join(replace(evaluation, groups=[]).notes))
    return evaluation


class _Comparison:
    """Compares sources on some of a task's rows. `values` has each source's output of `Task.run`."""

    def __init__(self, task: Task, values: dict[str, Floats], rows: Rows, seed: int) -> None:
        self._task, self._values, self._rows, self._seed = task, values, rows, seed
        self._counted = {name: task.counted_rows(own, rows) for name, own in values.items()}
        self._reasons = {name: task.why_unscorable(values[name], own) for name, own in self._counted.items()}
        self._scorable = [name for name, reason in self._reasons.items() if not reason]
        self._resamples: dict[bytes, dict[str, Floats]] = {}

    def results(self, benchmark: str, group: str | None) -> list[Result]:
        """Return each source's metrics, interval and coverage."""
        size, shared, results = len(self._rows), self._common(self._scorable), []
        cover_differently = any(len(self._counted[name]) > len(shared) for name in self._scorable)
        for name, values in self._values.items():
            covered, rows = int(np.count_nonzero(~np.isnan(values[self._rows]))), self._counted[name]
            fields: dict[str, Any] = {"note": self._reasons[name]}
            if name in self._scorable:
                fields |= self._task.metrics(values, rows)
                if len(rows) >= LEAST_ROWS:
                    fields["interval"] = interval(self._resampled(name, rows))
                    fields["note"] = _REVERSED if fields["interval"][1] < -0.2 else None
                if cover_differently and not self._task.why_unscorable(values, shared):
                    fields |= {
                        "shared_size": len(shared),
                        "shared_spearman": self._task.main_metric(values, shared),
                    }
            results.append(Result(name, benchmark, group, size, covered, covered / size, **fields))
        return results

    def differences(self, benchmark: str) -> list[Difference]:
        """Run a paired bootstrap test for each two sources, with Holm's adjustment."""
        found = []
        for names in combinations(self._scorable, 2):
            rows, sides = self._common(list(names)), [self._values[name] for name in names]
            if len(rows) >= LEAST_ROWS and not any(self._task.why_unscorable(side, rows) for side in sides):
                gain = self._task.main_metric(sides[1], rows) - self._task.main_metric(sides[0], rows)
                gains = self._resampled(names[1], rows) - self._resampled(names[0], rows)
                p = p_value(gain, gains, len(rows))
                found.append(Difference(benchmark, *names, len(rows), gain, interval(gains), p))
        return [replace(one, p=p) for one, p in zip(found, holm([one.p for one in found]), strict=True)]

    def _common(self, names: list[str]) -> Rows:
        """Return the rows that count for all of these sources."""
        rows = self._rows
        for name in names:
            rows = self._task.counted_rows(self._values[name], rows)
        return rows

    def _resampled(self, name: str, rows: Rows) -> Floats:
        """Return a source's main metric on each resample of the rows, of shape (resamples,)."""
        # Speed trick: the same rows get the same resamples, so all sources that cover them go at once.
        if (key := rows.tobytes()) not in self._resamples:
            names = [
                one
                for one in self._scorable
                if len(self._task.counted_rows(self._values[one], rows)) == len(rows)
            ]
            resampled = self._task.resampled([self._values[one] for one in names], rows, self._seed)
            self._resamples[key] = dict(zip(names, resampled, strict=True))
        return self._resamples[key][name]


def read_benchmarks(given: list[Any], columns: Any, data: StrPath | None) -> list[Benchmark | Retrieval]:
    """Load each benchmark, and give them distinct names."""
    if not given:
        raise HiernumError("Give at least one benchmark: a name such as SimLex-999, or a table of pairs.")
    read = [
        as_benchmark(one, name=name, columns=columns, data=data)
        for one, name in zip(given, short_names(given), strict=True)
    ]
    return [
        replace(one, name=name) for one, name in zip(read, numbered([one.name for one in read]), strict=True)
    ]


def _groupings(benchmarks: list[Benchmark | Retrieval], by: str | int | None) -> list[dict[str, list[int]]]:
    """Group each benchmark's rows by their value in the column `by`. One without it gets no groups."""
    groupings = []
    for benchmark in benchmarks:
        columns = {fold_name(name): cells for name, cells in benchmark.extra.items()}
        groups = defaultdict(list)
        for row, value in enumerate(() if by is None else columns.get(fold_name(str(by)), ())):
            groups[value.strip() or "(empty)"].append(row)
        if len(groups) > MAX_GROUPS:
            raise HiernumError(
                f"The column {by!r} of {benchmark.name} has {len(groups):,} values, and a breakdown takes "
                f"{MAX_GROUPS}. Choose a column of categories."
            )
        groupings.append(dict(sorted(groups.items())))
    if by is not None and not any(groupings):
        names = ", ".join(dict.fromkeys(repr(name) for benchmark in benchmarks for name in benchmark.extra))
        raise HiernumError(
            f"No benchmark has the column {by!r} to group by. Their further columns: {names or 'none'}."
        )
    return groupings
