"""The interface of an aligner. An entity is a row of its graph, and a pair is a left and a right row."""

from typing import Protocol

from numpy import ndarray

RANKED = 50  # candidates ranked for each entity in an evaluation


class Aligner(Protocol):
    """A method of entity alignment, set up for two graphs and their seeds."""

    def solve(self) -> tuple[ndarray, ndarray]:
        """Return candidate pairs outside the seeds, (pairs, 2), and their probabilities, (pairs,)."""

    def rank(self, rows: ndarray, columns: ndarray | None) -> tuple[ndarray, ndarray]:
        """Rank about `RANKED` candidates for each of these left rows. Call `solve` first.

        Args:
            rows: (count,) rows of the left graph.
            columns: The right rows to choose from, all known to be partners of `rows`. None allows every
                entity outside the seeds.

        Returns:
            The candidate pairs, (pairs, 2), and their scores, (pairs,). Higher is better.
        """
