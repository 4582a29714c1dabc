"""The held-out tasks on which an encoder is validated and tested."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from numpy.typing import NDArray

from hiernum.common.metrics import mean_reciprocal_rank, spearman
from hiernum.encoding import Encoder
from hiernum.routes import scoring


@dataclass(frozen=True)
class RetrievalTask:
    """Queries (`first`) and documents (`second`). `right` has the index of each query's document."""

    name: str
    first: list[str]
    second: list[str]
    right: list[int]
    metric = "MRR"
    compare = staticmethod(scoring.crossed)

    def quality(self, scores: NDArray) -> float:
        """Return the mean reciprocal rank, from scores of shape (queries, documents)."""
        return mean_reciprocal_rank(scores, self.right)


@dataclass(frozen=True)
class CorrelationTask:
    """Pairs of texts with gold scores."""

    name: str
    first: list[str]
    second: list[str]
    scores: list[float]
    metric = "Spearman"
    compare = staticmethod(scoring.paired)

    def quality(self, scores: NDArray) -> float:
        """Return Spearman's correlation with the gold scores, from scores of shape (pairs,)."""
        return spearman(scores, self.scores) or 0.0


HeldOutTask = RetrievalTask | CorrelationTask


def similarities(encoder: Encoder, tasks: Sequence[HeldOutTask]) -> Iterator[scoring.Similarities]:
    """Yield each task's similarities by every route. A text in several tasks is encoded once."""
    texts = [text for task in tasks for text in (*task.first, *task.second)]
    encoded = encoder.parts(texts, check_script=False)
    for task in tasks:
        middle, end = len(task.first), len(task.first) + len(task.second)
        yield task.compare(encoder.ontology, encoder.routes, encoded[:middle], encoded[middle:end])
        encoded = encoded[end:]


def measure(encoder: Encoder, tasks: Sequence[HeldOutTask]) -> list[float]:
    """Return the encoder's quality on each task."""
    return [
        task.quality(scoring.score(encoder.ontology, encoder.routes, found))
        for task, found in zip(tasks, similarities(encoder, tasks), strict=True)
    ]
