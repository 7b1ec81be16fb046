"""Random trees, and networks to run on them."""

import random

import torch
from hypothesis import strategies as st

from sentitree.models import TreeNetwork, WordTable
from sentitree.trees import parse_trees

LABELS = ("very negative", "negative", "neutral", "positive", "very positive")


def random_brackets(draw, length):
    label = draw.randrange(-1, 5)
    if length == 1:
        return f"({label} w{draw.randrange(12)})"
    split = draw.randrange(1, length)
    return f"({label} {random_brackets(draw, split)} {random_brackets(draw, length - split)})"


def random_forest(lengths, seed=0):
    draw = random.Random(seed)
    return parse_trees([random_brackets(draw, length) for length in lengths])


forests = st.builds(
    random_forest, st.lists(st.integers(1, 9), min_size=1, max_size=5), st.integers(0, 10**6)
)


def chain(levels):
    return "(2 (1 a) " * (levels - 1) + "(3 b)" + ")" * (levels - 1)


def built(network, trees):
    """In double precision, with every weight well away from zero."""
    torch.manual_seed(0)
    network.initialise([tree.words for tree in trees], LABELS)
    for parameter in network.parameters():
        torch.nn.init.uniform_(parameter, -0.5, 0.5)
    return network.double().eval()


def tree_network(cell, trees, word_dim=None):
    return built(TreeNetwork(cell, WordTable(word_dim)), trees)


def assert_same_gradients(network, loss, expected):
    parameters = [p for p in network.parameters() if p.requires_grad]
    torch.testing.assert_close(loss, expected)
    ours, theirs = (
        torch.autograd.grad(value, parameters, materialize_grads=True) for value in (loss, expected)
    )
    torch.testing.assert_close(ours, theirs)
