"""A run is the same run, whether the command or Python starts it."""

import re
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
import torch
import yaml
from corpora import reviews, spans, treebank
from lightning.pytorch import seed_everything
from lightning.pytorch.callbacks import EarlyStopping
from runs import QUICK, all_runs, artifacts, folder_of, latest_run, weights

from sentitree.callbacks import Accuracy, MovingAverage
from sentitree.data import SST, Custom, Mixture, Spans, Synthetic
from sentitree.data.prepared import Learner
from sentitree.errors import SentitreeError
from sentitree.experiments import fit
from sentitree.inference.saved import manifest
from sentitree.models import AutoencoderCell, RN3Cell, RNNCell, TreeLSTMCell, TreeNetwork, WordTable
from sentitree.tasks import AspectTagger, Autoencoder, Parser, RowAdagrad, TreeClassifier

CONFIG = """
data: {class_path: Synthetic, init_args: {size: 150, batch_size: 30}}
model:
  class_path: TreeClassifier
  init_args:
    cell: {class_path: RN3Cell, init_args: {dim: 6}}
    leaves: {class_path: WordTable, init_args: {dropout: 0.1}}
    optimizer: {class_path: sentitree.tasks.RowAdagrad, init_args: {lr: 0.1}}
    rates: {leaves: 0.3}
trainer: {callbacks: [{class_path: MovingAverage, init_args: {horizon: 3}}]}
analyses: [Accuracy]
name: same
tags: {owner: us}
"""


def in_python(max_epochs, **options):
    seed_everything(0, verbose=False)
    task = TreeClassifier(
        RN3Cell(6),
        WordTable(dropout=0.1),
        optimizer=partial(RowAdagrad, lr=0.1),
        rates={"leaves": 0.3},
    )
    data = Synthetic(size=150)
    data.batch_size = 30
    options |= {"tags": {"owner": "us"}, "callbacks": [MovingAverage(horizon=3)]}
    fit(task, data, [Accuracy()], "same", max_epochs=max_epochs, **options)
    return latest_run()


def by_command(cli, max_epochs):
    Path("same.yaml").write_text(CONFIG)
    cli("fit", "--config=same.yaml", f"--trainer.max_epochs={max_epochs}")
    return latest_run()


def assert_same_weights(run, other):
    torch.testing.assert_close(weights(run), weights(other), rtol=0, atol=0)


def test_both_log_the_same_settings_and_reach_the_same_weights(cli):
    ours, theirs = in_python(2), by_command(cli, 2)
    assert ours.data.params == theirs.data.params
    assert ours.data.tags["owner"] == "us"
    assert artifacts(ours).keys() == artifacts(theirs).keys()
    assert_same_weights(ours, theirs)
    cli("fit", f"--config={artifacts(ours)['config.yaml']}")
    assert_same_weights(latest_run(), ours)


def test_each_resumes_the_others_run(cli):
    unbroken, ours, theirs = by_command(cli, 3), in_python(1), by_command(cli, 1)
    cli("fit", "--ckpt_path", ours.info.run_id, "--trainer.max_epochs=3")
    in_python(3, ckpt_path=folder_of(theirs) / "last.ckpt")
    assert len(all_runs()) == 3
    assert_same_weights(ours, unbroken)
    assert_same_weights(theirs, unbroken)


MADE_IN_PYTHON = {
    "autoencoder": lambda: (
        Autoencoder(AutoencoderCell(4), optimizer=partial(torch.optim.LBFGS, max_iter=2)),
        Synthetic(size=50, task="binary"),
    ),
    "parser": lambda: (Parser(hidden=4, span_dim=4), Synthetic(size=50)),
    "aspects": lambda: (AspectTagger(TreeLSTMCell(4)), Spans(path=Path(spans()))),
    "mixture": lambda: (
        TreeClassifier(
            RNNCell(4),
            optimizer=torch.optim.Adam,
            lr_scheduler=partial(torch.optim.lr_scheduler.StepLR, step_size=2),
        ),
        Mixture({"a": Synthetic(size=50), "b": Custom(path=reviews(), shape="left")}),
    ),
}


@pytest.mark.parametrize("name", MADE_IN_PYTHON)
def test_the_command_resumes_each_kind_of_run_exactly(cli, name):
    for epochs in (2, 1):
        seed_everything(0, verbose=False)
        fit(*MADE_IN_PYTHON[name](), max_epochs=epochs)
    unbroken, resumed = all_runs()
    cli("fit", "--ckpt_path", resumed.info.run_id, "--trainer.max_epochs=2")
    assert_same_weights(resumed, unbroken)


def test_a_checkpoint_without_a_config_resumes_with_the_users(cli, refused):
    unbroken, last = by_command(cli, 2), folder_of(run := by_command(cli, 1)) / "last.ckpt"
    checkpoint = torch.load(last, weights_only=True)
    del checkpoint["sentitree"]["config"]
    torch.save(checkpoint, last)
    assert "resume it there" in refused("fit", "--ckpt_path", last)
    cli("fit", "--ckpt_path", last, "--config=same.yaml", "--trainer.max_epochs=2")
    assert_same_weights(run, unbroken)


def test_python_cannot_resume_with_another_model(cli):
    run = by_command(cli, 1)
    with pytest.raises(SentitreeError, match="was trained with RN3Cell"):
        fit(
            TreeClassifier(RNNCell(6)),
            Synthetic(size=150, batch_size=30),
            ckpt_path=run.info.run_id,
        )


