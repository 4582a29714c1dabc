"""JSON-LD and OBO Graphs JSON."""

import json
import re
from functools import cache
from typing import Any

from pyoxigraph import RdfFormat

from hiernum.common.files import StrPath, broken_character, decode, read_bytes, user_path
from hiernum.errors import HiernumError
from hiernum.ontology.readers.owl.axioms import add_axiom
from hiernum.ontology.readers.rdf.parsers import add_parsed, problem
from hiernum.ontology.readers.rdf.properties import curie
from hiernum.ontology.readers.rdf.triples import (
    MAX_NESTING,
    OBO,
    OBO_IN_OWL,
    OWL,
    PREFIXES,
    RDFS,
    SKOS,
    TYPE,
    Graph,
    is_file,
    malformed,
    too_deep,
)

MAX_CONTEXTS = 64 << 20

_NODE_TYPES = {"CLASS": "Class", "INDIVIDUAL": "NamedIndividual", "PROPERTY": "ObjectProperty"}
_PREFIXES = PREFIXES | {"skos": SKOS, "obo": OBO, "oboInOwl": OBO_IN_OWL, "oio": OBO_IN_OWL}
_EDGES = {
    "is_a": RDFS + "subClassOf",
    "subClassOf": RDFS + "subClassOf",
    "subPropertyOf": RDFS + "subPropertyOf",
    "inverseOf": OWL + "inverseOf",
    "type": TYPE,
}
# An escaped backslash, a whole surrogate pair, or (captured) half of one.
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]|(ud[89a-f]..))", re.IGNORECASE)


def load_json(data: bytes, path: StrPath) -> Any:
    text = decode(data, path)
    for escape in _ESCAPE.finditer(text) if "\\ud" in text or "\\uD" in text else ():
        if escape[1]:
            line = text.count("\n", 0, escape.start()) + 1
            raise broken_character(f"{path}, line {line}", escape[0])
    try:
        return json.loads(text, strict=False, parse_int=_integer)
    except json.JSONDecodeError as error:
        raise malformed(path, error.lineno, "JSON", error.msg.removesuffix(" at").lower()) from error
    except RecursionError as error:
        raise too_deep(path) from error


def _integer(digits: str) -> int | str:
    # Python refuses to convert thousands of digits.
    return int(digits) if len(digits) < 100 else digits


def read_jsonld(document: Any, path: StrPath, base: str, graph: Graph) -> None:
    saved = cache(lambda address: _saved_context(address, path))
    copied = 0
    for node in _with_contexts(document, path):
        contexts, node["@context"] = _listed(node["@context"]), []
        for context in contexts:
            parts, size = saved(context) if isinstance(context, str) else ([context], 0)
            node["@context"] += parts
            if (copied := copied + size) > MAX_CONTEXTS:
                raise HiernumError(
                    f"{path} repeats saved contexts past the limit of {MAX_CONTEXTS >> 20} MiB. "
                    "Give the context once, beside '@graph'."
                )
    try:
        add_parsed(json.dumps(document).encode(), RdfFormat.JSON_LD, path, base, graph)
    except SyntaxError as error:
        raise HiernumError(f"{path} is not valid JSON-LD: {problem(error)}. Correct it.") from error


def _with_contexts(document: Any, path: StrPath) -> list[dict[str, Any]]:
    """The objects that have a context. Refuses the nesting that would overflow pyoxigraph's stack."""
    level, found = [document], []
    for _ in range(MAX_NESTING):
        found += [node for node in level if isinstance(node, dict) and "@context" in node]
        inner = (node.values() if isinstance(node, dict) else node for node in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
    contexts = (context for node in found for context in _listed(node["@context"]))
    if level or any(_has_long_chain(context) for context in contexts if isinstance(context, dict)):
        raise too_deep(path)
    return found


def _has_long_chain(context: dict[str, Any]) -> bool:
    """Whether terms are defined through other terms to more than the depth allowed."""
    uses = {}
    for term, definition in context.items():
        values = definition.values() if isinstance(definition, dict) else [definition]
        names = [name for name in (term, *values) if isinstance(name, str)]
        used = {part for name in names for part in (name, name.partition(":")[0]) if part[:1] != "@"}
        uses[term] = [other for other in used if other in context and other != term]
    terms = set(context)
    for _ in range(MAX_NESTING):
        terms = set().union(*map(uses.__getitem__, terms))
    return bool(terms)


def _saved_context(address: str, path: StrPath) -> tuple[list[Any], int]:
    """The context in the file beside the ontology that has the address's last segment as its name."""
    name = re.split(r"[/\\:]", address.rstrip("/#"))[-1]
    own = user_path(path)
    for file in own.parent / name, own.parent / f"{name}.jsonld":
        if is_file(file) and not file.samefile(own):
            saved = load_json(data := read_bytes(file), file)
            if isinstance(saved, dict) and "@context" in saved:
                _with_contexts(saved, file)
                return _listed(saved["@context"]), len(data)
    raise HiernumError(
        f"{path} needs the JSON-LD context {address}, and hiernum fetches nothing from the network. "
        f"Save that context beside it as '{name}'."
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def read_obographs(document: Any, path: StrPath, graph: Graph) -> None:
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
    """Some exporters write CURIEs."""
    prefix, colon, local = name.partition(":")
    if colon and prefix in _PREFIXES:
        return _PREFIXES[prefix] + local
    iri = f"{OBO}{prefix}_{local}"
    return iri if colon and curie(iri) == name else name
