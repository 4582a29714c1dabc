"""One training run, from checking its inputs to saving its model."""

import hashlib
import json
import logging
import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import asdict, replace
from itertools import islice
from statistics import fmean
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list

from hiernum import __version__
from hiernum.encoding import Encoder, folder
from hiernum.encoding.encoder import as_tagger
from hiernum.encoding.record import Record, Result
from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.modeling.base import check_base
from hiernum.tables import read_texts
from hiernum.tagging import Tagger
from hiernum.training.checkpoint import Checkpoint, Progress
from hiernum.training.examples import Curriculum
from hiernum.training.fitting import fit_routes
from hiernum.training.loop import Plan, optimise
from hiernum.training.material import Example, Material, Task, measure
from hiernum.training.pairs import read_examples, split_examples, without_texts
from hiernum.training.parameters import check_lora
from hiernum.training.prose import prose, sentences_of
from hiernum.training.recipe import Recipe, make_recipe

logger = logging.getLogger(__name__)

ONTOLOGY_EPOCHS = 2
MOST_ONTOLOGY_STEPS = 600
PAIR_EPOCHS = 3
# Fitted weights must gain this, over the root of the number of items: less comes by chance. The ontology's
# own tasks are a poor likeness of real text, so they must show far more.
PAIR_MARGIN, ONTOLOGY_MARGIN = 0.1, 0.8


def train(
    ontology: Any = None,
    base: StrPath | None = None,
    *,
    pairs: Any = None,
    columns: str | Sequence[str | int] | None = None,
    text: Any = None,
    column: str | int | None = None,
    output_dir: StrPath | None = None,
    config: StrPath | None = None,
    resume: bool = False,
    verbose: bool = True,
    **settings: Any,
) -> Encoder:
    """Fine-tune a base model on an ontology, and print base against trained on data that was held back.

    Args:
        ontology: As for `Encoder.from_ontology`; by default the bundled one.
        base: The model to start from.
        pairs: A table's path, a `Dataset` or a list, of scored pairs, positive pairs or triplets.
        columns: The names or positions of its two texts and of its score, if they cannot be told.
        text: Raw text of the domain: a file's path, a `Dataset` or a list.
        column: The name or position of its column of texts, if that cannot be told.
        output_dir: Where to save the model: a new or empty folder, or a hiernum model's.
        config: A TOML file of the settings of `Recipe`.
        resume: Whether to go on from the checkpoint that this same call left in `output_dir`, if any.
        verbose: Whether to show the progress bar and print the comparison, which is also in `.record`.
        settings: Those of `Recipe`, such as `max_steps`, `seed` and `routes`. They override the file's.
    """
    recipe = make_recipe(config, base=base, **settings)
    check_lora(recipe)
    if output_dir is not None:
        folder.check_output(output_dir)
    elif resume:
        raise HiernumError(
            "To resume, give the folder of the unfinished run as --out (output_dir= in Python)."
        )
    examples = [] if pairs is None else read_examples(pairs, columns)
    sentences = [] if text is None else sentences_of(read_texts(text, column=column))
    tagger = as_tagger(ontology)
    check_base(recipe.base)

    accelerator = Accelerator()
    verbose = verbose and accelerator.is_main_process
    fingerprint = _fingerprint(recipe, tagger, examples, sentences, accelerator.num_processes)
    checkpoint = None if output_dir is None else Checkpoint(output_dir, fingerprint)
    if (
        output_dir is not None
        and resume
        and (record := folder.find_record(output_dir))
        and record.fingerprint == fingerprint
    ):
        logger.info("This run has already finished, in %s", output_dir)
        encoder = Encoder.from_pretrained(output_dir, device=accelerator.device)
    else:
        if checkpoint and resume:
            checkpoint.check_resumable()
        encoder = _Run(accelerator, recipe, tagger, examples, sentences).finish(
            checkpoint, resume, fingerprint, verbose
        )
        if output_dir is not None and accelerator.is_main_process:
            encoder.save_pretrained(output_dir)
            logger.info("Saved to %s", output_dir)
    if checkpoint and accelerator.is_main_process:
        checkpoint.clear()
    accelerator.wait_for_everyone()
    if verbose:
        print(encoder.record)
    return encoder


def _fingerprint(recipe: Recipe, tagger: Tagger, *data: Any) -> str:
    described = [__version__, asdict(recipe), tagger.ontology.contents.plain(), tagger.settings, data]
    return hashlib.sha256(json.dumps(described, default=str).encode()).hexdigest()[:16]


