"""Whether a phrase that has a name's words is that name, and how closely."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from hiernum.tagging.variants import LABEL, LOOSE, NEIGHBOUR, Entry
from hiernum.tagging.vocabulary import Word
from hiernum.text import english
from hiernum.text.folding import bare, tail
from hiernum.text.languages import FUNCTION_WORDS, has_rules

# What each departure from a name costs. The cheapest match wins.
INFLECTED, MOVED, NOT_EXACT_SYNONYM, DERIVED, EQUIVALENT = 1, 2, 1.5, 3, 4
MOST_DOUBT = 7  # of all the learnt changes in one match

# What the words around a phrase must show before it counts, as bits.
ALONE = 1  # "All" is a name only as a whole text or item
LAST = 2  # no word follows: "hepatitis a", but not "give the vitamin a try"
QUIET = 4  # "WHO", but not in "ASK WHO PAID"
LOUD = 8  # "CARS" is a plural among capitals, but "AIDS" in prose is not
FOREIGN = 16  # the German "Kind" is not in an English sentence
COMPLETE = 32  # no noun follows: "defects of the muscle", but not "defects of muscle growth"

_PHRASE = re.compile(r"w(?:(?:ld*|&d?)?w)*(?:vww?)?")
_LINE_OPENING = re.compile(r"\n\s*+([^\W\d_]{2})")
_CODE = attrgetter("code")
_MODIFIERS = frozenset(["adjective", "relation", "past", "gerund", "adverb", "agreeing"])

Pairs = list[tuple[Word, Word]]  # each word of a phrase, with the name's word that it stands for


class Match(NamedTuple):
    """Matches sort by the rule for shared names."""

    cost: float
    foreign: bool  # neither English nor Russian
    typed: int  # 0 letter for letter, 1 but for case, 2 otherwise
    kind: int
    row: int
    trim: int  # characters at the phrase's end that are no part of the mention
    needs: int


@dataclass(frozen=True, slots=True)
class Judge:
    partners: dict[tuple[str, str], float]  # see Equivalence
    has_english: bool
    all_capitals: bool  # the ontology writes its labels so, and capitals do not mark an abbreviation
    capitalised: bool  # its labels start with a capital, which then does not mark a proper name

    def compare(
        self, text: str, tokens: Sequence[str], words: list[Word], entry: Entry, name: list[Word]
    ) -> Match | None:
        """The match of a phrase (`text`, `tokens`, `words`) with an entry, whose words are `name`."""
        has_weak_edge = (
            name[0].form in FUNCTION_WORDS or name[-1].form in FUNCTION_WORDS or name[0].role != "w"
        )
        needs = _needs(tokens, words, entry, name) if has_weak_edge else 0
        if needs is None:
            return None
        if len(name) == 1:
            needs |= _one_word_needs(text, words[0], entry, name[0])
        elif words[-2].role == ",":
            needs |= LAST  # "pain, severe nausea" has no "pain, severe"
        cost: float | None = 0
        if text != entry.text and (len(name) == 1 or text != entry.text.lower()):
            if "\n" in text and _opens_a_line(text, entry.text):
                return None
            if len(name) == 1:
                cost = self._one_word_cost(tokens[0], words[0], entry, name[0])
            else:
                in_order = list(map(_CODE, words)) == list(map(_CODE, name))
                pairs = list(zip(words, name, strict=True)) if in_order else _moved(words, name)
                cost = self._cost(pairs, 0 if in_order else MOVED, entry.doubt) if pairs else None
                if cost:
                    needs |= _ending_needs(words, name, pairs, cost, entry.clipped and in_order)
        if cost is None:
            return None
        foreign = not has_rules(entry.language)
        if foreign and self.has_english and len(name) == 1:
            needs |= FOREIGN
        is_whole = tokens[-1].isalpha() or words[-1].form[-1] == "-" or tail(entry.tokens[-1])
        cost += entry.cost + NOT_EXACT_SYNONYM * (entry.kind >= LOOSE)
        typed = self._typed(text, entry.text)
        return Match(cost, foreign, typed, entry.kind, entry.row, 0 if is_whole else tail(tokens[-1]), needs)

    def _typed(self, text: str, name: str) -> int:
        if text == name:
            return 0
        text, name = unicodedata.normalize("NFC", text), unicodedata.normalize("NFC", name)
        if text.casefold() != name.casefold():
            return 2
        start = int(self.capitalised and len(name) > 2)
        return int(text[start:] != name[start:])

    def _cost(self, pairs: Pairs, cost: float, doubt: float) -> float | None:
        for ours, theirs in pairs:
            if ours.form == theirs.form:
                continue
            if ours.lemma == theirs.lemma:
                cost += INFLECTED
            elif ours.form in FUNCTION_WORDS or theirs.form in FUNCTION_WORDS:  # all, allied
                return None
            elif ours.root == theirs.root:
                if not (ours.suffix or theirs.suffix):  # neither comes from the other: past, pasta
                    return None
                cost += DERIVED
            elif (ours.lemma, theirs.root) in self.partners:
                cost += EQUIVALENT
                doubt += 1 + self.partners[ours.lemma, theirs.root]
            else:
                return None
        return cost + doubt if doubt <= MOST_DOUBT else None

    def _one_word_cost(self, token: str, word: Word, entry: Entry, name: Word) -> int | None:
        if word.root != name.root:
            return None
        listed = bare(entry.tokens[0])
        spelt_out = entry.cost or (self.all_capitals and listed[2:]) or (entry.kind == LABEL and listed[5:])
        if not spelt_out and is_abbreviation(listed) and not _may_abbreviate(bare(token), word, listed, name):
            return None
        if word.form == name.form:
            return 0
        if name.form in english.PLURAL_ONLY or word.form in FUNCTION_WORDS:
            return None
        if word.lemma == name.lemma:
            return INFLECTED
        # No other word confirms the sense here, so only the safer names lend themselves.
        is_adjective = word.suffix == "adjective" or word.lemma in english.ADJECTIVES
        safe = entry.kind == LABEL or word.root[8:] or (entry.kind < NEIGHBOUR and is_adjective)
        derived = has_rules(entry.language) and english.stands_for(word.suffix, name.suffix, word.root)
        return DERIVED + bool(name.suffix) if safe and derived and not entry.cost else None


def is_abbreviation(name: str) -> bool:
    """WHO, mRNA, Na; not Ship or ox."""
    return name[1:] != name[1:].lower() or (len(name) < 3 and name != name.lower())


def _may_abbreviate(typed: str, word: Word, abbreviation: str, name: Word) -> bool:
    """In other letter case, it must be no ordinary word, nor short enough to be a first name."""
    if word.lemma != name.lemma:
        return False
    if typed.startswith(abbreviation) or any(map(str.isdigit, abbreviation)):
        return True
    return len(typed) >= 3 + typed.istitle() and typed.isascii() and not english.is_common(word.form)


def _moved(words: list[Word], name: list[Word]) -> Pairs:
    """Empty unless the phrase stays about the same thing: "ship cargo" is no "cargo ship"."""
    shape = "".join([word.role for word in words])
    if not _PHRASE.fullmatch(shape):
        return []
    ours = sorted([word for word in words if word.role in "w&"], key=_CODE)
    theirs = sorted([word for word in name if word.role in "w&"], key=_CODE)
    if list(map(_CODE, ours)) != list(map(_CODE, theirs)):
        return []
    links, name_links = ([word.form for word in phrase if word.role == "l"] for phrase in (words, name))
    if links and name_links and ("on" in links) != ("on" in name_links):  # war on drugs, war of drugs
        return []
    pairs = list(zip(ours, theirs, strict=True))
    changed = [(a, b) for a, b in pairs if a.lemma != b.lemma]
    # "Seizures were absent" denies seizures; it is no "absence seizure".
    if "v" in shape and any(a.form == "absent" for a, _ in changed):
        return []
    head, name_head = _head(words), _head(name)
    if head.code == name_head.code:
        return pairs
    if "v" in shape and not modifies(words[-1]):
        return []
    # The head may change where derivation makes it a modifier: "nail hypoplasia", "hypoplastic nails".
    turned = any(
        (a.form == head.form and modifies(b)) or (b.form == name_head.form and modifies(a))
        for a, b in changed
        if {a.suffix, b.suffix} != {"act", "relation"}  # "cataract development", "developmental cataract"
    )
    return pairs if turned else []


def modifies(word: Word) -> bool:
    return (
        word.suffix in _MODIFIERS
        or word.lemma.endswith(("ent", "ant", "ar"))
        or word.lemma in english.ADJECTIVES
    )


def _head(words: list[Word]) -> Word:
    """The word that a phrase is about: the last before any "of", apart from modifiers put after it."""
    end = 1
    while end < len(words) and words[end].role not in "lv,":
        end += 1
    if end > 2 and words[end - 2].lemma == "type":
        end -= 2
    for word in words[end - 1 :: -1]:
        if word.suffix != "past" and word.suffix != "agreeing":
            return word
    return words[end - 1]


def _ending_needs(words: list[Word], name: list[Word], pairs: Pairs, cost: float, clipped: bool) -> int:
    """A changed phrase whose last word is not its head may be the start of a phrase about something else."""
    last = words[-1]
    if _dangles(words, name, pairs) or (clipped and modifies(last)):
        return LAST
    is_open = clipped or (cost >= DERIVED and any(word.role == "l" for word in words))
    return COMPLETE if is_open and last.form == last.lemma else 0


def _dangles(words: list[Word], name: list[Word], pairs: Pairs) -> bool:
    """Whether the last word leads on to more: "atrophy of the retinal", "a disorder affecting"."""
    last = words[-1]
    if not modifies(last) or words[-2].suffix == "adverb" or any(word.role == "v" for word in words):
        return False
    if last.suffix in _MODIFIERS and any(a.form == last.form and a.lemma != b.lemma for a, b in pairs):
        return True
    if last.suffix == "gerund" or last.lemma.endswith(("ent", "ant")):  # as often nouns
        return False
    moved = last.code != name[-1].code and last.suffix not in ("past", "agreeing")
    return moved or any(word.role == "l" for word in words[-3:])


def _opens_a_line(text: str, name: str) -> bool:
    """A line that opens with a capital which the name lacks is a new item, not a wrapped one."""
    return any(start.istitle() and start not in name[1:] for start in _LINE_OPENING.findall(text))


def _one_word_needs(text: str, word: Word, entry: Entry, name: Word) -> int:
    if text.isdigit() or (len(text) == 1 and text.islower()):
        return ALONE
    if text.isupper() and len(text) < 5 and word.form != name.form:
        return LOUD
    if entry.kind != LABEL and word.lemma != name.lemma and word.lemma in english.ADJECTIVES:
        return LAST  # "he is weak" speaks of weakness, and "a weak signal" does not
    # As short for "tropical storm", "tropical" is not in "tropical fruit".
    return LAST if entry.clipped and name.suffix in ("relation", "adjective") else 0


def _needs(tokens: Sequence[str], words: list[Word], entry: Entry, name: list[Word]) -> int | None:
    """For a name that starts or ends with a function word. None if the letter case rules it out."""
    listed = entry.tokens
    if all(word.form in FUNCTION_WORDS or not word.form[0].isalnum() for word in name):
        if listed[0][1:].isupper() or any(token[0].isupper() for token in listed[1:]):
            return QUIET if list(map(bare, tokens)) == list(map(bare, listed)) else None
        return ALONE
    first, last = (
        name[edge].form in FUNCTION_WORDS and listed[edge].isupper() and not tokens[edge].isupper()
        for edge in (0, -1)
    )
    if first and not entry.text.isupper():
        return None  # "IT services" is not in "it services loans"
    # One word does not vouch for a change in itself: "the statement", "the state" and "the States".
    changed = [a for a, b in zip(words, name, strict=False) if a.form != b.form]
    if changed and name[0].role in "ld" and sum(word.role == "w" for word in name) == 1:
        return None
    return LAST if last else 0
