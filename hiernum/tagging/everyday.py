"""Telling which mentions are only everyday words, such as "left" and "mild", that happen to be names.

Being common does not make a word one: "fever" and "war" are what a text is about. These words qualify
something else.
"""

from functools import lru_cache

from hiernum.ontology import Ontology
from hiernum.tagging.scan import Passage, Span
from hiernum.text.qualifiers import QUALIFIER_HEADINGS, QUALIFYING_WORDS, SOMETIMES_QUALIFYING

_LABEL_WORDS = QUALIFYING_WORDS | SOMETIMES_QUALIFYING | {"of", "to", "and", "or"}
_MOST_RELATIVES = 100
_LEAST_SHARE = 1 / 6  # of a concept's siblings, or of its children, that are plainly qualifiers
_CACHED = 20_000


class EverydayWords:
    """Recognises a qualifier by its words or, where they leave doubt, by its place in the ontology."""

    def __init__(self, onto: Ontology) -> None:
        self._names, self._hierarchy = onto.contents.names, onto.hierarchy
        self._is_qualifier = lru_cache(_CACHED)(self._stands_among_qualifiers)

    def covers(self, passage: Passage, span: Span) -> bool:
        """Return whether a span is only a qualifier, in a text that has other content words too."""
        first, stop, row = span.first, span.stop, span.match.row
        words, roles = passage.words, passage.roles
        is_plain = words[first].form in QUALIFYING_WORDS and all(
            word.form in QUALIFYING_WORDS for word in words[first:stop]
        )
        if not (is_plain or self._is_qualifier(row)):
            return False
        if is_plain and self._is_abbreviation(passage.tokens[first], row):
            return False
        return roles.find("w", stop) >= 0 or roles.rfind("w", 0, first) >= 0

    def _is_abbreviation(self, token: str, row: int) -> bool:
        """Return whether a token is a name in capitals of a concept with another label, as "ALL" may be."""
        label, *others = [text for text, _, _ in self._names[row]]
        return token.isupper() and token in others and label.upper() != token

    def _stands_among_qualifiers(self, row: int) -> bool:
        """Return whether a concept's label can be a qualifier, and its relatives show that it is one.

        "Position" is a qualifier above "Left" and "Distal", and a thing beside "Salary".
        """
        if not _LABEL_WORDS.issuperset(self._label_words(row)):
            return False
        hierarchy = self._hierarchy
        node = hierarchy.nodes.item(row)
        parents = hierarchy.parents[node][:_MOST_RELATIVES]
        headings = [words[-1] for words in self._labels(parents) if words]
        if any(word.removesuffix("s") in QUALIFIER_HEADINGS for word in headings):
            return True
        for parent in node, *parents:
            labels = self._labels([child for child in hierarchy.children[parent] if child != node])
            if sum(map(QUALIFYING_WORDS.issuperset, labels)) >= max(len(labels) * _LEAST_SHARE, 1):
                return True
        return False

    def _labels(self, nodes: list[int]) -> list[list[str]]:
        members = self._hierarchy.members
        return [self._label_words(row) for node in nodes[:_MOST_RELATIVES] for row in members[node][:1]]

    def _label_words(self, row: int) -> list[str]:
        """Return the words of a concept's label in lower case, without a final remark in brackets."""
        return self._names[row][0][0].lower().partition(" (")[0].replace("-", " ").split()
