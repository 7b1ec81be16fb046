"""The CPU's compiled path against the eager one. A test fails if that path was not taken."""

import re

import numba
import numpy as np
import pytest
import torch
from forests import built, chain, forests, random_forest
from hypothesis import given, settings
from hypothesis import strategies as st
from steps import STEPS, Mixed
from test_autoencoder import without_ties
from test_engine import CASES
from torch import nn
from torch.nn import functional

from sentitree.engine import set_threads
from sentitree.engine.cpu import rewrites, rules
from sentitree.engine.cpu.loading import kernels
from sentitree.engine.cpu.machine import Machine
from sentitree.engine.cpu.program import Op
from sentitree.engine.cpu.tracing import traced
from sentitree.models import AutoencoderCell, Cell, RNNCell, TreeLSTMCell, WordTable
from sentitree.tasks import Autoencoder, RowAdagrad, TreeClassifier
from sentitree.trees import parse_trees

TREES = without_ties(random_forest([1, 5, 9, 2, 17] * 3))
MIXES = "it mixes the rows of different nodes, or depends on their number"


def results(task, trees):
    network = task.network
    batch, weights = network.collate(trees), [w for w in network.parameters() if w.requires_grad]
    loss = task.loss(batch)
    with torch.no_grad():
        vectors = network(batch).vectors
    return loss, vectors, *torch.autograd.grad(3 * loss, weights, allow_unused=True)


def path_like_eager(task, trees=TREES, is_new=True):
    """How the task ran, once its loss, vectors and gradients are found to be the eager ones."""
    engine = task.network.engine
    if not task.network.is_built:
        built(task.network, trees).float()
    if is_new:
        engine.begin()
    engine.is_eager = False
    fast = results(task, trees)
    if engine.path == "compiled":  # evaluation has a runner of its own
        assert all(isinstance(plan.runner, Machine) for plan in engine._plans.values())
    engine.is_eager = True
    for ours, theirs in zip(fast, results(task, trees), strict=True):
        scale = 1 if theirs is None else max(1, theirs.detach().abs().max().item())
        torch.testing.assert_close(ours, theirs, rtol=0, atol=2e-4 * scale)
    return engine.path


def assert_like_eager(task, trees=TREES, is_new=True):
    assert path_like_eager(task, trees, is_new) == "compiled"


def test_these_tests_run_with_bounds_checks():
    assert numba.config.BOUNDSCHECK
    table = np.zeros((2, 3), np.float32)
    with pytest.raises(IndexError):
        kernels().adagrad(table, table.copy(), table[:1].copy(), np.array([2]), 0.1, 1e-8)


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


@pytest.mark.parametrize("step", STEPS)
def test_each_step_alone(step):
    assert_like_eager(TreeClassifier(Mixed(3, seed=0, names=[step])))


@settings(max_examples=20)
@given(st.sampled_from([1, 3, 16, 18]), st.integers(0, 10**6))
def test_randomly_built_cells(dim, seed):
    assert_like_eager(TreeClassifier(Mixed(dim, seed)))


def test_the_steps_need_every_rule_and_instruction(monkeypatch):
    unused = {*rules.RULES, *rules.MOVES, *rewrites.REWRITES, *Op}

    def noting(name, rule):
        return lambda *args, **kwargs: unused.discard(name) or rule(*args, **kwargs)

    for table in (rules.RULES, rules.MOVES, rewrites.REWRITES):
        for name, rule in table.items():
            monkeypatch.setitem(table, name, noting(name, rule))
    cell = Mixed(3, seed=0, names=STEPS)
    program = traced(lambda x: functional.dropout(cell(x)), [5, 5], [*cell.parameters()]).program
    unused -= {instruction.op for code in program.phases.values() for instruction in code}
    assert unused == {torch.Tensor.numpy, torch.Tensor.tolist, torch.Tensor.__array__}  # refusals


def test_a_switch_prints_the_programs(monkeypatch, capsys):
    assert_like_eager(TreeClassifier(RNNCell(4)))
    assert not capsys.readouterr().err
    monkeypatch.setenv("SENTITREE_SHOW_PROGRAMS", "1")
    assert_like_eager(TreeClassifier(RNNCell(4)))
    printed = capsys.readouterr().err.split("parents, for training:")[1].split("head")[0]
    up, down, weights = (re.findall(r"= (\w+)\(", part) for part in printed.split(":\n")[1:])
    assert up == ["read", "read", "product", "add", "tanh", "write"]
    assert down == ["read_gradient", "tanh_slope", "product", "add_gradient", "add_gradient"]
    assert weights == ["outer", "outer"]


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
        (lambda _, x: x - x.mean(0), MIXES),
        (lambda _, x: x / len(x), MIXES),
        (lambda _, x: x if x[0, 0] > -99 else -x, "it mixes the rows of different nodes"),
        (lambda _, x: x * (x.detach().numpy().max() < 99), "it takes numbers out of torch"),
        (lambda cell, x: cell.norm(x), "it uses native_batch_norm"),
        (lambda _, x: x * (3 * x).long(), "it converts to torch.int64"),
        (lambda _, x: x.half().float(), "it converts to torch.float16"),
        (lambda _, x: x.abs() ** x, "it raises to a power that is a tensor"),
    ],
)
def test_anything_else_runs_eagerly_and_says_why(formula, reason):
    assert path_like_eager(TreeClassifier(Plain(formula))) == f"eager, as {reason}"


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
        assert_like_eager(task, is_new=False)


def test_a_hook_counts_for_as_long_as_it_is_there():
    task = TreeClassifier(cell := Plain(lambda _, x: x.tanh()))
    assert_like_eager(task)
    with cell.layer.register_forward_hook(lambda *call: call[2] / 2):
        path_like_eager(task, is_new=False)
    path = path_like_eager(task, is_new=False)
    assert path == "compiled for 2 of 3 steps, else eager, as a module has hooks"


def test_dropout_drops_its_share_and_its_gradient_has_the_same_mask():
    task = TreeClassifier(Plain(lambda cell, x: functional.dropout(x, 0.3, cell.training)))
    trees = random_forest([2] * 3000)
    network = built(task.network, trees).float().train()
    network.engine.is_eager, batch = False, network.collate(trees)
    network.cell.layer.weight.data.zero_(), network.cell.layer.bias.data.fill_(1)

    def kept(network, states, targets):
        return states.sum(1, keepdim=True) * targets[:, 3:] / 4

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
    assert network.engine.path == "compiled"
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
    assert network.engine.path == "compiled"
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
