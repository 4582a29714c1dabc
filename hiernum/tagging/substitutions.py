"""Learning from an ontology's synonyms which words stand for each other, and which can be left out.

"Renal cyst" and "kidney cyst" name one concept, which supports substituting "renal" for "kidney". Two names
that differ in the same way but belong to different concepts are a clash, which counts against it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations, product
from math import log2

from hiernum.text.english import ABNORMALITY_WORDS, BROAD_ABNORMALITY_WORDS, NAMING_NOUNS, SAME_SENSE, root
from hiernum.text.qualifiers import ADJECTIVES_OF

MIN_SUPPORT = 2  # concepts that have two names differing in just the two words
OPTIONAL_SUPPORT = 8  # concepts that have two names of which one just lacks the word
SUPPORT_PER_CLASH = 2  # supporting concepts that it takes to outweigh one clash
MAX_SURPRISAL = 5  # of one change
MAX_REVERSE_SURPRISAL = 9.5  # of the change back: a very common word meets many others by chance
MAX_OPTIONAL_SURPRISAL = 3
BUILT_IN_SURPRISAL = 2
LARGEST_GROUP = 24
_MAX_COMPLETIONS = 12  # a concept with more names of one pattern lists kinds, not wordings


@dataclass(frozen=True, slots=True)
class Substitutions:
    """The learnt changes, each with its surprisal in bits.

    A change has a surprisal of n if synonyms make it for one in 2**n of the concepts that use the word.
    `canonical` only gathers candidates: chains of near-synonyms drift in meaning, so `substitutes` decides.
    """

    substitutes: dict[
        tuple[str, str], float
    ]  # a text's lemma and the root that it can stand for -> surprisal
    canonical: dict[str, str]  # root -> one root for all that are linked to it
    optional: dict[str, float]  # lemma -> the surprisal of leaving it out


def learn(concepts: Iterable[set[tuple[str, ...]]], roots: Mapping[str, str]) -> Substitutions:
    """Learn the substitutions and the optional words.

    `concepts` holds each concept's names of several words, as tuples of lemmas. `roots` maps lemmas to roots.

    >>> concepts = [{("renal", noun), ("kidney", noun)} for noun in ("cyst", "pain", "stone")]
    >>> roots = {word: word for word in ("renal", "kidney", "cyst", "pain", "stone")}
    >>> learn(concepts, roots).substitutes["renal", "kidney"]
    0.0
    """
    codes = {lemma: hash(root) for lemma, root in roots.items()}
    support: Counter[tuple[str, str]] = Counter()
    lemmas: defaultdict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    omitted: list[str] = []
    plain_heads: Counter[str] = Counter()
    owners: dict[int, int] = {}  # bag of roots -> concept
    bags: defaultdict[int, list[int]] = defaultdict(list)  # by the code of each of their words
    for concept, names in enumerate(concepts):
        completions = defaultdict(list)  # the rest of a name -> the words that complete it
        own = [sum(map(codes.__getitem__, name)) for name in names]
        for bag, name in zip(own, names, strict=True):
            owners[bag] = concept
            for lemma in name:
                bags[code := codes[lemma]].append(bag)
                completions[bag - code].append(lemma)
        if len(names) == 1:
            continue
        omitted += {lemma for bag in own for lemma in completions.get(bag, ())}
        if gerunds := [name for name in names if name[-1].endswith("ing")]:
            plain_heads.update({a[-1] for a, b in product(names, gerunds) if _is_stem(a, b, roots)})
        seen = set()
        for words in [words for words in completions.values() if 1 < len(words) < _MAX_COMPLETIONS]:
            for a, b in combinations(sorted(words, key=roots.__getitem__), 2):
                if roots[a] != roots[b]:
                    seen.add(pair := (roots[a], roots[b]))
                    lemmas[pair].add((a, b))
        if seen:
            support.update(seen)

    @cache
    def uses(code: int) -> int:
        """Count the concepts whose names have a word with this code."""
        return len(set(map(owners.__getitem__, bags[code])))

    def surprisal(count: int, code: int) -> float:
        return log2(max(uses(code) / count, 1))

    def clashes(count: int, code: int, other: int) -> bool:
        """Return whether replacing `code` by `other` (0 to drop it) confuses too many concepts."""
        swapped = ((owners[bag], owners.get(bag - code + other)) for bag in bags[code])
        return (
            len({frozenset(two) for two in swapped if two[1] not in (None, two[0])}) * SUPPORT_PER_CLASH
            > count
        )

    substitutes, pairs = {}, []
    for count, pair in sorted((-count, pair) for pair, count in support.items() if count >= MIN_SUPPORT):
        rare, common = sorted(map(hash, pair), key=uses)
        is_chance = (
            surprisal(-count, rare) > MAX_SURPRISAL or surprisal(-count, common) > MAX_REVERSE_SURPRISAL
        )
        if (
            not is_chance
            and NAMING_NOUNS.isdisjoint(chain(*lemmas[pair]))
            and not clashes(-count, rare, common)
        ):
            pairs.append(pair)
            for a, b in sorted(lemmas[pair]):
                substitutes[a, roots[b]] = surprisal(-count, codes[a])
                substitutes[b, roots[a]] = surprisal(-count, codes[b])
    for narrow, broad in product(ABNORMALITY_WORDS, BROAD_ABNORMALITY_WORDS):
        pairs.insert(0, (root(narrow)[0], root(broad)[0]))
        substitutes.setdefault((narrow, root(broad)[0]), BUILT_IN_SURPRISAL)
    substitutes |= {(head, roots[head]): 0 for head, count in plain_heads.items() if count >= MIN_SUPPORT}
    latin = [(noun, adjectives[0]) for noun, adjectives in ADJECTIVES_OF.items()]
    for a, b in [*SAME_SENSE.items(), *latin]:
        two = root(a)[0], root(b)[0]
        rare, common = sorted(map(hash, two), key=uses)
        if uses(common) and (a in SAME_SENSE or not clashes(MIN_SUPPORT, rare, common)):
            pairs.insert(0, two)
            for key in [(a, two[1])] if a in SAME_SENSE else [(a, two[1]), (b, two[0])]:
                substitutes[key] = min(substitutes.get(key, BUILT_IN_SURPRISAL), BUILT_IN_SURPRISAL)
    optional = {
        lemma: surprisal(count, codes[lemma])
        for lemma, count in Counter(omitted).items()
        if count >= OPTIONAL_SUPPORT
        and surprisal(count, codes[lemma]) <= MAX_OPTIONAL_SURPRISAL
        and not clashes(count, codes[lemma], 0)
    }
    return Substitutions(substitutes, _canonical_roots(pairs), optional)


def _is_stem(a: tuple[str, ...], b: tuple[str, ...], roots: Mapping[str, str]) -> bool:
    """Return whether two names differ only in the last word's ending: "skin scar", "skin scarring"."""
    return a != b and a[:-1] == b[:-1] and roots[a[-1]] == roots[b[-1]]


def _canonical_roots(pairs: list[tuple[str, str]]) -> dict[str, str]:
    """Merge linked roots into groups of at most `LARGEST_GROUP`, and map each root to its group's first."""
    groups: dict[str, list[str]] = {}
    for a, b in pairs:
        left, right = groups.setdefault(a, [a]), groups.setdefault(b, [b])
        if left is not right and len(left) + len(right) <= LARGEST_GROUP:
            left += right
            groups.update(dict.fromkeys(right, left))
    return {root: group[0] for root, group in groups.items()}
