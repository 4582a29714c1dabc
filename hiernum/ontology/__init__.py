"""Ontologies: reading them, numbering their concepts, and the similarity of two concepts."""

from hiernum.ontology.core import Concept, Ontology, bundled_folder
from hiernum.ontology.names import Name

__all__ = ["Concept", "Name", "Ontology", "bundled_folder"]
