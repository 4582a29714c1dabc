"""Names that take a word from the heading of their section: "EARS: low set", "NOSE: broad tip".

Such a mention covers only its words in the section. The patterns here run over `Passage.classes`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hiernum.tagging.descriptions import (
    PREDICATE,
    Description,
    follows_preposition,
    match_described,
    modifiers,
    predicated,
    statements,
)
from hiernum.tagging.match import NameMatch
from hiernum.tagging.scan import Passage, Span
from hiernum.tagging.variants import LOOSE, PARTIAL
from hiernum.text.english import PARTS

_LONGEST_HEADING = 6  # tokens
_COLON = re.compile(":(?<=[waers]:)")
_TOPIC = re.compile(r"[waers]+")
_PROSE = re.compile(r"[.:][^.:,]{10}")  # a sentence that runs on without a pause
# An item that is only a predicate: "low set", "appears small", "not cupped".
_BARE_ITEM = re.compile(rf"(?<![^,.:&b/(])[sd]{{0,2}}(?:[vk][vkKX]{{0,4}}+)?f?({PREDICATE})")
# An item's modifiers and its noun. One that goes on with "of" or "on" says itself where it is.
_NOUN_ITEM = re.compile(
    r"(?<![^,.:&b/(f])[dn]?((?:[xXyaers](?:,?[&b]|[,/])?){0,8}?)(r?w{1,3}+|e)(?![waerld])"
)
_NOTHING = range(0)


class _Topic(NamedTuple):
    """What one topic of a heading can lend. Each field holds phrases as tokens, to be tried in turn."""

    whole: list[list[str]]
    nouns: list[list[str]]  # its head noun, or each noun of a list in capitals: "HANDS FEET"
    parts: list[list[str]]  # lent to a participle: "EYES: drooping" is said of the eyelids


def headed(passage: Passage, named: list[Span]) -> list[Span]:
    """Return the names that items make with their section's heading. `named` are those found without it."""
    words, found = passage.words, []
    colons = [colon.start() for colon in _COLON.finditer(passage.classes)]
    if not [colon for colon in colons if words[colon - 1].cooccurring or _lists_nouns(passage, colon)]:
        return []
    taken = {
        i
        for first, stop, _, skipped in named
        if stop - first > 1
        for i in range(first, stop)
        if i not in skipped
    }
    for heading, stop in _sections(passage, colons):
        lenders = words[heading.start : heading.stop]
        lenders += passage.lexicon.words([part for word in lenders for part in PARTS.get(word.lemma, ())])
        codes = [word.bag_code for word in lenders if word.cooccurring and word.role == "w"]
        # Speed trick: only a word that shares some name with the heading, and is in no name yet, is read.
        free = {
            i
            for i in range(heading.stop + 1, stop if codes else 0)
            if i not in taken and words[i].role == "w" and not words[i].cooccurring.isdisjoint(codes)
        }
        if not free:
            continue
        topics = _topics(passage, heading)
        for first, end in _lines(passage, heading.stop + 1, stop):
            for readings in _items(passage, first, end, free):
                found += _lent(passage, topics, readings)
    return found


def _lists_nouns(passage: Passage, colon: int) -> bool:
    """Return whether a heading may have another topic before its last word."""
    return colon > 1 and (passage.classes[colon - 2] in "&/" or passage.tokens[colon - 2].isupper())


def _sections(passage: Passage, colons: list[int]) -> Iterator[tuple[range, int]]:
    """Yield each heading, and where its section stops.

    That is at the next heading, or at running prose unless capitals show the heading to be no mere title.
    """
    classes, stop = passage.classes, len(passage.classes)
    for colon in reversed(colons):
        if not (heading := _heading(passage, colon)):
            continue
        prose = not passage.tokens[heading.start].isupper() and _PROSE.search(classes, colon, stop)
        if (end := prose.start() if prose else stop) > colon:
            yield heading, end
        stop = heading.start


