"""Deciding whether a phrase that has a name's words is that name, and at what cost.

Here is one phrase followed through the tagger, with an ontology that has one name.

>>> from hiernum.tagging.lexicon import Lexicon
>>> from hiernum.tagging.scan import Passage
>>> lexicon = Lexicon([("nail hypoplasia", "en", "label", 0)])
>>> passage = Passage("Hypoplasia of the nails", lexicon)

1. Tokens. Each token becomes a `Word`, with a lemma, a root and a one-letter role (see `vocabulary._ROLES`).

>>> passage.tokens
['Hypoplasia', 'of', 'the', 'nails']
>>> [word.root for word in passage.words], passage.roles
(['hypoplas', 'of', 'the', 'nail'], 'wldw')

2. Codes and bags. A word's code is the hash of its root. A name is indexed as a bag of words, under the sum
of its codes, which does not depend on their order. Fillers such as "of the" add nothing to the sum.

>>> key = sum(word.bag_code for word in passage.words)
>>> key == hash("nail") + hash("hypoplas"), [variant.text for variant in lexicon.bags[key]]
(True, ['nail hypoplasia'])

3. Match and cost. The bag only proposes a candidate, which `MatchScorer.compare` accepts or rejects. The
roles "wldw" form a noun phrase, and its head is "hypoplasia", as in the name. The words are reordered, and
one of them is inflected.

>>> [span] = passage.spans()
>>> span.first, span.stop, span.match.cost == REORDERED + INFLECTED
(0, 4, True)

A derived form costs more. A phrase with the same bag but another head is rejected, unless derivation explains
the change.

>>> Passage("hypoplastic nails", lexicon).spans()[0].match.cost == REORDERED + DERIVED + INFLECTED
True
>>> Passage("hypoplasia nail", lexicon).spans()
[]

4. Conditions. The scorer sees only the phrase, so that its result can be cached. What it requires of the
surrounding words goes into `NameMatch.conditions`, which `Passage.meets` checks at each occurrence.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from hiernum.tagging.variants import LABEL, LOOSE, NEIGHBOUR, NameVariant
from hiernum.tagging.vocabulary import Word
from hiernum.text import english
from hiernum.text.folding import clitic_length, strip_marks
from hiernum.text.languages import FUNCTION_WORDS, has_rules
from hiernum.text.syllables import has_syllables

# What each departure from a name costs. The cheapest match wins.
INFLECTED, REORDERED, NOT_EXACT_SYNONYM, DERIVED, SUBSTITUTED = 1, 2, 1.5, 3, 4
MAX_TOTAL_SURPRISAL = 7  # of all the learnt changes in one match: see `Substitutions`
_RARE_SURPRISAL = 3.5

# Conditions that the words around a phrase must meet for it to count, as bit flags.
ALONE = 1  # "All" is a name only as a whole text or item
NO_WORD_AFTER = 2  # "hepatitis a", but not "give the vitamin a try"
NOT_AMONG_CAPITALS = 4  # "WHO", but not in "ASK WHO PAID"
AMONG_CAPITALS = 8  # "CARS" is a plural among capitals, but "AIDS" in prose is not
NOT_IN_ENGLISH = 16  # the German "Kind" is not in an English sentence
NO_NOUN_AFTER = 32  # "defects of the muscle", but not "defects of muscle growth"
NO_OF_AFTER = 64  # "short arms" is found in "a short arm", but not in "the short arm of a lever"

# The roles of a noun phrase, with an optional predicate: "nails of the hand are small".
_PHRASE = re.compile(r"w(?:(?:ld*|&d?)?w)*(?:vww?)?")
_LINE_OPENING = re.compile(r"\n\s*+([^\W\d_]{2})")
_CODE = attrgetter("code")
_MODIFIERS = frozenset(["adjective", "relation", "past", "gerund", "adverb", "agreeing"])

Pairs = list[tuple[Word, Word]]  # each word of a phrase, with the name's word that it stands for


class NameMatch(NamedTuple):
    """A phrase's match with one name. Matches sort best first, which decides between concepts."""

    cost: float
    foreign: bool  # neither English nor Russian
    case_distance: int  # 0 if identical to the name, 1 if only letter case differs, else 2
    kind: int  # of the name: a value of `variants.KINDS`
    row: int  # of the concept
    trim: int  # characters at the phrase's end that are no part of the mention
    conditions: int  # ALONE and the other flags
    senses: tuple[int, ...] = ()  # the rows of all concepts that match about as well, if there are several
    sense_kinds: tuple[int, ...] = ()  # the kind of each one's name


