"""Three aligners against several ways to embed names, as in Gusev and Apanovich's table.

    python benchmarks/aligners.py DATA [--graphs dbp15k-zh-en] [--names characters] [--method rdgcn]

Hits@1 on the test 70% of the links, among those links' entities as is usual, and with every entity a
candidate. RDGCN and MultiKE have the other 30% as seeds; SEU has none. "Names only" ranks by the names that
the aligner was given, and "name view" by those names as the 300 numbers that RDGCN and MultiKE start from.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from alignment_tasks import LABSE, RU, Remembered, read_split

from hiernum import align
from hiernum.alignment import Alignment, sparse
from hiernum.alignment.baselines.embedding_aligner import WIDTH
from hiernum.alignment.run import CHARACTERS, METHODS
from hiernum.common.terminal import format_table
from hiernum.sources import as_source

HEADER = (
    "names",
    "aligner",
    "the reference's entities",
    "every entity",
    "precision",
    "recall",
    "seconds",
    "CPU s",
)


def name_view(found: Alignment, links: list[tuple[str, str]]) -> float:
    rows = np.array([(found.left.rows[a], found.right.rows[b] + len(found.left)) for a, b in links])
    nearest = sparse.nearest_dense(*found.names.embedded(WIDTH)[rows.T], 1)
    return float((nearest[:, 0] == nearest[:, 1]).sum() / len(links))


def table(data: Path, graphs: str, choices: list[list[object]], methods: list[str]) -> list[list[object]]:
    left, right, seeds, test = read_split(data, graphs)
    rows: list[list[object]] = []
    for names in choices:
        title = " + ".join(getattr(one, "name", one) for one in names)
        for method in methods:
            wall, cpu = time.perf_counter(), time.process_time()
            found = align(left, right, names=names, method=method, seeds=None if method == "seu" else seeds)
            seconds = round(time.perf_counter() - wall), round(time.process_time() - cpu)
            scores = found.evaluate(test)
            every, every_names, among, among_names = (row["hits@1"] for row in scores.ranking)
            if method == methods[0]:
                rows.append([title, "names only", among_names, every_names, "", "", "", ""])
                rows.append([title, "name view", name_view(found, test), "", "", "", "", ""])
            rows.append(
                [
                    title,
                    method,
                    among,
                    every,
                    *(scores.matching[3][k] for k in ("precision", "recall")),
                    *seconds,
                ]
            )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--graphs", default=RU)
    parser.add_argument("--names", action="append", help="by default characters, LaBSE, and both")
    parser.add_argument("--method", action="append", choices=METHODS)
    given = parser.parse_args()
    sources = [
        one if one == CHARACTERS else Remembered(as_source(one)) for one in given.names or (CHARACTERS, LABSE)
    ]
    choices = [[source] for source in sources] + [sources] * (len(sources) > 1)
    print(format_table(HEADER, table(given.data, given.graphs, choices, given.method or list(METHODS))))


if __name__ == "__main__":
    main()