def _heading(passage: Passage, colon: int) -> range:
    """Return the tokens of the heading before a colon or a dash, which are none if it has no heading.

    A heading starts a line or an item, or else stands out by its capitals. A side, as in "Left: small", is no
    heading, and the section around it goes on.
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
        return _NOTHING
    if tokens[colon] != ":":
        return range(first, colon) if passage.starts_line(first) and tokens[first][0].isupper() else _NOTHING
    if is_upper or passage.starts_line(first) or classes[first - 1] in ".,":
        return range(first, colon)
    capitalised = [i for i in range(first, colon) if tokens[i].istitle()]
    return range(capitalised[-1] if capitalised else colon - 1, colon)


def _lines(passage: Passage, first: int, stop: int) -> Iterator[tuple[int, int]]:
    """Yield the lines of the section in the tokens `first:stop`. A blank line after some text ends it."""
    start, end = passage.characters(first - 1, stop)
    for i in range(first + 1, stop) if passage.text.find("\n", start, end) >= 0 else ():
        if (passage.gap(i) + passage.tokens[i]).count("\n") > 1:
            stop = i
            break
        if passage.starts_line(i):
            yield first, i
            first = i
    yield first, stop


def _items(passage: Passage, first: int, stop: int, free: set[int]) -> Iterator[list[Description]]:
    """Yield each thing that a line says with `free` words, as its possible readings, the longest first."""
    classes = passage.classes
    line, said = classes[first:stop], set[int]()
    for statement in statements(passage, first, stop):
        said.update(predicate := range(*statement.span("predicate")))
        for readings in () if free.isdisjoint(predicate) else predicated(passage, statement):
            start = readings[0].noun.start  # only its adjectives can be left out
            yield [
                reading
                for reading in readings
                if free.issuperset(reading.modifier) and not classes[start : reading.noun.start].strip("aes")
            ]
    for item in _BARE_ITEM.finditer(line):
        start, end = first + item.start(1), first + item.end(1)
        if start not in said and not free.isdisjoint(range(start, end)):
            for runs in modifiers(passage, start, end):
                yield [Description(run, _NOTHING) for run in runs if free.issuperset(run)]
    for item in _NOUN_ITEM.finditer(line):
        start, noun = first + item.start(1), range(first + item.start(2), first + item.end(2))
        if noun[-1] in free and not follows_preposition(passage, start):
            for runs in modifiers(passage, start, noun.start):
                yield [Description(run, noun) for run in runs if free.issuperset(run)]
            if free.issuperset(noun):
                yield [Description(_NOTHING, noun)]


def _topics(passage: Passage, heading: range) -> list[_Topic]:
    """Return the topics of a heading: two in "Hands and feet"."""
    topics = []
    for topic in _TOPIC.finditer(passage.classes, heading.start, heading.stop):
        tokens = passage.tokens[topic.start() : topic.end()]
        nouns = tokens if tokens[-1].isupper() and not topic[0].strip("w") else tokens[-1:]
        parts = PARTS.get(passage.words[topic.end() - 1].lemma, ())
        topics.append(_Topic([tokens], [[noun] for noun in nouns if tokens[1:]], [[part] for part in parts]))
    return topics


def _lent(passage: Passage, topics: list[_Topic], readings: list[Description]) -> list[Span]:
    """Return the names that the first fitting reading of an item makes with the topics of a heading."""
    for reading in readings:
        matches: list[NameMatch] = []
        for topic in topics:
            matches += _matches(passage, topic.whole, reading) or _matches(passage, topic.nouns, reading)
        # "HANDS/FEET: small" is said of both, but "HANDS/FEET: polydactyly" may be in either.
        is_of_one = bool(reading.noun)
        if not (matches or reading.noun) and passage.classes[reading.modifier[-1]] == "e":
            matches = _matches(passage, [part for topic in topics for part in topic.parts], reading)
            is_of_one = True
        if matches:
            is_ambiguous = is_of_one and len({match.row for match in matches}) > 1
            return [] if is_ambiguous else list(map(reading.span, matches))
    return []


def _matches(passage: Passage, lent: list[list[str]], reading: Description) -> list[NameMatch]:
    """Return the name that a reading makes with each of the `lent` phrases, where it makes one."""
    modifier, noun = reading.tokens(passage)
    return [
        match
        for phrase in lent
        if (match := match_described(passage.lexicon, phrase + noun, modifier))
        and (modifier or _has_noun(passage, phrase + noun, match))
    ]


def _has_noun(passage: Passage, phrase: list[str], match: NameMatch) -> bool:
    """Return whether a phrase's last word is itself in a whole, exact name of the concept that it matches.

    A lone noun may be a name already, and is not reworded too: "FACE: micrognathia" is no "small face".
    """
    lexicon = passage.lexicon
    words = lexicon.words(phrase)
    return any(
        word.root == words[-1].root
        for name in lexicon.bags[sum([word.bag_code for word in words])]
        if name.row == match.row and name.kind < LOOSE and name.cost < PARTIAL
        for word in lexicon.words(name.tokens)
    )
