"""The processes of one launch: their device, and work that one of them does for all."""

from collections.abc import Callable
from typing import TypeVar

import torch
from accelerate import Accelerator
from accelerate.utils import AutocastKwargs, broadcast_object_list

from hiernum.errors import HiernumError

Returned = TypeVar("Returned")


def make_accelerator(mixed_precision: bool) -> Accelerator:
    """Make an accelerator that leaves the model on its device.

    Without `mixed_precision` it never autocasts, whatever precision it was launched with.
    """
    return Accelerator(device_placement=False, kwargs_handlers=[AutocastKwargs(enabled=mixed_precision)])


def choose_device(accelerator: Accelerator, wanted: str | torch.device | None) -> str | torch.device:
    """Return the wanted device or this process's own. Apple's MPS is taken only on request."""
    own = accelerator.device
    if accelerator.num_processes == 1:
        return wanted or ("cpu" if own.type == "mps" else own)
    if wanted is not None and str(wanted) != own.type:
        raise HiernumError(
            f"accelerate gives each of its {accelerator.num_processes} processes a {own.type} device, so "
            f"they cannot all use {str(wanted)!r}. Leave --device out (device= in Python)."
        )
    return own


def on_main_process(function: Callable[[], Returned]) -> Returned:
    """Call a function in the main process only. Every process returns its result, or raises its error."""
    outcome: list = [None, None]
    if Accelerator().is_main_process:
        try:
            outcome[0] = function()
        except HiernumError as error:
            outcome[1] = error
    result, failure = broadcast_object_list(outcome)
    if failure:
        raise failure
    return result
