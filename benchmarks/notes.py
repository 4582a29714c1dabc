"""How well the tagger reads clinical notes: which concepts they deny, and which they affirm.

    python benchmarks/notes.py DATA [--dev]

Negation: each row of the NegEx test kit (Chapman et al.) is tagged with its own concept as the ontology.
It counts as negated if the mention in capitals is. Rows are split by a hash of their sentence, without letter
case, into a development half and a test half.

Examinations: the notes of BioCreative VIII track 3 (Campbell et al.) are tagged with HPO's branch of
phenotypes. The measure is micro precision, recall and F1 over each note's affirmed concepts.

With --dev, only the development data is measured, and --errors prints its mistakes.
"""

import argparse
import zlib
from pathlib import Path

from hiernum import Ontology, Tagger
from hiernum.common.files import read_bytes
from hiernum.common.terminal import format_table
from hiernum.ontology.draft import Draft, Entry

PHENOTYPES = "HP:0000118"


def rows_of(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in read_bytes(path).decode().split("\n")[1:] if line]


def measures(found: set, right: set) -> tuple[float, float, float]:
    hits = len(found & right)
    return hits / len(found), hits / len(right), 2 * hits / (len(found) + len(right))


def is_negated(concept: str, sentence: str) -> bool:
    ontology = Ontology.from_draft(Draft({"C": Entry(labels=[(concept, "")])}))
    mentions = Tagger(ontology).tag(sentence)
    marked = [one for one in mentions if sentence[one.start : one.end].isupper()]
    return any(one.negated for one in marked or mentions)


def negation(rows: list[list[str]], errors: bool) -> tuple[float, float, float]:
    found = {row for row, (concept, sentence, _) in enumerate(rows) if is_negated(concept, sentence)}
    right = {row for row, (_, _, negated) in enumerate(rows) if negated == "1"}
    for row in sorted(found ^ right) if errors else ():
        print("missed" if row in right else "wrongly negated", *rows[row][:2], sep=" | ")
    return measures(found, right)


def examinations(hpo: Ontology, rows: list[list[str]], errors: bool) -> tuple[float, float, float]:
    tagger, found, right = Tagger(hpo.subset(PHENOTYPES)), set(), set()
    for row, (_, text, concepts, *_) in enumerate(rows):
        ours = {one.concept for one in tagger.tag(text) if not one.negated}
        theirs = {hpo[id].id if hpo.get(id) else id for id in concepts.split("|") if id}
        found |= {(row, id) for id in ours}
        right |= {(row, id) for id in theirs}
        if errors and ours != theirs:
            wrong, missed = (
                [hpo[id].label for id in ids if id in hpo] for ids in (ours - theirs, theirs - ours)
            )
            print(text, f"wrong: {wrong}", f"missed: {missed}", sep=" | ")
    return measures(found, right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with negation.tsv.gz, free-text/ and ontologies/")
    parser.add_argument("--dev", action="store_true", help="measure the development data, not the test data")
    parser.add_argument("--errors", action="store_true", help="with --dev, print each mistake")
    given = parser.parse_args()
    errors, part = given.errors and given.dev, "dev" if given.dev else "test"

    kit = rows_of(given.data / "negation.tsv.gz")
    half = [row for row in kit if zlib.crc32(row[1].lower().encode()) % 2 == given.dev]
    results = [(f"NegEx kit, {part} half", len(half), *negation(half, errors))]
    if not given.dev:
        results.append(("NegEx kit, both halves", len(kit), *negation(kit, False)))
    hpo = Ontology.load(given.data / "ontologies/hp.obo.gz")
    for name in ("train", "dev") if given.dev else ("test",):
        notes = rows_of(given.data / f"free-text/hpo-exam/{name}.tsv.gz")
        results.append((f"Examinations, {name}", len(notes), *examinations(hpo, notes, errors)))
    print(format_table(("data", "rows", "precision", "recall", "F1"), results))


if __name__ == "__main__":
    main()
