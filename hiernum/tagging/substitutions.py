"""What an ontology's own synonyms show: "renal" stands for "kidney", and "morphology" can be left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations, product
from math import log2

from hiernum.text.english import ANY_FAULT, FAULTS, root

LEAST_SUPPORT = 2  # concepts that have two names differing in just the two words
OPTIONAL_SUPPORT = 8  # concepts that have two names of which one just lacks the word
SUPPORT_PER_CLASH = 2  # a clash: two such names belong to different concepts
MOST_DOUBT = 5  # of one change
CHANCE_DOUBT = 9.5  # of the change back: a very common word meets many others by chance
OPTIONAL_DOUBT = 3
BROADER_DOUBT = 2
LARGEST_GROUP = 24
_MOST_WORDINGS = 12  # a concept with more names of one pattern lists kinds, not wordings


@dataclass(frozen=True, slots=True)
class Equivalence:
    """A change has a doubt of n if synonyms make it for one in 2**n of the concepts that use the word.

    `heads` only gathers candidates: chains of near-synonyms drift, so `partners` has the last word.
    """

    partners: dict[tuple[str, str], float]  # a text's lemma and the root that it can stand for -> doubt
    heads: dict[str, str]  # root -> one root for all that are linked to it
    optional: dict[str, float]  # lemma -> the doubt of leaving it out


def learn(concepts: Iterable[set[tuple[str, ...]]], roots: Mapping[str, str]) -> Equivalence:
    """From each concept's names of several words as tuples of lemmas, and each lemma's root.

    >>> concepts = [{("renal", noun), ("kidney", noun)} for noun in ("cyst", "pain", "stone")]
    >>> roots = {word: word for word in ("renal", "kidney", "cyst", "pain", "stone")}
    >>> learn(concepts, roots).partners["renal", "kidney"]
    0.0
    """
    codes = {lemma: hash(root) for lemma, root in roots.items()}
    support: Counter[tuple[str, str]] = Counter()
    lemmas: defaultdict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    omitted: list[str] = []
    owners: dict[int, int] = {}  # bag of roots -> concept
    bags: defaultdict[int, list[int]] = defaultdict(list)  # by the code of each of their words
    for concept, names in enumerate(concepts):
        rivals = defaultdict(list)  # the rest of a name -> the words that complete it
        own = [sum(map(codes.__getitem__, name)) for name in names]
        for bag, name in zip(own, names, strict=True):
            owners[bag] = concept
            for lemma in name:
                bags[code := codes[lemma]].append(bag)
                rivals[bag - code].append(lemma)
        if len(names) == 1:
            continue
        omitted += {lemma for bag in own for lemma in rivals.get(bag, ())}
        seen = set()
        for words in [words for words in rivals.values() if 1 < len(words) < _MOST_WORDINGS]:
            for a, b in combinations(sorted(words, key=roots.__getitem__), 2):
                if roots[a] != roots[b]:
                    seen.add(pair := (roots[a], roots[b]))
                    lemmas[pair].add((a, b))
        if seen:
            support.update(seen)

    @cache
    def uses(code: int) -> int:
        return len(set(map(owners.__getitem__, bags[code])))

    def doubt(count: int, code: int) -> float:
        return log2(max(uses(code) / count, 1))

    def clashes(count: int, code: int, other: int) -> bool:
        swapped = ((owners[bag], owners.get(bag - code + other)) for bag in bags[code])
        return (
            len({frozenset(two) for two in swapped if two[1] not in (None, two[0])}) * SUPPORT_PER_CLASH
            > count
        )

    partners, pairs = {}, []
    for count, pair in sorted((-count, pair) for pair, count in support.items() if count >= LEAST_SUPPORT):
        rare, common = sorted(map(hash, pair), key=uses)
        is_chance = doubt(-count, rare) > MOST_DOUBT or doubt(-count, common) > CHANCE_DOUBT
        if not is_chance and not clashes(-count, rare, common):
            pairs.append(pair)
            for a, b in sorted(lemmas[pair]):
                partners[a, roots[b]] = doubt(-count, codes[a])
                partners[b, roots[a]] = doubt(-count, codes[b])
    for narrow, broad in product(FAULTS, ANY_FAULT):
        pairs.insert(0, (root(narrow)[0], root(broad)[0]))
        partners.setdefault((narrow, root(broad)[0]), BROADER_DOUBT)
    optional = {
        lemma: doubt(count, codes[lemma])
        for lemma, count in Counter(omitted).items()
        if count >= OPTIONAL_SUPPORT
        and doubt(count, codes[lemma]) <= OPTIONAL_DOUBT
        and not clashes(count, codes[lemma], 0)
    }
    return Equivalence(partners, _heads(pairs), optional)


def _heads(pairs: list[tuple[str, str]]) -> dict[str, str]:
    groups: dict[str, list[str]] = {}
    for a, b in pairs:
        left, right = groups.setdefault(a, [a]), groups.setdefault(b, [b])
        if left is not right and len(left) + len(right) <= LARGEST_GROUP:
            left += right
            groups.update(dict.fromkeys(right, left))
    return {root: group[0] for root, group in groups.items()}
