"""Whether `evaluate` gives the published figures for two models, and gensim's for word vectors.

    python benchmarks/agreement.py DATA

DATA holds the named benchmarks' files, MEN as its authors publish it (MEN_dataset_natural_form_full), and
word2vec files in vectors/. The word row is SBERT's in Kolosov 2026, which used MEN's natural form. gensim is
`evaluate_word_pairs` over the whole vocabulary, on every set of word pairs, with and without regard to case.
"""

import argparse
from importlib.metadata import version
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from gensim.models import KeyedVectors

from hiernum import evaluate
from hiernum.cli.output import print_table
from hiernum.evaluation import as_benchmark
from hiernum.sources import as_source

WORD_SETS = "WordSim-353", "MEN", "SimLex-999", "RG-65", "Rare-Words"


def published_rows(data: Path) -> list[tuple[object, ...]]:
    natural = next(data.rglob("MEN_dataset_natural_form_full"))
    published = {
        "all-mpnet-base-v2": {"WordSim-353": 0.744, natural: 0.788, "MEN": "-", "SimLex-999": 0.536},
        "all-MiniLM-L6-v2": {"STS-B": 0.820},
    }
    return [
        (result.source, result.benchmark, result.spearman, figure)
        for model, figures in published.items()
        for result, figure in zip(
            evaluate(f"sentence-transformers/{model}", list(figures), data=data).results,
            figures.values(),
            strict=True,
        )
    ]


def gensim_rows(data: Path, scratch: Path) -> list[tuple[object, ...]]:
    english = [as_benchmark(name, data=data) for name in WORD_SETS]
    russian = list(map(as_benchmark, sorted(data.glob("words/ru/*"))))
    rows = []
    for file, case_sensitive in product(sorted(data.glob("vectors/*")), (False, True)):
        ours, theirs = as_source(file, case_sensitive=case_sensitive), KeyedVectors.load_word2vec_format(file)
        gaps = []
        for one in russian if file.name.startswith("ru") else english:
            lines = map("{}\t{}\t{}\n".format, one.first, one.second, one.scores)
            scratch.write_text("".join(lines), encoding="utf-8")
            pearson, spearman, unknown = theirs.evaluate_word_pairs(
                scratch, restrict_vocab=len(theirs), case_insensitive=not case_sensitive
            )
            own = evaluate(ours, one)
            gaps.append(
                (own.spearman - spearman[0], own.pearson - pearson[0], own.coverage - 1 + unknown / 100)
            )
        greatest = (f"{max(map(abs, column)):.0e}" for column in zip(*gaps, strict=True))
        rows.append((file.name, "kept" if case_sensitive else "ignored", len(gaps), *greatest))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print_table(("model", "benchmark", "Spearman", "published"), published_rows(data))
    print(f"\nGreatest difference from gensim {version('gensim')}")
    with TemporaryDirectory() as folder:
        rows = gensim_rows(data, Path(folder, "pairs.tsv"))
    print_table(("vectors", "case", "benchmarks", "Spearman", "Pearson", "coverage"), rows)


if __name__ == "__main__":
    main()
