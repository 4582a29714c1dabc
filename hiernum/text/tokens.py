"""Cutting text into tokens, and folding the many ways to type a token into one form."""

import re
import unicodedata

_INVISIBLE = "\xad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff"
# Python's \w leaves out combining marks: accents, and the vowel signs of Hebrew, Arabic, Indic and Thai.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
    "\u0e31-\u0e3a\u0e47-\u0e4e\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff"
)
LETTER = rf"[\w{_MARKS}{_INVISIBLE}]"
_HYPHENS = "-‐‑‒–−－"
_APOSTROPHES = "'’‘´`′＇"
_SHORTENED = (
    "St Mt Ft Dr Mr Mrs Ms Jr Sr Prof Gen Sen Rep Gov Lt Col Sgt Rev vs spp sp var subsp approx им св ул"
)
_NOT_SHORTENED = "".join(rf"(?<!\b{word}\.)" for word in _SHORTENED.split())

_TOKEN = re.compile(
    rf"""(?=[^ ])(
      [a-zA-Z][a-z]*+(?=[ ,]) | ,                        # most tokens, ahead of the slower rules
    | [A-ZА-Я](?:\.[A-ZА-Я])+(?!\w)\.?                   # U.S.
    | [\u3041-\u30fa\u3400-\u9fff][\u3099\u309a]?        # scripts without spaces go sign by sign
    | \w{LETTER}*+
      (?:  (?:(?<=\d)[.,]\d{LETTER}*+)++                # 7.5
         | [{_APOSTROPHES}][stST]\b                      # Down's, don't
         | [+\#⁺＋＃]+(?![a-z\d])                         # C++, Na+
         | [-−⁻](?=[ /,;.)]|\Z)                          # CD4-
      )?
    | \.{_NOT_SHORTENED}(?!(?<=\b[A-ZА-Я]\.)\s?[a-zа-я])\s?   # a full stop, but not in St. John or E. coli
    | \n[ \t\r]*+(?:\n|[-*–](?=\ )|\d\d?[.)](?=\ ))      # a new paragraph or list item; one break only wraps
    | (?<=\s)[{_HYPHENS}](?=\s) | --+                    # a dash
    | [\f\u2029]
    | [^\s.{_INVISIBLE}{_APOSTROPHES}"“”„«»™®*\-{_HYPHENS[1:]}]
    )""",
    re.VERBOSE,
)
_UNSPOKEN = re.compile(rf"[{_INVISIBLE}]|[\u0300-\u0305\u0307-\u036f]|(?<![иИ])\u0306")
_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "−": "-"})
_POSSESSIVE = re.compile(rf"[{_APOSTROPHES}ʼ][sS]$")
_LONGEST = 500  # Unicode normalisation takes quadratic time over a run of accents
_SAME = {"&": "and", "–": "-", "—": "-", "--": "-"}

# What may stand between the halves of a word that is also written closed: e-mail, O'Neil, hypo-\nplasia.
JOINTS = frozenset([*_HYPHENS, *_APOSTROPHES, "-\n", "-\r\n", "\n", "\r\n"])
FULL_STOP = ". "
BREAK = "\n"


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def split(text: str) -> list[str]:
    """Gaps and tokens in turn, a gap first and last. Their lengths add up to the text's.

    Spaces, hyphens, quotes and abbreviations' dots are gaps. Other signs are tokens, so no name crosses
    one that it does not have.

    >>> split("St. John's salt-water, C++")[1::2]
    ['St', "John's", 'salt', 'water', ',', 'C++']
    """
    return _TOKEN.split(text.replace("_", " "))


def bare(token: str) -> str:
    """A word without accents, ligatures, wide letters, dots or a possessive ending. It keeps its case."""
    if token.isascii() and token.isalpha():
        return token
    token = _POSSESSIVE.sub("", token[:_LONGEST])
    if not token.isascii():
        token = unicodedata.normalize("NFC", _UNSPOKEN.sub("", unicodedata.normalize("NFKD", token)))
    return token.replace(".", "") if token[:1].isalpha() else token


def fold_token(token: str) -> str:
    """The form under which a token is looked up.

    >>> [fold_token(token) for token in ("Ｃafé's", "Ёлкой", "U.S.", "NGOs", "ﬁve")]
    ['cafe', 'елкой', 'us', 'ngo', 'five']
    """
    if token.isascii() and token.isalpha():
        is_plural = token[-1] == "s" and len(token) > 2 and token[:-1].isupper()
        return (token[:-1] if is_plural else token).lower()
    if token[0] == ".":
        return FULL_STOP if token[1:] else token
    if token[0].isspace():
        return BREAK
    form = bare(token).casefold().translate(_LETTERS).replace("’", "'")
    # A trailing minus is a sign in CD4- and Rh-, but a hyphen in "pre- and postnatal".
    if token.islower() and form[:-1].isalpha():
        form = form.removesuffix("-")
    return _SAME.get(form, form) or token


def tail(token: str) -> int:
    """The length of a token's possessive ending or hanging hyphen."""
    return 2 if len(token) > 2 and _POSSESSIVE.search(token) else int(len(token) > 1 and token[-1] == "-")
