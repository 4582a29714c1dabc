"""Finding the text that a base model cannot read: other scripts than its own, and unknown tokens.

An English model turns 癫痫 and 蛋糕 into the same two unknown tokens, and spells Russian out letter by
letter, so that any two such texts would look alike.
"""

import hashlib
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from hiernum.common.default_bases import MULTILINGUAL_BASE
from hiernum.errors import HiernumError

logger = logging.getLogger(__name__)

# A vocabulary knows a script if it has this many tokens in it. English ones have up to 100 for an alphabet,
# and 250 Chinese characters; multilingual ones have hundreds or thousands, and 6,000 characters or more.
_LEAST_TOKENS, _LEAST_CHINESE_TOKENS = 120, 1000
# A wide letter, such as a Chinese character, says about as much as a word of this many letters.
_WIDE = 5
# From the first share of a text on, what is unreadable enters its vector. From the second, it is foreign.
_HASHED_SHARE, _FOREIGN_SHARE = 0.25, 0.5
_UNKNOWN_TOKENS = "[UNK]", "<unk>"
_WIDEST_BASE = "sentence-transformers/LaBSE"


class Unreadable(NamedTuple):
    """The characters of a text that the base cannot read, and their share of its letters."""

    characters: str
    share: float

    def direction(self, width: int) -> NDArray[np.float32]:
        """Hash the characters to a unit vector, which is nearly orthogonal to that of any others."""
        digest = hashlib.shake_128(self.characters.casefold().encode()).digest(width)
        vector = np.frombuffer(digest, np.uint8).astype(np.float32) - np.float32(127.5)
        return vector / np.linalg.norm(vector)


class Alphabet:
    """The scripts that one tokenizer's vocabulary can read. Get it from `alphabet_of`."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._unknown_ids = set(map(tokenizer.token_to_id, _UNKNOWN_TOKENS)) - {None}
        self._known_characters: set[str] = set()  # Speed trick: most texts have no others.

    def unreadable(self, text: str, encoding: Encoding, ids: list[int], start: int = 0) -> Unreadable | None:
        """Return the unreadable part of `text[start:]` if it is a quarter of it or more, else None.

        `encoding` is the tokenized text, and `ids` are its token ids.
        """
        has_unknown = not self._unknown_ids.isdisjoint(ids)
        if text.isascii() and not has_unknown:  # Speed trick: most texts end here.
            return None
        lost = self._foreign_spans(text)
        if has_unknown:
            for piece in (encoding, *encoding.overflowing):
                tokens = zip(piece.ids, piece.offsets, strict=True)
                lost += [span for token, span in tokens if token in self._unknown_ids]
        found = _weigh(text, lost, start) if lost else None
        if not found or found.share < _HASHED_SHARE:
            return None
        # Emoji and other signs only decorate words, so they count only where there is little else.
        return found if found.share >= _FOREIGN_SHARE or any(map(str.isalnum, found.characters)) else None

    def check(self, texts: Sequence[str], base_name: str) -> None:
        """Refuse texts of which most are in scripts that the base cannot read, and warn of a few such."""
        found = [
            _weigh(text, spans)
            for text in filterfalse(str.isascii, texts)
            if (spans := self._foreign_spans(text))
        ]
        if not (foreign := [one.characters for one in found if one.share >= _FOREIGN_SHARE]):
            return
        scripts = Counter(script_of(characters[0]) for characters in foreign).most_common(3)
        names = ", ".join("Chinese characters" if name == "CJK" else name.title() for name, _ in scripts)
        total = sum(bool(text.strip()) for text in texts)
        which = "The text" if total == 1 else f"{len(foreign):,} of the {total:,} texts"
        verb = "is" if len(foreign) == 1 else "are"
        fault = f"{which} {verb} in a script that {base_name} cannot read ({names})"
        better = _WIDEST_BASE if self._knows("CYRILLIC") and self._knows("CJK") else MULTILINGUAL_BASE
        fix = f"Make the model from a base that can, such as --base {better} (base= in Python)."
        if 2 * len(foreign) > total:
            raise HiernumError(f"{fault}. {fix}")
        logger.warning("%s, so only their concepts count. %s", fault, fix)

    def _foreign_spans(self, text: str) -> list[tuple[int, int]]:
        """Find the runs of letters in unknown scripts. A lone letter, as in "β-blocker", is a symbol."""
        if text.isascii() or self._known_characters.issuperset(text):
            return []
        foreign = {character for character in set(text) if not self._knows(script_of(character))}
        self._known_characters.update(set(text) - foreign)
        marks = text.translate({ord(c): "!" if c in foreign else " " for c in set(text)})
        return [run.span() for run in re.finditer("!+", marks) if _size(text[slice(*run.span())]) > 1]

    def _knows(self, script: str) -> bool:
        """Return whether the vocabulary has enough tokens in a script to read it."""
        if script in ("", "LATIN"):
            return True
        least = _LEAST_CHINESE_TOKENS if script == "CJK" else _LEAST_TOKENS
        # A model that reads single letters has few tokens in any script.
        return self._token_counts[script] >= min(least, self._token_counts["LATIN"] / 10)

    @cached_property
    def _token_counts(self) -> Counter[str]:
        """Count the distinct tokens of each script, by their last letters."""
        tokens = self._tokenizer.decode_batch([[token] for token in range(self._tokenizer.get_vocab_size())])
        return Counter(script_of(word[-1]) for word in {token.strip(" #") for token in tokens} if word)


@lru_cache(maxsize=8)
def alphabet_of(tokenizer: Tokenizer) -> Alphabet:
    """Return a tokenizer's cached `Alphabet`. The tokenizer must not be changed afterwards."""
    return Alphabet(tokenizer)


@cache
def script_of(character: str) -> str:
    """Name a letter's script, as Unicode's name for it begins; "" for any other character.

    >>> [script_of(character) for character in "éж癫ｶ1!"]
    ['LATIN', 'CYRILLIC', 'CJK', 'KATAKANA', '', '']
    """
    plain = unicodedata.normalize("NFKC", character)[0]
    if unicodedata.category(plain) not in ("Lu", "Ll", "Lt", "Lo", "Mn", "Mc"):
        return ""
    script = unicodedata.name(plain, "CJK").split()[0]  # Ideographs newer than this Python have no name.
    return "" if script in ("COMBINING", "VARIATION") else script


def _weigh(text: str, lost: list[tuple[int, int]], start: int = 0) -> Unreadable:
    """Return the characters of `text[start:]` in the spans `lost`, and their share of its letters."""
    inside, outside = [], []
    for first, stop in sorted(lost):
        outside.append(text[start:first])
        inside.append(text[max(first, start) : stop])
        start = max(start, stop)
    characters = "".join(inside)
    size, rest = _size(characters), _size("".join(filter(str.isalnum, "".join([*outside, text[start:]]))))
    return Unreadable(characters, size / max(size + rest, 1))


def _size(characters: str) -> int:
    """Count letters, with a wide one worth several."""
    letters = filter(str.isalpha, characters)
    wide = 0 if characters.isascii() else list(map(unicodedata.east_asian_width, letters)).count("W")
    return len(characters) + (_WIDE - 1) * wide
