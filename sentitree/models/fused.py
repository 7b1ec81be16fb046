"""Layers outside the level loop that are worth running on the same arrays as it does."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from sentitree.models.arrays import (
    as_tensor,
    column_sums,
    full_precision,
    lend,
    library,
    transposed,
)
from sentitree.models.helpers import shared_product
from sentitree.trees import TreeBatch


def linear(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`inputs @ weight.T + bias`. NumPy's BLAS is the faster on a CPU."""
    result: Tensor = _Linear.apply(inputs.to(weight.dtype), weight, bias)
    return result


def softmax_loss(
    vectors: Tensor, weight: Tensor, bias: Tensor, batch: TreeBatch, root_weight: float
) -> tuple[Tensor, Tensor]:
    """A linear classifier's summed cross-entropy, and margins `[nodes]`, 0 where it is right."""
    loss, margins = _SoftmaxLoss.apply(batch, root_weight, vectors.to(weight.dtype), weight, bias)
    return loss, margins


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *tensors: Tensor) -> Tensor:
        ctx.save_for_backward(*tensors[:2])
        inputs, weight, bias = map(lend, tensors)
        with full_precision(tensors[0]):
            outputs = shared_product(inputs, weight.T)
        outputs += bias
        return as_tensor(outputs)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight, delta = map(lend, (*ctx.saved_tensors, gradient.contiguous()))
        with full_precision(gradient):
            of_inputs = (
                as_tensor(shared_product(delta, weight)) if ctx.needs_input_grad[0] else None
            )
            return (
                of_inputs,
                as_tensor(shared_product(delta.T, inputs)),
                as_tensor(column_sums(delta)),
            )


class _SoftmaxLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, batch: TreeBatch, root_weight: float, *tensors: Tensor
    ) -> tuple[Tensor, Tensor]:
        vectors, weight, bias, labels = map(lend, (*tensors, batch.labels))
        xp = library(vectors)
        with full_precision(tensors[0]):
            logits = transposed(vectors @ transposed(weight))  # a softmax along memory is faster
            logits += bias[:, None]
            logits -= xp.amax(logits, 0)
            delta = xp.exp(logits)
            totals = delta.sum(0)
            classes = xp.arange(len(bias), device=labels.device)[:, None]
            targets = xp.asarray(labels == classes, dtype=weight.dtype)
            margins = (logits * targets).sum(0)
            if root_weight != 1:
                targets[:, lend(batch.roots)] *= root_weight
            importance = targets.sum(0)  # zero where there is no label
            loss = (xp.log(totals) - margins) @ importance
        delta *= importance / totals
        delta -= targets
        ctx.arrays = vectors, weight, delta
        ctx.set_materialize_grads(False)
        results = as_tensor(xp.asarray(loss)), as_tensor(margins)
        ctx.mark_non_differentiable(results[1])
        return results

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, scale: Tensor, _: None) -> tuple[Tensor | None, ...]:
        vectors, weight, delta = ctx.arrays
        delta = delta * lend(scale)
        with full_precision(scale):
            gradients = delta.T @ weight, delta @ vectors, delta.sum(1)
        return None, None, *map(as_tensor, gradients)
