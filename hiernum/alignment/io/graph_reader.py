"""Converting an ontology or an RDF graph to a `Graph`."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hiernum.alignment.ancestry import ancestor_matrix
from hiernum.alignment.graphs import Entity, Graph, Statement, make_graph
from hiernum.common.arrays import pairs_array
from hiernum.common.runtime import gc_paused
from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.ontology.bundled import resolve_bundled
from hiernum.ontology.contents import IS_A, PART_OF, find_snapshot
from hiernum.ontology.draft import Draft, Entry
from hiernum.ontology.names import LOOSE, Naming, label_from
from hiernum.ontology.readers import read_with_triples
from hiernum.ontology.readers.rdf.properties import Role, role_of
from hiernum.ontology.readers.rdf.triples import OBO_IN_OWL, OWL, RDF, RDFS, SKOS, TYPE, Term, relative

KINDS = "ontology", "graph"

Statements = Mapping[str, list[tuple[str, Term]]]

_BUILT_IN = (OWL, RDF, RDFS, SKOS, OBO_IN_OWL, "http://www.w3.org/2008/05/skos-xl#")
# Links to other data sets would give the answer away, and make entities of what the graph only mentions.
_MAPPINGS = {
    *(OWL + "sameAs", SKOS + "exactMatch", SKOS + "closeMatch", RDFS + "seeAlso"),
    *("http://schema.org/sameAs", "https://schema.org/sameAs"),
}
_NAME_FIELDS = {
    Role.PREFERRED_LABEL: "labels",
    Role.LABEL: "labels",
    Role.NAME: "synonyms",
    Role.SYNONYM: "synonyms",
    Role.LOOSE_SYNONYM: "loose_synonyms",
}
_CODE = re.compile(r"[A-Za-z]{0,8}[ :.-]?\d[\d .-]*|[\da-fA-F-]{32,36}")


def read_graph(source: Any, kind: str | None = None, columns: Any = None) -> Graph:
    """Read anything that `Ontology.load` takes.

    Unless `kind` says otherwise, RDF is a knowledge graph if it describes more instances than concepts.
    """
    if kind not in (None, *KINDS):
        raise HiernumError(f"There is no kind {kind!r}. Choose {' or '.join(KINDS)}, or leave it out.")
    if isinstance(source, Graph):
        return source
    source = resolve_bundled(source)
    is_path = isinstance(source, str | os.PathLike)
    if isinstance(source, Ontology) or (is_path and find_snapshot(source)):
        return graph_of_ontology(Ontology.load(source, columns=columns))
    name = Path(source).name if is_path else "the graph"
    with gc_paused():
        draft, statements = read_with_triples(source, columns=columns)
        if any(statements.values()) and (
            kind == "graph" or (not kind and _has_more_instances(draft, statements))
        ):
            return graph_of_statements(name, statements)
        entries = draft.entries.values()
        relations = [IS_A] + [PART_OF] * any(entry.wholes for entry in entries)
        return graph_of_ontology(Ontology.from_draft(draft, relations=relations, name=name))


def graph_of_ontology(ontology: Ontology) -> Graph:
    """Convert an ontology: its concepts become entities, and its links and equivalences become triples."""
    ids, contents = ontology.ids, ontology.contents
    entities = {}
    for concept, names in zip(ids, contents.names, strict=True):
        exact = [text for text, _, kind in names if kind != LOOSE]
        if exact[0] == concept and (_CODE.fullmatch(concept) or "://" in concept):
            del exact[0]  # an id that stands in for a missing label
        entities[concept] = Entity(names[0][0], exact, [text for text, _, kind in names if kind == LOOSE])
    triples = [(ids[a], kind, ids[b]) for kind, pairs in contents.links.items() for a, b in pairs.tolist()]
    triples += [(ids[a], "equivalent", ids[b]) for a, b in contents.equivalents.tolist()]
    graph = make_graph(ontology.name, entities, triples)
    graph.ancestors = ancestor_matrix(ontology, graph.ids)
    graph.aliases = {old: ids[row] for old, row in contents.old_ids.items()}
    opposites = ontology.counterparts.tolist()
    graph.opposites = pairs_array((graph.rows[ids[a]], graph.rows[ids[b]]) for a, b in opposites if a < b)
    return graph


def graph_of_statements(
    name: str, statements: Statements, first_names: Mapping[str, str] | None = None
) -> Graph:
    """Build a knowledge graph in which every IRI is an entity.

    `statements` maps each predicate to its subjects and objects. Statements about a blank node go to the
    entities that point to it. `first_names` gives main names by IRI, such as translations.
    """
    entries = defaultdict(Entry, {iri: Entry() for iri in first_names or ()})
    owners = defaultdict(list)
    for pairs in statements.values():
        for subject, value in pairs:
            if isinstance(value, str) and value.startswith("_:") and not subject.startswith("_:"):
                owners[value].append(subject)
    triples: list[Statement] = []
    attributes: list[Statement] = []
    for predicate, pairs in statements.items():
        role = role_of(predicate) if pairs else None
        for subject, value in () if predicate in _MAPPINGS else pairs:
            is_blank = subject.startswith("_:")
            for owner in map(relative, owners.get(subject, ()) if is_blank else [subject]):
                entry = entries[owner]
                if isinstance(value, tuple) and role in _NAME_FIELDS and not is_blank:
                    getattr(entry, _NAME_FIELDS[role]).append(value[:2])
                elif isinstance(value, tuple):
                    attributes.append((owner, predicate, value[0]))
                elif not value.startswith(("_:", *_BUILT_IN)):
                    entries[relative(value)]
                    triples.append((owner, predicate, relative(value)))
    naming, spelled, entities = Naming(None, (), name), names_in_iris(entries), {}
    for iri, entry in entries.items():
        if not entry.labels and spelled[iri]:
            entry.labels.append((spelled[iri], ""))
        # With no id given, none can stand in for a label.
        names = [(text, kind) for text, _, kind in naming.names("", entry) if text]
        exact = [text for text, kind in names if kind != LOOSE]
        first = [first_names[iri]] if first_names and iri in first_names else []
        entities[iri] = Entity(
            exact[0] if exact else "", first + exact, [t for t, kind in names if kind == LOOSE]
        )
    return make_graph(name, entities, triples, attributes)


def names_in_iris(iris: Collection[str]) -> dict[str, str]:
    """Return the name that each IRI spells out. If most IRIs end in codes, the codes give "".

    >>> list(names_in_iris(["http://dbpedia.org/resource/AC/DC", "http://dbpedia.org/resource/U2"]).values())
    ['AC/DC', 'U2']
    >>> list(names_in_iris(["http://dbpedia.org/resource/E399772", "http://www.wikidata.org/entity/Q42"]).values())
    ['', '']
    """
    names = {}
    for iri in iris:
        # Wikipedia's titles keep their letter case, and may hold slashes and colons.
        title = iri.partition("/resource/")[2] if "://" in iri else iri
        names[iri] = " ".join(unquote(title).replace("_", " ").split()) or label_from(iri) or ""
    codes = {iri for iri, name in names.items() if not name or _CODE.fullmatch(name)}
    return names | dict.fromkeys(codes, "") if 2 * len(codes) > len(names) else names


def _has_more_instances(draft: Draft, statements: Statements) -> bool:
    """Tell whether instances outnumber concepts.

    An instance is a named subject of a user's own property or class that is not itself a concept.
    """
    concepts = sum(not entry.individual for entry in draft.entries.values())
    subjects = {
        s for s, kind in statements.get(TYPE, ()) if isinstance(kind, str) and not kind.startswith(_BUILT_IN)
    }
    for predicate, pairs in statements.items():
        subjects.update(() if predicate.startswith(_BUILT_IN) else (subject for subject, _ in pairs))
    declared = {
        s for s, kind in statements.get(TYPE, ()) if isinstance(kind, str) and kind.startswith(_BUILT_IN)
    }
    declared -= {
        s for s, kind in statements.get(TYPE, ()) if kind in (OWL + "NamedIndividual", OWL + "Thing")
    }
    instances = sum(
        not subject.startswith("_:") and (subject not in draft.entries or draft.entries[subject].individual)
        for subject in subjects - declared
    )
    return not concepts or instances > concepts
