"""The fitted scorer that turns a pair's features into a logit: a linear term plus one small tanh layer.

`benchmarks/alignment_weights.py` fits the values in weights.json, once for ontologies and once for graphs.
"""

import json
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy import ndarray

from hiernum.alignment.seu.matcher import FEATURES

ROWS = (*FEATURES, "constant", "output")


@dataclass(frozen=True)
class Weights:
    """The scorer's parameters.

    Attributes:
        table: (ROWS, 1 + hidden units). A row for each feature, then the biases, then the output weights. The
            first column is the linear term.
    """

    table: ndarray

    @classmethod
    def fitted(cls, kind: str) -> "Weights":
        """Load the bundled weights for "ontology" or "graph"."""
        rows = json.loads(files(__package__).joinpath("weights.json").read_bytes())[kind]
        return cls(np.array([rows[name] for name in ROWS], np.float32))

    def units(self, features: ndarray) -> ndarray:
        """Return the linear term and the hidden activations, as (pairs, 1 + hidden units)."""
        sums = features @ self.table[:-2] + self.table[-2]
        sums[:, 1:] = np.tanh(sums[:, 1:])
        return sums

    def __call__(self, features: ndarray) -> ndarray:
        """Map (pairs, FEATURES) to logits, (pairs,)."""
        return self.units(features) @ self.table[-1]
