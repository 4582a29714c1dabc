"""The training loop, on whatever devices accelerate was launched with.

It is not `SentenceTransformerTrainer`, chiefly for speed. The stock trainer pads each column of a batch and
runs the model once for each. Here all of a step's texts are packed and encoded together, with the word
embeddings frozen, which is several times as fast on the same pairs (docs/benchmarks.md, Training). A step
also sums the losses of several kinds of example, where the stock trainer takes one dataset a batch.
"""

import logging
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from time import monotonic
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor
from tqdm.auto import tqdm

from hiernum.encoding import Encoder
from hiernum.encoding.backends.pytorch import supports_bfloat16
from hiernum.errors import HiernumError
from hiernum.training.checkpoint import Checkpoint, Progress
from hiernum.training.data.examples import Example
from hiernum.training.losses import Objective
from hiernum.training.parameters import trainable_groups
from hiernum.training.recipe import Recipe

logger = logging.getLogger(__name__)

WARMUP_SHARE = 0.1
VALIDATIONS = 4
SECONDS_BETWEEN_CHECKPOINTS = 30
# Speed trick: reading a loss is a device-to-host sync, so it is not done at every step.
_STEPS_BETWEEN_CHECKS = 10


@dataclass(frozen=True)
class Plan:
    """What the loop is to do.

    Attributes:
        steps: How many steps the whole run has.
        batches: This process's examples for each step, from the first step even when resuming.
        validate: Returns the quality of the current weights. None if there is no validation data.
        checkpoint: Where to save the state from time to time, if anywhere.
        resume: Whether to start from that checkpoint, if it exists.
    """

    steps: int
    batches: Iterator[list[Example]]
    validate: Callable[[], float] | None
    checkpoint: Checkpoint | None
    resume: bool


def optimise(
    accelerator: Accelerator, encoder: Encoder, recipe: Recipe, plan: Plan, verbose: bool
) -> Progress:
    """Train the encoder in place, and leave it with the weights that validated best, even the initial ones.

    Dropout stays off, so a step depends on nothing but the weights, the optimiser, the seed and its number.
    """
    with trainable_groups(encoder.model, recipe) as groups:
        state = _TrainingState(groups, recipe.anchor)
        objective = Objective(
            encoder, recipe.tag_dropout, bfloat16=_uses_bfloat16(accelerator, recipe, encoder.model.device)
        )
        objective, optimizer = accelerator.prepare(objective, state.optimizer)
        if plan.resume and plan.checkpoint and plan.checkpoint.path.exists():
            state.restore(*plan.checkpoint.load(), accelerator.scaler)
            logger.info("Resuming at step %d of %d", len(state.progress.losses), plan.steps)
        elif plan.validate:
            state.validate(plan.validate)

        done, saved_at = len(state.progress.losses), monotonic()
        validation_steps = {math.ceil(plan.steps * (n + 1) / VALIDATIONS) for n in range(VALIDATIONS)}
        losses: list[Tensor] = []
        bar = tqdm(
            total=plan.steps, initial=done, desc="Training", unit="step", disable=not verbose, mininterval=1
        )
        with bar:
            for step, batch in enumerate(islice(plan.batches, done, plan.steps), done + 1):
                loss = objective(batch, random.Random(f"{recipe.seed} {step} {accelerator.process_index}"))
                accelerator.backward(loss)
                accelerator.clip_grad_norm_(state.weights, 1.0)
                state.set_rates(_linear_schedule(step, plan.steps))
                optimizer.step()
                optimizer.zero_grad()
                losses.append(loss.detach())
                bar.update()
                if step % _STEPS_BETWEEN_CHECKS and step not in validation_steps:
                    continue
                # The mean over the processes, so that all of them stop together.
                recent = accelerator.reduce(torch.stack(losses), "mean").tolist()
                state.check_finite(recent, step)
                state.progress.losses += [round(one, 4) for one in recent]
                losses.clear()
                bar.set_postfix(loss=f"{sum(recent) / len(recent):.3f}", refresh=False)
                if plan.validate and step in validation_steps:
                    state.validate(plan.validate)
                if (
                    plan.checkpoint
                    and accelerator.is_main_process
                    and monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS
                ):
                    plan.checkpoint.save(*state.snapshot(accelerator.scaler))
                    saved_at = monotonic()
        state.load_best()
    return state.progress


