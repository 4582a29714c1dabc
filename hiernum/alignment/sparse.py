"""Sparse matrices, nearest-neighbour search and Sinkhorn assignment over candidate pairs.

Each entity has only a few candidates, and no function here holds the matrix of all pairs.
"""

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
    """Build a float32 CSR matrix from coordinates. A cell is the sum of its `values` or, without them, 1."""
    data = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32)
    result = csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape)
    if values is None:
        result.data[:] = 1
    return result


def rows_of(table: csr_array) -> ndarray:
    """Return the row index of each stored value, as (stored values,)."""
    return np.arange(table.shape[0]).repeat(np.diff(table.indptr))


def scaled(table: csr_array, columns: ndarray) -> csr_array:
    """Multiply each column by its factor in `columns`."""
    return csr_array(
        (table.data * columns.astype(np.float32)[table.indices], table.indices, table.indptr), table.shape
    )


def unit(table: csr_array) -> csr_array:
    """Scale each row to length 1. Empty rows stay empty."""
    lengths = np.sqrt(table.power(2).sum(axis=1)).clip(min=1e-9)
    return ordered(diags_array(1 / lengths) @ table)


def ordered(table: csr_array) -> csr_array:
    """Return the matrix in canonical CSR form, with sorted columns and no duplicates."""
    # Speed trick: SciPy multiplies such matrices elementwise several times as fast.
    result = csr_array(table)
    result.sum_duplicates()
    return result


def rarity(counts: ndarray, total: int) -> ndarray:
    """Return the inverse document frequency, scaled from 1 (in one document) to near 0 (in all `total`)."""
    return (np.log((total + 10) / counts.clip(1, total)) / np.log(total + 10)).astype(np.float32)


def paired_dots(left: csr_array | ndarray, right: csr_array | ndarray, pairs: ndarray) -> ndarray:
    """Return the dot product of `left[a]` and `right[b]` for each pair (a, b), as (pairs,)."""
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
    for batch in batches(sizes, _ENTRIES_AT_ONCE):
        result[batch] = left[pairs[batch, 0]].multiply(right[pairs[batch, 1]]) @ ones
    return result


def top_k_mask(groups: ndarray, scores: ndarray, count: int) -> ndarray:
    """Mark the top `count` scores of each group. Those that tie across the cut-off are all left out.

    `groups`, `scores` and the boolean result have one shape, (items,).

    >>> top_k_mask(np.array([0, 0, 0, 1]), np.array([0.9, 0.5, 0.5, 0.1]), 2).tolist()
    [True, False, False, True]
    """
    if not len(groups):
        return np.zeros(0, bool)
    # Speed trick: non-negative floats sort as their bits do, so one integer sort orders by group and score.
    depths = (scores.max() - scores).astype(np.float32).view(np.int32)
    codes = groups.astype(np.int64) << 32 | depths
    ranked = np.sort(codes)
    firsts = np.r_[0, np.bincount(groups).cumsum()[:-1]]
    return codes < np.r_[ranked, np.iinfo(np.int64).max][np.minimum(firsts + count, len(codes))][groups]


def best_of(groups: ndarray, scores: ndarray, size: int, least: float = 0) -> ndarray:
    """Return the maximum score of each group, as (size,), and `least` where that is greater."""
    best = np.full(size, least, scores.dtype)
    np.maximum.at(best, groups, scores)
    return best


def nearest(queries: csr_array, corpus: csr_array, count: int, budget: int) -> ndarray:
    """Find each query's top `count` corpus rows by dot product, approximately. Return (pairs, 2) indices.

    The search uses an inverted index. A query looks up only its rarest columns, up to `budget` postings in
    all, so the time is linear in the number of queries.
    """
    postings = np.bincount(corpus.indices, minlength=corpus.shape[1])
    order = np.argsort(postings, kind="stable")
    queries, index = ordered(queries[:, order]), csr_array(corpus.T)[order]
    owners, costs = rows_of(queries), postings[order][queries.indices]
    spent = np.r_[0, costs.cumsum()]
    queries.data[spent[1:] - spent[queries.indptr[owners]] > budget] = 0
    sizes = np.bincount(owners, costs * (queries.data != 0), queries.shape[0])
    queries.eliminate_zeros()
    found = [np.empty((0, 2), np.int64)]
    for batch in batches(sizes, _ENTRIES_AT_ONCE):
        dots = queries[batch] @ index
        lengths = np.diff(dots.indptr)
        filled = np.flatnonzero(lengths)
        tops = np.maximum.reduceat(dots.data, dots.indptr[filled])
        # Speed trick: drop weak hits before sorting. Most share just one column with the query, by chance.
        near = np.flatnonzero(dots.data >= (tops / count).repeat(lengths[filled]))
        rows = dots.indptr.searchsorted(near, "right") - 1
        best = top_k_mask(rows, dots.data[near], count)
        found.append(np.stack([rows[best] + batch.start, dots.indices[near[best]]], axis=1))
    return np.concatenate(found)


