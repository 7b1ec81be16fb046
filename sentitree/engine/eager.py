"""Any cell under plain autograd, called once for each level of a whole forest."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sentitree.errors import SentitreeError
from sentitree.trees import TreeBatch

type Rows = Callable[[Tensor], Tensor]

_ROWS_IN_CACHE = 512


class Recursion(NamedTuple):
    """A model, as four functions that treat each row of their input alike.

    Attributes:
        words: Word vectors to word states. It runs once for a word that repeats.
        leaves: Those to the states of leaves, `[leaves, width]`.
        parents: `[nodes, 2 * width]` to `[nodes, width]`.
        head: Every node's state and its `TreeBatch.targets` to whatever is wanted of it.
    """

    words: Rows
    leaves: Rows
    parents: Rows
    head: Callable[[Tensor, Tensor], Tensor]

    def leaf_states(self, vectors: Tensor, rows: Tensor | None) -> Tensor:
        states = self.words(vectors)
        return self.leaves(states if rows is None else states.index_select(0, rows))

    def checked_parents(self, children: Tensor) -> Tensor:
        states, width = self.parents(children), children.shape[1] // 2
        if states.shape != (len(children), width):
            name = type(self.parents).__name__
            raise SentitreeError(f"{name} must return [nodes, {width}], not {list(states.shape)}")
        return states


def evaluate(model: Recursion, vectors: Tensor, rows: Tensor | None, batch: TreeBatch) -> Tensor:
    """The head's result for every node. `rows` are the leaves' among the `vectors`."""
    states = ascend(model.checked_parents, model.leaf_states(vectors, rows), batch)
    return model.head(states, batch.targets.to(states.dtype))


def ascend(parents: Rows, leaves: Tensor, batch: TreeBatch) -> Tensor:
    """The state of every node, `[nodes, width]`."""
    if len(batch.level_sizes) == 1 and torch.is_grad_enabled():
        # Only one-word sentences. The weights get a zero gradient, as DDP wants one for each.
        return leaves + 0 * parents(leaves[:1].repeat(1, 2)).sum()
    if torch.is_grad_enabled():
        return torch.cat(by_level(parents, leaves, batch))
    return in_one_table(parents, leaves, batch.children, batch.level_sizes)


def descend(children: Rows, inside: Tensor, batch: TreeBatch) -> Tensor:
    """From every node's state to the state of its surroundings, both `[nodes, width]`.

    `children` gets the parent's surroundings in the node's own place, beside the sibling's state.
    A root's surroundings are its own state.
    """
    if len(batch.level_sizes) == 1:
        return inside + 0 * children(inside[:1].repeat(1, 2)).sum()  # as in `ascend`
    pairs, count = batch.host_children[::-1], len(inside)  # the highest parents first
    row = np.arange(count)
    row[pairs.ravel()] = count + np.arange(pairs.size)
    above = row[batch.num_leaves :][::-1]
    sources = np.stack([above, pairs[:, 1], pairs[:, 0], above], 1).reshape(-1, 2)
    sizes = [count, *(2 * size for size in batch.level_sizes[:0:-1])]
    states = in_one_table(children, inside, torch.from_numpy(sources).to(inside.device), sizes)
    return states.index_select(0, torch.from_numpy(row).to(inside.device))


def in_one_table(
    parents: Rows, leaves: Tensor, children: Tensor, level_sizes: Sequence[int]
) -> Tensor:
    """Its shapes depend on `level_sizes` alone. Autograd copies the whole table at each level."""
    states = torch.cat([leaves, leaves.new_zeros(len(children), leaves.shape[1])])
    most = _ROWS_IN_CACHE if leaves.is_cpu else len(states)
    for level in pairwise(accumulate(level_sizes[1:], initial=0)):
        for start in range(*level, most):
            pairs = children[start : min(start + most, level[1])]
            rows = slice(len(leaves) + start, len(leaves) + start + len(pairs))
            states[rows] = parents(states.index_select(0, pairs.flatten()).view(len(pairs), -1))
    return states


def by_level(parents: Rows, leaves: Tensor, batch: TreeBatch) -> list[Tensor]:
    """Each level hands its states to the levels that hold their parents. A node has one parent, so
    the way back takes time linear in the nodes, however deep the trees are."""
    sizes, children = np.array(batch.level_sizes), batch.host_children.ravel()
    level, starts = np.arange(len(sizes)).repeat(sizes), sizes.cumsum() - sizes
    giver, taker = level[children], level[sizes[0] :].repeat(2)
    given = (children - starts[giver])[giver.argsort(kind="stable")]
    arrival = np.lexsort((giver, taker)).argsort() - 2 * (starts[taker] - sizes[0])
    given_by, arrivals = (
        torch.from_numpy(order)
        .to(leaves.device)
        .split(np.bincount(by, minlength=len(sizes)).tolist())
        for order, by in ((given, giver), (arrival, taker))
    )
    parcels: dict[int, dict[int, int]] = defaultdict(dict)
    pairs, counts = np.unique(giver * len(sizes) + taker, return_counts=True)
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        parcels[pair // len(sizes)][pair % len(sizes)] = count

    levels, received = [leaves], defaultdict(list)
    for index in range(1, len(sizes)):
        handed, addresses = levels[-1].index_select(0, given_by[index - 1]), parcels[index - 1]
        for address, parcel in zip(addresses, handed.split([*addresses.values()]), strict=True):
            received[address].append(parcel)
        in_order = torch.cat(received.pop(index)).index_select(0, arrivals[index])
        levels.append(parents(in_order.view(sizes[index], -1)))
    return levels
