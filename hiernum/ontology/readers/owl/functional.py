"""The reader of OWL's functional syntax."""

import re

from hiernum.common.files import StrPath
from hiernum.ontology.readers.owl.axioms import AxiomError, Tree, add_axiom
from hiernum.ontology.readers.owl.lexer import IRI, QUOTED, SPACE, Document
from hiernum.ontology.readers.rdf.triples import Graph
from hiernum.ontology.readers.shared import MAX_NESTING

_NAME = rf'{IRI}|[^\s()<>"=:]*+:[^\s()<>"=]*+'
_TOKEN = re.compile(
    rf"{SPACE}(?:(?P<close>\))|(?P<open>[A-Za-z]*+)\s*+\(|(?P<prefix>[^\s()<>\"=:]*+):\s*+="
    rf"|(?P<name>{_NAME})|(?P<literal>{QUOTED}(?:\s*+@[\w-]++|\s*+\^\^\s*+(?:{_NAME}))?)"
    r"|(?P<number>[0-9]{1,18}+(?![0-9]))|(?P<other>\S*+))"
)


def read_functional(text: str, path: StrPath, base: str, graph: Graph) -> None:
    """Add the axioms of a file in functional syntax to `graph`, as triples."""
    _FunctionalParser(text, path, base).read(graph)


class _FunctionalParser(Document):
    syntax = "OWL functional syntax"

    def read(self, graph: Graph) -> None:
        """Build a tree of each axiom on a stack, and add it to `graph` when its bracket closes."""
        tree: Tree = []
        outer: list[Tree] = []
        finished = False
        for token in _TOKEN.finditer(self.text):
            kind = token.lastgroup or ""
            text, self.position = token[kind], token.start(kind)
            if kind == "open":
                outer.append(tree)
                tree = [text]
                if len(outer) > MAX_NESTING:
                    raise self.too_deep()
            elif kind == "other" or not outer:
                if text or outer or not finished:
                    ends = "it ends too early, before the ')' that closes 'Ontology('"
                    raise self.error(f"did not expect '{text[:60]}'" if text else ends)
            elif kind == "name":
                tree.append(self.iri(text))
            elif kind == "close":
                closed, tree = tree, outer.pop()
                if len(outer) > 1:
                    if closed[0] != "Annotation":
                        tree.append(closed)
                else:
                    self.add(closed, graph)
                    finished |= closed[0] == "Ontology" and not outer
            else:
                tree.append(
                    self.literal(text) if kind == "literal" else int(text) if kind == "number" else text
                )

    def add(self, tree: Tree, graph: Graph) -> None:
        match tree:
            case ["Prefix", str(prefix), str(iri)]:
                self.declare(prefix, iri)
            case _:
                try:
                    add_axiom(graph, tree)
                except AxiomError as error:
                    raise self.error(str(error)) from error