class _Run:
    def __init__(
        self,
        accelerator: Accelerator,
        recipe: Recipe,
        tagger: Tagger,
        examples: list[Example],
        sentences: list[str],
    ) -> None:
        self._accelerator, self._recipe = accelerator, recipe
        ontology = tagger.ontology
        logger.info("Giving %s the %s concepts of %s", recipe.base, f"{len(ontology):,}", ontology.name)
        routes = recipe.routes or "default"
        self._encoder = Encoder.from_ontology(tagger, recipe.base, routes=routes, device=accelerator.device)
        taught = [text for example in examples for text in (example.first, example.second, example.negative)]
        curriculum = Curriculum(ontology, recipe.seed, tagger.settings["ignore"], taught)
        # A held-out synonym that the tagger knew would be no test.
        self._pupil = _without_names(self._encoder, curriculum.withheld_names)
        self._own = curriculum.material(recipe.mix)
        self._pairs = split_examples(examples, recipe.seed) if examples else None
        if self._pairs:
            self._own = without_texts(self._own, self._pairs.withheld)
        self._prose = (
            prose(sentences, self._pupil.tokenizer.tagger, curriculum, recipe.seed) if sentences else None
        )

    def finish(self, checkpoint: Checkpoint | None, resume: bool, fingerprint: str, verbose: bool) -> Encoder:
        encoder, recipe = self._encoder, self._recipe
        tasks = [*self._own.test, *(self._pairs.test if self._pairs else ())]
        # Untrained, and with its routes off, an encoder is its base.
        routes = encoder.routes
        encoder.routes = replace(routes, enrichment=False, channel_weight=0, correction_weight=0)
        before = self._test()
        encoder.routes = routes

        steps, progress = self._steps(), Progress()
        if steps:
            plan = Plan(
                steps, self._batches(), self._validate if self._validation[1] else None, checkpoint, resume
            )
            progress = optimise(self._accelerator, self._pupil, recipe, plan, verbose)
        if progress.best_step < steps:
            logger.info(
                "Validation was best after %d of the %d steps, so those weights are kept",
                progress.best_step,
                steps,
            )
        if recipe.routes is None and self._validation[1]:
            self._fit()

        results = [
            Result(task.name, task.metric, len(task.first), old, new)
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
        return measure(self._pupil, self._own.test) + measure(
            self._encoder, self._pairs.test if self._pairs else ()
        )

    @property
    def _validation(self) -> tuple[Encoder, Sequence[Task], float]:
        """The arguments of `fit_routes`. The user's own data says best what the model is for."""
        encoder, margin = (self._encoder, PAIR_MARGIN) if self._pairs else (self._pupil, ONTOLOGY_MARGIN)
        tasks = (self._pairs or self._own).validation
        return encoder, tasks, margin / max(sum(len(task.first) for task in tasks), 1) ** 0.5

    def _validate(self) -> float:
        """The mean over the processes, so that all of them choose alike."""
        fitting = self._recipe.routes is None
        quality = fit_routes(*self._validation)[1] if fitting else fmean(measure(*self._validation[:2]))
        return float(self._accelerator.reduce(torch.tensor(quality, device=self._accelerator.device), "mean"))

    def _fit(self) -> None:
        (routes,) = broadcast_object_list([fit_routes(*self._validation)[0]])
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
        if self._pairs:
            for_pairs = PAIR_EPOCHS * self._pairs.size / size
            # A few pairs, seen at every step of a long run, would be learnt by heart.
            steps = max(for_pairs, min(steps, 3 * for_pairs))
        return math.ceil(steps / self._accelerator.num_processes)

    def _batches(self) -> Iterator[list[Example]]:
        """Every process draws the same examples, and keeps its own share."""
        size = self._recipe.batch_size
        # Beside the user's pairs, the ontology's examples take second place.
        shares: list[tuple[Material, int]] = [(self._own, size // 2 if self._pairs else size)]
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


def _without_names(encoder: Encoder, names: set[str]) -> Encoder:
    """An encoder with the very same model, whose tagger does not know these names."""
    tokenizer = copy(encoder.tokenizer)
    settings = tokenizer.tagger.settings
    settings["ignore"] = {*settings["ignore"], *names}
    tokenizer.tagger = Tagger(encoder.ontology, **settings)
    return Encoder(encoder.model, tokenizer)
