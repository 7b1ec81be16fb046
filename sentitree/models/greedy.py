"""Greedy trees for many sentences at once: each step merges one pair in every sentence."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentitree.trees.tree import positions_within, trees_merging

Scorer = Callable[[Tensor], tuple[Tensor, Tensor]]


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

    def tensor(values: NDArray[np.int64]) -> Tensor:
        return torch.from_numpy(values).to(leaves.device)

    if lengths.max() == 1:
        return np.empty((0, 2), dtype=np.int64)
    # Longest first, so the sentences that still merge are the first rows of `errors`.
    order = np.argsort(-lengths, kind="stable")
    width, edge, dim = int(lengths.max()), len(leaves), leaves.shape[1]
    position = positions_within(lengths)
    slots = np.arange(edge)
    is_last = position == np.repeat(lengths - 1, lengths)

    # One further slot, `edge`, stands beyond both ends of every sentence.
    after = tensor(np.append(np.where(is_last, edge, slots + 1), edge))
    before = tensor(np.append(np.where(position == 0, edge, slots - 1), edge))
    cell_of = np.repeat(np.argsort(order), lengths) * width + position
    cells = tensor(np.append(cell_of, len(lengths) * width))
    node = tensor(np.append(position, 0))
    vectors = torch.cat([leaves, leaves.new_zeros(1, dim)])
    candidates = torch.empty_like(vectors)
    flat_errors = leaves.new_full((len(lengths) * width + 1,), torch.inf)
    errors = flat_errors[:-1].view(-1, width)
    largest = torch.finfo(leaves.dtype).max

    def rescore(left: Tensor) -> None:
        right = after.index_select(0, left)
        pairs = vectors.index_select(0, torch.stack([left, right], 1).view(-1))
        parents, error = score(pairs.view(-1, 2 * dim))
        candidates.index_copy_(0, left, parents)
        # A diverged model must still yield a tree, so that its loss can be reported.
        error = error.nan_to_num_(largest).masked_fill_(right == edge, torch.inf)
        flat_errors.index_copy_(0, cells.index_select(0, left), error)

    for block in tensor(slots[~is_last]).split(2048):  # blocks that fit the cache
        rescore(block)
    firsts = tensor((lengths.cumsum() - lengths)[order])
    sorted_lengths = tensor(lengths[order])
    counts = trees_merging(lengths)
    merged = []
    for step, count in enumerate(counts):
        left = firsts[:count] + errors[:count].min(1).indices
        right = after.index_select(0, left)
        merged.append(torch.stack([node.index_select(0, left), node.index_select(0, right)], 1))
        node.index_copy_(0, left, sorted_lengths[:count] + step)
        vectors.index_copy_(0, left, candidates.index_select(0, left))
        flat_errors.index_fill_(0, cells.index_select(0, right), torch.inf)
        beyond = after.index_select(0, right)
        after.index_copy_(0, left, beyond)
        before.index_copy_(0, beyond, left)
        rescore(torch.cat([before.index_select(0, left), left]))

    first_merge = ((lengths - 1).cumsum() - (lengths - 1))[order]
    merges = np.empty((edge - len(lengths), 2), dtype=np.int64)
    rows = np.concatenate([first_merge[:count] + step for step, count in enumerate(counts)])
    merges[rows] = torch.cat(merged).cpu().numpy()
    return merges