def nearest_dense(queries: ndarray, corpus: ndarray, count: int) -> ndarray:
    """Find each query's top `count` corpus rows by exact dot product. Return (pairs, 2) indices."""
    found = [np.empty((0, 2), np.int64)]
    step = max(1, 4 * _ENTRIES_AT_ONCE // max(1, len(corpus)))
    for start in range(0, len(queries), step):
        dots = queries[start : start + step] @ corpus.T
        floors = np.partition(dots, -count - 1)[:, -count - 1, None] if count < len(corpus) else -np.inf
        found.append(np.argwhere(dots > floors) + np.array([start, 0]))
    return np.concatenate(found)


def joined(*pairs: ndarray) -> ndarray:
    """Return the sorted union of several (pairs, 2) arrays."""
    return pairs_array(np.concatenate(pairs))


def pair_keys(pairs: ndarray) -> ndarray:
    """Pack each row of a (pairs, 2) array into one integer, for set operations."""
    return pairs[:, 0] << 32 | pairs[:, 1]


def sinkhorn(pairs: ndarray, logits: ndarray, shape: tuple[int, int], slack: float = 1) -> ndarray:
    """Turn logits into the probabilities of a one-to-one matching, by Sinkhorn normalisation.

    `pairs` is (pairs, 2); `logits` and the result are (pairs,). `shape` counts the left and right entities.
    An entity may stay unmatched, a choice whose weight is `slack`.

    >>> sinkhorn(np.array([[0, 0], [1, 0], [2, 1]]), np.array([9.0, 9.0, -3.0]), (3, 2)).round(2).tolist()
    [0.5, 0.5, 0.05]
    """
    left, right = sinkhorn_log_scales(pairs, logits, shape, slack)
    a, b = pairs.T
    probabilities = np.exp(logits + left[a] + right[b])
    # Keep each entity's total at most 1, even if the iteration has not converged.
    return probabilities / np.maximum(
        np.bincount(a, probabilities)[a], np.bincount(b, probabilities)[b]
    ).clip(min=1)


def sinkhorn_log_scales(
    pairs: ndarray, logits: ndarray, shape: tuple[int, int], slack: float = 1
) -> tuple[ndarray, ndarray]:
    """Run Sinkhorn's iteration. Return the log scaling factors of the rows and of the columns."""
    kernel = csr_array((np.exp(logits.astype(np.float64)), (pairs[:, 0], pairs[:, 1])), shape)
    transposed = csr_array(kernel.T)
    # Speed trick: a damped update of both sides at once saves thousands of steps on confident pairs.
    # It also treats the two sides alike.
    left, right = 1 / np.sqrt(slack + kernel.sum(axis=1)), 1 / np.sqrt(slack + transposed.sum(axis=1))
    for _ in range(_SINKHORN_STEPS):
        left, right = np.sqrt(left / (slack + kernel @ right)), np.sqrt(right / (slack + transposed @ left))
    return np.log(left), np.log(right)


def mutual_best(pairs: ndarray, scores: ndarray) -> ndarray:
    """Mark the pairs that score strictly highest for both their entities (mutual nearest neighbours)."""
    return top_k_mask(pairs[:, 0], scores, 1) & top_k_mask(pairs[:, 1], scores, 1)


def first_best(groups: ndarray, scores: ndarray) -> ndarray:
    """Return the index of the first maximum in each run of equal `groups`, as (runs,)."""
    starts = run_starts(groups)
    tops = np.maximum.reduceat(scores, starts).repeat(np.diff(starts, append=len(groups)))
    places = np.flatnonzero(scores == tops)
    return places[run_starts(groups[places])]
