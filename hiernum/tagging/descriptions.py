"""Names whose adjective stands apart from its noun: "short, rather broad thumbs", "the tip looks flat".

Each modifier is paired with its noun, and the two are looked up as one phrase. The patterns here run over
`Passage.classes`, whose letters are explained in `text.word_classes`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hiernum.tagging.match import NO_NOUN_AFTER, NameMatch
from hiernum.tagging.scan import Passage, Span
from hiernum.text.tokens import word_set

_ITEM = r"(?:d?[xX]){0,3}+y?(?:a?e|[ar]{1,2})x?+(?![waers])"
# Modifiers that no noun follows: "a little small, flat and low set".
PREDICATE = rf"{_ITEM}(?:(?:,?[&b]|[,/]){_ITEM}){{0,5}}"
LINKING_VERB = r"[vk][vkKX]{0,4}+"
# A noun and what is said of it. Without a verb, as in "palate high", the phrase must end there.
_STATEMENT = re.compile(rf"w(?:x?+({LINKING_VERB})|(?=d?[xX]|[aey]))({PREDICATE})(?(1)|(?![ldvk]))")
# Two modifiers or more before a noun.
_STACK = re.compile(
    r"[aer](?:(?:,?[&b]|[,/])[xXy]{0,2}+[aers]|[xXy]{0,2}+[aes]){1,6}(?=[wre])|[ae][xX](?=[wre])"
)
_MODIFIER = re.compile(r"y?a?e|y?[ar]")
_NOUN_PHRASE = re.compile(r"[waers]{1,5}$")
_NOUNS = re.compile(r"[aer]{0,2}w{1,3}(?:ld?[aer]?w{1,2})?")
_FIRST_SUBJECT = re.compile(r"(?:^|[.:])d?([waers]{0,3}w)&d?$")
# Participles that mean nothing without the adjective before them, which in turn describes only them.
_BOUND = word_set("set spaced shaped sized placed standing lasting lying based")
_PREPOSITIONS = word_set("at between by for from into over through to under within")


class Description(NamedTuple):
    """The tokens of a modifier, and of the noun phrase that it describes."""

    modifier: range
    noun: range


def described(passage: Passage, outer: list[Span]) -> list[Span]:
    """Return the names that modifiers make with a noun from which other words part them.

    None is looked for inside one of the `outer` names: "cleft soft palate" is not also "cleft palate".
    """
    words, found = passage.words, []
    for statement in _STATEMENT.finditer(passage.classes):
        if words[statement.start()].cooccurring or passage.classes[statement.start() - 1] == "&":
            for noun in subjects(passage, statement):
                found += _named(passage, noun, *statement.span(2))
    for stack in _STACK.finditer(passage.classes):
        found += _stacked(passage, *stack.span())
    inside = {i for span in outer for i in range(span.first + 1, span.stop)} if found else set()
    return [span for span in found if not inside.issuperset(range(span.first + 1, span.stop))]


def statements(passage: Passage, first: int, stop: int) -> Iterator[re.Match[str]]:
    """Yield each noun with a predicate in the tokens `first:stop`. The predicate is the match's group 2."""
    return _STATEMENT.finditer(passage.classes, first, stop)


def subjects(passage: Passage, statement: re.Match[str]) -> list[range]:
    """Return the noun phrases that a statement is about: two in "fingers and toes are long".

    One that follows a preposition is no subject, as in "tumors of the breast are large".
    """
    classes, stop = passage.classes, statement.start() + 1
    first = stop - 1
    while first > max(stop - 5, 0) and classes[first - 1] in "waers":
        first -= 1
    before = first - 1 - (classes[first - 1 : first] == "d")
    if before >= 0 and (classes[before] == "l" or passage.words[before].form in _PREPOSITIONS):
        return []
    other = statement[1] and _FIRST_SUBJECT.search(classes, max(first - 8, 0), first)
    return [range(first, stop), *([range(*other.span(1))] if other else [])]


def modifiers(passage: Passage, first: int, stop: int) -> Iterator[list[range]]:
    """Yield each modifier in the tokens `first:stop`, as the runs to try in turn: "very low set" has one."""
    for found in _MODIFIER.finditer(passage.classes, first, stop):
        start, end = found.span()
        if passage.tokens[end : end + 1] == ["than"]:  # "larger than the left" need not be large
            continue
        whole, last = range(start, end), range(end - 1, end)
        if len(whole) == 1 or found[0] == "ye" or passage.words[end - 1].form in _BOUND:
            yield [whole]  # "normally rotated" is not "rotated"
        elif found[0].endswith("ae") and not passage.is_hyphenated(end - 2):
            yield [whole, last]
            yield [range(end - 2, end - 1)]
        else:
            yield [whole, last]


def match_described(passage: Passage, noun: Sequence[int], modifier: Sequence[int]) -> NameMatch | None:
    """Return the best name that the tokens `noun` make with the tokens `modifier`, if any."""
    words, tokens = passage.words, passage.tokens
    if sum([words[i].bag_code for i in (*noun, *modifier)]) not in passage.lexicon.bags:
        return None
    # As a predicate, the modifier cannot be taken for the head of the phrase.
    phrase = [tokens[i] for i in noun] + ["is"] * bool(modifier) + [tokens[i] for i in modifier]
    matches = passage.lexicon.match(" ".join(phrase), phrase)
    return matches[0] if matches else None


def span_of(description: Description, match: NameMatch) -> Span:
    """Return the span from the first to the last word of a description, without the words between."""
    left, right = (
        sorted(filter(None, description), key=min) if all(description) else [max(description, key=len)] * 2
    )
    return Span(left.start, right.stop, match, range(left.stop, right.start) or range(0))


def _named(passage: Passage, noun: range, first: int, stop: int) -> Iterator[Span]:
    """Yield the longest name that each modifier in `first:stop` makes with the end of a noun phrase."""
    for runs in modifiers(passage, first, stop):
        yield from _first_name(
            passage, [Description(run, noun[i:]) for run in runs for i in range(len(noun))]
        )


def _stacked(passage: Passage, first: int, stop: int) -> Iterator[Span]:
    """Yield the longest name that each modifier in `first:stop` makes with the words after them all."""
    words, classes = passage.words, passage.classes
    after = [word.bag_code for word in words[stop : stop + 3]]
    for runs in modifiers(passage, first - (classes[first - 1 : first] == "y"), stop):
        if words[runs[0][-1]].cooccurring.isdisjoint(after) or not (nouns := _NOUNS.match(classes, stop)):
            continue
        starts = [i for i in range(runs[0].stop + 1, stop + 1) if classes[i] in "aersw"]
        ends = [i for i in range(nouns.end(), stop, -1) if passage.meets(NO_NOUN_AFTER, first, i)]
        yield from _first_name(
            passage, [Description(run, range(i, end)) for run in runs for end in ends for i in starts]
        )


def _first_name(passage: Passage, candidates: Iterable[Description]) -> list[Span]:
    for candidate in candidates:
        if match := match_described(passage, candidate.noun, candidate.modifier):
            return [span_of(candidate, match)]
    return []