@dataclass(frozen=True, slots=True)
class MatchScorer:
    """Compares phrases with names, given the ontology's substitutions and its use of capitals."""

    substitutes: dict[tuple[str, str], float]  # see `Substitutions`
    has_english: bool
    all_capitals: bool  # the ontology writes its labels so, and capitals do not mark an abbreviation
    capitalised: bool  # its labels start with a capital, which then does not mark a proper name

    def compare(
        self, text: str, tokens: Sequence[str], words: list[Word], variant: NameVariant, name: list[Word]
    ) -> NameMatch | None:
        """Match a phrase (`text`, `tokens`, `words`) with a variant of words `name`, or return None."""
        has_weak_edge = (
            name[0].form in FUNCTION_WORDS or name[-1].form in FUNCTION_WORDS or name[0].role != "w"
        )
        conditions = _edge_conditions(tokens, words, variant, name) if has_weak_edge else 0
        if conditions is None:
            return None
        if len(name) == 1:
            conditions |= _one_word_conditions(text, words[0], variant, name[0])
        elif words[-2].role == ",":
            conditions |= NO_WORD_AFTER  # "pain, severe nausea" has no "pain, severe"
        cost: float | None = 0
        if text != variant.text and (len(name) == 1 or text != variant.text.lower()):
            if "\n" in text and _opens_a_line(text, variant.text):
                return None
            if len(name) == 1:
                cost = self._one_word_cost(tokens[0], words[0], variant, name[0])
            else:
                in_order = list(map(_CODE, words)) == list(map(_CODE, name))
                pairs = list(zip(words, name, strict=True)) if in_order else _reordered_pairs(words, name)
                if not pairs or (not in_order and self._loses_its_head(words, pairs)):
                    return None
                cost = self._phrase_cost(pairs, 0 if in_order else REORDERED, variant.surprisal)
                if cost:
                    conditions |= _ending_conditions(words, name, pairs, cost, variant.clipped and in_order)
        if cost is None:
            return None
        foreign = not has_rules(variant.language)
        if foreign and self.has_english and len(name) == 1 and not has_syllables(text):
            conditions |= NOT_IN_ENGLISH
        is_whole = tokens[-1].isalpha() or words[-1].form[-1] == "-" or clitic_length(variant.tokens[-1])
        cost += variant.cost + NOT_EXACT_SYNONYM * (variant.kind >= LOOSE)
        case_distance = self._case_distance(text, variant.text)
        return NameMatch(
            cost,
            foreign,
            case_distance,
            variant.kind,
            variant.row,
            0 if is_whole else clitic_length(tokens[-1]),
            conditions,
        )

    def _case_distance(self, text: str, name: str) -> int:
        """Return `NameMatch.case_distance`. The first letter is ignored if most labels have a capital."""
        if text == name:
            return 0
        text, name = unicodedata.normalize("NFC", text), unicodedata.normalize("NFC", name)
        if text.casefold() != name.casefold():
            return 2
        start = int(self.capitalised and len(name) > 2)
        return int(text[start:] != name[start:])

    def _loses_its_head(self, words: list[Word], pairs: Pairs) -> bool:
        """Return whether a plain head noun stands for a participle that synonyms seldom put in its place.

        "Growth delay" is "retarded growth", but "the ulna bones" are no "fractured ulna".
        """
        head = _head(words)
        is_plain = not head.suffix and not head.lemma.endswith("ion")  # fusion is too short to be stripped
        return is_plain and any(
            a is head and b.suffix == "past" and self.substitutes.get((a.lemma, b.root), 0) > _RARE_SURPRISAL
            for a, b in pairs
        )

    def _phrase_cost(self, pairs: Pairs, cost: float, surprisal: float) -> float | None:
        """Add the cost of each pair of words to `cost`. Return None if the words are too different."""
        for phrase_side, name_side in pairs:
            if phrase_side.form == name_side.form:
                continue
            if phrase_side.lemma == name_side.lemma or _are_participles(phrase_side, name_side):
                cost += INFLECTED
            elif phrase_side.form in FUNCTION_WORDS or name_side.form in FUNCTION_WORDS:  # all, allied
                return None
            elif phrase_side.root == name_side.root:
                if not (phrase_side.suffix or name_side.suffix):  # neither comes from the other: past, pasta
                    return None
                cost += DERIVED
            elif (phrase_side.lemma, name_side.root) in self.substitutes:
                cost += SUBSTITUTED
                surprisal += 1 + self.substitutes[phrase_side.lemma, name_side.root]
            else:
                return None
        return cost + surprisal if surprisal <= MAX_TOTAL_SURPRISAL else None

    def _one_word_cost(self, token: str, word: Word, variant: NameVariant, name: Word) -> int | None:
        """Return the cost of matching a one-word name, or None. The rules are stricter than for phrases."""
        if word.root != name.root:
            return None
        listed = strip_marks(variant.tokens[0])
        spelt_out = (
            variant.cost or (self.all_capitals and listed[2:]) or (variant.kind == LABEL and listed[5:])
        )
        if (
            not spelt_out
            and is_abbreviation(listed)
            and not _may_abbreviate(strip_marks(token), word, listed, name)
        ):
            return None
        if word.form == name.form:
            return 0
        if name.form in english.PLURAL_ONLY or word.form in FUNCTION_WORDS:
            return None
        if word.lemma == name.lemma:
            return INFLECTED
        if name.suffix == "gerund" and not word.suffix and (word.lemma, name.root) in self.substitutes:
            return DERIVED  # synonyms teach that a scar is scarring, but not that a club is clubbing
        # No other word confirms the sense here, so only the safer names match a derived word.
        is_adjective = word.suffix == "adjective" or word.lemma in english.ADJECTIVES
        safe = (
            variant.kind == LABEL
            or word.root[8:]
            or word.lemma[11:]
            or (variant.kind < NEIGHBOUR and is_adjective)
        )
        derived = has_rules(variant.language) and english.stands_for(word.suffix, name.suffix, word.root)
        return DERIVED + bool(name.suffix) if safe and derived and not variant.cost else None


