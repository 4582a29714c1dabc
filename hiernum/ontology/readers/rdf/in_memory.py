"""The reader of ontologies that are already in memory, in rdflib or owlready2."""

from io import BytesIO
from typing import Any

from hiernum.errors import HiernumError
from hiernum.ontology.readers.rdf.parsers import read_turtle
from hiernum.ontology.readers.rdf.triples import Graph, Term, literal


def read_in_memory(source: Any, base: str, graph: Graph) -> None:
    """Add the triples of an `rdflib.Graph`, or of an owlready2 ontology or world, to `graph`."""
    # Speed trick: comparing the names of classes spares importing a library that the caller does not use.
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(source).__mro__}
    if ("rdflib", "Graph") in kinds:
        _read_rdflib(source, graph)
    elif kinds & {("owlready2", "Ontology"), ("owlready2", "World")}:
        _read_owlready(source, base, graph)
    else:
        raise HiernumError(
            f"Cannot read an ontology from a value of the type {type(source).__name__}. "
            "Give a path, an rdflib.Graph or an owlready2 ontology."
        )


def _read_rdflib(source: Any, graph: Graph) -> None:
    import rdflib

    def term(node: Any) -> Term:
        if isinstance(node, rdflib.Literal):
            return literal(str(node), node.language, node.datatype and str(node.datatype))
        return f"_:{node}" if isinstance(node, rdflib.BNode) else str(node)

    for subject, predicate, value, *_ in source.quads() if hasattr(source, "quads") else source:
        if not isinstance(subject, rdflib.Literal):
            graph[str(predicate)].append((term(subject), term(value)))


def _read_owlready(source: Any, base: str, graph: Graph) -> None:
    """Read an ontology with the imports that it has loaded, or a whole world."""
    imported = getattr(type(source), "indirectly_imported_ontologies", None)
    for part in imported(source) if imported else [source]:
        part.save(saved := BytesIO(), format="ntriples")
        read_turtle(saved.getvalue(), "The owlready2 ontology", base, graph)
