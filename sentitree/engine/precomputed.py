"""How a runner's gradients join autograd."""

from typing import Any

import torch
from torch import Tensor


class Precomputed(torch.autograd.Function):
    """A loss whose gradients were worked out along with it.

    It takes the loss; the gradients, with a function that computes the loss eagerly; and the inputs
    that the gradients belong to."""

    @staticmethod
    def forward(ctx: Any, loss: Tensor, results: Any, *inputs: Tensor) -> Tensor:
        ctx.gradients, ctx.eagerly = results
        ctx.inputs = inputs
        return loss.to(inputs[0].dtype, copy=True)

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        # They are handed over, not copied. A second call or a second derivative starts afresh.
        gradients, ctx.gradients, is_nested = ctx.gradients, None, torch.is_grad_enabled()
        if gradients is None or is_nested:
            with torch.enable_grad():
                loss, wanted = ctx.eagerly(), [x for x in ctx.inputs if x.requires_grad]
            found = iter(
                torch.autograd.grad(
                    loss, wanted, scale, is_nested, is_nested, materialize_grads=True
                )
            )
            return None, None, *(next(found) if x.requires_grad else None for x in ctx.inputs)
        if scale.is_cpu and scale.item() == 1:
            return None, None, *(gradient.detach() for gradient in gradients)
        return None, None, *torch._foreach_mul(gradients, scale)
