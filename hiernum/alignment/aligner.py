"""What every aligner is. Entities are rows of the two graphs, and a pair is a left row and a right row."""

from typing import Protocol

from numpy import ndarray

RANKED = 50


class Aligner(Protocol):
    def solve(self) -> tuple[ndarray, ndarray]:
        """Candidate pairs outside the seeds, and the probability that each is right."""

    def rank(self, rows: ndarray, columns: ndarray | None) -> tuple[ndarray, ndarray]:
        """After `solve`: about `RANKED` candidates for each of these left rows, with scores that order them.

        With `columns`, the rows and those columns are known to be each other's partners.
        """
