"""Positive pairs made from raw text, which show the ontology's names in real sentences."""

import random
import re
from collections.abc import Iterator

from hiernum.errors import HiernumError
from hiernum.tagging import Mention, Tagger
from hiernum.training.data.examples import PositivePair
from hiernum.training.data.ontology_examples import ExampleSampler
from hiernum.training.data.splits import Splits

LEAST_WORDS, MOST_WORDS = 4, 40
KEPT_WORDS = 0.7
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


def split_sentences(texts: list[str]) -> list[str]:
    """Return the texts' distinct sentences. Long ones are cut into pieces, and short ones are dropped."""
    pieces = [
        words[start : start + MOST_WORDS]
        for text in texts
        for words in map(str.split, _SENTENCE_END.split(text))
        for start in range(0, len(words), MOST_WORDS)
    ]
    sentences = list(dict.fromkeys(" ".join(words) for words in pieces if len(words) >= LEAST_WORDS))
    if not sentences:
        raise HiernumError(
            f"The text to train on has no sentence of {LEAST_WORDS} words or more. Give it running text."
        )
    return sentences


def augment_sentences(sentences: list[str], tagger: Tagger, sampler: ExampleSampler, seed: int) -> Splits:
    """Pair each sentence with a copy in which its concepts have other names.

    The hard negative is a copy in which one concept is replaced by an opposite or a relative. A sentence with
    no concept is paired with a random crop of itself.
    """
    rng = random.Random(seed)

    def name(mention: Mention, sentence: str, *, replaced: bool) -> str:
        """Draw a name of the mention's concept or, if `replaced`, of an opposite or a relative."""
        concept = tagger.ontology[mention.concept]
        if replaced:
            concept = tagger.ontology[rng.choice(concept.opposites or [sampler.relative(concept).id])]
        words = sentence[mention.start : mention.end]
        # A translation would change the sentence's language halfway.
        names = [name for name in sampler.names(concept) if name.isascii() == words.isascii()]
        return rng.choice(names) if names and replaced == (concept.id != mention.concept) else words

    def rewritten(sentence: str, mentions: list[Mention], *, replaced: bool) -> str:
        parts: list[str] = []
        done = 0
        for mention in mentions:
            if mention.start >= done:
                parts += sentence[done : mention.start], name(mention, sentence, replaced=replaced)
                done = mention.end
        return "".join(parts) + sentence[done:]

    def examples() -> Iterator[PositivePair]:
        while True:
            for sentence in rng.sample(sentences, len(sentences)):
                mentions = tagger.tag(sentence, nested=False)
                words = rewritten(sentence, mentions, replaced=False).split()
                length = len(words) if mentions else round(KEPT_WORDS * len(words))
                start = rng.randint(0, len(words) - length)
                changed = rewritten(sentence, mentions and [rng.choice(mentions)], replaced=True)
                yield PositivePair(
                    sentence,
                    " ".join(words[start : start + length]),
                    sentence,
                    "" if changed == sentence else changed,
                )

    return Splits(examples(), len(sentences))
