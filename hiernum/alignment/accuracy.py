"""An alignment's figures against a reference, beside what names alone give."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray

from hiernum.alignment import sparse
from hiernum.alignment.aligner import RANKED, Aligner
from hiernum.alignment.entity_names import Names
from hiernum.alignment.io.links import Links
from hiernum.common.terminal import format_table
from hiernum.errors import HiernumError

EVERY, AMONG = "every entity", "the reference's entities"
ALL_MATCHES, COVERED = "all matches", "those with a reference entity"
NAMES_ONLY, EQUAL_NAMES = "names only", "equal names"
_CUTS = 1, 5, 10, RANKED


@dataclass(frozen=True)
class Scores:
    """Two tables, as lists of rows. `links` counts the reference's links that are not seeds."""

    links: int
    ranking: list[dict[str, Any]]
    matching: list[dict[str, Any]]

    def __str__(self) -> str:
        tables = (
            format_table(list(rows[0]), [list(row.values()) for row in rows])
            for rows in (self.ranking, self.matching)
        )
        return "\n\n".join([f"Links in the reference: {self.links:,}", *tables])


def score(
    links: Links, matches: ndarray, seeds: ndarray, method: str, aligner: Aligner, names: Names
) -> Scores:
    """What touches a seed is neither a link nor a match. A link to an unknown entity counts as missed."""
    right, matches = _without(links.pairs, seeds), _without(matches, seeds)
    if not len(right):
        raise HiernumError("Every link of the reference is among the seeds. Keep some apart to score by.")
    total = len(right) + links.unknown
    rows, columns = np.unique(right[:, 0]), np.unique(right[:, 1])
    free = [np.setdiff1d(np.arange(names.shape[side]), seeds[:, side]) for side in (0, 1)]
    ranking = []
    for candidates, allowed in (EVERY, None), (AMONG, columns):
        by_name = names.candidates(RANKED, rows, free[1] if allowed is None else allowed)
        for name, ranked in (
            (method, aligner.rank(rows, allowed)),
            (NAMES_ONLY, (by_name, names.best_likeness(by_name))),
        ):
            ranks = ranks_among(*ranked, right)
            hits = {f"hits@{cut}": float((ranks <= cut).sum() / total) for cut in _CUTS}
            ranking.append(
                {"candidates": candidates, "method": name, **hits, "mrr": float((1 / ranks).sum() / total)}
            )
    near = names.both_ways(*free)
    nearest = near[sparse.mutual_best(near, names.best_likeness(near))]
    matching = []
    for judged in ALL_MATCHES, COVERED:
        for name, found in (
            (method, matches),
            (NAMES_ONLY, nearest),
            (EQUAL_NAMES, _without(names.equal(), seeds)),
        ):
            count = len(found) - (len(_without(found, right)) if judged == COVERED else 0)
            correct = int(np.isin(sparse.keys(found), sparse.keys(right)).sum())
            figures = {
                "precision": correct / max(1, count),
                "recall": correct / total,
                "f1": 2 * correct / (count + total),
            }
            matching.append({"judged": judged, "method": name, "matches": count, **figures})
    return Scores(total, ranking, matching)


def ranks_among(pairs: ndarray, scores: ndarray, links: ndarray) -> ndarray:
    """Each link's place among its left entity's wrong candidates, behind any tie; infinite if it is absent.

    >>> pairs = np.array([[0, 0], [0, 1], [0, 2]])
    >>> ranks_among(pairs, np.array([2, 1, 1]), np.array([[0, 1], [1, 1]])).tolist()
    [3.0, inf]
    """
    levels = np.unique(-scores, return_inverse=True)[1]
    is_link = np.isin(sparse.keys(pairs), sparse.keys(links))
    keys = sparse.keys(np.stack([pairs[:, 0], levels], axis=1))
    wrong, own = np.sort(keys[~is_link]), keys[is_link]
    ranks = 1.0 + wrong.searchsorted(own, "right") - wrong.searchsorted(pairs[is_link, 0] << 32)
    return np.r_[ranks, np.full(len(links) - len(ranks), np.inf)]


def _without(pairs: ndarray, others: ndarray) -> ndarray:
    """The pairs that have no entity of the others."""
    return pairs[~np.isin(pairs[:, 0], others[:, 0]) & ~np.isin(pairs[:, 1], others[:, 1])]
