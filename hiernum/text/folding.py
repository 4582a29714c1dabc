"""Folding: normalising the many ways to type a name or a token to one form.

`fold_name` is strict, for deciding whether two whole names are the same: "café" and "cafe" stay apart.
`fold_token` is loose, for finding a word in running text: it also drops accents and possessive endings.
"""

import re
import unicodedata

from hiernum.text.tokens import APOSTROPHES, INVISIBLE

_IGNORED_MARKS = re.compile(rf"[{INVISIBLE}]|[\u0300-\u0305\u0307-\u036f]|(?<![иИ])\u0306")
_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "−": "-"})
_POSSESSIVE = re.compile(rf"[{APOSTROPHES}ʼ][sS]$")
_LONGEST = 500  # Unicode normalisation takes quadratic time over a run of accents
_SAME = {"&": "and", "–": "-", "—": "-", "--": "-"}
FULL_STOP = ". "
BREAK = "\n"


def fold_name(text: str) -> str:
    """Normalise a name's Unicode form (NFKC), letter case and whitespace. Accents and punctuation stay.

    >>> fold_name(" Ｃafé's  MENU ")
    "café's menu"
    """
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def strip_marks(token: str) -> str:
    """Remove accents, ligatures, wide letters, dots and a possessive ending. Letter case stays."""
    if token.isascii() and token.isalpha():
        return token
    token = _POSSESSIVE.sub("", token[:_LONGEST])
    if not token.isascii():
        token = unicodedata.normalize("NFC", _IGNORED_MARKS.sub("", unicodedata.normalize("NFKD", token)))
    return token.replace(".", "") if token[:1].isalpha() else token


def fold_token(token: str) -> str:
    """Return the form under which a token is looked up: `strip_marks`, in lower case.

    An acronym loses its plural "s". A sentence's end becomes `FULL_STOP`, and a paragraph's end `BREAK`.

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
    form = strip_marks(token).casefold().translate(_LETTERS).replace("’", "'")
    # A trailing minus is a sign in CD4- and Rh-, but a hyphen in "pre- and postnatal".
    if token.islower() and form[:-1].isalpha():
        form = form.removesuffix("-")
    return _SAME.get(form, form) or token


def clitic_length(token: str) -> int:
    """Return the length of a token's possessive ending ("Down's") or hanging hyphen ("pre-"), or 0."""
    return 2 if len(token) > 2 and _POSSESSIVE.search(token) else int(len(token) > 1 and token[-1] == "-")
