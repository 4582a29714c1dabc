"""Fusion on WordSim-353, MEN and SimLex-999: the vote, GNMDS, the correction, and a taught MiniLM.

    python benchmarks/fusion.py DATA --wordnet FOLDER --spacy FOLDER [--part PART]...

--spacy is the folder of spaCy's en_core_web_lg. Figures are Spearman over all of a benchmark's pairs, with a
pair that is not covered in the middle. Times are CPU times. Defaults were developed on RG-65 and Rare Words.

vote        Nested cross-validation, with one set of weights for the three benchmarks, and with one for each.
gnmds       The share of comparisons kept: of the fitted pairs, and of 100,000 random pairs of the same words.
correction  No benchmark is read. Concatenation joins the unit vectors. "Start" is the layer before training.
paper       The correction as published.
teacher     The teacher's weights are chosen on RG-65 and Rare Words. No word of the three benchmarks is
            taught or, more strictly, no word that shares a stem with a word of any of the five. No example
            comes from the ontology.

The models' vectors of single words, and the taught models, are kept in --models and not made again.
"""

from dataclasses import replace
from functools import cached_property
from statistics import fmean
from time import process_time
from unittest.mock import patch

import numpy as np
from diseases import arguments
from spacy.vocab import Vocab
from Stemmer import Stemmer

from hiernum import Ontology, fuse, train
from hiernum.cli.output import print_table
from hiernum.common.arrays import unit_rows
from hiernum.fusion import compare_methods, correct, disagreement, gnmds, quadruplets, search
from hiernum.fusion.weight_search import mean_spearman, read_scored
from hiernum.sources import Source, as_source
from hiernum.sources.fused import shared_objects
from hiernum.sources.glosses import gloss_vectors
from hiernum.sources.protocol import spread_sample
from hiernum.vectors import Vectors, read_vectors

MODELS = "all-MiniLM-L6-v2", "all-mpnet-base-v2", "paraphrase-mpnet-base-v2"
WORDS = 22_000


