"""Training through the real command line, into a real MLflow store."""

import csv
import shutil
import sys
from pathlib import Path

import pytest
import torch
from corpora import bundles_sources, polarity_files, reviews, spans, treebank
from forests import chain
from lightning.pytorch import Trainer
from runs import QUICK, SENTITREE, TINY, all_runs, artifacts, call, curve, folder_of, latest_run

import sentitree
from sentitree.analysis.cuts import SIZES
from sentitree.callbacks import Accuracy, Checkpoints
from sentitree.data import Synthetic
from sentitree.experiments.configs import SHIPPED
from sentitree.models import RNNCell
from sentitree.tasks import TreeClassifier
from sentitree.tracking.run import RunLogger

OVERLAYS = {
    "bundled_aspects": "aspects",
    "cuts": "sst_rn3",
    "mr_paper": "mr_rae",
    "multi_gpu": "sst_rnn",
}


def test_the_demo_leaves_a_run_worth_opening(store):
    done = call(*SENTITREE, "fit", "--config", "demo", env=None)
    run = latest_run()
    assert all(line.startswith("epoch") for line in done.stderr.splitlines())
    assert str(folder_of(run) / "best.ckpt") in done.stdout
    assert (run.info.status, run.info.run_name) == ("FINISHED", "demo seed 0")
    assert min(run.data.metrics[f"test/{m}_acc"] for m in ("root", "node", "binary_root")) > 0.95
    assert {"model.cell": "RN3Cell", "seed_everything": "0"}.items() <= run.data.params.items()
    assert {"parameters", "data.fingerprint", "model.optimizer.lr"} <= run.data.params.keys()
    assert list(curve(run, "val/root_acc")) == list(curve(run, "train/node_acc")) == [*range(1, 9)]
    cumulative = curve(run, "test/ngram_acc_cumulative")
    assert cumulative[max(cumulative)] == pytest.approx(run.data.metrics["test/node_acc"])
    files = artifacts(run)
    for name in ("sentences_confusion", "phrases_confusion", "phrases_by_length"):
        assert files[f"accuracy/{name}.png"].read_bytes().startswith(b"\x89PNG")
        assert f"accuracy/{name}.csv" in files
    counts = list(csv.reader(files["accuracy/sentences_confusion.csv"].read_text().splitlines()))
    assert sum(int(cell) for row in counts[1:] for cell in row[1:]) == 400
    assert "<svg" in files["phrases/negation_trees.html"].read_text()
    assert {"accuracy/by_epoch.png", "phrases/strongest_ngrams.csv", "config.yaml"} <= files.keys()


def test_a_tree_model_beats_vecavg_on_the_synthetic_treebank(cli):
    for cell in ("RN3Cell", "VecAvgCell"):
        cli("fit", "--config=demo", "--analyses=[]", "--model.cell", cell, "--model.root_weight=5")
    tree, average = (run.data.metrics["test/root_acc"] for run in all_runs())
    assert tree > average + 0.3


@pytest.mark.parametrize("name", sorted(path.stem for path in SHIPPED.glob("*.yaml")))
def test_every_shipped_config_trains_exports_and_predicts(cli, request, name):
    names = [OVERLAYS[name], name] if name in OVERLAYS else [name]
    text = "".join((SHIPPED / f"{part}.yaml").read_text() for part in names)
    flags = [f"--config={part}" for part in names] + ["--trainer.max_epochs=1"]
    flags += ["--trainer.accelerator=cpu", "--trainer.devices=1", "--trainer.strategy=auto"]
    if name != "demo":
        sources = {
            "mr_": polarity_files,
            "custom": reviews,
            "aspects": spans,
            "Mixture": bundles_sources,
        }
        make = next(
            (f for key, f in sources.items() if key in name or f"path: {key}" in text), treebank
        )
        flags.append(f"--data.path={make()}")
    if name.startswith("bundled"):  # or they would generate thousands of sentences
        flags.append(
            "--data.lessons=50" if "aspects" in name else "--trainer.limit_train_batches=2"
        )
    if "FacebookAI/roberta" in text:
        flags.append(f"--model.leaves.name={request.getfixturevalue('encoder')}")
    if name == "sst_distilled":
        flags.append("--model.teacher=bundled")
    if "hf:" in text:
        table = "leaves.words" if "ContextualLeaves" in text else "leaves"
        flags.append(f"--model.{table}.vectors=hf:{request.getfixturevalue('encoder')}")
    if name in ("sst_vecavg", "sst_rnn", "sst_rntn", "multi_gpu", "mr_paper", "demo"):
        flags.append("--analyses=[]")  # other configs run the same ones
    if name in ("sst_drnn", "sst_roberta"):
        flags.append("--analyses=[Cuts, Structure, TreeShapes, RatingStudy, Probes]")
    cli("fit", *flags)
    run = latest_run()
    assert run.info.status == "FINISHED"

    role = "parser" if name == "sst_parser" else "aspects" if "aspects" in name else "model"
    text, aspects = "The film is not good. Café!", role == "aspects"
    expected = sentitree.load(**{role: run.info.run_id}).predict(text, aspects)
    source = [run.info.run_id] if role == "model" else [sentitree.inference.saved.BUNDLED]
    cli(
        "export",
        *source,
        "out",
        "--no-mlflow",
        *(
            []
            if role == "model"
            else ["--aspect-model" if aspects else "--parser", run.info.run_id]
        ),
    )
    shutil.rmtree("encoder", ignore_errors=True)  # a saved model is self-contained
    assert sentitree.load("out").predict(text, aspects) == expected
    assert len(expected["sentences"]) == 2


