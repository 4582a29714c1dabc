"""Abbreviations that a text defines, as in "myotonic dystrophy (DM)" or "DM (myotonic dystrophy)"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress, count
from string import digits

from hiernum.tagging.match import is_abbreviation
from hiernum.tagging.scan import Passage, Span
from hiernum.text.english import is_common
from hiernum.text.tokens import word_set

# Over roles (see `vocabulary._ROLES`): a bracket after a word, and a phrase up to the next punctuation mark.
_BRACKET = re.compile(r"\((?<=w.)(?=.)")
_PHRASE = re.compile(r"w[wldf&/]{0,15}+(?=[.,)])")
# What may open a bracket before the definition, as tokens joined by spaces.
_OPENING = re.compile(
    r"(?:(?:i \. e \. ?|ie)(?: ,)?|or|aka|(?:short|stands) for|hereafter|abbreviated(?: as)?) "
)
_OPENERS = word_set("i ie or aka short stands hereafter abbreviated")  # Speed trick: its first words.
_LONGEST = 8


def resolve_abbreviations(passage: Passage, spans: list[Span]) -> list[Span]:
    """Return the spans, with each defined abbreviation given the concept of its long form.

    A definition holds to the end of the text, or to the next one. If the long form is no concept, the
    abbreviation is none either.
    """
    tokens = passage.tokens
    if not (candidates := list(_candidates(passage))):
        return spans
    by_stop: defaultdict[int, dict[int, Span]] = defaultdict(dict)
    for span in sorted(spans, reverse=True):
        by_stop[span.stop][span.first] = span
    defined: dict[int, Span | None] = {}
    singulars: set[str] = set()
    for place, inside in candidates:
        singular = tokens[place].removesuffix("s")
        stop = passage.roles.rindex("(", 0, place) if place in inside else inside.stop
        if not (stop in by_stop or place + 1 in by_stop or singular in singulars):
            continue
        named = by_stop.get(stop, {})
        if place in inside:
            firsts = _long_forms(passage, place, stop)
        else:
            firsts = [inside.start] if _spells_out(passage, place, inside, inside.start in named) else []
        if firsts:
            defined[place] = next((named[first] for first in firsts if first in named), None)
            singulars.add(singular)
    if not defined:
        return spans
    written = singulars | {f"{singular}s" for singular in singulars}
    meanings, uses = {}, {}
    start = min(defined)
    for place in compress(count(start), map(written.__contains__, tokens[start:])):
        singular = tokens[place].removesuffix("s")
        if place in defined:
            meanings[singular] = defined[place]
        if singular in meanings:
            uses[place] = meanings[singular]
    kept = [span for span in spans if span.stop - span.first > 1 or span.first not in uses]
    return kept + [Span(i, i + 1, span.match._replace(trim=0)) for i, span in uses.items() if span]


def _candidates(passage: Passage) -> Iterator[tuple[int, range]]:
    """Yield each abbreviation that precedes or opens a bracket, with the tokens of the bracket's phrase."""
    tokens, roles = passage.tokens, passage.roles
    for bracket in _BRACKET.finditer(roles):
        first = bracket.end()
        if tokens[first] in _OPENERS and (opening := _OPENING.match(" ".join(tokens[first : first + 6]))):
            first += len(opening[0].split())
        if phrase := _PHRASE.match(roles, first):
            before = bracket.start() - 1
            for place in (before, first) if phrase[0] == "w" else (before,):
                token = tokens[place]
                if not token.islower() and 1 < len(token) <= _LONGEST and is_abbreviation(token):
                    yield place, range(*phrase.span())


def _spells_out(passage: Passage, place: int, inside: range, is_concept: bool) -> bool:
    """Return whether the tokens `inside` a bracket are the long form of the abbreviation at `place`.

    Such a bracket is more often a remark, as in "MS (mostly stable now)". So unless its words are a concept,
    each of them must give the abbreviation a letter.
    """
    words, short = passage.words[inside.start : inside.stop], passage.words[place].form
    spelt = "".join(word.form for word in words)
    if len(spelt) <= len(short) + 1 or not abbreviates(short, spelt):
        return False
    if is_concept:
        return True
    if passage.tokens[inside.stop - 1].isupper() and is_common(short):  # just a word, among capitals
        return False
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


def _long_forms(passage: Passage, place: int, stop: int) -> list[int]:
    """Return the first token of each possible long form of the abbreviation at `place`, longest first.

    A long form ends at `stop`. Much as in Schwartz and Hearst's algorithm, it starts with the abbreviation's
    first letter and has the others in order. It may also have them as its initials, in any order.
    """
    letters = "".join(filter(str.isalpha, passage.words[place].form))
    firsts, spelt, initials = [], "", ""
    for first in range(stop - 1, max(stop - 2 * len(letters) - 2, -1), -1):
        if passage.roles[first] in ".()":
            break
        form = passage.words[first].form
        spelt, initials = form + spelt, form[0] + initials
        if abbreviates(letters, spelt) or sorted(initials) == sorted(letters):
            firsts.append(first)
    return firsts[::-1]
