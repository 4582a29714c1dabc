"""The reader of OBO Graphs JSON, which maps its nodes and edges to triples."""

import json
from typing import Any

from hiernum.common.files import StrPath
from hiernum.errors import HiernumError
from hiernum.ontology.readers.owl.axioms import add_axiom
from hiernum.ontology.readers.rdf.properties import curie
from hiernum.ontology.readers.rdf.triples import OBO, OBO_IN_OWL, OWL, PREFIXES, RDFS, SKOS, TYPE, Graph

_NODE_TYPES = {"CLASS": "Class", "INDIVIDUAL": "NamedIndividual", "PROPERTY": "ObjectProperty"}
_PREFIXES = PREFIXES | {"skos": SKOS, "obo": OBO, "oboInOwl": OBO_IN_OWL, "oio": OBO_IN_OWL}
_EDGES = {
    "is_a": RDFS + "subClassOf",
    "subClassOf": RDFS + "subClassOf",
    "subPropertyOf": RDFS + "subPropertyOf",
    "inverseOf": OWL + "inverseOf",
    "type": TYPE,
}


def read_obographs(document: Any, path: StrPath, graph: Graph) -> None:
    """Add the nodes, edges, equivalents and logical definitions of a parsed document to `graph`."""
    item = document
    try:
        for part in document.get("graphs", [document]):
            for item in part.get("nodes") or ():
                _add_node(item, graph)
            individuals = {
                _iri(node["id"]) for node in part.get("nodes") or () if node.get("type") == "INDIVIDUAL"
            }
            for item in part.get("edges") or ():
                subject, target = _iri(item.get("sub") or item["subj"]), _iri(item["obj"])
                predicate = _EDGES.get(item["pred"]) or _iri(item["pred"])
                if predicate in _EDGES.values() or subject in individuals:
                    graph[predicate].append((subject, target))
                else:
                    add_axiom(graph, ["SubClassOf", subject, ["ObjectSomeValuesFrom", predicate, target]])
            for item in part.get("equivalentNodesSets") or ():
                add_axiom(graph, ["EquivalentClasses", *map(_iri, item["nodeIds"])])
            for item in part.get("logicalDefinitionAxioms") or ():
                conjuncts: list[Any] = [_iri(genus) for genus in item.get("genusIds") or ()]
                for some in filter(None, item.get("restrictions") or ()):
                    conjuncts.append(
                        ["ObjectSomeValuesFrom", _iri(some["propertyId"]), _iri(some["fillerId"])]
                    )
                defined = _iri(item["definedClassId"])
                add_axiom(graph, ["EquivalentClasses", defined, ["ObjectIntersectionOf", *conjuncts]])
    except (KeyError, TypeError, AttributeError) as error:
        fault = f"has no {error}" if isinstance(error, KeyError) else "has a value of the wrong type"
        raise HiernumError(
            f"{path} is not valid OBO Graphs JSON: {json.dumps(item)[:100]} {fault}. Export it again."
        ) from error


def _add_node(node: Any, graph: Graph) -> None:
    iri, meta = _iri(node["id"]), node.get("meta") or {}
    # A node without a type is a class if it has a label, and otherwise only the end of an edge.
    if kind := node.get("type") or (node.get("lbl") and "CLASS"):
        if kind.upper() not in _NODE_TYPES:
            raise TypeError(kind)
        graph[TYPE].append((iri, OWL + _NODE_TYPES[kind.upper()]))
    texts = [
        (RDFS + "label", node.get("lbl")),
        (OBO + "IAO_0000115", (meta.get("definition") or {}).get("val")),
        (OWL + "deprecated", meta.get("deprecated") and "true"),
        *((RDFS + "comment", comment) for comment in meta.get("comments") or ()),
    ]
    for synonym in meta.get("synonyms") or ():
        scope = synonym.get("pred") or "hasRelatedSynonym"
        texts.append((_iri(scope) if ":" in scope else OBO_IN_OWL + scope, synonym.get("val")))
    for pair in meta.get("basicPropertyValues") or ():
        # The format does not say whether a value is text or an IRI.
        if str(pair.get("val")).startswith(("http://", "https://")):
            graph[_iri(pair["pred"])].append((iri, pair["val"]))
        else:
            texts.append((_iri(pair["pred"]), pair.get("val")))
    for predicate, text in texts:
        if text:
            graph[predicate].append((iri, (str(text), "")))


def _iri(name: str) -> str:
    """Expand a CURIE, which some exporters write, to an IRI."""
    prefix, colon, local = name.partition(":")
    if colon and prefix in _PREFIXES:
        return _PREFIXES[prefix] + local
    iri = f"{OBO}{prefix}_{local}"
    return iri if colon and curie(iri) == name else name
