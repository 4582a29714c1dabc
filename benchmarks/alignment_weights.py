"""Fit the default aligner's weights on the development tasks, and print them with those tasks' figures.

    python benchmarks/alignment_weights.py DATA graph|ontology

A pass aligns every task with the weights so far and keeps the features of some rounds. The weights then maximise
the likelihood, after Sinkhorn's normalisation, of the known links and of the entities known to have no partner.
"""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from alignment_tasks import Task, graph_tasks, ontology_tasks
from scipy.optimize import minimize
from scipy.sparse import block_array, csr_array, eye_array
from scipy.sparse.linalg import cg

from hiernum.alignment import sparse
from hiernum.alignment.names import Names
from hiernum.alignment.seu import ROUNDS, Seu
from hiernum.alignment.weights import FEATURES, weights_for
from hiernum.layout import format_table

SHARES = {0: 0.3, 2: 0.3, ROUNDS - 1: 1.0}  # of the loss, by round
RIDGE = 1e-5
HEADER = "task", "found", "Hits@1", "precision", "recall", "F1", "mean confidence", "CPU s"


@dataclass
class Round:
    pairs: np.ndarray
    features: np.ndarray
    shape: tuple[int, int]
    right: np.ndarray  # marks the pairs that are links
    alone: np.ndarray  # entities of both sides that should take no candidate
    share: float

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """With its gradient, by implicit differentiation of Sinkhorn's fixed point."""
        ends, size = self.pairs + np.array([0, self.shape[0]]), sum(self.shape)
        logits = self.features @ weights.astype(np.float32)
        scales = np.concatenate(sparse.balance(self.pairs, logits, self.shape))
        logs = logits + scales[ends].sum(axis=1)
        chances = np.exp(logs)
        labels = np.bincount(np.r_[ends[self.right].ravel(), self.alone], minlength=size)
        matching = csr_array((chances, self.pairs.T), self.shape)
        hessian = block_array([[None, matching], [matching.T, None]], format="csr") + 1.002 * eye_array(size)
        pulls = cg(hessian, labels.astype(float), maxiter=30)[0]
        gradient = (chances * pulls[ends].sum(axis=1) - self.right).astype(np.float32) @ self.features
        factor = self.share / (self.right.sum() + len(self.alone))
        return -factor * (logs[self.right].sum() + scales[self.alone].sum()), factor * gradient


def run(task: Task, weights: np.ndarray) -> tuple[list[Round], list[object]]:
    start = time.process_time()
    links, alone = task.rows()
    aligner = Seu(task.left, task.right, Names(task.left, task.right, True, []), links[:0], weights)
    key, rounds = np.array([len(task.right), 1]), []
    for turn, (pairs, chances) in enumerate(aligner.rounds()):
        right = np.isin(pairs @ key, links @ key)
        if turn in SHARES:
            kept = (
                right
                | sparse.among_best(pairs[:, 0], chances, 3)
                | sparse.among_best(pairs[:, 1], chances, 3)
            )
            lost = links[~np.isin(links @ key, pairs @ key), 0]
            single = np.r_[lost, alone[0], alone[1] + len(task.left)]
            rounds.append(
                Round(
                    pairs[kept],
                    aligner.features(pairs[kept]),
                    aligner.shape,
                    right[kept],
                    single,
                    SHARES[turn],
                )
            )
    judged = (chances > 0.5) & np.any(
        [np.isin(pairs[:, s], np.r_[links[:, s], alone[s]]) for s in (0, 1)], axis=0
    )
    hits, first = (right & judged).sum(), right & sparse.among_best(pairs[:, 0], chances, 1)
    figures = (
        right.sum() / len(links),
        first.sum() / len(links),
        hits / max(1, judged.sum()),
        hits / len(links),
    )
    f1 = 2 * hits / (judged.sum() + len(links))
    return rounds, [task.name, *figures, f1, chances[judged].mean(), round(time.process_time() - start)]


def fit(rounds: list[Round], weights: np.ndarray) -> np.ndarray:
    sample = np.concatenate(
        [one.features[one.right][::3] for one in rounds] + [one.features[::30] for one in rounds]
    )
    moments = sample.T.astype(float) @ sample / len(sample) + 1e-3 * np.eye(len(weights))
    whitening = np.linalg.inv(np.linalg.cholesky(moments)).T * 3

    def objective(steps: np.ndarray) -> tuple[float, np.ndarray]:
        tried = weights + whitening @ steps
        losses, gradients = zip(*(one.loss(tried) for one in rounds), strict=True)
        total = sum(one.share for one in rounds)
        return sum(losses) / total + RIDGE * tried @ tried, (
            sum(gradients) / total + 2 * RIDGE * tried
        ) @ whitening

    found = minimize(objective, np.zeros(len(weights)), jac=True, method="L-BFGS-B", options={"maxfun": 25})
    return (weights + whitening @ found.x).astype(np.float32).round(2)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("kind", choices=["graph", "ontology"])
    parser.add_argument("--passes", type=int, default=1, help="0 only measures the present weights")
    given = parser.parse_args()
    tasks = list((graph_tasks if given.kind == "graph" else ontology_tasks)(given.data))
    weights = weights_for(given.kind)
    for passes_left in range(given.passes, -1, -1):
        rounds, rows = zip(*(run(task, weights) for task in tasks), strict=True)
        print(format_table(HEADER, rows), flush=True)
        if passes_left:
            weights = fit([one for own in rounds for one in own], weights)
            print(
                {name: round(float(weight), 2) for name, weight in zip(FEATURES, weights, strict=True)},
                flush=True,
            )


if __name__ == "__main__":
    main()
