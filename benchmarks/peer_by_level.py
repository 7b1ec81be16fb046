"""Plain PyTorch with a call for each level of a batch, and one upload of its indices."""

import numpy as np
import torch
from torch_models import compose, leaves, measure, options


def encode(trees):
    words, left, right, labels, heights = np.concatenate(trees, 1)
    counts = np.array([tree.shape[1] for tree in trees])
    first = (counts.cumsum() - counts).repeat(counts)
    order = heights.argsort(kind="stable")
    place, sizes = order.argsort(), np.bincount(heights).tolist()
    table = np.stack([words, labels, place[first + left], place[first + right]], 1)[order]
    table = torch.from_numpy(table).to(options.device)

    states = leaves(table[: sizes[0], 0])
    for children in table[:, 2:].contiguous().split(sizes)[1:]:
        x, *memories = (
            s.index_select(0, children.flatten()).view(len(children), -1) for s in states
        )
        parents = compose(x, *(half for memory in memories for half in memory.chunk(2, 1)))
        states = [torch.cat(pair) for pair in zip(states, parents, strict=True)]
    return states[0], table[:, 1]


measure(encode)
