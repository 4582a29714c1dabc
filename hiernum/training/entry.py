"""`train`: checking the inputs, resuming or starting a run, and saving its model."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from accelerate import Accelerator

from hiernum import __version__
from hiernum.encoding import Encoder, folder
from hiernum.encoding.encoder import as_tagger
from hiernum.errors import HiernumError
from hiernum.files import StrPath
from hiernum.modeling.base import check_base
from hiernum.tables import read_texts
from hiernum.tagging import Tagger
from hiernum.training.checkpoint import Checkpoint
from hiernum.training.pairs import read_examples
from hiernum.training.parameters import check_lora
from hiernum.training.prose import sentences_of
from hiernum.training.recipe import Recipe, make_recipe
from hiernum.training.run import Run
from hiernum.training.teacher import Course

logger = logging.getLogger(__name__)


def train(
    ontology: Any = None,
    base: StrPath | None = None,
    *,
    pairs: Any = None,
    columns: str | Sequence[str | int] | None = None,
    text: Any = None,
    column: str | int | None = None,
    teacher: Any = None,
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
        teacher: A source to imitate, on `text` or else on its own words. It takes the place of the ontology's
            examples. `hiernum.train` takes whatever `as_source` does, and this room only a `Teacher`.
        output_dir: Where to save the model: a new or empty folder, or a hiernum model's.
        config: A TOML file of the settings of `Recipe`.
        resume: Whether to go on from the checkpoint that this same call left in `output_dir`, if any.
        verbose: Whether to show the progress bar and print the comparison, which is also in `.record`.
        settings: Those of `Recipe`, such as `max_steps`, `seed` and `routes`. They override the file's.
    """
    recipe = make_recipe(config, teacher is not None, base=base, **settings)
    check_lora(recipe)
    if output_dir is not None:
        folder.check_output(output_dir)
    elif resume:
        raise HiernumError(
            "To resume, give the folder of the unfinished run as --out (output_dir= in Python)."
        )
    examples = [] if pairs is None else read_examples(pairs, columns)
    texts = [] if text is None else read_texts(text, column=column)
    sentences = sentences_of(texts) if text is not None and teacher is None else []
    tagger = as_tagger(ontology)
    course = None if teacher is None else Course.of(teacher, texts, tagger.ontology, recipe.seed)
    check_base(recipe.base)

    accelerator = Accelerator()
    verbose = verbose and accelerator.is_main_process
    data = examples, sentences, course and course.signature(), accelerator.num_processes
    fingerprint = _fingerprint(recipe, tagger, *data)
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
        encoder = Run(accelerator, recipe, tagger, examples, sentences, course, verbose).finish(
            checkpoint, resume, fingerprint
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
