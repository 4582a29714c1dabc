"""The loss of a teacher's lesson."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from hiernum.modeling.packing import sent
from hiernum.training.data.splits import Example

# Most pairs of a lesson are unrelated. A pair weighs e times as much for each such step in its cosine.
_STEP = 0.15
# This brings the loss to about the size of the others.
_SCALE = 100


def imitation(vectors: Tensor, lesson: Sequence[Example]) -> Tensor:
    """The weighted variance of the cosines' errors. A shift of them all changes no order, and is free."""
    targets = sent(np.array([one.targets for one in lesson], np.float32), vectors.device)
    known, targets = ~targets.isnan(), targets.nan_to_num()
    cosines = vectors @ vectors.T
    weights = known * (torch.maximum(cosines.detach(), targets) / _STEP).exp()
    weights = weights / weights.sum().clamp(min=1e-12)
    errors = cosines - targets
    return _SCALE * (weights * (errors - (weights * errors).sum()).square()).sum()
