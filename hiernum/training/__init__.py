"""Fine-tuning an encoder on an ontology, and on the user's scored pairs."""

from hiernum.training.recipe import Recipe
from hiernum.training.run import train

__all__ = ["Recipe", "train"]
