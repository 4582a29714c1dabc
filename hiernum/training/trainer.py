"""One training run: its data, its steps, and what it measures."""

import logging
import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import asdict, replace
from itertools import islice
from statistics import fmean

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list

from hiernum.encoding import Encoder
from hiernum.encoding.record import HeldOutResult, Record
from hiernum.routes.settings import Routes
from hiernum.tagging import Tagger
from hiernum.training.checkpoint import Checkpoint, Progress
from hiernum.training.data.distillation import Course, lessons
from hiernum.training.data.ontology_examples import Curriculum
from hiernum.training.data.raw_text import prose
from hiernum.training.data.splits import Example, Material, Task, measure
from hiernum.training.data.user_pairs import split_examples, without_texts
from hiernum.training.loop import Plan, optimise
from hiernum.training.recipe import Recipe
from hiernum.training.validation import fit_routes

logger = logging.getLogger(__name__)

ONTOLOGY_EPOCHS = 2
MOST_ONTOLOGY_STEPS = 600
PAIR_EPOCHS = 3
# A lesson has this many texts for each example of a batch, since a lone text is far cheaper than a pair.
LESSON_FACTOR = 4
TEACHER_EPOCHS = 8
# Fitted weights must gain this, over the root of the number of items: less comes by chance. The ontology's
# own tasks are a poor likeness of real text, so they must show far more.
PAIR_MARGIN, ONTOLOGY_MARGIN = 0.1, 0.8


