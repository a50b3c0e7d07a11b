"""Runs a model's products in bfloat16. Its weights and sums stay in float32."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from treewise.common.precision import has_bfloat16
from treewise.config.run import Run

_FEWEST_OUTPUTS = 32  # narrower products are no faster in bfloat16


def uses_bfloat16(device: torch.device, run: Run) -> bool:
    return (device.type == "cuda" or run.training.bfloat16) and has_bfloat16(device)


@contextmanager
def mixed_precision(device: torch.device, run: Run) -> Iterator[None]:
    enabled = uses_bfloat16(device, run)
    shapes = FewShapes() if enabled and device.type == "cpu" else nullcontext()
    with torch.autocast(device.type, torch.bfloat16, enabled), shapes:
        yield


class FewShapes(TorchFunctionMode):
    """On a CPU, torch compiles a kernel for every shape of a bfloat16 product.

    Each batch has its own number of rows, and compiling takes longer than multiplying. So linear
    layers get their rows padded to one of a few sizes, and other products run in float32.
    """

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        if func is F.linear and len(args[1]) >= _FEWEST_OUTPUTS:
            return _padded_linear(*args)
        if func in (F.linear, Tensor.matmul):
            with torch.autocast("cpu", enabled=False):
                return func(*(None if part is None else part.float() for part in args))
        return func(*args, **kwargs or {})


def _padded_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    rows = inputs.flatten(0, -2).bfloat16()
    count = len(rows)
    step = max(32, 2 ** count.bit_length() // 16)  # eight sizes to each doubling
    outputs = F.linear(F.pad(rows, (0, 0, 0, -count % step)), weight, bias)
    return outputs[:count].unflatten(0, inputs.shape[:-1])
