"""CKY over span scores, for a batch of sentences. O(n³) work in n steps.

`scores[b, i, j]` belongs to the phrase from word i to word j, both included.
"""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


def _inside(scores: Tensor, combine: Callable[[Tensor], Tensor]) -> Tensor:
    """`chart[w, i, b]`: the value of the w + 1 words from word i on."""
    size, length, _ = scores.shape
    by_start = scores.new_zeros(length, length, size)
    # The same values by last word, widths counted down, so that the two sides of a split line up.
    by_end = scores.new_zeros(length, length, size)
    for width in range(1, length):
        left, right = by_start[:width, :-width], by_end[-width:, width:]
        values = combine(left + right) + scores.diagonal(width, 1, 2).T
        by_start[width, :-width] = values
        by_end[-width - 1, width:] = values
    return by_start


def log_partition(scores: Tensor, lengths: Tensor) -> Tensor:
    """`[sentences]`: the log of the summed exponentiated scores of all binary trees."""
    chart = _inside(scores, lambda splits: splits.logsumexp(0))
    return chart[:, 0].gather(0, lengths[None] - 1)[0]


def best_merges(scores: Tensor, lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The highest-scoring trees, `[inner nodes, 2]`, as `node_table` takes them."""
    chart = _inside(scores, lambda splits: splits.amax(0)).cpu().numpy()
    size, steps = len(lengths), int(lengths.max()) - 1
    # Phrases are visited from the root down, each before its left and then its right part.
    starts, widths = np.zeros((2, size, steps + 1), dtype=np.int64)
    widths[:, 0] = lengths - 1
    merges = np.empty((size, steps, 2), dtype=np.int64)
    for step in range(steps):
        rows = np.flatnonzero(lengths - 1 > step)
        start, width = starts[rows, step], widths[rows, step]
        splits = np.minimum(np.arange(width.max())[:, None], width - 1)
        totals = chart[splits, start, rows] + chart[width - 1 - splits, start + splits + 1, rows]
        split = totals.argmax(0)
        parts = ((start, split, step + 1), (start + split + 1, width - 1 - split, step + 1 + split))
        for side, (first, part_width, slot) in enumerate(parts):
            is_phrase = part_width > 0
            child = np.where(is_phrase, 2 * lengths[rows] - 2 - slot, first)
            merges[rows, lengths[rows] - 2 - step, side] = child
            target = rows, np.where(is_phrase, slot, steps)  # the last slot is scratch
            starts[target], widths[target] = first, part_width
    return merges[np.arange(steps) < lengths[:, None] - 1]


def tree_scores(scores: Tensor, sentence: Tensor, spans: Tensor) -> Tensor:
    """`[sentences]`: the summed scores of phrases `[n, 2]`, each as first and last word."""
    chosen = scores[sentence, spans[:, 0], spans[:, 1]]
    return torch.zeros_like(scores[:, 0, 0]).index_add(0, sentence, chosen)
