"""Fitting the routes' weights to the user's validation data."""

from dataclasses import replace
from itertools import product

from hiernum.encoding import Encoder, scoring
from hiernum.routes import Routes
from hiernum.training.material import Task, similarities

_CHANNEL_WEIGHTS = (0.0, 0.1, 0.2, 0.4, 0.6, 0.8)
_CORRECTION_WEIGHTS = (0.0, 0.12, 0.25, 0.5, 1.0, 2.0)
_MUS = (None, 0.25, 0.75)


def fit_routes(encoder: Encoder, task: Task) -> Routes:
    """The weights and mu that do the task best, the present ones among them. Ties go to the smaller."""
    (found,) = similarities(encoder, [task])
    candidates = [
        replace(encoder.routes, channel_weight=channel, correction_weight=correction, mu=mu)
        for channel, correction, mu in product(_CHANNEL_WEIGHTS, _CORRECTION_WEIGHTS, _MUS)
    ]
    return max(
        [*candidates, encoder.routes],
        key=lambda routes: task.quality(scoring.score(encoder.ontology, routes, found)),
    )
