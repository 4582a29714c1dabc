"""Telling which mentions are only everyday words, such as "left" and "mild", that happen to be names."""

from hiernum.ontology import Ontology
from hiernum.tagging.scan import Passage, Span
from hiernum.text.qualifiers import QUALIFYING_WORDS


class EverydayWords:
    """Recognises the mentions that qualify something else, and are no finding or topic themselves."""

    def __init__(self, onto: Ontology) -> None:
        self._onto = onto

    def covers(self, passage: Passage, span: Span) -> bool:
        """Return whether a span is only everyday words, in a text that has other words too."""
        words = passage.words[span.first : span.stop]
        return all(word.form in QUALIFYING_WORDS for word in words) and len(words) < len(passage.words)
