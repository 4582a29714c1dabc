"""`train`: checking the inputs, resuming or starting a run, and saving its model."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from os import PathLike
from typing import Any

import torch

from hiernum.common.checks import check_ordered
from hiernum.common.columns import split_columns
from hiernum.common.files import StrPath, using_encoding, using_header
from hiernum.common.hashing import digest
from hiernum.common.outputs import protecting
from hiernum.common.versions import __version__
from hiernum.encoding import Encoder, persistence
from hiernum.encoding.base_choice import choose_base
from hiernum.encoding.encoder import as_tagger
from hiernum.errors import HiernumError
from hiernum.modeling.base_model import check_base
from hiernum.ontology import Ontology
from hiernum.tables import read_texts
from hiernum.training.checkpoint import Checkpoint
from hiernum.training.data.distillation import DistillationSet
from hiernum.training.data.pair_checks import check_direction
from hiernum.training.data.preparation import TrainingData, TrainingInputs
from hiernum.training.data.raw_text import split_sentences
from hiernum.training.data.user_pairs import read_training_pairs
from hiernum.training.parameters import check_lora
from hiernum.training.processes import choose_device, make_accelerator, on_main_process
from hiernum.training.recipe import Recipe, make_recipe
from hiernum.training.run_folder import has_finished, reserved
from hiernum.training.trainer import Trainer

logger = logging.getLogger(__name__)


def train(
    ontology: Any = None,
    base: StrPath | None = None,
    *,
    pairs: Any = None,
    columns: str | Sequence[Any] | Mapping[str, Any] | None = None,
    text: Any = None,
    column: str | int | None = None,
    teacher: Any = None,
    output_dir: StrPath | None = None,
    config: StrPath | None = None,
    resume: bool = False,
    device: str | torch.device | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    trust_scores: bool = False,
    verbose: bool = True,
    **settings: Any,
) -> Encoder:
    """Fine-tune a base model on an ontology, and print base against trained on data that was held back.

    Args:
        ontology: An ontology's path, an `Ontology` or a `Tagger`. By default the bundled ontology.
        base: The model to start from. By default MiniLM: the multilingual one if the language, the
            ontology's names or the texts call for it.
        pairs: A table's path, a `Dataset` or a list, of scored pairs, positive pairs or triplets.
        columns: The names or positions of its two texts and of its score, if they cannot be told. Or an
            ontology table's columns, as a dict or as "id=code,label=term". Or a list of both.
        text: Raw text of the domain: a file's path, a `Dataset` or a list.
        column: The name or position of its column of texts, if that cannot be told.
        teacher: A source to distil: anything that `as_source` takes. It scores `text`, or else its own words,
            and takes the place of the ontology's examples.
        output_dir: Where to save the model: a new or empty folder, or a hiernum model's.
        config: A TOML file of the settings of `Recipe`.
        resume: Whether to go on from the checkpoint that this same call left in `output_dir`, if any.
        device: By default a GPU other than Apple's, if there is one.
        encoding: The encoding of every file that is not UTF-8.
        header: Whether every table's first row is a header, where its names do not show that.
        trust_scores: Whether to train on scores even if they run against the base's own similarities.
        verbose: Whether to show the progress bar and print the comparison, which is also in `.record`.
        settings: Those of `Recipe`, such as `max_steps`, `seed` and `routes`. They override the file's.

    Returns:
        The trained encoder, whose `record` has the run's settings, losses and test results.
    """
    with using_encoding(encoding):
        recipe = make_recipe(config, teacher is not None, base=base, **settings)
    check_lora(recipe)
    check_ordered(pairs=pairs, text=text)
    _check_columns(columns, reads_pairs=pairs is not None or teacher is not None)
    if resume and output_dir is None:
        raise HiernumError(
            "To resume, give the folder of the unfinished run as --out (output_dir= in Python)."
        )
    accelerator = make_accelerator(recipe.mixed_precision)
    device = choose_device(accelerator, device)
    verbose = verbose and accelerator.is_main_process

    with nullcontext() if output_dir is None else reserved(output_dir, resume):
        given = ontology, recipe.base, pairs, text, teacher, config
        with protecting(given, outputs=[output_dir]), using_encoding(encoding), using_header(header):
            inputs = _read_inputs(ontology, pairs, text, teacher, columns, column, recipe.seed)
        recipe = _with_base(recipe, inputs)
        fingerprint = _fingerprint(recipe, inputs, accelerator.num_processes)
        checkpoint = None if output_dir is None else Checkpoint(output_dir, fingerprint)

        if (
            output_dir is not None
            and resume
            and on_main_process(lambda: has_finished(output_dir, fingerprint))
        ):
            logger.info("This run has already finished, in %s", output_dir)
            encoder = Encoder.from_pretrained(
                output_dir, device=device, mixed_precision=recipe.mixed_precision
            )
        else:
            encoder = _build_encoder(recipe, inputs, device)
            if not trust_scores:
                check_direction(inputs.pairs, encoder)
            data = TrainingData(inputs, encoder, recipe, verbose)
            Trainer(accelerator, recipe, encoder, data, verbose).train(checkpoint, resume, fingerprint)
            if output_dir is not None:
                on_main_process(lambda: persistence.save_result(output_dir, encoder.backend, encoder.record))
                logger.info("Saved to %s", output_dir)
        if checkpoint:
            on_main_process(checkpoint.clear)
    if verbose:
        print(encoder.record)
    return encoder


def _check_columns(columns: Any, *, reads_pairs: bool) -> None:
    """Refuse the columns of pairs if no table of pairs is read."""
    pair_columns, _ = split_columns(columns)
    if pair_columns and not reads_pairs:
        raise HiernumError(
            f"The columns {pair_columns!r} are those of pairs, but there is no --pairs (pairs= in Python). "
            "Name an ontology's columns as id=NAME,label=NAME,parent=NAME, and that of --text with --column "
            "(text= and column= in Python)."
        )


def _read_inputs(
    ontology: Any, pairs: Any, text: Any, teacher: Any, columns: Any, column: str | int | None, seed: int
) -> TrainingInputs:
    """Load the teacher, the ontology, the pairs and the raw text, as given to `train`."""
    pair_columns, roles = split_columns(columns)
    if teacher is not None:
        # Speed trick: only a run with a teacher imports the sources.
        from hiernum.sources import as_sources

        (teacher,) = as_sources([teacher], columns=columns, with_pairs=pairs is not None)
    # With a teacher, the roles may be meant for the teacher's table alone.
    if roles and (teacher is None or isinstance(ontology, str | PathLike)):
        ontology = Ontology.load(ontology, columns=roles)
    tagger = as_tagger(ontology)
    pairs = [] if pairs is None else read_training_pairs(pairs, pair_columns, tagger.ontology)
    texts = [] if text is None else read_texts(text, column=column)
    if teacher is not None:
        return TrainingInputs(tagger, pairs, [], DistillationSet.of(teacher, texts, tagger.ontology, seed))
    return TrainingInputs(tagger, pairs, [] if text is None else split_sentences(texts), None)


def _with_base(recipe: Recipe, inputs: TrainingInputs) -> Recipe:
    """Return the recipe with a checked base model: its own, or the default for the inputs' language."""
    base = recipe.base
    if base is None:
        base = choose_base(inputs.tagger.ontology, inputs.pair_texts, inputs.raw_texts)
    check_base(base)
    return replace(recipe, base=base)


def _fingerprint(recipe: Recipe, inputs: TrainingInputs, processes: int) -> str:
    """Hash everything that decides a run's result, so that only the same run resumes its checkpoint."""
    tagger, pairs, sentences, distillation = inputs
    data = tagger.ontology.contents.plain(), pairs, sentences, distillation and distillation.signature()
    return digest(__version__, asdict(recipe), tagger.settings, data, processes)[:16]


def _build_encoder(recipe: Recipe, inputs: TrainingInputs, device: str | torch.device) -> Encoder:
    """Build the untrained encoder, and refuse a base that cannot read the inputs' script."""
    ontology = inputs.tagger.ontology
    concepts = f"{len(ontology):,}"
    logger.info("Giving %s the %s concepts of %s, on %s", recipe.base, concepts, ontology.name, device)
    encoder = Encoder.from_ontology(
        inputs.tagger,
        recipe.base,
        routes=recipe.routes or "default",
        device=device,
        mixed_precision=recipe.mixed_precision,
    )
    # Synonyms are not checked, since translations that the base cannot read do no harm.
    for texts in (inputs.pair_texts, inputs.raw_texts, [concept.label for concept in ontology.values()]):
        encoder.check_readable(texts)
    return encoder
