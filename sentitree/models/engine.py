"""The engine: one call of a cell for each level of a whole forest.

Node states live in one buffer. Autograd would copy that buffer at every level on the way back, so
the whole ascent is a single autograd node, and a tree of any depth costs time linear in its size.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from sentitree.models.component import Component
from sentitree.trees import TreeBatch


class Cell(Component):
    """A composition function. Subclass it and write `forward`; autograd does the rest.

    Args:
        dim: Width of a node's vector.
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        if dim < 1:
            raise ValueError(f"dim must be at least 1, not {dim}")
        self.dim = dim

    def forward(self, children: Tensor) -> Tensor:
        """`[nodes, 2 * dim]`, left child then right, to the parents' `[nodes, dim]`."""
        raise NotImplementedError

    def leaf_layer(self, word_dim: int) -> nn.Module:
        """What turns word vectors into leaf states."""
        return nn.Identity() if word_dim == self.dim else nn.Linear(word_dim, self.dim)

    def encode(self, leaves: Tensor, batch: TreeBatch) -> Tensor:
        """Leaf states to the vectors that are classified, `[nodes, dim]`."""
        return compose(self, leaves, batch)


class DerivedCell(Cell):
    """A cell with a hand-derived backward pass, which takes weight gradients in one product."""

    def weights(self) -> tuple[Tensor, ...]:
        """What `step` reads, prepared once for each batch."""
        raise NotImplementedError

    def step(self, children: Tensor, *weights: Tensor) -> tuple[Tensor, ...]:
        """The parents, then whatever else `backward` needs."""
        raise NotImplementedError

    def backward(self, tape: "Tape", *weights: Tensor) -> tuple[Tensor, ...]:
        """Descend the tape, and return the gradient of each weight."""
        raise NotImplementedError

    def forward(self, children: Tensor, *drive: Tensor) -> Tensor:
        return self.step(children, *self.weights(), *drive)[0]


class Tape:
    """The way back down. Each node has one parent, so gradients are kept in the parents' order.

    Attributes:
        saved: For each further result of the cell's `step`, its value on each level.
    """

    def __init__(
        self, states: Tensor, gradient: Tensor, batch: TreeBatch, saved: Sequence[Sequence[Tensor]]
    ) -> None:
        self.saved = saved
        self._states, self._batch = states, batch
        order = torch.cat([batch.children.view(-1), batch.roots])
        self._gradient = gradient.index_select(0, order)
        self._row = torch.empty_like(order).scatter_(
            0, order, torch.arange(len(order), device=order.device)
        )

    @property
    def parents(self) -> Tensor:
        """`[inner nodes, width]`."""
        return self._states[self._batch.num_leaves :]

    @property
    def children(self) -> Tensor:
        """`[inner nodes, 2 * width]`."""
        return _pairs(self._states, self._batch.children.view(-1))

    def descend(self, *per_node: Tensor | Sequence[Tensor]) -> Iterator[tuple[Tensor, ...]]:
        """From the top level down: the parents' gradient, the children's, and `per_node`'s rows.

        The caller adds its share to the children's gradient, `[nodes, 2 * width]`, in place.
        """
        sizes = self._batch.level_sizes[1:]
        of_children = self._gradient[: 2 * sum(sizes)].view(-1, 2 * self._states.shape[1])
        columns = (self._row[self._batch.num_leaves :], of_children, *per_node)
        by_level = (c.split_with_sizes(sizes) if isinstance(c, Tensor) else c for c in columns)
        for rows, *rest in reversed(list(zip(*by_level, strict=True))):
            yield self._gradient.index_select(0, rows), *rest

    def leaf_gradient(self) -> Tensor:
        return self._gradient.index_select(0, self._row[: self._batch.num_leaves])


