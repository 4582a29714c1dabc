"""OWL axioms as triples, by the W3C's mapping. Functional, Manchester and OWL/XML syntax all come here.

An axiom or expression is a list in the shape of functional syntax, without its annotations:
`["SubClassOf", iri, ["ObjectSomeValuesFrom", iri, iri]]`. A cardinality is an int.
"""

from itertools import pairwise
from typing import Any

from hiernum.ontology.readers.rdf.triples import OWL, RDFS, TYPE, XSD, Graph, Term, add_list, blank

Tree = list[Any]

_ENTITIES = {
    name: OWL + name for name in ("Class", "ObjectProperty", "AnnotationProperty", "NamedIndividual")
}
_ENTITIES |= {"DataProperty": OWL + "DatatypeProperty", "Datatype": RDFS + "Datatype"}
ENTITIES = frozenset(_ENTITIES)

# One triple from each operand to the next.
_LINKS = {
    "SubClassOf": RDFS + "subClassOf",
    "EquivalentClasses": OWL + "equivalentClass",
    "DatatypeDefinition": OWL + "equivalentClass",
    "InverseObjectProperties": OWL + "inverseOf",
    "SameIndividual": OWL + "sameAs",
    "EquivalentObjectProperties": OWL + "equivalentProperty",
    "EquivalentDataProperties": OWL + "equivalentProperty",
}
for _kind in "Object", "Data", "Annotation":
    _LINKS[f"Sub{_kind}PropertyOf"] = RDFS + "subPropertyOf"
    _LINKS[f"{_kind}PropertyDomain"] = RDFS + "domain"
    _LINKS[f"{_kind}PropertyRange"] = RDFS + "range"
CHARACTERISTICS = (
    "Functional",
    "InverseFunctional",
    "Reflexive",
    "Irreflexive",
    "Symmetric",
    "Asymmetric",
    "Transitive",
)
_TYPES = {f"{name}ObjectProperty": f"{OWL}{name}Property" for name in CHARACTERISTICS}
_TYPES["FunctionalDataProperty"] = OWL + "FunctionalProperty"
# The type of a node that lists the operands, and the predicate for just two.
_GROUPS = {
    "DisjointClasses": ("AllDisjointClasses", "disjointWith"),
    "DisjointObjectProperties": ("AllDisjointProperties", "propertyDisjointWith"),
    "DisjointDataProperties": ("AllDisjointProperties", "propertyDisjointWith"),
    "DifferentIndividuals": ("AllDifferent", "differentFrom"),
}
_UNREAD = ("Annotation", "DLSafeRule", "DescriptionGraphRule", "HasKey")


class AxiomError(ValueError):
    """An unknown construct, or a known one with the wrong operands."""


def add_axiom(graph: Graph, axiom: Tree) -> None:
    """Add an axiom's triples to `graph`. Raise AxiomError for one that is not valid."""
    match axiom:
        case [
            "AnnotationAssertion" | "ObjectPropertyAssertion" | "DataPropertyAssertion",
            str(predicate),
            str(subject),
            str() | tuple() as value,
        ]:
            graph[predicate].append((subject, value))
        case ["Declaration", [kind, str(iri)]] if kind in _ENTITIES:
            graph[TYPE].append((iri, _ENTITIES[kind]))
        case ["SubObjectPropertyOf", ["ObjectPropertyChain", *chain], broad]:
            graph[OWL + "propertyChainAxiom"].append((_node(graph, broad), _list(graph, chain)))
        case ["EquivalentClasses", *members]:
            # Through the first named class, so that each definition stands right beside a name.
            nodes = sorted((_node(graph, member) for member in members), key=lambda node: node[:2] == "_:")
            graph[OWL + "equivalentClass"] += ((nodes[0], other) for other in nodes[1:])
        case [name, *operands] if name in _LINKS and (
            len(operands) == 2 or name.startswith(("Same", "Equi"))
        ):
            graph[_LINKS[name]] += pairwise([_node(graph, operand) for operand in operands])
        case [name, subject] if name in _TYPES:
            graph[TYPE].append((_node(graph, subject), _TYPES[name]))
        case [name, a, b] if name in _GROUPS:
            graph[OWL + _GROUPS[name][1]].append((_node(graph, a), _node(graph, b)))
        case [name, *members] if name in _GROUPS:
            _describe(graph, OWL + _GROUPS[name][0], members=_list(graph, members))
        case ["DisjointUnion", str(whole), *members]:
            graph[OWL + "disjointUnionOf"].append((whole, _list(graph, members)))
        case ["ClassAssertion", kind, str(individual)]:
            graph[TYPE].append((individual, _node(graph, kind)))
        case ["ObjectPropertyAssertion", ["ObjectInverseOf", str(predicate)], str(a), str(b)]:
            graph[predicate].append((b, a))
        case ["NegativeObjectPropertyAssertion" | "NegativeDataPropertyAssertion", predicate, str(a), b]:
            target = {"targetValue": b} if isinstance(b, tuple) else {"targetIndividual": _node(graph, b)}
            kind, predicate = OWL + "NegativePropertyAssertion", _node(graph, predicate)
            _describe(graph, kind, sourceIndividual=a, assertionProperty=predicate, **target)
        case ["Import", str(iri)]:
            graph[OWL + "imports"].append((blank(), iri))
        case ["Ontology", *names] if all(isinstance(name, str) for name in names):
            graph[TYPE] += ((iri, OWL + "Ontology") for iri in names[:1])
            graph[OWL + "versionIRI"] += pairwise(names[:2])
        case [name, *_] if name not in _UNREAD:
            raise AxiomError(f"{name} is no OWL axiom, or has the wrong operands")