def _are_participles(a: Word, b: Word) -> bool:
    """Return whether two words are the past and the present participle of one verb."""
    return a.root == b.root and {a.suffix, b.suffix} == {"past", "gerund"}


def is_abbreviation(name: str) -> bool:
    """Return whether a word's letter case marks an abbreviation: WHO, mRNA and Na, but not Ship or ox."""
    return name[1:] != name[1:].lower() or (len(name) < 3 and name != name.lower())


def _may_abbreviate(typed: str, word: Word, abbreviation: str, name: Word) -> bool:
    """Return whether `typed` can be the abbreviation.

    In another letter case it must be neither an ordinary word nor short enough to be a first name.
    """
    if word.lemma != name.lemma:
        return False
    if typed.startswith(abbreviation) or any(map(str.isdigit, abbreviation)):
        return True
    return len(typed) >= 3 + typed.istitle() and typed.isascii() and not english.is_common(word.form)


def _reordered_pairs(words: list[Word], name: list[Word]) -> Pairs:
    """Pair the words of a reordered phrase with the name's.

    Return [] unless the phrase is still about the same thing: "ship cargo" is not "cargo ship".
    """
    roles = "".join([word.role for word in words])
    if not _PHRASE.fullmatch(roles):
        return []
    phrase_side = sorted([word for word in words if word.role in "w&"], key=_CODE)
    name_side = sorted([word for word in name if word.role in "w&"], key=_CODE)
    if list(map(_CODE, phrase_side)) != list(map(_CODE, name_side)):
        return []
    links, name_links = ([word.form for word in phrase if word.role == "l"] for phrase in (words, name))
    if links and name_links and ("on" in links) != ("on" in name_links):  # war on drugs, war of drugs
        return []
    pairs = list(zip(phrase_side, name_side, strict=True))
    for i, word in enumerate(words):  # "two cysts" counts them, and is not "cyst 2" as "type two" would be
        is_spelt_out = word.lemma.isdigit() and all(word.form != other.form for other in name)
        if is_spelt_out and not (i and (words[i - 1].code, word.code) in pairwise(map(_CODE, name))):
            return []
    changed = [(a, b) for a, b in pairs if a.lemma != b.lemma]
    # "Seizures were absent" denies seizures; it is no "absence seizure".
    if "v" in roles and any(a.form == "absent" for a, _ in changed):
        return []
    head, name_head = _head(words), _head(name)
    if head.code == name_head.code:
        return pairs
    if "v" in roles and not is_modifier(words[-1]):
        return []
    # The head may change where derivation makes it a modifier: "nail hypoplasia", "hypoplastic nails".
    head_is_derived = any(
        (a.form == head.form and is_modifier(b)) or (b.form == name_head.form and is_modifier(a))
        for a, b in changed
        if {a.suffix, b.suffix} != {"act", "relation"}  # "cataract development", "developmental cataract"
    )
    return pairs if head_is_derived else []


