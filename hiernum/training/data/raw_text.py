"""Examples from raw text of the domain, which show the ontology's names in real sentences."""

import random
import re
from collections.abc import Iterator

from hiernum.errors import HiernumError
from hiernum.tagging import Mention, Tagger
from hiernum.training.data.ontology_examples import Curriculum
from hiernum.training.data.splits import Example, Material

LEAST_WORDS, MOST_WORDS = 4, 40
KEPT_WORDS = 0.7
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


def sentences_of(texts: list[str]) -> list[str]:
    """Distinct sentences, long ones in pieces."""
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


def prose(sentences: list[str], tagger: Tagger, curriculum: Curriculum, seed: int) -> Material:
    """A sentence is like itself with its concepts renamed, and unlike itself with one replaced by a relative.

    One that has no concept is like a part of itself.
    """
    rng = random.Random(seed)

    def name(mention: Mention, sentence: str, *, replaced: bool) -> str:
        concept = tagger.ontology[mention.concept]
        if replaced:
            concept = tagger.ontology[rng.choice(concept.opposites or [curriculum.relative(concept).id])]
        words = sentence[mention.start : mention.end]
        # A translation would change the sentence's language halfway.
        names = [name for name in curriculum.names(concept) if name.isascii() == words.isascii()]
        return rng.choice(names) if names and replaced == (concept.id != mention.concept) else words

    def rewritten(sentence: str, mentions: list[Mention], *, replaced: bool) -> str:
        parts: list[str] = []
        done = 0
        for mention in mentions:
            if mention.start >= done:
                parts += sentence[done : mention.start], name(mention, sentence, replaced=replaced)
                done = mention.end
        return "".join(parts) + sentence[done:]

    def examples() -> Iterator[Example]:
        while True:
            for sentence in rng.sample(sentences, len(sentences)):
                mentions = tagger.tag(sentence, nested=False)
                words = rewritten(sentence, mentions, replaced=False).split()
                length = len(words) if mentions else round(KEPT_WORDS * len(words))
                start = rng.randint(0, len(words) - length)
                changed = rewritten(sentence, mentions and [rng.choice(mentions)], replaced=True)
                yield Example(
                    sentence,
                    " ".join(words[start : start + length]),
                    sentence,
                    "" if changed == sentence else changed,
                )

    return Material(examples(), len(sentences))
