"""Quicker float32 matrix products on AMD's processors.

torch gives them to MKL, which leaves AVX-512 unused there. oneDNN, which torch also holds, uses it.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

_CPU = torch.cpu.get_capabilities()
_HELPS = "AMD" in _CPU.get("cpu_name", "") and _CPU.get("avx512_f") and torch.backends.mkldnn.is_available()


def _one_dnn_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


@cache
def _one_dnn_works() -> bool:
    """Check the operator against torch's own layer, since it is private and any release may change it."""
    values = torch.arange(24, dtype=torch.float32, device="cpu")
    inputs, weight = values.view(2, 3, 4), values[:20].view(5, 4)
    try:
        return all(
            torch.equal(_one_dnn_linear(inputs, weight, bias), functional.linear(inputs, weight, bias))
            for bias in (values[:5], None)
        )
    except (AttributeError, RuntimeError, TypeError):
        return False


class _ThroughOneDnn(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if func is functional.linear and not types and len(args) == 3:
            return _one_dnn_linear(*args)
        return func(*args, **kwargs or {})


def onednn_linear(inputs: Tensor) -> AbstractContextManager[Any]:
    """For this thread's linear layers, if they just infer, in float32, on such a processor."""
    plain = inputs.is_cpu and inputs.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    recorded = torch.is_grad_enabled() or torch.compiler.is_compiling() or torch.jit.is_tracing()
    suits = _HELPS and plain and not recorded and inputs.numel()
    return _ThroughOneDnn() if suits and _one_dnn_works() else nullcontext()
