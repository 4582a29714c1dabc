"""The reader of OWL's Manchester syntax."""

import re
from collections.abc import Callable
from typing import Any

from hiernum.common.files import StrPath
from hiernum.ontology.readers.owl.axioms import CHARACTERISTICS, AxiomError, Tree, add_axiom
from hiernum.ontology.readers.owl.lexer import IRI, QUOTED, SPACE, Document
from hiernum.ontology.readers.rdf.triples import RDF, XSD, Graph, Term
from hiernum.ontology.readers.shared import MAX_NESTING

_FRAMES = {
    name + ":": name for name in ("Class", "ObjectProperty", "DataProperty", "AnnotationProperty", "Datatype")
}
_FRAMES["Individual:"] = "NamedIndividual"
# A frame's section or a free-standing list -> its axiom; {} stands for the kind of property.
_SECTIONS = {
    "SubClassOf:": "SubClassOf",
    "SuperClassOf:": "SubClassOf",
    "SubPropertyOf:": "Sub{}PropertyOf",
    "SuperPropertyOf:": "Sub{}PropertyOf",
    "Domain:": "{}PropertyDomain",
    "Range:": "{}PropertyRange",
    "InverseOf:": "InverseObjectProperties",
    "Types:": "ClassAssertion",
    "SameAs:": "SameIndividual",
    "DifferentFrom:": "DifferentIndividuals",
}
_REVERSED = ("SuperClassOf:", "SuperPropertyOf:", "Types:")
_LISTS = {
    "EquivalentClasses:": "EquivalentClasses",
    "DisjointClasses:": "DisjointClasses",
    "EquivalentProperties:": "EquivalentObjectProperties",
    "DisjointProperties:": "DisjointObjectProperties",
    "SameIndividual:": "SameIndividual",
    "DifferentIndividuals:": "DifferentIndividuals",
}
_TOP_LEVEL = {"Prefix:", "Ontology:", "Import:", "Rule:", *_FRAMES, *_LISTS}
_KEYWORDS = (
    _TOP_LEVEL | _SECTIONS.keys() | {"Annotations:", "EquivalentTo:", "DisjointWith:", "DisjointUnionOf:"}
)
_KEYWORDS |= {"Characteristics:", "SubPropertyChain:", "Facts:", "HasKey:"}

_DATATYPES = ("integer", "decimal", "float", "string")  # these need no prefix
_QUANTIFIERS = {"some": "SomeValuesFrom", "only": "AllValuesFrom", "value": "HasValue"}
_CARDINALITIES = {"min": "MinCardinality", "max": "MaxCardinality", "exactly": "ExactCardinality"}
_FACETS = {">=": "minInclusive", ">": "minExclusive", "<=": "maxInclusive", "<": "maxExclusive"}
_NAME = rf"""(?!<[=\s]){IRI}|'(?:[^'\\\n]|\\.)*+'|(?:[^\s()\[\]{{}}<>,"\\]|\\.)++"""
_TOKEN = re.compile(
    rf"{SPACE}({'|'.join(sorted(_KEYWORDS))}|{QUOTED}(?:@[\w-]++|\s*+\^\^\s*+(?:{_NAME}))?|{_NAME}|[<>]=?|\S|)"
)
_NUMBER = re.compile(r"[+-]?(?:(\d++)|(\d*+\.\d++)|(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?[fF]?)").fullmatch


def read_manchester(text: str, path: StrPath, base: str, graph: Graph) -> None:
    """Add the axioms of a file in Manchester syntax to `graph`, as triples."""
    _ManchesterParser(text, path, base).read(graph)


