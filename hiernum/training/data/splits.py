"""What each source of data gives a run: examples to learn from, and tasks that are held back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from numpy.typing import NDArray

from hiernum.common.metrics import mean_reciprocal_rank, spearman
from hiernum.encoding import Encoder
from hiernum.routes import scoring

# Fewer items than these say nothing about a model, and too little to choose between models.
LEAST_TO_TEST, LEAST_TO_VALIDATE = 5, 25

Item = TypeVar("Item")


def hold_out(shuffled: list[Item], share: float, most: int) -> tuple[list[Item], list[Item], list[Item]]:
    """The items to test on, to validate on and to train on. A part that would be too small is left empty."""
    size = min(most, int(share * len(shuffled)))
    tested = size if size >= LEAST_TO_TEST else 0
    held = tested + (size if size >= LEAST_TO_VALIDATE else 0)
    return shuffled[:tested], shuffled[tested:held], shuffled[held:]


class Example(NamedTuple):
    """Two texts that are alike or, given a `score`, that are so much alike.

    Examples with one `subject` are not set against each other. `negative` is a text that `first` is not like.
    A text of a teacher's lesson has `targets`: the cosine that it should have with each text of that lesson.
    """

    first: str
    second: str
    subject: str = ""
    negative: str = ""
    score: float | None = None
    targets: NDArray | None = None


@dataclass(frozen=True)
class Retrieval:
    """Each text of `first` should find the text of `second` that is at its place in `right`."""

    name: str
    first: list[str]
    second: list[str]
    right: list[int]
    metric = "MRR"
    compare = staticmethod(scoring.crossed)

    def quality(self, scores: NDArray) -> float:
        return mean_reciprocal_rank(scores, self.right)


@dataclass(frozen=True)
class Correlation:
    """The pairs should come out in the order of their scores."""

    name: str
    first: list[str]
    second: list[str]
    scores: list[float]
    metric = "Spearman"
    compare = staticmethod(scoring.paired)

    def quality(self, scores: NDArray) -> float:
        return spearman(scores, self.scores) or 0.0


Task = Retrieval | Correlation


def similarities(encoder: Encoder, tasks: Sequence[Task]) -> Iterator[scoring.Similarities]:
    """For each task. A text that several have is encoded once."""
    texts = [text for task in tasks for text in (*task.first, *task.second)]
    encoded = encoder.parts(texts, check_script=False)
    for task in tasks:
        middle, end = len(task.first), len(task.first) + len(task.second)
        yield task.compare(encoder.ontology, encoder.routes, encoded[:middle], encoded[middle:end])
        encoded = encoded[end:]


def measure(encoder: Encoder, tasks: Sequence[Task]) -> list[float]:
    return [
        task.quality(scoring.score(encoder.ontology, encoder.routes, found))
        for task, found in zip(tasks, similarities(encoder, tasks), strict=True)
    ]


class Material(NamedTuple):
    """`examples` repeats about `size` different ones for ever, unless all are withheld.

    Checkpoints and weights are chosen on `validation`. Only `test` is reported.
    No other source may teach the texts in `withheld`.
    """

    examples: Iterator[Example]
    size: int
    validation: Sequence[Task] = ()
    test: Sequence[Task] = ()
    withheld: frozenset[str] = frozenset()
