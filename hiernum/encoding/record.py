"""What a training run leaves with its model. It holds figures only, and none of the user's texts."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from hiernum.common.terminal import format_table


class HeldOutResult(NamedTuple):
    """The base and the trained model on one task of data that training never saw."""

    task: str
    metric: str
    size: int
    base: float
    trained: float


@dataclass(frozen=True)
class Record:
    """A run's settings and outcome.

    Attributes:
        losses: One for each step.
        validation: The step and the quality, for each time that it was measured.
        best_step: The step whose weights the model has.
        fingerprint: A hash of the run's data and settings, by which `resume` knows it.
    """

    recipe: dict[str, Any]
    losses: list[float]
    results: list[HeldOutResult]
    validation: list[list[float]]
    best_step: int
    fingerprint: str

    def __str__(self) -> str:
        if not self.results:
            return "There was too little data to hold any back, so base and trained were not compared."
        return format_table(("held-out task", *HeldOutResult._fields[1:]), self.results)
