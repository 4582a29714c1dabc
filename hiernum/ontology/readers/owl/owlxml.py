"""The reader of OWL/XML."""

from typing import Any
from xml.etree.ElementTree import Element

from hiernum.errors import HiernumError
from hiernum.ontology.readers.owl.axioms import ENTITIES, AxiomError, Tree, add_axiom
from hiernum.ontology.readers.rdf.triples import LOCAL, PREFIXES, Graph, blank, literal, resolve
from hiernum.ontology.readers.shared import MAX_NESTING, checked_iri, too_deep
from hiernum.ontology.readers.xmlfile import XML, XmlFile


def read_owlxml(file: XmlFile, base: str, graph: Graph) -> None:
    """Add the axioms of an OWL/XML file to `graph`, as triples."""
    reader = None
    for root, batch in file.records():
        if reader is None:
            names = [name for key in ("ontologyIRI", "versionIRI") if (name := root.get(key))]
            add_axiom(graph, ["Ontology", *names])
            reader = _OwlXmlReader(
                file, resolve(root.get(XML + "base") or root.get("ontologyIRI") or "", base)
            )
        for element in batch:
            try:
                reader.add(element, graph)
            except AxiomError as error:
                raise HiernumError(
                    f"{file.path}, line {file.line_of_record(reader.count)}: not valid OWL/XML: {error}. "
                    "Correct that element."
                ) from error


class _OwlXmlReader:
    """Converts the root's children, one at a time, to the trees that `add_axiom` takes."""

    def __init__(self, file: XmlFile, base: str) -> None:
        self.file, self.base = file, checked_iri(base, file.path)
        self.prefixes, self.blank_prefix = dict(PREFIXES), blank() + "-"
        self.count = 0

    def add(self, element: Element, graph: Graph) -> None:
        self.count += 1
        name = element.tag.rpartition("}")[2]
        if name == "Prefix":
            iri = checked_iri(resolve(element.get("IRI", ""), self.base), self.file.path)
            self.prefixes[element.get("name", "").removesuffix(":")] = iri
        elif name == "Import":
            add_axiom(graph, [name, resolve((element.text or "").strip(), self.base)])
        elif name == "Declaration":
            for entity in element:
                if (kind := entity.tag.rpartition("}")[2]) != "Annotation":
                    add_axiom(graph, [name, [kind, *self.operands(entity, 1)]])
        else:
            add_axiom(graph, self.tree(name, element, 1))

    def tree(self, name: str, element: Element, depth: int) -> Tree:
        if depth > MAX_NESTING:
            raise too_deep(f"{self.file.path}, line {self.file.line_of_record(self.count)}")
        tree: Tree = [name]
        if (number := element.get("cardinality", "").strip()).isdecimal():
            tree.append(int(number[:18]))
        for child in element:
            tree += self.operands(child, depth + 1)
        return tree

    def operands(self, element: Element, depth: int) -> list[Any]:
        """Return what an element adds to its parent's tree: one operand, a facet's two, or none."""
        name, text = element.tag.rpartition("}")[2], element.text or ""
        if name in ENTITIES:
            iri = element.get("IRI")
            return [self.expand(element.get("abbreviatedIRI", "")) if iri is None else self.iri(iri)]
        match name:
            case "Literal":
                datatype = element.get("datatypeIRI")
                # Here, unlike in RDF, a plain literal's text does not end in its language.
                plain = not datatype or datatype.endswith("#PlainLiteral")
                return [literal(text, element.get(XML + "lang"), None if plain else datatype)]
            case "IRI":
                return [self.iri(text.strip())]
            case "AbbreviatedIRI":
                return [self.expand(text.strip())]
            case "Annotation":
                return []
            case "AnonymousIndividual":
                return [self.blank_prefix + element.get("nodeID", "")]
            case "FacetRestriction":
                return [element.get("facet", ""), *self.tree(name, element, depth)[1:]]
        return [self.tree(name, element, depth)]

    def iri(self, reference: str) -> str:
        # The OWL API cuts its base off an IRI as text, which leaves "/Ship" or "Ship" of ".../onto/Ship".
        if ":" in reference or reference[:1] in "#." or self.base.startswith(LOCAL):
            return resolve(reference, self.base)
        return self.base + reference

    def expand(self, name: str) -> str:
        prefix, _, local = name.partition(":") if ":" in name else ("", "", name)
        if not name:
            raise AxiomError("an entity has no IRI")
        if prefix not in self.prefixes:
            raise AxiomError(f"the prefix '{prefix[:60]}:' is not declared")
        return self.prefixes[prefix] + local
