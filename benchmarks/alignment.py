"""Alignment with the defaults: three pairs of DBpedia graphs, OAEI Anatomy, and a large made-up pair.

    python benchmarks/alignment.py DATA [--only graphs|anatomy|large]

No seeds are given. The weights were fitted on 30% of each folder's links, so the other 70% are the test;
the row for all links is there to compare with others' figures. Each pair runs in a process of its own, and
its time covers reading, aligning and writing SSSOM. The peak memory includes the scoring too.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from alignment_tasks import FR, RU, ZH, read_split

from hiernum import align
from hiernum.alignment import Alignment
from hiernum.alignment.io.links import read_links
from hiernum.alignment.sparse import pair_keys
from hiernum.common.terminal import format_table

GRAPH_HEADER = (
    *(
        "graphs",
        "links",
        "Hits@1, the reference's entities",
        "names only",
        "Hits@1, every entity",
        "names only",
    ),
    *("Hits@10", "MRR", "precision", "recall", "below .9: confidence, right", "CPU s", "GB"),
)
LARGE = 150_000
Rows = list[list[object]]


def timed(*inputs: Path) -> tuple[Alignment, int]:
    start = time.process_time()
    with TemporaryDirectory() as scratch:
        (found := align(*inputs)).save(Path(scratch, "matches.tsv"))
    return found, round(time.process_time() - start)


def peak() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f}"


def figures(found: Alignment, links: object) -> list[object]:
    scores = found.evaluate(links)
    every, every_names, among, among_names = scores.ranking
    hits = [row["hits@1"] for row in (among, among_names, every, every_names)]
    return [
        *hits,
        every["hits@10"],
        every["mrr"],
        scores.matching[3]["precision"],
        scores.matching[3]["recall"],
        doubtful(found, links),
    ]


def doubtful(found: Alignment, links: object) -> str:
    """Of the matches below .9 whose left entity has a link: the mean confidence, and the share right."""
    right = read_links(links, found.left, found.right).pairs
    judged = (found.confidences < 0.9) & np.isin(found.pairs[:, 0], right[:, 0])
    hits = np.isin(pair_keys(found.pairs[judged]), pair_keys(right))
    return f"{found.confidences[judged].mean():.2f}, {hits.mean():.2f} of {len(hits)}" if len(hits) else ""


def graphs(data: Path, name: str) -> Rows:
    found, seconds = timed(data / "alignment" / name)
    *_, development, test = read_split(data, name)
    parts = {"test 70%": test, "all": development + test}
    return [[name, part, *figures(found, links), seconds, peak()] for part, links in parts.items()]


def anatomy(data: Path) -> Rows:
    folder = data / "alignment/oaei-anatomy"
    found, seconds = timed(folder / "mouse.owl.gz", folder / "human.owl.gz")
    rows = [list(row.values())[1:] for row in found.evaluate(folder / "reference.rdf").matching[:3]]
    return [[*rows[0], seconds, peak()], *([*row, "", ""] for row in rows[1:])]


def large(_: Path) -> Rows:
    """Names of two or three words from a Zipf vocabulary; five triples an entity, with hubs. Each side lacks
    a tenth of the entities and a fifth of the triples, and the right side misspells a fifth of the words."""
    random, total = np.random.default_rng(0), LARGE * 10 // 9
    syllables = np.array([a + b for a in "bcdfghjklmnprstvwz" for b in "aeiou"])
    words = ["".join(random.choice(syllables, random.integers(2, 5))) for _ in range(100_000)]
    names = [(len(words) * random.random(random.integers(2, 4)) ** 3).astype(int) for _ in range(total)]
    ends = random.integers(total, size=5 * total), (total * random.random(5 * total) ** 3).astype(int)
    triples = np.stack([ends[0], (500 * random.random(5 * total) ** 3).astype(int), ends[1]], axis=1)
    kept = [np.sort(random.permutation(total)[:LARGE]) for _ in range(2)]
    with TemporaryDirectory() as scratch:
        for side, own in enumerate(kept, 1):
            with Path(scratch, f"ent_ids_{side}").open("w") as file:
                for i in own:
                    name = (words[w][: -1 if side == 2 and random.random() < 0.2 else None] for w in names[i])
                    file.write(f"{i}\thttp://example.org/{side}/{i}/resource/{'_'.join(name)}\n")
            inside = np.isin(triples[:, ::2], own).all(axis=1) & (random.random(len(triples)) < 0.8)
            np.savetxt(Path(scratch, f"triples_{side}"), triples[inside], "%d", "\t")
        found, seconds = timed(Path(scratch))
    links = [(str(i), str(i)) for i in np.intersect1d(*kept)[::10]]
    return [[f"{LARGE:,} a side, made up", "a tenth", *figures(found, links), seconds, peak()]]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["graphs", "anatomy", "large"])
    given = parser.parse_args()
    tables = {
        "graphs": (GRAPH_HEADER, [(graphs, given.data, name) for name in (ZH, FR, RU)]),
        "anatomy": (
            ("Anatomy", "matches", "precision", "recall", "F1", "CPU s", "GB"),
            [(anatomy, given.data)],
        ),
        "large": (GRAPH_HEADER, [(large, given.data)]),
    }
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for header, jobs in [tables[given.only]] if given.only else tables.values():
            print(
                format_table(header, [row for job in jobs for row in pool.submit(*job).result()]), flush=True
            )


if __name__ == "__main__":
    main()
