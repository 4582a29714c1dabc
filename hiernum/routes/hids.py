"""H-ids, which are the input of all three routes, and tokenized texts that carry them.

An H-id is a concept's row in the ontology plus one, with a minus sign if its mention is negated. Every token
of a mention has the mention's H-id, and all other tokens have 0. Beside it, each token has its mention's
weight (`Mention.weight`), or 0.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiernum.ontology import Ontology
from hiernum.ontology.names import LOOSE
from hiernum.routes.channel import Array
from hiernum.text.folding import fold_name

if TYPE_CHECKING:
    from tokenizers import Encoding

    from hiernum.tagging import Tagger
    from hiernum.text.scripts import Unreadable

H_IDS, MENTION_WEIGHTS, PROMPT_MASK = "hierarchic_index_ids", "mention_weights", "prompt_mask"

HIds = Sequence[int]
# The start and end of a mention in its text, its H-id, and its weight.
MentionSpan = tuple[int, int, int, float]


class Senses(list[int]):
    """The H-ids of a text that is one ambiguous name. Only the closest sense counts in a comparison."""


class Weighted(list[int]):
    """The distinct H-ids of a text whose mentions differ in weight, with each one's greatest weight."""

    weights: list[float]


def h_id(ontology: Ontology, concept: str, negated: bool = False) -> int:
    """Return the H-id of a mention of the concept with this id."""
    return (ontology.row(concept) + 1) * (-1 if negated else 1)


def concepts_of(ontology: Ontology, text: str, spans: Sequence[MentionSpan]) -> list[int]:
    """Return a text's distinct H-ids, sorted; as `Weighted` if its mentions differ in weight.

    A text that is only a name of several concepts has no context to choose by, and gets all its `Senses`.
    """
    if len(spans) == 1 and len(rows := ontology.rows_by_name.get(name := fold_name(text), ())) > 1:
        names = ontology.contents.names
        exact = {
            row + 1 for row in rows if any(k != LOOSE and fold_name(t) == name for t, _, k in names[row])
        }
        if len(exact) > 1 and spans[0][2] in exact:
            return Senses(sorted(exact))
    if len({span[3] for span in spans}) < 2:
        return sorted({span[2] for span in spans})
    greatest = dict(sorted([span[2:] for span in spans]))
    weighted = Weighted(greatest)
    weighted.weights = list(greatest.values())
    return weighted


# Not a named tuple, which `Trainer` would take apart when it moves a batch to its device.
@dataclass(slots=True)
class TokenizedText:
    """A text's tokens and H-ids, as the model takes them.

    Attributes:
        tokens, token_h_ids: The token ids and H-ids of the first window, which most texts fit in.
        token_weights: The tokens' weights, or None where every mention counts in full.
        h_ids: The distinct H-ids of the whole text.
        prompt_end: The index of the first token after the prompt; 0 if there is no prompt.
        later_windows: The rest of a text that is longer than the model's maximum length.
        unreadable: The part that the base cannot read, if that is a quarter of the text or more.
    """

    tokens: list[int]
    token_h_ids: list[int]
    h_ids: list[int]
    prompt_end: int = 0
    later_windows: Sequence[TokenizedText] = ()
    unreadable: Unreadable | None = None
    token_weights: list[float] | None = None

    @property
    def windows(self) -> list[TokenizedText]:
        return [self, *self.later_windows]

    @property
    def is_plain(self) -> bool:
        """Whether the text is one readable window, whose vector needs no `pooled`."""
        return not (self.later_windows or self.unreadable)

    def pooled(self, xp: ModuleType, vectors: Array) -> Array:
        """Pool the windows' vectors (windows, width) into a unit vector. `xp` is NumPy or torch.

        The mean is weighted by length. The part that the base cannot read adds a hash of its characters.
        """
        placement = {"dtype": vectors.dtype, "device": vectors.device}
        vector = xp.asarray([len(one.tokens) - one.prompt_end for one in self.windows], **placement) @ vectors
        if self.unreadable:
            share, hashed = (
                self.unreadable.share,
                xp.asarray(self.unreadable.direction(len(vector)), **placement),
            )
            vector = (1 - share) ** 0.5 * vector + share**0.5 * xp.linalg.vector_norm(vector) * hashed
        return vector / xp.linalg.vector_norm(vector)