class Bench:
    def __init__(self) -> None:
        parser = arguments(__doc__)
        parser.add_argument("--wordnet", required=True)
        parser.add_argument("--spacy", required=True)
        parser.add_argument("--part", action="append")
        self.given = given = parser.parse_args()
        self.tests = read_scored(["WordSim-353", "MEN", "SimLex-999"], given.data)
        self.dev = read_scored(["RG-65", "Rare-Words"], given.data)
        self.asked = sorted({word for one in self.tests + self.dev for word in one.first + one.second})
        files = (given.data / f"vectors/{name}.txt.gz" for name in ("en-300d", "glove-6b-50d"))
        self.small = [as_source(file).named(file.name.partition(".")[0]) for file in files]

    @cached_property
    def sources(self) -> dict[str, Source]:
        vocab = Vocab().from_disk(f"{self.given.spacy}/vocab")
        rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items() if key in vocab.strings}
        words = [word for word in rows if word.islower() and word.isascii()]
        spacy = as_source(Vectors(words, vocab.vectors.data[[rows[word] for word in words]]))
        wordnet = as_source(Ontology.load(self.given.wordnet))
        glosses = as_source(gloss_vectors(wordnet.ontology))
        own = (
            word for word in glosses.vectors if word.isalpha() and wordnet.knows(word) and spacy.knows(word)
        )
        self.words = list(dict.fromkeys([*filter(str.isalpha, self.small[0].vectors), *own]))[:WORDS]
        found = {name: self.model(name) for name in MODELS} | {
            "en_core_web_lg": spacy,
            "WordNet paths": wordnet,
            "WordNet glosses": glosses,
            "WordNet glosses + lg": as_source(gloss_vectors(wordnet.ontology, spacy)),
        }
        return {name: source.named(name) for name, source in found.items()}

    def model(self, name: str) -> Source:
        file, words = self.given.models / f"{name}.npz", list(dict.fromkeys(self.words + self.asked))
        known = dict(read_vectors(file)) if file.exists() else {}
        if new := [word for word in words if word not in known]:
            known |= zip(new, as_source(f"sentence-transformers/{name}").encode(new), strict=True)
            file.parent.mkdir(parents=True, exist_ok=True)
            np.savez(file, words=np.array(list(known)), vectors=np.array(list(known.values())))
        return as_source({word: known[word] for word in words})

    def row(self, name: str, source: Source) -> tuple:
        return _row(name, [mean_spearman(source, [one]) for one in self.tests])

    def table(self, title: str, rows: list[tuple]) -> None:
        print_table((title, *(one.name for one in self.tests), "mean"), rows)
        print(flush=True)

    def vote(self) -> None:
        sources = list(self.sources.values())
        rows = [self.row(one.name, one) for one in sources]
        rows.append(self.row("zscore, equal weights", fuse(sources, "zscore", pairs=self.tests)))
        for method in ("borda", "copeland", "kemeny", "rrf", "zscore"):
            found = search(sources, self.tests, method)
            rows.append(_row(f"{method}, searched", list(found.held_out.values())))
        rows.append(
            _row("zscore, searched for each", [search(sources, one, "zscore").mean for one in self.tests])
        )
        fewer = search([one for one in sources if one.name != MODELS[2]], self.tests, "zscore")
        rows.append(_row(f"zscore, searched, without {MODELS[2]}", list(fewer.held_out.values())))
        self.table("vote", rows)
        panel = found.source.panel
        print(found.weights)
        print(
            compare_methods(panel.scores[:, spread_sample(range(panel.scores.shape[1]), 1500)], panel.weights)
        )

    def gnmds(self) -> None:
        consensus, rows = fuse(list(self.sources.values()), pairs=self.tests), []
        for width in (50, 300):
            start = process_time()
            found = gnmds(consensus, width=width, pairs=self.tests)
            seconds, words = process_time() - start, found.source.vectors.words
            drawn = np.random.default_rng(1).choice(words, (2, 100_000)).tolist()
            asked = [
                [word for one in self.tests for word in getattr(one, side)] for side in ("first", "second")
            ]
            kept = [
                1 - disagreement(consensus.score(*sides), found.source.score(*sides))
                for sides in (asked, drawn)
            ]
            rows.append((width, len(words), found.pairs, found.kept, *kept, seconds))
        print_table(
            ("width", "words", "pairs", "kept", "of the benchmarks'", "of random pairs", "seconds"), rows
        )

    def correction(self) -> None:
        mixed = [
            self.sources[name] for name in (MODELS[1], "en_core_web_lg", "WordNet glosses", "WordNet paths")
        ]
        for sources in (self.small, mixed[:2], mixed):
            members = [one for one in sources if hasattr(one, "encode")]
            joined = np.nan_to_num(np.hstack([unit_rows(one.encode(self.asked)) for one in members]))
            rows = [self.row(one.name, one) for one in sources]
            rows.append(self.row("concatenation", as_source(Vectors(self.asked, joined))))
            words = shared_objects(sources, quadruplets.MOST_WORDS)
            with patch.object(quadruplets, "IMPROVED", replace(quadruplets.IMPROVED, steps=1, rate=0)):
                rows.append(self.row("start", correct(sources, words=words, quadruplets=100, runs=1).source))
            start = process_time()
            found = correct(sources, words=words)
            self.table(
                f"correction, {process_time() - start:.0f} s", [*rows, self.row("corrected", found.source)]
            )

    def paper(self) -> None:
        start = process_time()
        found = correct(self.small, published=True)
        rows = [self.row(one.name, one) for one in (*self.small, found.source)]
        self.table(f"as published, {process_time() - start:.0f} s", rows)
        print(found)

    def teacher(self) -> None:
        teacher = search(list(self.sources.values()), self.dev, "zscore").source
        stem = Stemmer("english").stemWord
        tested = {word.lower() for one in self.tests for word in one.first + one.second}
        stems = {stem(word.lower()) for word in self.asked}
        courses = {
            "other words": [word for word in self.words if word.lower() not in tested],
            "words of other stems": [word for word in self.words if stem(word.lower()) not in stems],
        }
        rows = [self.row("MiniLM", self.sources[MODELS[0]]), self.row("the teacher", teacher)]
        wordnet = self.sources["WordNet paths"].ontology
        for name, words in courses.items():
            folder = self.given.models / f"taught-{name.split()[-1]}"
            pupil = train(wordnet, teacher=teacher, text=words, output_dir=folder, resume=True)
            rows.append(self.row(f"taught on {len(words):,} {name}", as_source(pupil)))
            pupil.routes = replace(pupil.routes, channel_weight=0, correction_weight=0)
            rows.append(self.row("  its text vector alone", as_source(pupil)))
        self.table("teacher", rows)
        shares = [(row[-1] - rows[0][-1]) / (rows[1][-1] - rows[0][-1]) for row in rows[2:]]
        print("Of the teacher's gain these keep", ", ".join(f"{share:.0%}" for share in shares))


def _row(name: str, figures: list[float]) -> tuple:
    return name, *figures, fmean(figures)


if __name__ == "__main__":
    bench = Bench()
    for part in bench.given.part or ("vote", "gnmds", "correction", "paper", "teacher"):
        getattr(bench, part)()
