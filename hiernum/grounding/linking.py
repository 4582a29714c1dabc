"""Entity linking: ranking an ontology's concepts for each of many mentions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from tqdm.auto import tqdm

from hiernum.common.checks import check_integers
from hiernum.errors import HiernumError
from hiernum.grounding.name_index import Embed, load_index
from hiernum.grounding.ranking import Candidate, ConceptRanker
from hiernum.tagging import Tagger
from hiernum.text.splitters import words_of

LONGEST_MENTION = 2000
_CHUNK = 4096
_BLOCK = 1 << 26  # cosines held at once
_CACHED_WORDS = 4096


class Linker:
    """Ranks an ontology's concepts for mentions. The index of names is loaded when it is first needed.

    Args:
        tagger: The ontology's tagger.
        embed: A function from a list of texts to their unit vectors, of shape (texts, width).
        embed_key: Identifies `embed` in the cache of indexes. It must change whenever the vectors do.
    """

    def __init__(self, tagger: Tagger, embed: Embed, embed_key: str) -> None:
        self._tagger, self._embed, self._embed_key = tagger, embed, embed_key
        self._ranker: ConceptRanker | None = None

    def link(self, mentions: Iterable[str], top_k: int = 5, progress: bool = False) -> list[list[Candidate]]:
        """Return the best `top_k` concepts for each mention. A blank mention has none."""
        check_integers(top_k=(top_k, 1))
        texts = clean_mentions(mentions)
        distinct = sorted(set(texts) - {""})
        found = dict(zip(distinct, self._rank(distinct, top_k, progress), strict=True)) if distinct else {}
        return [list(found.get(text, ())) for text in texts]

    def _rank(self, texts: list[str], top_k: int, progress: bool) -> Iterator[list[Candidate]]:
        if self._ranker is None:
            index = load_index(self._tagger, self._embed, self._embed_key, progress)
            self._ranker = ConceptRanker(self._tagger, index)
        ranker = self._ranker
        word = lru_cache(_CACHED_WORDS)(ranker.overlap.word)
        block = max(1, min(_BLOCK // len(ranker.vectors), 256))
        with tqdm(total=len(texts), desc="Linking", unit="mention", disable=not progress, delay=2) as bar:
            for start in range(0, len(texts), _CHUNK):
                chunk = texts[start : start + _CHUNK]
                vectors = self._embed(chunk)
                for place, text in enumerate(chunk):
                    # Speed trick: one matrix product gives the cosines of a whole block of mentions.
                    if place % block == 0:
                        cosines = vectors[place : place + block] @ ranker.vectors.T
                    words = list(map(word, words_of(text)))
                    yield ranker.rank(text, words, vectors[place], cosines[place % block], top_k)
                    bar.update()


def clean_mentions(mentions: Iterable[str]) -> list[str]:
    """Collapse each mention's whitespace to single spaces, and refuse one that is too long."""
    texts = []
    for place, mention in enumerate(mentions, 1):
        texts.append(" ".join(mention.split()))
        if len(texts[-1]) > LONGEST_MENTION:
            raise HiernumError(
                f"Mention {place} has {len(texts[-1]):,} characters, and the limit is {LONGEST_MENTION:,}. "
                "To find the concepts in a whole text, use `hiernum tag` or Tagger."
            )
    return texts
