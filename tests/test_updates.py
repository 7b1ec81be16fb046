"""A fit's updates and counts, against the plain way of getting them."""

import pytest
import torch
from corpora import polarity_files, treebank
from lightning.pytorch import Trainer
from runs import QUICK, all_runs, latest_run, weights

import sentitree
from sentitree.data import Synthetic
from sentitree.models import RNNCell
from sentitree.tasks import RowAdagrad, TreeClassifier
from sentitree.tasks.optimisers import clip_norm


def test_lbfgs_does_not_depend_on_chunks_or_threads(cli):
    base = ["--config=mr_rae", f"--data.path={polarity_files()}", "--analyses=[]"]
    base += ["--trainer.max_epochs=1", "--model.optimizer.max_iter=3", "--trainer.precision=64"]
    cli("fit", *base)
    cli("fit", *base, "--data.batch_size=7", "--threads=2")
    torch.testing.assert_close(*map(weights, all_runs()), atol=1e-5, rtol=0)


def test_the_same_seed_gives_the_same_weights(cli):
    for seed in (1, 1, 2):
        cli("fit", *QUICK, "--model.leaves.dropout=0.3", f"--seed_everything={seed}")
    first, again, other = map(weights, all_runs())
    torch.testing.assert_close(first, again, rtol=0, atol=0)
    assert not torch.equal(first["network.cell.matrix"], other["network.cell.matrix"])


def test_a_compiled_fit_equals_an_eager_one(cli):
    flags = ["--config=sst_rn3", f"--data.path={treebank()}", "--analyses=[]"]
    flags += ["--trainer.max_epochs=3", "--trainer.accumulate_grad_batches=2"]
    flags += ["--trainer.gradient_clip_val=3", "--model.optimizer.initial_accumulator_value=0.1"]
    for engine in ("fast", "auto"):
        cli("fit", *flags, f"--model.engine={engine}")
    paths = [run.data.params["engine.path"] for run in all_runs()]
    assert paths == ["compiled", "eager, as the data is small"]
    torch.testing.assert_close(*map(weights, all_runs()), rtol=0, atol=1e-4)


def test_sparse_adagrad_and_l2_equal_torchs_own(cli):
    flags = [*QUICK, "--trainer.precision=64"]
    cli("fit", *flags)
    cli("fit", *flags, "--model.optimizer=torch.optim.Adagrad", "--model.optimizer.eps=1e-8")
    torch.testing.assert_close(*map(weights, all_runs()))

    def penalised(l2):
        task = TreeClassifier(RNNCell(4), l2=l2, optimizer=lambda p: torch.optim.SGD(p, lr=1))
        torch.manual_seed(0)
        torch.nn.init.constant_(task.network.cell.matrix, 0.1)
        Trainer(max_steps=1, accelerator="cpu", barebones=True).fit(task, Synthetic(size=30))
        return task.network.cell.matrix

    torch.testing.assert_close(penalised({}) - penalised({"cell": 0.5}), torch.full((8, 4), 0.05))


def test_clipping_a_sparse_gradient_equals_torchs_on_a_dense_one():
    sparse, dense = (torch.nn.Embedding(3, 2, sparse=s) for s in (True, False))
    for table in (sparse, dense):
        table(torch.tensor([2, 0, 2])).sum().backward()
    clip_norm(RowAdagrad(sparse.parameters()), 0.5)
    torch.nn.utils.clip_grad_norm_(dense.parameters(), 0.5)
    torch.testing.assert_close(sparse.weight.grad.to_dense(), dense.weight.grad)


def test_training_accuracy_is_that_of_the_logits(cli):
    flags = ["--model.optimizer.lr=0", "--model.rates.leaves=0", "--trainer.max_epochs=1"]
    cli("fit", "--config=demo", "--analyses=[]", "--model.leaves.word_dropout=0", *flags)
    run = latest_run()
    network, trees = sentitree.load(run.info.run_id).network, Synthetic().source.train
    batch = network.collate(trees)
    right = (network(batch).logits.argmax(1) == batch.labels).float()
    assert run.data.metrics["train/node_acc"] == pytest.approx(right.mean().item())
    assert run.data.metrics["train/root_acc"] == pytest.approx(right[batch.roots].mean().item())


def test_rows_that_repeat_in_a_sparse_gradient_are_summed():
    tables = [
        torch.nn.Embedding.from_pretrained(torch.ones(3, 2), False, sparse=s) for s in (True, False)
    ]
    for table, kind in zip(tables, (RowAdagrad, torch.optim.Adagrad), strict=True):
        optimiser = kind(table.parameters(), lr=0.1, initial_accumulator_value=1.0)
        table(torch.tensor([2, 0, 2])).sum().backward()
        optimiser.step()
    torch.testing.assert_close(tables[0].weight, tables[1].weight)
