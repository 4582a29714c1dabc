"""What the tagger finds, and how much each finding counts in a score."""

from dataclasses import dataclass
from itertools import compress

# A mention's weight is multiplied by each of these that applies. Every product is a multiple of 1/256.
DOUBTED_WEIGHT, OTHER_PERSON_WEIGHT, PAST_WEIGHT, EVERYDAY_WEIGHT = 0.5, 0.25, 0.75, 0.125


@dataclass(frozen=True, slots=True)
class Mention:
    """One place where a text speaks of a concept.

    Args:
        start: The offset of its first character.
        end: The offset after its last character, so that `text[start:end]` is the mention as typed.
        concept: The concept's id.
        negated: Whether the text denies it, as in "no seizures".
        doubted: Whether the text leaves it open, as in "rule out pneumonia".
        other_person: Whether it is someone else's, as in "mother had seizures".
        past: Whether it is over, as in "history of asthma".
        everyday: Whether it is only an everyday word, such as "left" or "mild", that happens to be a name.
    """

    start: int
    end: int
    concept: str
    negated: bool = False
    doubted: bool = False
    other_person: bool = False
    past: bool = False
    everyday: bool = False

    @property
    def remarks(self) -> tuple[str, ...]:
        """The reasons, in words, for which it counts less than in full."""
        flags = self.doubted, self.other_person, self.past, self.everyday
        return tuple(compress(("doubted", "someone else's", "past", "everyday word"), flags))

    @property
    def weight(self) -> float:
        """How much it counts in a score, from above 0 to 1. A denial counts in full, but against."""
        if not (self.doubted or self.other_person or self.past or self.everyday):
            return 1.0
        return (
            DOUBTED_WEIGHT**self.doubted
            * OTHER_PERSON_WEIGHT**self.other_person
            * PAST_WEIGHT**self.past
            * EVERYDAY_WEIGHT**self.everyday
        )
