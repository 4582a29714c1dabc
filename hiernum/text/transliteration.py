"""Words in Latin letters, so that names in different scripts can be compared."""

import re

from anyascii import anyascii

from hiernum.text.english import respell

# Spellings of one sound, which transliterations and languages choose among.
_SOUNDS = {
    "shch": "s", "dzh": "j", "dj": "j", "zh": "j", "tch": "q", "sch": "s", "ch": "q", "sh": "s", "kh": "h",
    "ph": "f", "th": "t", "ck": "k", "ts": "s", "ce": "se", "ci": "si", "cy": "si", "c": "k", "qu": "kv",
    "q": "k", "x": "ks", "w": "v", "z": "s", "y": "i",
}  # fmt: skip
_SOUND = re.compile("|".join(_SOUNDS))
_SILENT = re.compile(r"(?<=.)[aeiouh]")
_DOUBLE = re.compile(r"([a-z])\1+")


def latin(word: str) -> str:
    """Transliterate a word to lower-case ASCII, with British spellings made American.

    >>> latin("джастин"), latin("周"), latin("oesophagus")
    ('dzhastin', 'zhou', 'esophagus')
    """
    return respell(anyascii(word).lower().replace("'", "")) or word


def consonants(word: str) -> str:
    """Reduce a word in Latin letters to a phonetic key, like Soundex, that its transliterations share.

    >>> consonants("dzhastin"), consonants("justin")
    ('jstn', 'jstn')
    """
    skeleton = _DOUBLE.sub(r"\1", _SILENT.sub("", _SOUND.sub(lambda found: _SOUNDS[found[0]], word)))
    return re.sub("^[aeiou]", "a", skeleton)
