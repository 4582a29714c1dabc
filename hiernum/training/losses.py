"""What a step minimises.

Both losses see the text vector alone. With the concept vector beside it the ontology's examples would be too
easy, and the text side would learn nothing.
"""

import random
from collections.abc import Sequence
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiernum.encoding import Encoder
from hiernum.modeling.packing import sent, text_vectors
from hiernum.routes.hids import TokenizedText, Tokens
from hiernum.training.data.splits import Example
from hiernum.training.imitation import imitation

# Cosines are multiplied by this before a softmax.
SCALE = 20


def contrastive(cosines: Tensor, rivals: Tensor) -> Tensor:
    """Row i should pick column i from among its `rivals`, and the reverse. Further columns are negatives."""
    partners = torch.arange(len(cosines), device=cosines.device)
    shown = rivals | torch.eye(*rivals.shape, dtype=torch.bool)
    logits = (SCALE * cosines).masked_fill(sent(~shown, cosines.device), -torch.inf)
    back = logits[:, : len(logits)].T
    return (functional.cross_entropy(logits, partners) + functional.cross_entropy(back, partners)) / 2


def ranking(cosines: Tensor, scores: Tensor) -> Tensor:
    """CoSENT: a pair with a higher score should have a higher cosine. Only the scores' order counts."""
    lower = sent(scores[:, None] < scores, cosines.device)
    inversions = (SCALE * (cosines[:, None] - cosines)).masked_fill(~lower, -torch.inf)
    return functional.pad(inversions.flatten(), (1, 0)).logsumexp(dim=0)


class Objective(nn.Module):
    """The whole loss in one `forward`, as distributed training needs."""

    def __init__(self, encoder: Encoder, tag_dropout: float, *, bfloat16: bool) -> None:
        super().__init__()
        self.model = encoder.model
        self._encoder, self._tag_dropout, self._bfloat16 = encoder, tag_dropout, bfloat16

    def forward(self, examples: Sequence[Example], rng: random.Random) -> Tensor:
        alike = [example for example in examples if example.score is None and example.targets is None]
        lesson = [example for example in examples if example.targets is not None]
        scored = [example for example in examples if example.score is not None]
        sides = [
            [example.first for example in alike],
            [example.second for example in alike] + [one.negative for one in alike if one.negative],
            [example.first for example in scored],
            [example.second for example in scored],
            [example.first for example in lesson],
        ]
        readings = self._encoder.read([text for side in sides for text in side])
        device = self.model.device.type
        tokens = Tokens.of([self._with_misses(one, rng) for one in readings])
        with torch.autocast(device, torch.bfloat16) if self._bfloat16 else nullcontext():
            vectors = text_vectors(self.model, self._encoder.backend.tables, tokens)
        with torch.autocast(device, enabled=False):
            first, second, left, right, taught = vectors.split(list(map(len, sides)))
            loss = imitation(taught, lesson) if lesson else vectors.new_zeros(())
            if alike:
                loss = loss + contrastive(first @ second.T, _rivals(alike, sides[1]))
            if scored:
                scores = torch.tensor([example.score for example in scored], dtype=torch.float64)
                loss = loss + ranking((left * right).sum(dim=1), scores)
        return loss

    def _with_misses(self, reading: TokenizedText, rng: random.Random) -> TokenizedText:
        missed = {h_id for h_id in reading.h_ids if rng.random() < self._tag_dropout}
        return reading._replace(token_h_ids=[0 if h_id in missed else h_id for h_id in reading.token_h_ids])


def _rivals(examples: Sequence[Example], columns: list[str]) -> Tensor:
    """A column is no rival if it is the row's own text, or a partner of its text or of its subject."""
    partners: dict[tuple[bool, str], set[str]] = {}
    for first, second, subject, *_ in examples:
        for key in ((False, first), (False, second), (True, subject)):
            partners.setdefault(key, set()).update((first, second))
    alike = (partners[False, example.first] | partners[True, example.subject] for example in examples)
    return torch.tensor([[column not in own for column in columns] for own in alike])
