"""How often a mention's first concept is right, beside the nearest name by the base and by characters.

    python benchmarks/linking.py DATA --write-dictionary medic.json
    hiernum train DATA/ontologies/hp.obo.gz --out models/hpo
    hiernum train medic.json --out models/medic
    python benchmarks/linking.py DATA --hpo models/hpo --medic models/medic

GSC+ (Groza et al.; Lobo et al.): each distinct mention, in lower case, is linked to all of HPO. It is right
if it gets any concept that it is annotated with. Old ids are resolved. No annotation enters the dictionary.

NCBI Disease (Doğan et al.) follows BioSyn (Sung et al.):
- Every test mention counts, repeats included, unless MEDIC lacks one of its ids.
- The dictionary is MEDIC of 6 July 2012 with the mentions of the training and development sets.
- An abbreviation that an abstract defines is replaced by its long form. BioSyn finds these with Ab3P; here it
  is Schwartz and Hearst's rule. No spelling is corrected.
- A mention with several ids is split if that gives one part for each. Every part must get one of the ids.
- A name that several concepts share, apart from case and punctuation, is right if any of them is. The row
  "the concept itself" does not allow that. The row "new wordings" has the distinct mentions that are no name.

The baselines take the one nearest name: by the base model's cosine, run by sentence-transformers, and by the
cosine of TF-IDF over character trigrams, from scikit-learn. Intervals are 95%, from a bootstrap over the
mentions of GSC+ and the abstracts of NCBI Disease. Nothing is trained, fitted or chosen on either test set.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from tagging_accuracy import blocks

from hiernum import Encoder, Ontology
from hiernum.cli.output import print_table
from hiernum.ontology.readers import read

DEFINED = re.compile(r"\(\s*([^\W_][^\s();,]{1,9}?(?: [^\s();,]{1,4})?)\s*[);,]")
JOINER = re.compile(r",? (?:and/or|and|or) (?:the )?|, |/")

# For each mention, a concept and the name that it was found by.
Answers = dict[str, tuple[str, str]]


class Query(NamedTuple):
    group: str  # what the bootstrap draws
    parts: tuple[str, ...]
    right: frozenset[str]


def plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def read_gsc(path: Path, hpo: Ontology) -> list[Query]:
    right = defaultdict(set)
    for _, _, *rows in blocks(path):
        for _, _, text, id in (row.split("\t") for row in rows):
            right[text.lower()].add(hpo[id].id if hpo.get(id) else id)
    return [Query(text, (text,), frozenset(ids)) for text, ids in right.items()]


def long_forms(text: str) -> dict[str, str]:
    """Of each abbreviation in brackets: the fewest words before it that have its letters in their order."""
    forms: dict[str, str] = {}
    for found in DEFINED.finditer(text):
        short, letters = found[1], re.findall(r"[^\W_]", found[1].lower())
        words = re.split(r"[.;] |[()]", text[: found.start()])[-1].split()
        before = " ".join(words[-min(len(letters) + 5, 2 * len(letters)) :])
        spelt = re.match(".*?" + ".*?".join(letters[::-1]) + r"\b", before[::-1], re.IGNORECASE)
        if spelt and short != short.lower() and len(spelt[0]) > len(short):
            forms.setdefault(short, spelt[0][::-1])
    return forms


def expanded(mention: str, forms: dict[str, str]) -> str:
    for short in reversed(forms):  # a long form may use an earlier abbreviation
        word = rf"(?<!\w){re.escape(short)}(?!\w)"
        mention = re.sub(rf" ?\( ?{word} ?\)", "", mention) or mention
        mention = forms[short].join(re.split(word, mention))
    return mention


def parts_of(mention: str, count: int) -> tuple[str, ...]:
    """Of "breast and ovarian cancer" and "cleft lip/palate", the two diseases; else the mention itself."""
    pieces = [piece.split() for piece in JOINER.split(mention)]
    if count == 1 or len(pieces) != count or not all(pieces):
        return (mention,)
    first, *middle, last = pieces
    if len(last) > 1 and "of" not in first:
        pieces = [*(piece + last[1:] for piece in (first, *middle)), last]
    else:
        pieces = [first, *(first[:-1] + piece for piece in (*middle, last))]
    return tuple(map(" ".join, pieces))


def read_ncbi(path: Path, medic: Ontology) -> Iterator[Query]:
    for title, abstract, *rows in blocks(path):
        forms = long_forms(f"{title.split('|', 2)[2]} {abstract.split('|', 2)[2]}")
        for article, _, _, text, _, listed in (row.split("\t") for row in rows):
            ids = [id.split(":")[-1].strip() for id in re.split("[|+]", listed)]
            if all(map(medic.get, ids)):
                parts = parts_of(" ".join(expanded(text, forms).split()), len(ids))
                yield Query(article, parts, frozenset(medic[id].id for id in ids))


def read_dictionary(linking: Path, *corpora: str) -> Ontology:
    """MEDIC with these corpora's mentions as synonyms: loose ones, where a mention has several concepts."""
    draft = read(linking / "medic/medic_06Jul2012.txt.gz")
    medic = Ontology.from_draft(draft)
    for corpus in corpora:
        for _, parts, right in read_ncbi(linking / "ncbi-disease" / corpus, medic):
            for entry in map(draft.entries.__getitem__, right) if len(parts) == 1 else ():
                (entry.synonyms if len(right) == 1 else entry.loose_synonyms).append((parts[0], ""))
    return Ontology.from_draft(draft, name="MEDIC with NCBI Disease's training mentions")


