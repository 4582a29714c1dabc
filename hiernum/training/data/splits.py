"""Training, validation and test splits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from hiernum.training.data.examples import Example
from hiernum.training.data.held_out import HeldOutTask

# The smallest test split that says anything, and the smallest validation split that can choose a model.
LEAST_TO_TEST, LEAST_TO_VALIDATE = 5, 25

Item = TypeVar("Item")


def hold_out(shuffled: list[Item], share: float, most: int) -> tuple[list[Item], list[Item], list[Item]]:
    """Split items into test, validation and training parts.

    Each of the first two takes `share` of the items, up to `most`, or none if it would be too small.
    """
    size = min(most, int(share * len(shuffled)))
    tested = size if size >= LEAST_TO_TEST else 0
    held = tested + (size if size >= LEAST_TO_VALIDATE else 0)
    return shuffled[:tested], shuffled[tested:held], shuffled[held:]


class Splits(NamedTuple):
    """The splits of one input: the ontology, the pairs, the raw text or the teacher.

    Attributes:
        examples: The training examples. They repeat for ever, unless all are withheld.
        size: About how many distinct training examples there are.
        validation: The tasks by which the best weights and the routes' weights are chosen.
        test: The tasks whose results are reported.
        withheld: Held-out texts, case-folded, which must also stay out of the other inputs' examples.
    """

    examples: Iterator[Example]
    size: int
    validation: Sequence[HeldOutTask] = ()
    test: Sequence[HeldOutTask] = ()
    withheld: frozenset[str] = frozenset()
