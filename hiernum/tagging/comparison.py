"""Whether a phrase that has a name's words is that name, and how closely."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Flag, auto
from operator import attrgetter
from typing import NamedTuple

from hiernum.tagging import english
from hiernum.tagging.names import KINDS, Entry
from hiernum.tagging.tokens import bare, tail
from hiernum.tagging.vocabulary import FUNCTION_WORDS, Word, is_own

# What each departure from a name costs. The cheapest match wins.
INFLECTED, MOVED, DERIVED, EQUIVALENT = 1, 2, 3, 5
_PHRASE = re.compile(r"w(?:(?:ld*|&d?)?w)*(?:vww?)?")
_CODE = attrgetter("code")


class Needs(Flag):
    """What the words around a phrase must show before it counts."""

    NOTHING = 0
    ALONE = auto()  # "All" is a name only as a whole text or item
    LAST = auto()  # "hepatitis a", but not "give the vitamin a try"
    QUIET = auto()  # "WHO", but not in "ASK WHO PAID"
    LOUD = auto()  # "CARS" is a plural among capitals, but "AIDS" in prose is not
    FOREIGN = auto()  # the German "Kind" is not in an English sentence


class Match(NamedTuple):
    """Matches sort by the rule for shared names: the closest form, then the kind of name, then the row."""

    cost: int
    typed: int  # 0 letter for letter, 1 but for case, 2 otherwise
    kind: int
    row: int
    trim: int  # characters at the phrase's end that are no part of the mention
    needs: int


def compare(
    text: str,
    tokens: Sequence[str],
    words: list[Word],
    entry: Entry,
    name: list[Word],
    has_english: bool,
    all_capitals: bool,
) -> Match | None:
    """The match of a phrase (`text`, `tokens`, `words`) with an entry (whose words are `name`), if any."""
    if len(name) == 1:
        cost = _one_word_cost(tokens[0], words[0], entry, name[0], all_capitals)
    elif list(map(_CODE, words)) == list(map(_CODE, name)):
        cost = _words_cost(words, name)
    else:
        cost = _moved_cost(words, name)
    if cost is None or ("\n" in text and _starts_a_line(text, entry.text)):
        return None
    needs = _needs(tokens, words, entry.tokens, name)
    if needs is None:
        return None
    if has_english and not is_own(entry.language) and len(name) == 1:
        needs |= Needs.FOREIGN
    ours, theirs = (unicodedata.normalize("NFC", phrase) for phrase in (text, entry.text))
    typed = 0 if ours == theirs else 1 if ours.casefold() == theirs.casefold() else 2
    signed = words[-1].form[-1] == "-"
    trim = 0 if signed or tail(entry.tokens[-1]) else tail(tokens[-1])
    return Match(cost + entry.cost, typed, entry.kind, entry.row, trim, needs.value)


def _words_cost(words: Sequence[Word], name: Sequence[Word]) -> int | None:
    cost = 0
    for ours, theirs in zip(words, name, strict=True):
        if ours.form == theirs.form:
            continue
        if ours.lemma == theirs.lemma:
            cost += INFLECTED
        elif ours.root != theirs.root:
            cost += EQUIVALENT
        elif ours.suffix or theirs.suffix:
            cost += DERIVED
        else:  # neither comes from the other: "corn" and "cornea", "past" and "pasta"
            return None
    return cost


def _one_word_cost(token: str, word: Word, entry: Entry, name: Word, all_capitals: bool) -> int | None:
    typed, listed = bare(token), bare(entry.tokens[0])
    spelt_out = entry.cost or (all_capitals and listed[2:]) or (entry.kind == KINDS["label"] and listed[5:])
    if not spelt_out and _is_abbreviation(listed):
        if word.lemma != name.lemma:
            return None
        # In other letter case it must be no ordinary word, nor short enough for a first name.
        if not typed.startswith(listed) and not any(map(str.isdigit, listed)):
            short = len(typed) < (4 if typed.istitle() else 3)
            if short or not typed.isascii() or english.is_common(word.form):
                return None
    if word.form == name.form:
        return 0
    if entry.kind == KINDS["neighbour"] and word.lemma != name.lemma:
        return None
    if word.lemma == name.lemma:
        return None if name.form in english.PLURAL_ONLY else INFLECTED
    derived = word.root == name.root and is_own(entry.language) and not entry.cost
    return DERIVED if derived and english.stands_for(word.suffix, name.suffix, word.root) else None


def _is_abbreviation(name: str) -> bool:
    """WHO, mRNA, Na; not Ship or ox."""
    return name[1:] != name[1:].lower() or (len(name) < 3 and name != name.lower())


def _moved_cost(words: list[Word], name: list[Word]) -> int | None:
    """Words may move if the phrase stays about the same thing: "ship cargo" is no "cargo ship"."""
    shape = "".join(word.role for word in words)
    ours, theirs = (sorted((w for w in phrase if w.role in "w&"), key=_CODE) for phrase in (words, name))
    if not _PHRASE.fullmatch(shape) or list(map(_CODE, ours)) != list(map(_CODE, theirs)):
        return None
    links, name_links = ({w.form for w in phrase if w.role == "l"} for phrase in (words, name))
    if links and name_links and ("on" in links) != ("on" in name_links):
        return None
    heads = _head(words).code, _head(name).code
    changed = {a.code: a for a, b in zip(ours, theirs, strict=True) if a.lemma != b.lemma}
    # A head may change where derivation turns it into a modifier: "nail hypoplasia", "hypoplastic nails".
    if heads[0] != heads[1] and changed.keys().isdisjoint(heads):
        return None
    # "Seizures were absent" denies seizures; it is no "absence seizure".
    if "v" in shape and any(word.form == "absent" for word in changed.values()):
        return None
    cost = _words_cost(ours, theirs)
    return None if cost is None else cost + MOVED


def _head(words: list[Word]) -> Word:
    """The word that a phrase is about: the last before any "of", apart from modifiers put after it."""
    end = next((i for i, word in enumerate(words) if word.role in "lv,"), len(words))
    if end > 2 and words[end - 2].lemma == "type":
        end -= 2
    nouns = [word for word in words[:end] if word.suffix not in ("past", "agreeing")]
    return (nouns or words[:end])[-1]


def _starts_a_line(text: str, name: str) -> bool:
    """A line that opens with a capital which the name lacks is a new item, not a wrapped one."""
    opening = re.findall(r"\n\s*+([^\W\d_]{2})", text)
    return any(start.istitle() and start not in name[1:] for start in opening)


def _needs(tokens: Sequence[str], words: list[Word], listed: list[str], name: list[Word]) -> Needs | None:
    if all(word.form in FUNCTION_WORDS or not word.form[0].isalnum() for word in name):
        marked = any(token[1:].isupper() for token in listed) or not " ".join(listed[1:] or "a").islower()
        if marked and list(map(bare, tokens)) == list(map(bare, listed)):
            return Needs.QUIET
        return None if marked else Needs.ALONE
    for edge in (0, -1):
        if name[edge].form in FUNCTION_WORDS and listed[edge].isupper() and not tokens[edge].isupper():
            if edge == 0 and not " ".join(listed).isupper():
                return None  # "IT services" is not in "it services loans"
            if edge == -1:
                return Needs.LAST
    if len(name) == 1 and tokens[0].isupper() and len(tokens[0]) < 5 and words[0].form != name[0].form:
        return Needs.LOUD
    return Needs.NOTHING
