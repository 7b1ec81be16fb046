"""Greedy trees for many sentences at once: each step merges one pair in every sentence."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentitree.trees.tree import positions_within, trees_merging


@torch.no_grad()
def greedy_merges(
    leaves: Tensor, lengths: NDArray[np.int64], merge: Callable[[Tensor, Tensor], Tensor]
) -> NDArray[np.int64]:
    """Merge the adjacent pair of least error until one node is left, in O(words) merges.

    The nodes of a sentence form a linked list, each in the slot of its first word. A merge changes
    only the two pairs beside it, so only those are tried again.

    Args:
        leaves: States `[words, width]`, sentence after sentence. The last column is the error.
        lengths: `[sentences]`.
        merge: From states and `[pairs, 2]` of their rows to the parents' states.

    Returns:
        `[inner nodes, 2]`, as `node_table` takes them.
    """
    # Longest first, so the sentences that still merge are the first rows of `errors`.
    order, words = np.argsort(-lengths, kind="stable"), len(leaves)
    slots, node = np.arange(words), positions_within(lengths)
    after = np.where(node == np.repeat(lengths - 1, lengths), -1, slots + 1)
    before = np.where(node == 0, -1, slots - 1)
    errors = np.full((len(lengths), lengths.max()), np.inf)
    cell = np.repeat(np.argsort(order), lengths) * errors.shape[1] + node
    # Every state that was ever tried; and for each slot the row of its own, and of its next merge.
    states, used = leaves.new_empty(4 * words, leaves.shape[1]), words
    states[:words], state, candidate = leaves, slots.copy(), slots.copy()

    def try_merging(left: NDArray[np.int64]) -> None:
        nonlocal used
        errors.ravel()[cell[left]] = np.inf
        if len(left := left[after[left] >= 0]):
            pairs = torch.from_numpy(np.stack([state[left], state[after[left]]], 1))
            states[used : used + len(left)] = parents = merge(states, pairs.to(states.device))
            candidate[left], used = used + np.arange(len(left)), used + len(left)
            # A diverged model must still yield a tree, so that its loss can be reported.
            errors.ravel()[cell[left]] = np.fmin(parents[:, -1].cpu().numpy(), 1e30)

    try_merging(slots)
    firsts, first_merges = ((n.cumsum() - n)[order] for n in (lengths, lengths - 1))
    merges = np.empty((words - len(lengths), 2), dtype=np.int64)
    for step, (count, going_on) in enumerate(pairwise([*trees_merging(lengths), 0])):
        left = firsts[:count] + errors[:count].argmin(1)
        right = after[left]
        merges[first_merges[:count] + step] = np.stack([node[left], node[right]], 1)
        left, right = left[:going_on], right[:going_on]
        node[left], state[left] = lengths[order[:going_on]] + step, candidate[left]
        errors.ravel()[cell[right]], after[left] = np.inf, after[right]
        followed, preceding = left[after[left] >= 0], before[left]
        before[after[followed]] = followed
        try_merging(np.concatenate([preceding[preceding >= 0], left]))
    return merges
