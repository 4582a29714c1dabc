"""`Graph`, the triples that every syntax of OWL, RDFS and SKOS is parsed into, and RDF's namespaces."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any
from urllib.parse import urljoin

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}
TYPE, FIRST, REST, NIL = RDF + "type", RDF + "first", RDF + "rest", RDF + "nil"
# Speed trick: parsers drop these predicates, which are never read and fill much of a large ontology.
UNREAD = {OWL + "annotated" + name for name in ("Source", "Property", "Target")}
UNREAD |= {OBO_IN_OWL + name for name in ("hasDbXref", "hasOBONamespace", "inSubset", "creation_date")}

# Relative IRIs resolve as if the opened file lay here, so that ids do not depend on where it really lies.
LOCAL = "file://hiernum/"
FOLDER = LOCAL + "-/" * 16

# An IRI or a blank node ("_:...") is a str. A literal is (text, language) or (text, "", datatype).
Term = Any
# Predicate -> (subject, object) pairs.
Graph = defaultdict[str, list[tuple[str, Term]]]

_TEXT_TYPES = {XSD + "string", RDF + "langString", RDF + "XMLLiteral", RDF + "HTML", RDFS + "Literal", None}
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:").match
_blanks = count()


def blank() -> str:
    """Return a new blank node."""
    return f"_:b{next(_blanks)}"


def literal(text: str, language: str | None = None, datatype: str | None = None) -> Term:
    """Make a literal: (text, language) for any kind of text, and otherwise (text, "", datatype)."""
    if language or datatype in _TEXT_TYPES:
        return text, language.lower() if language else ""
    if datatype == RDF + "PlainLiteral":
        tagged = re.fullmatch(r"(.*)@([a-zA-Z]{2,3}(?:-\w+)*|)", text, re.DOTALL)
        return (tagged[1], tagged[2].lower()) if tagged else (text, "")
    return text, "", datatype


def resolve(reference: str, base: str) -> str:
    """Resolve a relative IRI against `base`."""
    if reference.startswith("http://") or _ABSOLUTE(reference):
        return reference
    target, mark, fragment = reference.partition("#")
    document = base.partition("#")[0]
    try:
        return (urljoin(document, target) if target else document) + mark + fragment
    except ValueError:  # brackets that are no IPv6 address
        return reference


def relative(iri: str) -> str:
    """Return an IRI that a file gave as relative, as a path from the opened file's folder. Others stay."""
    if not iri.startswith(LOCAL + "-/"):
        return iri.removeprefix(LOCAL[:-1]) if iri.startswith(LOCAL) else iri
    document, mark, fragment = iri.partition("#")
    return posixpath.relpath("/" + document, "/" + FOLDER) + mark + fragment


def add_list(graph: Graph, items: list[Term]) -> str:
    """Add an RDF list to `graph`, and return its head."""
    head = NIL
    for item in reversed(items):
        cell = blank()
        graph[FIRST].append((cell, item))
        graph[REST].append((cell, head))
        head = cell
    return head


def instances(graph: Graph, *types: str) -> Iterator[str]:
    """Yield the subjects that have one of these types."""
    return (subject for subject, kind in graph[TYPE] if kind in types)