class Run:
    def __init__(
        self,
        accelerator: Accelerator,
        recipe: Recipe,
        encoder: Encoder,
        examples: list[Example],
        sentences: list[str],
        course: Course | None,
        verbose: bool,
    ) -> None:
        self._accelerator, self._recipe, self._verbose = accelerator, recipe, verbose
        self._fitted: dict[float, Routes] = {}  # by the quality that validation found with them
        self._encoder, ontology = encoder, encoder.ontology
        languages = {tag.partition("-")[0] for own in ontology.contents.names for _, tag, _ in own} - {""}
        if len(languages) > 2:
            logger.info(
                "It learns their names in all %d languages. For texts in one, give --language (language= "
                "to Ontology.load).",
                len(languages),
            )
        taught = [text for example in examples for text in (example.first, example.second, example.negative)]
        curriculum = Curriculum(ontology, recipe.seed, encoder.tagger.settings["ignore"], taught)
        # A held-out synonym that the tagger knew would be no test.
        self._pupil = _without_names(self._encoder, curriculum.withheld_names, recipe.mixed_precision)
        self._own = curriculum.material(recipe.mix)
        self._pairs = split_examples(examples, recipe.seed) if examples else None
        if self._pairs:
            self._own = without_texts(self._own, self._pairs.withheld)
        self._prose = (
            prose(sentences, self._pupil.tokenizer.tagger, curriculum, recipe.seed) if sentences else None
        )
        self._lesson_size = LESSON_FACTOR * recipe.batch_size
        self._lessons = course and lessons(course, self._encoder, self._lesson_size, recipe.seed, verbose)
        # What the user brought says best what the model is for.
        self._given = [material for material in (self._pairs, self._lessons) if material]

    def finish(self, checkpoint: Checkpoint | None, resume: bool, fingerprint: str) -> Encoder:
        encoder, recipe = self._encoder, self._recipe
        tasks = [*self._own.test, *self._given_tests]
        # Untrained, and with its routes off, an encoder is its base.
        routes = encoder.routes
        encoder.routes = replace(routes, enrichment=False, channel_weight=0, correction_weight=0)
        if tasks:
            logger.info("Measuring the base on held-out data")
        before = self._test()
        encoder.routes = routes

        steps, progress = self._steps(), Progress()
        if steps:
            plan = Plan(
                steps, self._batches(), self._validate if self._validation[1] else None, checkpoint, resume
            )
            progress = optimise(self._accelerator, self._pupil, recipe, plan, self._verbose)
        if progress.best_step < steps:
            logger.info(
                "Validation was best after %d of the %d steps, so those weights are kept",
                progress.best_step,
                steps,
            )
        if recipe.routes is None and self._validation[1]:
            self._fit(progress)

        if tasks:
            logger.info("Measuring the trained model")
        results = [
            HeldOutResult(task.name, task.metric, len(task.first), old, new)
            for task, old, new in zip(tasks, before, self._test(), strict=True)
        ]
        kept = {name: value for name, value in asdict(recipe).items() if name not in ("base", "routes")}
        encoder.record = Record(
            kept | {"max_steps": steps},
            progress.losses,
            results,
            list(map(list, progress.validation)),
            progress.best_step,
            fingerprint,
        )
        return encoder

    def _test(self) -> list[float]:
        return measure(self._pupil, self._own.test) + measure(self._encoder, self._given_tests)

    @property
    def _given_tests(self) -> list[Task]:
        return [task for material in self._given for task in material.test]

    @property
    def _validation(self) -> tuple[Encoder, Sequence[Task], float]:
        """The arguments of `fit_routes`."""
        encoder, margin = (self._encoder, PAIR_MARGIN) if self._given else (self._pupil, ONTOLOGY_MARGIN)
        tasks = [task for material in self._given or [self._own] for task in material.validation]
        return encoder, tasks, margin / max(sum(len(task.first) for task in tasks), 1) ** 0.5

    def _validate(self) -> float:
        """The mean over the processes, so that all of them choose alike."""
        if self._recipe.routes is None:
            routes, own = fit_routes(*self._validation)
        else:
            routes, own = self._encoder.routes, fmean(measure(*self._validation[:2]))
        quality = float(
            self._accelerator.reduce(torch.tensor(own, device=self._encoder.model.device), "mean")
        )
        self._fitted[quality] = routes
        return quality

    def _fit(self, progress: Progress) -> None:
        """The kept weights' validation has fitted them already, unless it was before a stop, or never ran."""
        routes = self._fitted.get(dict(progress.validation).get(progress.best_step, math.nan))
        (routes,) = broadcast_object_list([routes or fit_routes(*self._validation)[0]])
        if routes != self._encoder.routes:
            self._encoder.routes = routes
            logger.info(
                "Fitted channel_weight %g and correction_weight %g",
                routes.channel_weight,
                routes.correction_weight,
            )

    def _steps(self) -> int:
        if self._recipe.max_steps is not None:
            return self._recipe.max_steps
        size = self._recipe.batch_size
        made = self._own.size + (self._prose.size if self._prose else 0)
        steps = min(MOST_ONTOLOGY_STEPS, ONTOLOGY_EPOCHS * made / size)
        if self._lessons:
            steps = TEACHER_EPOCHS * max(self._lessons.size / self._lesson_size, 1)
        if self._pairs:
            for_pairs = PAIR_EPOCHS * self._pairs.size / size
            # A few pairs, seen at every step of a long run, would be learnt by heart.
            steps = max(for_pairs, min(steps, 3 * for_pairs))
        return math.ceil(steps / self._accelerator.num_processes)

    def _batches(self) -> Iterator[list[Example]]:
        """Every process draws the same examples, and keeps its own share."""
        size = self._recipe.batch_size
        # Beside the user's pairs, the ontology's examples take second place.
        shares: list[tuple[Material, int]] = [
            (self._lessons, self._lesson_size)
            if self._lessons
            else (self._own, size // 2 if self._pairs else size)
        ]
        if self._pairs:
            shares.append((self._pairs, min(size, self._pairs.size)))
        if self._prose:
            shares.append((self._prose, min(size // 4, self._prose.size)))
        while True:
            drawn = [
                [example for material, count in shares for example in islice(material.examples, count)]
                for _ in range(self._accelerator.num_processes)
            ]
            yield drawn[self._accelerator.process_index]


def _without_names(encoder: Encoder, names: set[str], mixed_precision: bool) -> Encoder:
    """An encoder with the very same model, whose tagger does not know these names."""
    tokenizer = copy(encoder.tokenizer)
    settings = tokenizer.tagger.settings
    settings["ignore"] = {*settings["ignore"], *names}
    tokenizer.tagger = Tagger(encoder.ontology, **settings)
    return Encoder(encoder.model, tokenizer, mixed_precision=mixed_precision)
