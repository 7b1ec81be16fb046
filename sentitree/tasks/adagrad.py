"""AdaGrad that touches only the word rows that a batch used."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.optim import Optimizer

from sentitree.engine.cpu.loading import kernels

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
        settings = {"lr": lr, "eps": eps, "initial_accumulator_value": initial_accumulator_value}
        super().__init__(params, settings)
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
            lr, eps, dense = group["lr"], group["eps"], []
            for parameter in group["params"]:
                if (gradient := parameter.grad) is None:
                    continue
                weight, total = parameter.detach(), self.state[parameter]["sum"]
                rows, values = _distinct_rows(gradient) if gradient.is_sparse else (None, gradient)
                if self.is_compiled and _suits_the_kernel(weight):
                    _compiled_update(weight, total, values, rows, lr, eps)
                elif rows is None:
                    dense.append((weight, total, values))
                else:
                    _update_rows(weight, total, values, torch.from_numpy(rows), lr, eps)
            if dense:
                weights, totals, gradients = map(list, zip(*dense, strict=True))
                _update(weights, totals, gradients, lr, eps)
        return loss


def _update(
    weights: list[Tensor], totals: list[Tensor], gradients: list[Tensor], lr: float, eps: float
) -> None:
    """All at once, since on a GPU it is the number of calls that takes the time."""
    torch._foreach_addcmul_(totals, gradients, gradients)
    roots = torch._foreach_sqrt(totals)
    torch._foreach_add_(roots, eps)
    torch._foreach_addcdiv_(weights, gradients, roots, value=-lr)


def _update_rows(
    weight: Tensor, total: Tensor, gradient: Tensor, rows: Tensor, lr: float, eps: float
) -> None:
    some_weights, some_totals = weight.index_select(0, rows), total.index_select(0, rows)
    _update([some_weights], [some_totals], [gradient], lr, eps)
    weight.index_copy_(0, rows, some_weights)
    total.index_copy_(0, rows, some_totals)


def _suits_the_kernel(weight: Tensor) -> bool:
    return weight.is_cpu and weight.dtype == torch.float32 and weight.is_contiguous()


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
