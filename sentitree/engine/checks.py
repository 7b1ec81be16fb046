"""Trying a model before it gets a runner, and then the runner against plain autograd."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from sentitree.engine.devices import own_random_numbers, random_state
from sentitree.engine.dropout import without_dropout
from sentitree.engine.eager import Recursion, evaluate
from sentitree.engine.obstacle import Obstacle
from sentitree.trees import TreeBatch
from sentitree.trees.pruning import low_subtrees

_LEAST_ROWS = 1024  # of a rehearsal
_TOLERANCE = 1e-3  # of a tensor's norm. Rounding comes to about a thousandth of that
_NOISE = 1e-6  # of the largest tensor's norm, for a gradient that would be zero but for rounding
_NUDGES = (1.0, 1.003, 0.997)


class Runner(Protocol):
    """A fast path. `Machine` describes the methods."""

    path: str
    weights: Sequence[Tensor]

    def totals(
        self, vectors: Tensor, rows: Tensor, batch: TreeBatch, drops: bool = True
    ) -> tuple[Tensor, list[Tensor]]: ...


def rehearse(
    model: Recursion, vectors: Tensor, batch: TreeBatch, weights: Sequence[Tensor] | None
) -> bool:
    """Make sure that a node's result depends on its own row alone, since a runner groups the nodes
    in its own way. With `weights`, the gradient runs too. Returns whether there is any dropout."""
    count, device = max(_LEAST_ROWS, batch.num_leaves) | 1, vectors.device
    words = torch.randn(count, vectors.shape[1], generator=torch.Generator().manual_seed(0))
    targets = batch.targets[torch.arange(count, device=device) % len(batch.table)].to(vectors.dtype)

    def row_by_row(function: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
        x = x.detach().requires_grad_(weights is not None)
        whole = function(x.clone())
        if whole.requires_grad:
            torch.autograd.grad(whole.sum(), [x, *(weights or ())], allow_unused=True)
        parts = [function(x[:size].clone()) for size in (1, 2)]
        if random_state(device) != before:
            raise Obstacle("it draws random numbers other than dropout's")
        if any(_differ([part], [whole[: len(part)]]) for part in parts):
            raise Obstacle("it mixes the rows of different nodes, or depends on their number")
        return whole

    with own_random_numbers(device), without_dropout() as dropout:
        before = random_state(device)
        states = row_by_row(model.leaves, row_by_row(model.words, 0.5 * words.to(vectors)))
        states = row_by_row(model.checked_parents, torch.cat([states, states.roll(1, 0)], 1))
        row_by_row(lambda x: model.head(x, targets[: len(x)]), states)
    return dropout.was_called


def compare(
    runner: Runner,
    model: Recursion,
    weights: Sequence[Tensor] | None,
    words: tuple[Tensor, Tensor],
    batch: TreeBatch,
    size: tuple[int, int],
) -> None:
    """Make sure that the runner gives autograd's loss and gradients or, without `weights`, the
    eager outputs. Both run without dropout. `size` is how many trees, and up to which level."""
    sample, leaves = low_subtrees(replace(batch, weight=1.0), *size)
    distinct = np.unique(words[1].cpu().numpy()[leaves], return_inverse=True)
    used, rows = (torch.from_numpy(indices).to(words[0].device) for indices in distinct)
    vectors = words[0].detach()[used]
    # At a kink, such as ReLU's, rounding can decide a gradient. Other inputs then miss the kink,
    # while a real difference stays.
    with own_random_numbers(vectors.device):
        for nudge in _NUDGES:
            given = (vectors * nudge).requires_grad_(weights is not None), rows, sample
            if not (different := _difference(runner, model, weights, *given)):
                return
    raise Obstacle(f"its {runner.path} {different} from the eager")


def _difference(
    runner: Runner,
    model: Recursion,
    weights: Sequence[Tensor] | None,
    vectors: Tensor,
    rows: Tensor,
    batch: TreeBatch,
) -> str:
    with without_dropout():
        outputs = evaluate(model, vectors, rows, batch)
    if weights is None:
        ours = runner.outputs(vectors, rows, batch, drops=False)  # type: ignore[attr-defined]
        return "outputs differ" if _differ([ours], [outputs]) else ""
    totals, gradients = runner.totals(vectors, rows, batch, drops=False)
    losses = outputs[:, 0]
    # Terms may cancel, so their sum is held against their sizes.
    if (totals[0] - losses.sum()).abs() > _TOLERANCE * losses.abs().sum() or (
        losses.isfinite().all() and not totals[0].isfinite()
    ):
        return "loss differs"
    inputs = [vectors, *weights]
    plain = torch.autograd.grad(losses.sum(), inputs, allow_unused=True)
    expected = {x: g for x, g in zip(inputs, plain, strict=True) if g is not None}
    found = dict(zip([vectors, *runner.weights], gradients, strict=True))
    expected.setdefault(vectors, torch.zeros_like(vectors))
    if found.keys() != expected.keys() or _differ(
        [found[x] for x in expected], [*expected.values()]
    ):
        return "gradients differ"
    return ""


@torch.no_grad()
def _differ(found: Sequence[Tensor], expected: Sequence[Tensor]) -> bool:
    """Where the expected numbers are not finite, the model has diverged and nothing can be said."""
    sizes = torch.stack([x.norm() for x in expected])
    errors = torch.stack([(a - b).norm() for a, b in zip(found, expected, strict=True)])
    are_close = errors <= _TOLERANCE * sizes + _NOISE * sizes.max()
    return bool(sizes.isfinite().all() and not are_close.all())
