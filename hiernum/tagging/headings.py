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
from hiernum.tagging.sections import lines, sections
from hiernum.tagging.variants import LOOSE, PARTIAL
from hiernum.text.english import PARTS

_TOPIC = re.compile(r"[waers]+")
# An item that is only a predicate: "low set", "appears small", "not cupped".
_BARE_ITEM = re.compile(rf"(?<![^,.:&b/(])[sd]{{0,2}}(?:f?[vk][vkKX]{{0,4}}+)?f?({PREDICATE})")
# An item's modifiers and its noun. One that goes on with "of" or "on" says itself where it is.
_NOUN_ITEM = re.compile(
    r"(?<![^,.:&b/(f])[dn]?((?:[xXyaers](?:,?[&b]|[,/])?){0,8}?)(r?w{1,3}+|e)(?![waerld])"
)
_MORE_MODIFIERS = re.compile(r"(?:,a){1,3}w")
_NOTHING = range(0)


class _Topic(NamedTuple):
    """What one topic of a heading can lend, as phrases of tokens."""

    choices: list[list[list[str]]]  # groups of phrases, to be tried in turn: "brake pads", then "pads"
    parts: list[list[str]]  # lent to a participle: "EYES: drooping" is said of the eyelids


def headed(passage: Passage, named: list[Span]) -> list[Span]:
    """Return the names that items make with their section's heading. `named` are those found without it."""
    words, found = passage.words, []
    all_sections = sections(passage)
    if not all_sections:
        return []
    taken = {
        i
        for first, stop, _, skipped in named
        if stop - first > 1
        for i in range(first, stop)
        if i not in skipped
    }
    for heading, body in all_sections:
        lenders = words[heading.start : heading.stop]
        if parts := PARTS.get(lenders[-1].lemma):
            lenders += passage.lexicon.words(parts)
        codes = [word.bag_code for word in lenders if word.cooccurring and word.role == "w"]
        # Speed trick: only a word that shares some name with the heading, and is in no name yet, is read.
        free = {
            i
            for i in (body if codes else ())
            if i not in taken and words[i].role == "w" and not words[i].cooccurring.isdisjoint(codes)
        }
        if not free:
            continue
        topics = _topics(passage, heading)
        for line in lines(passage, body):
            for readings in _items(passage, line, free, taken):
                found += _lent(passage, topics, readings)
    return found


def _items(passage: Passage, tokens: range, free: set[int], taken: set[int]) -> Iterator[list[Description]]:
    """Yield each thing that a line says with `free` words, as its possible readings, the longest first."""
    classes, first, stop = passage.classes, tokens.start, tokens.stop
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
        # In "small, brown patch" it is the patch that is small, unless the patch is a finding of its own.
        if (more := _MORE_MODIFIERS.match(classes, end, stop)) and not (
            more.end() - 1 in free or more.end() - 1 in taken
        ):
            continue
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
        is_list = tokens[-1].isupper() and tokens[1:] and not topic[0].strip("w")  # "HANDS FEET"
        shorter = [[[noun] for noun in tokens]] if is_list else [[tokens[i:]] for i in range(1, len(tokens))]
        parts = PARTS.get(passage.words[topic.end() - 1].lemma, ())
        topics.append(_Topic([[tokens], *shorter], [[part] for part in parts]))
    return topics


def _lent(passage: Passage, topics: list[_Topic], readings: list[Description]) -> list[Span]:
    """Return the names that the first fitting reading of an item makes with the topics of a heading."""
    for reading in readings:
        if not reading.modifier and (len(topics) > 1 or len(topics[0].choices[-1]) > 1):
            noun = reading.tokens(passage)[1]
            if passage.lexicon.match(" ".join(noun), noun):  # a name already, and of no topic in particular
                return []
        matches: list[NameMatch] = []
        for topic in topics:
            matches += next(filter(None, (_matches(passage, group, reading) for group in topic.choices)), [])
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
