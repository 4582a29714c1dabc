"""The names of an ontology, indexed so that a run of words finds those it could be."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, combinations
from operator import attrgetter

from hiernum.tagging import equivalence
from hiernum.tagging.comparison import Judge, Match
from hiernum.tagging.names import LABEL, SYNONYM, Entry, entries, without
from hiernum.tagging.tokens import fold
from hiernum.tagging.vocabulary import CACHE_SIZE, Vocabulary, Word

LARGEST_BAG = 8  # longer names match only in their own order
_LONGEST_CACHED = 200
# Names whose words may move: no function word but "of the" and its like, and no sign but a comma.
_MOVABLE = re.compile(r"w(?:(?:ld*|[,&]d?)?w)+")
_ROLE, _CODE, _WEIGHT = attrgetter("role"), attrgetter("code"), attrgetter("weight")


class Lexicon:
    """Most names are found as bags of words, by the sum of their words' weights; the rest as sequences."""

    def __init__(self, names: Iterable[tuple[str, str, str, int]]) -> None:
        """`names`: text, language, kind and the concept's row."""
        listed, self.written_apart = entries(names)
        tokens = defaultdict(set)
        for entry in listed:
            tokens[entry.language].update(entry.tokens)
        self.vocabulary = Vocabulary({language: set(map(fold, tokens[language])) for language in tokens})
        self.singles: set[int] = set()  # codes of one-word names
        self.bags: dict[int, list[Entry]] = {}
        self.pairs: set[int] = set()  # sums of two weights that share a bag
        self.sequences: dict[tuple[int, ...], list[Entry]] = {}
        self.lengths: dict[tuple[int, ...], set[int]] = {}  # of the sequences, by their first two codes
        partners = self._index(listed, {token: self.vocabulary[token] for token in set().union(*tokens.values())})
        capitals = [entry.text.isupper() for entry in listed if entry.kind == LABEL and entry.text[5:]]
        self._judge = Judge(partners, bool(tokens.keys() & {"", "en"}), sum(capitals) > len(capitals) / 2)
        self._matches: dict[str, Sequence[Match]] = {}

    def match(self, text: str, tokens: Sequence[str]) -> Sequence[Match]:
        """The names that a phrase can be, best first. `tokens` are those of `text`."""
        if (known := self._matches.get(text)) is not None:
            return known
        words = self.words(tokens)
        candidates = chain(
            self.sequences.get(tuple(map(_CODE, words)), ()), self.bags.get(sum(map(_WEIGHT, words)), ())
        )
        compared = (self._judge.compare(text, tokens, words, e, self.words(e.tokens)) for e in candidates)
        matches = sorted(filter(None, compared))
        if len(self._matches) >= CACHE_SIZE:
            self._matches.clear()
        if len(text) <= _LONGEST_CACHED:
            self._matches[text] = matches
        return matches

    def words(self, tokens: Iterable[str]) -> list[Word]:
        return list(map(self.vocabulary.__getitem__, tokens))

    def _index(self, listed: list[Entry], words: dict[str, Word]) -> dict[str, set[str]]:
        roles = {token: word.role for token, word in words.items()}
        lemmas = {token: word.lemma for token, word in words.items() if word.role in "w&"}
        movable, fixed, wordings = [], [], defaultdict(set)
        for entry in listed:
            shape = "".join(map(roles.__getitem__, entry.tokens))
            moves = shape.count("w") + shape.count("&") <= LARGEST_BAG and _MOVABLE.fullmatch(shape)
            if moves:
                movable.append(entry)
            if not moves or "," in shape:
                fixed.append(entry)
            if (moves or shape == "w") and not entry.cost and entry.kind <= SYNONYM:
                wordings[entry.row, entry.language].add(tuple(filter(None, map(lemmas.get, entry.tokens))))
        learnt = equivalence.learn(wordings.values(), {word.lemma: word.root for word in words.values()})
        self.vocabulary.equate(learnt.heads)

        words = {token: self.vocabulary[token] for token in words}
        codes = {token: word.code for token, word in words.items()}
        weights = {token: codes[token] for token in lemmas}
        optional = {token for token, lemma in lemmas.items() if lemma in learnt.optional}
        for entry in [entry for entry in movable if not optional.isdisjoint(entry.tokens)]:
            for shorter in without(entry, optional):
                if _MOVABLE.fullmatch("".join(map(roles.__getitem__, shorter.tokens))):
                    movable.append(shorter)
        for entry in movable:
            bag = list(filter(None, map(weights.get, entry.tokens)))
            if sum(bag) not in self.bags:
                self.pairs.update(map(sum, combinations(bag, 2)))
            self.bags.setdefault(sum(bag), []).append(entry)
        for entry in fixed:
            sequence = tuple(map(codes.__getitem__, entry.tokens))
            self.sequences.setdefault(sequence, []).append(entry)
            if len(sequence) == 1:
                self.singles.add(sequence[0])
            else:
                self.lengths.setdefault(sequence[:2], set()).add(len(sequence))
        return learnt.partners
