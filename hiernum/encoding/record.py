"""The training record that is saved with a model. It holds only figures, and none of the user's texts."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from hiernum.common.terminal import format_table


class HeldOutResult(NamedTuple):
    """The base's and the trained model's results on one held-out task of `size` examples."""

    task: str
    metric: str
    size: int
    base: float
    trained: float


@dataclass(frozen=True)
class Record:
    """A run's settings and outcome.

    Attributes:
        recipe: The training settings.
        losses: The loss at each step.
        results: The held-out comparison of the base and the trained model.
        validation: A [step, quality] pair for each validation.
        best_step: The step whose weights the model has.
        fingerprint: A hash of the run's data and settings, by which `resume` recognises the run.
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
