"""Greedy trees for many sentences at once: each step merges one pair in every sentence."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentitree.models.arrays import Array, as_tensor, lend, library, take
from sentitree.trees.tree import positions_within, trees_merging

Scorer = Callable[[Array], tuple[Array, Array]]

_PAIRS_PER_BLOCK = 2048


@torch.no_grad()
def greedy_merges(leaves: Tensor, lengths: NDArray[np.int64], score: Scorer) -> NDArray[np.int64]:
    """Merge the adjacent pair of least error until one node is left. O(words) calls of `score`.

    The nodes of a sentence form a linked list, each in the slot of its first word. A merge changes
    only the two pairs beside it, so only those are scored again.

    Args:
        leaves: `[words, dim]`, sentence after sentence.
        lengths: `[sentences]`.
        score: Pairs `[n, 2 * dim]` to their parents `[n, dim]` and errors `[n]`.

    Returns:
        `[inner nodes, 2]`, as `node_table` takes them.
    """

    def array(values: NDArray[np.int64]) -> Array:
        return lend(torch.from_numpy(values).to(leaves.device))

    if lengths.max() == 1:
        return np.empty((0, 2), dtype=np.int64)
    # Longest first, so the sentences that still merge are the first rows of `errors`.
    order = np.argsort(-lengths, kind="stable")
    width, edge, dim = int(lengths.max()), len(leaves), leaves.shape[1]
    position = positions_within(lengths)
    slots = np.arange(edge)
    is_last = position == np.repeat(lengths - 1, lengths)

    # One further slot, `edge`, stands beyond both ends of every sentence.
    after = array(np.append(np.where(is_last, edge, slots + 1), edge))
    before = array(np.append(np.where(position == 0, edge, slots - 1), edge))
    cell_of = np.repeat(np.argsort(order), lengths) * width + position
    cells = array(np.append(cell_of, len(lengths) * width))
    node = array(np.append(position, 0))
    vectors = lend(torch.cat([leaves, leaves.new_zeros(1, dim)]))
    flat_errors = lend(leaves.new_full((len(lengths) * width + 1,), torch.inf))
    xp, largest = library(vectors), torch.finfo(leaves.dtype).max
    candidates, errors = xp.empty_like(vectors), flat_errors[:-1].reshape(-1, width)

    def rescore(slots: Array) -> None:
        size = _PAIRS_PER_BLOCK if leaves.is_cpu else len(slots)
        for left in (slots[start : start + size] for start in range(0, len(slots), size)):
            right = after[left]
            pairs = take(vectors, xp.stack([left, right], 1).reshape(-1))
            candidates[left], error = score(pairs.reshape(-1, 2 * dim))
            # A diverged model must still yield a tree, so that its loss can be reported.
            error = xp.where(error < largest, error, largest)
            flat_errors[cells[left]] = xp.where(right == edge, torch.inf, error)

    rescore(array(slots[~is_last]))
    firsts, sorted_lengths = array((lengths.cumsum() - lengths)[order]), array(lengths[order])
    counts = trees_merging(lengths)
    merged = []
    for step, (count, going_on) in enumerate(pairwise([*counts, 0])):
        left = firsts[:count] + errors[:count].argmin(1)
        right = after[left]
        merged.append(xp.stack([node[left], node[right]], 1))
        if going_on:
            left, right = left[:going_on], right[:going_on]
            node[left], vectors[left] = sorted_lengths[:going_on] + step, take(candidates, left)
            flat_errors[cells[right]] = torch.inf
            after[left] = after[right]
            before[after[left]] = left
            rescore(xp.concatenate([before[left], left]))

    first_merge = ((lengths - 1).cumsum() - (lengths - 1))[order]
    merges = np.empty((edge - len(lengths), 2), dtype=np.int64)
    rows = np.concatenate([first_merge[:count] + step for step, count in enumerate(counts)])
    merges[rows] = as_tensor(xp.concatenate(merged)).cpu().numpy()
    return merges
