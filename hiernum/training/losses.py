"""The training losses: InfoNCE for positive pairs, CoSENT for scored pairs, and a distillation loss.

All of them see the text vector alone. With the concept vector beside it the ontology's examples would be too
easy, and the text side would learn nothing.
"""

import random
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hiernum.encoding import Encoder
from hiernum.modeling.packing import text_vectors, to_device
from hiernum.routes.hids import TokenizedText, Tokens
from hiernum.training.data.examples import DistillationExample, Example, PositivePair, ScoredPair

# The inverse temperature: InfoNCE and CoSENT multiply cosines by this.
SCALE = 20
# Most pairs of a distillation batch are unrelated, so each is weighted by a softmax of its cosine.
_DISTILLATION_TEMPERATURE = 0.15
# This brings the distillation loss to about the size of the others.
_DISTILLATION_SCALE = 100


def info_nce_loss(cosines: Tensor, negatives: Tensor) -> Tensor:
    """Return the symmetric InfoNCE loss, with in-batch negatives.

    Args:
        cosines: Shape (pairs, pairs + hard negatives). Column i is the positive of row i.
        negatives: A mask of that shape, on the host: the columns that count as negatives for each row.
    """
    positives = torch.arange(len(cosines), device=cosines.device)
    counted = negatives | torch.eye(*negatives.shape, dtype=torch.bool)
    logits = (SCALE * cosines).masked_fill(to_device(~counted, cosines.device), -torch.inf)
    reverse = logits[:, : len(logits)].T
    return (functional.cross_entropy(logits, positives) + functional.cross_entropy(reverse, positives)) / 2


def cosent_loss(cosines: Tensor, scores: Tensor) -> Tensor:
    """Return the CoSENT loss: a pair with a higher score should have a higher cosine.

    Both arguments have the shape (pairs,), and `scores` is on the host. Only the scores' order counts.
    """
    lower = to_device(scores[:, None] < scores, cosines.device)
    inversions = (SCALE * (cosines[:, None] - cosines)).masked_fill(~lower, -torch.inf)
    return functional.pad(inversions.flatten(), (1, 0)).logsumexp(dim=0)


def distillation_loss(vectors: Tensor, batch: Sequence[DistillationExample]) -> Tensor:
    """Return the weighted variance of the student's cosines less their targets, over all pairs of a batch.

    `vectors` has the shape (batch, width). Shifting all cosines changes no order, and so costs nothing.
    """
    targets = to_device(np.array([one.targets for one in batch], np.float32), vectors.device)
    known, targets = ~targets.isnan(), targets.nan_to_num()
    cosines = vectors @ vectors.T
    weights = known * (torch.maximum(cosines.detach(), targets) / _DISTILLATION_TEMPERATURE).exp()
    weights = weights / weights.sum().clamp(min=1e-12)
    errors = cosines - targets
    return _DISTILLATION_SCALE * (weights * (errors - (weights * errors).sum()).square()).sum()


class Objective(nn.Module):
    """The sum of a batch's losses, in one `forward` as distributed training needs."""

    def __init__(self, encoder: Encoder, tag_dropout: float, *, bfloat16: bool) -> None:
        super().__init__()
        self.model = encoder.model
        self._encoder, self._tag_dropout, self._bfloat16 = encoder, tag_dropout, bfloat16

    def forward(self, examples: Sequence[Example], rng: random.Random) -> Tensor:
        """Return the batch's loss. `rng` draws the tag dropout."""
        positive = [one for one in examples if isinstance(one, PositivePair)]
        scored = [one for one in examples if isinstance(one, ScoredPair)]
        distilled = [one for one in examples if isinstance(one, DistillationExample)]
        candidates = [one.second for one in positive] + [one.negative for one in positive if one.negative]
        sides = [
            [one.first for one in positive],
            candidates,
            [one.first for one in scored],
            [one.second for one in scored],
            [one.text for one in distilled],
        ]
        tokenized = self._encoder.read([text for side in sides for text in side])
        device = self.model.device.type
        tokens = Tokens.of([self._drop_tags(one, rng) for one in tokenized])
        with torch.autocast(device, torch.bfloat16) if self._bfloat16 else nullcontext():
            vectors = text_vectors(self.model, self._encoder.backend.tables, tokens)
        with torch.autocast(device, enabled=False):
            first, second, left, right, student = vectors.split(list(map(len, sides)))
            loss = distillation_loss(student, distilled) if distilled else vectors.new_zeros(())
            if positive:
                loss = loss + info_nce_loss(first @ second.T, _in_batch_negatives(positive, candidates))
            if scored:
                scores = torch.tensor([one.score for one in scored], dtype=torch.float64)
                loss = loss + cosent_loss((left * right).sum(dim=1), scores)
        return loss

    def _drop_tags(self, text: TokenizedText, rng: random.Random) -> TokenizedText:
        """Hide each of the text's concepts with the probability `tag_dropout`."""
        dropped = {h_id for h_id in text.h_ids if rng.random() < self._tag_dropout}
        return replace(text, token_h_ids=[0 if h_id in dropped else h_id for h_id in text.token_h_ids])


def _in_batch_negatives(pairs: Sequence[PositivePair], candidates: list[str]) -> Tensor:
    """Return a mask of shape (pairs, candidates): the candidates that are negatives for each pair.

    It leaves out false negatives: the texts of every pair that has this pair's first text or its subject.
    """
    by_text: dict[str, set[str]] = {}
    by_subject: dict[str, set[str]] = {}
    for first, second, subject, _ in pairs:
        for index, key in ((by_text, first), (by_text, second), (by_subject, subject)):
            index.setdefault(key, set()).update((first, second))
    positives = (by_text[pair.first] | by_subject[pair.subject] for pair in pairs)
    return torch.tensor([[text not in own for text in candidates] for own in positives])
