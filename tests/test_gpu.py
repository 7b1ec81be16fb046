"""A GPU gives the CPU's answers. Without one, these run on `stand_in_gpu`."""

from itertools import pairwise
from pathlib import Path

import pytest
import torch
from corpora import labelled, polarity_files, reviews, spans, treebank
from forests import built, chain, random_forest
from lightning.pytorch.accelerators import CUDAAccelerator
from runs import all_runs, curve, folder_of, latest_run, weights
from test_engine import CASES

import sentitree
from sentitree.data import teacher
from sentitree.engine import replay
from sentitree.engine.dropout import dropout
from sentitree.models import (
    AutoencoderCell,
    OffsetTable,
    RecursiveAutoencoder,
    RNNCell,
    SpanParser,
    TreeNetwork,
    WordTable,
)
from sentitree.tasks import Autoencoder, TreeClassifier
from sentitree.trees import parse_trees

pytestmark = pytest.mark.gpu

GPU, CPU = "--trainer.accelerator=gpu", "--trainer.accelerator=cpu"
SHORT = ["--trainer.max_epochs=2", "--analyses=[]"]
DEMO = ["--config=demo", "--data.size=100", "--data.batch_size=35", *SHORT]
NETWORKS = {
    name: lambda case=case: TreeNetwork(case[0](), WordTable(case[2]))
    for name, case in CASES.items()
}
NETWORKS["rae"] = lambda: RecursiveAutoencoder(AutoencoderCell(4), OffsetTable())
NETWORKS["parser"] = lambda: SpanParser(WordTable(4), hidden=5, span_dim=3, dropout=0)


@pytest.fixture
def captures(monkeypatch):
    """The shapes for which graphs have been captured."""
    shapes, capture = [], replay.Replays._capture

    def noting(self, shape, *rest):
        shapes.append(shape)
        return capture(self, shape, *rest)

    monkeypatch.setattr(replay.Replays, "_capture", noting)
    return shapes


@pytest.fixture
def deterministic():
    """The flag, which a trainer sets for the whole process."""
    yield "--trainer.deterministic=true"
    torch.use_deterministic_algorithms(False)


def two_sentence_reviews():
    rows = labelled(60)
    pairs = [(f"{a}. {b}", p) for (a, p), (b, q) in pairwise(rows) if p == q]
    lines = (f"{text},{'positive' if p else 'negative'}\n" for text, p in pairs)
    Path("long.csv").write_text("text,label\n" + "".join(lines))
    return "long.csv"


@pytest.mark.parametrize("name", NETWORKS)
def test_eager_values_and_gradients(name):
    trees = [
        type(t)([f"w{i}" for i in range(len(t.words))], t.nodes) for t in random_forest([1, 6, 9])
    ]
    results = []
    for device in ("cpu", "cuda"):
        network = built(NETWORKS[name](), trees).to(device).train()
        batch = network.collate(trees)
        output = network.span_scores(batch) if name == "parser" else network(batch).logits
        output.square().sum().backward()
        results.append([output, *(p.grad for p in network.parameters() if p.grad is not None)])
    torch.testing.assert_close(*results, check_device=False)


@pytest.mark.parametrize("case", CASES)
def test_replayed_losses_and_gradients(case, captures):
    make_cell, _, word_dim = CASES[case]
    task, trees = TreeClassifier(make_cell(), WordTable(word_dim)), random_forest([1, 2, 9, 4, 1])
    network = built(task.network, trees).cuda().train()
    trained = [weight for weight in network.parameters() if weight.requires_grad]
    for some in (trees, trees[:1], trees[1:2], trees[2:], trees):
        trained[-1].data *= 0.9
        results = []
        for network.engine.is_eager in (False, True):
            loss = task.loss(network.collate(some))
            results.append([loss, *torch.autograd.grad(3 * loss, trained)])
        torch.testing.assert_close(*results)
    assert network.engine.path == "replayed"
    assert len(captures) == len(set(captures)) == 2


def test_a_graph_outlives_the_end_of_another_trainer():
    """That frees cuBLAS's workspaces."""
    task, trees = TreeClassifier(RNNCell(32)), random_forest([20] * 40)
    network = built(task.network, trees).float().cuda()
    network.engine.begin()
    before = task.loss(network.collate(trees)).item()
    CUDAAccelerator().teardown()
    assert task.loss(network.collate(trees)).item() == pytest.approx(before)
    assert network.engine.path == "replayed"


