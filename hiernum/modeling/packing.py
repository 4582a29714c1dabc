"""Many texts in one pass through the model, several to a row, with next to no padding.

All that depends on the texts is worked out on the host, so a GPU is never waited for.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from hiernum.modeling.model import HiernumModel
from hiernum.routes.channel import Lineage, Tables, lineage
from hiernum.routes.hids import Tokens

UNSEEN = -1e4
# Up to this many tokens go in one row. Attention over it costs less than the padding of several would.
ONE_ROW = 320
# Rows come in few widths, because the matrix routines are compiled anew for each shape.
_LEARNING_STEP, _ONE_ROW_STEP = 16, 8
_MOST_TOKENS = {"cpu": 4096}
_MOST_ACCELERATOR_TOKENS = 16384


def sent(array: Any, device: torch.device) -> Tensor:
    tensor = torch.as_tensor(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def text_vectors(model: HiernumModel, tables: Tables, tokens: Tokens) -> Tensor:
    """What the model gives each text alone, as `text_embedding`: a token attends only to its own text."""
    lengths, device, learning = tokens.lengths, model.device, torch.is_grad_enabled()
    width = len(tokens.ids) if len(tokens.ids) <= ONE_ROW and not learning else int(lengths.max())
    step = _LEARNING_STEP if learning else _ONE_ROW_STEP if width == len(tokens.ids) else 1
    width += -width % step
    starts = _first_fit(lengths, width)
    packed = np.zeros((4, starts.max() // width + 1, width), dtype=np.int64)
    columns = tokens.ids, tokens.h_ids, tokens.positions + model.first_position, tokens.owners + 1
    packed.reshape(4, -1)[:, starts[tokens.owners] + tokens.positions] = columns

    most = _MOST_TOKENS.get(device.type, _MOST_ACCELERATOR_TOKENS) if learning else packed.size
    *earlier, last = np.split(packed, range(0, packed.shape[1], max(1, most // width))[1:], axis=1)
    # All but the last part are worked out again on the way back, so memory does not grow with long texts.
    parts = [checkpoint(_states, model, tables, part, use_reentrant=False) for part in earlier]
    states = torch.cat([*parts, _states(model, tables, last)]).flatten(end_dim=1)

    real = np.arange(lengths.max()) < lengths[:, None]
    gathered = sent(starts[:, None] + real * np.arange(real.shape[1]), device)
    return model.text_pooling(torch.nn.functional.embedding(gathered, states), sent(real, device))


def _states(model: HiernumModel, tables: Tables, rows: NDArray) -> Tensor:
    device = model.device
    tokens, h_ids, positions, texts = sent(rows, device)
    ancestry = Lineage(*(sent(array, device) for array in lineage(np, tables, rows[1])))
    embedded = model.enrich(model.get_input_embeddings()(tokens), h_ids, ancestry)
    # Given no mask, transformers would look at the positions, and so wait.
    seeing = texts if (rows[3, :, 0] != rows[3, :, -1]).any() else texts[:, :1]
    mask = (seeing[:, None, :, None] != texts[:, None, None, :]).to(embedded.dtype) * UNSEEN
    return model.read(embedded, attention_mask=mask, position_ids=positions).last_hidden_state


def _first_fit(lengths: NDArray, width: int) -> NDArray:
    """Where each text starts, counted through the rows: longest first, each into the first row with room."""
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
