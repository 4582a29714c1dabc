"""Choosing among the concepts that share a name, by the words around it: "the cortex of the kidney".

This is Lesk's method, with the names of a concept and of its ancestors in place of its definition. A word
supports a concept more if it is nearer to the mention, if the ancestor is nearer to the concept, and if the
ancestor's name has few other words.
"""

from functools import lru_cache

from hiernum.ontology import Ontology
from hiernum.tagging.lexicon import Lexicon
from hiernum.tagging.scan import Passage, Span
from hiernum.text.folding import BREAK, FULL_STOP
from hiernum.text.qualifiers import ADJECTIVES_OF
from hiernum.text.tokens import split

_WINDOW = 30  # tokens on either side
# What a token adds to the distance between a mention and a word, by its role. Any other adds 1.
_DISTANCES = {"l": 0, "d": 0, "&": 3, ",": 3}
_SENTENCE_DISTANCE = 20  # for a word in another sentence, line or item
_MOST_ANCESTORS, _MOST_NAMES = 100, 16  # the nearest ancestors, and the first names of each
_BORDERS = frozenset([";", "!", "?", "|", "•", FULL_STOP, BREAK])
# The support that a synonym needs to beat a label, and a loose synonym to beat an exact one.
_LESSER_NAME_COST = 0.15
_CACHED = 30_000


class SenseChooser:
    """Gives each ambiguous mention the concept that its context supports best.

    A concept's ancestors are read when a text first has its name, so nothing is indexed at the start.
    """

    def __init__(self, onto: Ontology, lexicon: Lexicon) -> None:
        self._names, self._hierarchy, self._lexicon = onto.contents.names, onto.hierarchy, lexicon
        self._name_roots = lru_cache(_CACHED)(self._read_names)
        self._clues = lru_cache(_CACHED)(self._collect_clues)
        self._telling_roots = lru_cache(_CACHED)(self._find_telling_roots)
        self._supported = lru_cache(_CACHED)(self._find_supported)

    def choose(self, passage: Passage, spans: list[Span]) -> list[Span]:
        """Return the spans, each with the best supported of its `match.senses`. The first wins a tie."""
        ambiguous = [i for i, span in enumerate(spans) if span.match.senses]
        if not ambiguous:
            return spans
        chosen, roots = list(spans), [word.root if word.role == "w" else "" for word in passage.words]
        for i in ambiguous:
            span = spans[i]
            before, after = max(span.first - _WINDOW, 0), span.stop + _WINDOW
            around = roots[before : span.first] + roots[span.stop : after]
            if found := self._telling_roots(span.match.senses).intersection(around):
                found -= set(roots[span.first : span.stop])
                places = [j for j, root in enumerate(roots[before:after], before) if root in found]
                row = self._best(passage, span, places)
                if row != span.match.row:
                    chosen[i] = span._replace(match=span.match._replace(row=row))
        return chosen

    def _best(self, passage: Passage, span: Span, places: list[int]) -> int:
        """Return the row that the words at `places` support most. A repeated word counts once."""
        rows = span.match.senses
        distances: dict[str, int] = {}
        for place in places:
            root, distance = passage.words[place].root, _distance(passage, span, place)
            distances[root] = min(distances.get(root, distance), distance)
        supports = {0: 0.0}
        for root, distance in distances.items():
            for sense, strength in self._supported(rows, root):
                if sense not in supports:
                    supports[sense] = _LESSER_NAME_COST * min(
                        span.match.kind - span.match.sense_kinds[sense], 0
                    )
                supports[sense] += strength / distance
        return rows[max(sorted(supports), key=supports.__getitem__)]

    def _find_supported(self, rows: tuple[int, ...], root: str) -> list[tuple[int, float]]:
        """Return (index into `rows`, strength) for each concept that a root supports."""
        return [(sense, clues[root]) for sense, clues in enumerate(map(self._clues, rows)) if root in clues]

    def _find_telling_roots(self, rows: tuple[int, ...]) -> frozenset[str]:
        """Return the roots that support some of these concepts, but not all."""
        first, *others = map(self._clues, rows)
        return frozenset(first).union(*others) - set(first).intersection(*others)

    def _collect_clues(self, row: int) -> dict[str, float]:
        """Map each root in the names of a concept and its ancestors to its support, from 0 to 1."""
        table, node = self._hierarchy.shortest, self._hierarchy.nodes.item(row)
        start = table.starts.item(node)
        entries = slice(start, start + table.sizes.item(node))
        clues: dict[str, float] = {}
        ancestors = sorted(zip(table.steps[entries].tolist(), table.ancestors[entries].tolist(), strict=True))
        for steps, ancestor in ancestors[:_MOST_ANCESTORS]:
            nearness = max(steps, 1) ** -0.5
            for root, share in self._name_roots(ancestor).items():
                if share * nearness > clues.get(root, 0):
                    clues[root] = share * nearness
        return clues

    def _read_names(self, node: int) -> dict[str, float]:
        """Map the root of each content word in a node's names to its share of a name, from 0 to 1."""
        shares: dict[str, float] = {}
        for row in self._hierarchy.members[node]:
            for text, _, _ in self._names[row][:_MOST_NAMES]:
                tokens = (
                    text.split() if text.isascii() and text.replace(" ", "").isalpha() else split(text)[1::2]
                )
                words = [word for word in self._lexicon.words(tokens) if word.role == "w"]
                adjectives = [adjective for word in words for adjective in ADJECTIVES_OF.get(word.lemma, ())]
                for word in words + self._lexicon.words(adjectives) if adjectives else words:
                    shares[word.root] = max(shares.get(word.root, 0), 1 / len(words))
        return shares


def _distance(passage: Passage, span: Span, place: int) -> int:
    """Return how far the word at `place` is from a span: 1 if only words such as "of the" part them."""
    left, right = (place, span.first) if place < span.first else (span.stop - 1, place)
    roles = passage.roles[left + 1 : right]
    distance = 1 + len(roles) + sum([(own - 1) * roles.count(role) for role, own in _DISTANCES.items()])
    has_border = "." in roles and any(word.form in _BORDERS for word in passage.words[left + 1 : right])
    return distance + _SENTENCE_DISTANCE * (has_border or passage.line_end(left, right + 1) <= right)
