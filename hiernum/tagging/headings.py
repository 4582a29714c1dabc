"""Names that take a word from the heading of their section: "EARS: low set", "NOSE: broad tip".

Such a mention covers only its words in the section. The patterns here run over `Passage.classes`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hiernum.tagging.descriptions import (
    LINKING_VERB,
    PREDICATE,
    Description,
    match_described,
    modifiers,
    span_of,
    statements,
    subjects,
)
from hiernum.tagging.match import NameMatch
from hiernum.tagging.scan import Passage, Span
from hiernum.tagging.variants import LOOSE, PARTIAL

_COLON = re.compile(":")
_LONGEST_HEADING = 6  # tokens
_HEADING_PART = re.compile(r"[waers]+")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
# An item that is only a predicate: "low set", "appears small", "not cupped", "left one small".
_BARE = re.compile(rf"(?<![^,.:&b/(])(?:[sd]{{0,2}}(?:{LINKING_VERB})?f?)({PREDICATE})")
# An item's noun with its modifiers. One that goes on with "of" or "on" says itself where it is.
_NOUN_ITEM = re.compile(r"(?<![^,.:&b/(f])d?((?:[xXyaers](?:,?[&b]|[,/])?){0,8}?)(r?w{1,3}+|e)(?![waerld])")
_PROSE = re.compile(r"(?<=[.:])[^.:,]{10}")
_NO_MODIFIER = range(0)


def headed(passage: Passage, named: list[Span]) -> list[Span]:
    """Return the names that items make with their section's heading. `named` are those found without it."""
    headings = [
        heading for colon in _COLON.finditer(passage.classes) if (heading := _heading(passage, colon.start()))
    ]
    found: list[Span] = []
    taken: set[int] | None = None
    for heading, following in pairwise([*headings, range(len(passage.words), 0)]):
        parts = [
            range(*part.span())
            for part in _HEADING_PART.finditer(passage.classes, heading.start, heading.stop)
        ]
        if not any(passage.words[i].cooccurring for part in parts for i in part):
            continue
        if taken is None:
            taken = {
                i
                for span in named
                if span.stop - span.first > 1
                for i in range(span.first, span.stop)
                if i not in span.skipped
            }
        prose = (
            None
            if passage.tokens[heading.start].isupper()
            else _PROSE.search(passage.classes, heading.stop, following.start)
        )
        for first, stop in _lines(passage, heading.stop + 1, prose.start() if prose else following.start):
            for readings in _items(passage, first, stop):
                found += _lent(
                    passage, parts, [one for one in readings if taken.isdisjoint(one.modifier or one.noun)]
                )
    return found


def _heading(passage: Passage, colon: int) -> range:
    """Return the tokens of the heading before a colon or a dash, which are none if it has no heading.

    A heading starts a line or an item, or else stands out by its capitals. A side, as in "Left: small", is no
    heading, and its section goes on.
    """
    classes, tokens = passage.classes, passage.tokens
    is_upper, first = tokens[colon - 1].isupper(), colon
    while first > max(colon - _LONGEST_HEADING, 0) and classes[first - 1] in "waers&/" + "," * is_upper:
        if is_upper and tokens[first - 1].islower() and classes[first - 1] != "&":
            break
        first -= 1
        if passage.starts_line(first):
            break
    if not classes[first:colon].strip("s,&/"):
        return range(0)
    if passage.starts_line(first):
        return range(first, colon)
    if tokens[colon] != ":":
        return range(0)
    if is_upper or classes[first - 1] in ".,":
        return range(first, colon)
    capitalised = [i for i in range(first, colon) if tokens[i].istitle()]
    return range(capitalised[-1] if capitalised else colon - 1, colon)


def _lines(passage: Passage, first: int, stop: int) -> Iterator[tuple[int, int]]:
    """Yield the lines of the section in the tokens `first:stop`. A blank line after some text ends it."""
    start = first
    for i in range(first + 1, stop if "\n" in passage.text else 0):
        if (
            _BLANK_LINE.search(
                passage.text, passage.characters(i - 1, i)[1] - 1, passage.characters(i, i + 1)[1]
            )
            and i > first + 1
        ):
            stop = i
            break
        if passage.starts_line(i):
            yield start, i
            start = i
    yield start, stop


def _items(passage: Passage, first: int, stop: int) -> Iterator[list[Description]]:
    """Yield each thing that a line says, as its readings with the longest first."""
    line, said = passage.classes[first:stop], set[int]()
    for statement in statements(passage, first, stop):
        said.update(range(*statement.span()))
        for noun in subjects(passage, statement):
            noun = range(max(noun.start, first), noun.stop)
            for runs in modifiers(passage, *statement.span(2)):
                yield [
                    Description(run, noun[i:])
                    for run in runs
                    for i in range(len(noun))
                    if not passage.classes[noun.start : noun[i]].strip("aes")
                ]
    for item in _BARE.finditer(line):
        if first + item.start(1) not in said:
            for runs in modifiers(passage, first + item.start(1), first + item.end(1)):
                yield [Description(run, range(0)) for run in runs]
    for item in _NOUN_ITEM.finditer(line):
        start, end = first + item.start(2), first + item.end(2)
        for runs in modifiers(passage, first + item.start(1), start):
            yield [Description(run, range(start, end)) for run in runs]
        yield [Description(_NO_MODIFIER, range(start, end))]


def _lent(passage: Passage, parts: list[range], readings: list[Description]) -> list[Span]:
    """Return the names that the first fitting reading of an item makes with the parts of a heading."""
    for reading in readings:
        spans = [span for part in parts for span in _with_part(passage, part, reading)]
        # "HANDS/FEET: small" is said of both, but "HANDS/FEET: polydactyly" may be in either.
        if spans:
            return spans if not reading.noun or len({span.match.row for span in spans}) == 1 else []
    return []


def _with_part(passage: Passage, part: range, reading: Description) -> list[Span]:
    """Match a reading with one part of a heading, or else with its words. Capitals may list: "HANDS FEET"."""
    listed = passage.tokens[part[-1]].isupper() and not passage.classes[part.start : part.stop].strip("w")
    for lenders in [part], [[i] for i in (part if listed else part[-1:]) if len(part) > 1]:
        matches = [_match(passage, lender, reading) for lender in lenders]
        if any(matches):
            return [span_of(reading, match) for match in matches if match]
    return []


def _match(passage: Passage, lender: Sequence[int], reading: Description) -> NameMatch | None:
    """Match an item with a heading's words. As that is a guess already, the item's noun must be the name's own."""
    match = match_described(passage, [*lender, *reading.noun], reading.modifier)
    if match and reading.noun and not reading.modifier:
        words, lexicon = passage.words, passage.lexicon
        names = lexicon.bags[sum([words[i].bag_code for i in (*lender, *reading.noun)])]
        own = [name for name in names if name.row == match.row and name.kind < LOOSE and name.cost < PARTIAL]
        if words[reading.noun[-1]].root not in [
            word.root for name in own for word in lexicon.words(name.tokens)
        ]:
            return None
    return match
