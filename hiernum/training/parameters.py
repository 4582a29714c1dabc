"""Which weights of a model learn, and how fast."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from hiernum.errors import require
from hiernum.modeling import HiernumModel
from hiernum.training.recipe import Recipe

# Adapters start at zero and are few, so they need larger steps than the weights that they stand for.
_LORA_FACTOR = 10


def check_lora(recipe: Recipe) -> None:
    if recipe.lora_rank:
        require("lora", "lora_rank", "peft")


@contextmanager
def learning(model: HiernumModel, recipe: Recipe) -> Iterator[list[dict[str, Any]]]:
    """The optimiser's groups, with everything else frozen. Adapters are merged into the model at the end.

    Word embeddings are half of a small model and barely move. They stay, as does a table made from them.
    """
    table, projection = model.hierarchic_embeddings, model.hierarchic_projection
    added = [projection] if table.summed else [projection, table]
    kept = [model.get_input_embeddings(), table, projection, getattr(model, "pooler", None)]
    for module in filter(None, kept):
        module.requires_grad_(False)
    adapted = _with_adapters(model, recipe) if recipe.lora_rank else None
    rate = recipe.learning_rate * (_LORA_FACTOR if adapted else 1)
    groups = [{"params": [weight for weight in model.parameters() if weight.requires_grad], "lr": rate}]
    if model.config.get_routes().enrichment:
        rate = recipe.learning_rate * recipe.new_layer_factor
        groups.append({"params": [module.weight.requires_grad_() for module in added], "lr": rate})
    attention = model.config._attn_implementation
    if model.device.type == "cpu":
        model.set_attn_implementation("eager")  # There the fused kind is far slower on the way back.
    try:
        yield groups
    finally:
        model.set_attn_implementation(attention)
        if adapted:
            adapted.merge_and_unload()
        model.requires_grad_(True)


def _with_adapters(model: HiernumModel, recipe: Recipe) -> Any:
    from peft import LoraConfig, get_peft_model

    layers = [
        name for name, module in model.named_modules() if ".layer." in name and isinstance(module, nn.Linear)
    ]
    config = LoraConfig(r=recipe.lora_rank, lora_alpha=2 * recipe.lora_rank, target_modules=layers)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(recipe.seed)
        return get_peft_model(model, config)
