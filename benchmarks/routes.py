"""What each weight of the channel and the correction does to an untrained model. It chose the defaults.

    python benchmarks/routes.py DATA

These are development tasks, and no other table uses their data:

- news: Spearman on the news part of STS-B's training set, with the bundled ontology;
- titles: MRR of each title of NCBI Disease's training set among the abstracts, with the Disease Ontology;
- synonyms, definitions: MRR on the tasks that `train` holds back, whose synonyms the tagger does not know;
- lists: MRR on made-up cases, each listed by two simulated curators.

The last three are averaged over the Disease Ontology and the Human Phenotype Ontology.
"""

import argparse
import gzip
import random
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import numpy as np

from hiernum import Encoder, Ontology, Tagger
from hiernum.cli.output import print_table
from hiernum.common.metrics import mean_reciprocal_rank, spearman
from hiernum.encoding import Routes
from hiernum.ontology import Concept
from hiernum.routes import scoring
from hiernum.training.data.ontology_examples import ExampleSampler

SETTINGS = {
    "enrichment alone": {"channel_weight": 0, "correction_weight": 0},
    "channel 0.15, correction 0.12": {"channel_weight": 0.15, "correction_weight": 0.12},
    "channel 0.3, correction 0.25 (default)": {},
    "channel 0.6, correction 0.5": {"channel_weight": 0.6, "correction_weight": 0.5},
}
ROWS = ["base", *SETTINGS, "default, with best-pair", "default, ignoring coverage"]
CASES, FAMILIES = 400, 50


def column(
    encoder: Encoder, first: list[str], second: list[str], compare: Callable, judge: Callable
) -> np.ndarray:
    """A task's figure for each of ROWS."""
    onto, routes, best_pair = encoder.ontology, encoder.routes, Routes(measure="best-pair")
    encoder.routes = Routes.of("off")
    base = compare(onto, encoder.routes, encoder.parts(first), encoder.parts(second)).text
    encoder.routes = routes
    sides = encoder.parts(first), encoder.parts(second)
    found = compare(onto, routes, *sides)
    scores = [
        base,
        *(scoring.score(onto, Routes(**settings), found) for settings in SETTINGS.values()),
        scoring.score(onto, best_pair, compare(onto, best_pair, *sides)),
        scoring.score(onto, routes, found._replace(coverage=np.ones_like(found.coverage))),
    ]
    return np.array([judge(one) for one in scores])


def curated_lists(ontology: Ontology) -> tuple[list[str], list[str]]:
    """Cases come in families, much-named concepts recur, and each curator sees a part, inexactly."""
    rng, sampler = random.Random(5), ExampleSampler(ontology, seed=5)
    concepts = sorted(
        ontology.values(),
        key=lambda c: -(1 + len(c.synonyms)) * (1 + bool(c.children)) * rng.lognormvariate(0, 1),
    )
    zipf = list(accumulate(1 / (rank + 20) for rank in range(len(concepts))))

    def popular(count: int) -> list[Concept]:
        return rng.choices(concepts, cum_weights=zipf, k=count)

    def near(concept: Concept, steps: int) -> Concept:
        return near(sampler.relative(concept), steps - 1) if steps else concept

    def seen(case: list[Concept], count: int) -> dict[Concept, None]:
        return dict.fromkeys(
            near(concept, rng.choice([0, 0, 0, 1, 1, 2, 3])) if rng.random() < 0.7 else popular(1)[0]
            for concept in rng.sample(case, count)
        )

    families, queries, documents = [popular(12) for _ in range(FAMILIES)], [], []
    for family in rng.choices(families, k=CASES):
        case = rng.sample(family, 6) + popular(12)
        case += [near(rng.choice(family), rng.randint(1, 3)) for _ in range(10)]
        queries.append("; ".join(rng.choice([c.label, *c.synonyms]) for c in seen(case, rng.randint(5, 8))))
        documents.append("; ".join(c.label for c in seen(case, rng.randint(6, 16))))
    return queries, documents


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
    sampler = ExampleSampler(ontology, seed=1)
    encoder = Encoder.from_ontology(Tagger(ontology, ignore=sampler.withheld_names))
    named = [retrieval(encoder, task.first, task.second, task.right) for task in sampler.splits().test[:2]]
    return [*named, retrieval(encoder, *curated_lists(ontology), list(range(CASES)))]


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
