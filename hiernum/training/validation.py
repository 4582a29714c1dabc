"""Choosing the validation data, and fitting the routes' weights to it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import NamedTuple

from hiernum.encoding import Encoder
from hiernum.routes import scoring
from hiernum.routes.settings import Routes
from hiernum.training.data.held_out import HeldOutTask, similarities
from hiernum.training.data.preparation import TrainingData

_CHANNEL_WEIGHTS = (0.0, 0.1, 0.2, 0.4, 0.7)
_CORRECTION_WEIGHTS = (0.06, 0.12, 0.25, 0.5, 1.0, 2.0)
_MUS = (None, 0.25, 0.75)
# Fitted weights must gain this much, divided by the square root of the number of items: a smaller gain may be
# noise. The ontology's own tasks are a poor likeness of real text, so they must show far more.
PAIR_MARGIN, ONTOLOGY_MARGIN = 0.1, 0.8


class Validation(NamedTuple):
    """The validation tasks, the encoder that is measured on them, and the `margin` for `fit_routes`."""

    encoder: Encoder
    tasks: Sequence[HeldOutTask]
    margin: float

    @classmethod
    def choose(cls, encoder: Encoder, data: TrainingData) -> "Validation":
        """Take the tasks of the user's pairs and teacher if either was given, and else the ontology's."""
        encoder, margin = (encoder, PAIR_MARGIN) if data.user_splits else (data.student, ONTOLOGY_MARGIN)
        tasks = [task for splits in data.user_splits or [data.ontology] for task in splits.validation]
        return cls(encoder, tasks, margin / max(sum(len(task.first) for task in tasks), 1) ** 0.5)


def fit_routes(encoder: Encoder, tasks: Sequence[HeldOutTask], margin: float = 0) -> tuple[Routes, float]:
    """Grid-search the routes' weights and mu. Return the best routes and their mean quality on the tasks.

    The encoder's own routes stay unless others beat them by more than `margin`. In a tie, the smallest
    weights win.
    """
    found = list(similarities(encoder, tasks))
    corrections = [(0.0, None), *product(_CORRECTION_WEIGHTS, _MUS)]
    candidates = [
        replace(encoder.routes, channel_weight=channel, correction_weight=correction, mu=mu)
        for channel, (correction, mu) in product(_CHANNEL_WEIGHTS, corrections)
    ]
    qualities = {
        routes: fmean(
            task.quality(scoring.score(encoder.ontology, routes, own))
            for task, own in zip(tasks, found, strict=True)
        )
        for routes in (encoder.routes, *candidates)
    }
    best = max(qualities, key=lambda routes: qualities[routes] + margin * (routes == encoder.routes))
    return best, qualities[best]
