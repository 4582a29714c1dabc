"""Abbreviations that a text defines for itself, as in "myotonic dystrophy (DM)"."""

import re

from hiernum.tagging.comparison import is_abbreviation
from hiernum.tagging.passage import Passage, Span

_BRACKETED = re.compile(r"w\(w[.,)]")
_LONGEST = 8


def as_defined(passage: Passage, spans: list[Span]) -> list[Span]:
    """From its definition on, an abbreviation means what its long form does, even if that is no concept."""
    tokens = passage.tokens
    defined = {}
    for bracket in _BRACKETED.finditer(passage.shape):
        place = bracket.start() + 2
        if 1 < len(tokens[place]) <= _LONGEST and is_abbreviation(tokens[place]):
            first = _long_form(passage, place)
            if first is not None:
                defined[place] = first
    if not defined:
        return spans

    longest = {span.stop: span for span in sorted(spans, reverse=True)}
    meanings: dict[str, Span | None] = {}
    uses = {}
    abbreviations = {tokens[place] for place in defined}
    for place in [i for i, token in enumerate(tokens) if token in abbreviations]:
        if place in defined:
            span = longest.get(place - 1)
            meanings[tokens[place]] = span if span and span.first <= defined[place] else None
        if tokens[place] in meanings:
            uses[place] = meanings[tokens[place]]
    kept = [span for span in spans if span.stop - span.first > 1 or span.first not in uses]
    return kept + [Span(i, i + 1, span.match._replace(trim=0)) for i, span in uses.items() if span]


def _long_form(passage: Passage, place: int) -> int | None:
    """The first token of the fewest words before the bracket that spell the abbreviation at `place`."""
    letters = [letter for letter in passage.words[place].form if letter.isalpha()]
    for first in range(place - 2, max(place - 2 * len(letters) - 3, -1), -1):
        if passage.shape[first] in ".()":
            return None
        forms = [word.form for word in passage.words[first : place - 1]]
        rest = iter("".join(forms))
        in_order = letters[:1] == [forms[0][0]] and all(letter in rest for letter in letters)
        if in_order or sorted(letters) == sorted(form[0] for form in forms):
            return first
    return None
