"""What each piece of evidence adds to a pair's logit. `benchmarks/alignment_weights.py` fits the figures."""

import numpy as np
from numpy import ndarray

from hiernum.alignment import structure, wording
from hiernum.alignment.reading import KINDS

FEATURES = (
    *wording.FEATURES,
    *structure.FEATURES,
    *("rivals", "overlap", "agreement", "agreement x likeness", "first round", "constant"),
)
# For ontologies, and for knowledge graphs.
_WEIGHTS = {
    "likeness": (1.03, 4.57),
    "first likeness": (2.14, 0.21),
    "consonants": (1.94, 3.83),
    "same words": (8.11, 4.64),
    "more covered": (-1.72, -1.87),
    "less covered": (6.96, 6.11),
    "more missing": (-1.72, 0.43),
    "less missing": (-1.69, -0.99),
    "in context": (4.3, 0.94),
    "one number": (-0.36, -0.94),
    "two numbers": (-2.27, -0.6),
    "synonyms": (-0.3, 0.1),
    "loose": (-0.2, 0.0),
    "nameless": (0.0, 0.2),
    "one hop": (1.41, 3.92),
    "two hops": (-0.2, 1.46),
    "shared": (-3.06, 1.58),
    "shared share": (-2.71, -0.73),
    "less unshared": (-0.55, -1.8),
    "more unshared": (-0.49, -1.82),
    "related": (5.85, 1.66),
    "related share": (3.97, -0.3),
    "relations": (0.93, 1.01),
    "degrees": (-1.12, -0.48),
    "unlinked": (0.53, 0.03),
    "rivals": (-8.45, -4.35),
    "overlap": (5.84, 3.16),
    "agreement": (-2.84, -6.73),
    "agreement x likeness": (-9.18, -2.92),
    "first round": (2.98, 0.62),
    "constant": (-2.68, -5.41),
}


def weights_for(kind: str) -> ndarray:
    return np.array([_WEIGHTS[name][KINDS.index(kind)] for name in FEATURES], np.float32)
