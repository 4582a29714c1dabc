"""The three kinds of training example. Each has its own loss."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class PositivePair(NamedTuple):
    """Two texts that are alike, for the contrastive loss.

    Attributes:
        subject: What the pair is about, such as a concept's id. Pairs with the same subject are not each
            other's in-batch negatives.
        negative: A hard negative for `first`, or "" if there is none.
    """

    first: str
    second: str
    subject: str = ""
    negative: str = ""

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.first, self.second, self.negative) if self.negative else (self.first, self.second)


class ScoredPair(NamedTuple):
    """Two texts and a score that is higher for more alike, for the CoSENT loss."""

    first: str
    second: str
    score: float

    @property
    def texts(self) -> tuple[str, ...]:
        return self.first, self.second


class DistillationExample(NamedTuple):
    """One text of a distillation batch.

    Attributes:
        targets: The cosine that it should have with each text of that batch, of shape (batch,). NaN where
            the teacher gave no score.
    """

    text: str
    targets: NDArray[np.float32]


Pair = PositivePair | ScoredPair
Example = Pair | DistillationExample
