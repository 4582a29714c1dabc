"""Folding the many ways to type a name or a token into one form."""

import re
import unicodedata

from hiernum.text.tokens import APOSTROPHES, INVISIBLE

_UNSPOKEN = re.compile(rf"[{INVISIBLE}]|[\u0300-\u0305\u0307-\u036f]|(?<![иИ])\u0306")
_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "−": "-"})
_POSSESSIVE = re.compile(rf"[{APOSTROPHES}ʼ][sS]$")
_LONGEST = 500  # Unicode normalisation takes quadratic time over a run of accents
_SAME = {"&": "and", "–": "-", "—": "-", "--": "-"}
FULL_STOP = ". "
BREAK = "\n"


def fold_name(text: str) -> str:
    """The form in which two names count as the same."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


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
