"""All the texts of a step in one pass through the model, several to a row, with next to no padding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from hiernum.encoding.reading import Reading
from hiernum.modeling import HiernumModel

# Rows come in few widths, because the matrix routines are compiled anew for each shape.
_WIDTH_STEP = 16
_UNSEEN = -1e4
_MOST_TOKENS = {"cpu": 4096}
_MOST_ACCELERATOR_TOKENS = 16384


def text_vectors(model: HiernumModel, readings: Sequence[Reading]) -> Tensor:
    """What the model gives each text alone, as `text_embedding`: a token attends only to its own text."""
    lengths = np.array([len(reading.tokens) for reading in readings])
    width = -(-int(lengths.max()) // _WIDTH_STEP) * _WIDTH_STEP
    starts = _first_fit(lengths, width)
    real = np.arange(lengths.max()) < lengths[:, None]
    owners, positions = real.nonzero()
    places = starts[owners] + positions

    packed = np.zeros((4, (starts.max() // width + 1) * width), dtype=np.int64)
    packed[0, places] = [token for reading in readings for token in reading.tokens]
    packed[1, places] = [h_id for reading in readings for h_id in reading.token_h_ids]
    packed[2, places] = positions + model.first_position
    packed[3, places] = owners + 1
    rows = torch.from_numpy(packed).to(model.device).view(4, -1, width)
    parts = rows.split(max(1, _MOST_TOKENS.get(model.device.type, _MOST_ACCELERATOR_TOKENS) // width), dim=1)
    # All but the last part are worked out again on the way back, so memory does not grow with long texts.
    earlier = [checkpoint(_states, model, part, use_reentrant=False) for part in parts[:-1]]
    states = torch.cat([*earlier, _states(model, parts[-1])])

    gathered = torch.from_numpy(starts[:, None] + real * np.arange(real.shape[1])).to(model.device)
    unpacked = torch.nn.functional.embedding(gathered, states.flatten(end_dim=1))
    return model.text_pooling(unpacked, torch.from_numpy(real).to(model.device))


def _states(model: HiernumModel, rows: Tensor) -> Tensor:
    tokens, h_ids, positions, texts = rows
    mask = _UNSEEN * (texts[:, None, :, None] != texts[:, None, None, :])
    embedded = model.get_input_embeddings()(tokens)
    return model.read(embedded, h_ids, attention_mask=mask, position_ids=positions).last_hidden_state


def _first_fit(lengths: np.ndarray, width: int) -> np.ndarray:
    """Where each text starts, counted through the rows: longest first, each into the first row with room."""
    used = np.zeros(len(lengths), dtype=np.int64)
    starts = np.empty_like(used)
    for text in np.argsort(-lengths, kind="stable"):
        row = np.argmax(used + lengths[text] <= width)
        starts[text] = row * width + used[row]
        used[row] += lengths[text]
    return starts
