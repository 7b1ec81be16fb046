"""A score says what `predict` delivers, on rows that the model has not seen."""

import csv
import json
import random
from pathlib import Path

import pytest
import torch
from corpora import labelled, polarity_files, reviews, treebank
from forests import LABELS
from hypothesis import given
from hypothesis import strategies as st
from runs import TINY, latest_run
from sklearn.metrics import f1_score, recall_score

import sentitree
from sentitree.analysis.scored import score_trees
from sentitree.data import MR, Custom
from sentitree.data.batches import Batches
from sentitree.data.prepared import Learner
from sentitree.inference.predictor import Predictor
from sentitree.inference.saved import load_parser
from sentitree.models import (
    AutoencoderCell,
    BigramTable,
    OffsetTable,
    RecursiveAutoencoder,
    TreeLSTMCell,
    TreeNetwork,
)

SENTENCES = [text.capitalize().replace(" .", ".") for text, _ in labelled()]
CUSTOM = ["--config=custom", "--analyses=[]", "--trainer.max_epochs=2"]


def write(name, rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return name


def measured(name):
    return latest_run().data.metrics[f"test/{name}"]


@given(
    st.lists(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=6), min_size=1, max_size=4),
    st.sampled_from(["tree", "mean"]),
    st.sampled_from(["parsed", "random", "autoencoder"]),
)
def test_a_corpus_gets_the_probabilities_that_predict_gives(texts, combination, shape):
    texts = [" ".join(sentences) for sentences in texts]
    network = RecursiveAutoencoder(AutoencoderCell(4), OffsetTable())
    if shape != "autoencoder":
        network = TreeNetwork(TreeLSTMCell(4), BigramTable())
        network.shape = shape
    network.initialise([text.split() for text in SENTENCES], LABELS)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter)
    network.eval().combination = combination
    corpus = Custom(path=write("a.csv", [(text, "positive") for text in texts]))
    corpus.hold_nothing_back("test")
    corpus.prepare(Learner(network), "test")
    tested = score_trees(network, Batches(corpus.splits.test, network.vocabulary, 3))
    predicted = Predictor(network, load_parser() if shape == "parsed" else None).predict(texts)
    for scored, result in zip(tested, predicted, strict=True):
        expected = list(result["probabilities"].values())
        assert scored.probabilities[-1] == pytest.approx(expected, abs=1e-4)


def test_one_sentence_can_decide_a_text(cli):
    def rows(count, draw):
        for number in range(count):
            sentences = draw.sample(SENTENCES, 4) + ["I want a refund."] * (number % 2)
            yield " ".join(draw.sample(sentences, len(sentences))), ("other", "refund")[number % 2]

    cli("fit", *CUSTOM, f"--data.path={write('train.csv', rows(300, random.Random(0)))}")
    model, new = latest_run().info.run_id, list(rows(60, random.Random(1)))
    summary = cli("test", f"--ckpt_path={model}", f"--data.path={write('new.csv', new)}")
    texts, gold = zip(*new, strict=True)
    guesses = [result["label"] for result in sentitree.load(model).predict(texts)]
    assert measured("root_acc") == pytest.approx(
        sum(a == b for a, b in zip(gold, guesses, strict=True)) / 60
    )
    assert measured("root_acc") > 0.9
    assert measured("macro_f1") == pytest.approx(f1_score(gold, guesses, average="macro"))
    assert measured("recall/1") == pytest.approx(recall_score(gold, guesses, pos_label="refund"))
    assert measured("root_acc_low") < measured("root_acc") <= measured("root_acc_high")
    for words in ("60 rows", "95% interval", "majority baseline 50.0", "macro F1", "recall: other"):
        assert words in summary


def test_mr_is_tested_as_predict_reads_it(cli):
    polarity_files()
    for file in Path("mr").iterdir():
        lines = file.read_text("cp1252").splitlines()
        file.write_text("".join(f"{line} it's [so] odd ! {lines[-1]}\n" for line in lines), "utf-8")
    cli("fit", "--config=mr_best", "--data.path=mr", "--analyses=[]")
    model, corpus = sentitree.load(latest_run().info.run_id), MR(path="mr")
    corpus.prepare(Learner(model.network), "test")
    tested = score_trees(model.network, Batches(corpus.splits.test, model.network.vocabulary, 3))
    for scored, tree in zip(tested, corpus.source.test, strict=True):
        expected = model.predict(" ".join(tree.words))["probabilities"].values()
        assert scored.probabilities[-1] == pytest.approx(list(expected), abs=1e-4)


