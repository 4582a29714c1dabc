"""The steps of training, on whatever devices accelerate was launched with."""

import math
from collections.abc import Iterator
from itertools import repeat

import numpy as np
import torch
from accelerate import Accelerator
from datasets import Dataset
from tqdm.auto import tqdm
from transformers import get_linear_schedule_with_warmup

from hiernum.encoding import Encoder
from hiernum.errors import HiernumError
from hiernum.modeling import HiernumModel
from hiernum.training.losses import Batch, Objective
from hiernum.training.recipe import Recipe

WARMUP_SHARE = 0.1
_STEPS_BETWEEN_CHECKS = 10


def optimise(
    accelerator: Accelerator,
    encoder: Encoder,
    recipe: Recipe,
    steps: int,
    examples: Dataset,
    pairs: Dataset | None,
    verbose: bool,
) -> list[float]:
    """Train the encoder in place, and return each step's loss."""
    model = encoder.model
    objective = Objective(encoder, recipe.tag_dropout, recipe.seed + accelerator.process_index)
    optimizer = torch.optim.AdamW(_parameter_groups(model, recipe), weight_decay=0, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, int(WARMUP_SHARE * steps), steps)
    objective, optimizer = accelerator.prepare(objective, optimizer)
    example_batches = _batches(accelerator, examples, examples_a_step(recipe, pairs), recipe.seed)
    pair_batches = _batches(accelerator, pairs, recipe.batch_size, recipe.seed) if pairs else repeat(None)

    losses = torch.zeros(steps, device=accelerator.device)
    objective.train()
    with tqdm(range(steps), desc="Training", unit="step", disable=not verbose, mininterval=1) as bar:
        for step in bar:
            loss = objective(next(example_batches), next(pair_batches))
            accelerator.backward(loss)
            accelerator.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            losses[step] = loss.detach()
            # Reading a loss makes a GPU wait, so it is not done at every step.
            if (step + 1) % _STEPS_BETWEEN_CHECKS == 0 or step + 1 == steps:
                recent = losses[: step + 1][-_STEPS_BETWEEN_CHECKS:].mean().item()
                if not math.isfinite(recent):
                    raise HiernumError(f"The loss became {recent} by step {step + 1}. Lower learning_rate.")
                bar.set_postfix(loss=f"{recent:.3f}", refresh=False)
    model.requires_grad_(True).concept_channel.requires_grad_(False)
    model.eval()
    return [round(loss, 4) for loss in losses.tolist()]


def examples_a_step(recipe: Recipe, pairs: Dataset | None) -> int:
    """Beside the user's pairs, the ontology's examples take second place."""
    return recipe.batch_size // 2 if pairs else recipe.batch_size


def _parameter_groups(model: HiernumModel, recipe: Recipe) -> list[dict[str, object]]:
    """Freeze what should not learn, and give the added layers their own rate.

    Word embeddings are half of a small model and barely move. An H-id table made from them stays too.
    """
    table, projection = model.hierarchic_embeddings, model.hierarchic_projection
    added = [projection] if table.links else [projection, table]
    for module in (
        model.get_input_embeddings(),
        getattr(model, "pooler", None),
        model.concept_channel,
        table,
    ):
        if module is not None:
            module.requires_grad_(False)
    projection.requires_grad_(False)
    groups = [{"params": [p for p in model.parameters() if p.requires_grad], "lr": recipe.learning_rate}]
    if model.config.get_routes().enrichment:
        rate = recipe.learning_rate * recipe.new_layer_factor
        groups.append({"params": [module.weight.requires_grad_() for module in added], "lr": rate})
    return groups


def _batches(accelerator: Accelerator, data: Dataset, size: int, seed: int) -> Iterator[Batch]:
    """This process's batches, epoch after epoch. All processes shuffle alike, and each takes its share."""
    generator = np.random.default_rng(seed)
    size = min(size, len(data))
    while True:
        order = generator.permutation(len(data))
        share = np.roll(order, -accelerator.process_index * len(data) // accelerator.num_processes)
        for start in range(0, max(len(data) // accelerator.num_processes - size, 0) + 1, size):
            yield data[share[start : start + size]]
