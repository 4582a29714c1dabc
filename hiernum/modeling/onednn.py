"""Running float32 linear layers through oneDNN on AMD processors.

Speed trick: torch sends matrix products to MKL, which leaves AVX-512 unused on AMD. oneDNN, which also ships
with torch, uses it.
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
_IS_FASTER = (
    "AMD" in _CPU.get("cpu_name", "") and _CPU.get("avx512_f") and torch.backends.mkldnn.is_available()
)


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


class _OneDnnMode(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if func is functional.linear and not types and len(args) == 3:
            return _one_dnn_linear(*args)
        return func(*args, **kwargs or {})


def onednn_linear(inputs: Tensor) -> AbstractContextManager[Any]:
    """Return a context in which this thread's linear layers use oneDNN, if that helps.

    It applies only to float32 inference on an AMD CPU with AVX-512, and not while tracing or compiling.
    """
    is_float32 = inputs.is_cpu and inputs.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    is_traced = torch.is_grad_enabled() or torch.compiler.is_compiling() or torch.jit.is_tracing()
    applies = _IS_FASTER and is_float32 and not is_traced and inputs.numel()
    return _OneDnnMode() if applies and _one_dnn_works() else nullcontext()
