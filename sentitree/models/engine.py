"""The engine: one call of a cell for each level of a whole forest.

Node states live in one buffer. Autograd would copy that buffer at every level on the way back, so
the whole ascent is a single autograd node, and a tree of any depth costs time linear in its size.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, chain, groupby, pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from sentitree.errors import SentitreeError
from sentitree.models import helpers
from sentitree.models.arrays import Array, as_tensor, full_precision, lend, library, take
from sentitree.models.component import Component
from sentitree.trees import TreeBatch


class Cell(Component):
    """A composition function. Subclass it and write `forward`; autograd does the rest.

    Args:
        dim: Width of a node's vector.
    """

    rows_per_block = 224  # a CPU takes a wider level in parts, which then fit its cache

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
    """A cell with a hand-derived backward pass, which takes weight gradients in one product.

    `step` and `backward` are written for either kind of array: see `arrays`.
    """

    def weights(self) -> tuple[Tensor, ...]:
        """What `step` reads, prepared once for each batch."""
        raise NotImplementedError

    def step(self, children: Array, *weights: Array) -> tuple[Array, ...]:
        """The parents, then whatever else `backward` needs."""
        raise NotImplementedError

    def backward(self, tape: "Tape", *weights: Array) -> tuple[Array, ...]:
        """Descend the tape, and return the gradient of each weight."""
        raise NotImplementedError

    def forward(self, children: Tensor, *drive: Tensor) -> Tensor:
        parents: Tensor = self.step(children, *self.weights(), *drive)[0]
        return parents


class Tape:
    """The way back down.

    A node has one parent, so what the parents hand down is kept in the order of `batch.children`.
    The children of a level then lie side by side, and nothing has to be scattered.

    Attributes:
        parents: `[inner nodes, width]`.
    """

    def __init__(
        self,
        states: Array,
        gradient: Array,
        batch: TreeBatch,
        blocks: list[slice],
        saved: list[tuple[Array, ...]],
    ) -> None:
        view = lend if library(states) is not torch else Tensor.detach
        self._states, self._saved, self._children = states, saved, view(batch.children).reshape(-1)
        self._blocks, self._num_leaves = blocks, batch.num_leaves
        self.parents = states[batch.num_leaves :]
        xp, count = library(states), len(self._children)
        self._own = gradient
        # The roots share a last row of zeros.
        self._handed = xp.empty_like(gradient[: count + 1])
        self._handed[count] = 0
        self._row = xp.full((len(states),), count, device=states.device)
        self._row[self._children] = xp.arange(count, device=states.device)

    @property
    def children(self) -> Array:
        """`[inner nodes, 2 * width]`."""
        return take(self._states, self._children).reshape(len(self.parents), -1)

    def saved(self, index: int) -> Array:
        """One of the further results of the cell's `step`, for all inner nodes."""
        return library(self._states).concatenate([results[index] for results in self._saved])

    def descend(self) -> Iterator[tuple[slice, Array, Array, tuple[Array, ...]]]:
        """From the top down: a level's rows among the inner nodes, its gradient `[n, width]`, its
        children's `[n, 2 * width]` for the caller to fill, and what `step` saved."""
        handed, row, own = (
            self._handed,
            self._row[self._num_leaves :],
            self._own[self._num_leaves :],
        )
        of_children = handed[:-1].reshape(len(row), -1)
        for rows, saved in zip(self._blocks[::-1], self._saved[::-1], strict=True):
            of_parents = take(handed, row[rows])
            of_parents += own[rows]
            yield rows, of_parents, of_children[rows], saved

    def leaf_gradient(self) -> Tensor:
        gradient = take(self._handed, self._row[: self._num_leaves])
        gradient += self._own[: self._num_leaves]
        return as_tensor(gradient)


def compose(cell: Cell, leaves: Tensor, batch: TreeBatch, drive: Tensor | None = None) -> Tensor:
    """The state of every node, `[nodes, width]`.

    Args:
        leaves: `[leaves, width]`.
        drive: `[inner nodes, ...]`, a further argument to the cell for each node.
    """
    # Rounding errors would pile up along a tree, so the levels run in at least single precision.
    precision = torch.promote_types(leaves.dtype, torch.float32)
    if leaves.dtype != precision:
        leaves = leaves.to(precision)
    if drive is not None:
        drive = drive.to(precision)
    with full_precision(leaves):
        return _compose(cell, leaves, batch, drive)


def _compose(cell: Cell, leaves: Tensor, batch: TreeBatch, drive: Tensor | None) -> Tensor:
    function: type[torch.autograd.Function]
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


