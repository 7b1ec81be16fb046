"""AdaGrad that touches only the word rows that a batch used."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.optim import Optimizer
from torch.optim.adagrad import adagrad

_UNUSED_STEP_COUNT = torch.ones(())  # it only feeds a rate decay, which is off


class RowAdagrad(Optimizer):
    """The update of `torch.optim.Adagrad`, several times faster on sparse gradients.

    Args:
        lr: The learning rate.
        eps: Added to the root of the summed squares.
        initial_accumulator_value: What the summed squares start from.
    """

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
        for group in self.param_groups:
            for weight in group["params"]:
                weight.grad = None

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = None if closure is None else closure()
        self.update()
        return loss

    def update(self) -> None:
        """`step` without torch's hooks and profiler, which cost as much as a small model's."""
        for group in self.param_groups:
            self._step_group(group)

    def _step_group(self, group: dict[str, Any]) -> None:
        weights, gradients, sums = [], [], []
        gathered = []
        for weight in group["params"]:
            gradient, tensors = weight.grad, [weight.detach(), self.state[weight]["sum"]]
            if gradient is None:
                continue
            if gradient.is_sparse:
                rows, gradient = _distinct_rows(gradient)
                for index, tensor in enumerate(tensors):
                    whole = tensor.numpy()
                    gathered.append((whole, rows, part := whole.take(rows, 0)))
                    tensors[index] = torch.from_numpy(part)
            weights.append(tensors[0])
            sums.append(tensors[1])
            gradients.append(gradient.contiguous())
        if weights:
            adagrad(
                *(weights, gradients, sums, [_UNUSED_STEP_COUNT.clone() for _ in weights]),
                fused=weights[0].is_cpu,  # not every supported torch has that kernel for a GPU
                lr=group["lr"],
                lr_decay=0.0,
                weight_decay=0.0,
                eps=group["eps"],
                maximize=False,
            )
        for whole, rows, part in gathered:
            whole[rows] = part


def _distinct_rows(gradient: Tensor) -> tuple[NDArray[np.int64], Tensor]:
    rows = gradient._indices().numpy()[0]  # sparse gradients are asked for on the CPU only
    if not (rows[1:] > rows[:-1]).all():
        gradient = gradient.coalesce()
        rows = gradient._indices().numpy()[0]
    return rows, gradient._values()
