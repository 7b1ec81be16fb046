"""The compiled and the replayed path against the eager one."""

import copy
import random

import pytest
import torch
from forests import built, chain, forests, random_forest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_autoencoder import without_ties
from test_engine import CASES
from torch import nn
from torch.nn import functional

from sentitree.engine import set_threads
from sentitree.engine.replay import Replays
from sentitree.models import AutoencoderCell, Cell, RNNCell, TreeLSTMCell, WordTable
from sentitree.tasks import Autoencoder, RowAdagrad, TreeClassifier
from sentitree.tasks.classifier import node_losses
from sentitree.trees import parse_trees

TREES = without_ties(random_forest([1, 5, 9, 2, 17] * 3))


def results(task, trees, is_eager):
    network = task.network
    network.engine.is_eager, batch = is_eager, network.collate(trees)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    loss = task.loss(batch)
    with torch.no_grad():
        vectors = network(batch).vectors
    return loss, vectors, *torch.autograd.grad(3 * loss, weights, materialize_grads=True)


def assert_like_eager(task, trees=TREES, path="compiled"):
    if not task.network.is_built:
        built(task.network, trees).float()
    fast, slow = (results(task, trees, is_eager) for is_eager in (False, True))
    assert path in task.network.engine.path
    for ours, theirs in zip(fast, slow, strict=True):
        scale = max(1, theirs.detach().abs().max().item())
        torch.testing.assert_close(ours, theirs, rtol=0, atol=2e-4 * scale)


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=4)
@given(trees=forests)
def test_every_cell(case, trees):
    make_cell, _, word_dim = CASES[case]
    assert_like_eager(TreeClassifier(make_cell(), WordTable(word_dim), root_weight=3), trees)


@pytest.mark.parametrize(("variant", "level"), [("program", None), ("paper", 3)])
def test_the_autoencoder(variant, level):
    task = Autoencoder(AutoencoderCell(19, variant), max_level=level)
    task.scale_loss(TREES)
    assert_like_eager(task)


@pytest.mark.parametrize("threads", [1, 3])
def test_many_trees_on_several_threads(threads):
    set_threads(threads, for_torch=False)
    trees = [*random_forest([30, 1, 12] * 70), *parse_trees([chain(1500)])]
    task = TreeClassifier(TreeLSTMCell(35), WordTable(21))
    built(task.network, trees).float().cell.matrix.data *= 0.1  # or rounding errors would grow
    assert_like_eager(task, trees)


class Mixed(Cell):
    """Random steps of the kinds that cells in the literature have, and some extra state."""

    def __init__(self, dim, seed):
        super().__init__(dim)
        draw, width = random.Random(seed), 2 * (dim + 2)
        self.steps, self.layers = [], nn.ModuleList()
        for _ in range(draw.randint(1, 4)):
            out = 2 * draw.choice([2, 3, 8, 17])
            linear = nn.Linear(width, out, bias=draw.random() < 0.7)
            self.layers.append(nn.ModuleList([linear, nn.LayerNorm(out)]))
            self.steps.append(draw.choice(STEPS))
            width = out
        self.out = nn.Linear(width, dim + 2)

    def start(self, words):
        return torch.cat([words, words[:, :1].sigmoid(), torch.ones_like(words[:, :1])], 1)

    def forward(self, children):
        x = children
        for (linear, norm), step in zip(self.layers, self.steps, strict=True):
            x = step(linear(x), norm)
        return (0.2 * self.out(x) + children.unflatten(1, (2, -1)).mean(1)).tanh()


def gated(x, _):
    value, gate = x.chunk(2, -1)
    return torch.cat([gate.sigmoid() * value, (1 - gate.sigmoid()) * value.tanh()], -1)


def attended(x, _):
    pair = x.view(len(x), 2, -1)
    return (pair * pair.sum(2, keepdim=True).softmax(1)).flip(1).flatten(1)


def in_place(x, _):
    x += 1
    x[:, :1] *= 2
    return x.relu_()


def bilinear(x, _):
    left, right = x.tanh().chunk(2, 1)
    outer = torch.bmm(left[:, :, None], right[:, None])
    return torch.cat([outer.mean(1), torch.einsum("nij,nj->ni", outer, left)], 1)


STEPS = [
    gated,
    attended,
    bilinear,
    lambda x, norm: norm(x),
    lambda x, norm: x * norm.weight.exp() + norm.bias.expand(len(x), -1),
    lambda x, _: functional.gelu(x),
    lambda x, _: functional.gelu(x, approximate="tanh"),
    lambda x, _: functional.silu(x),
    lambda x, _: nn.LeakyReLU(0.2, inplace=True)(x),
    lambda x, _: functional.normalize(x),
    lambda x, _: x / x.norm(dim=1, keepdim=True),
    lambda x, _: x.abs().clamp(min=0.1, max=1) ** 1.5 - x.roll(1, 1),
    lambda x, _: torch.stack(x.chunk(2, 1), 2).flatten(1).log_softmax(1),
    lambda x, _: torch.maximum(x, -0.5 * x),
]


@settings(max_examples=50)
@given(st.sampled_from([1, 3, 16, 18]), st.integers(0, 10**6))
def test_randomly_built_cells(dim, seed):
    assert_like_eager(TreeClassifier(Mixed(dim, seed)))


