"""Whether a phrase that has a name's words is that name, and how closely."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Flag, auto
from operator import attrgetter
from typing import NamedTuple

from hiernum.tagging import english
from hiernum.tagging.names import LABEL, LOOSE, PARTIAL, Entry
from hiernum.tagging.tokens import bare, tail
from hiernum.tagging.vocabulary import FUNCTION_WORDS, Word, is_own

# What each departure from a name costs. The cheapest match wins.
INFLECTED, MOVED, DERIVED, EQUIVALENT = 1, 2, 3, 5
_PHRASE = re.compile(r"w(?:(?:ld*|&d?)?w)*(?:vww?)?")
_LINE_OPENING = re.compile(r"\n\s*+([^\W\d_]{2})")
_CODE = attrgetter("code")
_MODIFIERS = frozenset(["adjective", "relation", "past", "gerund", "adverb", "agreeing"])

Pairs = list[tuple[Word, Word]]  # each word of a phrase, with the name's word that it stands for


class Needs(Flag):
    """What the words around a phrase must show before it counts."""

    NOTHING = 0
    ALONE = auto()  # "All" is a name only as a whole text or item
    LAST = auto()  # no word follows: "hepatitis a", but not "give the vitamin a try"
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


@dataclass(frozen=True, slots=True)
class Judge:
    partners: dict[str, set[str]]  # see Equivalence
    has_english: bool
    all_capitals: bool  # the ontology writes its labels so, and capitals do not mark an abbreviation

    def compare(
        self, text: str, tokens: Sequence[str], words: list[Word], entry: Entry, name: list[Word]
    ) -> Match | None:
        """The match of a phrase (`text`, `tokens`, `words`) with an entry, whose words are `name`."""
        if text == entry.text and not FUNCTION_WORDS.issuperset(word.form for word in name):
            return Match(0, 0, entry.kind, entry.row, 0, self._language_needs(entry, name).value)
        needs = _needs(tokens, words, entry.tokens, name)
        if needs is None or ("\n" in text and _opens_a_line(text, entry.text)):
            return None
        if len(name) == 1:
            cost = self._one_word_cost(tokens[0], words[0], entry, name[0])
        else:
            in_order = list(map(_CODE, words)) == list(map(_CODE, name))
            pairs = list(zip(words, name, strict=True)) if in_order else _moved(words, name)
            cost = self._cost(pairs, 0 if in_order else MOVED) if pairs else None
            # What is left of a name is too little to vouch for other words as well.
            if entry.cost >= PARTIAL and len(pairs) < 3 and any(a.root != b.root for a, b in pairs):
                return None
            if cost and _dangles(words, pairs):
                needs |= Needs.LAST
        if cost is None:
            return None
        ours, theirs = unicodedata.normalize("NFC", text), unicodedata.normalize("NFC", entry.text)
        typed = 0 if ours == theirs else 1 if ours.casefold() == theirs.casefold() else 2
        trim = 0 if words[-1].form[-1] == "-" or tail(entry.tokens[-1]) else tail(tokens[-1])
        needs |= self._language_needs(entry, name)
        return Match(cost + entry.cost, typed, entry.kind, entry.row, trim, needs.value)

    def _language_needs(self, entry: Entry, name: list[Word]) -> Needs:
        foreign = self.has_english and len(name) == 1 and not is_own(entry.language)
        return Needs.FOREIGN if foreign else Needs.NOTHING

    def _cost(self, pairs: Pairs, cost: int) -> int | None:
        for ours, theirs in pairs:
            if ours.lemma == theirs.lemma:
                cost += INFLECTED * (ours.form != theirs.form)
            elif ours.root == theirs.root:
                if not (ours.suffix or theirs.suffix):  # neither comes from the other: past, pasta
                    return None
                cost += DERIVED
            elif theirs.root in self.partners.get(ours.lemma, ()):
                cost += EQUIVALENT
            else:
                return None
        return cost

    def _one_word_cost(self, token: str, word: Word, entry: Entry, name: Word) -> int | None:
        if word.root != name.root:
            return None
        listed = bare(entry.tokens[0])
        spelt_out = entry.cost or (self.all_capitals and listed[2:]) or (entry.kind == LABEL and listed[5:])
        if not spelt_out and is_abbreviation(listed):
            if word.lemma != name.lemma or not _may_abbreviate(bare(token), word, listed):
                return None
        if word.form == name.form:
            return 0
        if name.form in english.PLURAL_ONLY:
            return None
        if word.lemma == name.lemma:
            return INFLECTED
        # No other word confirms the sense here, so only the safer names lend themselves.
        safe = entry.kind == LABEL or (entry.kind < LOOSE and word.suffix == "adjective")
        derived = is_own(entry.language) and english.stands_for(word.suffix, name.suffix, word.root)
        return DERIVED if safe and derived and not entry.cost else None


def is_abbreviation(name: str) -> bool:
    """WHO, mRNA, Na; not Ship or ox."""
    return name[1:] != name[1:].lower() or (len(name) < 3 and name != name.lower())


def _may_abbreviate(typed: str, word: Word, abbreviation: str) -> bool:
    """In other letter case, it must be no ordinary word, nor short enough to be a first name."""
    if typed.startswith(abbreviation) or any(map(str.isdigit, abbreviation)):
        return True
    return len(typed) >= 3 + typed.istitle() and typed.isascii() and not english.is_common(word.form)


def _moved(words: list[Word], name: list[Word]) -> Pairs:
    """Empty unless the phrase stays about the same thing: "ship cargo" is no "cargo ship"."""
    shape = "".join([word.role for word in words])
    ours, theirs = (sorted([w for w in phrase if w.role in "w&"], key=_CODE) for phrase in (words, name))
    if not _PHRASE.fullmatch(shape) or list(map(_CODE, ours)) != list(map(_CODE, theirs)):
        return []
    links, name_links = ({w.form for w in phrase if w.role == "l"} for phrase in (words, name))
    if links and name_links and ("on" in links) != ("on" in name_links):
        return []
    pairs = list(zip(ours, theirs, strict=True))
    changed = [(a, b) for a, b in pairs if a.lemma != b.lemma]
    # "Seizures were absent" denies seizures; it is no "absence seizure".
    if "v" in shape and any(a.form == "absent" for a, _ in changed):
        return []
    head, name_head = _head(words), _head(name)
    if head.code == name_head.code:
        return pairs
    # The head may change where derivation makes it a modifier: "nail hypoplasia", "hypoplastic nails".
    turned = any((a is head and modifies(b)) or (b is name_head and modifies(a)) for a, b in changed)
    return pairs if turned else []


def modifies(word: Word) -> bool:
    return word.suffix in _MODIFIERS or word.lemma.endswith(("ent", "ant", "ar")) or word.lemma in english.ADJECTIVES


def _head(words: list[Word]) -> Word:
    """The word that a phrase is about: the last before any "of", apart from modifiers put after it."""
    end = next((i for i, word in enumerate(words) if word.role in "lv,"), len(words))
    if end > 2 and words[end - 2].lemma == "type":
        end -= 2
    nouns = [word for word in words[:end] if word.suffix not in ("past", "agreeing")]
    return (nouns or words[:end] or words)[-1]


def _dangles(words: list[Word], pairs: Pairs) -> bool:
    """Whether the last word leads on to more: "atrophy of the retinal", "a disorder affecting"."""
    last = words[-1]
    if last.suffix not in _MODIFIERS or words[-2].suffix == "adverb" or any(w.role == "v" for w in words):
        return False
    changed = any(a is last and a.lemma != b.lemma for a, b in pairs)
    return changed or (last.suffix != "gerund" and any(word.role == "l" for word in words[-3:]))


def _opens_a_line(text: str, name: str) -> bool:
    """A line that opens with a capital which the name lacks is a new item, not a wrapped one."""
    return any(start.istitle() and start not in name[1:] for start in _LINE_OPENING.findall(text))


def _needs(tokens: Sequence[str], words: list[Word], listed: list[str], name: list[Word]) -> Needs | None:
    """None if the letter case rules the name out."""
    if all(word.form in FUNCTION_WORDS or not word.form[0].isalnum() for word in name):
        marked = listed[0][1:].isupper() or any(token[0].isupper() for token in listed[1:])
        if marked:
            return Needs.QUIET if list(map(bare, tokens)) == list(map(bare, listed)) else None
        return Needs.ALONE
    first, last = (
        name[edge].form in FUNCTION_WORDS and listed[edge].isupper() and not tokens[edge].isupper()
        for edge in (0, -1)
    )
    if first and not "".join(listed).isupper():
        return None  # "IT services" is not in "it services loans"
    if last:
        return Needs.LAST
    if len(name) == 1 and tokens[0].isupper() and len(tokens[0]) < 5 and words[0].form != name[0].form:
        return Needs.LOUD
    return Needs.NOTHING
