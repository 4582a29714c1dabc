"""Evaluation of an alignment against a reference, beside two baselines that use names only."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray

from hiernum.alignment import sparse
from hiernum.alignment.aligner import RANKED, Aligner
from hiernum.alignment.entity_names import EntityNames
from hiernum.alignment.io.links import Links
from hiernum.common.terminal import format_table
from hiernum.errors import HiernumError

ALL_ENTITIES, REFERENCE_ENTITIES = "every entity", "the reference's entities"
ALL_MATCHES, COVERED = "all matches", "those with a reference entity"
NAMES_ONLY, EQUAL_NAMES = "names only", "equal names"
_HITS_AT = 1, 5, 10, RANKED


@dataclass(frozen=True)
class Scores:
    """The metrics of an alignment and of the baselines. Printing it shows two tables.

    Attributes:
        links: The number of the reference's links that are not seeds.
        ranking: Rows of Hits@k and MRR, one for each candidate set and method.
        matching: Rows of precision, recall and F1, one for each method and each way to judge matches.
    """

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
    links: Links, matches: ndarray, seeds: ndarray, method: str, aligner: Aligner, names: EntityNames
) -> Scores:
    """Compute the ranking and matching metrics of an aligner and of the name baselines.

    `matches` and `seeds` are (count, 2) arrays of graph rows. Links and matches that share an entity with a
    seed are left out. A link to an unknown entity counts as missed.
    """
    gold, matches = _without(links.pairs, seeds), _without(matches, seeds)
    if not len(gold):
        raise HiernumError("Every link of the reference is among the seeds. Keep some apart to score by.")
    total = len(gold) + links.unknown
    rows, columns = np.unique(gold[:, 0]), np.unique(gold[:, 1])
    free = [np.setdiff1d(np.arange(names.shape[side]), seeds[:, side]) for side in (0, 1)]
    ranking = []
    for candidates, allowed in (ALL_ENTITIES, None), (REFERENCE_ENTITIES, columns):
        by_name = names.candidates(RANKED, rows, free[1] if allowed is None else allowed)
        for name, ranked in (
            (method, aligner.rank(rows, allowed)),
            (NAMES_ONLY, (by_name, names.best_likeness(by_name))),
        ):
            ranks = ranks_among(*ranked, gold)
            hits = {f"hits@{cut}": float((ranks <= cut).sum() / total) for cut in _HITS_AT}
            ranking.append(
                {"candidates": candidates, "method": name, **hits, "mrr": float((1 / ranks).sum() / total)}
            )
    near = names.candidates_both_ways(*free)
    nearest = near[sparse.mutual_best(near, names.best_likeness(near))]
    matching = []
    for judged in ALL_MATCHES, COVERED:
        for name, found in (
            (method, matches),
            (NAMES_ONLY, nearest),
            (EQUAL_NAMES, _without(names.equal_pairs(), seeds)),
        ):
            count = len(found) - (len(_without(found, gold)) if judged == COVERED else 0)
            correct = int(np.isin(sparse.pair_keys(found), sparse.pair_keys(gold)).sum())
            metrics = {
                "precision": correct / max(1, count),
                "recall": correct / total,
                "f1": 2 * correct / (count + total),
            }
            matching.append({"judged": judged, "method": name, "matches": count, **metrics})
    return Scores(total, ranking, matching)


def ranks_among(pairs: ndarray, scores: ndarray, links: ndarray) -> ndarray:
    """Return the filtered rank of each link among its left entity's candidates, as (links,), in no order.

    `pairs` (count, 2) are the candidates and `scores` (count,) order them. Other right answers do not count,
    a link ranks behind whatever it ties with, and one that is not a candidate has an infinite rank.

    >>> pairs = np.array([[0, 0], [0, 1], [0, 2]])
    >>> ranks_among(pairs, np.array([2, 1, 1]), np.array([[0, 1], [1, 1]])).tolist()
    [3.0, inf]
    """
    levels = np.unique(-scores, return_inverse=True)[1]
    is_link = np.isin(sparse.pair_keys(pairs), sparse.pair_keys(links))
    keys = sparse.pair_keys(np.stack([pairs[:, 0], levels], axis=1))
    wrong, own = np.sort(keys[~is_link]), keys[is_link]
    ranks = 1.0 + wrong.searchsorted(own, "right") - wrong.searchsorted(pairs[is_link, 0] << 32)
    return np.r_[ranks, np.full(len(links) - len(ranks), np.inf)]


def _without(pairs: ndarray, others: ndarray) -> ndarray:
    """Return the pairs that share no entity with `others`."""
    return pairs[~np.isin(pairs[:, 0], others[:, 0]) & ~np.isin(pairs[:, 1], others[:, 1])]
