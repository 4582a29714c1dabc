"""Names whose adjective stands apart from its noun: "short, rather broad thumbs", "the tip looks flat".

Each modifier is paired with its noun, and the two are looked up as one phrase. The patterns here run over
`Passage.classes`, whose letters are explained in `text.word_classes`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hiernum.tagging.lexicon import Lexicon
from hiernum.tagging.match import NameMatch
from hiernum.tagging.scan import Passage, Span
from hiernum.text.tokens import word_set

_ITEM = r"(?:d?[xX]){0,3}+y?(?:a?e|[ar]{1,2})(?![waers])x?+"
# Modifiers that no noun follows: "a little small, flat and low set".
PREDICATE = rf"{_ITEM}(?:(?:,?[&b]|[,/]){_ITEM}){{0,5}}"
# A predicate after a noun, with a verb or without: "palate high".
# Speed trick: the pattern starts with a set of rare letters, and looks back for the noun.
_STATEMENT = re.compile(rf"[vktaxXyd](?<=w(?=(?P<verb>[xt]?[vk][vkKX]{{0,4}}+)?(?P<predicate>{PREDICATE})).)")
# A modifier that more words part from its noun. A classifying one is passed over only in a list.
_STACK = re.compile(
    r"[aer](?!w)(?:(?:(?:,?[&b]|[,/])[xXy]{0,2}+[aers]|[xXy]{0,2}+[aes]){1,6}|x(?:ld?s?)?)(?=[wre])"
)
_MODIFIER = re.compile(r"y?a?e|y?[ar]")
_NOUNS = re.compile(r"[aer]{0,2}w{1,3}(?:ld?[aer]?w{1,2})?")
_FIRST_SUBJECT = re.compile(r"(?:^|[.:])d?([waers]{0,3}w)&d?$")
_LONGEST_SUBJECT = 5
# Participles that mean nothing without the adjective before them, which in turn describes only them.
_BOUND = word_set("set spaced shaped sized placed standing lasting lying based")
_PREPOSITIONS = word_set("at between by for from into over through to under within")


class Description(NamedTuple):
    """The tokens of a modifier, and of the noun phrase that it describes. Either may be empty."""

    modifier: range
    noun: range

    def tokens(self, passage: Passage) -> tuple[list[str], list[str]]:
        """Return the modifier's tokens and the noun phrase's."""
        modifier, noun = self
        return passage.tokens[modifier.start : modifier.stop], passage.tokens[noun.start : noun.stop]

    def span(self, match: NameMatch) -> Span:
        """Return the span from the first of these tokens to the last, without those between the two."""
        runs = sorted(filter(None, self), key=min)
        return Span(runs[0].start, runs[-1].stop, match, range(runs[0].stop, runs[-1].start) or range(0))


def described(passage: Passage, outer: list[Span]) -> list[Span]:
    """Return the names that modifiers make with a noun from which other words part them.

    None is looked for inside one of the `outer` names: "cleft soft palate" is not also "cleft palate".
    """
    words, found = passage.words, []
    for statement in _STATEMENT.finditer(passage.classes):
        if cooccurring := words[statement.start() - 1].cooccurring:
            first, stop = statement.span("predicate")
            if not cooccurring.isdisjoint([word.bag_code for word in words[first:stop]]):
                for readings in predicated(passage, statement):
                    found += _first_name(passage, readings)
    for stack in _STACK.finditer(passage.classes):
        first, stop = stack.span()
        cooccurring = words[stop].cooccurring
        if cooccurring and not cooccurring.isdisjoint([word.bag_code for word in words[first : stop - 1]]):
            found += _stacked(passage, first, stop)
    if not found:
        return found
    inside = {i for span in outer for i in range(span.first + 1, span.stop)}
    return [span for span in found if not inside.issuperset(range(span.first + 1, span.stop))]


def statements(passage: Passage, first: int, stop: int) -> Iterator[re.Match[str]]:
    """Yield each noun with a predicate in the tokens `first:stop`. A match starts right after its noun."""
    return _STATEMENT.finditer(passage.classes, first + 1, stop)


def predicated(passage: Passage, statement: re.Match[str]) -> Iterator[list[Description]]:
    """Yield each thing that a statement says, as its possible readings with the longest first."""
    for noun in _subjects(passage, statement):
        for runs in modifiers(passage, *statement.span("predicate")):
            yield [Description(run, noun[i:]) for run in runs for i in range(len(noun))]


def modifiers(passage: Passage, first: int, stop: int) -> Iterator[list[range]]:
    """Yield each modifier in the tokens `first:stop`, as the runs to try in turn: "high arched", "arched"."""
    for found in _MODIFIER.finditer(passage.classes, first, stop):
        start, end = found.span()
        whole, last = range(start, end), range(end - 1, end)
        if passage.tokens[end : end + 1] == ["than"]:  # "larger than the left" need not be large
            continue
        if whole == last or found[0] == "ye" or passage.words[end - 1].form in _BOUND:
            yield [whole]  # "normally rotated" is not "rotated"
            continue
        yield [whole, last]
        if found[0].endswith("ae") and not passage.is_hyphenated(end - 2):  # "short tapered" says two things
            yield [range(end - 2, end - 1)]


def match_described(lexicon: Lexicon, noun: list[str], modifier: Sequence[str]) -> NameMatch | None:
    """Return the best name that the tokens of a noun phrase make with those of a modifier, if any."""
    # As a predicate, the modifier cannot be taken for the head of the phrase.
    phrase = [*noun, "is", *modifier] if modifier else noun
    if sum([lexicon.vocabulary[token].bag_code for token in phrase]) not in lexicon.bags:
        return None
    matches = lexicon.match(" ".join(phrase), phrase)
    return matches[0] if matches else None


def follows_preposition(passage: Passage, first: int) -> bool:
    """Return whether the noun phrase that starts at a token is the object of a preposition but "with"."""
    for i in range(first - 1, max(first - 3, -1), -1):
        if passage.classes[i] == "l" or passage.words[i].form in _PREPOSITIONS:
            return True
        if passage.classes[i] not in "dfn":
            break
    return False


def _subjects(passage: Passage, statement: re.Match[str]) -> list[range]:
    """Return the noun phrases that a statement is about: two in "fingers and toes are long".

    One that follows a preposition is no subject, as in "tumors of the breast are large".
    """
    classes, stop = passage.classes, statement.start()
    first = stop - 1
    while first > max(stop - _LONGEST_SUBJECT, 0) and classes[first - 1] in "waers":
        if passage.starts_line(first) and passage.tokens[first].istitle():
            break
        first -= 1
    if follows_preposition(passage, first):
        return []
    end = statement.end("predicate")
    if not statement["verb"] and (passage.starts_line(stop) or classes[end : end + 1] in {*"ldvkK"}):
        return []  # with no verb, the predicate must be on the noun's line and end the phrase
    other = statement["verb"] and _FIRST_SUBJECT.search(classes, max(first - 2 * _LONGEST_SUBJECT, 0), first)
    return [range(first, stop), *([range(*other.span(1))] if other else [])]


def _stacked(passage: Passage, first: int, stop: int) -> Iterator[Span]:
    """Yield the longest name that each modifier in `first:stop` makes with the words after them all."""
    words, classes = passage.words, passage.classes
    if not (nouns := _NOUNS.match(classes, stop)):
        return
    ends = [  # a singular before another noun is not what the modifiers describe
        end
        for end in range(nouns.end(), stop, -1)
        if classes[end - 1] == "w"
        and (classes[end : end + 1] != "w" or words[end - 1].form != words[end - 1].lemma)
    ]
    for runs in modifiers(passage, first - (classes[first - 1 : first] == "y"), stop):
        starts = [i for i in range(runs[0].stop + 1, stop + 1) if classes[i] in "aersw"]
        if not any(map(passage.starts_line, range(runs[0].stop, stop))):
            readings = (Description(run, range(i, end)) for run in runs for end in ends for i in starts)
            yield from _first_name(passage, readings)


def _first_name(passage: Passage, readings: Iterable[Description]) -> list[Span]:
    """Return a list of the first reading that is a name, or []."""
    for reading in readings:
        modifier, noun = reading.tokens(passage)
        if match := match_described(passage.lexicon, noun, modifier):
            return [reading.span(match)]
    return []
