"""The development tasks of alignment, and the split that keeps them apart from what is reported.

Of each folder's links, the 30% whose left IRIs have the lowest CRC-32 are for development.
OAEI Anatomy is in no task.
"""

import gzip
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from zlib import crc32

import numpy as np

from hiernum import Ontology
from hiernum.alignment.graphs import Entity, Graph, make_graph
from hiernum.alignment.io.folders import read_folder
from hiernum.alignment.io.graph_reader import graph_of_ontology, read_graph
from hiernum.sources import VectorSource
from hiernum.text.folding import fold_name

ZH, FR, RU = "dbp15k-zh-en", "dbp15k-fr-en", "dbpedia-ru-en"
LABSE = "sentence-transformers/LaBSE"
IPTC = "mediatopic.ttl.gz"
Links = list[tuple[str, str]]


class Remembered(VectorSource):
    """Encodes the names once for all tasks and aligners."""

    def __init__(self, source: VectorSource) -> None:
        self.source, self.name, self.known = source, source.name, {}

    def _encode(self, texts: list[str]) -> np.ndarray:
        if new := [text for text in texts if text not in self.known]:
            self.known.update(zip(new, self.source.encode(new), strict=True))
        return np.array([self.known[text] for text in texts])


@dataclass
class Task:
    """`links` are right, and `alone` are the ids on each side that are known to have no partner."""

    name: str
    left: Graph
    right: Graph
    links: Links
    alone: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))
    share: float = 1  # of the loss
    seeds: Links = field(default_factory=list)
    by_characters: bool = True
    sources: list[VectorSource] = field(default_factory=list)

    def rows(self) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        sides = self.left.rows, self.right.rows
        links, seeds = (
            np.array([(sides[0][a], sides[1][b]) for a, b in own], int).reshape(-1, 2)
            for own in (self.links, self.seeds)
        )
        return (
            links,
            seeds,
            [np.array([rows[i] for i in ids], int) for rows, ids in zip(sides, self.alone, strict=True)],
        )


