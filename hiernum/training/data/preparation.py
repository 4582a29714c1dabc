"""Preparing a run's data: splitting each input, keeping held-out texts out of training, and batching."""

import logging
from collections.abc import Iterator
from copy import copy
from itertools import islice
from typing import NamedTuple

from hiernum.encoding import Encoder
from hiernum.ontology import Ontology
from hiernum.tagging import Tagger
from hiernum.training.data.distillation import DistillationSet, split_distillation
from hiernum.training.data.examples import Example, Pair
from hiernum.training.data.ontology_examples import ExampleSampler
from hiernum.training.data.raw_text import augment_sentences
from hiernum.training.data.splits import Splits
from hiernum.training.data.user_pairs import split_pairs, without_texts
from hiernum.training.recipe import Recipe

logger = logging.getLogger(__name__)

# A distillation batch has this many times `batch_size` texts, since one text is far cheaper than a pair.
DISTILLATION_BATCH_FACTOR = 4


class TrainingInputs(NamedTuple):
    """What the user gave, once read. With a teacher, the raw text is in `distillation`, not `sentences`."""

    tagger: Tagger
    pairs: list[Pair]
    sentences: list[str]
    distillation: DistillationSet | None

    @property
    def pair_texts(self) -> list[str]:
        return [text for pair in self.pairs for text in pair.texts if text]

    @property
    def raw_texts(self) -> list[str]:
        return self.distillation.texts if self.distillation else self.sentences


class TrainingData:
    """The splits of each input of a run. Those of an input that was not given are None.

    Attributes:
        student: The encoder to train, and to measure on the ontology's tasks. It shares the given encoder's
            model, but its tagger does not know the held-out synonyms, which would otherwise be no test.
    """

    def __init__(self, inputs: TrainingInputs, encoder: Encoder, recipe: Recipe, verbose: bool) -> None:
        self._batch_size, seed = recipe.batch_size, recipe.seed
        self.distillation_batch_size = DISTILLATION_BATCH_FACTOR * recipe.batch_size
        _log_languages(encoder.ontology)
        sampler = ExampleSampler(encoder.ontology, seed, encoder.tagger.settings["ignore"], inputs.pair_texts)
        self.student = _without_names(encoder, sampler.withheld_names, recipe.mixed_precision)

        self.ontology = sampler.splits(recipe.mix)
        self.pairs: Splits | None = None
        self.text: Splits | None = None
        self.distillation: Splits | None = None
        if inputs.pairs:
            self.pairs = split_pairs(inputs.pairs, seed)
            self.ontology = without_texts(self.ontology, self.pairs.withheld)
        if inputs.sentences:
            self.text = augment_sentences(inputs.sentences, self.student.tokenizer.tagger, sampler, seed)
        if inputs.distillation:
            size = self.distillation_batch_size
            self.distillation = split_distillation(inputs.distillation, encoder, size, seed, verbose)

    @property
    def user_splits(self) -> list[Splits]:
        """The splits of the user's pairs and teacher, which say best what the model is for."""
        return [splits for splits in (self.pairs, self.distillation) if splits]

    def batches(self, process: int, processes: int) -> Iterator[list[Example]]:
        """Yield one process's batches for ever. All processes draw the same examples, and keep a share."""
        size = self._batch_size
        if self.distillation:
            counts = [(self.distillation, self.distillation_batch_size)]
        else:
            # Beside the user's pairs, the ontology's examples take second place.
            counts = [(self.ontology, size // 2 if self.pairs else size)]
        if self.pairs:
            counts.append((self.pairs, min(size, self.pairs.size)))
        if self.text:
            counts.append((self.text, min(size // 4, self.text.size)))
        while True:
            drawn = [
                [example for splits, count in counts for example in islice(splits.examples, count)]
                for _ in range(processes)
            ]
            yield drawn[process]


def _log_languages(ontology: Ontology) -> None:
    languages = {tag.partition("-")[0] for names in ontology.contents.names for _, tag, _ in names} - {""}
    if len(languages) > 2:
        logger.info(
            "It learns their names in all %d languages. For texts in one, give --language (language= "
            "to Ontology.load).",
            len(languages),
        )


def _without_names(encoder: Encoder, names: set[str], mixed_precision: bool) -> Encoder:
    """Return an encoder that shares this one's model, but whose tagger ignores these names."""
    tokenizer = copy(encoder.tokenizer)
    settings = tokenizer.tagger.settings
    settings["ignore"] = {*settings["ignore"], *names}
    tokenizer.tagger = Tagger(encoder.ontology, **settings)
    return Encoder(encoder.model, tokenizer, mixed_precision=mixed_precision)
