"""Words that an ontology's own synonyms use in each other's place, such as "renal" and "kidney"."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

LEAST_SUPPORT = 2  # concepts that have two names differing in just the two words
SUPPORT_PER_CLASH = 2  # a clash: names that differ in just the two words belong to different concepts
LEAST_SHARE = 0.03  # of the names that have the rarer word
LARGEST_GROUP = 24
OPTIONAL_SUPPORT, OPTIONAL_SHARE = 8, 0.12  # the same for two names of which one just lacks the word
_MOST_WORDINGS = 12  # a concept with more names of one pattern lists kinds, not wordings


@dataclass(frozen=True, slots=True)
class Equivalence:
    """`heads` only gathers candidates: chains of near-synonyms drift, so `partners` has the last word."""

    partners: dict[str, set[str]]  # lemma -> the roots that it was seen to replace
    heads: dict[str, str]  # root -> one root for all that are linked to it
    optional: set[str]  # lemmas that synonyms freely leave out


def learn(concepts: Iterable[set[tuple[str, ...]]], roots: Mapping[str, str]) -> Equivalence:
    """From each concept's names as tuples of lemmas, and each lemma's root.

    >>> concepts = [{("renal", noun), ("kidney", noun)} for noun in ("cyst", "pain", "stone")]
    >>> learn(concepts, {word: word for word in ("renal", "kidney", "cyst", "pain", "stone")}).partners
    {'kidney': {'renal'}, 'renal': {'kidney'}}
    """
    codes = {lemma: hash(root) for lemma, root in roots.items()}
    support: Counter[tuple[str, str]] = Counter()
    lemmas: defaultdict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    omitted: Counter[str] = Counter()
    owners: dict[int, int] = {}  # bag of roots -> concept
    bags: defaultdict[int, list[int]] = defaultdict(list)  # by the code of each of their words
    for concept, names in enumerate(concepts):
        rivals = defaultdict(list)  # the rest of a name -> the words that complete it
        for name in names:
            bag = sum(map(codes.__getitem__, name))
            owners[bag] = concept
            for lemma in name:
                bags[codes[lemma]].append(bag)
                rivals[bag - codes[lemma]].append(lemma)
        if len(names) == 1:
            continue
        omitted.update({a for name in names for a in rivals.get(sum(map(codes.__getitem__, name)), ())})
        seen = set()
        for words in rivals.values():
            if 1 < len(words) < _MOST_WORDINGS:
                for a, b in combinations(sorted(words, key=roots.__getitem__), 2):
                    if roots[a] != roots[b]:
                        seen.add((roots[a], roots[b]))
                        lemmas[roots[a], roots[b]].add((a, b))
        support.update(seen)

    def holds(count: int, share: float, rare: int, other: int) -> bool:
        if count < share * len(bags[rare]):
            return False
        swapped = ((owners[bag], owners.get(bag - rare + other)) for bag in bags[rare])
        clashes = {frozenset(both) for both in swapped if both[1] not in (None, both[0])}
        return len(clashes) * SUPPORT_PER_CLASH <= count

    attested = sorted((-count, pair) for pair, count in support.items() if count >= LEAST_SUPPORT)
    pairs = [pair for _, pair in attested if holds(support[pair], LEAST_SHARE, *sorted(map(hash, pair), key=lambda code: len(bags[code])))]
    optional = {lemma for lemma, count in omitted.items() if count >= OPTIONAL_SUPPORT and holds(count, OPTIONAL_SHARE, codes[lemma], 0)}
    partners = defaultdict(set)
    for pair in pairs:
        for a, b in sorted(lemmas[pair]):
            partners[a].add(roots[b])
            partners[b].add(roots[a])
    return Equivalence(dict(partners), _heads(pairs), optional)


def _heads(pairs: list[tuple[str, str]]) -> dict[str, str]:
    groups: dict[str, list[str]] = {}
    for a, b in pairs:
        left, right = groups.setdefault(a, [a]), groups.setdefault(b, [b])
        if left is not right and len(left) + len(right) <= LARGEST_GROUP:
            left += right
            groups.update(dict.fromkeys(right, left))
    return {root: group[0] for root, group in groups.items()}
