"""The index of an ontology's names, in which a run of words looks up the names that it could be."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from hiernum.tagging import substitutions
from hiernum.tagging.match import DERIVED, NOT_EXACT_SYNONYM, MatchScorer, NameMatch, is_modifier
from hiernum.tagging.variants import LABEL, PARTIAL, SYNONYM, NameVariant, name_variants
from hiernum.tagging.vocabulary import CACHE_SIZE, CodeIndex, Vocabulary, Word
from hiernum.text.folding import fold_token
from hiernum.text.languages import FUNCTION_WORDS
from hiernum.text.syllables import has_syllables

LARGEST_BAG = 8  # longer names match only in their own order
_LONGEST_CACHED = 200
# The roles of a name that may be reordered: content words joined by links, conjunctions or commas.
_MOVABLE = re.compile(r"w(?:(?:ld*|[,&]d?)?w)+")


class Lexicon:
    """The variants of all names, indexed by their words' codes. The module `match` has a worked example.

    `bags` holds the names whose words may be reordered, keyed by the sum of their codes. `sequences` holds
    the others, keyed by the tuple of their codes. Some names are in both.
    """

    def __init__(self, names: Iterable[tuple[str, str, str, int]]) -> None:
        """Index `names`, each of which is (text, language, kind, the concept's row)."""
        listed, self.written_apart = name_variants(names)
        tokens: defaultdict[str, list[str]] = defaultdict(list)
        for variant in listed:
            tokens[variant.language] += variant.tokens
        self.vocabulary = Vocabulary(
            {language: set(map(fold_token, set(tokens[language]))) for language in tokens}
        )
        self.bags: dict[int, list[NameVariant]] = {}
        self.sequences: dict[tuple[int, ...], list[NameVariant]] = {}
        # The lemmas of phrases that follow "of" in a name. Such a phrase has a sense of its own, and matches
        # no other name by rewording: "small intestine" is not "intestinal hypoplasia".
        self.of_objects: set[frozenset[str]] = set()
        substitutes = self._index(listed, Counter(chain.from_iterable(tokens.values())))
        labels = [variant.text for variant in listed if variant.kind == LABEL and variant.text[5:]]
        self.scorer = MatchScorer(
            substitutes,
            has_english=bool(tokens.keys() & {"", "en"}),
            all_capitals=sum(map(str.isupper, labels)) > len(labels) / 2,
            capitalised=sum(label[0].isupper() for label in labels) > len(labels) * 0.8,
        )
        self._matches: dict[tuple[str, ...], Sequence[NameMatch]] = {}

    def match(self, text: str, tokens: Sequence[str]) -> Sequence[NameMatch]:
        """Return a phrase's matches with names, best first. `tokens` are those of `text`."""
        key = text, *tokens  # Speed trick: phrases recur, so their matches are cached.
        if (known := self._matches.get(key)) is not None:
            return known
        words = self.words(tokens)
        candidates = chain(
            self.sequences.get(tuple([word.code for word in words]), ()),
            self.bags.get(sum([word.bag_code for word in words]), ()) if len(words) > 1 else (),
        )
        compare = self.scorer.compare
        matches = sorted(
            [m for e in candidates if (m := compare(text, tokens, words, e, self.words(e.tokens)))]
        )
        if matches and frozenset([word.lemma for word in words if word.bag_code]) in self.of_objects:
            matches = [match for match in matches if match.cost < DERIVED]
        if matches[1:]:
            matches[0] = _with_senses(matches[0], matches)
        if len(self._matches) >= CACHE_SIZE:
            self._matches.clear()
        if len(text) <= _LONGEST_CACHED:
            self._matches[key] = matches
        return matches

    def words(self, tokens: Iterable[str]) -> list[Word]:
        return list(map(self.vocabulary.__getitem__, tokens))

    def _index(self, listed: list[NameVariant], counts: Counter[str]) -> dict[tuple[str, str], float]:
        """Fill `bags`, `sequences` and `of_objects`, and return the substitutes that the synonyms teach.

        `counts` says how often each token occurs in the variants.
        """
        words = {token: self.vocabulary[token] for token in counts}
        role_of = {token: word.role for token, word in words.items()}
        lemmas = {token: word.lemma for token, word in words.items() if word.role in "w&"}
        # The last word of "hepatitis A" is a filler when it is typed in lower case.
        letters = {token for token, word in words.items() if word.role == "w" and word.form in FUNCTION_WORDS}

        @cache
        def can_reorder(roles: str) -> bool:
            return roles.count("w") + roles.count("&") <= LARGEST_BAG and bool(_MOVABLE.fullmatch(roles))

        movable, fixed, synonyms = [], [], defaultdict(set)
        for variant in listed:
            roles = "".join(map(role_of.__getitem__, variant.tokens))
            if "l" in roles and (lead := roles.rstrip("w")).endswith(("l", "ld")):
                of_object = [lemmas[token] for token in variant.tokens[len(lead) :]]
                self.of_objects.update(frozenset(of_object[i:]) for i in range(len(of_object) - 1))
            is_movable = can_reorder(roles) and not has_syllables(variant.text)
            if is_movable:
                movable.append(variant)
                if not variant.cost and variant.kind <= SYNONYM:
                    synonyms[variant.row, variant.language].add(
                        tuple(filter(None, map(lemmas.get, variant.tokens)))
                    )
            if "," in roles or not is_movable or not letters.isdisjoint(variant.tokens):
                fixed.append(variant)
        learnt = substitutions.learn(synonyms.values(), {word.lemma: word.root for word in words.values()})
        self.vocabulary.merge_roots(learnt.canonical)

        codes = {token: self.vocabulary[token].code for token in words}
        uses: Counter[str] = Counter()
        for token, count in counts.items():
            uses[words[token].root] += count
        commonness = {token: uses[word.root] for token, word in words.items()}
        optional = {
            token: learnt.optional[lemma]
            for token, lemma in lemmas.items()
            if lemma in learnt.optional and not is_modifier(words[token])
        }
        movable += [
            shorter
            for variant in movable
            if not optional.keys().isdisjoint(variant.tokens)
            for shorter in _shortened(variant, optional, commonness)
            if can_reorder("".join(map(role_of.__getitem__, shorter.tokens)))
        ]
        index = CodeIndex()
        self._add_bags(movable, {token: codes[token] for token in lemmas}, index)
        self._add_sequences(fixed, codes, index)
        self.vocabulary.attach(index)
        return learnt.substitutes

    def _add_bags(self, movable: list[NameVariant], bag_codes: dict[str, int], index: CodeIndex) -> None:
        """Index variants by the sum of their codes, and record which codes occur together."""
        for variant in movable:
            bag = list(filter(None, map(bag_codes.get, variant.tokens)))
            if (total := sum(bag)) in self.bags:
                self.bags[total].append(variant)
                continue
            self.bags[total] = [variant]
            for bag_code in bag:
                index.cooccurring[bag_code].update(bag)

    def _add_sequences(self, fixed: list[NameVariant], codes: dict[str, int], index: CodeIndex) -> None:
        """Index variants by their codes in order, and record how each sequence starts."""
        for variant in fixed:
            sequence = tuple(map(codes.__getitem__, variant.tokens))
            self.sequences.setdefault(sequence, []).append(variant)
            if len(sequence) == 1:
                index.names.add(self.vocabulary[variant.tokens[0]].root)
            else:
                index.lengths[sequence[0]].setdefault(sequence[1], set()).add(len(sequence))


def _with_senses(best: NameMatch, matches: list[NameMatch]) -> NameMatch:
    """Record in the best match the concepts that context may choose among, best first."""
    kinds: dict[int, int] = {}
    for match in matches:
        if (
            match.cost <= best.cost + NOT_EXACT_SYNONYM
            and (match.foreign, match.conditions) == (best.foreign, best.conditions)
            and (match.case_distance != 1 or best.case_distance == 1)  # "Turkey" is not "turkey"
        ):
            kinds.setdefault(match.row, match.kind)
    return best._replace(senses=tuple(kinds), sense_kinds=tuple(kinds.values())) if len(kinds) > 1 else best


def _shortened(
    variant: NameVariant, optional: dict[str, float], commonness: dict[str, int]
) -> Iterator[NameVariant]:
    """Yield the variant without each optional word, and without all of them.

    Its rarest word tells it apart from other names, and always stays.
    """
    rarest = min(variant.tokens, key=commonness.__getitem__)
    present = [token for token in variant.tokens if token in optional and token != rarest]
    for dropped in [[token] for token in present] + [present] * (len(present) > 1):
        surprisal = variant.surprisal + sum(1 + optional[token] for token in dropped)
        kept = [token for token in variant.tokens if token not in dropped]
        yield NameVariant(
            kept, *variant[1:5], variant.cost + PARTIAL, surprisal, variant.tokens[-1] in dropped
        )
