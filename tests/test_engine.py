"""The eager engine against plain recursion over the papers' formulas."""

import pytest
import torch
from forests import assert_same_gradients, built, chain, forests, random_forest, tree_network
from hypothesis import given
from torch import nn

from sentitree.engine.eager import ascend
from sentitree.errors import SentitreeError
from sentitree.models import (
    Cell,
    DeepRNNCell,
    RN3Cell,
    RNNCell,
    RNTNCell,
    TreeLSTMCell,
    VecAvgCell,
)
from sentitree.tasks import TreeClassifier
from sentitree.trees import parse_trees

DIM = 4


class Gated(Cell):
    def __init__(self, dim):
        super().__init__(dim)
        self.layer = nn.Linear(2 * dim, 2 * dim)

    def forward(self, children):
        value, gate = self.layer(children).chunk(2, -1)
        return value.tanh() * gate.sigmoid()


class Doubled(RNNCell):
    def forward(self, children):
        return 2 * super().forward(children)


def rnn(cell, x, f):
    return f(x @ cell.matrix + cell.bias)


def rntn(cell, x, f):
    return f(torch.einsum("i,ijk,j->k", x, cell.tensor, x) + x @ cell.matrix + cell.bias)


def rn3(cell, x, f):
    nested = f(x @ cell.matrix[:, DIM:] + cell.bias[DIM:])
    outer = torch.cat([cell.matrix[:, :DIM], cell.nested])
    return f(torch.cat([x, nested]) @ outer + cell.bias[:DIM])


def simple(formula, f=None):
    def vectors(network, tree, words):
        def visit(node):
            left, right = tree.children[node]
            if left < 0:
                return network.leaf_layer(words[node])
            return formula(network.cell, torch.cat([visit(left), visit(right)]), f)

        return [visit(node) for node in range(len(tree.nodes))]

    return vectors


def averages(network, tree, words):
    return [words[start:end].mean(0) for start, end in tree.spans]


def lstm(network, tree, words):
    cell, leaf = network.cell, network.leaf_layer

    def visit(node):
        left, right = tree.children[node]
        if left < 0:
            i, u, o = (leaf.weight @ words[node] + leaf.bias).chunk(3)
            c = i.sigmoid() * u.tanh()
        else:
            (h_l, c_l), (h_r, c_r) = visit(left), visit(right)
            u, i, f_l, f_r, o = (torch.cat([h_l, h_r]) @ cell.matrix + cell.bias).chunk(5)
            c = i.sigmoid() * u.tanh() + f_l.sigmoid() * c_l + f_r.sigmoid() * c_r
        return o.sigmoid() * c.tanh(), c

    return [visit(node)[0] for node in range(len(tree.nodes))]


def deep(network, tree, words):
    cell = network.cell

    def visit(node, layer):
        pair, matrices = tree.children[node], cell.layers[layer].matrix.chunk(2)
        if layer:
            total = cell.lifts[layer - 1](visit(node, layer - 1))
        else:
            total = cell.bias if pair[0] >= 0 else network.leaf_layer(words[node]).chunk(3)[2]
        for side, child in enumerate(pair[pair >= 0]):
            if layer == 0 and child < len(words):
                total = total + network.leaf_layer(words[child]).chunk(3)[side]
            else:
                total = total + visit(child, layer) @ matrices[side]
        return total.relu()

    return [visit(node, 1) for node in range(len(tree.nodes))]


CASES = {
    "vecavg": (lambda: VecAvgCell(DIM), averages, None),
    "rnn-tanh": (lambda: RNNCell(DIM), simple(rnn, torch.tanh), None),
    "rnn-relu-projected": (lambda: RNNCell(DIM, "relu"), simple(rnn, torch.relu), 6),
    "rntn-tanh": (lambda: RNTNCell(DIM), simple(rntn, torch.tanh), None),
    "rntn-relu": (lambda: RNTNCell(DIM, "relu"), simple(rntn, torch.relu), None),
    "rn3-relu": (lambda: RN3Cell(DIM, 3), simple(rn3, torch.relu), None),
    "rn3-tanh": (lambda: RN3Cell(DIM, 3, "tanh"), simple(rn3, torch.tanh), None),
    "treelstm": (lambda: TreeLSTMCell(DIM), lstm, 6),
    "deep": (lambda: DeepRNNCell(DIM, 2), deep, 6),
    "user": (lambda: Gated(DIM), simple(lambda cell, x, f: cell(x)), None),
    "subclass": (lambda: Doubled(DIM), simple(lambda c, x, f: 2 * rnn(c, x, f), torch.tanh), None),
}


def check_against_recursion(case, trees):
    make_cell, oracle, word_dim = CASES[case]
    network = tree_network(make_cell(), trees, word_dim)
    batch = network.collate(trees)
    vectors = network(batch).vectors
    expected = torch.stack(
        [
            vector
            for tree in trees
            for vector in oracle(
                network, tree, network.leaves.table[network.vocabulary.encode([tree.words])]
            )
        ]
    )[batch.order]
    torch.testing.assert_close(vectors, expected)
    with torch.no_grad():
        torch.testing.assert_close(network(batch).vectors, expected)
    probe = torch.randn_like(vectors)
    assert_same_gradients(network, (vectors * probe).sum(), (expected * probe).sum())


@pytest.mark.parametrize("case", CASES)
@given(trees=forests)
def test_values_and_gradients_equal_plain_recursion(case, trees):
    check_against_recursion(case, trees)


@pytest.mark.parametrize("case", CASES)
def test_a_level_cut_into_blocks_gives_the_same(monkeypatch, case):
    monkeypatch.setattr("sentitree.engine.eager._ROWS_IN_CACHE", 2)
    check_against_recursion(case, random_forest([8, 9, 7, 1, 6]))


@pytest.mark.parametrize("case", ["rn3-tanh", "user"])
def test_a_chain_of_5000_levels_has_a_gradient(case):
    trees = parse_trees([chain(5000)])
    network = tree_network(CASES[case][0](), trees)
    batch = network.collate(trees)
    network(batch).logits[batch.roots].sum().backward()
    assert len(batch.level_sizes) == 5000
    assert network.leaves.table.grad.abs().sum() > 0


@pytest.mark.parametrize("case", CASES)
def test_the_level_loop_never_reads_from_the_device(case):
    """A meta tensor has no values, so any transfer to the host raises."""
    trees = random_forest([5, 3, 8])
    make_cell, _, word_dim = CASES[case]
    network = tree_network(make_cell(), trees, word_dim)
    batch = network.collate(trees)
    leaves = network.leaf_states(batch).detach().to("meta").requires_grad_()
    ascend(network.cell.to("meta"), network.cell.start(leaves), batch.to("meta")).sum().backward()
    assert leaves.grad.is_meta


@given(trees=forests)
def test_the_loss_equals_cross_entropy(trees):
    task = TreeClassifier(RNNCell(DIM), root_weight=3)
    network = built(task.network, trees)
    batch = network.collate(trees)
    losses = nn.functional.cross_entropy(
        network(batch).logits, batch.labels, ignore_index=-1, reduction="none"
    )
    expected = losses.sum() + 2 * losses[batch.roots].sum()
    assert_same_gradients(network, task.loss(batch), expected / len(trees))


def test_a_cell_of_the_wrong_width_is_named():
    class Wide(Cell):
        def forward(self, children):
            return children

    trees = random_forest([3])
    network = tree_network(Wide(DIM), trees)
    with pytest.raises(SentitreeError, match=r"Wide must return \[nodes, 4\]"):
        network(network.collate(trees))
