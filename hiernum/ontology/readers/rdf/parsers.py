"""Parsing Turtle, TriG, N-Triples, N-Quads and JSON-LD with pyoxigraph."""

import re

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from hiernum.common.files import StrPath
from hiernum.ontology.readers.rdf.triples import UNREAD, Graph, Term, blank, literal
from hiernum.ontology.readers.shared import MAX_IRI, MAX_NESTING, checked_iri, malformed, too_deep

_TERM = rb'(?:<[^<>\s]*>|_:\S+|"(?:[^"\\]|\\.)*+"(?:@[\w-]+|\^\^<[^>]*>)?)'
_QUAD = re.compile(rb"(?:\s|#.*)*+(?:%s[ \t]+){3}%s\s*\." % (_TERM, _TERM))
_TRIPLE_BRACKETS = re.compile(
    rb'(<<)|(>>)|<[^<>\n]*>|\#.*|\\.|"""(?s:[^\\]|\\.)*?(?:"""|\Z)|\'\'\'(?s:[^\\]|\\.)*?(?:\'\'\'|\Z)'
    rb'|"(?:[^"\\\n]|\\.)*+"?|\'(?:[^\'\\\n]|\\.)*+\'?'
)


def read_turtle(data: bytes, path: StrPath, base: str, graph: Graph) -> None:
    """Add the triples of Turtle, TriG, N-Triples or N-Quads to `graph`. `data` is UTF-8."""
    _check_nested_triples(data, path)
    syntax = RdfFormat.N_QUADS if _QUAD.match(data) else RdfFormat.TRIG
    try:
        add_parsed(data, syntax, path, base, graph)
    except SyntaxError as error:
        raise malformed(path, error.lineno or 1, "Turtle or N-Triples", problem(error)) from error


def problem(error: SyntaxError) -> str:
    """Return pyoxigraph's message without the position that it starts with."""
    return re.sub(r"^Parser error [^:]*: ", "", error.msg)[:200].rstrip(".")


def add_parsed(data: bytes, syntax: RdfFormat, path: StrPath, base: str, graph: Graph) -> None:
    """Parse `data` and add its triples to `graph`. Raise SyntaxError for a fault."""
    prefix = blank() + "-"
    for quad in parse(data, syntax, base_iri=base, lenient=True):
        predicate = quad.predicate.value
        if predicate in UNREAD:
            continue
        subject, node = quad.subject, quad.object
        name = subject.value
        if len(name) + len(predicate) > MAX_IRI:
            checked_iri(max(name, predicate, key=len), path)
        if type(node) is Literal:
            value: Term = literal(node.value, node.language, node.datatype.value[:MAX_IRI])
        elif type(node) is NamedNode:
            value = node.value[:MAX_IRI]  # Only such things as an embedded image are longer.
        elif type(node) is BlankNode:
            value = prefix + node.value
        else:
            continue  # a statement about a statement
        graph[predicate].append((name if type(subject) is NamedNode else prefix + name, value))


def _check_nested_triples(data: bytes, path: StrPath) -> None:
    """Refuse deeply nested triple terms, which pyoxigraph copies on the stack. Other brackets are safe."""
    if data.count(b"<<") <= MAX_NESTING:
        return
    depth = 0
    for token in _TRIPLE_BRACKETS.finditer(data):
        depth += bool(token[1]) - bool(token[2])
        if depth > MAX_NESTING:
            line = data.count(b"\n", 0, token.start()) + 1
            raise too_deep(f"{path}, line {line}")
