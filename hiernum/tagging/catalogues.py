"""Splitting a catalogue's categories, such as "Yoga & Pilates Mats", into the items that texts name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hiernum.text import english

Name = tuple[str, str, str, int]  # text, language, kind and the concept's row

# The share of labels that must be lists. Below it, "&" is part of a name, as in "Procter & Gamble".
_LEAST_SHARE = 0.05
_LONGEST = 200
_BETWEEN_ITEMS = re.compile(r",? & |, ")


def listed_items(names: Sequence[Name]) -> list[Name]:
    """Return the items of a catalogue's labels as loose synonyms, or [] if the ontology is no catalogue.

    An item that several labels have is left out.
    """
    labels = [name for name in names if name[2] == "label"]
    lists = [name for name in labels if " & " in name[0] and len(name[0]) <= _LONGEST]
    if sum(_is_plural(name[0].split()[-1]) for name in lists) < _LEAST_SHARE * len(labels):
        return []
    owners: defaultdict[str, set[Name]] = defaultdict(set)
    for text, language, _, row in lists:
        for item in items(text):
            owners[item.casefold()].add((item, language, "loose", row))
    return [name for own in owners.values() if len(own) == 1 for name in own]


def items(label: str) -> Iterator[str]:
    """Yield each item of a label, completed with the words that it shares with the others.

    Where it is unclear how many words are shared, each reading is yielded.

    >>> list(items("Skillets & Frying Pans")), list(items("Tent Poles & Stakes"))
    (['Skillets', 'Frying Pans'], ['Tent Poles', 'Tent Stakes'])
    >>> list(items("Baby & Toddler Car Seats"))
    ['Baby Car Seats', 'Baby Seats', 'Toddler Car Seats']
    """
    parts = [words for part in _BETWEEN_ITEMS.split(label) if (words := part.split())]
    for place, words in enumerate(parts):
        earlier = next((other for other in reversed(parts[:place]) if other[1:]), None)
        later = next((other for other in parts[place + 1 :] if other[1:]), None)
        if later and not _is_plural(words[-1]):
            yield from (" ".join(words + later[start:]) for start in range(1, len(later)))
        elif earlier and not words[1:]:
            yield " ".join(earlier[:-1] + words)
        else:
            yield " ".join(words)


def _is_plural(word: str) -> bool:
    return word[-1] in "sS" and bool(english.singulars(word.lower()))