class _ManchesterParser(Document):
    """A recursive-descent parser. A method reads the construct that it is named for, from `token` on."""

    syntax = "OWL Manchester syntax"

    def read(self, graph: Graph) -> None:
        self.graph, self.depth = graph, 0
        self.tokens = _TOKEN.finditer(self.text)
        # Only a property's declaration, which may come later, tells a data restriction from an object one.
        self.data_properties = set(re.findall(rf"DataProperty:\s*+({_NAME})", self.text))
        self.token = ""
        self.take()
        try:
            while self.token:
                self.statement()
        except AxiomError as error:
            raise self.error(str(error)) from error

    def statement(self) -> None:
        keyword = self.expect(*_TOP_LEVEL, "Annotations:", what="a keyword such as 'Class:'")
        if keyword in _FRAMES:
            self.frame(_FRAMES[keyword])
        elif keyword in _LISTS:
            self.add(_LISTS[keyword], *self.several(self.expression))
        elif keyword == "Prefix:":
            prefix = self.take().removesuffix(":")
            self.declare(prefix, self.name())
        elif keyword == "Ontology:":
            while self.token and self.token not in _KEYWORDS:
                self.add("Ontology", self.name())
        elif keyword == "Import:":
            self.add("Import", self.name())
        elif keyword == "Annotations:":
            self.several(self.annotation)
        else:
            self.skip_to(_TOP_LEVEL)

    def frame(self, kind: str) -> None:
        self.skip_annotations()
        subject = self.expression()  # The OWL API heads a frame with an expression, for a general axiom.
        if isinstance(subject, str) and not subject.startswith("_:"):
            self.add("Declaration", [kind, subject])
        while self.token in _KEYWORDS and self.token not in _TOP_LEVEL:
            self.section(self.take(), subject, kind)

    def section(self, keyword: str, subject: Any, kind: str) -> None:
        flavour = kind.removesuffix("Property") if kind.endswith("Property") else "Object"
        plural = f"{flavour}Properties" if kind.endswith("Property") else "Classes"
        if keyword == "Annotations:":
            for predicate, value in self.several(self.annotation):
                if isinstance(subject, str):
                    self.add("AnnotationAssertion", predicate, subject, value)
        elif keyword == "Facts:":
            for negative, predicate, value in self.several(
                lambda: (self.accept("not"), self.atom(), self.value())
            ):
                self.add("Negative" * negative + "ObjectPropertyAssertion", predicate, subject, value)
        elif keyword == "Characteristics:":
            for name in self.several(lambda: self.expect(*CHARACTERISTICS, what="a characteristic")):
                self.add(name + "ObjectProperty", subject)
        elif keyword == "SubPropertyChain:":
            for chain in self.several(lambda: self.joined(self.atom, "o")):
                self.add("SubObjectPropertyOf", ["ObjectPropertyChain", *chain], subject)
        elif keyword == "HasKey:":
            self.skip_annotations()
            self.skip_to(_KEYWORDS)
        elif keyword == "DisjointUnionOf:":
            self.add("DisjointUnion", subject, *self.several(self.expression))
        else:
            name = (
                _SECTIONS.get(keyword)
                or ("Equivalent" if keyword == "EquivalentTo:" else "Disjoint") + plural
            )
            for other in self.several(lambda: self.expression(data=kind == "Datatype")):
                self.add(
                    name.format(flavour), *((other, subject) if keyword in _REVERSED else (subject, other))
                )

    def add(self, *axiom: Any) -> None:
        add_axiom(self.graph, list(axiom))

    # Lists

    def several(self, item: Callable[[], Any]) -> list[Any]:
        """Read items between commas, each of which may have annotations before it."""
        items = []
        while True:
            self.skip_annotations()
            items.append(item())
            if not self.accept(","):
                return items
            while self.accept(","):  # The OWL API doubles some, and people leave one at the end.
                pass
            if not self.token or (self.token in _KEYWORDS and self.token != "Annotations:"):
                return items

    def joined(self, item: Callable[[], Any], *separators: str) -> list[Any]:
        items = [item()]
        while self.accept(*separators):
            items.append(item())
        return items

    def skip_annotations(self) -> None:
        while self.accept("Annotations:"):
            self.descend(1)
            self.several(self.annotation)
            self.descend(-1)

    def annotation(self) -> tuple[str, Term]:
        return self.name(), self.value()

    # Expressions

    def expression(self, *, data: bool = False) -> Any:
        flavour = "Data" if data else "Object"
        union: Tree = [flavour + "UnionOf"]
        while len(union) == 1 or self.accept("or"):
            terms = [self.primary(data)]
            while self.accept("and", "that"):
                terms.append(self.primary(data))
            union.append([flavour + "IntersectionOf", *terms] if terms[1:] else terms[0])
        return union if union[2:] else union[1]

    def primary(self, data: bool) -> Any:
        self.descend(1)
        flavour = "Data" if data else "Object"
        if self.accept("not"):
            found: Any = [flavour + "ComplementOf", self.primary(data)]
        elif self.accept("{"):
            members = self.joined(self.value, ",")
            self.expect("}")
            found = ["DataOneOf" if isinstance(members[0], tuple) else "ObjectOneOf", *members]
        else:
            on_data = self.token in self.data_properties
            if self.accept("("):
                found = self.expression(data=data)
                self.expect(")")
            elif data and self.token in _DATATYPES:
                found = XSD + self.take()
            else:
                found = self.atom()
            found = self.restriction(found, on_data)
        self.descend(-1)
        return found

    def restriction(self, head: Any, data: bool) -> Any:
        """Read the restriction or facets that follow `head`. Return `head` itself if none do."""
        word = self.token
        if self.accept("["):
            facets = self.joined(self.facet, ",")
            self.expect("]")
            return ["DatatypeRestriction", head, *(part for facet in facets for part in facet)]
        flavour = "Data" if data else "Object"
        if self.accept("Self"):
            return ["ObjectHasSelf", head]
        if self.accept(*_QUANTIFIERS):
            if self.accept("Self"):
                return ["ObjectHasSelf", head]
            return [
                flavour + _QUANTIFIERS[word],
                head,
                self.value() if word == "value" else self.primary(data),
            ]
        if self.accept(*_CARDINALITIES):
            if not re.fullmatch("[0-9]{1,18}", self.token):
                raise self.unexpected("a number")
            number = int(self.take())
            bare = self.token in _KEYWORDS or self.token in ("", ",", ")", "and", "or", "that")
            return [flavour + _CARDINALITIES[word], number, head, *([] if bare else [self.primary(data)])]
        return head

    def facet(self) -> tuple[str, Term]:
        name = self.take()
        return (RDF if name == "langRange" else XSD) + _FACETS.get(name, name), self.value()

    def atom(self) -> Any:
        if not self.accept("inverse"):
            return self.name()
        bracketed = self.accept("(")
        inverse = ["ObjectInverseOf", self.name()]
        if bracketed:
            self.expect(")")
        return inverse

    def value(self) -> Term:
        if self.token[:1] == '"' and self.token != '"':
            found = self.literal(self.token)
        elif self.token in ("true", "false"):
            found = self.token, "", XSD + "boolean"
        elif number := _NUMBER(self.token):
            found = (
                self.token.rstrip("fF"),
                "",
                XSD + ("integer" if number[1] else "decimal" if number[2] else "float"),
            )
        else:
            return self.name()
        self.take()
        return found

    def name(self) -> str:
        token = self.token
        if token in _KEYWORDS or token[:1] in '()[]{},">' or token in ("<", "<=", "'"):
            raise self.unexpected("a name")
        if token[0] == "'":  # a name with spaces, as Protégé shows it
            token = token.strip("'").replace("\\", "").replace(" ", "_").replace(":", "_") or "_"
        iri = self.iri(token)
        self.take()
        return iri

    # Tokens

    def take(self) -> str:
        """Return the current token, and move to the next."""
        taken = self.token
        if found := next(self.tokens, None):
            self.token = found[1]
            self.position = found.start(1) if self.token else self.position
        return taken

    def skip_to(self, keywords: set[str]) -> None:
        while self.token and self.token not in keywords:
            if self.token in ('"', "\\"):
                raise self.error("a quoted text has no closing quote")
            self.take()

    def accept(self, *tokens: str) -> bool:
        """Take the current token if it is one of these, and tell whether it was."""
        return self.token in tokens and bool(self.take())

    def expect(self, *tokens: str, what: str = "") -> str:
        if self.token not in tokens:
            raise self.unexpected(what or f"'{tokens[0]}'")
        return self.take()

    def unexpected(self, what: str) -> Exception:
        return self.error(
            f"expected {what}, but " + (f"found '{self.token[:60]}'" if self.token else "it ends")
        )

    def descend(self, step: int) -> None:
        """Change the depth of nesting by `step`, and refuse one past the limit."""
        self.depth += step
        if self.depth > MAX_NESTING:
            raise self.too_deep()
