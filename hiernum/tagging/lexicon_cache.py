"""A lexicon written out, so that a process reads only the names of the words that it meets.

The first line is a key, and the second what holds for all words. Each further line belongs to a head, the
root that a code is the hash of, since hashes differ from process to process.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import Stemmer

from hiernum.tagging.lexicon import Lexicon
from hiernum.tagging.match import Judge
from hiernum.tagging.variants import Entry
from hiernum.tagging.vocabulary import Index, Vocabulary


@cache
def _rules() -> str:
    """Differs whenever the code that makes a lexicon does."""
    source = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(source + Stemmer.version().encode()).hexdigest()


def _key(key: str) -> bytes:
    return json.dumps([_rules(), key]).encode()


def write(lexicon: Lexicon, key: str) -> bytes:
    """`key` stands for the names that it was made from."""
    vocabulary, index = lexicon.vocabulary, lexicon.vocabulary.index
    listed = [entries[0] for entries in (*lexicon.bags.values(), *lexicon.sequences.values())]
    words = lexicon.words({token for entry in listed for token in entry.tokens})
    heads = {word.code: vocabulary.head(word.root) for word in words}
    filed: defaultdict[int, list[Any]] = defaultdict(list)

    def file(is_bag: bool, codes: Iterable[int], entries: list[Entry]) -> None:
        # A text that has a name has all of its words, so the rarest can keep it.
        rarest = min(
            codes, key=lambda code: (len(index.company.get(code, ())), len(heads[code]) < 4, heads[code])
        )
        filed[rarest].append([is_bag, [heads[code] for code in codes], entries])

    for entries in lexicon.bags.values():
        file(True, [word.code for word in lexicon.words(entries[0].tokens) if word.role in "w&"], entries)
    for sequence, entries in lexicon.sequences.items():
        file(False, sequence, entries)
    codes = sorted(heads, key=heads.__getitem__)
    general = {
        "heads": [heads[code] for code in codes],
        "vocabulary": vocabulary.learnt(),
        "names": sorted(index.names),
        "written_apart": sorted(lexicon.written_apart),
        "things": sorted(map(sorted, lexicon.things)),
        "judge": asdict(lexicon.judge) | {"partners": sorted(lexicon.judge.partners.items())},
    }
    lines = (
        [
            sorted(heads[other] for other in index.company.get(code, ())),
            {heads[second]: sorted(lengths) for second, lengths in index.lengths.get(code, {}).items()},
            filed[code],
        ]
        for code in codes
    )
    compact = json.JSONEncoder(separators=(",", ":")).encode
    return b"\n".join([_key(key), *(compact(line).encode() for line in (general, *lines)), b""])


def read(data: bytes, key: str) -> Lexicon | None:
    """None if it was made from other names or by other code, or is cut short."""
    first, *lines = data.split(b"\n")
    if first != _key(key) or len(lines) < 2 or lines.pop():
        return None
    general = json.loads(lines[0])
    if len(lines) != len(general["heads"]) + 1:
        return None
    lexicon = Lexicon([])
    lexicon.vocabulary = Vocabulary.from_learnt(*general["vocabulary"])
    lexicon.written_apart, lexicon.things = (
        set(general["written_apart"]),
        set(map(frozenset, general["things"])),
    )
    partners = {tuple(pair): doubt for pair, doubt in general["judge"]["partners"]}
    lexicon.judge = Judge(**general["judge"] | {"partners": partners})
    unread = dict(zip(map(hash, general["heads"]), lines[1:], strict=True))
    lexicon.vocabulary.connect(_Unread(lexicon, unread, set(general["names"])))
    return lexicon


class _Unread(Index):
    """Reads a code's line when a word with that code is first met."""

    def __init__(self, lexicon: Lexicon, lines: dict[int, bytes], names: set[str]) -> None:
        super().__init__(names=names)
        self._lexicon, self._lines, self._lock = lexicon, lines, Lock()

    def of(self, code: int, root: str) -> Any:
        with self._lock:
            if line := self._lines.get(code):
                self._read(code, *json.loads(line))
                del self._lines[code]
        return super().of(code, root)

    def _read(self, code: int, company: list[str], lengths: dict[str, list[int]], filed: list[Any]) -> None:
        if company:
            self.company[code] = set(map(hash, company))
        if lengths:
            self.lengths[code] = {hash(second): set(own) for second, own in lengths.items()}
        for is_bag, heads, entries in filed:
            codes, made = tuple(map(hash, heads)), list(map(Entry._make, entries))
            if is_bag:
                self._lexicon.bags[sum(codes)] = made
            else:
                self._lexicon.sequences[codes] = made
