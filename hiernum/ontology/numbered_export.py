"""Writing a numbered ontology as Turtle or as a table. Both load back to the same concepts and numbers."""

import logging
import re
from collections.abc import Iterator
from itertools import islice

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from hiernum.algebra import SEPARATOR
from hiernum.common.files import StrPath, ending, peek_bytes, user_path
from hiernum.common.outputs import writing_bytes
from hiernum.errors import HiernumError
from hiernum.ontology.contents import CAUSE_EFFECT, IS_A, PART_OF
from hiernum.ontology.core import Ontology
from hiernum.ontology.names import LABEL, LOOSE, SYNONYM, wrap_id
from hiernum.ontology.readers.rdf.properties import curie
from hiernum.ontology.readers.rdf.triples import OBO, OBO_IN_OWL, OWL, RDFS, SKOS, TYPE
from hiernum.ontology.readers.shared import is_file
from hiernum.tables.writing import check_ending, write_table

logger = logging.getLogger(__name__)

MAX_NUMBERS = 500
_MAX_CHARACTERS = 32_000  # a spreadsheet's cell
_SIGNATURE = b"# Numbered by hiernum."
_OWN = "urn:hiernum:"
_PREFIXES = {"owl": OWL, "rdfs": RDFS, "skos": SKOS, "obo": OBO, "oboInOwl": OBO_IN_OWL, "hiernum": _OWN}
_NAME_PROPERTIES = {
    LABEL: RDFS + "label",
    SYNONYM: SKOS + "altLabel",
    LOOSE: OBO_IN_OWL + "hasRelatedSynonym",
}
_RELATION_PROPERTIES = {
    PART_OF: ("BFO_0000050", "part of"),
    CAUSE_EFFECT: ("RO_0002404", "causally downstream of"),
}
_OPPOSITE = OBO + "RO_0002604"

Node = NamedNode | BlankNode


def check_table_or_turtle(
    path: StrPath, signature: bytes = _SIGNATURE, holding: str = "another ontology"
) -> None:
    """Refuse an unknown ending, and a Turtle file that we did not write: ours start with `signature`."""
    if not is_turtle(path):
        try:
            check_ending(path)
        except HiernumError as error:
            raise HiernumError(f"{error} For Turtle, end it with .ttl.") from None
    elif is_file(user_path(path)):
        start = peek_bytes(path, len(signature))
        if start is not None and signature.startswith(start):
            return
        raise HiernumError(f"{path} holds {holding}, and is not overwritten. Choose another name.")


def write_numbered(ontology: Ontology, path: StrPath) -> None:
    """Write Turtle if the path ends in .ttl or .ttl.gz, else the kind of table that its ending names."""
    numbers = _numbers(ontology)
    if not is_turtle(path):
        header = "id", "label", "parent", "synonyms", "definition", "opposites", "numbers", "count of numbers"
        # Equivalents are each other's parents, which is how a table can say it.
        rows = [
            (
                c.id,
                c.label,
                c.parents + c.equivalents,
                c.synonyms,
                c.definition,
                c.opposites,
                SEPARATOR.join(own),
                total,
            )
            for c, (own, total) in zip(ontology.values(), numbers, strict=True)
        ]
        write_table(path, header, rows)
        return
    body = serialize(_triples(ontology, numbers), format=RdfFormat.TURTLE, prefixes=_PREFIXES) or b""
    data = _SIGNATURE + f" The numbers follow {', '.join(ontology.relations)}.\n".encode() + body
    with writing_bytes(path) as stream:
        stream.write(data)


def is_turtle(path: StrPath) -> bool:
    return ending(path) == ".ttl"


def _numbers(ontology: Ontology) -> list[tuple[list[str], int | str]]:
    """Return each concept's first numbers, as text, with the count of all its numbers."""
    result: list[tuple[list[str], int | str]] = []
    shortened = 0
    for concept in ontology.values():
        numbers, room = concept.numbers, _MAX_CHARACTERS
        texts: list[str] = []
        for text in map(str, islice(numbers, MAX_NUMBERS)):
            if (room := room - len(text) - len(SEPARATOR)) < 0 and texts:
                break
            texts.append(text)
        total = len(texts) if room >= 0 and len(texts) < MAX_NUMBERS else numbers.total
        shortened += total > len(texts)
        # Spreadsheets round integers of more than 15 digits.
        result.append((texts, total if total < 10**15 else str(total)))
    if shortened:
        logger.warning("Concepts with too many numbers to list: %d. Their first ones are written.", shortened)
    return result