def test_rows_that_a_model_trained_on_are_left_out(cli, refused, caplog):
    cli("fit", *CUSTOM, f"--data.path={reviews()}")
    model, held_out = latest_run().info.run_id, (measured("rows"), measured("root_acc"))
    cli("export", model, "out", "--no-mlflow")
    assert "the plot" not in Path("out/model.json").read_text()
    Path("loud.csv").write_text(Path("reviews.csv").read_text().upper().replace(" .", "."))
    cli("test", "--ckpt_path=out", "--data.path=reviews.csv")
    assert (measured("rows"), measured("root_acc")) == held_out
    with Path("loud.csv").open("a") as file:
        file.write("Something new,positive\n")
    cli("test", f"--ckpt_path={model}", "--data.path=loud.csv")
    assert measured("rows") == held_out[0] + 1
    assert f"{len(labelled()) - held_out[0]:.0f} rows of {len(labelled()) + 1}" in caplog.text
    known = [(" ".join(tree.words), "positive") for tree in Custom(path="reviews.csv").source.train]
    assert "seen every row" in refused(
        "test", "--ckpt_path=out", f"--data.path={write('a.csv', known)}"
    )


def test_test_rows_that_are_also_in_the_training_file_are_left_out(cli):
    rows = [(text, "ab"[positive]) for text, positive in labelled()]
    write("train.csv", rows[:80])
    write("test.csv", rows[70:100])
    cli("fit", *CUSTOM, "--data.path=.")
    assert measured("rows") == 20


def test_a_file_with_one_class(cli):
    rows = [
        (text, "positive") for text in ("A masterpiece.", "A wonderful film.", "A dreadful bore.")
    ]
    cli("test", f"--data.path={write('a.csv', rows)}")
    assert measured("root_acc") == pytest.approx(2 / 3)


def test_unlabelled_trees_cannot_be_a_test(refused):
    Path("a.ptb").write_text("(ROOT (S (NP (DT The) (NN film)) (VP (VBZ drags))))\n")
    assert "no sentiment labels" in refused("test", "--data.path=a.ptb")


def test_an_export_is_tested_with_its_own_parser(cli):
    cli("fit", "--config=sst_parser", f"--data.path={treebank()}", "--trainer.max_epochs=1")
    bundled = sentitree.inference.saved.BUNDLED
    cli("export", bundled, "out", "--no-mlflow", f"--parser={latest_run().info.run_id}")
    rows = [(text, LABELS[4 * positive]) for text, positive in labelled()] + [
        ("A film.", "neutral")
    ]
    cli("test", "--ckpt_path=out", f"--data.path={write('a.csv', rows)}")
    results = sentitree.load("out").predict(text for text, _ in rows)
    chances = [r["probabilities"][label] for r, (_, label) in zip(results, rows, strict=True)]
    assert measured("loss") == pytest.approx(-torch.tensor(chances).log().mean().item(), rel=1e-3)


@pytest.mark.parametrize("flag", ["--config=own.yaml", "--ckpt={}"])
def test_a_checkpoint_is_used_however_it_is_named(cli, flag):
    cli("fit", "--config=demo", *TINY, "--analyses=[]")
    trained = latest_run()
    Path("own.yaml").write_text(json.dumps({"ckpt_path": trained.info.run_id}))
    cli("fit", flag.format(trained.info.run_id), "--trainer.max_epochs=3")
    assert latest_run().info.run_id == trained.info.run_id
    cli("test", flag.format(trained.info.run_id))
    assert latest_run().data.tags["source_run"] == trained.info.run_id


def test_options_that_were_ignored_now_act(cli, caplog):
    flags = ["--model.root_weight=0", "--model.optimizer.lr=0", "--analyses=[]"]
    cli("fit", "--config=demo", *TINY, *flags)
    assert latest_run().data.metrics["train/root_acc"] < 0.6
    cli("fit", *CUSTOM, f"--data.path={reviews()}", "--model.leaves.dim=8", "--analyses=[Probes]")
    assert sentitree.load(latest_run().info.run_id).network.leaves.dim == 8
    assert "Skipped Probes: it needs trees with labelled phrases" in caplog.text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (
            "demo --model.warmup 0.1 --model.lr_scheduler torch.optim.lr_scheduler.ConstantLR",
            "both",
        ),
        ("mr_rae --model.warmup 0.1", "L-BFGS finds its own step"),
        ("mr_rae --model.rates.cell 0.1", "L-BFGS finds its own step"),
        ("mr_rae --data.path mr --data.shape left", "--data.shape has no effect"),
        ("mr_rae --data.path mr --data.split hub --data.split_seed 1", "--data.split_seed has no"),
        ("mr_rae --data.path mr --data.revision main", "--data.revision has no effect"),
        ("mr_rae --data.path mr --trainer.limit_train_batches 1", "has no effect"),
        ("demo --model.rates.tensor 0.1", "the model trains no such part"),
        ("demo --model.leaves.whiten 1", "needs pretrained vectors"),
        ("demo --data.unlabelled reviews.csv", "only an autoencoder"),
        ("demo --then_test false --analyses+=Cuts", "they follow a test"),
        ("custom --data.path reviews.csv --data.subset a", "--data.dataset"),
        ("custom --data.path reviews.csv --model.leaves.dim 300", "only 256 wide"),
        ("custom --data.path sst --data.text_column a", "does not apply to trees"),
        ("custom --data.path sst --data.test_fraction 0.5", "no test split is drawn"),
    ],
)
def test_an_option_that_cannot_act_is_refused(refused, flags, message):
    polarity_files(), reviews(), treebank()
    assert message in refused("fit", "--config", *flags.split())
