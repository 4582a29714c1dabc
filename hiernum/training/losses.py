"""What a step minimises.

Both losses see the text vector alone. With the concept vector beside it the ontology's examples would be too
easy, and the text side would learn nothing.
"""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiernum.encoding import Encoder
from hiernum.encoding.reading import Reading, embed

# Cosines are multiplied by this before a softmax.
SCALE = 20
_BATCH_TOKENS = 16384

Batch = dict[str, list[Any]]


def contrastive(first: Tensor, second: Tensor, rivals: Tensor) -> Tensor:
    """Each row of one side should pick its partner on the other, from among its `rivals` (a square mask)."""
    partners = torch.arange(len(first), device=first.device)
    hidden = ~rivals.to(first.device) & (partners[:, None] != partners)
    logits = (SCALE * first @ second.T).masked_fill(hidden, -torch.inf)
    return (functional.cross_entropy(logits, partners) + functional.cross_entropy(logits.T, partners)) / 2


def ranking(first: Tensor, second: Tensor, scores: Tensor) -> Tensor:
    """CoSENT: a pair with a higher score should have a higher cosine. Only the scores' order counts."""
    cosines = SCALE * (first * second).sum(dim=1)
    lower = (scores[:, None] < scores).to(first.device)
    inversions = (cosines[:, None] - cosines).masked_fill(~lower, -torch.inf)
    return functional.pad(inversions.flatten(), (1, 0)).logsumexp(dim=0)


class Objective(nn.Module):
    """The whole loss in one `forward`, as distributed training needs, however many batches the texts take."""

    def __init__(self, encoder: Encoder, tag_dropout: float, seed: int) -> None:
        super().__init__()
        self.model = encoder.model
        self._encoder = encoder
        self._tag_dropout = tag_dropout
        self._random = random.Random(seed)

    def forward(self, examples: Batch, pairs: Batch | None) -> Tensor:
        sides = [examples["first"], examples["second"], *([pairs["first"], pairs["second"]] if pairs else [])]
        vectors = self._vectors([text for side in sides for text in side]).split(
            [len(side) for side in sides]
        )
        rivals = _differ(examples["subject"]) & _differ(examples["first"]) & _differ(examples["second"])
        loss = contrastive(vectors[0], vectors[1], rivals)
        if pairs:
            loss = loss + ranking(vectors[2], vectors[3], torch.tensor(pairs["score"], dtype=torch.float64))
        return loss

    def _vectors(self, texts: list[str]) -> Tensor:
        readings = [self._with_misses(one) for one in self._encoder.reader(texts, self._encoder.prompt())]
        batches = list(embed(self.model, readings, _BATCH_TOKENS))
        order = torch.tensor([place for places, _ in batches for place in places]).argsort()
        return torch.cat([output["text_embedding"] for _, output in batches])[order]

    def _with_misses(self, reading: Reading) -> Reading:
        missed = {h_id for h_id in reading.h_ids if self._random.random() < self._tag_dropout}
        return reading._replace(token_h_ids=[0 if h_id in missed else h_id for h_id in reading.token_h_ids])


def _differ(values: Sequence[str]) -> Tensor:
    codes = torch.tensor([values.index(value) for value in values])
    return codes[:, None] != codes
