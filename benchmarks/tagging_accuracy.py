"""How well concepts are found in abstracts, beside exact matching and FastHPOCR.

    python benchmarks/tagging_accuracy.py DATA

The measure is micro precision, recall and F1 over each abstract's set of concepts. Negated mentions count, as
they do in both corpora.

GSC+ (Groza et al.; Lobo et al.) is tagged with HPO's branches of phenotypes and of inheritance, nested
mentions included. Old ids are resolved, and a right answer outside those branches counts as missed. The test
part of NCBI Disease (Doğan et al.) is tagged with MEDIC, outermost mentions only.

Exact matching looks up runs of lower-cased words among the same names. FastHPOCR has its default settings,
which cover the phenotypes alone. This copy of GSC+ marks no mode of inheritance, so each one found counts as
wrong. Every tagger is therefore also scored on the phenotypes alone.
"""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from hiernum import Ontology, Tagger
from hiernum.common.files import read_bytes

PHENOTYPES, INHERITANCE = "HP:0000118", "HP:0000005"

Corpus = list[tuple[str, set[str]]]
Finder = Callable[[str], set[str]]


def blocks(path: Path) -> list[list[str]]:
    return [block.splitlines() for block in read_bytes(path).decode().strip().split("\n\n")]


def read_gsc(path: Path, hpo: Ontology) -> Corpus:
    def current(id: str) -> str:
        return hpo[id].id if hpo.get(id) else id

    return [(text, {current(row.split("\t")[3]) for row in rows}) for _, text, *rows in blocks(path)]


def read_ncbi(path: Path, medic: Ontology) -> Corpus:
    corpus = []
    for title, abstract, *rows in blocks(path):
        ids = {id.split(":")[-1].strip() for row in rows for id in re.split("[|+]", row.split("\t")[5])}
        text = f"{title.split('|', 2)[2]} {abstract.split('|', 2)[2]}"
        corpus.append((text, {medic[id].id if medic.get(id) else id for id in ids}))
    return corpus


def ours(onto: Ontology, nested: bool) -> Finder:
    tagger = Tagger(onto, nested=nested)
    return lambda text: {mention.concept for mention in tagger.tag(text)}


def exact(onto: Ontology, nested: bool) -> Finder:
    def words(text: str) -> tuple[str, ...]:
        return tuple(re.findall(r"\w+", text.lower()))

    names = {words(name.text): concept.id for concept in onto.values() for name in concept.names}
    names |= {words(concept.label): concept.id for concept in onto.values()}
    longest = max(map(len, names))

    def find(text: str) -> set[str]:
        tokens, found, reach = words(text), set(), 0
        for first in range(len(tokens)):
            for stop in range(min(first + longest, len(tokens)), first, -1):
                if tokens[first:stop] in names and (nested or first >= reach):
                    found.add(names[tokens[first:stop]])
                    reach = stop
        return found

    return find


def fast_hpo_cr(obo: Path) -> Finder:
    from FastHPOCR.HPOAnnotator import HPOAnnotator
    from FastHPOCR.IndexHPO import IndexHPO

    with TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        plain = Path(scratch, "hp.obo")
        plain.write_bytes(read_bytes(obo))
        indexer = IndexHPO(str(plain), scratch)
        # It searches its whole vocabulary for each cluster of words. This gives the same lists in seconds.
        indexer.loadClusterData()
        clusters = defaultdict(list)
        for word, cluster in indexer.clusters.items():
            clusters[cluster].append(word)
        indexer.crIndexKB.compileClusterList = lambda cluster, _: list(clusters[cluster])
        indexer.index()
        annotator = HPOAnnotator(str(Path(scratch, "hp.index")))
    return lambda text: {found.getHPOUri() for found in annotator.annotate(text)}


def scores(corpus: Corpus, find: Finder, within: set[str] | None = None) -> tuple[float, float, float]:
    found = {(i, id) for i, (text, _) in enumerate(corpus) for id in find(text)}
    right = {(i, id) for i, (_, ids) in enumerate(corpus) for id in ids}
    if within:
        found, right = ({pair for pair in pairs if pair[1] in within} for pairs in (found, right))
    hits = len(found & right)
    return hits / len(found), hits / len(right), 2 * hits / (len(found) + len(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with ontologies/hp.obo.gz and linking/")
    data = parser.parse_args().data
    obo, linking = data / "ontologies/hp.obo.gz", data / "linking"

    def show(title: str, corpus: Corpus, finders: dict[str, Finder], within: set[str] | None = None) -> None:
        for name, find in finders.items():
            print(f"| {title} | {name} |", *(f"{score:.3f} |" for score in scores(corpus, find, within)))

    print("| Corpus | Tagger | Precision | Recall | F1 |\n|---|---|--:|--:|--:|")
    hpo = Ontology.load(obo)
    branches, gsc = hpo.subset([PHENOTYPES, INHERITANCE]), read_gsc(linking / "gsc-plus.tsv", hpo)
    finders = {
        "hiernum": ours(branches, nested=True),
        "exact matching": exact(branches, nested=True),
        f"FastHPOCR {version('FastHPOCR')}": fast_hpo_cr(obo),
    }
    show("GSC+", gsc, finders)
    show("GSC+, phenotypes alone", gsc, finders, set(hpo.subset(PHENOTYPES)))
    medic = Ontology.load(linking / "medic/medic_06Jul2012.txt.gz")
    ncbi = read_ncbi(linking / "ncbi-disease/NCBItestset_corpus.txt", medic)
    show("NCBI Disease", ncbi, {"hiernum": ours(medic, nested=False), "exact matching": exact(medic, False)})


if __name__ == "__main__":
    main()