def test_the_autoencoder_logs_its_analyses(cli):
    Path("extra.txt").write_text("An unlabelled line. Unlabelled too.\n")
    flags = [
        "--data.unlabelled=extra.txt",
        "--trainer.max_epochs=2",
        "--model.optimizer.max_iter=4",
    ]
    cli("fit", "--config=mr_rae", f"--data.path={polarity_files()}", *flags)
    run = latest_run()
    for name in ("extract", "noembed", "subtree", "window", "subtree_label_free"):
        assert tuple(curve(run, f"cut/{name}")) == SIZES
    assert curve(run, "cut/extract")[100] == pytest.approx(run.data.metrics["test/root_acc"])
    losses = curve(run, "train/loss_by_iteration")
    assert list(losses) == list(range(9))
    assert list(losses.values()) == sorted(losses.values(), reverse=True)
    assert {"cuts/cuts.png", "study/sheet.csv", "study/trees.html"} <= artifacts(run).keys()
    assert "unlabelled" in sentitree.load(run.info.run_id).network.vocabulary.words
    assert "structure/reverser_flips" in run.data.metrics


def test_a_users_own_cell_as_the_docs_show_it(cli, tmp_path, monkeypatch):
    page = (Path(__file__).parent.parent / "docs" / "models.md").read_text()
    Path("my_cells.py").write_text(page.split("```python\n")[1].split("```")[0])
    monkeypatch.syspath_prepend(tmp_path)
    cli("fit", *QUICK, "--model.cell=my_cells.GatedCell", "--trainer.max_epochs=6")
    assert latest_run().data.metrics["test/node_acc"] > 0.8
    assert type(sentitree.load(latest_run().info.run_id).network.cell).__name__ == "GatedCell"
    del sys.modules["my_cells"]


@pytest.mark.parametrize(
    ("flag", "margin"),
    [
        ("--data.task=binary", 0.4),
        ("--trainer.precision=bf16-mixed", 0.5),
        ("--data.shape=random", 0.15),
    ],
)
def test_variations_learn(cli, flag, margin):
    cli("fit", "--config=demo", "--analyses=[]", "--trainer.max_epochs=4", flag)
    metrics = latest_run().data.metrics
    assert metrics["test/root_acc"] > metrics["test/majority_acc"] + margin


@pytest.mark.parametrize("has_it", [True, False])
def test_the_precision_is_one_that_the_machine_has(cli, monkeypatch, has_it):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_it})
    mixed = set()
    cli_flags = [*QUICK, "--auto_precision=true", "--trainer.accelerator=cpu"]
    with torch.nn.modules.module.register_module_forward_hook(
        lambda module, *_: mixed.add(torch.is_autocast_enabled("cpu"))
    ):
        cli("fit", *cli_flags)
    assert mixed == {False, has_it}  # the test is always in single precision


def test_the_test_split_is_scored_once_for_metrics_and_analyses_alike(cli, monkeypatch):
    monkeypatch.setattr(TreeClassifier, "score", None)
    cli("fit", "--config=demo", *TINY, "--data.by_length=true", "--analyses=[Phrases,Probes]")
    assert "predictions.parquet" in artifacts(latest_run())


def test_a_fast_dev_run(cli):
    assert "done in" in cli("fit", "--config=demo", "--trainer.fast_dev_run=true")
    assert not list(Path("mlruns").glob("*/*.ckpt"))


def test_a_chain_of_5000_levels_trains(cli):
    for name in ("train", "dev", "test"):
        Path(f"{name}.txt").write_text(f"{chain(5000).replace('b', name)}\n(1 {name})\n")
    cli("fit", "--config=sst_rnn", "--data.path=.", "--trainer.max_epochs=1")
    assert 100 in curve(latest_run(), "test/ngram_acc")