def test_a_replays_dropout_drops_its_share_and_its_gradient_has_the_same_mask():
    class Dropping(RNNCell):
        def forward(self, children):
            return dropout(self.bias.expand(len(children), -1), 0.3)

    def kept(network, states, targets):
        return states.mean(1, keepdim=True) * targets[:, 3:]

    trees = random_forest([2] * 1000)
    network = built(TreeNetwork(Dropping(8), WordTable()), trees).cuda()
    network.cell.bias.data.fill_(1)
    network.engine.begin()
    batch = network.collate(trees)
    first, second = (
        network.engine.loss(network, network.leaves(batch), batch, kept)[0] for _ in "ab"
    )
    assert network.engine.path == "replayed"
    assert first != second
    assert first.item() == pytest.approx(1, abs=0.03)
    (gradient,) = torch.autograd.grad(first, network.cell.bias)
    assert gradient.sum().item() == pytest.approx(first.item(), rel=1e-4)


def test_a_batch_that_is_too_deep_runs_eagerly_and_is_counted():
    task, trees = TreeClassifier(RNNCell(4)), parse_trees([chain(3), chain(129)])
    network = built(task.network, trees).cuda()
    network.engine.begin()
    for tree in trees:
        task.loss(network.collate([tree]))
    assert (
        network.engine.path
        == "replayed for 1 of 2 steps, else eager, as a tree has over 128 levels"
    )


def test_a_number_on_the_host_is_not_built_into_a_graph():
    class Scaled(RNNCell):
        def forward(self, children):
            return super().forward(children) * self.scale

    task, trees = TreeClassifier(Scaled(4)), random_forest([3])
    network = built(task.network, trees).cuda()
    network.cell.scale = torch.tensor(0.5)
    network.engine.begin()
    task.loss(network.collate(trees))
    assert network.engine.path == "eager, as it reads a tensor that is not on the GPU"


def test_a_fit_goes_on_after_a_failed_capture(cli, monkeypatch):
    """The guard is off, so that the capture itself meets the wait."""

    def waiting(self, *arguments, forward=replay._Pass.forward):
        arguments[0].sum().item()
        return forward(self, *arguments)

    monkeypatch.setattr(replay._Pass, "forward", waiting)
    monkeypatch.setattr(torch.cuda, "set_sync_debug_mode", lambda _: None)
    out = cli("fit", *DEMO, GPU, "--model.leaves.dropout=0.1")
    assert "GPU, eager, as capturing it failed" in out


def test_a_replayed_fit_ends_with_the_cpus_weights(cli):
    flags = [*DEMO, "--model.optimizer.initial_accumulator_value=0.1", "--model.l2.cell=0.01"]
    flags += ["--trainer.accumulate_grad_batches=2", "--trainer.gradient_clip_val=3"]
    assert "GPU, replayed\n" in cli("fit", *flags, GPU)
    cli("fit", *flags, CPU)
    torch.testing.assert_close(*map(weights, all_runs()), rtol=0, atol=1e-4, check_device=False)


def flags_for(config, encoder):
    """Every kind of task and of leaves, at a small size."""
    sst = [f"--data.path={treebank(sizes=(40, 10, 10))}", "--model.cell.dim=6"]
    mr = [f"--data.path={polarity_files()}", "--model.cell.dim=6"]
    named = f"--model.leaves.name={encoder}"
    return {
        "sst_rn3": sst,
        "sst_drnn": [*sst, named],
        "sst_treelstm": [*sst, named],
        "sst_rnn": [*sst, "--model.leaves=BigramTable"],
        "sst_roberta": [*sst, named, "--model.leaves.words.vectors=null"],
        "sst_parser": [sst[0], "--model.hidden=6"],
        "mr_rae": [*mr, "--model.optimizer.max_iter=2"],
        "mr_best": [*mr, "--data.batch_size=16"],
        "custom": [f"--data.path={reviews()}"],
        "aspects": [f"--data.path={spans(30)}"],
    }[config]


@pytest.mark.parametrize(
    ("config", "precision"),
    [
        ("sst_rn3", "32-true"),
        ("sst_rnn", "16-mixed"),
        ("sst_drnn", "32-true"),
        ("sst_treelstm", "bf16-mixed"),
        ("sst_roberta", "bf16-mixed"),
        ("sst_parser", "bf16-mixed"),
        ("mr_rae", "32-true"),
        ("mr_best", "bf16-mixed"),
        ("custom", "32-true"),
        ("aspects", "bf16-mixed"),
    ],
)
def test_every_kind_of_model_fits(cli, encoder, config, precision):
    flags = [f"--config={config}", *flags_for(config, encoder), "--trainer.max_epochs=3"]
    cli("fit", *flags, GPU, f"--trainer.precision={precision}")
    run = latest_run()
    losses = list(curve(run, "train/loss").values())
    assert losses[-1] < losses[0]
    assert run.data.params["device"] == "cuda"
    expected = None if config in ("sst_parser", "aspects") else "replayed"
    assert run.data.params.get("engine.path") == expected


