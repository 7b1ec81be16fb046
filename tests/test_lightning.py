"""Lightning's habits have their usual effect, whether the cell is compiled or not."""

from pathlib import Path

import pytest
import torch
from lightning.pytorch import LightningDataModule, Trainer, seed_everything
from lightning.pytorch.callbacks import LambdaCallback, ModelCheckpoint, StochasticWeightAveraging
from lightning.pytorch.tuner import Tuner
from runs import curve, folder_of, latest_run, weights
from torch.optim import lr_scheduler
from torch.utils.data import DataLoader

import sentitree
from sentitree.callbacks import Accuracy, Checkpoints, MovingAverage
from sentitree.data import Synthetic
from sentitree.errors import SentitreeError
from sentitree.experiments import fit, hardware
from sentitree.models import AutoencoderCell, RNNCell, RNTNCell, WordTable
from sentitree.tasks import Autoencoder, TreeClassifier
from sentitree.tracking.run import RunLogger


@pytest.fixture(params=["eager", "fast"])
def make(request):
    def make(kind=TreeClassifier, **options):
        return kind(RNNCell(6), WordTable(dropout=0.1), engine=request.param, **options)

    return make


def data():
    return Synthetic(size=200, batch_size=20)  # seven batches


def trainer(epochs=1, **options):
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    quiet |= {"accelerator": "cpu", "enable_model_summary": False}
    return Trainer(max_epochs=epochs, **quiet | options)


def test_models_fitted_in_a_loop_differ(make):
    seed_everything(0)
    matrices = []
    for _ in range(4):
        trainer().fit(task := make(), data())
        matrices.append(task.network.cell.matrix.sum().item())
    assert len(set(matrices)) == 4


def test_overridden_steps_are_called_for_each_batch(make):
    sizes, steps = [], []

    class Own(TreeClassifier):
        def training_step(self, batch, index):
            sizes.append(batch.num_trees)
            return super().training_step(batch, index)

        def optimizer_step(self, *args, **kwargs):
            steps.append(self.global_step)
            super().optimizer_step(*args, **kwargs)

    trainer().fit(make(Own), data())
    assert (sizes, steps) == ([20] * 7, list(range(7)))


def test_a_forward_hook_fires_and_the_run_says_that_it_was_eager(make, store):
    task, calls = make(), []
    task.network.cell.register_forward_hook(lambda *_: calls.append(1))
    trainer(logger=RunLogger(), limit_val_batches=0).fit(task, data())
    assert len(calls) > 7
    assert latest_run().data.params["engine.path"].startswith("eager, as")


def test_overfit_batches_repeats_one_batch(make):
    seen = []
    note = LambdaCallback(on_train_batch_start=lambda *call: seen.append(call[2].sentences))
    trainer(3, overfit_batches=1, callbacks=[note]).fit(make(), data())
    assert seen == [seen[0]] * 3


def test_validating_within_an_epoch(make, store):
    ends = []
    for interval in (1.0, 2):
        seed_everything(0)
        callbacks = [MovingAverage(horizon=6, every=2)]
        fit(make(), data(), max_epochs=2, val_check_interval=interval, callbacks=callbacks)
        ends.append(weights(run := latest_run()))
    torch.testing.assert_close(*ends, rtol=0, atol=0)
    scores = curve(run, "val/score")
    assert list(scores) == [2, 4, 6, 9, 11, 13]
    assert run.data.metrics["best_val/score"] == pytest.approx(max(scores.values()))


def test_the_rate_finder(make):
    task, tuned = make(), trainer(6)
    finder = Tuner(tuned).lr_find(task, data(), num_training=40)
    assert (len(finder.results["lr"]) > 20, task.lr) == (True, finder.suggestion())
    tuned.fit(task, data())
    assert tuned.optimizers[0].param_groups[0]["lr"] == task.lr != 0.03
    assert tuned.global_step == 42


def test_a_checkpoint_gives_the_task_back():
    options = {"root_weight": 3, "rates": {"leaves": 0.2}, "l2": {"cell": 0.01}}
    task = TreeClassifier(RNNCell(4), optimizer=lambda p: torch.optim.Adam(p, 0.004), **options)
    (fitted := trainer()).fit(task, data())
    fitted.save_checkpoint("a.ckpt")
    again = TreeClassifier.load_from_checkpoint("a.ckpt", map_location="cpu", strict=True)
    assert again.hparams == task.hparams
    assert options.items() <= again.hparams.items()
    assert (again.root_weight, again.lr) == (3, 0.004)
    torch.testing.assert_close(again.state_dict(), task.state_dict())
    assert TreeClassifier.load_from_checkpoint("a.ckpt", root_weight=1).root_weight == 1


