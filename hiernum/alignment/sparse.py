"""Search and assignment over a few candidates for each entity. Nothing here holds all pairs."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, diags_array

from hiernum.common.arrays import batches, pairs_array, run_starts

_ENTRIES_AT_ONCE = 4_000_000
_WIDTH_AT_ONCE = 1 << 17
_SINKHORN_STEPS = 60


def matrix(
    rows: ndarray, columns: ndarray, shape: tuple[int, int], values: ndarray | None = None
) -> csr_array:
    """The sum of the values in each cell or, with no values, a one in each cell that is named."""
    data = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32)
    result = csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape)
    if values is None:
        result.data[:] = 1
    return result


def rows_of(table: csr_array) -> ndarray:
    """The row of each stored value."""
    return np.arange(table.shape[0]).repeat(np.diff(table.indptr))


def scaled(table: csr_array, columns: ndarray) -> csr_array:
    return csr_array(
        (table.data * columns.astype(np.float32)[table.indices], table.indices, table.indptr), table.shape
    )


def unit(table: csr_array) -> csr_array:
    """Rows of length one; empty rows stay empty."""
    lengths = np.sqrt(table.power(2).sum(axis=1)).clip(min=1e-9)
    return ordered(diags_array(1 / lengths) @ table)


def ordered(table: csr_array) -> csr_array:
    """With sorted columns in each row, which SciPy multiplies cell by cell several times as fast."""
    result = csr_array(table)
    result.sum_duplicates()
    return result


def rarity(counts: ndarray, total: int) -> ndarray:
    """Inverse document frequency, from 1 for what occurs once to near 0 for what all have."""
    return (np.log((total + 10) / counts.clip(1, total)) / np.log(total + 10)).astype(np.float32)


def paired_dots(left: csr_array | ndarray, right: csr_array | ndarray, pairs: ndarray) -> ndarray:
    """The dot product of each pair's two rows."""
    result = np.zeros(len(pairs), np.float32)
    if isinstance(left, ndarray):
        step = max(1, _WIDTH_AT_ONCE // left.shape[1])
        for start in range(0, len(pairs), step):
            a, b = pairs[start : start + step].T
            result[start : start + step] = np.einsum("ij,ij->i", left[a], right[b])
        return result
    assert isinstance(right, csr_array)
    sizes = np.diff(left.indptr)[pairs[:, 0]] + np.diff(right.indptr)[pairs[:, 1]]
    ones = np.ones(left.shape[1], np.float32)
    for some in batches(sizes, _ENTRIES_AT_ONCE):
        result[some] = left[pairs[some, 0]].multiply(right[pairs[some, 1]]) @ ones
    return result


def among_best(groups: ndarray, scores: ndarray, count: int) -> ndarray:
    """Marks up to `count` best of each group. Those that tie for the last place are all left out.

    >>> among_best(np.array([0, 0, 0, 1]), np.array([0.9, 0.5, 0.5, 0.1]), 2).tolist()
    [True, False, False, True]
    """
    if not len(groups):
        return np.zeros(0, bool)
    depths = (scores.max() - scores).astype(np.float32).view(np.int32)  # floats from 0 sort as their bits do
    keys = groups.astype(np.int64) << 32 | depths
    ranked = np.sort(keys)
    firsts = np.r_[0, np.bincount(groups).cumsum()[:-1]]
    return keys < np.r_[ranked, np.iinfo(np.int64).max][np.minimum(firsts + count, len(keys))][groups]


def best_of(groups: ndarray, scores: ndarray, size: int, least: float = 0) -> ndarray:
    best = np.full(size, least, scores.dtype)
    np.maximum.at(best, groups, scores)
    return best


def nearest(queries: csr_array, keys: csr_array, count: int, budget: int) -> ndarray:
    """(pairs, 2): for each query, about the `count` keys with the greatest dot products.

    A query is searched by its rarest columns only, up to `budget` entries of the keys, so the time is linear.
    """
    postings = np.bincount(keys.indices, minlength=keys.shape[1])
    order = np.argsort(postings, kind="stable")
    queries, index = ordered(queries[:, order]), csr_array(keys.T)[order]
    owners, costs = rows_of(queries), postings[order][queries.indices]
    spent = np.r_[0, costs.cumsum()]
    queries.data[spent[1:] - spent[queries.indptr[owners]] > budget] = 0
    sizes = np.bincount(owners, costs * (queries.data != 0), queries.shape[0])
    queries.eliminate_zeros()
    found = [np.empty((0, 2), np.int64)]
    for some in batches(sizes, _ENTRIES_AT_ONCE):
        dots = queries[some] @ index
        lengths = np.diff(dots.indptr)
        filled = np.flatnonzero(lengths)
        tops = np.maximum.reduceat(dots.data, dots.indptr[filled])
        # Most keys share one column by chance, and sorting those would take most of the time.
        near = np.flatnonzero(dots.data >= (tops / count).repeat(lengths[filled]))
        rows = dots.indptr.searchsorted(near, "right") - 1
        best = among_best(rows, dots.data[near], count)
        found.append(np.stack([rows[best] + some.start, dots.indices[near[best]]], axis=1))
    return np.concatenate(found)


def nearest_dense(queries: ndarray, keys: ndarray, count: int) -> ndarray:
    """`nearest` for dense rows, exact, a block of queries at a time."""
    found = [np.empty((0, 2), np.int64)]
    step = max(1, 4 * _ENTRIES_AT_ONCE // max(1, len(keys)))
    for start in range(0, len(queries), step):
        dots = queries[start : start + step] @ keys.T
        floors = np.partition(dots, -count - 1)[:, -count - 1, None] if count < len(keys) else -np.inf
        found.append(np.argwhere(dots > floors) + np.array([start, 0]))
    return np.concatenate(found)


def joined(*pairs: ndarray) -> ndarray:
    """The distinct pairs of all, sorted."""
    return pairs_array(np.concatenate(pairs))


def keys(pairs: ndarray) -> ndarray:
    """One integer for each pair."""
    return pairs[:, 0] << 32 | pairs[:, 1]


def sinkhorn(pairs: ndarray, logits: ndarray, shape: tuple[int, int], slack: float = 1) -> ndarray:
    """Each pair's probability in a one-to-one matching. Staying unmatched has the weight `slack`.

    >>> sinkhorn(np.array([[0, 0], [1, 0], [2, 1]]), np.array([9.0, 9.0, -3.0]), (3, 2)).round(2).tolist()
    [0.5, 0.5, 0.05]
    """
    left, right = balance(pairs, logits, shape, slack)
    a, b = pairs.T
    chances = np.exp(logits + left[a] + right[b])
    # No entity's chances pass 1 in sum, even where the steps ran out.
    return chances / np.maximum(np.bincount(a, chances)[a], np.bincount(b, chances)[b]).clip(min=1)


def balance(
    pairs: ndarray, logits: ndarray, shape: tuple[int, int], slack: float = 1
) -> tuple[ndarray, ndarray]:
    """The logarithms of Sinkhorn's scales for the rows and the columns."""
    kernel = csr_array((np.exp(logits.astype(np.float64)), (pairs[:, 0], pairs[:, 1])), shape)
    turned = csr_array(kernel.T)
    # Going halfway on both sides at once treats them alike, and spares thousands of steps on sure pairs.
    left, right = 1 / np.sqrt(slack + kernel.sum(axis=1)), 1 / np.sqrt(slack + turned.sum(axis=1))
    for _ in range(_SINKHORN_STEPS):
        left, right = np.sqrt(left / (slack + kernel @ right)), np.sqrt(right / (slack + turned @ left))
    return np.log(left), np.log(right)


def mutual_best(pairs: ndarray, scores: ndarray) -> ndarray:
    """Marks the pairs that beat all others of both their entities."""
    return among_best(pairs[:, 0], scores, 1) & among_best(pairs[:, 1], scores, 1)


def first_best(groups: ndarray, scores: ndarray) -> ndarray:
    """For each run of equal groups, the place of its first best score."""
    starts = run_starts(groups)
    tops = np.maximum.reduceat(scores, starts).repeat(np.diff(starts, append=len(groups)))
    places = np.flatnonzero(scores == tops)
    return places[run_starts(groups[places])]
