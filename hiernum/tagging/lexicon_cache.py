"""Saving a lexicon as JSON lines, and loading it lazily.

Speed trick: a process parses only the lines of the words that it meets, so an exported model starts quickly.

The first line is a key, and the second a header with what holds for all words. Each further line belongs to
one canonical root. Roots are stored in place of their codes, since hashes differ from process to process.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import Stemmer

from hiernum.common.hashing import digest
from hiernum.tagging.lexicon import Lexicon
from hiernum.tagging.match import MatchScorer
from hiernum.tagging.variants import NameVariant
from hiernum.tagging.vocabulary import CodeFacts, CodeIndex, Vocabulary

_PACKAGE = Path(__file__).parents[1]


@cache
def _source_digest() -> str:
    """Hash the source code that a lexicon depends on, so that any change to it invalidates the cache."""
    files = [file for folder in ("tagging", "text") for file in sorted((_PACKAGE / folder).glob("*.py"))]
    return digest(Stemmer.version(), [file.read_text("utf-8") for file in files])


def _key(key: str) -> bytes:
    return json.dumps([_source_digest(), key]).encode()


def write(lexicon: Lexicon, key: str) -> bytes:
    """Serialise a lexicon. `key` identifies the names that it was built from."""
    vocabulary, index = lexicon.vocabulary, lexicon.vocabulary.index
    listed = [variants[0] for variants in (*lexicon.bags.values(), *lexicon.sequences.values())]
    words = lexicon.words({token for variant in listed for token in variant.tokens})
    canonical = {word.code: vocabulary.canonical_root(word.root) for word in words}
    stored: defaultdict[int, list[Any]] = defaultdict(list)

    def commonness(code: int) -> tuple[int, bool, str]:
        return len(index.cooccurring.get(code, ())), len(canonical[code]) < 4, canonical[code]

    def store(is_bag: bool, codes: Iterable[int], variants: list[NameVariant]) -> None:
        # A text that has a name has all of its words, so it is enough to store it under the rarest.
        stored[min(codes, key=commonness)].append([is_bag, [canonical[code] for code in codes], variants])

    for variants in lexicon.bags.values():
        store(True, [word.code for word in lexicon.words(variants[0].tokens) if word.role in "w&"], variants)
    for sequence, variants in lexicon.sequences.items():
        store(False, sequence, variants)
    codes = sorted(canonical, key=canonical.__getitem__)
    header = {
        "roots": [canonical[code] for code in codes],
        "vocabulary": vocabulary.state(),
        "names": sorted(index.names),
        "written_apart": sorted(lexicon.written_apart),
        "of_objects": sorted(map(sorted, lexicon.of_objects)),
        "scorer": asdict(lexicon.scorer) | {"substitutes": sorted(lexicon.scorer.substitutes.items())},
    }
    lines = (
        [
            sorted(canonical[other] for other in index.cooccurring.get(code, ())),
            {canonical[second]: sorted(lengths) for second, lengths in index.lengths.get(code, {}).items()},
            stored[code],
        ]
        for code in codes
    )
    compact = json.JSONEncoder(separators=(",", ":")).encode
    return b"\n".join([_key(key), *(compact(line).encode() for line in (header, *lines)), b""])


def read(data: bytes, key: str) -> Lexicon | None:
    """Load a lexicon. Return None if it was built from other names or by other code, or is truncated."""
    first, *lines = data.split(b"\n")
    if first != _key(key) or len(lines) < 2 or lines.pop():
        return None
    header = json.loads(lines[0])
    if len(lines) != len(header["roots"]) + 1:
        return None
    lexicon = Lexicon([])
    lexicon.vocabulary = Vocabulary.from_state(*header["vocabulary"])
    lexicon.written_apart = set(header["written_apart"])
    lexicon.of_objects = set(map(frozenset, header["of_objects"]))
    substitutes = {tuple(pair): surprisal for pair, surprisal in header["scorer"]["substitutes"]}
    lexicon.scorer = MatchScorer(**header["scorer"] | {"substitutes": substitutes})
    unread = dict(zip(map(hash, header["roots"]), lines[1:], strict=True))
    lexicon.vocabulary.attach(_LazyCodeIndex(lexicon, unread, set(header["names"])))
    return lexicon


class _LazyCodeIndex(CodeIndex):
    """A `CodeIndex` that parses a code's line when a word with that code is first met."""

    def __init__(self, lexicon: Lexicon, lines: dict[int, bytes], names: set[str]) -> None:
        super().__init__(names=names)
        self._lexicon, self._lines, self._lock = lexicon, lines, Lock()

    def lookup(self, code: int, root: str) -> CodeFacts:
        with self._lock:
            if line := self._lines.get(code):
                self._read(code, *json.loads(line))
                del self._lines[code]
        return super().lookup(code, root)

    def _read(
        self, code: int, cooccurring: list[str], lengths: dict[str, list[int]], stored: list[Any]
    ) -> None:
        """Add one line's contents to the index and the lexicon."""
        if cooccurring:
            self.cooccurring[code] = set(map(hash, cooccurring))
        if lengths:
            self.lengths[code] = {hash(second): set(own) for second, own in lengths.items()}
        for is_bag, roots, fields in stored:
            codes, variants = tuple(map(hash, roots)), list(map(NameVariant._make, fields))
            if is_bag:
                self._lexicon.bags[sum(codes)] = variants
            else:
                self._lexicon.sequences[codes] = variants