def test_predict_and_the_best_checkpoint(make, store):
    task, corpus = make(), data()
    fitted = trainer(2, logger=RunLogger(), callbacks=[Checkpoints()], enable_checkpointing=True)
    fitted.fit(task, corpus)
    (result,) = fitted.test(datamodule=corpus, ckpt_path="best", verbose=False)
    (scored,) = fitted.predict(task, corpus)
    pairs = zip(scored, corpus.splits.test, strict=True)
    right = [item["probabilities"][-1].argmax() == tree.label for item, tree in pairs]
    assert result["test/root_acc"] == pytest.approx(sum(right) / 40)
    loader = DataLoader(corpus.splits.test, 7, collate_fn=task.network.collate)
    assert trainer().test(task, dataloaders=loader, verbose=False)[0] == pytest.approx(result)


@pytest.mark.parametrize("kind", ["classifier", "autoencoder", "lbfgs"])
def test_a_plain_data_module(kind):
    splits = Synthetic(size=300).source
    optimizer = (lambda p: torch.optim.LBFGS(p, max_iter=2)) if kind == "lbfgs" else None
    task = Autoencoder(AutoencoderCell(8), optimizer=optimizer)
    task = TreeClassifier(RNNCell(8)) if kind == "classifier" else task

    class Own(LightningDataModule):
        def train_dataloader(self):
            return DataLoader(splits.train, 30, shuffle=True, collate_fn=task.network.collate)

        def val_dataloader(self):
            return DataLoader(splits.train, 300, collate_fn=task.network.collate)

    with pytest.raises(SentitreeError, match="initialise"):
        trainer().fit(task, Own())
    task.network.initialise([tree.words for tree in splits.train], splits.labels)
    (fitted := trainer(6)).fit(task, Own())
    (result,) = fitted.validate(task, Own(), verbose=False)
    assert result["val/root_acc"] > result["val/majority_acc"]


def test_stochastic_weight_averaging(make):
    task, ends = make(), []
    note = LambdaCallback(
        on_train_epoch_start=lambda *_: ends.append(task.network.cell.bias.detach().clone())
    )
    trainer(4, callbacks=[StochasticWeightAveraging(0.01, 2), note]).fit(task, data())
    torch.testing.assert_close(task.network.cell.bias, torch.stack(ends[1:]).mean(0))


def test_schedulers_by_epoch_and_by_score(make):
    halving = make(
        lr_scheduler=lambda o: lr_scheduler.StepLR(o, 1, 0.5), scheduler_interval="epoch"
    )
    (fitted := trainer(2)).fit(halving, data())
    assert fitted.optimizers[0].param_groups[0]["lr"] == 0.03 / 4
    (fitted := trainer()).fit(
        make(lr_scheduler=lambda o: lr_scheduler.ReduceLROnPlateau(o, "max")), data()
    )
    best = fitted.lr_scheduler_configs[0].scheduler.best
    assert best == pytest.approx(fitted.callback_metrics["val/score"].item())


def test_the_loss_by_step_and_a_stock_checkpoint(store):
    options = {
        "log_every_n_steps": 3,
        "callbacks": [ModelCheckpoint()],
        "enable_checkpointing": True,
    }
    trainer(logger=RunLogger(), **options).fit(TreeClassifier(RNNCell(4)), data())
    assert list(curve(latest_run(), "train/loss_step")) == [3, 6]
    assert [path.name for path in Path().iterdir()] == ["mlruns"]
    (saved,) = folder_of(latest_run()).glob("checkpoints/*.ckpt")
    assert sentitree.load(saved).network.dim == 4


def test_fit_best_and_test_are_one_call(cli):
    seed_everything(0)
    result = fit(TreeClassifier(RNNCell(6)), data(), [Accuracy()], max_epochs=3)
    run = latest_run()
    assert (run.info.run_id, run.info.status) == (result.run_id, "FINISHED")
    assert result.checkpoint == folder_of(run) / "best.ckpt"
    assert curve(run, "test/ngram_acc")
    model = ["--model=TreeClassifier", "--model.cell=RNNCell", "--model.cell.dim=6"]
    corpus = ["--data=Synthetic", "--data.size=200", "--data.batch_size=20"]
    cli("fit", *model, *corpus, "--trainer.max_epochs=3")
    assert latest_run().data.metrics["test/loss"] == pytest.approx(result.metrics["test/loss"])


def test_a_gpu_is_used_where_it_is_the_faster(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    small, large = (TreeClassifier(kind(30)).network for kind in (RNNCell, RNTNCell))
    asked = [(small, 25, 1), (small, 2048, 1), (small, 25, 2), (large, 25, 1)]
    assert [hardware.faster_device(*case) for case in asked] == ["cpu", "cuda", "cuda", "cuda"]
