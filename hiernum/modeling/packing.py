"""Sequence packing: several texts share a row, under a block-diagonal mask, so there is little padding.

Speed trick: indices and shapes that depend on the texts are computed on the host, which avoids device-to-host
syncs.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from hiernum.modeling.model import HiernumModel
from hiernum.routes.channel import Tables
from hiernum.routes.enrichment import Lineage, lineage
from hiernum.routes.hids import Tokens

MASKED_SCORE = -1e4  # added to the attention scores of masked positions
# Speed trick: up to this many tokens go in one row, whose attention costs less than padding several would.
ONE_ROW = 320
# Speed trick: round row widths up to a multiple of these, since matrix kernels are compiled for each shape.
_TRAINING_STEP, _ONE_ROW_STEP = 16, 8
_MOST_TOKENS = {"cpu": 4096}
_MAX_ACCELERATOR_TOKENS = 16384


def to_device(array: Any, device: torch.device) -> Tensor:
    """Copy an array to a device, without blocking on CUDA."""
    tensor = torch.as_tensor(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def text_vectors(model: HiernumModel, tables: Tables, tokens: Tokens) -> Tensor:
    """Return unit text vectors, (texts, text size), equal to the `text_embedding` of each text run alone."""
    lengths, device, with_grad = tokens.lengths, model.device, torch.is_grad_enabled()
    width = len(tokens.ids) if len(tokens.ids) <= ONE_ROW and not with_grad else int(lengths.max())
    step = _TRAINING_STEP if with_grad else _ONE_ROW_STEP if width == len(tokens.ids) else 1
    width += -width % step
    starts = _first_fit(lengths, width)
    packed = np.zeros((4, starts.max() // width + 1, width), dtype=np.int64)
    columns = tokens.ids, tokens.h_ids, tokens.positions + model.first_position, tokens.owners + 1
    packed.reshape(4, -1)[:, starts[tokens.owners] + tokens.positions] = columns

    max_tokens = _MOST_TOKENS.get(device.type, _MAX_ACCELERATOR_TOKENS) if with_grad else packed.size
    *earlier, last = np.split(packed, range(0, packed.shape[1], max(1, max_tokens // width))[1:], axis=1)
    # Gradient checkpointing on all but the last part keeps memory from growing with long texts.
    parts = [checkpoint(_hidden_states, model, tables, part, use_reentrant=False) for part in earlier]
    states = torch.cat([*parts, _hidden_states(model, tables, last)]).flatten(end_dim=1)

    is_token = np.arange(lengths.max()) < lengths[:, None]
    gathered = to_device(starts[:, None] + is_token * np.arange(is_token.shape[1]), device)
    return model.text_pooling(torch.nn.functional.embedding(gathered, states), to_device(is_token, device))


def _hidden_states(model: HiernumModel, tables: Tables, rows: NDArray) -> Tensor:
    """Run the encoder on packed rows, and return its last hidden states, (rows, width, hidden size).

    `rows` is (4, rows, width): token ids, H-ids, positions, and text numbers from 1, with 0 for padding.
    """
    device = model.device
    tokens, h_ids, positions, texts = to_device(rows, device)
    ancestry = Lineage(*(to_device(array, device) for array in lineage(np, tables, rows[1])))
    embedded = model.enrich(model.get_input_embeddings()(tokens), h_ids, ancestry)
    # Speed trick: always pass a mask, or transformers would inspect the positions and force a sync.
    # If each row is one unpadded text, a mask that broadcasts over the queries is enough.
    query_texts = texts if (rows[3, :, 0] != rows[3, :, -1]).any() else texts[:, :1]
    mask = (query_texts[:, None, :, None] != texts[:, None, None, :]).to(embedded.dtype) * MASKED_SCORE
    return model.read(embedded, attention_mask=mask, position_ids=positions).last_hidden_state


def _first_fit(lengths: NDArray, width: int) -> NDArray:
    """Pack texts into rows by first-fit decreasing. Return each text's offset in the flattened rows."""
    if lengths.sum() <= width:
        return lengths.cumsum() - lengths
    if 2 * lengths.min() > width:
        return np.arange(len(lengths)) * width
    used = np.zeros(len(lengths), dtype=np.int64)
    starts = np.empty_like(used)
    for text in np.argsort(-lengths, kind="stable"):
        row = np.argmax(used + lengths[text] <= width)
        starts[text] = row * width + used[row]
        used[row] += lengths[text]
    return starts
