"""How often the aligner matches a concept with its opposite, when the true partner is absent.

    python benchmarks/opposites.py DATA [--errors]

For each kind, all pairs of HPO labels that differ only in that way are taken. One side gets one concept of
each pair, and the other side the other. Both get the ancestors, and all keep their synonyms. No such pair
should match, and each ancestor should match itself. Pairs in which one is above the other are left out.
"""

import argparse
from pathlib import Path

import numpy as np

from hiernum import Ontology, align
from hiernum.common.terminal import format_table

KINDS = [
    *(("hyper", "hypo"), ("increased", "decreased"), ("elevated", "reduced"), ("macro", "micro")),
    *(("brachy", "dolicho"), ("tachy", "brady"), ("long", "short"), ("broad", "narrow"), ("non", "")),
]
HEADER = "kind", "pairs", "matched", "shared concepts", "matched to themselves"


def with_ancestors(onto: Ontology, ids: list[str]) -> set[str]:
    offsets, rows, _ = onto.ancestry
    return {onto.ids[row] for own in map(onto.row, ids) for row in rows[offsets[own] : offsets[own + 1]]}


def opposite_pairs(onto: Ontology, one: str, other: str) -> list[tuple[str, str]]:
    ids = {concept.label.lower().replace("-", ""): concept.id for concept in onto.values()}
    pairs = [(ids[label], ids.get(label.replace(one, other))) for label in ids if one in label]
    return [
        (a, b)
        for a, b in pairs
        if b and b not in with_ancestors(onto, [a]) and a not in with_ancestors(onto, [b])
    ]


def side(onto: Ontology, own: list[str], absent: list[str]) -> Ontology:
    """Keep the concepts `own` and their ancestors, without those that are to be `absent`."""
    kept = (with_ancestors(onto, own + absent) - set(absent)) | set(own)
    rows = np.array(sorted(map(onto.row, kept)))
    return Ontology(onto.contents.keep(rows, []))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="print the opposites that match")
    given = parser.parse_args()
    onto = Ontology.load(given.data / "ontologies/hp.obo.gz")
    rows = []
    for kind in KINDS:
        pairs = opposite_pairs(onto, *kind)
        ones, others = map(list, zip(*pairs, strict=True))
        left, right = side(onto, ones, others), side(onto, others, ones)
        matches = {(match.left, match.right) for match in align(left, right)}
        wrong, shared = sorted(matches.intersection(pairs)), set(left) & set(right)
        for a, b in wrong if given.errors else ():
            print(onto[a].label, "=", onto[b].label)
        rows.append(["/".join(kind), len(pairs), len(wrong), len(shared), sum(a == b for a, b in matches)])
    print(format_table(HEADER, rows))


if __name__ == "__main__":
    main()
