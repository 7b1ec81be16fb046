"""AdaGrad that touches only the word rows that a batch used."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.optim import Optimizer

from sentitree.engine.cpu.machine import kernels

type Rows = NDArray[np.int64] | None

_WHOLE = np.zeros(1, np.int64)


class RowAdagrad(Optimizer):
    """The update of `torch.optim.Adagrad`, several times faster on sparse gradients.

    Args:
        lr: The learning rate.
        eps: Added to the root of the summed squares.
        initial_accumulator_value: What the summed squares start from.
    """

    is_compiled = False  # set by a fit that uses the kernels anyway

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 0.03,
        eps: float = 1e-8,
        initial_accumulator_value: float = 0.0,
    ) -> None:
        if not (lr >= 0 and eps > 0):
            raise ValueError("lr must not be negative, and eps must be positive")
        super().__init__(params, {"lr": lr, "eps": eps})
        for group in self.param_groups:
            for weight in group["params"]:
                self.state[weight]["sum"] = torch.full_like(weight, initial_accumulator_value)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Without torch's profiler, which costs as much as a small model's update."""
        for group in self.param_groups:
            for weight in group["params"]:
                weight.grad = None

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = None if closure is None else closure()
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    self._step_one(weight.detach(), self.state[weight]["sum"], weight.grad, group)
        return loss

    def _step_one(self, weight: Tensor, total: Tensor, gradient: Tensor, group: Any) -> None:
        rows, values = _distinct_rows(gradient) if gradient.is_sparse else (None, gradient)
        is_suited = weight.is_cpu and weight.dtype == torch.float32 and weight.is_contiguous()
        update = _compiled_update if self.is_compiled and is_suited else _update
        update(weight, total, values, rows, group["lr"], group["eps"])


def _update(
    weight: Tensor, total: Tensor, gradient: Tensor, rows: Rows, lr: float, eps: float
) -> None:
    if rows is None:
        weight.addcdiv_(gradient, total.addcmul_(gradient, gradient).sqrt().add_(eps), value=-lr)
    else:
        parts = (
            weight.index_select(0, index := torch.from_numpy(rows)),
            total.index_select(0, index),
        )
        _update(*parts, gradient, None, lr, eps)
        weight.index_copy_(0, index, parts[0])
        total.index_copy_(0, index, parts[1])


def _compiled_update(
    weight: Tensor, total: Tensor, gradient: Tensor, rows: Rows, lr: float, eps: float
) -> None:
    """A matrix without `rows` counts as one long row."""
    shape, rows = ((1, -1), _WHOLE) if rows is None else ((len(weight), -1), rows)
    values = gradient.contiguous().numpy().reshape(len(rows), -1)
    kernels().adagrad(
        weight.numpy().reshape(shape), total.numpy().reshape(shape), values, rows, lr, eps
    )


def _distinct_rows(gradient: Tensor) -> tuple[NDArray[np.int64], Tensor]:
    rows = gradient._indices().numpy()[0]  # sparse gradients are asked for on the CPU only
    if not (rows[1:] > rows[:-1]).all():
        gradient = gradient.coalesce()
        rows = gradient._indices().numpy()[0]
    return rows, gradient._values()
