"""What each weight of the channel and the correction does to an untrained model. It chose the defaults.

    python benchmarks/routes.py DATA

These are development tasks, and no other table uses their data:

- news: Spearman on the news part of STS-B's training set, with the bundled ontology;
- titles: MRR of each title of NCBI Disease's training set among the abstracts, with the Disease Ontology;
- synonyms, definitions, lists: MRR on the tasks that `train` holds back, averaged over the Disease Ontology
  and the Human Phenotype Ontology. The tagger does not know the synonyms asked for.
"""

import argparse
import gzip
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from hiernum import Encoder, Ontology, Tagger
from hiernum.cli.output import print_table
from hiernum.encoding import scoring
from hiernum.metrics import mean_reciprocal_rank, spearman
from hiernum.training.examples import Curriculum

WEIGHTS = [(0, 0), (0.4, 0), (0, 0.25), (0.2, 0.12), (0.3, 0.25), (0.4, 0.25), (0.4, 0.5), (0.6, 0.5)]
ROWS = ["base", *(f"channel {a}, correction {b}" for a, b in WEIGHTS), "the defaults, ignoring coverage"]


def column(
    encoder: Encoder, first: list[str], second: list[str], compare: Callable, judge: Callable
) -> np.ndarray:
    """A task's figure for each of ROWS."""
    onto, routes = encoder.ontology, encoder.routes
    found = compare(onto, routes, encoder.parts(first), encoder.parts(second))
    encoder.routes = replace(routes, enrichment=False)
    scores = [compare(onto, routes, encoder.parts(first), encoder.parts(second)).text]
    encoder.routes = routes
    for channel, correction in WEIGHTS:
        weighed = replace(routes, channel_weight=channel, correction_weight=correction)
        scores.append(scoring.score(onto, weighed, found))
    scores.append(scoring.score(onto, routes, found._replace(coverage=np.ones_like(found.coverage))))
    return np.array([judge(one) for one in scores])


def retrieval(encoder: Encoder, queries: list[str], documents: list[str], right: list[int]) -> np.ndarray:
    return column(encoder, queries, documents, scoring.crossed, lambda s: mean_reciprocal_rank(s, right))


def news(data: Path) -> np.ndarray:
    lines = (data / "sentences/stsbenchmark/sts-train.csv").read_text(encoding="utf-8").split("\n")
    rows = [line.split("\t")[4:7] for line in lines if line.startswith("main-news")]
    gold, first, second = map(list, zip(*rows, strict=True))
    scores = np.array(gold, dtype=float)
    return column(Encoder.from_ontology(), first, second, scoring.paired, lambda s: spearman(s, scores))


def titles(data: Path) -> np.ndarray:
    with gzip.open(
        data / "linking/ncbi-disease/NCBItrainset_corpus.txt.gz", "rt", encoding="utf-8"
    ) as stream:
        lines = [line.rstrip("\n").split("|", 2) for line in stream]
    asked, abstracts = (list({f[0]: f[2] for f in lines if f[1:2] == [kind]}.values()) for kind in "ta")
    encoder = Encoder.from_ontology(data / "ontologies/doid.obo.gz")
    return retrieval(encoder, asked, abstracts, list(range(len(asked))))


def held_out(path: Path) -> list[np.ndarray]:
    ontology = Ontology.load(path)
    curriculum = Curriculum(ontology, seed=1)
    encoder = Encoder.from_ontology(Tagger(ontology, ignore=curriculum.withheld_names))
    return [retrieval(encoder, t.queries, t.documents, t.right) for t in curriculum.held_out_tasks()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    own = np.mean([held_out(data / "ontologies" / name) for name in ("doid.obo.gz", "hp.obo.gz")], axis=0)
    table = np.column_stack([news(data), titles(data), *own])
    print_table(
        ("", "news", "titles", "synonyms", "definitions", "lists", "mean"),
        ((name, *row, row.mean()) for name, row in zip(ROWS, table, strict=True)),
    )


if __name__ == "__main__":
    main()
