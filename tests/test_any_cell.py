"""Whatever a cell does, a fit with a fast path ends as an eager one does."""

import copy
import random

import cells
import numpy as np
import pytest
import torch
from forests import built, random_forest
from lightning.pytorch import Trainer, seed_everything
from lightning.pytorch.callbacks import LambdaCallback

from sentitree.data import Synthetic
from sentitree.engine import choice
from sentitree.engine.cpu import rules
from sentitree.experiments import fit
from sentitree.models import RNNCell
from sentitree.tasks import RowAdagrad, TreeClassifier

FAST = {"cpu": "compiled", "cuda": "replayed"}
TREES = random_forest([1, 5, 9, 2, 17])


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


def name(cell):
    return getattr(cell, "__name__", "")


def fitted(cell, engine, device, kind=TreeClassifier, epochs=3, when="on_train_epoch_end"):
    """Three steps an epoch. The accumulators start above zero, or rounding would pick each sign."""
    seed_everything(0, verbose=False)
    task = kind(
        cell(),
        engine=engine,
        l2={"cell": 0.1},
        optimizer=lambda weights: RowAdagrad(weights, 0.05, initial_accumulator_value=1.0),
    )
    tick = getattr(task.network.cell, "tick", lambda: None)
    Trainer(
        accelerator=device,
        max_epochs=epochs,
        limit_val_batches=0,
        barebones=True,
        callbacks=[LambdaCallback(**{when: lambda *_: tick()})],
    ).fit(task, Synthetic(size=60, batch_size=14))
    return task.network


def path_of_a_fit_like_eager(cell, device, **options):
    fast, eager = (fitted(cell, engine, device, **options) for engine in ("fast", "eager"))
    assert eager.engine.path == "eager, as was asked"
    torch.testing.assert_close(fast.state_dict(), eager.state_dict(), rtol=0, atol=1e-4)
    return fast.engine.path


@pytest.mark.parametrize("cell", cells.HONEST + cells.CHANGING, ids=name)
def test_these_cells_keep_their_speed(cell, device):
    assert path_of_a_fit_like_eager(cell, device) == FAST[device]


def test_torchs_own_gru_is_compiled():
    assert path_of_a_fit_like_eager(cells.TorchGRU, "cpu") == "compiled"


@pytest.mark.parametrize(("cell", "reason"), cells.EAGER.items(), ids=name)
def test_these_cells_run_eagerly_and_say_why(cell, reason, device, caplog):
    path = path_of_a_fit_like_eager(cell, device)
    assert path.startswith("eager, as")
    assert reason in path
    assert caplog.text.count("The cell runs eagerly") == 1


def test_a_branch_on_values_runs_eagerly(device):
    reason = {"cpu": "it uses max", "cuda": "it moves numbers between the GPU and the host"}
    assert path_of_a_fit_like_eager(cells.BranchesOnValues, device) == f"eager, as {reason[device]}"


def test_an_error_in_the_tracer_means_eager(monkeypatch):
    monkeypatch.setitem(rules.RULES, "tanh", lambda *_: {}["a rule"])
    path = path_of_a_fit_like_eager(cells.Simple, "cpu")
    assert path == "eager, as tracing it failed (KeyError: 'a rule')"


def test_orthogonal_weights(device):
    assert path_of_a_fit_like_eager(cells.Orthogonal, device).startswith(
        ("eager, as", FAST[device])
    )


def test_a_setting_that_changes_at_every_step(device, monkeypatch):
    monkeypatch.setattr(choice, "_FREE_PLANS", 2)
    path = path_of_a_fit_like_eager(
        cells.NestedSetting, device, epochs=2, when="on_train_batch_end"
    )
    assert path == f"{FAST[device]} for 2 of 6 steps, else eager, as what it reads keeps changing"


def test_a_recorder_gets_what_an_eager_fit_gives_it(device):
    fast, eager = (fitted(cells.Recorder, engine, device) for engine in ("fast", "eager"))
    assert fast.engine.path.startswith(
        f"{FAST[device]} for 3 of 9 steps, else eager, as it changes"
    )
    torch.testing.assert_close(fast.cell.gates, eager.cell.gates, rtol=0, atol=1e-4)


def test_recording_after_a_fit():
    network = fitted(cells.Recorder, "fast", "cpu", epochs=1).eval()
    assert (network.engine.path, network.cell.is_recording) == ("compiled", True)
    batch = network.collate(TREES)
    with torch.no_grad():
        network(batch)
    assert [len(gates) for gates in network.cell.gates] == batch.level_sizes[1:]


def test_trying_a_cell_draws_none_of_the_fits_random_numbers():
    states = []
    for engine in ("fast", "eager"):
        fitted(cells.StochasticDepth, engine, "cpu")
        states.append((random.random(), np.random.rand(), torch.rand(()).item()))
    assert states[0] == states[1]


def test_an_idle_layer_gets_no_gradient_and_so_no_penalty(device):
    seed_everything(0, verbose=False)
    before = cells.Unused().spare.weight
    assert fitted(cells.Unused, "fast", device).cell.spare.weight.equal(before)


def test_a_runner_that_goes_wrong_is_caught_in_the_next_epoch(device):
    """Torch's own code is taken on trust, so a change to it is one that no watch sees."""

    class Swapped(cells.Simple):
        def prepare(self):
            self.activation = torch.nn.Tanh()

        def tick(self):
            patch.setattr(torch.nn.Tanh, "forward", lambda _, x: x.tanh() * 0.99)

        def step(self, x):
            return self.activation(x)

    found = []
    for engine in ("fast", "eager"):
        with pytest.MonkeyPatch.context() as patch:
            found.append(fitted(Swapped, engine, device))
    assert found[0].engine.path.startswith(f"{FAST[device]} for 3 of 9 steps, else eager, as its")
    torch.testing.assert_close(*(network.state_dict() for network in found), rtol=0, atol=1e-4)


def test_a_task_with_a_loss_of_its_own_is_not_told_that_its_data_is_small():
    class Own(TreeClassifier):
        def loss(self, batch):
            return self.network(batch).logits.square().mean()

    path = path_of_a_fit_like_eager(cells.Simple, "cpu", kind=Own)
    assert path == "eager, as no step asked it for a loss"


def test_a_task_under_torch_compile(store):
    losses = []
    for wrap in (lambda task: task, torch.compile):
        seed_everything(0, verbose=False)
        task = TreeClassifier(RNNCell(4), engine="fast")
        result = fit(wrap(task), Synthetic(size=60, batch_size=21), max_epochs=1)
        assert task.network.engine.path == "compiled"
        losses.append(result.metrics["test/loss"])
    assert losses[0] == losses[1]


def test_a_copy_of_a_network_has_runners_of_its_own():
    task = TreeClassifier(RNNCell(4))
    built(task.network, TREES).float().engine.begin()
    batch = task.network.collate(TREES)
    before = task.loss(batch)
    twin = copy.deepcopy(task.network)
    twin.cell.matrix.data.zero_()
    assert task.loss(batch) == before
    task.network = twin
    assert task.loss(batch) != before
    assert twin.engine.path == "compiled"