class Plain(Cell):
    def __init__(self, formula):
        super().__init__(4)
        self.formula, self.scale = formula, 1.0
        self.layer, self.norm = nn.Linear(8, 4), nn.BatchNorm1d(4)

    def forward(self, children):
        return self.formula(self, self.layer(children))


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (lambda _, x: x.sin(), "it uses sin"),
        (lambda _, x: x - x.mean(0), "mixes the rows"),
        (lambda _, x: x / len(x), "depends on the number of nodes"),
        (lambda _, x: x if x[0, 0] > 0 else -x, "eager, as it"),
        (lambda _, x: x * float(x.detach().numpy().max()), "takes numbers out of torch"),
        (lambda cell, x: cell.norm(x), "batch_norm"),
        (lambda _, x: in_place(x, None), ""),
    ],
)
def test_anything_else_runs_eagerly_and_says_why(formula, reason):
    assert_like_eager(TreeClassifier(Plain(formula)), path=reason)


def test_a_change_to_the_cell_takes_effect():
    task = TreeClassifier(cell := Plain(lambda cell, x: (cell.scale * x).tanh()))
    assert_like_eager(task)
    for change in (
        lambda: setattr(cell, "scale", 2.5),
        lambda: cell.layer.weight.data.mul_(2),
        lambda: setattr(cell.layer.weight, "data", torch.randn(4, 8) / 8),
        lambda: setattr(cell, "layer", nn.Linear(8, 4)),
        lambda: cell.layer.bias.requires_grad_(False),
    ):
        change()
        assert_like_eager(task)
    with cell.layer.register_forward_hook(lambda *call: call[2] / 2):
        assert_like_eager(task, path="has hooks")
    assert_like_eager(task)
    twin = copy.deepcopy(task)
    twin.network.cell.layer.weight.data.zero_()
    assert_like_eager(twin)


def test_dropout_drops_its_share_and_its_gradient_has_the_same_mask():
    task = TreeClassifier(Plain(lambda cell, x: functional.dropout(x, 0.3, cell.training)))
    trees = random_forest([2] * 3000)
    network = built(task.network, trees).float().train()
    network.engine.is_eager, batch = False, network.collate(trees)
    network.cell.layer.weight.data.zero_(), network.cell.layer.bias.data.fill_(1)

    def kept(network, states, facts):
        return states.sum(1, keepdim=True) * facts[:, 3:] / 4

    first, second = (
        network.engine.loss(network, network.leaves(batch), batch, kept)[0] for _ in "ab"
    )
    assert network.engine.path == "compiled"
    assert first != second
    assert first.item() == pytest.approx(1, abs=0.03)
    (gradient,) = torch.autograd.grad(first, network.cell.layer.bias)
    assert gradient.sum().item() == pytest.approx(first.item(), rel=1e-4)


def test_a_second_derivative():
    task, found = TreeClassifier(RNNCell(4)), []
    network = built(task.network, TREES).float()
    for network.engine.is_eager in (True, False):
        loss, matrix = task.loss(network.collate(TREES)), network.cell.matrix
        (gradient,) = torch.autograd.grad(loss, matrix, create_graph=True)
        found += torch.autograd.grad(gradient.square().sum(), matrix)
    assert found[0].abs().sum() > 0
    torch.testing.assert_close(*found)


def test_backward_passes_over_one_loss_add_up():
    task = TreeClassifier(RNNCell(4))
    network = built(task.network, TREES).float()
    network.engine.is_eager = False
    loss, matrix = task.loss(network.collate(TREES)), network.cell.matrix
    loss.backward(retain_graph=True)
    once = matrix.grad.clone()
    for _ in range(2):
        loss.backward(retain_graph=True)
    torch.testing.assert_close(matrix.grad, 3 * once)


@pytest.mark.parametrize("is_sparse", [True, False])
def test_adagrad(is_sparse):
    tables = [
        nn.Embedding.from_pretrained(torch.ones(4, 19), False, sparse=is_sparse) for _ in "ab"
    ]
    for table, is_compiled in zip(tables, (True, False), strict=True):
        optimiser = RowAdagrad(table.parameters(), 0.1, initial_accumulator_value=0.5)
        optimiser.is_compiled = is_compiled
        for _ in range(2):
            optimiser.zero_grad()
            (table(torch.tensor([2, 0, 2])) * torch.arange(19)).square().sum().backward()
            optimiser.step()
    torch.testing.assert_close(tables[0].weight, tables[1].weight)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("case", CASES)
def test_batches_of_fixed_shape(case, device):
    """On a CPU this is all of the replayed path but the capture."""
    make_cell, _, word_dim = CASES[case]
    task = TreeClassifier(make_cell(), WordTable(word_dim))
    network = built(task.network, TREES).to(device)
    weights = [p for name, p in network.named_parameters() if not name.startswith("leaves.")]
    replays = Replays(network, network.recursion(node_losses, 1.0), weights)
    for trees in (TREES[:2], TREES[:1], TREES, TREES[1:3], TREES):  # it outgrows its room once
        weights[0].data *= 0.9
        batch = network.collate(trees)
        vectors, rows = network.leaves(batch)
        totals, gradients = replays.totals(vectors, rows, batch, 1)
        loss, expected = network.engine.loss(network, (vectors, rows), batch, node_losses, 1.0)
        torch.testing.assert_close(totals, expected)
        torch.testing.assert_close(gradients, torch.autograd.grad(loss, [vectors, *weights]))


def test_a_failed_capture_falls_back(monkeypatch, caplog):
    def fail(*_):
        raise RuntimeError("operation not permitted when stream is capturing")

    monkeypatch.setattr(Replays, "totals", fail)
    task = TreeClassifier(RNNCell(4))
    monkeypatch.setattr(task.network.engine, "_build", lambda *_: (Replays(None, None, []), ""))
    assert_like_eager(task, path="eager, as capturing a CUDA graph failed")
    assert "The cell runs eagerly" in caplog.text