def read_split(data: Path, name: str) -> tuple[Graph, Graph, Links, Links]:
    """A folder's graphs, its development links and its test links."""
    left, right = read_folder(data / "alignment" / name)
    with gzip.open(data / "alignment" / name / "ref_ent_ids.gz", "rt") as lines:
        links = [(left.aliases[a], right.aliases[b]) for a, b in map(str.split, lines)]
    links.sort(key=lambda link: (crc32(link[0].encode()), link))
    return left, right, links[: len(links) * 3 // 10], links[len(links) * 3 // 10 :]


def graph_tasks(data: Path, model: VectorSource) -> Iterator[Task]:
    zh, fr, ru = (Task(name, *read_split(data, name)[:3]) for name in (ZH, FR, RU))
    yield replace(zh, share=5)
    yield replace(ru, share=2)
    yield thinned(zh, "zh-en, 75% kept", 0.75)
    yield thinned(fr, "fr-en, 40% kept", 0.4)
    yield thinned(ru, "ru-en, 40% kept, no relations", 0.4, related=0)
    yield thinned(zh, "zh-en, 85% kept, untranslated", 0.85, translated=False)
    yield thinned(fr, "fr-en, 60% kept, 30% nameless", 0.6, nameless=0.3, translated=False)
    yield thinned(fr, "fr-en, 80% kept, literals for names", 0.8, nameless=1, literal=0.4)
    nameless = thinned(ru, "ru-en, 90% kept, nameless, with seeds", 0.9, nameless=1)
    yield replace(nameless, links=nameless.links[2400:], seeds=nameless.links[:2400], share=0.5)
    some = thinned(ru, "ru-en, 70% kept", 0.7)
    yield replace(some, name=f"{some.name}, LaBSE", by_characters=False, sources=[model])
    yield replace(some, name=f"{some.name}, characters and LaBSE", sources=[model])
    yield from small_graph_tasks([zh.right, fr.right, ru.right])
    # Two copies of one region of one graph, which need no links to be scored.
    for graph, size, share, nameless_share, related in [
        (zh.right, 5000, 0.95, 0, 0.8),
        (fr.right, 8000, 0.12, 0, 1),
        (ru.right, 600, 0.85, 0.2, 0.7),
        (fr.left, 1500, 0.9, 0, 0),
        (ru.left, 100, 0.7, 0, 0.5),
    ]:
        part = region(graph, size)
        twice = Task("", part, part, [(i, i) for i in part.ids])
        name = f"{size} of {graph.name} twice, {share:.0%} kept"
        yield replace(
            thinned(twice, name, share, nameless=nameless_share, related=related, typos=0.3), share=0.5
        )


def small_graph_tasks(graphs: list[Graph]) -> Iterator[Task]:
    for number in range(40):
        part = region(graphs[number % len(graphs)], 10 + 3 * number)
        twice = Task("", part, part, [(i, i) for i in part.ids])
        name, share, related = f"small graph {number}", 0.6 + number % 4 / 10, number % 3 / 2
        yield replace(thinned(twice, name, share, related=related, typos=0.3), share=0.05)


def small_ontology_tasks(ontologies: list[Ontology]) -> Iterator[Task]:
    """Single branches, and handfuls of twigs from all over, whose names have no near rivals."""
    for ontology in ontologies:
        draw, sizes = random.Random(0), np.bincount(ontology.ancestry[1])
        branches, twigs = (
            [ontology.ids[row] for row in np.flatnonzero((sizes >= least) & (sizes <= most))]
            for least, most in ((10, 80), (3, 5))
        )
        parts = [[top] for top in draw.sample(branches, 16)] + [draw.sample(twigs, 4) for _ in range(40)]
        for number, tops in enumerate(parts):
            task = two_versions(f"small: {tops[0]}", ontology.subset(tops), 0.6 + number % 4 / 10)
            yield replace(task, share=0.02)


def statements(graph: Graph) -> list[tuple[str, str, str]]:
    return [(graph.ids[h], str(r), graph.ids[t]) for h, r, t in graph.triples.tolist()]


def region(graph: Graph, size: int) -> Graph:
    """The entities that a random walk reaches first."""
    draw, neighbours, rows = random.Random(size), defaultdict(list), {}
    for head, _, tail in graph.triples.tolist():
        neighbours[head].append(tail)
        neighbours[tail].append(head)
    row = draw.randrange(len(graph))
    while len(rows) < size:
        row = draw.choice(neighbours[row] if neighbours[row] and draw.random() < 0.98 else range(len(graph)))
        rows[row] = None
    kept = {graph.ids[row]: graph.entities[row] for row in rows}
    return make_graph(graph.name, kept, [t for t in statements(graph) if t[0] in kept and t[2] in kept])


def thinned(
    task: Task,
    name: str,
    share: float,
    *,
    related: float = 1,
    translated: bool = True,
    nameless: float = 0,
    literal: float = 0,
    typos: float = 0,
) -> Task:
    """Each side keeps a random share of its entities, so that some lose their partners.

    The other shares are of the triples that stay, the entities that lose their names, the triples that become
    literals with their tails' names, and the names that get a typo.
    """
    draw, sides = random.Random(name), []

    def names(entity: Entity) -> list[str]:
        if draw.random() < nameless:
            return []
        if typos and draw.random() < typos:
            place = draw.randrange(len(entity.label))
            return [entity.label[:place] + draw.choice(["", *entity.label]) + entity.label[place + 1 :]]
        return list(entity.names) if translated else [entity.label]

    for graph in task.left, task.right:
        entities = dict(zip(graph.ids, graph.entities, strict=True))
        kept = {
            i: Entity("", names(entity), entity.loose)
            for i, entity in entities.items()
            if draw.random() < share
        }
        triples = [t for t in statements(graph) if t[0] in kept and draw.random() < related]
        facts = [(h, r, entities[t].label) for h, r, t in triples if draw.random() < literal]
        facts += [(i, "called", entities[i].label) for i in kept if draw.random() < literal]
        sides.append(make_graph(name, kept, [t for t in triples if t[2] in kept], facts))
    return among(name, *sides, task.links)


def among(name: str, left: Graph, right: Graph, links: Links) -> Task:
    alone = (
        [a for a, b in links if a in left.rows and b not in right.rows],
        [b for a, b in links if b in right.rows and a not in left.rows],
    )
    return Task(name, left, right, [(a, b) for a, b in links if a in left.rows and b in right.rows], alone)


def ontology_tasks(data: Path, model: VectorSource) -> Iterator[Task]:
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
    # A missing cross-reference proves nothing, so here only those whose partners are taken away are alone.
    whole = cross_referenced("DOID, MEDIC", graph_of_ontology(doid), read_graph(medic), *codes)
    yield replace(thinned(whole, whole.name, 0.8), share=3)
    go = Ontology.load(folder / "go.obo.gz", relations=["is-a", "part-of"])
    yield two_versions("HPO, limbs and head", hpo.subset(["HP:0040064", "HP:0000152"]), 0.7)
    yield two_versions(
        "HPO, organs", hpo.subset(["HP:0001626", "HP:0000119", "HP:0025031", "HP:0000478"]), 0.55
    )
    yield two_versions("DOID, anatomical", doid.subset(["DOID:7"]), 0.6)
    yield two_versions("GO, components", go.subset(["GO:0005575"]), 0.7)
    yield two_versions("GO, development", go.subset(["GO:0048856"]), 0.5)
    yield two_versions("Cell Ontology", Ontology.load(folder / "cl-edit.owl.gz"), 0.8)
    products = Ontology.load(folder / "google-taxonomy-with-ids.en-US.txt")
    yield from small_ontology_tasks(
        [hpo, doid, products, Ontology.load(folder / "iptc" / IPTC, language="en")]
    )
    unesco = Ontology.load(folder / "unesco-thesaurus.ttl.gz")
    yield replace(two_versions("UNESCO, en-fr", unesco, 0.85, ("en", "fr")), share=0.3)
    yield replace(two_versions("UNESCO, ru-es", unesco, 0.95, ("ru", "es")), share=0.3)
    english_russian = replace(
        two_versions("UNESCO, en-ru", unesco, 0.6, ("en", "ru")), share=0.3, sources=[model]
    )
    yield replace(english_russian, name="UNESCO, en-ru, LaBSE", by_characters=False)
    yield replace(english_russian, name="UNESCO, en-ru, characters and LaBSE")
    heart = replace(two_versions("HPO, heart", hpo.subset(["HP:0001626"]), 0.7), share=0.3, sources=[model])
    yield replace(heart, name="HPO, heart, LaBSE", by_characters=False)
    yield replace(heart, name="HPO, heart, characters and LaBSE")
    yield replace(two_versions("HPO, ear", hpo.subset(["HP:0000598"]), 0.9), share=0.3)
    yield replace(two_versions("HPO, tongue", hpo.subset(["HP:0000157"]), 0.7), share=0.2)


def cross_references(path: Path, prefixes: str) -> dict[str, set[str]]:
    with gzip.open(path, "rt") as file:
        stanzas = file.read().split("[Term]")[1:]
    return {
        re.findall(r"id: (\S+)", s)[0]: set(re.findall(rf"xref: (?:{prefixes}):(\w+)", s)) for s in stanzas
    }


def cross_referenced(name: str, left: Graph, right: Graph, *codes: dict[str, set[str]]) -> Task:
    """Links are the one-to-one shared codes. A left term with only other codes and names is alone."""
    owners: dict[str, list[str]] = {}
    for i in right.ids:
        for code in codes[1].get(i, ()):
            owners.setdefault(code, []).append(i)
    links = sorted({(a, b) for a in left.ids for code in codes[0].get(a, ()) for b in owners.get(code, ())})
    counts = Counter(end for link in links for end in link)
    names = {fold_name(text) for entity in right.entities for text in (*entity.names, *entity.loose)}
    alone = [
        i
        for i, entity in zip(left.ids, left.entities, strict=True)
        if codes[0].get(i)
        and i not in counts
        and names.isdisjoint(map(fold_name, (*entity.names, *entity.loose)))
    ]
    return Task(name, left, right, [(a, b) for a, b in links if counts[a] == counts[b] == 1], (alone, []))


def restyled(label: str, parent: str, draw: random.Random) -> str:
    """Teams differ in word order, and in whether a name repeats the kind of thing that its parent names."""
    words, kind = label.split(), parent.split()[-1]
    if crc32(kind.encode()) % 8 == 0 and draw.random() < 0.7:
        words = [word for word in words if word != kind] or words if kind in words else [*words, kind]
    if draw.random() < 0.15:
        words = words[-1:] + words[:-1]
    return " ".join(words)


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
                if side and not languages and concept.parents:
                    label = restyled(label, ontology[concept.parents[0]].label, draw)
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
