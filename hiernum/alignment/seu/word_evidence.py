"""Evidence from names, word by word, with a lexicon learnt from synonyms and from the matches so far."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, eye_array, hstack

from hiernum.alignment import sparse
from hiernum.alignment.entity_names import Names, weighted
from hiernum.alignment.graphs import Graph
from hiernum.common.arrays import spread
from hiernum.tagging.vocabulary import Vocabulary
from hiernum.text.english import root

FEATURES = (
    "likeness", "first likeness", "consonants", "same words", "more covered", "less covered",
    "more missing", "less missing", "in context", "one number", "two numbers", "synonyms", "loose",
    "covered weight", "same order", "nameless",
)  # fmt: skip
_LEAST_SPELLING, _LEAST_LEARNT = 0.3, 0.04
_USUAL_DROP, _DROP_PRIOR = 0.05, 3
_MOST_CONTEXT = 60


class Wording:
    """A word covers another by a shared root, by its spelling, or because it often stands in its place."""

    def __init__(self, names: Names, left: Graph, right: Graph) -> None:
        self.names = names
        vocabulary = Vocabulary({"": names.forms})
        roots = [_root(vocabulary, form) for form in names.forms]
        distinct, of_form = np.unique(np.array(roots, object), return_inverse=True)
        to_roots = sparse.matrix(np.arange(len(roots)), of_form, (len(roots), len(distinct)))
        self.words = _ones(names.uses @ to_roots)
        self.is_number = np.array([word.isdecimal() for word in distinct], np.float32)
        count = len(names.sizes)
        owned = sparse.matrix(names.owners, np.arange(len(names.owners)), (count, len(names.owners)))
        self.own = _ones(owned @ self.words)
        self.rarity = sparse.rarity(np.bincount(self.own.indices, minlength=len(distinct)), count)
        heads, _, tails = np.concatenate([left.triples, right.triples + len(left)]).T
        few = np.bincount(heads, minlength=count)[heads] <= _MOST_CONTEXT
        self.context = _ones(self.own + sparse.matrix(heads[few], tails[few], (count, count)) @ self.own)
        self.spelt = self._spelt_alike(of_form) if names.by_characters else None
        self.synonyms = self._close_synonyms()
        self.learn(np.empty((0, 2), np.int64))

    def learn(self, matches: ndarray) -> None:
        """From the matches' first names: which words stand for each other, and which are left out."""
        if self.spelt is None:
            return
        both = matches + np.array([0, self.names.shape[0]])
        pairs = np.concatenate([self.synonyms, self.names.starts[both[self.names.sizes[both].all(axis=1)]]])
        a, b = self.words[np.r_[pairs[:, 0], pairs[:, 1]]], self.words[np.r_[pairs[:, 1], pairs[:, 0]]]
        only_a, only_b = a - a.multiply(b), b - a.multiply(b)
        lexicon = self.spelt
        # The second pass lets a word that is explained stop claiming the others of its names.
        for _ in range(2):
            loose_a, loose_b = (
                x - x.multiply(_capped(y @ lexicon)) for x, y in ((only_a, only_b), (only_b, only_a))
            )
            together = csr_array(only_a.T @ only_b)
            free = csr_array(loose_a.T @ loose_b)
            share = csr_array(together.multiply(lexicon) + free).minimum(together)
            # One sighting is the pair's own, and must not vouch for it.
            share.data = (share.data - 1).clip(min=0)
            totals = np.sqrt(only_a.sum(axis=0) + 0.5)
            share.data = np.sqrt(share.data / totals[sparse.rows_of(share)] / totals[share.indices])
            share.data = np.where(share.data**2 < _LEAST_LEARNT, 0, (1.3 * share.data).clip(max=0.95))
            share.eliminate_zeros()
            lexicon = self.spelt.maximum(share.astype(np.float32))
        self.cover = _capped(self.words @ lexicon)
        dropped = ((only_a - only_a.multiply(_capped(b @ lexicon))).sum(axis=0) - 1).clip(min=0)
        drop = (dropped + _USUAL_DROP * _DROP_PRIOR) / (a.sum(axis=0) + _DROP_PRIOR)
        self.weights = (self.rarity * (1 - drop)).astype(np.float32)
        self.costs = (np.log(drop.clip(min=0.01)) / np.log(_USUAL_DROP)).astype(np.float32)

    def searchable(self) -> tuple[csr_array, csr_array] | None:
        """A row for each entity of either graph, whose dot products say how near two first names are."""
        names, cut = self.names, self.names.shape[0]
        if self.spelt is None:
            return None
        named = np.flatnonzero(names.sizes)
        firsts = sparse.matrix(named, names.starts[named], (len(names.sizes), len(names.texts)))
        left, right = (
            hstack(
                [side @ names.searchable, sparse.unit(sparse.scaled(side @ words, self.weights))],
                format="csr",
            )
            for side, words in ((firsts[:cut], self.cover), (firsts[cut:], self.words))
        )
        return left, right

    def features(self, pairs: ndarray) -> ndarray:
        """(pairs, FEATURES), most of them for the two names that agree best."""
        names = self.names
        result = np.zeros((len(pairs), len(FEATURES)), np.float32)
        result[:, -1] = 1
        places, both = names.name_pairs(pairs)
        if not len(places):
            return result
        likeness = names.likeness(both)
        is_first = both == names.starts[names.owners[both]]
        loose = names.loose[both].sum(axis=1)
        if self.spelt is None:
            covered, totals = np.stack([likeness, likeness]), self.words @ self.rarity
        else:
            weighed = sparse.scaled(self.words, self.weights)
            totals = weighed.sum(axis=1).clip(min=1e-6)
            covered = np.stack(
                [sparse.paired_dots(weighed, self.cover, p) / totals[p[:, 0]] for p in (both, both[:, ::-1])]
            )
        best = sparse.first_best(places, likeness + covered.sum(axis=0) - 0.1 * loose)
        chosen, covered = both[best], covered[:, best]
        if self.spelt is None:
            consonants, same = likeness[best], likeness[best] > 0.999
            missing, numbers, in_context = 2 * (1 - covered), np.zeros_like(covered), np.zeros_like(covered)
        else:
            consonants = sparse.paired_dots(names.grams[1], names.grams[1], chosen)
            same = covered.min(axis=0) > 0.999
            missing, numbers, in_context = np.stack(
                [self._left_over(chosen), self._left_over(chosen[:, ::-1])], axis=1
            )
        result[places[best]] = np.stack(
            [
                likeness[best],
                likeness[is_first.all(axis=1)],
                consonants,
                same,
                covered.max(axis=0),
                covered.min(axis=0),
                np.log1p(missing.max(axis=0)),
                np.log1p(missing.min(axis=0)),
                np.log1p(in_context.sum(axis=0)),
                (numbers > 0.5).any(axis=0),
                (numbers > 0.5).all(axis=0),
                (~is_first[best]).sum(axis=1),
                loose[best],
                np.log1p((covered * totals[chosen.T]).mean(axis=0)),
                np.bincount(places, np.equal(*names.spellings[both.T]))[places[best]] > 0,
                np.zeros(len(best)),
            ],
            axis=1,
        )
        return result

    def _left_over(self, pairs: ndarray) -> ndarray:
        """Of the first name's words that the second does not cover: the cost, the numbers, and the weight of
        those that the second entity has in another name or in the name of something it points to."""
        words = self.words[pairs[:, 0]]
        rest = words - words.multiply(self.cover[pairs[:, 1]])
        near = sparse.paired_dots(
            sparse.scaled(rest, self.weights),
            self.context,
            np.stack([np.arange(len(pairs)), self.names.owners[pairs[:, 1]]], axis=1),
        )
        return np.stack([rest @ self.costs, rest @ self.is_number, near])

    def _spelt_alike(self, of_form: ndarray) -> csr_array:
        """(roots, roots), from 0 to 1. Numbers are only ever like themselves."""
        count = len(self.is_number)
        if not count:
            return csr_array((0, 0), dtype=np.float32)
        letters, consonants = map(weighted, self.names.form_grams)
        grams = sparse.unit(hstack([letters, consonants * 0.8], format="csr"))
        pairs = sparse.nearest(grams, grams, 8, 400)
        cosines = sparse.paired_dots(grams, grams, pairs)
        keep = (cosines > _LEAST_SPELLING) & ~self.is_number[of_form[pairs]].any(axis=1)
        keys, places = np.unique(of_form[pairs[keep]] @ np.array([count, 1]), return_inverse=True)
        alike = sparse.matrix(
            keys // count,
            keys % count,
            (count, count),
            0.9 * sparse.best_of(places, cosines[keep], len(keys)),
        )
        return alike.maximum(alike.T).maximum(eye_array(count, dtype=np.float32, format="csr"))

    def _close_synonyms(self) -> ndarray:
        """Each first name with those of the entity's other names that differ from it in a few words."""
        names = self.names
        counts = (names.sizes - 1).clip(min=0)
        pairs = np.stack([names.starts[:-1].repeat(counts), spread(names.starts[:-1] + 1, counts)], axis=1)
        shared = sparse.paired_dots(self.words, self.words, pairs)
        extra = np.diff(self.words.indptr)[pairs] - shared[:, None]
        return pairs[(shared > 0) & (extra.max(axis=1) <= 2) & extra.any(axis=1)]


def _root(vocabulary: Vocabulary, form: str) -> str:
    """Ordinals, as words or Roman numerals, become numbers."""
    found, kind = root(form)
    return found.rstrip("stndrh") if kind == "number" else vocabulary[form].root


def _ones(table: csr_array) -> csr_array:
    return sparse.ordered(table).sign()


def _capped(table: csr_array) -> csr_array:
    return sparse.ordered(table).minimum(1)