def _blocks(batch: TreeBatch, most: int) -> list[slice]:
    """The inner nodes, a level at a time, and on a CPU no more than `most` at a time."""
    bounds = list(accumulate(batch.level_sizes[1:], initial=0))
    if batch.words.is_cpu and max(batch.level_sizes[1:]) > most:
        levels = pairwise(bounds)
        bounds = [
            *chain(*(range(start, end, most) for start, end in levels)),
            bounds[-1],
        ]
    return list(map(slice, bounds, bounds[1:]))


def _ascend(
    step: Callable[[Array, slice], Array],
    leaves: Tensor,
    batch: TreeBatch,
    blocks: list[slice],
    view: Callable[[Tensor], Array],
    shared: bool = False,
) -> Tensor:
    """With `shared`, threads take the blocks of one level between them."""
    result = leaves.new_empty(len(batch.table), leaves.shape[1])
    states, children, pair = view(result), view(batch.children).reshape(-1), 2 * leaves.shape[1]
    states[: len(leaves)] = view(leaves)
    parents = states[len(leaves) :]

    def fill(rows: slice) -> None:
        pairs = take(states, children[2 * rows.start : 2 * rows.stop])
        parents[rows] = step(pairs.reshape(-1, pair), rows)

    if shared:
        ends = list(accumulate(batch.level_sizes[1:]))
        for _, level in groupby(blocks, lambda rows: bisect_right(ends, rows.start)):
            helpers.share(fill, list(level))
    else:
        for rows in blocks:
            fill(rows)
    return result


def _is_worth_sharing(cell: Cell, weights: list[Array]) -> bool:
    size = sum(weight.size for weight in weights if library(weight) is not torch)
    return bool(cell.rows_per_block * size >= helpers.LEAST_SHARE)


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
        saved: dict[int, tuple[Array, ...]] = {}
        fixed, per_node = [lend(w) for w in weights], [] if drive is None else [lend(drive)]

        def step(children: Array, rows: slice) -> Array:
            inputs = (*fixed, per_node[0][rows]) if per_node else fixed
            results = cell.step(children, *inputs)
            if training:
                saved[rows.start] = results[1:]
            return results[0]

        ctx.blocks = _blocks(batch, cell.rows_per_block)
        shared = helpers.threads > 1 and _is_worth_sharing(cell, fixed)
        states = _ascend(step, leaves, batch, ctx.blocks, lend, shared)
        ctx.cell, ctx.batch, ctx.inputs = cell, batch, fixed + per_node
        ctx.saved = [saved[start] for start in sorted(saved)]
        ctx.has_drive = drive is not None
        ctx.save_for_backward(states)
        return states

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        tape = Tape(
            lend(ctx.saved_tensors[0]),
            lend(gradient.contiguous()),
            ctx.batch,
            ctx.blocks,
            ctx.saved,
        )
        with full_precision(gradient):
            gradients = [as_tensor(array) for array in ctx.cell.backward(tape, *ctx.inputs)]
        of_drive = gradients.pop() if ctx.has_drive else None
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

        def step(children: Tensor, rows: slice) -> Tensor:
            inputs = [children] if drive is None else [children, drive[rows].detach()]
            with torch.set_grad_enabled(training):
                parents: Tensor = cell(*(tensor.requires_grad_(training) for tensor in inputs))
            if parents.shape != (len(children), leaves.shape[1]):
                raise SentitreeError(
                    f"{type(cell).__name__} must return [nodes, {leaves.shape[1]}], "
                    f"not {list(parents.shape)}"
                )
            if training:
                graphs.append((parents, *inputs))
            return parents

        ctx.blocks = _blocks(batch, cell.rows_per_block)
        states = _ascend(step, leaves, batch, ctx.blocks, Tensor.detach)
        ctx.batch, ctx.graphs, ctx.weights = batch, graphs, weights
        ctx.save_for_backward(states)
        return states

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        tape = Tape(ctx.saved_tensors[0], gradient.contiguous(), ctx.batch, ctx.blocks, ctx.graphs)
        totals = [torch.zeros_like(weight) for weight in ctx.weights]
        of_drive: list[Tensor] = []
        for _, of_parents, of_children, (parents, *inputs) in tape.descend():
            shares = torch.autograd.grad(
                parents, [*inputs, *ctx.weights], of_parents, materialize_grads=True
            )
            of_children.copy_(shares[0])
            of_drive += shares[1 : len(inputs)]
            for total, share in zip(totals, shares[len(inputs) :], strict=True):
                total += share
        drive_gradient = torch.cat(of_drive[::-1]) if of_drive else None
        return None, None, None, tape.leaf_gradient(), drive_gradient, *totals