def test_validate_reads_the_data_that_python_trained_on(cli, monkeypatch):
    result = fit(TreeClassifier(RNNCell(4)), Custom(path=reviews(), shape="left"), max_epochs=1)
    Path("elsewhere").mkdir()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path('mlruns/mlflow.db').resolve()}")
    monkeypatch.chdir("elsewhere")
    cli("validate", "--ckpt_path", result.checkpoint)
    assert latest_run().data.metrics["val/loss"] == pytest.approx(result.metrics["best_val/loss"])


@pytest.mark.parametrize(
    ("task", "data", "options", "message"),
    [
        ({"rates": {"tensor": 0.1}}, {}, {}, "the model trains no such part"),
        ({"teacher_weight": 2.0}, {}, {}, "there is no teacher"),
        ({}, {"encoding": "latin-1"}, {}, "no file is read"),
        ({}, {}, {"analyses": [Accuracy()], "then_test": False}, "they follow a test"),
        ({}, {}, {"threads": 0}, "at least 1"),
        ({}, {}, {"precision": "bf16-true"}, "32 bits"),
    ],
)
def test_python_refuses_what_the_command_refuses(store, task, data, options, message):
    with pytest.raises(SentitreeError, match=message):
        fit(TreeClassifier(RNNCell(4), **task), Synthetic(size=50, **data), **options)
    assert not all_runs()


def test_what_only_a_script_can_make_is_never_replaced_by_a_guess(cli, refused, caplog):
    @dataclass(eq=False, repr=False)
    class Mine(Synthetic):
        pass

    own_data = fit(TreeClassifier(RNNCell(4)), Mine(size=50), max_epochs=1).run_id
    assert "resume it there" in refused("fit", "--ckpt_path", own_data)
    assert "no record of the data" in refused("validate", "--ckpt_path", own_data)
    assert "no record of the data" in refused("test", "--ckpt_path", own_data, "--config=cuts")
    cli("validate", "--ckpt_path", own_data, "--data=SST", f"--data.path={treebank()}")

    task = TreeClassifier(RNNCell(4), lr_scheduler=lambda o: torch.optim.lr_scheduler.StepLR(o, 1))
    own_schedule = fit(task, Synthetic(size=50), max_epochs=1).run_id
    assert "resume it there" in refused("fit", "--ckpt_path", own_schedule)
    cli("validate", "--ckpt_path", own_schedule)

    options = {"max_epochs": 1, "callbacks": [EarlyStopping("val/loss")]}
    own_callback = fit(TreeClassifier(RNNCell(4)), Synthetic(size=50), **options).run_id
    cli("fit", "--ckpt_path", own_callback, "--trainer.max_epochs=2")
    assert "made in Python: objects in trainer.callbacks" in caplog.text


def test_preparing_changes_neither_the_corpus_nor_the_network():
    corpus, network = (
        SST(path=treebank(), task="binary", noise=0.5),
        TreeNetwork(RNNCell(4), WordTable()),
    )
    network.initialise([["good"]], ("negative", "positive"))
    before = deepcopy(manifest(network)), corpus.source.fingerprint()
    first = corpus.prepare(Learner(network), "fit")
    assert first.seen and (manifest(network), corpus.source.fingerprint()) == before
    assert corpus.prepare(Learner(deepcopy(network)), "fit").sizes() == first.sizes()


def test_a_flag_counts_wherever_it_stands_and_null_is_null(capsys, cli):
    with pytest.raises(SystemExit):
        cli(
            "fit",
            "--trainer.max_epochs=7",
            "--model.leaves.vectors=null",
            "-c",
            "sst_rn3",
            "--print_config",
        )
    config = yaml.safe_load(capsys.readouterr().out)
    assert config["trainer"]["max_epochs"] == 7
    assert config["model"]["init_args"]["leaves"]["init_args"]["vectors"] is None


def test_a_wrong_value_is_named_by_its_flag(refused):
    line = refused("fit", *QUICK, "--model.leaves=WordTable", "--model.leaves.dropout=much")
    assert re.fullmatch(r"sentitree: error: --model.leaves.dropout: .*float.*much", line)


def test_a_resumed_run_says_when_nothing_is_left_to_train(cli, caplog):
    cli("fit", *QUICK)
    cli("fit", "--ckpt_path", latest_run().info.run_id, "--trainer.max_epochs=3")
    assert "Nothing was left" not in caplog.text
    summary = cli("fit", "--ckpt_path", latest_run().info.run_id)
    assert "the run has done 3" in caplog.text and "device      CPU\n" in summary


def test_a_starting_model_can_be_scored_on_the_rows_that_a_fit_held_out(cli, refused):
    data = f"--data.path={reviews()}"
    assert "start       bundled" in cli("fit", "--config=custom", data, "--trainer.max_epochs=1")
    adapted = latest_run()
    cli("test", data, "--data.test_fraction=0.2", "--name=before")
    assert latest_run().data.metrics["test/root_acc"] == adapted.data.metrics["test/start/root_acc"]
    assert "test/root_acc" in cli("compare", "before", adapted.info.run_id)
    assert "no split is drawn" in refused("test", data, "--data.split_seed=1")
