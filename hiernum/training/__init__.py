"""Fine-tuning an encoder on an ontology, and on the user's pairs, raw text or teacher."""

from hiernum.training.entry import train
from hiernum.training.recipe import Recipe

__all__ = ["Recipe", "train"]
