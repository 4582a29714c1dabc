"""The speed of voting, against pref_voting and corankco, and at sizes that they do not reach.

    python benchmarks/voting.py DATA [--source SOURCE]...

Five voters give noisy versions of one order. Each time is CPU time on one thread: the best of three for
hiernum, and one run, after compiling, for a peer. A peer starts from ready rankings and hiernum from scores.
Their results are checked to agree. Kemeny's items are random pairs of SimLex-999 and its voters the sources,
by default the English vectors in DATA under two distances. It is timed on five samples of each size.
"""

import argparse
import tracemalloc
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from time import process_time

import numpy as np
from corankco import BordaCount, CopelandMethod, Dataset, ScoringScheme
from pref_voting.profiles import Profile

from hiernum.cli.output import print_table
from hiernum.common.metrics import spearman
from hiernum.evaluation import as_benchmark
from hiernum.fusion import borda, copeland, kemeny_order
from hiernum.sources import as_sources

ITEMS = 3000


def timed(function: Callable, *arguments: object) -> tuple[float, object]:
    start = process_time()
    result = function(*arguments)
    return process_time() - start, result


def election(items: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.normal(size=items) + rng.normal(size=(5, items))


def by_pref_voting(name: str, rankings: list[list[int]]) -> list[float]:
    return list(getattr(Profile(rankings), f"{name}_scores")().values())


def by_corankco(name: str, rankings: list[list[int]]) -> np.ndarray:
    method = BordaCount() if name == "borda" else CopelandMethod()
    votes = Dataset.from_raw_list([[{item} for item in ranking] for ranking in rankings])
    found = method.compute_consensus_rankings(votes, ScoringScheme.get_unifying_scoring_scheme())
    scores = np.empty(len(rankings[0]))
    for place, bucket in enumerate(found.consensus_rankings[0]):
        scores[[item.value for item in bucket]] = -place
    return scores


def against_peers() -> None:
    scores, rows = election(ITEMS), []
    for method in (borda, copeland):
        name, own, times = method.__name__, min(timed(method, scores)[0] for _ in range(3)), []
        for peer in (by_pref_voting, by_corankco):
            peer(name, np.argsort(-election(5)).tolist())
            seconds, result = timed(peer, name, np.argsort(-scores).tolist())
            assert spearman(result, method(scores)) > 1 - 1e-9
            times.append(seconds)
        rows.append((name, f"{1000 * own:.2f} ms", *(f"{t:.2f} s" for t in times), f"{min(times) / own:.0f}"))
    peers = [f"{name} {version(name)}" for name in ("pref_voting", "corankco")]
    print_table((f"{ITEMS:,} items", "hiernum", *peers, "times as fast"), rows)


def at_scale() -> None:
    rows = []
    for method, items in ((borda, 1_000_000), (copeland, 100_000)):
        scores = election(items)
        tracemalloc.start()
        seconds = timed(method, scores)[0]
        rows.append((method.__name__, f"{items:,}", seconds, tracemalloc.get_traced_memory()[1] >> 20))
        tracemalloc.stop()
    print_table(("method", "items", "seconds", "peak MiB"), rows)


def exact_kemeny(sources: list, data: Path) -> None:
    pairs = as_benchmark("SimLex-999", data=data)
    scores, rows = np.array([one.score(pairs.first, pairs.second) for one in sources]), []
    for size in (40, 80, 120):
        samples = [np.random.default_rng(n).choice(scores.shape[1], size, replace=False) for n in range(5)]
        runs = [timed(kemeny_order, scores[:, sample]) for sample in samples]
        rows.append((size, f"{sum(found.exact for _, found in runs)} of 5", max(t for t, _ in runs)))
    print_table((f"Kemeny's items, {len(sources)} voters", "exact", "most seconds"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--source", action="append")
    given = parser.parse_args()
    files = [given.data / "vectors" / name for name in ("en-300d.txt.gz", "glove-6b-50d.txt.gz")]
    sources = (
        as_sources(given.source) if given.source else as_sources(files, distance=["cosine", "manhattan"])
    )
    against_peers()
    at_scale()
    exact_kemeny(sources, given.data)


if __name__ == "__main__":
    main()
