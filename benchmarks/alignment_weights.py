"""Fit the default aligner's weights on the development tasks, and print those tasks' figures.

    python benchmarks/alignment_weights.py DATA graph|ontology --passes 1 --out FILE

The package reads its weights from hiernum/alignment/seu/weights.json.

A pass aligns every task with the weights so far, and keeps the features of some rounds. The new weights
maximise the likelihood, after Sinkhorn's normalisation, of the known links and of the entities that are known
to have no partner. With no passes it only measures.
"""

import argparse
import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from alignment_tasks import LABSE, Remembered, Task, graph_tasks, ontology_tasks
from scipy.optimize import minimize
from scipy.sparse import block_array, csr_array, eye_array
from scipy.sparse.linalg import cg

from hiernum.alignment import sparse
from hiernum.alignment.entity_names import EntityNames
from hiernum.alignment.io.graph_reader import KINDS
from hiernum.alignment.seu.matcher import Seu
from hiernum.alignment.seu.weights import ROWS, Weights
from hiernum.common.terminal import format_table
from hiernum.sources import as_source

EARLY = {0: 0.2, 2: 0.3}  # the shares of the loss that these rounds have, beside 1 for the last
RIDGE, HIDDEN_RIDGE = 1e-5, 1e-4
HEADER = "task", "rounds", "Hits@1", "precision", "recall", "F1", "mean confidence"


@dataclass
class Round:
    pairs: np.ndarray
    features: np.ndarray
    shape: tuple[int, int]
    right: np.ndarray  # marks the pairs that are links
    alone: np.ndarray  # entities of both sides that should take no candidate
    share: float

    def loss(self, weights: Weights) -> tuple[float, np.ndarray]:
        """With its gradient, by implicit differentiation of Sinkhorn's fixed point."""
        ends, size = self.pairs + np.array([0, self.shape[0]]), sum(self.shape)
        units = weights.units(self.features)
        logits = units @ weights.table[-1]
        scales = np.concatenate(sparse.sinkhorn_log_scales(self.pairs, logits, self.shape))
        logs = logits + scales[ends].sum(axis=1)
        chances = np.exp(logs)
        labels = np.bincount(np.r_[ends[self.right].ravel(), self.alone], minlength=size)
        matching = csr_array((chances, self.pairs.T), self.shape)
        hessian = block_array([[None, matching], [matching.T, None]], format="csr") + 1.002 * eye_array(size)
        pulls = cg(hessian, labels.astype(float), maxiter=25)[0]
        by_logit = (chances * pulls[ends].sum(axis=1) - self.right).astype(np.float32)
        slopes = 1 - units**2
        slopes[:, 0] = 1
        by_sum = by_logit[:, None] * slopes * weights.table[-1]
        gradient = np.vstack([self.features.T @ by_sum, by_sum.sum(axis=0), by_logit @ units])
        gradient[-1, 0] = 0
        factor = self.share / (self.right.sum() + len(self.alone))
        return -factor * (logs[self.right].sum() + scales[self.alone].sum()), factor * gradient


def run(task: Task, weights: Weights) -> tuple[list[Round], list[object]]:
    links, seeds, alone = task.rows()
    aligner = Seu(
        task.left,
        task.right,
        EntityNames(task.left, task.right, task.by_characters, task.sources),
        seeds,
        weights,
    )

    def snapshot(share: float) -> Round:
        kept = right | sparse.top_k_mask(pairs[:, 0], chances, 2) | sparse.top_k_mask(pairs[:, 1], chances, 2)
        lost = links[~np.isin(sparse.pair_keys(links), sparse.pair_keys(pairs)), 0]
        single = np.r_[lost, alone[0], alone[1] + len(task.left)]
        features = aligner.features(pairs[kept])
        return Round(pairs[kept], features, aligner.shape, right[kept], single, share * task.share)

    rounds = []
    for turn, (pairs, chances) in enumerate(aligner.rounds()):  # noqa: B007
        right = np.isin(sparse.pair_keys(pairs), sparse.pair_keys(links))
        rounds += [snapshot(EARLY[turn])] if turn in EARLY else []
    known = [np.isin(pairs[:, side], np.r_[links[:, side], alone[side]]) for side in (0, 1)]
    # A match is judged by its left entity, so that right and wrong ones are sampled alike.
    judged = (chances > 0.5) & known[0]
    hits, firsts = (right & judged).sum(), right & sparse.top_k_mask(pairs[:, 0], chances, 1)
    figures = firsts.sum() / max(1, len(links)), hits / max(1, judged.sum()), hits / max(1, len(links))
    f1 = 2 * hits / max(1, judged.sum() + len(links))
    return [*rounds, snapshot(1)], [
        task.name,
        turn + 1,
        *figures,
        f1,
        chances[judged].sum() / max(1, judged.sum()),
    ]


def fit(rounds: list[Round], start: Weights, steps: int = 60) -> Weights:
    sample = np.concatenate([one.features[:: len(one.features) // 2000 + 1] for one in rounds]).astype(float)
    sample = np.column_stack([sample, np.ones(len(sample))])
    whitening = np.eye(len(ROWS))
    whitening[:-1, :-1] = np.linalg.inv(
        np.linalg.cholesky(sample.T @ sample / len(sample) + 0.003 * np.eye(len(ROWS) - 1))
    ).T
    paces = np.r_[3, np.ones(start.table.shape[1] - 1)]
    ridges = np.r_[RIDGE, np.full(len(paces) - 1, HIDDEN_RIDGE)]
    total = sum(one.share for one in rounds)

    def moved(step: np.ndarray) -> np.ndarray:
        return (start.table + whitening @ step.reshape(start.table.shape) * paces).astype(np.float32)

    def objective(step: np.ndarray) -> tuple[float, np.ndarray]:
        table = moved(step)
        losses, gradients = zip(*(one.loss(Weights(table)) for one in rounds), strict=True)
        gradient = sum(gradients) / total + 2 * ridges * table
        gradient[-1, 0] = 0
        return sum(losses) / total + (ridges * table**2).sum(), (whitening.T @ gradient * paces).ravel()

    options = {"maxfun": steps, "maxcor": 30}
    return Weights(
        moved(
            minimize(objective, np.zeros(start.table.size), jac=True, method="L-BFGS-B", options=options).x
        ).round(2)
    )


def save(path: Path, tables: dict[str, Weights]) -> None:
    rows = {
        kind: dict(zip(ROWS, w.table.astype(float).round(2).tolist(), strict=True))
        for kind, w in tables.items()
    }
    path.write_text(re.sub(r"\s+(?=-?\d|\])", " ", json.dumps(rows, indent=1)) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--passes", type=int, default=0)
    parser.add_argument("--out", type=Path)
    given = parser.parse_args()
    tasks = list(
        (graph_tasks if given.kind == "graph" else ontology_tasks)(given.data, Remembered(as_source(LABSE)))
    )
    tables, rounds = {kind: Weights.fitted(kind) for kind in KINDS}, []
    for passes_left in range(given.passes, -1, -1):
        rounds, rows = zip(*(run(task, tables[given.kind]) for task in tasks), strict=True)
        if passes_left:
            tables[given.kind] = fit([one for own in rounds for one in own], tables[given.kind])
    print(format_table(HEADER, rows))
    if given.out:
        save(given.out, tables)


if __name__ == "__main__":
    main()
