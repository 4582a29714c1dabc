"""The trainer: it tests the base, trains, fits the routes' weights, and tests the result."""

import logging
import math
from dataclasses import asdict, replace
from statistics import fmean

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list

from hiernum.encoding import Encoder
from hiernum.encoding.record import HeldOutResult, Record
from hiernum.routes.settings import Routes
from hiernum.training.checkpoint import Checkpoint, Progress
from hiernum.training.data.held_out import measure
from hiernum.training.data.preparation import TrainingData
from hiernum.training.loop import Plan, optimise
from hiernum.training.recipe import Recipe
from hiernum.training.validation import Validation, fit_routes

logger = logging.getLogger(__name__)

ONTOLOGY_EPOCHS = 2
MOST_ONTOLOGY_STEPS = 600
PAIR_EPOCHS = 3
TEACHER_EPOCHS = 8


class Trainer:
    """Trains one encoder, in place, on prepared data."""

    def __init__(
        self, accelerator: Accelerator, recipe: Recipe, encoder: Encoder, data: TrainingData, verbose: bool
    ) -> None:
        self._accelerator, self._recipe, self._verbose = accelerator, recipe, verbose
        self._encoder, self._data = encoder, data
        self._validation = Validation.choose(encoder, data)
        self._user_tests = [task for splits in data.user_splits for task in splits.test]
        self._tests = [*data.ontology.test, *self._user_tests]
        self._routes_by_quality: dict[float, Routes] = {}

    def train(self, checkpoint: Checkpoint | None, resume: bool, fingerprint: str) -> None:
        """Train the encoder, and set its `record` to the run's settings, losses and test results."""
        before = self._test_base()
        steps = self._count_steps()
        progress = self._optimise(steps, checkpoint, resume) if steps else Progress()
        if self._recipe.routes is None and self._validation.tasks:
            self._set_fitted_routes(progress)
        if self._tests:
            logger.info("Measuring the trained model")
        results = [
            HeldOutResult(task.name, task.metric, len(task.first), old, new)
            for task, old, new in zip(self._tests, before, self._test(), strict=True)
        ]
        settings = {
            key: value for key, value in asdict(self._recipe).items() if key not in ("base", "routes")
        }
        self._encoder.record = Record(
            settings | {"max_steps": steps},
            progress.losses,
            results,
            list(map(list, progress.validation)),
            progress.best_step,
            fingerprint,
        )

    def _test_base(self) -> list[float]:
        """Test the base model, which is the untrained encoder with its routes off."""
        routes = self._encoder.routes
        self._encoder.routes = replace(routes, enrichment=False, channel_weight=0, correction_weight=0)
        if self._tests:
            logger.info("Measuring the base on held-out data")
        qualities = self._test()
        self._encoder.routes = routes
        return qualities

    def _test(self) -> list[float]:
        """Return the quality on each test task, with the current weights and routes."""
        data = self._data
        return measure(data.student, data.ontology.test) + measure(self._encoder, self._user_tests)

    def _count_steps(self) -> int:
        """Return `max_steps` or, by default, a number of steps that suits the amount of data."""
        if self._recipe.max_steps is not None:
            return self._recipe.max_steps
        data, batch_size = self._data, self._recipe.batch_size
        generated = data.ontology.size + (data.text.size if data.text else 0)
        steps = min(MOST_ONTOLOGY_STEPS, ONTOLOGY_EPOCHS * generated / batch_size)
        if data.distillation:
            steps = TEACHER_EPOCHS * max(data.distillation.size / data.distillation_batch_size, 1)
        if data.pairs:
            for_pairs = PAIR_EPOCHS * data.pairs.size / batch_size
            # A few pairs, seen at every step of a long run, would be overfitted.
            steps = max(for_pairs, min(steps, 3 * for_pairs))
        return math.ceil(steps / self._accelerator.num_processes)

    def _optimise(self, steps: int, checkpoint: Checkpoint | None, resume: bool) -> Progress:
        batches = self._data.batches(self._accelerator.process_index, self._accelerator.num_processes)
        plan = Plan(steps, batches, self._validate if self._validation.tasks else None, checkpoint, resume)
        progress = optimise(self._accelerator, self._data.student, self._recipe, plan, self._verbose)
        if progress.best_step < steps:
            logger.info(
                "Validation was best after %d of the %d steps, so those weights are kept",
                progress.best_step,
                steps,
            )
        return progress

    def _validate(self) -> float:
        """Return the validation quality, averaged over the processes so that all keep the same weights."""
        encoder, tasks, margin = self._validation
        if self._recipe.routes is None:
            routes, local = fit_routes(encoder, tasks, margin)
        else:
            routes, local = self._encoder.routes, fmean(measure(encoder, tasks))
        quality = float(self._accelerator.reduce(torch.tensor(local, device=encoder.model.device), "mean"))
        self._routes_by_quality[quality] = routes
        return quality

    def _set_fitted_routes(self, progress: Progress) -> None:
        """Give the encoder the routes' weights that suit the model's final weights."""
        # Speed trick: the best validation has fitted them already, unless it preceded a resume or never ran.
        routes = self._routes_by_quality.get(dict(progress.validation).get(progress.best_step, math.nan))
        (routes,) = broadcast_object_list([routes or fit_routes(*self._validation)[0]])
        if routes != self._encoder.routes:
            self._encoder.routes = routes
            logger.info(
                "Fitted channel_weight %g and correction_weight %g",
                routes.channel_weight,
                routes.correction_weight,
            )
