"""One training run, from checking its inputs to saving its model."""

import logging
import math
from collections.abc import Callable
from copy import copy
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from accelerate import Accelerator
from accelerate.utils import set_seed
from datasets import Dataset

from hiernum.encoding import Encoder
from hiernum.encoding.encoder import as_tagger
from hiernum.encoding.folder import check_output
from hiernum.encoding.record import Record, Result
from hiernum.files import StrPath
from hiernum.metrics import mean_reciprocal_rank, spearman
from hiernum.modeling.base import check_base
from hiernum.tagging import Tagger
from hiernum.training.examples import Curriculum, Retrieval
from hiernum.training.loop import examples_a_step, optimise
from hiernum.training.pairs import fit_routes, split_pairs
from hiernum.training.recipe import Recipe, make_recipe

logger = logging.getLogger(__name__)

ONTOLOGY_EPOCHS = 2
MOST_ONTOLOGY_STEPS = 400
PAIR_EPOCHS = 3


class _Test(NamedTuple):
    name: str
    metric: str
    size: int
    measure: Callable[[], float | None]


def train(
    ontology: Any = None,
    base: StrPath | None = None,
    *,
    pairs: Any = None,
    columns: Any = None,
    output_dir: StrPath | None = None,
    config: StrPath | None = None,
    verbose: bool = True,
    **settings: Any,
) -> Encoder:
    """Fine-tune a base model on an ontology, and print base against trained on data that was held back.

    Args:
        ontology: As for `Encoder.from_ontology`; by default the bundled one.
        base: The model to start from.
        pairs: Two texts and a score a row, higher for more alike: a table's path, a `Dataset` or a list.
        columns: The names or positions of those three columns, if they cannot be told.
        output_dir: Where to save the model: a new or empty folder, or a hiernum model's.
        config: A TOML file of the settings of `Recipe`.
        verbose: Whether to show the progress bar and print the comparison, which is also in `.record`.
        settings: Those of `Recipe`, such as `max_steps`, `seed` and `routes`. They override the file's.
    """
    recipe = make_recipe(config, base=base, **settings)
    if output_dir is not None:
        check_output(output_dir)
    split = None if pairs is None else split_pairs(pairs, columns, recipe.seed, fitting=recipe.routes is None)
    tagger = as_tagger(ontology)
    check_base(recipe.base)

    accelerator = Accelerator()
    verbose = verbose and accelerator.is_main_process
    logger.info(
        "Giving %s the %s concepts of %s", recipe.base, f"{len(tagger.ontology):,}", tagger.ontology.name
    )
    encoder = Encoder.from_ontology(
        tagger, recipe.base, routes=recipe.routes or "default", device=accelerator.device
    )
    curriculum = Curriculum(tagger.ontology, recipe.seed)
    # A held-out synonym that the tagger knew would be no test.
    pupil = _without_names(encoder, curriculum.withheld_names)
    tests = [_retrieval_test(task, pupil) for task in curriculum.held_out_tasks()]
    if split and split.test:
        tests.append(_pair_test(split.test, encoder))
    before = _measure_base(encoder, tests)

    training_pairs = split.train if split else None
    steps = _steps(recipe, len(curriculum), training_pairs, accelerator.num_processes)
    losses = []
    if steps:
        set_seed(recipe.seed, device_specific=True)
        examples = curriculum.examples(
            steps * examples_a_step(recipe, training_pairs) * accelerator.num_processes
        )
        losses = optimise(accelerator, pupil, recipe, steps, examples, training_pairs, verbose)
    if split and split.validation:
        encoder.routes = fit_routes(encoder, split.validation)
        logger.info(
            "Fitted on %d pairs: channel_weight %g, correction_weight %g",
            len(split.validation),
            encoder.routes.channel_weight,
            encoder.routes.correction_weight,
        )

    results = [
        Result(test.name, test.metric, test.size, old, new)
        for test, old in zip(tests, before, strict=True)
        if old is not None and (new := test.measure()) is not None
    ]
    kept = {name: value for name, value in asdict(recipe).items() if name not in ("base", "routes")}
    encoder.record = Record(kept | {"max_steps": steps}, losses, results)
    if output_dir is not None and accelerator.is_main_process:
        encoder.save_pretrained(output_dir)
        logger.info("Saved to %s", output_dir)
    accelerator.wait_for_everyone()
    if verbose:
        print(encoder.record)
    return encoder


def _steps(recipe: Recipe, examples: int, pairs: Dataset | None, processes: int) -> int:
    if recipe.max_steps is not None:
        return recipe.max_steps
    for_ontology = min(MOST_ONTOLOGY_STEPS, ONTOLOGY_EPOCHS * examples / recipe.batch_size)
    for_pairs = PAIR_EPOCHS * len(pairs) / recipe.batch_size if pairs else 0
    # A few pairs, seen at every step of a long run, would be learnt by heart.
    if pairs:
        for_ontology = min(for_ontology, 3 * for_pairs)
    return math.ceil(max(for_ontology, for_pairs) / processes)


def _without_names(encoder: Encoder, names: set[str]) -> Encoder:
    """An encoder with the very same model, whose tagger does not know these names."""
    tokenizer = copy(encoder.tokenizer)
    settings = tokenizer.tagger.settings
    settings["ignore"] = {*settings["ignore"], *names}
    tokenizer.tagger = Tagger(encoder.ontology, **settings)
    return Encoder(encoder.model, tokenizer)


def _retrieval_test(task: Retrieval, encoder: Encoder) -> _Test:
    def measure() -> float:
        return mean_reciprocal_rank(encoder.score_matrix(task.queries, task.documents), task.right)

    return _Test(task.name, "MRR", len(task.queries), measure)


def _pair_test(pairs: Dataset, encoder: Encoder) -> _Test:
    def measure() -> float | None:
        return spearman(encoder.score(pairs["first"], pairs["second"]), list(pairs["score"]))

    return _Test("scored pairs", "Spearman", len(pairs), measure)


def _measure_base(encoder: Encoder, tests: list[_Test]) -> list[float | None]:
    """Untrained, and with its routes off, an encoder is its base."""
    routes = encoder.routes
    encoder.routes = replace(routes, enrichment=False, channel_weight=0, correction_weight=0)
    before = [test.measure() for test in tests]
    encoder.routes = routes
    return before