def compose(cell: Cell, leaves: Tensor, batch: TreeBatch, drive: Tensor | None = None) -> Tensor:
    """The state of every node, `[nodes, width]`.

    Args:
        leaves: `[leaves, width]`.
        drive: `[inner nodes, ...]`, a further argument to the cell for each node.
    """
    # Rounding errors would pile up along a tree, so the levels run in at least single precision.
    precision = torch.promote_types(leaves.dtype, torch.float32)
    leaves, drive = leaves.to(precision), drive if drive is None else drive.to(precision)
    if torch.is_autocast_enabled(leaves.device.type):
        with torch.autocast(leaves.device.type, enabled=False):
            return compose(cell, leaves, batch, drive)

    # A subclass that replaces `forward` has a formula of its own, which only autograd knows.
    if isinstance(cell, DerivedCell) and type(cell).forward is DerivedCell.forward:
        function, weights = _DerivedLevels, cell.weights()
    else:
        function, weights = _TracedLevels, tuple(p for p in cell.parameters() if p.requires_grad)
    if len(batch.level_sizes) == 1:
        # Only one-word sentences. The weights get a zero gradient, as DDP wants one for each.
        return leaves + sum(0 * w.sum() for w in (*weights, drive) if w is not None)
    states: Tensor = function.apply(cell, batch, torch.is_grad_enabled(), leaves, drive, *weights)
    return states


def _pairs(states: Tensor, children: Tensor) -> Tensor:
    return states.index_select(0, children).view(-1, 2 * states.shape[1])


def _ascend(
    step: Callable[..., Tensor], leaves: Tensor, batch: TreeBatch, drive: Tensor | None
) -> Tensor:
    sizes = batch.level_sizes[1:]
    states = leaves.new_empty(sum(batch.level_sizes), leaves.shape[1])
    first, *levels = states.split_with_sizes(batch.level_sizes)
    first.copy_(leaves)
    columns = [levels, batch.children.view(-1).split_with_sizes([2 * size for size in sizes])]
    if drive is not None:
        columns.append(list(drive.split_with_sizes(sizes)))
    for parents, children, *inputs in zip(*columns, strict=True):
        parents.copy_(step(_pairs(states, children), *inputs))
    return states


class _DerivedLevels(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        cell: DerivedCell,
        batch: TreeBatch,
        training: bool,
        leaves: Tensor,
        drive: Tensor | None,
        *weights: Tensor,
    ) -> Tensor:
        saved = []

        def step(children: Tensor, *inputs: Tensor) -> Tensor:
            results = cell.step(children, *weights, *inputs)
            if training:
                saved.append(results[1:])
            return results[0]

        with torch.inference_mode():  # spares each small operation autograd's bookkeeping
            states = _ascend(step, leaves, batch, drive)
        states = states.clone()
        ctx.cell, ctx.batch, ctx.saved = cell, batch, saved
        ctx.save_for_backward(states, drive, *weights)
        return states

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        states, drive, *weights = ctx.saved_tensors
        inputs = weights if drive is None else [*weights, drive]
        tape = Tape(states, gradient, ctx.batch, list(zip(*ctx.saved, strict=True)))
        with torch.autocast(states.device.type, enabled=False):
            gradients = list(ctx.cell.backward(tape, *inputs))
        of_drive = None if drive is None else gradients.pop()
        return None, None, None, tape.leaf_gradient(), of_drive, *gradients


class _TracedLevels(torch.autograd.Function):
    """Records a small graph for each level, and differentiates them from the top down."""

    @staticmethod
    def forward(
        ctx: Any,
        cell: Cell,
        batch: TreeBatch,
        training: bool,
        leaves: Tensor,
        drive: Tensor | None,
        *weights: Tensor,
    ) -> Tensor:
        graphs = []

        def step(*inputs: Tensor) -> Tensor:
            with torch.set_grad_enabled(training):
                inputs = tuple(tensor.detach().requires_grad_(training) for tensor in inputs)
                parents: Tensor = cell(*inputs)
            if training:
                graphs.append((inputs, parents))
            return parents

        states = _ascend(step, leaves, batch, drive)
        ctx.batch, ctx.graphs, ctx.weights = batch, graphs, weights
        ctx.save_for_backward(states)
        return states

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        tape = Tape(ctx.saved_tensors[0], gradient, ctx.batch, [])
        totals = [torch.zeros_like(weight) for weight in ctx.weights]
        of_drive: list[Tensor] = []
        for (of_parents, of_children), (inputs, parents) in zip(
            tape.descend(), reversed(ctx.graphs), strict=True
        ):
            shares = torch.autograd.grad(
                parents, [*inputs, *ctx.weights], of_parents, materialize_grads=True
            )
            of_children.add_(shares[0])
            of_drive += shares[1 : len(inputs)]
            for total, share in zip(totals, shares[len(inputs) :], strict=True):
                total.add_(share)
        drive_gradient = torch.cat(of_drive[::-1]) if of_drive else None
        return None, None, None, tape.leaf_gradient(), drive_gradient, *totals