def is_modifier(word: Word) -> bool:
    """Guess from its form whether a word is an adjective, a participle or an adverb."""
    return (
        word.suffix in _MODIFIERS
        or word.lemma.endswith(("ent", "ant", "ar"))
        or word.lemma in english.ADJECTIVES
    )


def _head(words: list[Word]) -> Word:
    """Return a phrase's head noun: the last word before any "of", apart from modifiers put after it."""
    end = 1
    while end < len(words) and words[end].role not in "lv,":
        end += 1
    if end > 2 and words[end - 2].lemma == "type":
        end -= 2
    for word in words[end - 1 :: -1]:
        if word.suffix != "past" and word.suffix != "agreeing":
            return word
    return words[end - 1]


def _ending_conditions(words: list[Word], name: list[Word], pairs: Pairs, cost: float, clipped: bool) -> int:
    """Return the conditions on the word after a changed phrase.

    If the phrase's last word is not its head, it may be the start of a phrase about something else.
    """
    last = words[-1]
    if _ends_in_dangling_modifier(words, name, pairs) or (clipped and is_modifier(last)):
        return NO_WORD_AFTER
    is_singular_of_name = last.form == name[-1].lemma != name[-1].form
    if is_singular_of_name and len(words) == 2 and words[0].form in ("short", "long"):
        return NO_OF_AFTER
    is_open = clipped or (cost >= DERIVED and any(word.role == "l" for word in words))
    return NO_NOUN_AFTER if is_open and last.form == last.lemma else 0


def _ends_in_dangling_modifier(words: list[Word], name: list[Word], pairs: Pairs) -> bool:
    """Return whether the last word seems to modify what follows: "atrophy of the retinal"."""
    last = words[-1]
    if not is_modifier(last) or words[-2].suffix == "adverb" or any(word.role == "v" for word in words):
        return False
    is_changed = any(a.form == last.form and a.lemma != b.lemma for a, b in pairs)
    if is_changed and (last.suffix in _MODIFIERS or last.lemma in english.ADJECTIVES):
        return True
    if last.suffix == "gerund" or last.lemma.endswith(("ent", "ant")):  # as often nouns
        return False
    moved = last.code != name[-1].code and last.suffix not in ("past", "agreeing")
    return moved or any(word.role == "l" for word in words[-3:])


def _opens_a_line(text: str, name: str) -> bool:
    """Return whether a line starts with a capital that the name lacks, and so is a new item, not a wrap."""
    return any(start.istitle() and start not in name[1:] for start in _LINE_OPENING.findall(text))


def _one_word_conditions(text: str, word: Word, variant: NameVariant, name: Word) -> int:
    """Return the conditions under which a single word counts as a name."""
    if text.isdigit() or (len(text) == 1 and text.islower()):
        return ALONE
    case = AMONG_CAPITALS if text.isupper() and len(text) < 5 and word.form != name.form else 0
    if variant.kind != LABEL and word.lemma != name.lemma and word.lemma in english.ADJECTIVES:
        return case | NO_WORD_AFTER  # "he is weak" speaks of weakness, and "a weak signal" does not
    # As short for "tropical storm", "tropical" is not in "tropical fruit".
    return case | (NO_WORD_AFTER if variant.clipped and name.suffix in ("relation", "adjective") else 0)


def _edge_conditions(
    tokens: Sequence[str], words: list[Word], variant: NameVariant, name: list[Word]
) -> int | None:
    """Return the conditions for a name that starts or ends with a function word or punctuation.

    Return None if the letter case or a changed word rules the match out.
    """
    listed = variant.tokens
    if all(word.form in FUNCTION_WORDS or not word.form[0].isalnum() for word in name):
        if listed[0][1:].isupper() or any(token[0].isupper() for token in listed[1:]):
            return (
                NOT_AMONG_CAPITALS
                if list(map(strip_marks, tokens)) == list(map(strip_marks, listed))
                else None
            )
        return ALONE
    first, last = (
        name[edge].form in FUNCTION_WORDS and listed[edge].isupper() and not tokens[edge].isupper()
        for edge in (0, -1)
    )
    if first and not variant.text.isupper():
        return None  # "IT services" is not in "it services loans"
    # With one content word, nothing confirms a changed form: "the statement", "the state" and "the States".
    changed = [a for a, b in zip(words, name, strict=False) if a.form != b.form]
    if changed and name[0].role in "ld" and sum(word.role == "w" for word in name) == 1:
        return None
    return NO_WORD_AFTER if last else 0
