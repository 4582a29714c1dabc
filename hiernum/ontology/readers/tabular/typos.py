"""Finding names that are one typo apart, by the symmetric deletion method."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

_WORD = re.compile(r"\d+|[^\W\d_]+")
_SHORTEST_WORD, _LONGEST_NAME = 4, 200


def near_names(wanted: Collection[str], names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each wanted name with each other name that it may be a mistyping of. Both are in lower case.

    The two differ in spaces and punctuation alone, or by a letter that is added, lost, changed or moved in
    a word of four letters or more. So `vitamin a` is not near `vitamin b`, nor `type 1` near `type 2`.

    >>> list(near_names(["brake falt", "cwe74", "type 1"], ["brake fault", "cwe-74", "type 2"]))
    [('brake falt', 'brake fault'), ('cwe74', 'cwe-74')]
    """
    index: defaultdict[str, set[str]] = defaultdict(set)
    for name in wanted:
        for key in _keys(name):
            index[key].add(name)
    # Speed trick: one typo leaves one end of a name as it was, which rules most names out at once.
    starts, ends = {name[:2] for name in wanted}, {name[-2:] for name in wanted}
    for name in names:
        if name[:2] in starts or name[-2:] in ends:
            found = {other for key in _keys(name) for other in index.get(key, ())}
            yield from ((other, name) for other in sorted(found - {name}))


def _keys(name: str) -> Iterator[str]:
    """Yield the name's letters and digits, whole and without each letter of its longer words."""
    words = _WORD.findall(name) if len(name) <= _LONGEST_NAME else []
    words = [f"<{word}>" if word.isdigit() else word for word in words]
    whole, start = "".join(words), 0
    if whole:
        yield whole
    for word in words:
        if len(word) > _SHORTEST_WORD and word.isalpha():
            yield from (whole[:i] + whole[i + 1 :] for i in range(start, start + len(word)))
        start += len(word)
