"""Plain PyTorch with a call for each inner node. The leaves and the classifier are batched."""

import numpy as np
import torch
from torch_models import compose, leaves, measure, options


def encode(trees):
    words, _, _, labels, _ = torch.from_numpy(np.concatenate(trees, 1)).to(options.device)
    next_leaf = zip(*(part.split(1) for part in leaves(words[words >= 0])), strict=True)
    vectors = []
    for tree in trees:
        states = []
        for left, right in tree[1:3].T.tolist():
            if left < 0:
                states.append(next(next_leaf))
            else:
                a, b = states[left], states[right]
                states.append(compose(torch.cat([a[0], b[0]], 1), *a[1:], *b[1:]))
        vectors += [state[0] for state in states]
    return torch.cat(vectors), labels


measure(encode)
