"""From a pair's features to its logit: a weighted sum, and a few hidden units for how the features interact.

`benchmarks/alignment_weights.py` fits the figures in weights.json, once for ontologies and once for graphs.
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
    """`table` is (ROWS, 1 + hidden units). Its first column is the plain sum."""

    table: ndarray

    @classmethod
    def fitted(cls, kind: str) -> "Weights":
        rows = json.loads(files(__package__).joinpath("weights.json").read_bytes())[kind]
        return cls(np.array([rows[name] for name in ROWS], np.float32))

    def units(self, features: ndarray) -> ndarray:
        sums = features @ self.table[:-2] + self.table[-2]
        sums[:, 1:] = np.tanh(sums[:, 1:])
        return sums

    def __call__(self, features: ndarray) -> ndarray:
        return self.units(features) @ self.table[-1]
