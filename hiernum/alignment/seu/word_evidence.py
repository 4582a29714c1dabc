"""Name features of a candidate pair, with a lexicon learnt from synonyms and from the matches so far."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, eye_array, hstack

from hiernum.alignment import sparse
from hiernum.alignment.entity_names import EntityNames, tfidf
from hiernum.alignment.graphs import Graph
from hiernum.common.arrays import concat_ranges
from hiernum.tagging.vocabulary import Vocabulary
from hiernum.text.english import root

# These names are keys of weights.json. Unless said otherwise, a feature compares the two entities' names that
# agree best. If names are compared by vectors only, their similarity stands in for the word-level features.
FEATURES = (
    "likeness",  # the similarity of the two names
    "first likeness",  # the similarity of the two entities' main names
    "consonants",  # the cosine of the n-grams of the names' consonants
    "same words",  # 1 if each name fully covers the other's words
    "more covered",  # the share of a name's word weight that the other covers, for the better covered name
    "less covered",  # the same for the other name
    "more missing",  # the log cost of a name's uncovered words, for the name where it is higher
    "less missing",  # the same for the other name
    "in context",  # the log weight of uncovered words in the other entity's synonyms or neighbours' names
    "one number",  # 1 if at least one name has a number that the other lacks
    "two numbers",  # 1 if both have
    "synonyms",  # how many of the two names are not main names
    "loose",  # how many of them are related, broad or narrow synonyms
    "covered weight",  # the log weight of the covered words: agreement on rare words says more
    "same order",  # 1 if any two of the entities' names have the same words in the same order
    "nameless",  # 1 if either entity has no name; the other features are then 0
)
_MIN_SPELLING, _MIN_LEARNT = 0.3, 0.04
_USUAL_DROP, _DROP_PRIOR = 0.05, 3
_MAX_CONTEXT = 60


class WordEvidence:
    """Computes the name `FEATURES` of candidate pairs.

    A word covers another if they share a root, are spelt alike, or often replace each other in matched names.

    Attributes:
        words: (names, roots) a one for each word of each name.
        cover: (names, roots) how far each name covers each root, from 0 to 1.
        context: (entities, roots) the words in an entity's names and in those of the entities it points to.
        weights: (roots,) each word's IDF times the probability that a matching name keeps it.
        costs: (roots,) how surprising it is that a matching name omits the word; 1 for a typical word.
    """

    def __init__(self, names: EntityNames, left: Graph, right: Graph) -> None:
        self.names = names
        vocabulary = Vocabulary({"": names.forms})
        roots = [_root(vocabulary, form) for form in names.forms]
        distinct, of_form = np.unique(np.array(roots, object), return_inverse=True)
        to_roots = sparse.matrix(np.arange(len(roots)), of_form, (len(roots), len(distinct)))
        self.words = _binary(names.uses @ to_roots)
        self.is_number = np.array([word.isdecimal() for word in distinct], np.float32)
        count = len(names.sizes)
        owned = sparse.matrix(names.owners, np.arange(len(names.owners)), (count, len(names.owners)))
        self.own = _binary(owned @ self.words)
        self.rarity = sparse.rarity(np.bincount(self.own.indices, minlength=len(distinct)), count)
        heads, _, tails = np.concatenate([left.triples, right.triples + len(left)]).T
        few = np.bincount(heads, minlength=count)[heads] <= _MAX_CONTEXT
        self.context = _binary(self.own + sparse.matrix(heads[few], tails[few], (count, count)) @ self.own)
        self.spelling_similarity = self._similar_spellings(of_form) if names.by_characters else None
        self.synonyms = self._close_synonyms()
        self.learn(np.empty((0, 2), np.int64))

    def learn(self, matches: ndarray) -> None:
        """Learn which words replace each other, and which get omitted, from (matches, 2) matched entities.

        The examples are the matches' main names, and the close synonyms within each graph.
        """
        if self.spelling_similarity is None:
            return
        both = matches + np.array([0, self.names.shape[0]])
        pairs = np.concatenate([self.synonyms, self.names.starts[both[self.names.sizes[both].all(axis=1)]]])
        a, b = self.words[np.r_[pairs[:, 0], pairs[:, 1]]], self.words[np.r_[pairs[:, 1], pairs[:, 0]]]
        only_a, only_b = a - a.multiply(b), b - a.multiply(b)
        lexicon = self.spelling_similarity
        # In the second pass, a word that the lexicon explains is no longer paired with the other words.
        for _ in range(2):
            unexplained_a, unexplained_b = (
                x - x.multiply(_capped(y @ lexicon)) for x, y in ((only_a, only_b), (only_b, only_a))
            )
            together = csr_array(only_a.T @ only_b)
            free = csr_array(unexplained_a.T @ unexplained_b)
            share = csr_array(together.multiply(lexicon) + free).minimum(together)
            # Leave one out: a match must not be supported by what was learnt from it alone.
            share.data = (share.data - 1).clip(min=0)
            totals = np.sqrt(only_a.sum(axis=0) + 0.5)
            share.data = np.sqrt(share.data / totals[sparse.rows_of(share)] / totals[share.indices])
            share.data = np.where(share.data**2 < _MIN_LEARNT, 0, (1.3 * share.data).clip(max=0.95))
            share.eliminate_zeros()
            lexicon = self.spelling_similarity.maximum(share.astype(np.float32))
        self.cover = _capped(self.words @ lexicon)
        dropped = ((only_a - only_a.multiply(_capped(b @ lexicon))).sum(axis=0) - 1).clip(min=0)
        drop = (dropped + _USUAL_DROP * _DROP_PRIOR) / (a.sum(axis=0) + _DROP_PRIOR)
        self.weights = (self.rarity * (1 - drop)).astype(np.float32)
        self.costs = (np.log(drop.clip(min=0.01)) / np.log(_USUAL_DROP)).astype(np.float32)

    def searchable(self) -> tuple[csr_array, csr_array] | None:
        """Return left and right search vectors, a row an entity, whose dot products compare main names.

        Return None if names are compared by vectors only.
        """
        names, cut = self.names, self.names.shape[0]
        if self.spelling_similarity is None:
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
        """Return the features of (pairs, 2) candidates, as (pairs, FEATURES)."""
        names = self.names
        result = np.zeros((len(pairs), len(FEATURES)), np.float32)
        result[:, -1] = 1
        places, both = names.name_pairs(pairs)
        if not len(places):
            return result
        likeness = names.likeness(both)
        is_first = both == names.starts[names.owners[both]]
        loose = names.loose[both].sum(axis=1)
        if self.spelling_similarity is None:
            covered, totals = np.stack([likeness, likeness]), self.words @ self.rarity
        else:
            weighed = sparse.scaled(self.words, self.weights)
            totals = weighed.sum(axis=1).clip(min=1e-6)
            covered = np.stack(
                [sparse.paired_dots(weighed, self.cover, p) / totals[p[:, 0]] for p in (both, both[:, ::-1])]
            )
        best = sparse.first_best(places, likeness + covered.sum(axis=0) - 0.1 * loose)
        chosen, covered = both[best], covered[:, best]
        if self.spelling_similarity is None:
            consonants, same = likeness[best], likeness[best] > 0.999
            missing, numbers, in_context = 2 * (1 - covered), np.zeros_like(covered), np.zeros_like(covered)
        else:
            consonants = sparse.paired_dots(names.grams[1], names.grams[1], chosen)
            same = covered.min(axis=0) > 0.999
            missing, numbers, in_context = np.stack(
                [self._uncovered(chosen), self._uncovered(chosen[:, ::-1])], axis=1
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

    def _uncovered(self, pairs: ndarray) -> ndarray:
        """Measure the words of each pair's first name that its second does not cover, as (3, name pairs).

        The rows are their cost, the count of numbers among them, and the weight of those that occur in the
        second entity's `context`.
        """
        words = self.words[pairs[:, 0]]
        rest = words - words.multiply(self.cover[pairs[:, 1]])
        near = sparse.paired_dots(
            sparse.scaled(rest, self.weights),
            self.context,
            np.stack([np.arange(len(pairs)), self.names.owners[pairs[:, 1]]], axis=1),
        )
        return np.stack([rest @ self.costs, rest @ self.is_number, near])

    def _similar_spellings(self, of_form: ndarray) -> csr_array:
        """Return the (roots, roots) similarity of spellings, from 0 to 1. A number is like itself only."""
        count = len(self.is_number)
        if not count:
            return csr_array((0, 0), dtype=np.float32)
        letters, consonants = map(tfidf, self.names.form_grams)
        grams = sparse.unit(hstack([letters, consonants * 0.8], format="csr"))
        pairs = sparse.nearest(grams, grams, 8, 400)
        cosines = sparse.paired_dots(grams, grams, pairs)
        keep = (cosines > _MIN_SPELLING) & ~self.is_number[of_form[pairs]].any(axis=1)
        keys, places = np.unique(of_form[pairs[keep]] @ np.array([count, 1]), return_inverse=True)
        alike = sparse.matrix(
            keys // count,
            keys % count,
            (count, count),
            0.9 * sparse.best_of(places, cosines[keep], len(keys)),
        )
        return alike.maximum(alike.T).maximum(eye_array(count, dtype=np.float32, format="csr"))

    def _close_synonyms(self) -> ndarray:
        """Pair each main name with the entity's synonyms that differ from it in a few words: (pairs, 2)."""
        names = self.names
        counts = (names.sizes - 1).clip(min=0)
        pairs = np.stack(
            [names.starts[:-1].repeat(counts), concat_ranges(names.starts[:-1] + 1, counts)], axis=1
        )
        shared = sparse.paired_dots(self.words, self.words, pairs)
        extra = np.diff(self.words.indptr)[pairs] - shared[:, None]
        return pairs[(shared > 0) & (extra.max(axis=1) <= 2) & extra.any(axis=1)]


def _root(vocabulary: Vocabulary, form: str) -> str:
    """Return a word's root. Ordinals, as words or Roman numerals, become numbers."""
    found, kind = root(form)
    return found.rstrip("stndrh") if kind == "number" else vocabulary[form].root


def _binary(table: csr_array) -> csr_array:
    return sparse.ordered(table).sign()


def _capped(table: csr_array) -> csr_array:
    return sparse.ordered(table).minimum(1)
