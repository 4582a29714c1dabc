"""Cues: the words that deny a mention, doubt it, or make it someone else's or past. One TOML file a language.

A file has these parts. `en.toml` is the fullest example, and a new language needs only a new file.

    denying       words that deny in any context, and in no language mean anything else
    homographs    words of this language that are cues in another, such as the English "sin"
    so_far        words that make "until" mean "so far": "no fever until now"
    [kinds]       the words that shape a cue's scope, under the names in `KINDS`
    [endings]     regular expressions that guess the kind of any other word
    [classes]     further word lists, for use in patterns; <year> is always there
    [[cues]]      patterns, with the flags of `Mention` that they set (`marks`) and their `scope`

In any word list, `den{y,ies}` is short for `deny denies`. A pattern is a row of slots, one for each token:

    a|b  <name>   any of these words; any word of this class or kind
    word?         an optional slot
    [ ... ]       context that must be there, but is no part of the cue
    *word         the slot at which the tagger looks the cue up, if not the first. Choose the rarest
    @  #          a mention; a number
    ^  $  ~       no word just before; no noun phrase just after; no space here

Of the patterns that fit at a word, the longest wins. A pattern that marks nothing is an exception:
"no doubt" overrules "no". `tagging.scopes` explains the scopes.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from hiernum.text.folding import FULL_STOP, fold_token

# Each kind of word has one letter, so that regular expressions can read a clause.
KINDS = {
    "word": "w",  # a noun, or any word of no other kind
    "plural": "z",  # a plural, or a verb that looks like one: nothing more belongs to its phrase
    "modifier": "m",  # focal, acute
    "degree": "g",  # mild, stable: after a comma it starts something that is there
    "participle": "e",  # a modifier at the start of a phrase, and a verb after a noun
    "evidence": "s",  # signs, concern: to deny it is to deny what it is of or for
    "instance": "q",  # history, episode: the same, but only with "of"
    "change": "b",  # increase, cure: to deny it is to grant what it is of
    "patient": "h",  # whom the text is about
    "determiner": "a",
    "of": "o",
    "for": "f",  # a preposition that can follow a noun of evidence
    "preposition": "p",
    "pointing": "r",  # suggest, including: the scope goes on through it
    "relative": "c",  # that, which
    "or": "v",
    "and": "&",
    "auxiliary": "x",
    "verb": "!",
    "time": "t",  # today, daily
    "until": "u",
    "yes": "y",
    "no": "n",
    "stop": ".",  # but, he
    "skipped": "",  # also, currently
}
SYMBOLS = frozenset("@#^$~")
_LONGEST_WORD = 48
_YEARS = " ".join(map(str, range(1930, 2030)))
_BRACES = re.compile(r"\{(.*?)\}")


class Slot(NamedTuple):
    """One position in a pattern."""

    words: frozenset[str]  # folded words and `SYMBOLS`
    optional: bool
    is_context: bool


class Cue(NamedTuple):
    """A pattern, as the slots on either side of the word that it is looked up at, and its effect."""

    before: tuple[Slot, ...]  # the nearest first
    after: tuple[Slot, ...]
    marks: frozenset[str]
    scope: str


@dataclass(frozen=True, eq=False)
class Language:
    """The contents of one file."""

    code: str
    denying: frozenset[str]  # as typed, with accents
    kinds: dict[str, str]  # a folded word -> its letter in `KINDS`
    endings: re.Pattern[str]  # with a group for each name of a kind
    cues: dict[str, list[Cue]]  # by the word that they are looked up at
    homographs: frozenset[str]
    so_far: frozenset[str]
    known: frozenset[str]  # the file's words, but for single letters

    def kind(self, form: str) -> str:
        """Return the letter in `KINDS` for a folded word."""
        kind = self.kinds.get(form)
        return _guess_kind(self, form[-_LONGEST_WORD:]) if kind is None else kind


@lru_cache(maxsize=20_000)
def _guess_kind(language: Language, form: str) -> str:
    ending = language.endings.fullmatch(form)
    return KINDS[ending.lastgroup or "word"] if ending else "w"


def _expand(word: str) -> Iterator[str]:
    """Yield "deny" and "denies" for "den{y,ies}"."""
    if "{" not in word:
        yield word
        return
    start, choices, rest = _BRACES.split(word, maxsplit=1)
    for choice in choices.split(","):
        yield from _expand(start + choice + rest)


@cache
def _words(text: str) -> frozenset[str]:
    """Return the folded words of a list."""
    words = {form for word in text.split() for form in _expand(word)}
    return frozenset([FULL_STOP if w == "." else w if w.isascii() else fold_token(w) for w in words])


def _parse(pattern: str, classes: dict[str, str]) -> tuple[list[Slot], int]:
    """Return a pattern's slots, and the index of the one that it is looked up at."""
    slots: list[Slot] = []
    key, is_context = None, False
    for part in pattern.split():
        is_context |= part[0] == "["
        if part[0] == "*" or (key is None and not is_context):
            key = len(slots)
        text = part.strip("[]*")
        optional = len(text) > 1 and text[-1] == "?" and text[-2] != "|"
        choices = (text[:-1] if optional else text).split("|")
        words = " ".join([classes[choice[1:-1]] if choice[0] == "<" else choice for choice in choices])
        slots.append(Slot(_words(words), optional, is_context))
        is_context &= part[-1] != "]"
    return slots, key or 0


def _read(code: str, data: dict[str, Any]) -> Language:
    classes = data["kinds"] | data["classes"] | {"year": _YEARS}
    cues, known = defaultdict(list), set(_words(" ".join(classes.values())))
    for group in data["cues"]:
        for pattern in group["patterns"]:
            slots, key = _parse(pattern, classes)
            before, after = tuple(reversed(slots[:key])), tuple(slots[key + 1 :])
            cue = Cue(before, after, frozenset(group["marks"]), group.get("scope", ""))
            known.update(*[slot.words for slot in slots])
            for word in slots[key].words:
                cues[word].append(cue)
    return Language(
        code,
        frozenset([form for word in data["denying"].split() for form in _expand(word)]),
        {word: KINDS[name] for name, words in data["kinds"].items() for word in _words(words)},
        re.compile("|".join(f"(?P<{name}>{ending})" for name, ending in data.get("endings", {}).items())),
        dict(cues),
        _words(data.get("homographs", "")),
        _words(data.get("so_far", "")),
        frozenset([word for word in known if word[1:].isalpha()]),
    )


# English comes first, since it wins a tie.
_FILES = sorted(Path(__file__).parent.glob("*.toml"), key=lambda file: (file.stem != "en", file.stem))
LANGUAGES = [_read(file.stem, tomllib.loads(file.read_text("utf-8"))) for file in _FILES]
_words.cache_clear()
