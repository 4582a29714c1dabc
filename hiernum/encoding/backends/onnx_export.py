"""A model's text vector as an ONNX graph."""

import logging
import warnings
from copy import deepcopy
from pathlib import Path

import onnx
import torch
from onnx.external_data_helper import set_external_data
from torch import Tensor, nn

from hiernum.encoding.backends.onnx_runtime import GRAPHS, INPUTS
from hiernum.encoding.backends.quantising import quantise
from hiernum.modeling import HiernumModel
from hiernum.modeling.packing import UNSEEN

_OPSET = 20
_ROWS_AT_ONCE = 8192
# Smaller tensors, such as shapes, stay in the graph.
_EXTERNAL_BYTES = 1024


class _Folded(nn.Module):
    """Enrichment is linear, so each token's and each concept's part in it is worked out beforehand."""

    def __init__(self, model: HiernumModel) -> None:
        super().__init__()
        self.model = model
        words, h_ids = model.get_input_embeddings().weight, torch.arange(model.config.concept_count + 1)
        self.words = nn.Buffer(
            torch.cat([model.enrich(rows, h_ids.new_zeros(len(rows))) for rows in words.split(_ROWS_AT_ONCE)])
        )
        self.concepts = nn.Buffer(
            torch.cat(
                [
                    model.enrich(words.new_zeros(len(some), words.shape[1]), some)
                    for some in h_ids.split(_ROWS_AT_ONCE)
                ]
            )
        )

    def forward(self, input_ids: Tensor, attention_mask: Tensor, hierarchic_index_ids: Tensor) -> Tensor:
        lookup = nn.functional.embedding
        concepts = lookup(hierarchic_index_ids.abs(), self.concepts) * hierarchic_index_ids.sign()[..., None]
        states = self.model.read(
            lookup(input_ids, self.words) + concepts,
            attention_mask=(1 - attention_mask[:, None, None]) * UNSEEN,
            position_ids=self.model.positions(attention_mask),
        )
        return self.model.text_pooling(states.last_hidden_state, attention_mask)


def write_graphs(model: HiernumModel, folder: Path) -> None:
    graph = _trace(deepcopy(model).to("cpu", torch.float32))
    # One at a time: saving moves a graph's weights out of it.
    for name, one in (("int8", quantise(deepcopy(graph))), ("onnx", graph)):
        # `save_as_external_data` would fail if the working folder held a file of this name.
        for tensor in one.graph.initializer:
            if len(tensor.raw_data) >= _EXTERNAL_BYTES:
                set_external_data(tensor, f"{GRAPHS[name]}.data")
        onnx.save(one, folder / GRAPHS[name])


@torch.no_grad()
def _trace(model: HiernumModel) -> onnx.ModelProto:
    model.set_attn_implementation("eager")
    # The exporter talks of torchvision, and of its own deprecations.
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _Folded(model).eval(),
                tuple(torch.ones(2, 3, dtype=torch.long) for _ in INPUTS),
                input_names=INPUTS,
                output_names=["text_embedding"],
                dynamic_shapes=[{0: "texts", 1: "tokens"}] * len(INPUTS),
                opset_version=_OPSET,
                verbose=False,
            )
    finally:
        log.setLevel(level)
    assert program is not None
    # These hold stack traces, and with them the paths of the machine that exports.
    graph = program.model.graph
    graph.metadata_props.clear()
    for node in graph.all_nodes():
        node.metadata_props.clear()
    return program.model_proto
