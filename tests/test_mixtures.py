"""Several corpora in one fit, a teacher, typing noise, balance and calibration."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from corpora import labelled, reviews, treebank
from forests import LABELS, built, forests, random_forest, tree_network
from hypothesis import given
from hypothesis import strategies as st
from runs import curve, folder_of, latest_run

import sentitree
from sentitree.data import Custom, Mixture, Splits
from sentitree.data.batches import Batches
from sentitree.data.dataset import WeightedDataset
from sentitree.data.generated.noise import mistyped
from sentitree.data.prepared import Learner
from sentitree.data.splits import placeholder_trees
from sentitree.data.teacher import Teacher
from sentitree.inference import saved
from sentitree.labels import THREE_CLASSES, TWO_CLASSES
from sentitree.models import PieceBag, RNNCell, TreeLSTMCell, TreeNetwork
from sentitree.tasks import TreeClassifier
from sentitree.tasks.classifier import node_losses
from sentitree.tasks.evaluation import TEMPERATURES, Evaluation
from sentitree.text.tokeniser import Tokeniser
from sentitree.text.vocabulary import Vocabulary
from sentitree.trees import parse_trees
from sentitree.trees.pruning import pruned


@pytest.fixture(autouse=True)
def own_answers(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    "path", ["eager", "compiled", pytest.param("replayed", marks=pytest.mark.gpu)]
)
def test_coarse_labels_and_soft_targets_against_the_formula(path):
    draw = np.random.default_rng(0)
    trees = [t.relabelled(draw.integers(-3, 5, len(t.nodes))) for t in random_forest([1, 6, 9, 3])]
    network = built(TreeClassifier(RNNCell(7)).network, trees).float()
    network.to("cuda" if path == "replayed" else "cpu")
    answers = draw.dirichlet(np.ones(5), sum(len(t.nodes) for t in trees)).astype(np.float32)
    batch, settings = (
        replace(network.collate(trees), soft_targets=answers),
        (3.0, (-1, -1, 0, 1, 1), 0.5),
    )

    log_p = network(batch).logits.log_softmax(1)[batch.positions]
    classes = {-1: range(5), -2: [0, 1], -3: [3, 4]}
    losses = [
        -row[list(classes.get(label, [label]))].logsumexp(0) - 0.5 * row @ row.new_tensor(answer)
        for row, label, answer in zip(log_p, batch.table[:, -1].tolist(), answers, strict=True)
    ]
    expected = (sum(losses) + 2 * sum(losses[root] for root in batch.root_rows)) / len(trees)
    weights = [network.cell.matrix, network.classifier.weight]
    network.engine.begin("was asked" * (path == "eager"))
    loss, _ = network.engine.loss(network, network.leaves(batch), batch, node_losses, *settings)
    gradients = torch.autograd.grad(loss, weights)
    assert network.engine.path.partition(",")[0] == path
    wanted = expected, *torch.autograd.grad(expected, weights)
    torch.testing.assert_close((loss, *gradients), wanted, rtol=1e-4, atol=1e-4)


def test_a_coarser_label_becomes_its_side_and_balance_evens_the_draws():
    trees = placeholder_trees([[[f"w{i}"]] for i in range(100)], [0] * 10 + [1] * 20 + [2] * 70)
    draws = WeightedDataset.of(Splits(trees, [], [], THREE_CLASSES), LABELS, 1)
    batches = Batches(draws, Vocabulary([], []), 7, seed=3)
    drawn = []
    for epoch in range(6):
        batches.set_epoch(epoch)
        drawn += [tree for batch in batches for tree in batch.trees()]
    assert Counter(t.label for t in drawn) == pytest.approx({-2: 200, 2: 200, -3: 200}, abs=3)
    assert len({tree.words[0] for tree in drawn}) == 100


@given(forests, st.randoms())
def test_pruning_keeps_the_other_phrases(trees, draw):
    dropped = [set(draw.sample(range(n), draw.randrange(n))) for n in (len(t.words) for t in trees)]
    for old, gone, new, origins in zip(trees, dropped, *pruned(trees, dropped), strict=True):
        kept = [index for index in range(len(old.words)) if index not in gone]
        assert list(new.words) == [old.words[index] for index in kept]
        for (start, end), (a, b) in zip(new.spans, old.spans[origins], strict=True):
            assert kept[start:end] == [index for index in range(a, b) if index not in gone]
        assert (new.labels.tolist(), new.label) == (old.labels[origins].tolist(), old.label)


def test_noise_is_seeded_and_has_every_kind():
    (tree,) = parse_trees(["(1 (2 Mary) (1 (1 (1 (2 is) (1 n't)) (4 wonderful)) (2 .)))"])
    copies, _ = mistyped([tree] * 300, seed=1)
    assert [c.words for c in copies] == [c.words for c in mistyped([tree] * 300, seed=1)[0]]
    assert {copy.label for copy in copies} == {1}
    words = Counter(word for copy in copies for word in copy.words)
    assert all(100 < words[word] < 200 for word in ("isnt", "."))
    assert words["Mary"] < 10
    assert 10 < 300 - words["wonderful"] < 70
    assert any(word.startswith("wonderfull") for word in words)


def test_typed_text_reads_as_the_clean_one():
    cut = Tokeniser("typed")
    assert cut.words("It isnt Tom &amp; Jerry") == cut.words("It isn&#39;t Tom & Jerry.")
    ((_, offsets),) = cut.sentences(text := "a &lt; b, I want &bogus; 9/10")
    assert "|".join(text[a:b] for a, b in offsets) == "a|&lt;|b|,|I|want|&|bogus|;|9|/|10|"


def test_a_bag_of_pieces_ignores_case_and_stretching_and_survives_eight_bits(encoder, monkeypatch):
    network = TreeNetwork(TreeLSTMCell(4), PieceBag(encoder))
    network.initialise([["the", "good", "film"]], TWO_CLASSES)
    network.shape = "balanced"
    monkeypatch.setattr(saved, "_LARGE_TABLE", 400)
    saved.export(Path("whole"), {"model": network})
    saved.export(Path("quarter"), {"model": network}, bits=8)
    whole, quarter = (
        sentitree.load(name).encode("good GOOOOD xyz") for name in ("whole", "quarter")
    )
    assert (whole[0] == whole[1]).all()
    assert not (whole[0] == whole[2]).all()
    assert 0 < np.abs(whole - quarter).max() < 0.01


def test_the_best_temperature_undoes_overconfidence():
    logits = torch.randn(4000, 5, generator=torch.Generator().manual_seed(0))
    gold = torch.multinomial(logits.softmax(1), 1)[:, 0]
    trees = placeholder_trees([[["w"]]] * 4000, ((gold > 1).long() + (gold > 2)).tolist())
    evaluation = Evaluation(LABELS, THREE_CLASSES, torch.device("cpu"), list)
    evaluation.update(next(iter(Batches(trees, Vocabulary([], []), 4000))), 2 * logits)
    assert TEMPERATURES[evaluation.root_losses().argmin()] == pytest.approx(2, rel=0.1)


def mixture(**options):
    treebank()
    pairs = labelled(400)[130:]
    rows = (
        f"{a} Honestly. {b}\t{['negative', 'positive'][p]}\n"
        for (a, p), (b, q) in pairwise(pairs)
        if p == q
    )
    Path("long.tsv").write_text("text\tlabel\n" + "".join(rows))
    corpora = {
        "long": {"class_path": "Custom", "init_args": {"path": "long.tsv"}},
        "trees": {"class_path": "SST", "init_args": {"path": "sst"}},
        "lessons": {"class_path": "Lessons", "init_args": {"size": 40}},
    }
    data = {"class_path": "Mixture", "init_args": {"corpora": corpora, "noise": 0.3} | options}
    Path("mix.yaml").write_text(
        yaml.safe_dump({"data": data, "analyses": ["Accuracy"]}, sort_keys=False)
    )
    return ["--config=sst_rnn", "--config=mix.yaml", "--trainer.max_epochs=2"]


def test_a_mixture_scores_each_corpus_and_resumes(cli, refused):
    flags = [*mixture(weights={"trees": 2}), "--data.path=.", "--model.calibrate=true"]
    summary = cli("fit", *flags)
    run = latest_run()
    metrics = run.data.metrics
    assert metrics["test/root_acc"] == metrics["test/trees/root_acc"]
    assert f"long: root {100 * metrics['test/long/root_acc']:.1f}" in summary
    of_trees = (metrics["val/trees/root_acc"] + metrics["val/trees/node_acc"]) / 2
    assert curve(run, "val/score")[2] == pytest.approx(
        (of_trees + metrics["val/long/root_acc"]) / 2
    )
    network = sentitree.load(run.info.run_id).network
    assert (network.labels, network.combination) == (LABELS, "tree")
    assert network.temperature != 1

    cli("test", "--ckpt_path", run.info.run_id)
    assert latest_run().data.metrics["test/long/root_acc"] == metrics["test/long/root_acc"]
    cli("fit", "--ckpt_path", folder_of(run) / "last.ckpt", "--trainer.max_epochs=3")
    assert set(curve(run, "val/long/root_acc")) == {1, 2, 3}
    assert "tres is not among" in refused("fit", *flags, "--data.weights.tres=2")


def test_a_student_learns_phrases_from_its_teacher_which_is_asked_once(cli, refused, monkeypatch):
    Path("more.txt").write_text("".join(f"{text}\n" for text, _ in labelled(400)[200:]))
    flags = ["--config=sst_rnn", "--data=Custom", f"--data.path={reviews()}"]
    flags += ["--data.unlabelled=more.txt", "--model.teacher=bundled", "--trainer.max_epochs=6"]
    cli("fit", *flags, "--analyses=[]")
    student, teacher = sentitree.load(latest_run().info.run_id), sentitree.load()
    words = Counter(word for text, _ in labelled() for word in text.split())
    polar = [r for r in teacher.predict(list(words)) if abs(r["score"]) > 0.8]
    agreed = [student.predict(r["text"])["polarity"] == r["polarity"] for r in polar]
    assert len(agreed) > 8
    assert np.mean(agreed) > 0.9

    monkeypatch.setattr("sentitree.data.teacher.soft_targets_of", None)
    cli("fit", *flags, "--analyses=[]", "--trainer.max_epochs=1")
    other = f"--data.path={reviews('topics.csv', ('cats', 'dogs'))}"
    assert "pass --model.teacher RUN_ID" in refused("fit", *flags, "--model.teacher=nobody")
    assert "do not fold into cats, dogs" in refused("fit", *flags, other)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=40), st.integers(1, 3))
def test_long_trees_make_short_evaluation_batches(lengths, devices):
    trees = placeholder_trees([[[f"w{i}"] * n] for i, n in enumerate(lengths)], [0] * len(lengths))
    shares = [
        Batches(trees, Vocabulary([], []), 8, None, None, rank, devices, most_words=40)
        for rank in range(devices)
    ]
    assert {len(list(share)) for share in shares} == {len(shares[0])}
    batches = [batch.sentences for share in shares for batch in share if batch.weight]
    assert sorted(s[0] for batch in batches for s in batch) == sorted(t.words[0] for t in trees)
    assert all(len(batch) <= 8 and sum(map(len, batch[:-1])) < 40 for batch in batches)


def test_no_unlabelled_sentence_gives_away_the_dev_or_test_data():
    held = ["It 's a charming , n't quite -LRB- French -RRB- café of a film .", "Warm and witty ."]
    for name, texts in {
        "train": ["Plain old words here"],
        "dev": held[:1],
        "test": held[1:],
    }.items():
        Path("own").mkdir(exist_ok=True)
        Path("own", f"{name}.tsv").write_text("".join(f"{t}\t{y}\n" for t in texts for y in "01"))
    copies = ["so, quite (french) CAFE of a film", "warm and witty", "Long, but warm and witty."]
    others = ["Plain old words here", "Warm and dull", "A charming cafe of a film"]
    Path("more.txt").write_text("\n".join(copies + others), "utf-8")
    shop = Custom(path=reviews(), unlabelled="more.txt")
    mixture = Mixture({"own": Custom(path="own", header=False, text_column=1), "shop": shop})
    _, part = mixture.prepare(Learner(TreeNetwork(RNNCell(4), PieceBag())), "fit").parts
    assert [" ".join(tree.words) for tree in part.splits.train if tree.label < 0] == others


def test_a_teachers_answers_are_its_predictions():
    trees = parse_trees(["(2 (2 not) (2 (2 very) (2 good)))", "(2 superb)"])
    predicted = sentitree.load().predict_trees(trees)
    for _ in ("computed", "cached"):
        for answers, result in zip(
            Teacher("bundled", torch.device("cpu")).soft_targets(trees, LABELS),
            predicted,
            strict=True,
        ):
            expected = [[*p["probabilities"].values()] for p in result["sentences"][0]["phrases"]]
            assert answers == pytest.approx(np.array(expected), abs=1e-3)


def test_the_soft_targets_of_several_teachers_are_their_mean():
    saved.export(Path("other"), {"model": tree_network(RNNCell(4), random_forest([3]))})

    def soft_targets(teacher):
        task, corpus = TreeClassifier(RNNCell(4), teacher=teacher), Custom(path=reviews())
        dataset = corpus.prepare(task.learner(torch.device("cpu")), "fit").training.dataset
        return np.concatenate(dataset.soft_targets).astype(float)

    first, second = soft_targets("bundled"), soft_targets("other")
    assert np.abs(first - second).mean() > 0.02
    assert soft_targets(["bundled", "other"]) == pytest.approx((first + second) / 2, abs=1e-3)


def test_a_bag_gives_all_names_one_vector():
    network = TreeNetwork(TreeLSTMCell(4), PieceBag(hide_names=True))
    sentences = [["Great", "of", "Mark", "to", "be", "great"], ["Ask", "Mark", "or", "Jo"]]
    network.initialise(sentences, TWO_CLASSES)
    network.shape = "left"
    saved.export(Path("out"), {"model": network})
    mark, jo, unmet, capital, great = sentitree.load("out").encode("Mark Jo Zuleika Great great")[
        :5
    ]
    assert (mark == jo).all() and (mark == unmet).all() and (capital == great).all()
    assert (mark != great).any()


def test_a_bag_gives_all_groups_of_people_one_vector():
    network = TreeNetwork(TreeLSTMCell(4), PieceBag(hide_groups=True))
    network.initialise([["a", "deaf", "Israeli", "man", "is", "great"]], TWO_CLASSES)
    network.shape = "left"
    saved.export(Path("out"), {"model": network})
    *groups, great = sentitree.load("out").encode("deaf israeli Israeli MUSLIMS gay great")[:6]
    assert all((vector == groups[0]).all() for vector in groups)
    assert (groups[0] != great).any()
