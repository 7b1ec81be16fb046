"""L-BFGS over the whole training split, chunk by chunk."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import torch
from lightning.pytorch.strategies import Strategy
from torch import Tensor
from torch.optim import Optimizer

from sentitree.data.batches import Batches
from sentitree.engine.devices import random_state
from sentitree.tasks.optimisers import Penalty
from sentitree.trees import TreeBatch

_TRIES_PER_SEARCH = 4
_LEAST_STEP = 0.01  # of a full one; a search that ends below it has failed


def iterate(
    optimizer: Optimizer, objective: Callable[[], Tensor], report: Callable[[int, float], None]
) -> dict[int, float]:
    """Take `max_iter` iterations, and return the loss at the start and after each.

    An autoencoder's loss jumps wherever a tree changes. A line search at the foot of such a jump
    gets next to nowhere, and nor would any after it. So a search gets only a few tries, and after
    one that fails, a step is taken without one.
    """
    (settings,) = optimizer.param_groups
    state, losses = optimizer.state[settings["params"][0]], dict[int, float]()
    usual, tries = {name: settings[name] for name in ("max_iter", "max_eval", "line_search_fn")}, 0

    def closure() -> Tensor:
        nonlocal tries
        loss, iteration = objective(), state["n_iter"]
        tries += iteration > before
        # Of the points that the line search tries, it keeps the lowest.
        losses[iteration] = min(float(loss), losses.get(iteration, float(loss)))
        report(iteration, losses[iteration])
        return loss

    has_failed = False
    for _ in range(usual["max_iter"]):
        before, search = state.get("n_iter", 0), None if has_failed else usual["line_search_fn"]
        settings.update(max_iter=1, max_eval=_TRIES_PER_SEARCH, line_search_fn=search)
        optimizer.step(closure)  # type: ignore[arg-type]
        settings.update(usual)
        if state["n_iter"] == before or tries >= usual["max_eval"]:
            break
        if before + 1 in losses:
            losses[before + 1] = min(losses[before + 1], losses[before])
        has_failed = before > 0 and state["t"] < _LEAST_STEP * settings["lr"]
    return losses


class Objective:
    """A task's loss over all its data, for L-BFGS to minimise."""

    def __init__(
        self, loss: Callable[[TreeBatch], Tensor], penalty: Penalty, strategy: Strategy
    ) -> None:
        self._loss, self._penalty, self._strategy = loss, penalty, strategy
        self._last: tuple[list[Tensor], Tensor] | None = None

    def __call__(self, chunks: Batches | TreeBatch, weights: Sequence[Tensor]) -> Tensor:
        """The penalised mean loss. It fills each `grad`."""
        # An iteration starts at the point that the one before it tried last.
        if self._last is not None and all(
            weight.grad is not None and weight.equal(before)
            for weight, before in zip(weights, self._last[0], strict=True)
        ):
            return self._last[1]
        device, losses = weights[0].device, []
        state = random_state(device)
        sums = [torch.zeros_like(weight) for weight in weights]
        for chunk in _shares(chunks):
            loss = self._loss(chunk.to(device))
            for total, gradient in zip(
                sums, torch.autograd.grad(loss, weights, materialize_grads=True), strict=True
            ):
                total += gradient
            losses.append(loss.detach())
        # The line search reads the loss, so the devices must agree on it to stay in step.
        mean, *sums = (self._strategy.reduce(x, reduce_op="sum") for x in (sum(losses), *sums))
        for weight, total in zip(weights, sums, strict=True):
            weight.grad = total
        self._penalty.add_gradient()
        mean = mean + self._penalty.value()
        has_no_dropout = state == random_state(device)
        if has_no_dropout and isinstance(chunks, Batches):  # a user's loader may bring other data
            self._last = [weight.detach().clone() for weight in weights], mean
        return mean


def _shares(chunks: Batches | TreeBatch) -> Iterable[TreeBatch]:
    """Weighted so that their losses add up to the mean."""
    if isinstance(chunks, TreeBatch):
        return [chunks]
    return (replace(chunk, weight=bool(chunk.weight) / len(chunks.trees)) for chunk in chunks)
