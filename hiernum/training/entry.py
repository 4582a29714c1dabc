"""`train`: checking the inputs, resuming or starting a run, and saving its model."""

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from os import PathLike
from typing import Any

import torch

from hiernum.common.checks import check_ordered
from hiernum.common.columns import split_columns
from hiernum.common.files import StrPath, using_encoding, using_header
from hiernum.common.outputs import protecting
from hiernum.common.versions import __version__
from hiernum.encoding import Encoder, persistence
from hiernum.encoding.base_choice import choose_base
from hiernum.encoding.encoder import as_tagger
from hiernum.errors import HiernumError
from hiernum.modeling.base_model import check_base
from hiernum.ontology import Ontology
from hiernum.tables import read_texts
from hiernum.tagging import Tagger
from hiernum.training.checkpoint import Checkpoint
from hiernum.training.data.distillation import Course
from hiernum.training.data.pair_checks import check_direction
from hiernum.training.data.raw_text import sentences_of
from hiernum.training.data.user_pairs import read_examples
from hiernum.training.parameters import check_lora
from hiernum.training.processes import choose_device, make_accelerator, on_main_process
from hiernum.training.recipe import Recipe, make_recipe
from hiernum.training.run_folder import has_finished, reserved
from hiernum.training.trainer import Run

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
        ontology: As for `Encoder.from_ontology`; by default the bundled one.
        base: The model to start from. By default MiniLM: the multilingual one if the language, the
            ontology's names or the texts call for it.
        pairs: A table's path, a `Dataset` or a list, of scored pairs, positive pairs or triplets.
        columns: The names or positions of its two texts and of its score, if they cannot be told. Or an
            ontology table's columns, as a dict or as "id=code,label=term". Or a list of both.
        text: Raw text of the domain: a file's path, a `Dataset` or a list.
        column: The name or position of its column of texts, if that cannot be told.
        teacher: A source to imitate, on `text` or else on its own words. It takes the place of the ontology's
            examples. `hiernum.train` takes whatever `as_source` does, and this function only a `Teacher`.
        output_dir: Where to save the model: a new or empty folder, or a hiernum model's.
        config: A TOML file of the settings of `Recipe`.
        resume: Whether to go on from the checkpoint that this same call left in `output_dir`, if any.
        device: By default a GPU other than Apple's, if there is one.
        encoding, header: As for `Ontology.load`. They apply to every file.
        trust_scores: Whether to train on scores even if they run against the base's own similarities.
        verbose: Whether to show the progress bar and print the comparison, which is also in `.record`.
        settings: Those of `Recipe`, such as `max_steps`, `seed` and `routes`. They override the file's.
    """
    with using_encoding(encoding):
        recipe = make_recipe(config, teacher is not None, base=base, **settings)
    check_lora(recipe)
    check_ordered(pairs=pairs, text=text)
    pair_columns, roles = split_columns(columns)
    if pair_columns and pairs is None and teacher is None:
        raise HiernumError(
            f"The columns {pair_columns!r} are those of pairs, but there is no --pairs. Name an ontology's "
            "columns as id=NAME,label=NAME,parent=NAME, and that of --text with --column."
        )
    if resume and output_dir is None:
        raise HiernumError(
            "To resume, give the folder of the unfinished run as --out (output_dir= in Python)."
        )
    accelerator = make_accelerator(recipe.mixed_precision)
    placement: dict[str, Any] = {
        "device": choose_device(accelerator, device),
        "mixed_precision": recipe.mixed_precision,
    }
    verbose = verbose and accelerator.is_main_process

    with ExitStack() as stack:
        if output_dir is not None:
            stack.enter_context(reserved(output_dir, resume))
        inputs = ontology, recipe.base, pairs, text, config
        with protecting(inputs, outputs=[output_dir]), using_encoding(encoding), using_header(header):
            # Beside a teacher, the roles may be meant for its table alone.
            if roles and (teacher is None or isinstance(ontology, str | PathLike)):
                ontology = Ontology.load(ontology, columns=roles)
            tagger = as_tagger(ontology)
            examples = [] if pairs is None else read_examples(pairs, pair_columns, tagger.ontology)
            texts = [] if text is None else read_texts(text, column=column)
            sentences = sentences_of(texts) if text is not None and teacher is None else []
        course = None if teacher is None else Course.of(teacher, texts, tagger.ontology, recipe.seed)
        paired = [text for one in examples for text in (one.first, one.second, one.negative) if text]
        given = paired, course.texts if course else sentences
        base = choose_base(tagger.ontology, *given) if recipe.base is None else recipe.base
        check_base(base)
        recipe = replace(recipe, base=base)

        data = examples, sentences, course and course.signature(), accelerator.num_processes
        fingerprint = _fingerprint(recipe, tagger, *data)
        checkpoint = None if output_dir is None else Checkpoint(output_dir, fingerprint)
        if (
            output_dir is not None
            and resume
            and on_main_process(lambda: has_finished(output_dir, fingerprint))
        ):
            logger.info("This run has already finished, in %s", output_dir)
            encoder = Encoder.from_pretrained(output_dir, **placement)
        else:
            concepts, name = f"{len(tagger.ontology):,}", tagger.ontology.name
            logger.info("Giving %s the %s concepts of %s, on %s", base, concepts, name, placement["device"])
            encoder = Encoder.from_ontology(tagger, base, routes=recipe.routes or "default", **placement)
            # Synonyms are not checked, since translations that the base cannot read do no harm.
            for own in (*given, [concept.label for concept in tagger.ontology.values()]):
                encoder.check_readable(own)
            if not trust_scores:
                check_direction(examples, encoder)
            run = Run(accelerator, recipe, encoder, examples, sentences, course, verbose)
            run.finish(checkpoint, resume, fingerprint)
            if output_dir is not None:
                on_main_process(lambda: persistence.save_result(output_dir, encoder.backend, encoder.record))
                logger.info("Saved to %s", output_dir)
        if checkpoint:
            on_main_process(checkpoint.clear)
    if verbose:
        print(encoder.record)
    return encoder


def _fingerprint(recipe: Recipe, tagger: Tagger, *data: Any) -> str:
    described = [__version__, asdict(recipe), tagger.ontology.contents.plain(), tagger.settings, data]
    return hashlib.sha256(json.dumps(described, default=str).encode()).hexdigest()[:16]
