"""Choosing a model's trainable weights and their learning rates, with or without LoRA."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from hiernum.errors import require
from hiernum.modeling import HiernumModel
from hiernum.training.recipe import Recipe

# LoRA adapters start at zero and are few, so they need a higher learning rate than the full weights.
_LORA_FACTOR = 10


def check_lora(recipe: Recipe) -> None:
    """Refuse a recipe that asks for LoRA if peft is not installed."""
    if recipe.lora_rank:
        require("lora", "lora_rank", "peft")


@contextmanager
def trainable_groups(model: HiernumModel, recipe: Recipe) -> Iterator[list[dict[str, Any]]]:
    """Yield the optimiser's parameter groups, and freeze the rest. LoRA adapters are merged on exit.

    Word embeddings are half of a small model and barely move. They are frozen, as is a concept table that is
    summed from them.
    """
    table, projection = model.hierarchic_embeddings, model.hierarchic_projection
    added = [projection] if table.summed else [projection, table]
    frozen = [model.get_input_embeddings(), table, projection, getattr(model, "pooler", None)]
    for module in filter(None, frozen):
        module.requires_grad_(False)
    adapted = _with_adapters(model, recipe) if recipe.lora_rank else None
    rate = recipe.learning_rate * (_LORA_FACTOR if adapted else 1)
    groups = [{"params": [weight for weight in model.parameters() if weight.requires_grad], "lr": rate}]
    if model.config.get_routes().enrichment:
        rate = recipe.learning_rate * recipe.new_layer_factor
        groups.append({"params": [module.weight.requires_grad_() for module in added], "lr": rate})
    attention = model.config._attn_implementation
    # Speed trick: on a CPU, the backward pass of fused attention is far slower.
    if model.device.type == "cpu":
        model.set_attn_implementation("eager")
    try:
        yield groups
    finally:
        model.set_attn_implementation(attention)
        if adapted:
            adapted.merge_and_unload()
        model.requires_grad_(True)


def _with_adapters(model: HiernumModel, recipe: Recipe) -> Any:
    """Add seeded LoRA adapters to the transformer's linear layers, and return the peft model."""
    from peft import LoraConfig, get_peft_model

    layers = [
        name for name, module in model.named_modules() if ".layer." in name and isinstance(module, nn.Linear)
    ]
    config = LoraConfig(r=recipe.lora_rank, lora_alpha=2 * recipe.lora_rank, target_modules=layers)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(recipe.seed)
        return get_peft_model(model, config)
