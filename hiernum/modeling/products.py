"""Quicker float32 matrix products on AMD's processors.

torch gives them to MKL, which leaves AVX-512 unused there. oneDNN, which torch also holds, uses it.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

_CPU = torch.cpu.get_capabilities()
_HELPS = "AMD" in _CPU.get("cpu_name", "") and _CPU.get("avx512_f") and torch.backends.mkldnn.is_available()


class _ThroughOneDnn(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if func is torch.nn.functional.linear and not types and len(args) == 3:
            return torch.ops.mkldnn._linear_pointwise(*args, "none", [], "")
        return func(*args, **kwargs or {})


def quick_products(inputs: Tensor) -> AbstractContextManager[Any]:
    """For this thread's linear layers, if they just infer, in float32, on such a processor."""
    plain = inputs.is_cpu and inputs.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    recorded = torch.is_grad_enabled() or torch.compiler.is_compiling() or torch.jit.is_tracing()
    return _ThroughOneDnn() if _HELPS and plain and not recorded and inputs.numel() else nullcontext()
