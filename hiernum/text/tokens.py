"""The rule-based word tokenizer, which keeps character offsets. It is unrelated to a model's subwords."""

import re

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

_TOKEN = re.compile(
    rf"""(?=[^ ])(
      [a-zA-Z][a-z]*+(?=[ ,]) | ,                        # Speed trick: most tokens match here
    | [A-ZА-Я](?:\.[A-ZА-Я])+(?!\w)\.?                   # U.S.
    | [\u3041-\u30fa\u3400-\u9fff][\u3099\u309a]?        # scripts without spaces go by character
    | \w{LETTER}*+
      (?:  (?:(?<=\d)[.,]\d{LETTER}*+)++                # 7.5
         | [{APOSTROPHES}][stST]\b                      # Down's, don't
         | [+\#⁺＋＃]+(?![a-z\d])                         # C++, Na+
         | [-−⁻](?=[ /,;.)]|\Z)                          # CD4-
      )?
    | \.{_NOT_ABBREVIATION}(?!(?<=\b[A-ZА-Я]\.)\s?[a-zа-я])\s?   # a full stop, but not in St. John or E. coli
    | \n[ \t\r]*+(?:\n|[-*–](?=\ )|\d\d?[.)](?=\ ))      # a new paragraph or list item; one break only wraps
    | (?<=\s)[{_HYPHENS}](?=\s) | --+                    # a dash
    | [\f\u2029]
    | [^\s.{INVISIBLE}{APOSTROPHES}"“”„«»™®*\-{_HYPHENS[1:]}]
    )""",
    re.VERBOSE,
)

# What may stand between the halves of a word that is also written closed: e-mail, O'Neil, hypo-\nplasia.
JOINTS = frozenset([*_HYPHENS, *APOSTROPHES, "-\n", "-\r\n", "\n", "\r\n"])


def word_set(text: str) -> frozenset[str]:
    """Return the words of a whitespace-separated list."""
    return frozenset(text.split())


def split(text: str) -> list[str]:
    """Split a text into [gap, token, gap, ..., token, gap], whose lengths add up to the text's.

    Spaces, hyphens, quotes and the dots of abbreviations are gaps. Other punctuation marks are tokens, so a
    name cannot match across a mark that it does not have.

    >>> split("St. John's salt-water, C++")[1::2]
    ['St', "John's", 'salt', 'water', ',', 'C++']
    """
    return _TOKEN.split(text.replace("_", " "))
