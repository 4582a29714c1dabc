"""RDF/XML. pyoxigraph is no faster at it, refuses CDATA, names no line and accepts a file that is cut off."""

import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from hiernum.common.files import StrPath
from hiernum.ontology.readers.rdf.triples import (
    OWL,
    RDF,
    TYPE,
    UNREAD,
    XSD,
    Graph,
    Term,
    add_list,
    blank,
    literal,
    resolve,
)
from hiernum.ontology.readers.shared import checked_iri
from hiernum.ontology.readers.xmlfile import XML, XmlFile

_ABOUT, _ID, _NODE_ID, _RESOURCE, _DATATYPE, _PARSE_TYPE, _DESCRIPTION = (
    f"{{{RDF}}}{name}"
    for name in ("about", "ID", "nodeID", "resource", "datatype", "parseType", "Description")
)
_SYNTAX = {_ABOUT, _ID, _NODE_ID, _RESOURCE, _DATATYPE, _PARSE_TYPE}
_LANG, _BASE, _AXIOM = XML + "lang", XML + "base", f"{{{OWL}}}Axiom"
_UNREAD = {"{" + re.sub("(?=[^#/]*$)", "}", iri, count=1) for iri in UNREAD}
_STRING = [(_DATATYPE, XSD + "string")]


def is_single_node(file: XmlFile) -> bool:
    """Tell whether the root has rdf:about. RDF/XML may leave rdf:RDF out around a single node."""
    return RDF + "}about" in file.root_attributes


def read_rdfxml(file: XmlFile, base: str, graph: Graph) -> None:
    """Add the triples of an RDF/XML file to `graph`."""
    reader = _RdfXmlReader(graph, file.path)
    whole: list[Element] = []
    for root, batch in file.records():
        if is_single_node(file):
            whole += batch
        else:
            # Speed trick: skip the many annotations of axioms, unless they hold other nodes.
            nodes = [node for node in batch if node.tag != _AXIOM or any(map(len, node))]
            reader.read(nodes, *reader.scope(root, base, ""))
    if whole:
        root.extend(whole)
        reader.read([root], base, "")


class _PairsByTag(dict[str, list[tuple[str, Term]]]):
    """The graph's lists by ElementTree's name for their predicate."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def __missing__(self, tag: str) -> list[tuple[str, Term]]:
        return self.setdefault(tag, self.graph[_iri(tag)])


class _RdfXmlReader:
    def __init__(self, graph: Graph, path: StrPath) -> None:
        self.graph, self.pairs, self.path = graph, _PairsByTag(graph), path
        self.blank_prefix = blank() + "-"
        # Nodes whose properties are still to be read. A queue, as nesting can exceed Python's stack.
        self.queue: list[tuple[Element, str, str, str]] = []

    def read(self, nodes: list[Element], base: str, language: str) -> None:
        """Add the triples of these node elements, and of all the nodes inside them."""
        for node in nodes:
            self.node(node, base, language)
        pairs = self.pairs
        for node, subject, base, language in self.queue:
            for child in node:
                tag = child.tag
                if tag in _UNREAD and not len(child):
                    continue
                attributes: Any = child.items()
                # Speed trick: the first three branches spare nearly all statements a call of `value`.
                if not attributes and not len(child):
                    value: Term = child.text or "", language
                elif attributes == _STRING:
                    value = child.text or "", ""
                elif len(attributes) == 1 and attributes[0][0] == _RESOURCE:
                    value = resolve(attributes[0][1], base)
                else:
                    value = self.value(child, base, language)
                pairs[tag].append((subject, value))
        self.queue.clear()

    def scope(self, element: Element, base: str, language: str) -> tuple[str, str]:
        """Return the base IRI and the language that hold inside an element."""
        if (own := element.get(_BASE)) is not None:
            base = checked_iri(resolve(own, base), self.path)
        return base, element.get(_LANG, language).lower()

    def node(self, element: Element, base: str, language: str) -> str:
        """Add a node element's type, queue its properties, and return its subject."""
        attributes: Any = element.items()
        if len(attributes) == 1 and attributes[0][0] == _ABOUT:
            subject = resolve(attributes[0][1], base)
        else:
            base, language = self.scope(element, base, language)
            subject = self.subject(element, _ABOUT, base, language)
        if element.tag != _DESCRIPTION:
            self.graph[TYPE].append((subject, _iri(element.tag)))
        self.queue.append((element, subject, base, language))
        return subject

    def subject(self, element: Element, naming: str, base: str, language: str) -> str:
        """Return the node that an element's attributes name, and add the properties that they give it."""
        if (reference := _get(element, naming)) is not None:
            subject = resolve(reference, base)
        elif naming == _ABOUT and (name := _get(element, _ID)) is not None:
            subject = resolve("#" + name, base)
        else:
            name = element.get(_NODE_ID)
            subject = blank() if name is None else self.blank_prefix + name
        for key, text in element.items():
            if _is_property(key):
                self.pairs[key].append(
                    (subject, resolve(text, base) if _iri(key) == TYPE else (text, language))
                )
        return subject

    def value(self, element: Element, base: str, language: str) -> Term:
        """Return the object of a property element."""
        if (datatype := element.get(_DATATYPE)) and not len(element):
            return literal(element.text or "", element.get(_LANG), resolve(datatype, base))
        base, language = self.scope(element, base, language)
        kind = _get(element, _PARSE_TYPE)
        if kind == "Resource":
            self.queue.append((element, subject := blank(), base, language))
            return subject
        if kind == "Collection":
            return add_list(self.graph, [self.node(item, base, language) for item in element])
        if kind or (len(element) and (element.text or "").strip()):
            return _text(element), language
        if len(element):
            return [self.node(child, base, language) for child in element][0]  # noqa: RUF015
        if not (element.text or "").strip() and any(
            key in (_RESOURCE, "resource", _NODE_ID) or _is_property(key) for key in element.attrib
        ):
            return self.subject(element, _RESOURCE, base, language)
        return element.text or "", language


@lru_cache
def _iri(tag: str) -> str:
    return tag.lstrip("{").replace("}", "", 1)


def _get(element: Element, name: str) -> str | None:
    """Return an RDF attribute, with or without its prefix. Early RDF/XML leaves that off."""
    return element.get(name, element.get(name[len(RDF) + 2 :]))


def _is_property(attribute: str) -> bool:
    return attribute[0] == "{" and attribute not in _SYNTAX and not attribute.startswith(XML)


def _text(element: Element) -> str:
    """Return a literal's text without the markup inside it."""
    return "".join(element.itertext())
