"""Abbreviations that a text defines for itself, as in "myotonic dystrophy (DM)"."""

import re
from collections import defaultdict
from itertools import compress, count

from hiernum.tagging.match import is_abbreviation
from hiernum.tagging.scan import Passage, Span

# Over roles (see `vocabulary._ROLES`): a word, then a bracket that opens with one word.
_BRACKETED = re.compile(r"\((?<=w.)w[.,)]")
_LONGEST = 8


def resolve_abbreviations(passage: Passage, spans: list[Span]) -> list[Span]:
    """Return the spans, with each defined abbreviation given the concept of its long form.

    A definition holds to the end of the text, or to the next one. If the long form is no concept, the
    abbreviation is none either.
    """
    tokens = passage.tokens
    by_stop: defaultdict[int, dict[int, Span]] = defaultdict(dict)
    for span in sorted(spans, reverse=True):
        by_stop[span.stop][span.first] = span
    defined: dict[int, Span | None] = {}
    singulars = set()
    for bracket in _BRACKETED.finditer(passage.roles):
        place = bracket.start() + 1
        token = tokens[place]
        matters = place - 1 in by_stop or place + 1 in by_stop or token.removesuffix("s") in singulars
        if matters and 1 < len(token) <= _LONGEST and is_abbreviation(token):
            named = by_stop.get(place - 1, {})
            if firsts := _long_forms(passage, place):
                defined[place] = next((named[first] for first in firsts if first in named), None)
                singulars.add(token.removesuffix("s"))
    if not defined:
        return spans
    written = singulars | {f"{singular}s" for singular in singulars}
    meanings, uses = {}, {}
    for place in compress(count(), map(written.__contains__, tokens)):
        singular = tokens[place].removesuffix("s")
        if place in defined:
            meanings[singular] = defined[place]
        if singular in meanings:
            uses[place] = meanings[singular]
    kept = [span for span in spans if span.stop - span.first > 1 or span.first not in uses]
    return kept + [Span(i, i + 1, span.match._replace(trim=0)) for i, span in uses.items() if span]


def _long_forms(passage: Passage, place: int) -> list[int]:
    """Return the first token of each possible long form of the abbreviation at `place`, longest first.

    Much as in Schwartz and Hearst's algorithm, a long form starts with the abbreviation's first letter and
    has the others in order. It may also have them as its initials, in any order.
    """
    letters = "".join(filter(str.isalpha, passage.words[place].form))
    firsts, spelt, initials = [], "", ""
    for first in range(place - 2, max(place - 2 * len(letters) - 3, -1), -1):
        if passage.roles[first] in ".()":
            break
        form = passage.words[first].form
        spelt, initials = form + spelt, form[0] + initials
        rest = iter(spelt)
        in_order = letters[0] == form[0] and all(letter in rest for letter in letters)
        if in_order or (len(initials) == len(letters) and sorted(initials) == sorted(letters)):
            firsts.append(first)
    return firsts[::-1]