def test_the_vocabulary_comes_from_the_training_split(cli):
    with Path(treebank(), "test.txt").open("a") as file:
        file.write("(1 zebra)\n")
    cli("fit", "--config=sst_rnn", "--data.path=sst", "--trainer.max_epochs=1", "--analyses=[]")
    assert sentitree.load(latest_run().info.run_id).predict("zebra film")["unknown_share"] == 0.5


def test_a_checkpoint_needs_nothing_else(cli, tmp_path, monkeypatch):
    cli("fit", *QUICK)
    trained = latest_run()
    Path("elsewhere").mkdir()
    shutil.copy(folder_of(trained) / "best.ckpt", "elsewhere")
    monkeypatch.chdir("elsewhere")
    for command, prefix in (("test", "test"), ("validate", "best_val")):
        cli(command, "--ckpt_path=best.ckpt")
        key = "test/node_acc" if command == "test" else "val/node_acc"
        assert latest_run().data.metrics[key] == trained.data.metrics[f"{prefix}/node_acc"]
    task = TreeClassifier.load_from_checkpoint("best.ckpt")
    torch.testing.assert_close(
        task.state_dict(), torch.load("best.ckpt", weights_only=True)["state_dict"]
    )


def test_own_data_with_any_labels_and_any_model(cli):
    flags = [
        "--config=custom",
        f"--data.path={reviews(labels=('Ham', '=Spam$'))}",
        "--trainer.max_epochs=1",
    ]
    cli("fit", *flags, "--model.cell=RN3Cell")
    trained = latest_run()
    assert sentitree.load(trained.info.run_id).labels == ("=spam$", "ham")
    assert "'=spam$" in artifacts(trained)["accuracy/sentences_by_class.csv"].read_text()
    # The file that it was trained on keeps its splits, wherever it lies.
    cli(
        "test",
        f"--ckpt_path={trained.info.run_id}",
        f"--data.path={shutil.copy('reviews.csv', 'copy.csv')}",
        "--analyses=[]",
    )
    assert latest_run().data.params["data.test_size"] == trained.data.params["data.test_size"]


def test_a_five_class_model_is_scored_on_all_of_a_two_class_file(cli):
    Path("two.tsv").write_text("A wonderful film.\t1\nA dreadful bore.\t0\nA superb cast.\t0\n")
    cli("test", "--data.path=two.tsv")
    assert latest_run().data.metrics["test/root_acc"] == pytest.approx(2 / 3)


def test_training_from_python(store):
    trainer = Trainer(max_epochs=3, logger=RunLogger("mine"), callbacks=[Checkpoints(), Accuracy()])
    task, corpus = TreeClassifier(RNNCell(8)), Synthetic(size=200)
    trainer.fit(task, corpus)
    best = folder_of(latest_run()) / "best.ckpt"
    (result,) = trainer.test(task, corpus, ckpt_path=best, verbose=False)
    assert result["test/root_acc"] == pytest.approx(latest_run().data.metrics["test/root_acc"])
    assert sentitree.load(best).predict("good")["label"] == "positive"
    assert latest_run().info.status == "FINISHED"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit", "name a config"),
        ("fits", "invalid choice"),
        ("fit --config nope", "nope: no such file, nor one of the shipped configs"),
        ("fit --config demo --model.cell.dimm 3", "dimm"),
        ("fit --config demo --trainer.max_epoch_ 3", "max_epoch_"),
        ("fit --config demo --model.cell.dim many", "many"),
        ("fit --config demo --model.cell.dim 0", "dim must be at least 1"),
        ("fit --config demo --model.rates.leafs 0.1", "--model.rates names 'leafs'"),
        ("fit --config sst_rn3 --data.path nowhere", "nowhere: no such file or folder"),
        ("fit --config sst_rn3 --data.path mlruns", "no files named train, dev or test"),
        ("fit --config mr_rae --data.path mlruns", "not a folder with one .neg and one .pos"),
        ("fit --config custom", "--data.path or --data.dataset"),
        ("test --ckpt_path nowhere.ckpt", "nowhere.ckpt: no such checkpoint"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_run(refused, arguments, message):
    assert message in refused(*arguments.split())
    assert not all_runs()


def test_a_non_finite_loss_stops_the_run(refused):
    flags = ["--model.optimizer=torch.optim.SGD", "--model.optimizer.lr=1e9"]
    assert "lower the learning rate" in refused("fit", *QUICK, *flags)
    assert latest_run().info.status == "FAILED"
    assert not (folder_of(latest_run()) / "last.ckpt").exists()
