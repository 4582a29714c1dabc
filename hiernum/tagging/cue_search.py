"""Finding the cues at a token: choosing the language, and fitting its patterns (see `text.cues`)."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from hiernum.tagging.clauses import NOMINAL, Reader
from hiernum.tagging.scan import Passage, Span
from hiernum.text.cues import LANGUAGES, SYMBOLS, Cue, Language, Slot
from hiernum.text.english import is_known

_WINDOW = 10  # tokens on either side, whose words tell the language
_NOUN_PHRASE = frozenset(NOMINAL + "a")
_BOX_INSIDE = frozenset(")]-")


class Found(NamedTuple):
    """A cue whose own tokens are `first:stop`."""

    size: int  # the slots that it fills, with those of its context
    first: int
    stop: int
    cue: Cue


class _Entry(NamedTuple):
    """A cue, with the words of which one must precede, and one follow, the word that it is looked up at."""

    cue: Cue
    before: frozenset[str] | None
    after: frozenset[str] | None


def possible_cues(passage: Passage, spans: list[Span]) -> list[int]:
    """Return the cue words whose neighbours some pattern allows. Speed trick: most have none such."""
    words, last, tokens = passage.words, len(passage.words) - 1, []
    edges: set[int] = set()
    for token in passage.negations:
        needed = _neighbours(words[token].form)
        if (
            not needed
            or words[token - 1].form in needed[0]
            or words[token + (token < last)].form in needed[1]
        ):
            tokens.append(token)
        elif "@" in needed[0] or "@" in needed[1]:
            edges = edges or {span[0] - 1 for span in spans} | {span[1] for span in spans}
            if token in edges:
                tokens.append(token)
    return tokens


@cache
def _entries(language: Language, form: str) -> list[_Entry]:
    return [
        _Entry(cue, _first_words(cue.before), _first_words(cue.after)) for cue in language.cues.get(form, ())
    ]


@cache
def _neighbours(form: str) -> tuple[frozenset[str], frozenset[str]] | None:
    """Return the words of which one must precede or follow a cue word, or None if it can do without."""
    if form in "([":
        return frozenset(), _BOX_INSIDE
    entries = [entry for language in LANGUAGES for entry in _entries(language, form) if entry.cue.marks]
    if not entries or not all(entry.before or entry.after for entry in entries):
        return None
    before = frozenset[str]().union(*[entry.before or () for entry in entries if not entry.after])
    return before, frozenset[str]().union(*[entry.after or () for entry in entries])


def _first_words(slots: Sequence[Slot]) -> frozenset[str] | None:
    """Return the words that can start these slots, or "@", or None if no particular word must."""
    words = frozenset[str]()
    for slot in slots:
        words |= slot.words
        if not slot.optional:
            return words if words & SYMBOLS <= {"@"} else None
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
    most = max(votes)
    best = [language for language, count in zip(rivals, votes, strict=True) if count == most]
    if best[1:] and form in best[0].homographs:  # "sin fiebre" and "sin offends God" have no word to vote
        others = [other for other in around if other.isalpha() and len(other) > 2]
        if len(others) < 3 or not all(map(is_known, others)):
            return best[1]
    return best[0]


@cache
def _rivals(form: str) -> list[Language]:
    return [language for language in LANGUAGES if form in language.cues or form in language.homographs]


def cues_at(
    reader: Reader, language: Language, token: int, sides: tuple[bool, bool] = (True, True)
) -> list[Found]:
    """Return the cues that fit at a token, with answers first, and then the longest.

    An exception removes every cue that fills no more slots than it does. `sides` says whether
    cues that look ahead, and cues that look back, are wanted.
    """
    found, words = [], reader.words
    previous, following = words[token - 1].form, words[min(token + 1, len(words) - 1)].form
    is_beside_mention = reader.run_at(token + 1) or reader.run_at(token - 1)
    for cue, preceding, next_words in _entries(language, words[token].form):
        if next_words and following not in next_words and not (is_beside_mention and "@" in next_words):
            continue
        if preceding and previous not in preceding and not (is_beside_mention and "@" in preceding):
            continue
        if not sides[cue.scope == "subject"] and cue.marks and cue.scope != "answer":
            continue
        after = _fit(reader, language, cue.after, token + 1, 1)
        if after and (before := _fit(reader, language, cue.before, token, -1)):
            found.append(Found(before[0] + after[0], before[1], after[1], cue))
    if not found[1:]:
        return [one for one in found if one.cue.marks]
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
        is_filled = reader.kind(language, token) not in _NOUN_PHRASE or reader.starts_line(edge)
    else:
        is_filled = "~" in choices and not any(map(str.isspace, reader.passage.gap(edge)))
    return edge if is_filled else None
