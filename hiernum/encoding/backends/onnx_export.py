"""Exporting a model's text encoder as ONNX graphs, in float32 and int8."""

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
from hiernum.modeling.packing import MASKED_SCORE

_OPSET = 20
_ROWS_AT_ONCE = 8192
# Smaller tensors, such as shapes, stay in the graph.
_EXTERNAL_BYTES = 1024


class _FoldedEncoder(nn.Module):
    """The text encoder with enrichment folded into two embedding tables, for tokens and for concepts.

    Speed trick: enrichment is linear, so each token's and each concept's contribution is precomputed.
    """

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
                    model.enrich(words.new_zeros(len(chunk), words.shape[1]), chunk)
                    for chunk in h_ids.split(_ROWS_AT_ONCE)
                ]
            )
        )

    def forward(self, input_ids: Tensor, attention_mask: Tensor, hierarchic_index_ids: Tensor) -> Tensor:
        lookup = nn.functional.embedding
        concepts = lookup(hierarchic_index_ids.abs(), self.concepts) * hierarchic_index_ids.sign()[..., None]
        states = self.model.read(
            lookup(input_ids, self.words) + concepts,
            attention_mask=(1 - attention_mask[:, None, None]) * MASKED_SCORE,
            position_ids=self.model.positions(attention_mask),
        )
        return self.model.text_pooling(states.last_hidden_state, attention_mask)


def write_graphs(model: HiernumModel, folder: Path) -> None:
    """Write the float32 and int8 graphs into a folder, each with a `.data` file of weights."""
    graph = _trace(deepcopy(model).to("cpu", torch.float32))
    # Quantise a copy first, because saving removes the weights from a graph.
    for name, variant in (("int8", quantise(deepcopy(graph))), ("onnx", graph)):
        # `save_as_external_data` would fail if the working folder held a file of this name.
        for tensor in variant.graph.initializer:
            if len(tensor.raw_data) >= _EXTERNAL_BYTES:
                set_external_data(tensor, f"{GRAPHS[name]}.data")
        onnx.save(variant, folder / GRAPHS[name])


@torch.no_grad()
def _trace(model: HiernumModel) -> onnx.ModelProto:
    """Trace the model to ONNX, with dynamic batch size and length."""
    model.set_attn_implementation("eager")
    # Silence the exporter's warnings about torchvision and its own deprecations.
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _FoldedEncoder(model).eval(),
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
    # Drop the metadata: its stack traces hold the exporting machine's paths.
    graph = program.model.graph
    graph.metadata_props.clear()
    for node in graph.all_nodes():
        node.metadata_props.clear()
    return program.model_proto
