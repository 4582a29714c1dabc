"""Finding names that differ by typos, by the symmetric deletion method."""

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


def misspelt_names(wanted: Collection[str], names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Do as `near_names` does, but allow a typo in every word, short ones too. Every pair is compared.

    >>> list(misspelt_names(["shp", "cta", "car", "moter vehical"], ["ship", "cat", "motor vehicle"]))
    [('shp', 'ship'), ('cta', 'cat'), ('moter vehical', 'motor vehicle')]
    """
    typed = [(name, _WORD.findall(name)) for name in wanted if len(name) <= _LONGEST_NAME]
    for name in names:
        words = _WORD.findall(name)
        for other, own in typed:
            if own and other != name and len(own) == len(words) and all(map(_is_near, own, words)):
                yield other, name


def _is_near(first: str, second: str) -> bool:
    """Tell whether two words are equal or one typo apart. In three letters, only their order may differ."""
    longest = max(len(first), len(second))
    if first == second or abs(len(first) - len(second)) > 1 or longest < 3 or not (first + second).isalpha():
        return first == second
    if longest == 3:
        return sorted(first) == sorted(second)
    return len(set(first) ^ set(second)) <= 2 and not _deletions(first).isdisjoint(_deletions(second))


def _deletions(word: str) -> set[str]:
    return {word[:i] + word[i + 1 :] for i in range(len(word) + 1)}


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
