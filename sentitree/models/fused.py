"""Layers outside the level loop that are worth running on the same arrays as it does."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from sentitree.models.arrays import as_tensor, column_sums, full_precision, lend, library


def linear(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`inputs @ weight.T + bias`. With all large products in one BLAS, its threads stay awake."""
    result: Tensor = _Linear.apply(inputs.to(weight.dtype), weight, bias)
    return result


def softmax_loss(
    vectors: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, importance: Tensor
) -> tuple[Tensor, Tensor]:
    """A linear classifier's cross-entropy, summed with weights, and its logits `[classes, nodes]`.

    Args:
        importance: `[nodes]`, zero wherever the label is -1.
    """
    loss, logits = _SoftmaxLoss.apply(vectors.to(weight.dtype), weight, bias, labels, importance)
    return loss, logits


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *tensors: Tensor) -> Tensor:
        ctx.save_for_backward(*tensors[:2])
        inputs, weight, bias = map(lend, tensors)
        with full_precision(tensors[0]):
            outputs = inputs @ weight.T
        outputs += bias
        return as_tensor(outputs)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight, delta = map(lend, (*ctx.saved_tensors, gradient.contiguous()))
        with full_precision(gradient):
            of_inputs = as_tensor(delta @ weight) if ctx.needs_input_grad[0] else None
            return of_inputs, as_tensor(delta.T @ inputs), as_tensor(column_sums(delta))


class _SoftmaxLoss(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *tensors: Tensor) -> tuple[Tensor, Tensor]:
        vectors, weight, bias, labels, importance = map(lend, tensors)
        xp = library(vectors)
        with full_precision(tensors[0]):
            logits = weight @ vectors.T + bias[:, None]
            logits -= xp.amax(logits, 0)
            exponentials = xp.exp(logits)
            totals = exponentials.sum(0)
            targets = (labels == xp.arange(len(bias), device=labels.device)[:, None]) * importance
            loss = xp.log(totals) @ importance - logits.reshape(-1) @ targets.reshape(-1)
        ctx.arrays = vectors, weight, exponentials * (importance / totals) - targets
        ctx.set_materialize_grads(False)
        results = as_tensor(xp.asarray(loss)), as_tensor(logits)
        ctx.mark_non_differentiable(results[1])
        return results

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, scale: Tensor, _: None) -> tuple[Tensor | None, ...]:
        vectors, weight, delta = ctx.arrays
        delta = delta * lend(scale)
        with full_precision(scale):
            gradients = delta.T @ weight, delta @ vectors, delta.sum(1)
        return *map(as_tensor, gradients), None, None
