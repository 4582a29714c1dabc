"""Tagging speed beside spaCy's PhraseMatcher, and the time to build a tagger and to run `hiernum tag`.

    python benchmarks/tagging.py DATA [--wordnet FOLDER]

Both get every name of HPO, and each text in a call of its own. spaCy has a blank English pipeline and matches
lower-cased tokens, so it finds no other form or order and no negation. Its time includes tokenizing.

No text occurs twice in a corpus. Both libraries remember words that they have seen: "cold" is a new tagger's
first pass over a corpus, and "warm" its second. Each figure is the best of several runs, which take turns.
Times are processor time, but for the command, which is timed by the clock.
"""

import argparse
import csv
import gc
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from hiernum import Ontology, Tagger
from hiernum.common.files import read_bytes


def lines(path: Path) -> list[str]:
    return read_bytes(path).decode().splitlines()


def corpora(data: Path, hpo: Ontology) -> dict[str, list[str]]:
    ncbi = [line for path in sorted((data / "linking/ncbi-disease").iterdir()) for line in lines(path)]
    abstracts = [line.partition("|a|")[2] for line in ncbi] + lines(data / "linking/gsc-plus.tsv")
    news = csv.reader(lines(data / "sentences/ag_news/test.csv.gz"))
    pairs = lines(data / "sentences/stsbenchmark/sts-train.csv")
    texts = {
        "medical abstracts": [text for text in abstracts if len(text) > 200],
        "news items": [f"{title}. {lead}" for _, title, lead in news],
        "sentences": [text for line in pairs for text in line.split("\t")[5:7]],
        "HPO's definitions": [concept.definition for concept in hpo.values() if concept.definition],
        "HPO's labels": [concept.label for concept in hpo.values()],
    }
    return {name: list(dict.fromkeys(corpus)) for name, corpus in texts.items()}


def ours(onto: Ontology) -> Callable[[str], object]:
    return Tagger(onto).tag


def phrase_matcher(onto: Ontology) -> Callable[[str], object]:
    import spacy
    from spacy.matcher import PhraseMatcher

    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    for concept in onto.values():
        matcher.add(concept.id, [nlp.make_doc(name.text) for name in concept.names])
    return lambda text: matcher(nlp.make_doc(text))


def seconds(
    work: Callable[..., object], *arguments: object, clock: Callable[[], float] = time.process_time
) -> float:
    gc.collect()
    start = clock()
    work(*arguments)
    return clock() - start


def tag_all(tag: Callable[[str], object], texts: list[str]) -> None:
    for text in texts:
        tag(text)


def compare(name: str, texts: list[str], hpo: Ontology, runs: int) -> None:
    best = {}
    for _ in range(runs):
        for build in ours, phrase_matcher:
            tag = build(hpo)
            for state in "cold", "warm":
                best[build, state] = min(best.get((build, state), float("inf")), seconds(tag_all, tag, texts))
    size = sum(len(text.encode()) for text in texts) / 1e6
    for state in "cold", "warm":
        own, peer = best[ours, state], best[phrase_matcher, state]
        print(
            f"| {name}, {len(texts):,} in {size:.1f} MB | {state} | {own / len(texts) * 1e6:.0f} "
            f"| {size / own:.1f} | {size / peer:.1f} | {peer / own:.1f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with ontologies/hp.obo.gz, linking/ and sentences/")
    parser.add_argument("--wordnet", type=Path, help="WordNet's database folder, for one more time to build")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    hpo, runs = Ontology.load(options.data / "ontologies/hp.obo.gz"), range(options.runs)

    print(f"| Texts | Pass | µs a text | MB/s | spaCy {version('spacy')}, MB/s | Ratio |")
    print("|---|---|--:|--:|--:|--:|")
    for name, texts in corpora(options.data, hpo).items():
        compare(name, texts, hpo, options.runs)

    print("\n| Ontology | Names | Seconds to build | spaCy |\n|---|--:|--:|--:|")
    for onto in Ontology.load(), hpo, *([Ontology.load(options.wordnet)] if options.wordnet else []):
        own, peer = (min(seconds(build, onto) for _ in runs) for build in (ours, phrase_matcher))
        print(f"| {onto.name} | {sum(len(c.names) for c in onto.values()):,} | {own:.2f} | {peer:.2f} |")

    command = [
        Path(sys.executable).with_name("hiernum"),
        "tag",
        "political-news",
        "An attack without casualties",
    ]
    whole = min(seconds(subprocess.check_output, command, clock=time.perf_counter) for _ in runs)
    print(f"\n`hiernum tag` on the bundled ontology, from start to exit: {whole:.2f} s")


if __name__ == "__main__":
    main()
