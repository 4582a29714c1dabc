"""The development tasks of alignment, and the split that keeps them apart from what is reported.

Of each folder's links, the 30% whose left IRIs have the lowest CRC-32 are for development. OAEI Anatomy is in no task.
"""

import gzip
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from zlib import crc32

import numpy as np

from hiernum import Ontology
from hiernum.alignment.folders import read_folder
from hiernum.alignment.graphs import Entity, Graph, make_graph
from hiernum.alignment.reading import graph_of_ontology, read_graph
from hiernum.ontology.names import fold

ZH, FR, RU = "dbp15k-zh-en", "dbp15k-fr-en", "dbpedia-ru-en"
Links = list[tuple[str, str]]


@dataclass
class Task:
    """`links` are right, and `alone` are the ids on each side that are known to have no partner."""

    name: str
    left: Graph
    right: Graph
    links: Links
    alone: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))
    share: float = 1  # of the loss

    def rows(self) -> tuple[np.ndarray, list[np.ndarray]]:
        sides = self.left.rows, self.right.rows
        links = np.array([(sides[0][a], sides[1][b]) for a, b in self.links], int).reshape(-1, 2)
        return links, [
            np.array([rows[i] for i in ids], int) for rows, ids in zip(sides, self.alone, strict=True)
        ]