def _triples(ontology: Ontology, numbers: list[tuple[list[str], int | str]]) -> Iterator[Triple]:
    """Yield the ontology as OWL classes, with their numbers as annotations."""
    contents, nodes = ontology.contents, [node_of(identifier) for identifier in ontology.ids]
    links: list[list[tuple[str, Node | Literal]]] = [[] for _ in nodes]
    restrictions: list[tuple[Node, str, Node]] = []
    for relation, pairs in contents.links.items():
        for child, parent in pairs.tolist():
            above: Node = nodes[parent]
            if relation != IS_A:
                above = BlankNode(f"r{len(restrictions)}")
                restrictions.append((above, OBO + _RELATION_PROPERTIES[relation][0], nodes[parent]))
            links[child].append((RDFS + "subClassOf", above))
    for predicate, pairs in (OWL + "equivalentClass", contents.equivalents), (_OPPOSITE, contents.opposites):
        for a, b in pairs.tolist():
            links[a].append((predicate, nodes[b]))
    for old, row in contents.old_ids.items():
        links[row].append((OBO_IN_OWL + "hasAlternativeId", Literal(old)))

    yield from _about(BlankNode("ontology"), "Ontology", [])
    annotations = (
        _OWN + "number",
        _OWN + "countOfNumbers",
        SKOS + "definition",
        OBO_IN_OWL + "hasAlternativeId",
    )
    for predicate in *annotations, _NAME_PROPERTIES[SYNONYM], _NAME_PROPERTIES[LOOSE], _OPPOSITE:
        yield from _about(NamedNode(predicate), "AnnotationProperty", [])
    for local, label in (_RELATION_PROPERTIES[relation] for relation in contents.links if relation != IS_A):
        yield from _about(NamedNode(OBO + local), "ObjectProperty", [(RDFS + "label", Literal(label))])
    for row, (own, total) in enumerate(numbers):
        statements: list[tuple[str, Node | Literal]] = [
            (_NAME_PROPERTIES[kind], _literal(text, tag)) for text, tag, kind in contents.names[row]
        ]
        statements += [(SKOS + "definition", Literal(text)) for text in [contents.definitions[row]] if text]
        statements += links[row] + [(_OWN + "number", Literal(number)) for number in own]
        statements += [(_OWN + "countOfNumbers", Literal(str(total)))] * (total != len(own))
        yield from _about(nodes[row], "Class", statements)
    for node, predicate, filler in restrictions:
        statements = [(OWL + "onProperty", NamedNode(predicate)), (OWL + "someValuesFrom", filler)]
        yield from _about(node, "Restriction", statements)


def _about(subject: Node, kind: str, statements: list[tuple[str, Node | Literal]]) -> Iterator[Triple]:
    """Yield a subject's OWL type, and then its (predicate, value) statements."""
    yield Triple(subject, NamedNode(TYPE), NamedNode(OWL + kind))
    for predicate, value in statements:
        yield Triple(subject, NamedNode(predicate), value)


def node_of(identifier: str) -> NamedNode:
    """Return an IRI that the readers turn back into this id."""
    is_term = re.fullmatch(r"[A-Za-z]\w*:[A-Z]?\d+", identifier)
    iri = OBO + identifier.replace(":", "_") if is_term else identifier
    try:
        if re.match(r"\w+://|urn:", iri) and curie(iri) == identifier:
            return NamedNode(iri)
    except ValueError:
        pass  # not a valid IRI
    return NamedNode(wrap_id(identifier))


def _literal(text: str, tag: str) -> Literal:
    try:
        return Literal(text, language=tag or None)
    except ValueError:  # a table may call a language anything
        return Literal(text)
