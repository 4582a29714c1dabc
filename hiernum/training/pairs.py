"""The user's scored pairs: splitting them, and fitting the routes' weights to them."""

import random
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from datasets import Dataset

from hiernum.encoding import Encoder, scoring
from hiernum.errors import HiernumError
from hiernum.metrics import spearman
from hiernum.routes import Routes
from hiernum.tables import read_pairs

HELD_OUT_SHARE = 0.15
MOST_HELD_OUT = 1000
LEAST_TO_TEST = 5
LEAST_TO_FIT = 25
_CHANNEL_WEIGHTS = (0.0, 0.1, 0.2, 0.4, 0.6, 0.8)
_CORRECTION_WEIGHTS = (0.0, 0.12, 0.25, 0.5, 1.0, 2.0)


class Split(NamedTuple):
    """Columns `first`, `second` and `score`: to train on, to fit weights on, and to report on."""

    train: Dataset
    validation: Dataset
    test: Dataset


def split_pairs(source: Any, columns: Any, seed: int, *, fitting: bool) -> Split:
    """A pair that is repeated, in either order, stays on one side. Too few pairs are all trained on."""
    pairs = read_pairs(source, scores=True, columns=columns)
    if pairs.scores is None or len(set(pairs.scores)) < 2:
        name = source if isinstance(source, str) or hasattr(source, "__fspath__") else "the table"
        raise HiernumError(
            f"All the scores in {name} are equal, so they teach nothing. Give both alike and unlike pairs."
        )
    groups: dict[frozenset[str], list[int]] = {}
    for row, texts in enumerate(zip(pairs.first, pairs.second, strict=True)):
        groups.setdefault(frozenset(text.strip().casefold() for text in texts), []).append(row)
    shuffled = random.Random(seed).sample(list(groups.values()), len(groups))
    size = min(MOST_HELD_OUT, int(HELD_OUT_SHARE * len(groups)))
    tested = size if size >= LEAST_TO_TEST else 0
    fitted = tested + (size if fitting and size >= LEAST_TO_FIT else 0)
    table = Dataset.from_dict({"first": pairs.first, "second": pairs.second, "score": pairs.scores})
    parts = shuffled[fitted:], shuffled[tested:fitted], shuffled[:tested]
    return Split(*(table.select([row for group in part for row in group]) for part in parts))


def fit_routes(encoder: Encoder, pairs: Dataset) -> Routes:
    """The weights of the channel and the correction that rank these pairs best. Ties go to the smaller."""
    columns = pairs.to_dict()
    similarities = encoder.similarities(columns["first"], columns["second"])

    def quality(routes: Routes) -> float:
        return spearman(scoring.score(encoder.ontology, routes, similarities), columns["score"]) or 0

    weights = product(_CHANNEL_WEIGHTS, _CORRECTION_WEIGHTS)
    return max(
        (replace(encoder.routes, channel_weight=a, correction_weight=b) for a, b in weights), key=quality
    )
