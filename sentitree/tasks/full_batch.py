"""L-BFGS over the whole training split, chunk by chunk."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor
from torch.optim import Optimizer

from sentitree.data.batches import Batches
from sentitree.models.arrays import widest_float
from sentitree.tasks.threads import in_parallel
from sentitree.trees import TreeBatch

if TYPE_CHECKING:
    from sentitree.tasks.task import Task


def iterate(
    optimizer: Optimizer, objective: Callable[[], Tensor], report: Callable[[int, float], None]
) -> dict[int, float]:
    """Take `max_iter` iterations, and return the loss at the start and after each.

    An autoencoder's loss jumps wherever a tree changes. A line search that ends at the foot of such
    a jump finds no lower point, and nor would any after it. So one step is taken without a search.
    """
    (settings,) = optimizer.param_groups
    state, losses = optimizer.state[settings["params"][0]], dict[int, float]()

    def closure() -> Tensor:
        loss, iteration = objective(), state["n_iter"]
        # Of the points that the line search tries, it keeps the lowest.
        losses[iteration] = min(float(loss), losses.get(iteration, float(loss)))
        report(iteration, losses[iteration])
        return loss

    def step(**changes: object) -> None:
        usual = {name: settings[name] for name in changes}
        settings.update(changes)
        optimizer.step(closure)  # type: ignore[arg-type]
        settings.update(usual)

    last = state.get("n_iter", 0) + settings["max_iter"]
    budget = state.get("func_evals", 0) + settings["max_eval"]
    while (first := state.get("n_iter", 0)) < last and state.get("func_evals", 0) < budget:
        step(max_iter=last - first, max_eval=budget - state.get("func_evals", 0))
        done = state["n_iter"]
        if done not in losses or done == first:  # converged, or it never searches
            break
        stopped_short = done < last and state["func_evals"] < budget
        if stopped_short or losses[done] >= losses[done - 1]:
            step(max_iter=1, line_search_fn=None)
    return losses


class Objective:
    """The penalised mean loss, as the closure that L-BFGS calls. It fills each `grad`.

    Args:
        repeatable: Whether the same weights always give the same loss, on whichever thread.
    """

    def __init__(self, task: "Task", parameters: Sequence[Tensor], repeatable: bool) -> None:
        self._task, self._parameters, self._repeatable = task, parameters, repeatable
        self._last: tuple[list[Tensor], Tensor] | None = None

    def __call__(self, chunks: Batches) -> Tensor:
        # An epoch starts at the point where the one before it ended.
        if self._last is not None and all(
            parameter.grad is not None and parameter.equal(before)
            for parameter, before in zip(self._parameters, self._last[0], strict=True)
        ):
            return self._last[1]
        loss = self._mean_loss(chunks) + self._task.penalty()
        self._task.penalise()
        if self._repeatable:
            self._last = [parameter.detach().clone() for parameter in self._parameters], loss
        return loss

    def _mean_loss(self, chunks: Batches) -> Tensor:
        task, parameters = self._task, self._parameters

        def differentiate(chunk: TreeBatch) -> tuple[Tensor, tuple[Tensor | None, ...]]:
            loss = task.loss(chunk.to(task.device)) * bool(chunk.weight) / len(chunks.trees)
            return loss.detach(), torch.autograd.grad(loss, parameters, allow_unused=True)

        total = torch.zeros((), device=task.device, dtype=widest_float(task.device))
        sums = [torch.zeros_like(parameter) for parameter in parameters]
        for loss, gradients in in_parallel(differentiate, chunks, self._repeatable):
            total += loss
            for gradient_sum, gradient in zip(sums, gradients, strict=True):
                if gradient is not None:
                    gradient_sum += gradient
        # The line search reads the loss, so the devices must agree on it to stay in step.
        if task.trainer.world_size > 1:
            for tensor in (total, *sums):
                torch.distributed.all_reduce(tensor)
        for parameter, gradient_sum in zip(parameters, sums, strict=True):
            parameter.grad = gradient_sum
        return total
