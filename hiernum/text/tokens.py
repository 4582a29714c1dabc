"""The rule-based word tokenizer, which keeps character offsets. It is unrelated to a model's subwords."""

import re
from functools import cache

from hiernum.text.syllables import CHARACTER, NAME_DOTS, SCRIPTS, SYLLABLE, has_syllables

INVISIBLE = "\xad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff"
# Python's \w leaves out combining marks: accents, and the vowel signs of Hebrew, Arabic, Indic and Thai.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
    "\u0e31-\u0e3a\u0e47-\u0e4e\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff"
)
LETTER = rf"[\w{_MARKS}{INVISIBLE}]"
_HYPHENS = "-‐‑‒–−－"
APOSTROPHES = "'’‘´`′＇"
_ABBREVIATIONS = (
    "St Mt Ft Dr Mr Mrs Ms Jr Sr Prof Gen Sen Rep Gov Lt Col Sgt Rev vs spp sp var subsp approx им св ул"
)
_NOT_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS.split())


@cache
def _pattern(by_syllable: bool) -> re.Pattern[str]:
    """Compile the pattern of a token. With `by_syllable`, it cuts the scripts of `syllables` up as well."""
    own = f"(?![{SCRIPTS}])" if by_syllable else ""  # such a script ends a word of any other
    letter = f"(?:{own}{LETTER})" if by_syllable else LETTER
    return re.compile(
        rf"""(?=[^ {NAME_DOTS if by_syllable else ""}])(
          [a-zA-Z0-9]++(?=[ );:"]|,\ |-[a-z]) | [,():]       # Speed trick: these two lines take most
        | [a-zA-Z][a-z]*+(?![^.,])(?<![A-Z]) | (?<=[a-z]{{7}})\.\s?
        | [A-ZА-Я](?:\.[A-ZА-Я])+(?!{own}\w)\.?              # U.S.
        | {SYLLABLE if by_syllable else CHARACTER}
        | \w{letter}*+
          (?:  (?:(?<=\d)[.,]\d{letter}*+)++                 # 7.5
             | [{APOSTROPHES}][stST](?!{own}\w)              # Down's, don't
             | [+\#⁺＋＃]+(?![a-z\d])                          # C++, Na+
             | [-−⁻](?=[ /,;.)]|\Z)                           # CD4-
          )?
        | \.{_NOT_ABBREVIATION}(?!(?<=\b[A-ZА-Я]\.)\s?[a-zа-я])\s?   # a full stop; not St. John or E. coli
        | \n[ \t\r]*+(?:\n|[-*–](?=\ )|\d\d?[.)](?=\ ))      # a paragraph or list item; one break only wraps
        | (?<=\s)[{_HYPHENS}](?=\s) | --+                    # a dash
        | [\f\u2029]
        | [^\s.{INVISIBLE}{APOSTROPHES}"“”„«»™®*\-{_HYPHENS[1:]}]
        )""",
        re.VERBOSE,
    )


# What may stand between the halves of a word that is also written closed: e-mail, O'Neil, hypo-\nplasia.
JOINTS = frozenset([*_HYPHENS, *APOSTROPHES, *NAME_DOTS, "-\n", "-\r\n", "\n", "\r\n"])


def word_set(text: str) -> frozenset[str]:
    """Return the words of a whitespace-separated list."""
    return frozenset(text.split())


def split(text: str) -> list[str]:
    """Split a text into [gap, token, gap, ..., token, gap], whose lengths add up to the text's.

    Spaces, hyphens, quotes and the dots of abbreviations are gaps. Other punctuation marks are tokens, so a
    name cannot match across a mark that it does not have.

    >>> split("St. John's salt-water, C++")[1::2]
    ['St', "John's", 'salt', 'water', ',', 'C++']
    >>> split("CT検査のデータ")[1::2]
    ['CT', '検', '査', 'の', 'データ']
    """
    return _pattern(has_syllables(text)).split(text.replace("_", " "))


def whole_words(text: str) -> list[str]:
    """Return a text's tokens as `split` does, but leave words whole that it would cut into syllables.

    Chinese characters and kana still go one by one.
    """
    return _pattern(False).findall(text.replace("_", " "))
