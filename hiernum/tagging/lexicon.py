"""The names of an ontology, indexed so that a run of words finds those it could be."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from hiernum.tagging import substitutions
from hiernum.tagging.match import DERIVED, Judge, Match, modifies
from hiernum.tagging.variants import LABEL, PARTIAL, SYNONYM, Entry, entries
from hiernum.tagging.vocabulary import CACHE_SIZE, Index, Vocabulary, Word
from hiernum.text.folding import fold_token
from hiernum.text.languages import FUNCTION_WORDS

LARGEST_BAG = 8  # longer names match only in their own order
_LONGEST_CACHED = 200
# Names whose words may move: no function word but "of the" and its like, and no sign but a comma.
_MOVABLE = re.compile(r"w(?:(?:ld*|[,&]d?)?w)+")


class Lexicon:
    """Most names are found as bags of words, by the sum of their words' weights; the rest as sequences."""

    def __init__(self, names: Iterable[tuple[str, str, str, int]]) -> None:
        """`names`: text, language, kind and the concept's row."""
        listed, self.written_apart = entries(names)
        tokens: defaultdict[str, list[str]] = defaultdict(list)
        for entry in listed:
            tokens[entry.language] += entry.tokens
        self.vocabulary = Vocabulary(
            {language: set(map(fold_token, set(tokens[language]))) for language in tokens}
        )
        self.bags: dict[int, list[Entry]] = {}
        self.sequences: dict[tuple[int, ...], list[Entry]] = {}
        # What follows "of" in a name is a thing: "small intestine" does not reword "intestinal hypoplasia".
        self.things: set[frozenset[str]] = set()
        partners = self._index(listed, Counter(chain.from_iterable(tokens.values())))
        labels = [entry.text for entry in listed if entry.kind == LABEL and entry.text[5:]]
        self.judge = Judge(
            partners,
            has_english=bool(tokens.keys() & {"", "en"}),
            all_capitals=sum(map(str.isupper, labels)) > len(labels) / 2,
            capitalised=sum(label[0].isupper() for label in labels) > len(labels) * 0.8,
        )
        self._matches: dict[tuple[str, ...], Sequence[Match]] = {}

    def match(self, text: str, tokens: Sequence[str]) -> Sequence[Match]:
        """The names that a phrase can be, best first. `tokens` are those of `text`."""
        key = text, *tokens
        if (known := self._matches.get(key)) is not None:
            return known
        words = self.words(tokens)
        candidates = chain(
            self.sequences.get(tuple([word.code for word in words]), ()),
            self.bags.get(sum([word.weight for word in words]), ()) if len(words) > 1 else (),
        )
        compare = self.judge.compare
        matches = sorted(
            [m for e in candidates if (m := compare(text, tokens, words, e, self.words(e.tokens)))]
        )
        if matches and frozenset([word.lemma for word in words if word.weight]) in self.things:
            matches = [match for match in matches if match.cost < DERIVED]
        if len(self._matches) >= CACHE_SIZE:
            self._matches.clear()
        if len(text) <= _LONGEST_CACHED:
            self._matches[key] = matches
        return matches

    def words(self, tokens: Iterable[str]) -> list[Word]:
        return list(map(self.vocabulary.__getitem__, tokens))

    def _index(self, listed: list[Entry], counts: Counter[str]) -> dict[tuple[str, str], float]:
        words = {token: self.vocabulary[token] for token in counts}
        roles = {token: word.role for token, word in words.items()}
        lemmas = {token: word.lemma for token, word in words.items() if word.role in "w&"}
        # The last word of "hepatitis A" is a filler when it is typed in lower case.
        letters = {token for token, word in words.items() if word.role == "w" and word.form in FUNCTION_WORDS}

        @cache
        def moves(shape: str) -> bool:
            return shape.count("w") + shape.count("&") <= LARGEST_BAG and bool(_MOVABLE.fullmatch(shape))

        movable, fixed, wordings = [], [], defaultdict(set)
        for entry in listed:
            shape = "".join(map(roles.__getitem__, entry.tokens))
            if "l" in shape and (lead := shape.rstrip("w")).endswith(("l", "ld")):
                thing = [lemmas[token] for token in entry.tokens[len(lead) :]]
                self.things.update(frozenset(thing[i:]) for i in range(len(thing) - 1))
            if moves(shape):
                movable.append(entry)
                if not entry.cost and entry.kind <= SYNONYM:
                    wordings[entry.row, entry.language].add(
                        tuple(filter(None, map(lemmas.get, entry.tokens)))
                    )
            if "," in shape or not moves(shape) or not letters.isdisjoint(entry.tokens):
                fixed.append(entry)
        learnt = substitutions.learn(wordings.values(), {word.lemma: word.root for word in words.values()})
        self.vocabulary.equate(learnt.heads)

        codes = {token: self.vocabulary[token].code for token in words}
        uses: Counter[str] = Counter()
        for token, count in counts.items():
            uses[words[token].root] += count
        commonness = {token: uses[word.root] for token, word in words.items()}
        optional = {
            token: learnt.optional[lemma]
            for token, lemma in lemmas.items()
            if lemma in learnt.optional and not modifies(words[token])
        }
        movable += [
            shorter
            for entry in movable
            if not optional.keys().isdisjoint(entry.tokens)
            for shorter in _shortened(entry, optional, commonness)
            if moves("".join(map(roles.__getitem__, shorter.tokens)))
        ]
        index = Index()
        self._file_bags(movable, {token: codes[token] for token in lemmas}, index)
        self._file_sequences(fixed, codes, index)
        self.vocabulary.connect(index)
        return learnt.partners

    def _file_bags(self, movable: list[Entry], weights: dict[str, int], index: Index) -> None:
        for entry in movable:
            bag = list(filter(None, map(weights.get, entry.tokens)))
            if (total := sum(bag)) in self.bags:
                self.bags[total].append(entry)
                continue
            self.bags[total] = [entry]
            for weight in bag:
                index.company[weight].update(bag)

    def _file_sequences(self, fixed: list[Entry], codes: dict[str, int], index: Index) -> None:
        for entry in fixed:
            sequence = tuple(map(codes.__getitem__, entry.tokens))
            self.sequences.setdefault(sequence, []).append(entry)
            if len(sequence) == 1:
                index.names.add(self.vocabulary[entry.tokens[0]].root)
            else:
                index.lengths[sequence[0]].setdefault(sequence[1], set()).add(len(sequence))


def _shortened(entry: Entry, optional: dict[str, float], commonness: dict[str, int]) -> Iterator[Entry]:
    """The entry without each optional word, and without all. Its rarest word tells it apart, and stays."""
    rarest = min(entry.tokens, key=commonness.__getitem__)
    present = [token for token in entry.tokens if token in optional and token != rarest]
    for dropped in [[token] for token in present] + [present] * (len(present) > 1):
        doubt = entry.doubt + sum(1 + optional[token] for token in dropped)
        kept = [token for token in entry.tokens if token not in dropped]
        yield Entry(kept, *entry[1:5], entry.cost + PARTIAL, doubt, entry.tokens[-1] in dropped)
