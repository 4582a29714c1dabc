"""The steps of training, on whatever devices accelerate was launched with."""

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
from hiernum.encoding.backends.pytorch import multiplies_bfloat16
from hiernum.errors import HiernumError
from hiernum.training.checkpoint import Checkpoint, Progress
from hiernum.training.data.splits import Example
from hiernum.training.losses import Objective
from hiernum.training.parameters import learning
from hiernum.training.recipe import Recipe

logger = logging.getLogger(__name__)

WARMUP_SHARE = 0.1
VALIDATIONS = 4
SECONDS_BETWEEN_CHECKPOINTS = 30
# Reading a loss makes a GPU wait, so it is not done at every step.
_STEPS_BETWEEN_CHECKS = 10


@dataclass(frozen=True)
class Plan:
    """`batches` gives this process's examples for each step. `validate` measures the model as it stands."""

    steps: int
    batches: Iterator[list[Example]]
    validate: Callable[[], float] | None
    checkpoint: Checkpoint | None
    resume: bool


def optimise(
    accelerator: Accelerator, encoder: Encoder, recipe: Recipe, plan: Plan, verbose: bool
) -> Progress:
    """Train the encoder in place, and leave it with the weights that did best, its first ones included.

    Dropout stays off, so a step depends on nothing but the weights, the optimiser, the seed and its number.
    """
    with learning(encoder.model, recipe) as groups:
        state = _State(groups, recipe.anchor)
        objective = Objective(
            encoder, recipe.tag_dropout, bfloat16=_takes_bfloat16(accelerator, recipe, encoder.model.device)
        )
        objective, optimizer = accelerator.prepare(objective, state.optimizer)
        if plan.resume and plan.checkpoint and plan.checkpoint.path.exists():
            state.restore(*plan.checkpoint.load(), accelerator.scaler)
            logger.info("Resuming at step %d of %d", len(state.progress.losses), plan.steps)
        elif plan.validate:
            state.note(plan.validate)

        done, saved_at = len(state.progress.losses), monotonic()
        validated = {math.ceil(plan.steps * (n + 1) / VALIDATIONS) for n in range(VALIDATIONS)}
        losses: list[Tensor] = []
        bar = tqdm(
            total=plan.steps, initial=done, desc="Training", unit="step", disable=not verbose, mininterval=1
        )
        with bar:
            for step, batch in enumerate(islice(plan.batches, done, plan.steps), done + 1):
                loss = objective(batch, random.Random(f"{recipe.seed} {step} {accelerator.process_index}"))
                accelerator.backward(loss)
                accelerator.clip_grad_norm_(state.weights, 1.0)
                state.set_rates(_rate_share(step, plan.steps))
                optimizer.step()
                optimizer.zero_grad()
                losses.append(loss.detach())
                bar.update()
                if step % _STEPS_BETWEEN_CHECKS and step not in validated:
                    continue
                # The mean over the processes, so that all of them stop together.
                recent = accelerator.reduce(torch.stack(losses), "mean").tolist()
                state.check(recent, step)
                state.progress.losses += [round(one, 4) for one in recent]
                losses.clear()
                bar.set_postfix(loss=f"{sum(recent) / len(recent):.3f}", refresh=False)
                if plan.validate and step in validated:
                    state.note(plan.validate)
                if (
                    plan.checkpoint
                    and accelerator.is_main_process
                    and monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS
                ):
                    plan.checkpoint.save(*state.stored(accelerator.scaler))
                    saved_at = monotonic()
        state.take_best()
    return state.progress


def _rate_share(step: int, steps: int) -> float:
    warmup = max(1, WARMUP_SHARE * steps)
    return min(step / warmup, (steps + 1 - step) / (steps + 1 - warmup))


def _takes_bfloat16(accelerator: Accelerator, recipe: Recipe, device: torch.device) -> bool:
    """Only where the hardware multiplies it, and accelerate was not launched with a precision."""
    unset = recipe.mixed_precision and accelerator.mixed_precision == "no"
    return unset and multiplies_bfloat16(device)


class _State:
    """Everything that changes in a run."""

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

    def check(self, losses: list[float], step: int) -> None:
        """The weights too, since the loss of a step shows nothing of that step's own update."""
        if not all(map(math.isfinite, losses)) or not torch.nn.utils.get_total_norm(self.weights).isfinite():
            raise HiernumError(
                f"The loss turned NaN by step {step}, so training stopped and no model was saved. "
                "Lower learning_rate, or set mixed_precision to false."
            )

    def note(self, validate: Callable[[], float]) -> None:
        """Validate the weights as they would be returned, and keep them if they are the best."""
        step, learning = len(self.progress.losses), self._copy()
        self._mix_start_in()
        self.progress.validation.append((step, validate()))
        if self.progress.best_step == step:
            self._best = self._copy()
        self._set_weights(learning)

    def take_best(self) -> None:
        if self._best:
            self._set_weights(self._best)
        else:
            self._mix_start_in()

    def _copy(self) -> list[Tensor]:
        return [weight.detach().to("cpu", copy=True) for weight in self.weights]

    @torch.no_grad()
    def _mix_start_in(self) -> None:
        for weight, start in zip(self.weights, self._start, strict=False):
            weight.lerp_(start.to(weight.device), self._anchor)

    def stored(self, scaler: Any) -> tuple[dict[str, Tensor], Progress]:
        tensors = {f"weight {n}": weight.detach() for n, weight in enumerate(self.weights)}
        tensors |= {f"best {n}": weight for n, weight in enumerate(self._best)}
        for n, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{name} {n}": moment for name, moment in moments.items()}
        self.progress.scaler = scaler.state_dict() if scaler else {}
        return tensors, self.progress

    def restore(self, tensors: dict[str, Tensor], progress: Progress, scaler: Any) -> None:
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
