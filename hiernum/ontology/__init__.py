"""Ontologies: reading them, numbering their concepts, and the similarity of two concepts."""

from hiernum.ontology.bundled import bundled_folder
from hiernum.ontology.core import Concept, Ontology
from hiernum.ontology.names import Name

__all__ = ["Concept", "Name", "Ontology", "bundled_folder"]