def _node(graph: Graph, expression: Any) -> str:
    """Add an expression's triples to `graph`, and return its node."""
    if isinstance(expression, str):
        return expression
    if not isinstance(expression, list):
        raise AxiomError(f"expected a name or an expression, not {expression!r:.60}")
    name, *operands = expression
    data = name.startswith("Data")
    kind, restriction = RDFS + "Datatype" if data else OWL + "Class", OWL + "Restriction"
    construct = name.removeprefix("Data" if data else "Object")
    predicate = construct[:1].lower() + construct[1:]
    match construct, operands:
        case "IntersectionOf" | "UnionOf" | "OneOf", _:
            return _describe(graph, kind, **{predicate: _list(graph, operands)})
        case "ComplementOf", [operand]:
            return _describe(
                graph, kind, **{"datatypeComplementOf" if data else predicate: _node(graph, operand)}
            )
        case "InverseOf", [operand]:
            return _describe(graph, None, inverseOf=_node(graph, operand))
        case "SomeValuesFrom" | "AllValuesFrom" | "HasValue", [on, filler]:
            values = {predicate: _term(graph, filler)}
        case "HasSelf", [on]:
            values = {predicate: ("true", "", XSD + "boolean")}
        case "MinCardinality" | "MaxCardinality" | "ExactCardinality", [int(number), on, *fillers]:
            bound = construct.removesuffix("Cardinality").removeprefix("Exact")
            predicate = bound + "Qualified" * bool(fillers) + "Cardinality"
            values = {predicate[0].lower() + predicate[1:]: (str(number), "", XSD + "nonNegativeInteger")}
            values |= {"onDataRange" if data else "onClass": _node(graph, filler) for filler in fillers}
        case "typeRestriction", [str(datatype), *facets] if all(isinstance(f, str) for f in facets[::2]):
            limits = []
            for facet, value in zip(facets[::2], facets[1::2], strict=False):
                limits.append(limit := blank())
                graph[facet].append((limit, _term(graph, value)))
            return _describe(graph, kind, onDatatype=datatype, withRestrictions=add_list(graph, limits))
        case _:
            raise AxiomError(f"{name} is no OWL expression, or has the wrong operands")
    return _describe(graph, restriction, onProperty=_node(graph, on), **values)


def _term(graph: Graph, operand: Any) -> Term:
    return operand if isinstance(operand, tuple) else _node(graph, operand)


def _list(graph: Graph, operands: list[Any]) -> str:
    items = []
    for operand in operands:  # no comprehension and no `_term`: the deepest nesting must fit Python's stack
        items.append(operand if isinstance(operand, tuple) else _node(graph, operand))
    return add_list(graph, items)


def _describe(graph: Graph, kind: str | None, **values: Term) -> str:
    """Add a blank node of the type `kind`, with these OWL properties, and return it."""
    node = blank()
    if kind:
        graph[TYPE].append((node, kind))
    for predicate, value in values.items():
        graph[OWL + predicate].append((node, value))
    return node
