"""Choosing among the concepts that share a name, by the words around it: "the cortex of the kidney".

This is Lesk's method, with the names of a concept's ancestors in place of its definition.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter

from hiernum.ontology import Ontology
from hiernum.tagging.lexicon import Lexicon
from hiernum.tagging.scan import Passage, Span
from hiernum.text.qualifiers import ADJECTIVES_OF
from hiernum.text.tokens import split

_WINDOW = 30  # tokens on either side
# What a token of each role adds to the distance between a mention and a word. "Of the" adds nothing.
_DISTANCES = {"l": 0, "d": 0, "&": 3, ",": 3}
_SENTENCE_DISTANCE = 20
_MOST_ANCESTORS, _MOST_NAMES = 100, 16  # the nearest ancestors, and the first names of each
_CACHED = 20_000
_ROOT = attrgetter("root")

Clues = dict[str, float]  # a word's root -> how strongly it points to a concept, up to 1


class SenseChooser:
    """Gives each ambiguous mention the concept that its context supports best.

    A concept's ancestors are read when a text first has its name, so nothing is indexed at the start.
    """

    def __init__(self, onto: Ontology, lexicon: Lexicon) -> None:
        self._onto, self._lexicon = onto, lexicon
        self._name_clues = lru_cache(_CACHED)(self._read_names)
        self._clues = lru_cache(_CACHED)(self._read_ancestors)
        self._telling_roots = lru_cache(_CACHED)(self._find_telling_roots)

    def choose(self, passage: Passage, spans: list[Span]) -> list[Span]:
        """Return the spans, each with the best supported of its `match.senses`. The first wins a tie."""
        return [self._chosen(passage, span) if span.match.senses else span for span in spans]

    def _chosen(self, passage: Passage, span: Span) -> Span:
        rows, words = span.match.senses, passage.words
        telling = self._telling_roots(rows)
        around = words[max(span.first - _WINDOW, 0) : span.first] + words[span.stop : span.stop + _WINDOW]
        found = telling.intersection(map(_ROOT, around)).difference(map(_ROOT, words[span.first : span.stop]))
        if not found:
            return span
        nearness: Clues = {}
        for i, distance in _distances(passage, span, found):
            nearness[words[i].root] = max(nearness.get(words[i].root, 0), 1 / distance)
        supports = [
            sum([clues.get(root, 0) * near for root, near in nearness.items()])
            for clues in map(self._clues, rows)
        ]
        return span._replace(match=span.match._replace(row=rows[supports.index(max(supports))]))

    def _find_telling_roots(self, rows: Sequence[int]) -> frozenset[str]:
        """Return the roots that point to some of these concepts, but not to all."""
        clues = list(map(self._clues, rows))
        return frozenset().union(*clues) - set(clues[0]).intersection(*clues[1:])

    def _read_ancestors(self, row: int) -> Clues:
        """Return the clues in the names of a concept's ancestors. Those of far ancestors are weaker."""
        hierarchy = self._onto.hierarchy
        steps = {hierarchy.nodes.item(row): 0}
        queue = list(steps)
        clues: Clues = {}
        for node in queue:
            for parent in hierarchy.parents[node]:
                if parent not in steps and len(queue) <= _MOST_ANCESTORS:
                    steps[parent] = steps[node] + 1
                    queue.append(parent)
                    for root, share in self._name_clues(parent).items():
                        clues[root] = max(clues.get(root, 0), share / steps[parent] ** 0.5)
        return clues

    def _read_names(self, node: int) -> Clues:
        """Return the clues in one node's names. The words of a name share its strength."""
        clues: Clues = {}
        for row in self._onto.hierarchy.members[node]:
            for text, _, _ in self._onto.contents.names[row][:_MOST_NAMES]:
                words = [word for word in self._lexicon.words(split(text)[1::2]) if word.role == "w"]
                for word in words:
                    for clue in word, *self._lexicon.words(ADJECTIVES_OF.get(word.lemma, ())):
                        clues[clue.root] = max(clues.get(clue.root, 0), 1 / len(words))
        return clues


def _distances(passage: Passage, span: Span, roots: frozenset[str]) -> Iterator[tuple[int, int]]:
    """Yield each word near a span that has one of `roots`, as its index and its distance from 1."""
    words = passage.words
    for i in range(max(span.first - _WINDOW, 0), min(span.stop + _WINDOW, len(words))):
        if words[i].root in roots and words[i].role == "w":
            left, right = (i, span.first) if i < span.first else (span.stop - 1, i)
            between = words[left + 1 : right]
            distance = 1 + sum([_DISTANCES.get(word.role, 1) for word in between])
            is_apart = passage.line_end(left, right + 1) <= right or any(
                word.role == "." and word.form not in ":-" for word in between
            )
            yield i, distance + _SENTENCE_DISTANCE * is_apart