class Tokens(NamedTuple):
    """A batch of texts' tokens, concatenated without padding.

    Attributes:
        ids, h_ids: Each token's id and H-id, of shape (tokens,).
        owners, positions: The index of each token's text, and its position in that text, of shape (tokens,).
        lengths: Each text's number of tokens, of shape (texts,).
    """

    ids: NDArray[np.int64]
    h_ids: NDArray[np.int64]
    owners: NDArray[np.int64]
    positions: NDArray[np.int64]
    lengths: NDArray[np.int64]

    @classmethod
    def of(cls, texts: Sequence[TokenizedText]) -> Tokens:
        """Concatenate the first window of each text."""
        lengths = np.array([len(text.tokens) for text in texts], dtype=np.int64)
        ids = np.fromiter(chain.from_iterable([text.tokens for text in texts]), np.int64)
        h_ids = np.fromiter(chain.from_iterable([text.token_h_ids for text in texts]), np.int64)
        owners = np.arange(len(lengths)).repeat(lengths)
        return cls(ids, h_ids, owners, np.arange(len(ids)) - (lengths.cumsum() - lengths)[owners], lengths)

    def padded(self) -> NDArray[np.int64]:
        """Return the token ids, the attention mask and the H-ids, of shape (3, texts, longest)."""
        inputs = np.zeros((3, len(self.lengths), self.lengths.max()), dtype=np.int64)
        inputs[:, self.owners, self.positions] = self.ids, np.ones_like(self.ids), self.h_ids
        return inputs


def tokens_without_prompts(texts: Sequence[TokenizedText]) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Return the text index, id, H-id and weight of all windows' tokens but the prompts', each (tokens,)."""
    # The order of the tokens does not matter, so all first windows come first.
    later = [(owner, window) for owner, text in enumerate(texts) for window in text.later_windows]
    windows = [*texts, *(window for _, window in later)]
    tokens = Tokens.of(windows)
    weights = (tokens.h_ids != 0).astype(np.float32)
    for window, stop in zip(windows, tokens.lengths.cumsum().tolist(), strict=True):
        if window.token_weights:
            weights[stop - len(window.tokens) : stop] = window.token_weights
    if not later and not any(text.prompt_end for text in texts):  # Speed trick: the usual case.
        return tokens.owners, tokens.ids, tokens.h_ids, weights
    owners = np.array([*range(len(texts)), *(owner for owner, _ in later)])
    kept = tokens.positions >= np.array([window.prompt_end for window in windows])[tokens.owners]
    return owners[tokens.owners[kept]], tokens.ids[kept], tokens.h_ids[kept], weights[kept]


def prompt_end(encoding: Encoding, prompt_length: int) -> int:
    """Find the first token that lies past a prompt of this many characters. Padding may stand on the left."""
    places = [place for place, side in enumerate(encoding.sequence_ids) if side == 0]
    offsets = encoding.offsets
    return next((place for place in places if offsets[place][1] > prompt_length), max(places, default=0) + 1)


def spans_in(tagger: Tagger, text: str, shift: int = 0) -> list[MentionSpan]:
    """Tag a text, and return its mentions' spans with `shift` added to their offsets."""
    return [
        (m.start + shift, m.end + shift, h_id(tagger.ontology, m.concept, m.negated), m.weight)
        for m in tagger.tag(text)
    ]


def mark_tokens(
    encoding: Encoding, sides: Sequence[Iterable[MentionSpan]], words: Sequence[Sequence[str]] | None = None
) -> tuple[list[int], list[float]]:
    """Return each token's H-id and weight. `sides` has the mentions of the encoding's one or two texts.

    For texts that came split into `words`, the spans index those words joined by spaces.
    """
    h_ids, weights = [0] * len(encoding), [0.0] * len(encoding)
    for side, spans in enumerate(sides):
        if not spans or side not in (sequences := encoding.sequence_ids):
            continue
        first = sequences.index(side)
        last = first + sequences.count(side)
        offsets = encoding.offsets[first:last]
        if words is not None:
            shifts = [0, *accumulate(len(word) + 1 for word in words[side])]
            inside = zip(offsets, encoding.word_ids[first:last], strict=True)
            offsets = [(start + shifts[word or 0], end + shifts[word or 0]) for (start, end), word in inside]
        h_ids[first:last], weights[first:last] = mark_offsets(offsets, spans)
    return h_ids, weights


def mark_offsets(
    offsets: Sequence[tuple[int, int]], spans: Iterable[MentionSpan]
) -> tuple[list[int], list[float]]:
    """Give each token, by its start and end, the H-id and weight of the shortest mention that it lies in."""
    h_ids, weights = [0] * len(offsets), [0.0] * len(offsets)
    starts, ends = zip(*offsets, strict=True)
    for start, end, mention_h_id, weight in sorted(spans, key=lambda span: span[0] - span[1]):
        low, high = bisect_right(ends, start), bisect_left(starts, end)
        h_ids[low:high], weights[low:high] = [mention_h_id] * (high - low), [weight] * (high - low)
    return h_ids, weights
