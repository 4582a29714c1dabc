"""Finding the cues at a token: choosing the language, and fitting its patterns (see `text.cues`)."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from hiernum.tagging.clauses import NOMINAL, Reader
from hiernum.tagging.vocabulary import Word
from hiernum.text.cues import LANGUAGES, SYMBOLS, Cue, Language, Slot
from hiernum.text.english import is_known

_WINDOW = 10  # tokens on either side, whose words tell the language
_BOX_INSIDE = frozenset(")]-")


class Found(NamedTuple):
    """A cue whose own tokens are `first:stop`."""

    size: int  # the slots that it fills, with those of its context
    first: int
    stop: int
    cue: Cue


def may_be_cue(words: list[Word], token: int) -> bool:
    """Return whether any pattern at this token allows its neighbours. Speed trick: most stop here."""
    needed = _neighbours(words[token].form)
    return (
        needed is None
        or words[token - 1].form in needed[0]
        or (token + 1 < len(words) and words[token + 1].form in needed[1])
    )


@cache
def _neighbours(form: str) -> tuple[frozenset[str], frozenset[str]] | None:
    """Return the words of which one must precede or follow a cue word, or None if it can do without."""
    if form in "([":
        return frozenset(), _BOX_INSIDE
    before, after = frozenset[str](), frozenset[str]()
    for language in LANGUAGES:
        for cue in language.cues.get(form, ()):
            if not cue.marks:
                continue
            if words := _first_words(cue.after):
                after |= words
            elif words := _first_words(cue.before):
                before |= words
            else:
                return None
    return (before, after) if before or after else None


def _first_words(slots: Sequence[Slot]) -> frozenset[str] | None:
    """Return the words that can start these slots, or None if no particular word must."""
    words = frozenset[str]()
    for slot in slots:
        words |= slot.words
        if not slot.optional:
            return words if SYMBOLS.isdisjoint(words) else None
    return None


def language_at(reader: Reader, token: int) -> Language | None:
    """Return the language of a cue word. If several have it, the words around it vote."""
    form = reader.words[token].form
    rivals = _rivals(form)
    if len(rivals) < 2:
        return rivals[0] if rivals else None
    first, stop = max(token - _WINDOW, 0), token + _WINDOW
    around = {word.form for word in reader.words[first:stop]} - {form}
    votes = [len(around & language.known) for language in rivals]
    best = [language for language, count in zip(rivals, votes, strict=True) if count == max(votes)]
    if best[1:] and form in best[0].homographs:  # "sin fiebre" and "sin offends God" have no word to vote
        others = [other for other in around if other.isalpha() and len(other) > 2]
        if len(others) < 3 or not all(map(is_known, others)):
            return best[1]
    return best[0]


@cache
def _rivals(form: str) -> list[Language]:
    return [language for language in LANGUAGES if form in language.cues or form in language.homographs]


def cues_at(reader: Reader, language: Language, token: int) -> list[Found]:
    """Return the cues that fit at a token, with answers first, and then the longest.

    An exception removes every cue that fills no more slots than it does.
    """
    found = []
    for cue in language.cues.get(reader.words[token].form, ()):
        after = _fit(reader, language, cue.after, token + 1, 1)
        if after and (before := _fit(reader, language, cue.before, token, -1)):
            found.append(Found(before[0] + after[0], before[1], after[1], cue))
    exception = max([one.size for one in found if not one.cue.marks], default=-1)
    found = [one for one in found if one.size > exception]
    return sorted(found, key=lambda one: (one.cue.scope != "answer", one.first - one.stop, -one.size))


def _fit(
    reader: Reader, language: Language, slots: Sequence[Slot], edge: int, step: int
) -> tuple[int, int] | None:
    """Fit slots outwards from `edge`, the boundary before that token, forwards if `step` is 1.

    Return how many are filled, and the boundary at which the cue's own tokens end, or None.
    """
    if not slots:
        return 0, edge
    slot = slots[0]
    beyond = _fill(reader, language, slot.words, edge, step)
    if beyond is not None and (rest := _fit(reader, language, slots[1:], beyond, step)):
        return rest[0] + 1, edge if slot.is_context else rest[1]
    return _fit(reader, language, slots[1:], edge, step) if slot.optional else None


def _fill(reader: Reader, language: Language, choices: frozenset[str], edge: int, step: int) -> int | None:
    """Return the boundary beyond one slot, or None if the text does not fill it."""
    words, token = reader.words, edge - (step < 0)
    if not 0 <= token < len(words):
        return edge if "^" in choices or "$" in choices else None
    form = words[token].form
    if form in choices and form not in SYMBOLS:
        return None if step < 0 and reader.starts_line(edge) else edge + step
    if SYMBOLS.isdisjoint(choices):
        return None
    if "@" in choices and (run := reader.run_at(token)) and not reader.starts_line(edge):
        return run[step > 0]
    if "#" in choices and form.isdigit():
        return edge + step
    if "^" in choices:
        is_filled = not form[0].isalnum() or reader.starts_line(edge)
    elif "$" in choices:
        is_filled = reader.kind(language, token) not in {*NOMINAL, "a"} or reader.starts_line(edge)
    else:
        is_filled = "~" in choices and not any(map(str.isspace, reader.passage.gap(edge)))
    return edge if is_filled else None