def answers(encoder: Encoder, mentions: list[str]) -> dict[str, Answers]:
    from sentence_transformers import SentenceTransformer
    from sklearn.feature_extraction.text import TfidfVectorizer

    names = [(concept.id, name.text) for concept in encoder.ontology.values() for name in concept.names]
    texts = [text for _, text in names]
    base = SentenceTransformer(encoder.model.config.base_name)
    trigrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32).fit(texts)

    def nearest(scores: np.ndarray | sparse.spmatrix) -> list[tuple[str, str]]:
        return [names[place] for place in np.ravel(scores.argmax(axis=1))]

    asked, known = (
        base.encode(side, batch_size=128, normalize_embeddings=True) for side in (mentions, texts)
    )
    found = {
        "base": nearest(asked @ known.T),
        "characters": nearest(trigrams.transform(mentions) @ trigrams.transform(texts).T),
        "link": [(best.concept, best.name) for (best,) in encoder.link(mentions, 1, progress=True)],
    }
    return {method: dict(zip(mentions, firsts, strict=True)) for method, firsts in found.items()}


def accuracy(queries: list[Query], found: Answers, sharers: dict[str, set[str]]) -> str:
    totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for group, parts, right in queries:
        firsts = map(found.__getitem__, parts)
        totals[group] += all(right & {id, *sharers.get(plain(name), ())} for id, name in firsts), 1
    counts = np.array(list(totals.values()))
    drawn = counts[np.random.default_rng(0).integers(len(counts), size=(5000, len(counts)))].sum(axis=1)
    low, high = np.percentile(drawn[:, 0] / drawn[:, 1], [2.5, 97.5])
    return f"{counts[:, 0].sum() / len(queries):.3f} ({low:.3f} to {high:.3f})"


def rows(title: str, encoder: Encoder, queries: list[Query], shared_names: bool) -> Iterator[list[object]]:
    found = answers(encoder, sorted({part for query in queries for part in query.parts}))
    sharers = defaultdict(set)
    for concept in encoder.ontology.values():
        for name in concept.names:
            sharers[plain(name.text)].add(concept.id)
    new = {query.parts: query for query in queries if not all(plain(part) in sharers for part in query.parts)}
    views = [(title, queries, sharers if shared_names else {})]
    views += [("  the concept itself", queries, {})] * shared_names
    for label, asked, allowed in [*views, ("  new wordings", list(new.values()), {})]:
        yield [label, len(asked), *(accuracy(asked, one, allowed) for one in found.values())]


def load(folder: str, ontology: Ontology) -> Encoder:
    encoder = Encoder.from_pretrained(folder)
    if encoder.ontology.contents.names != ontology.contents.names:
        raise SystemExit(f"{folder} does not have the names of {ontology.name}.")
    return encoder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with ontologies/hp.obo.gz and linking/")
    parser.add_argument("--hpo", metavar="MODEL", help="a model of HPO, for GSC+")
    parser.add_argument("--medic", metavar="MODEL", help="a model of the dictionary, for NCBI Disease")
    parser.add_argument("--write-dictionary", metavar="FILE.json", help="save NCBI Disease's dictionary")
    arguments = parser.parse_args()
    if not (arguments.hpo or arguments.medic or arguments.write_dictionary):
        parser.error("give --hpo, --medic or --write-dictionary")
    linking, table = arguments.data / "linking", []
    dictionary = read_dictionary(linking, "NCBItrainset_corpus.txt.gz", "NCBIdevelopset_corpus.txt")
    if arguments.write_dictionary:
        dictionary.save(arguments.write_dictionary)
    if arguments.hpo:
        hpo = Ontology.load(arguments.data / "ontologies/hp.obo.gz")
        table += rows("GSC+", load(arguments.hpo, hpo), read_gsc(linking / "gsc-plus.tsv", hpo), False)
    if arguments.medic:
        queries = list(read_ncbi(linking / "ncbi-disease/NCBItestset_corpus.txt", dictionary))
        table += rows("NCBI Disease", load(arguments.medic, dictionary), queries, True)
    if table:
        print(", ".join(f"{peer} {version(peer)}" for peer in ("sentence-transformers", "scikit-learn")))
        print_table(("top 1", "mentions", "base", "characters", "link"), table)


if __name__ == "__main__":
    main()
