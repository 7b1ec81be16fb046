"""Dropout is the only chance that a fast path allows, so the engine must be able to find it."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode, handle_torch_function, has_torch_function_unary


def dropout(x: Tensor, rate: float | Tensor) -> Tensor:
    """Its mask comes from uniform numbers, which a CPU makes faster than coin tosses."""
    if has_torch_function_unary(x):
        return handle_torch_function(dropout, (x,), x, rate)
    return x * torch.rand_like(x).ge_(rate).div_(1 - rate)


class DropoutAs(TorchFunctionMode):
    """Puts a function of the input and the rate in the place of our dropout and of torch's.

    Attributes:
        was_called: Whether there has been any.
    """

    def __init__(self, replacement: Callable[[Tensor, float], Tensor]) -> None:
        super().__init__()
        self._replacement, self.was_called = replacement, False

    def __torch_function__(self, call: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_dropout = call is dropout or call is functional.dropout
        return (self._dropout if is_dropout else call)(*args, **kwargs or {})

    def _dropout(
        self, x: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
    ) -> Tensor:
        if not (training and p):
            return x
        self.was_called = True
        return x.copy_(self._replacement(x.clone(), p)) if inplace else self._replacement(x, p)


def without_dropout() -> DropoutAs:
    return DropoutAs(lambda x, _: x.clone())
