"""Fitting the routes' weights to validation data."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean

from hiernum.encoding import Encoder
from hiernum.routes import scoring
from hiernum.routes.settings import Routes
from hiernum.training.data.splits import Task, similarities

_CHANNEL_WEIGHTS = (0.0, 0.1, 0.2, 0.4, 0.7)
_CORRECTION_WEIGHTS = (0.06, 0.12, 0.25, 0.5, 1.0, 2.0)
_MUS = (None, 0.25, 0.75)


def fit_routes(encoder: Encoder, tasks: Sequence[Task], margin: float = 0) -> tuple[Routes, float]:
    """The weights and mu that do the tasks best, and their mean quality.

    Others must beat the encoder's own settings by more than `margin`. Of equals, the smallest weights win.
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
