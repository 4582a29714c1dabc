"""Classifying with HermiT, which owlready2 carries."""

import json
import logging
import shutil
from io import BytesIO

from hiernum.errors import HiernumError
from hiernum.ontology.readers.rdf.properties import curie
from hiernum.ontology.readers.rdf.triples import OWL, RDF, RDFS, TYPE, XSD, Graph, Term, instances, relative

logger = logging.getLogger(__name__)

_BUILT_IN = (OWL, RDF, RDFS, XSD)
_ALIAS = "urn:hiernum:term#t"
_NOT_LOGIC = {OWL + name for name in ("imports", "versionIRI", "versionInfo", "priorVersion", "deprecated")}
_NOT_LOGIC |= {OWL + name for name in ("Ontology", "Axiom", "Annotation", "AnnotationProperty")}
_NOT_LOGIC |= {RDFS + name for name in ("label", "comment", "seeAlso", "isDefinedBy")}


def classify(graph: Graph, name: str) -> None:
    """Add the inferred parents, equivalents and types of individuals to the graph."""
    import owlready2

    if not shutil.which(owlready2.JAVA_EXE):
        raise HiernumError(
            "Reasoning needs Java, and none is on the PATH. "
            "Install Java, or leave --reason out (reason= in Python)."
        )
    aliases: dict[str, int] = {}
    world = owlready2.World()
    try:
        world.get_ontology("urn:hiernum:stated#").load(
            fileobj=BytesIO(_logic(graph, aliases)), format="ntriples"
        )
        with (inferences := world.get_ontology("urn:hiernum:inferred#")):
            owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
        inferred = [[world._unabbreviate(term) for term in triple] for triple in inferences.get_triples()]
    except owlready2.OwlReadyInconsistentOntologyError as error:
        raise HiernumError(
            f"{name} is inconsistent: its axioms contradict each other, so nothing can be inferred. "
            "Protégé explains such contradictions. Correct it, or leave --reason out (reason= in Python)."
        ) from error
    except owlready2.OwlReadyError as error:
        message = " ".join(line for line in str(error).splitlines()[1:] if not line.startswith("\tat "))
        raise HiernumError(
            f"The reasoner failed on {name}: {message[:300]}. Leave --reason out (reason= in Python)."
        ) from error
    finally:
        world.close()
    iris = {f"{_ALIAS}{number}": iri for iri, number in aliases.items()}
    unsatisfiable = set()
    for subject, predicate, target in inferred:
        if subject in iris and target == OWL + "Nothing":
            unsatisfiable.add(curie(relative(iris[subject])))
        elif (
            subject in iris
            and target in iris
            and predicate in (TYPE, RDFS + "subClassOf", OWL + "equivalentClass")
        ):
            graph[predicate].append((iris[subject], iris[target]))
    if unsatisfiable:
        logger.warning(
            "%s has classes that can have no members (%d, such as %s). They stay where it puts them.",
            *(name, len(unsatisfiable), min(unsatisfiable)),
        )


def _logic(graph: Graph, aliases: dict[str, int]) -> bytes:
    """Write the axioms as N-Triples with a plain alias for each IRI, and record those in `aliases`.

    owlready2 gets no import, which it would fetch, and no annotation, as some make it run Python code.
    """

    def written(term: Term) -> str:
        if isinstance(term, tuple):
            datatype = term[2] if term[2:] else XSD + "string"
            return json.dumps(term[0]) + (f"@{term[1]}" if term[1].isalpha() else f"^^{written(datatype)}")
        if term.startswith(_BUILT_IN) and term.partition("#")[2].isalnum():
            return f"<{term}>"
        number = aliases.setdefault(term, len(aliases))
        return f"_:b{number}" if term.startswith("_:") else f"<{_ALIAS}{number}>"

    properties = set(instances(graph, OWL + "ObjectProperty", OWL + "DatatypeProperty"))
    properties.update(on for _, on in graph[OWL + "onProperty"])
    notes = set(instances(graph, OWL + "AnnotationProperty", OWL + "Axiom", OWL + "Ontology")) - properties
    notes.update(
        node for node, kind in graph[TYPE] if str(kind).startswith("http://www.w3.org/2003/11/swrl#")
    )
    lines = (
        f"{written(subject)} {written(predicate)} {written(target)} .\n"
        for predicate, pairs in graph.items()
        if predicate in properties or (predicate.startswith(_BUILT_IN) and predicate not in _NOT_LOGIC)
        for subject, target in pairs
        if subject not in notes and target not in _NOT_LOGIC
    )
    return "".join(lines).encode()