def _linear_schedule(step: int, steps: int) -> float:
    """Return the learning rate's multiplier at a step, counted from 1: linear warm-up, then decay."""
    warmup = max(1, WARMUP_SHARE * steps)
    return min(step / warmup, (steps + 1 - step) / (steps + 1 - warmup))


def _uses_bfloat16(accelerator: Accelerator, recipe: Recipe, device: torch.device) -> bool:
    """Return whether to autocast: if the hardware has bfloat16, and accelerate was given no precision."""
    unset = recipe.mixed_precision and accelerator.mixed_precision == "no"
    return unset and supports_bfloat16(device)


class _TrainingState:
    """The trainable weights, their optimiser, the best weights so far, and the run's progress."""

    def __init__(self, groups: list[dict[str, Any]], anchor: float) -> None:
        self._rates = [group["lr"] for group in groups]
        self.weights: list[Tensor] = [weight for group in groups for weight in group["params"]]
        self.optimizer = torch.optim.AdamW(groups, weight_decay=0, fused=True)
        self.progress = Progress()
        self._best: list[Tensor] = []
        self._anchor, self._start = anchor, self._copy() if anchor else []

    def set_rates(self, share: float) -> None:
        for group, rate in zip(self.optimizer.param_groups, self._rates, strict=True):
            group["lr"] = share * rate

    def check_finite(self, losses: list[float], step: int) -> None:
        """Refuse a NaN or infinite loss or weight. A step's loss does not show that step's own update."""
        if not all(map(math.isfinite, losses)) or not torch.nn.utils.get_total_norm(self.weights).isfinite():
            raise HiernumError(
                f"The loss turned NaN by step {step}, so training stopped and no model was saved. "
                "Lower learning_rate, or set mixed_precision to false."
            )

    def validate(self, measure: Callable[[], float]) -> None:
        """Validate the weights after interpolation, and keep a copy if they are the best so far."""
        step, current = len(self.progress.losses), self._copy()
        self._interpolate()
        self.progress.validation.append((step, measure()))
        if self.progress.best_step == step:
            self._best = self._copy()
        self._set_weights(current)

    def load_best(self) -> None:
        """Set the weights that validated best or, without validation, interpolate the last ones."""
        if self._best:
            self._set_weights(self._best)
        else:
            self._interpolate()

    def _copy(self) -> list[Tensor]:
        return [weight.detach().to("cpu", copy=True) for weight in self.weights]

    @torch.no_grad()
    def _interpolate(self) -> None:
        """Apply weight interpolation: move each weight the share `anchor` back to its initial value."""
        for weight, start in zip(self.weights, self._start, strict=False):
            weight.lerp_(start.to(weight.device), self._anchor)

    def snapshot(self, scaler: Any) -> tuple[dict[str, Tensor], Progress]:
        """Return what a checkpoint holds: the weights, the best weights, Adam's moments and progress."""
        tensors = {f"weight {n}": weight.detach() for n, weight in enumerate(self.weights)}
        tensors |= {f"best {n}": weight for n, weight in enumerate(self._best)}
        for n, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{name} {n}": moment for name, moment in moments.items()}
        self.progress.scaler = scaler.state_dict() if scaler else {}
        return tensors, self.progress

    def restore(self, tensors: dict[str, Tensor], progress: Progress, scaler: Any) -> None:
        """Load what `snapshot` returned."""
        by_weight: dict[int, dict[str, Tensor]] = {n: {} for n in range(len(self.weights))}
        for key, tensor in tensors.items():
            name, n = key.split()
            by_weight[int(n)][name] = tensor
        self._set_weights([own.pop("weight") for own in by_weight.values()])
        self._best = [own.pop("best") for own in by_weight.values() if "best" in own]
        moments = {n: own for n, own in by_weight.items() if own}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        self.progress = progress
        if scaler:
            scaler.load_state_dict(progress.scaler)

    @torch.no_grad()
    def _set_weights(self, values: list[Tensor]) -> None:
        for weight, value in zip(self.weights, values, strict=True):
            weight.copy_(value)