def test_a_model_of_sentences_tests_and_teaches_on_longer_texts(cli, monkeypatch):
    devices = []

    def noting(network, trees, soft_targets_of=teacher.soft_targets_of):
        devices.append(network.device.type)
        return soft_targets_of(network, trees)

    monkeypatch.setattr(teacher, "soft_targets_of", noting)
    cli("fit", *DEMO, CPU)
    model, data = (
        latest_run().info.run_id,
        ["--data=Custom", f"--data.path={two_sentence_reviews()}"],
    )
    for flags in ([GPU, "--trainer.precision=bf16-mixed"], [CPU]):
        cli("test", f"--ckpt_path={model}", *data, *flags)
    on_gpu, on_cpu = (run.data.metrics["test/root_acc"] for run in all_runs()[1:])
    assert on_gpu == pytest.approx(on_cpu, abs=0.1)

    student = ["--model=TreeClassifier", "--model.cell=RNNCell", "--model.cell.dim=4"]
    student += [*data, "--data.corrections=false", f"--model.teacher={model}", *SHORT]
    for accelerator in (GPU, CPU):
        monkeypatch.setenv("XDG_CACHE_HOME", str(Path(accelerator).resolve()))
        cli("fit", *student, accelerator)
    assert devices == ["cuda", "cpu"]
    on_gpu, on_cpu = all_runs()[-2:]
    assert on_gpu.data.params["engine.path"] == "replayed"
    assert curve(on_gpu, "train/loss") == pytest.approx(curve(on_cpu, "train/loss"), rel=1e-2)


def test_calibrating_captures_nothing_anew(cli, captures):
    cli("fit", *DEMO, GPU, "--model.calibrate=true", "--trainer.max_epochs=3")
    assert sentitree.load(latest_run().info.run_id).network.temperature != 1
    assert len(captures) == len(set(captures)) > 0


@pytest.mark.parametrize("clipping", ["norm", "value"])
def test_a_fused_optimiser_in_half_precision_gets_the_penalty_and_clipping_right(cli, clipping):
    flags = [
        *DEMO,
        GPU,
        "--trainer.precision=16-mixed",
        "--model.l2.cell=1",
        "--trainer.max_epochs=1",
    ]
    flags += ["--model.optimizer=torch.optim.SGD", "--model.optimizer.lr=0.1"]
    flags += ["--trainer.gradient_clip_val=0.5", f"--trainer.gradient_clip_algorithm={clipping}"]
    for fused in ("true", "false"):
        cli("fit", *flags, f"--model.optimizer.fused={fused}")
    torch.testing.assert_close(*map(weights, all_runs()), rtol=0, atol=1e-4)


def test_the_same_seed_and_a_resumed_fit_give_the_same_weights(cli, deterministic):
    flags = [*DEMO, GPU, deterministic, "--model.dropout=0.2", "--model.leaves.dropout=0.2"]
    cli("fit", *flags, "--trainer.max_epochs=1")
    cli("fit", f"--ckpt_path={folder_of(latest_run()) / 'last.ckpt'}", "--trainer.max_epochs=2")
    assert "GPU, replayed\n" in cli("fit", *flags)
    torch.testing.assert_close(*map(weights, all_runs()), rtol=0, atol=0)


def test_lbfgs_reuses_its_last_evaluation_as_on_a_cpu(cli, monkeypatch):
    calls = {"cpu": 0, "cuda": 0}

    def counting(task, batch, loss=Autoencoder.loss):
        calls[task.device.type] += 1
        return loss(task, batch)

    monkeypatch.setattr(Autoencoder, "loss", counting)
    flags = ["--config=mr_rae", f"--data.path={polarity_files()}", "--model.cell.dim=6", *SHORT]
    flags += ["--model.optimizer.max_iter=2", "--trainer.precision=64", "--trainer.max_epochs=1"]
    for accelerator in (GPU, CPU):
        cli("fit", *flags, accelerator)
    assert calls["cuda"] == calls["cpu"] > 0


def test_predict(cli):
    texts = ["The soup was cold. But the staff were lovely!", "meh"]
    on_gpu, on_cpu = (sentitree.load(device=device) for device in ("cuda", "cpu"))
    assert on_gpu.network.device.type == "cuda"
    for found, expected in zip(
        *(m.predict(texts, aspects=True) for m in (on_gpu, on_cpu)), strict=True
    ):
        assert found["probabilities"] == pytest.approx(expected["probabilities"], abs=1e-3)
        assert [a["polarity"] for a in found["aspects"]] == [
            a["polarity"] for a in expected["aspects"]
        ]
    Path("in.txt").write_text("\n".join(texts))
    assert cli("predict", "in.txt", "--device=cuda") == cli("predict", "in.txt")
