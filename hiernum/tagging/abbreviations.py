"""Abbreviations that a text defines, as in "myotonic dystrophy (DM)" or "DM (myotonic dystrophy)"."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import compress, count
from string import digits

from hiernum.tagging.match import is_abbreviation
from hiernum.tagging.scan import Passage, Span

# Over roles (see `vocabulary._ROLES`): a word, then a bracket that opens with one word.
_BRACKETED = re.compile(r"\((?<=w.)w[.,)]")
# A word, then a bracket that opens with a phrase.
_GLOSSED = re.compile(r"\((?<=w.)w[wldf&/]{0,15}+(?=[.,)])")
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
    singulars: set[str] = set()
    for place, stop, is_short_first in _candidates(passage):
        singular = tokens[place].removesuffix("s")
        if not (stop in by_stop or place + 1 in by_stop or singular in singulars):
            continue
        named = by_stop.get(stop, {})
        if is_short_first:
            firsts = [place + 2] if _spells_out(passage, place, stop, place + 2 in named) else []
        else:
            firsts = _long_forms(passage, place)
        if firsts:
            defined[place] = next((named[first] for first in firsts if first in named), None)
            singulars.add(singular)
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


def _candidates(passage: Passage) -> list[tuple[int, int, bool]]:
    """Return each abbreviation in or before a bracket, in text order.

    Each is (its token, the token after its long form if it has one, whether it comes before the bracket).
    """
    tokens, roles = passage.tokens, passage.roles
    inside = [(bracket.start() + 1, bracket.start(), False) for bracket in _BRACKETED.finditer(roles)]
    before = [(bracket.start() - 1, bracket.end(), True) for bracket in _GLOSSED.finditer(roles)]
    return sorted(
        found
        for found in inside + before
        if 1 < len(token := tokens[found[0]]) <= _LONGEST and is_abbreviation(token)
    )


def _spells_out(passage: Passage, place: int, stop: int, is_concept: bool) -> bool:
    """Return whether the bracket after the abbreviation at `place` opens with its long form, up to `stop`.

    Such a bracket is more often a remark, as in "MS (mostly stable now)". So unless its words are a concept,
    each of them must give the abbreviation a letter.
    """
    words, short = passage.words[place + 2 : stop], passage.words[place].form
    spelt = "".join(word.form for word in words)
    if len(spelt) <= len(short) + 1 or not abbreviates(short, spelt):
        return False
    if is_concept:
        return True
    initials = [word.form[0] for word in words if word.role == "w" and word.form.isalpha()]
    return in_order(initials, short) and (len(initials) > 1 or len(short) > 2)


def abbreviates(short: str, long: str) -> bool:
    """Return whether `long` starts with the first letter of `short`, and has its other letters in order."""
    letters = "".join(filter(str.isalpha, short))
    return long.lstrip(digits)[:1] == letters[:1] and in_order(letters, long)


def in_order(letters: Iterable[str], text: str) -> bool:
    """Return whether `letters` are a subsequence of `text`."""
    rest = iter(text)
    return all(letter in rest for letter in letters)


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
        if abbreviates(letters, spelt) or sorted(initials) == sorted(letters):
            firsts.append(first)
    return firsts[::-1]
