"""Bootstrap confidence intervals and paired tests, over a benchmark's rows."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
# With fewer rows than this, resamples say little about other rows that could have been drawn.
LEAST_ROWS = 10
_CELLS_AT_ONCE = 1 << 17

Floats = NDArray[np.float64]
Interval = tuple[float, float]


def resampled_spearman(reference: Floats, sides: Sequence[Floats], seed: int) -> Floats:
    """Return each side's Spearman correlation with the reference, of shape (sides, resamples).

    The reference and each side have the shape (rows,). All sides get the same resamples. A resample in which
    a side is constant gives 0.
    """
    # Speed trick: a resample only changes how often each row counts, so its ranks need no sorting.
    groups = [np.unique(values, return_inverse=True)[1] for values in (reference, *sides)]
    blocks = []
    for counts in _counts(len(reference), seed):
        own, *others = (_standard_ranks(one, counts) for one in groups)
        own *= counts
        blocks.append([np.einsum("ij,ij->i", own, other) for other in others])
    return np.concatenate(blocks, axis=1)


def resampled_mean(sides: Sequence[Floats], seed: int) -> Floats:
    """Return each side's mean on the same resamples, of shape (sides, resamples)."""
    values = np.array(sides)
    return np.concatenate([values @ counts.T for counts in _counts(len(sides[0]), seed)], axis=1) / len(
        sides[0]
    )


def interval(resampled: Floats) -> Interval:
    """Return the 95% percentile interval."""
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def p_value(difference: float, resampled: Floats, rows: int) -> float:
    """Return the two-sided p of a t-test with the bootstrap's standard error.

    Counting resamples could give no p below 1 / `RESAMPLES`.
    """
    from scipy.special import stdtr

    if abs(difference) < 1e-12:
        return 1.0
    return float(2 * stdtr(rows - 1, -abs(difference) / max(resampled.std(ddof=1), 1e-12)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values by Holm's method, which controls the family-wise error rate.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()


def _counts(rows: int, seed: int) -> Iterator[Floats]:
    """Yield how often each row is drawn, in blocks of shape (resamples, rows)."""
    rng, step = np.random.default_rng(seed), max(1, _CELLS_AT_ONCE // rows)
    for start in range(0, RESAMPLES, step):
        yield _tally(rng.integers(rows, size=(min(step, RESAMPLES - start), rows)), None, rows)


def _tally(bins: NDArray, weights: Floats | None, width: int) -> Floats:
    """Apply `np.bincount` to each row of `bins`, giving the shape (rows, width)."""
    flat = (bins + width * np.arange(len(bins))[:, None]).ravel()
    totals = np.bincount(flat, None if weights is None else weights.ravel(), len(bins) * width)
    return totals.reshape(-1, width).astype(np.float64, copy=False)


def _standard_ranks(groups: NDArray, counts: Floats) -> Floats:
    """Return each row's midrank in each resample, of shape (resamples, rows).

    `groups` numbers the rows' distinct values in rising order. The ranks are centred, and scaled so that
    their squares, weighted by `counts`, sum to 1.
    """
    sizes = _tally(np.broadcast_to(groups, counts.shape), counts, groups.max() + 1)
    ranks = sizes.cumsum(axis=1) - (sizes + len(groups)) / 2
    ranks /= np.sqrt(np.einsum("ij,ij,ij->i", ranks, ranks, sizes)).clip(min=1e-12)[:, None]
    return ranks.take(groups, axis=1)
