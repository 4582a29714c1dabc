"""Words that an ontology's own synonyms use in each other's place, such as "renal" and "kidney"."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

LEAST_SUPPORT = 2  # concepts that have two names differing in just the two words
SUPPORT_PER_CLASH = 3  # a clash: names that differ in just the two words belong to different concepts
LEAST_SHARE = 0.1  # of the concepts whose names have the rarer word


def learn(concepts: Iterable[set[tuple[str, ...]]]) -> dict[str, str]:
    """Root -> the root that stands for its group, from each concept's names as sorted tuples of roots.

    Every member of a group is attested beside its head, so no chain of near-synonyms drifts.

    >>> learn([{("cyst", "renal"), ("cyst", "kidney")}, {("pain", "renal"), ("kidney", "pain")}])
    {'renal': 'kidney'}
    """
    support: Counter[tuple[str, str]] = Counter()
    owners: dict[int, int] = {}
    uses: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for concept, names in enumerate(concepts):
        fillers = defaultdict(list)
        for name in names:
            bag = sum(map(hash, name))
            owners[bag] = concept
            for root in name:
                rest = bag - hash(root)
                uses[root].append((rest, concept))
                fillers[rest].append(root)
        if len(names) > 1:
            # A concept with very many names of one pattern lists kinds, not wordings.
            support.update(
                {
                    p
                    for roots in fillers.values()
                    if 1 < len(roots) < 12
                    for p in combinations(sorted(roots), 2)
                }
            )

    def clashes(a: str, b: str) -> int:
        rare, other = (a, hash(b)) if len(uses[a]) < len(uses[b]) else (b, hash(a))
        return len({concept for rest, concept in uses[rare] if owners.get(rest + other, concept) != concept})

    def agree(a: str, b: str) -> bool:
        return clashes(a, b) * SUPPORT_PER_CLASH <= support[min(a, b), max(a, b)]

    attested = sorted((-count, pair) for pair, count in support.items() if count >= LEAST_SUPPORT)
    spread = {
        root: len({concept for _, concept in uses[root]}) for root in {r for _, p in attested for r in p}
    }
    groups: dict[str, list[str]] = {}
    for count, pair in attested:
        head, rare = sorted(pair, key=lambda root: -spread[root])
        if -count < LEAST_SHARE * spread[rare]:
            continue
        left, right = groups.get(head, [head]), groups.get(rare, [rare])
        if left[0] != head and right[0] == rare:
            left, right = right, left
        if left[0] in pair and len(right) == 1 and all(agree(member, right[0]) for member in left):
            left += right
            groups[left[0]] = groups[right[0]] = left
    return {root: group[0] for root, group in groups.items() if root != group[0]}