def read_split(data: Path, name: str) -> tuple[Graph, Graph, Links, Links]:
    """A folder's graphs, its development links and its test links."""
    left, right = read_folder(data / "alignment" / name)
    with gzip.open(data / "alignment" / name / "ref_ent_ids.gz", "rt") as lines:
        links = [(left.aliases[a], right.aliases[b]) for a, b in map(str.split, lines)]
    links.sort(key=lambda link: (crc32(link[0].encode()), link))
    return left, right, links[: len(links) * 3 // 10], links[len(links) * 3 // 10 :]


def graph_tasks(data: Path) -> Iterator[Task]:
    zh, fr, ru = (Task(name, *read_split(data, name)[:3]) for name in (ZH, FR, RU))
    yield replace(zh, share=4)
    yield replace(ru, share=2)
    yield thinned(zh, "zh-en, 75% kept", 0.75)
    yield thinned(fr, "fr-en, 40% kept", 0.4)
    yield thinned(ru, "ru-en, 50% kept, no relations", 0.5, related=False)
    yield thinned(zh, "zh-en, 85% kept, untranslated", 0.85, translated=False)
    yield thinned(fr, "fr-en, 70% kept, 30% nameless", 0.7, nameless=0.3, translated=False)


def thinned(
    task: Task, name: str, share: float, *, related: bool = True, translated: bool = True, nameless: float = 0
) -> Task:
    """Each side keeps a random share of its entities, so that some lose their partners."""
    draw, sides = random.Random(name), []
    for graph in task.left, task.right:
        kept = {
            i: Entity("", [] if draw.random() < nameless else entity.names if translated else [entity.label])
            for i, entity in zip(graph.ids, graph.entities, strict=True)
            if draw.random() < share
        }
        triples = [(graph.ids[h], str(r), graph.ids[t]) for h, r, t in graph.triples.tolist() if related]
        sides.append(make_graph(name, kept, [t for t in triples if t[0] in kept and t[2] in kept]))
    return among(name, *sides, task.links)


def among(name: str, left: Graph, right: Graph, links: Links) -> Task:
    alone = (
        [a for a, b in links if a in left.rows and b not in right.rows],
        [b for a, b in links if b in right.rows and a not in left.rows],
    )
    return Task(name, left, right, [(a, b) for a, b in links if a in left.rows and b in right.rows], alone)


def ontology_tasks(data: Path) -> Iterator[Task]:
    folder = data / "ontologies"
    hpo, doid = Ontology.load(folder / "hp.obo.gz"), Ontology.load(folder / "doid.obo.gz")
    codes = (
        cross_references(folder / "doid.obo.gz", "UMLS_CUI"),
        cross_references(folder / "hp.obo.gz", "UMLS"),
    )
    yield cross_referenced("DOID, HPO", graph_of_ontology(doid), graph_of_ontology(hpo), *codes)
    medic = data / "linking/medic/medic_06Jul2012.txt.gz"
    with gzip.open(medic, "rt") as lines:
        own = {ids[0]: set(ids) for ids in (line.partition("||")[0].split("|") for line in lines)}
    codes = cross_references(folder / "doid.obo.gz", "MESH|OMIM"), own
    yield cross_referenced("DOID, MEDIC", graph_of_ontology(doid), read_graph(medic), *codes)
    go = Ontology.load(folder / "go.obo.gz", relations=["is-a", "part-of"])
    yield two_versions("HPO, limbs and head", hpo.subset(["HP:0040064", "HP:0000152"]), 0.7)
    yield two_versions(
        "HPO, organs", hpo.subset(["HP:0001626", "HP:0000119", "HP:0025031", "HP:0000478"]), 0.55
    )
    yield two_versions("DOID, anatomical", doid.subset(["DOID:7"]), 0.6)
    yield two_versions("GO, components", go.subset(["GO:0005575"]), 0.7)
    yield two_versions("GO, development", go.subset(["GO:0048856"]), 0.5)
    yield two_versions("Cell Ontology", Ontology.load(folder / "cl-edit.owl.gz"), 0.8)
    unesco = Ontology.load(folder / "unesco-thesaurus.ttl.gz")
    yield replace(two_versions("UNESCO, en-fr", unesco, 0.85, ("en", "fr")), share=0.3)
    yield replace(two_versions("UNESCO, ru-es", unesco, 0.95, ("ru", "es")), share=0.3)


def cross_references(path: Path, prefixes: str) -> dict[str, set[str]]:
    with gzip.open(path, "rt") as file:
        stanzas = file.read().split("[Term]")[1:]
    return {
        re.findall(r"id: (\S+)", s)[0]: set(re.findall(rf"xref: (?:{prefixes}):(\w+)", s)) for s in stanzas
    }


def cross_referenced(name: str, left: Graph, right: Graph, *codes: dict[str, set[str]]) -> Task:
    """Links are the one-to-one shared codes. A left term is alone if it has neither a code nor a name in common."""
    owners: dict[str, list[str]] = {}
    for i in right.ids:
        for code in codes[1].get(i, ()):
            owners.setdefault(code, []).append(i)
    links = sorted({(a, b) for a in left.ids for code in codes[0].get(a, ()) for b in owners.get(code, ())})
    counts = Counter(end for link in links for end in link)
    names = {fold(text) for entity in right.entities for text in (*entity.names, *entity.loose)}
    alone = [
        i
        for i, entity in zip(left.ids, left.entities, strict=True)
        if i not in counts and names.isdisjoint(map(fold, (*entity.names, *entity.loose)))
    ]
    return Task(name, left, right, [(a, b) for a, b in links if counts[a] == counts[b] == 1], (alone, []))


def two_versions(
    name: str, ontology: Ontology, share: float, languages: tuple[str, str] | None = None
) -> Task:
    """As if two teams had described the field: each has some of the concepts, names and links."""
    draw, sides = random.Random(name), []
    for side in 0, 1:
        entities = {}
        for concept in ontology.values():
            names = [
                n.text
                for n in concept.names
                if n.kind != "loose" and (not languages or n.language == languages[side])
            ]
            if names and draw.random() < share:
                label = (
                    draw.choice(names[1:] or names)
                    if side and not languages and draw.random() < 0.7
                    else names[0]
                )
                entities[concept.id] = Entity(
                    label, [label] + [n for n in names if draw.random() < 0.1 + 0.2 * side]
                )
        parents: dict[str, set[str]] = {}
        for child in entities:
            queue, parents[child] = list(ontology[child].parents), set()
            for parent in queue:
                if parent in entities and draw.random() < 0.6:
                    parents[child].add(parent)
                elif draw.random() < 0.8:
                    queue += [above for above in ontology[parent].parents if above not in queue]
        above = {child: set(own) for child, own in parents.items()}
        for child in sorted(
            entities, key=lambda i: np.diff(ontology.ancestry[0][ontology.row(i) :][:2]).item()
        ):
            above[child].update(*(above[parent] for parent in parents[child]))
        triples = [(child, "is-a", parent) for child, own in parents.items() for parent in own]
        sides.append(make_graph(name, entities, triples, ancestors=[(a, b) for a in above for b in above[a]]))
    return among(name, *sides, [(i, i) for i in ontology])
