"""`custom` beside doing nothing: a new classifier, fine-tuning, and corrections."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from corpora import labelled, treebank
from forests import LABELS
from runs import curve, latest_run

import sentitree
from sentitree.analysis.softmax import fit_targets
from sentitree.data import Splits
from sentitree.data.dataset import class_rates
from sentitree.data.generated.lessons import lessons
from sentitree.data.splits import placeholder_trees
from sentitree.labels import THREE_CLASSES

SUITE = yaml.safe_load((Path(__file__).parent.parent / "benchmarks/behaviour.yaml").read_bytes())
OTHERS = [text for kind in SUITE.values() for side in kind.values() for text in side]
TEXTS = OTHERS[::2]


def custom(cli, rows, *flags, column="label"):
    lines = (json.dumps({"text": text, column: label}) for text, label in rows)
    Path("rows.jsonl").write_text("\n".join(lines))
    summary = cli("fit", "--config=custom", "--data.path=rows.jsonl", "--analyses=[]", *flags)
    return summary, sentitree.load(latest_run().info.run_id)


def answers(model, texts, field="polarity"):
    return np.array([result[field] for result in model.predict(list(texts))])


def probabilities(model, texts):
    return np.array([[*shares.values()] for shares in answers(model, texts, "probabilities")])


def in_stars(texts):
    """A rater who knows only one star and five."""
    scores = answers(sentitree.load(), texts, "score")
    return [*zip(texts, np.where(scores > 0, LABELS[4], LABELS[0]).tolist(), strict=True)]


@pytest.mark.parametrize("labels", [LABELS, THREE_CLASSES])
def test_the_start_is_kept_if_the_rows_teach_nothing(cli, labels, monkeypatch):
    monkeypatch.setattr("sentitree.tasks.refitting._PENALTIES", {True: (1e-4,)})  # it overfits
    start, draw = sentitree.load(), np.random.default_rng(0)
    shares = probabilities(start, OTHERS)
    shares = shares if labels == LABELS else shares @ np.eye(3)[[0, 0, 1, 2, 2]]
    drawn = [labels[draw.choice(len(labels), p=p / p.sum())] for p in shares[::2]]
    summary, kept = custom(cli, zip(TEXTS, drawn, strict=True), "--data.balance=0")
    assert "kept        the starting model" in summary
    gap = np.abs(probabilities(kept, OTHERS) - shares).mean()
    assert gap < (1e-5 if labels == LABELS else 0.01)


def test_an_epoch_that_does_harm_is_not_kept(cli):
    rows = in_stars(TEXTS) + [(f"Item {n} is blue.", LABELS[n % 3 + 1]) for n in range(9)]
    summary, probe = custom(cli, rows, "--model.fine_tune_from=1000")
    assert "kept        a new classifier" in summary
    assert not curve(latest_run(), "train/loss")
    metrics = latest_run().data.metrics
    assert metrics["test/root_acc"] > metrics["test/start/root_acc"] + 0.1

    summary, kept = custom(cli, rows, "--model.adapting_rate=300")
    assert "kept        a new classifier" in summary
    assert len(curve(latest_run(), "val/score")) == 5
    assert (probabilities(kept, OTHERS) == probabilities(probe, OTHERS)).all()


def test_a_task_that_the_start_does_not_know_is_fine_tuned(cli):
    """Its labels have the names of polarities, but are about the topic."""
    texts = [*lessons(150, seed=5)]
    topics = ["My cat sat there.", "My van sat there."]
    rows = [(f"{t} {topics[n % 2]}", THREE_CLASSES[2 * (n % 2)]) for n, t in enumerate(texts)]
    summary, _ = custom(cli, rows, "--model.fine_tune_from=1000")
    assert "kept        the model after epoch" in summary
    assert latest_run().data.metrics["test/root_acc"] > 0.9


def test_a_run_without_epochs_can_be_resumed_and_stays_as_it_is(cli):
    _, first = custom(cli, in_stars(TEXTS[:30]))
    run = latest_run().info.run_id
    assert "(epoch 0)" in cli("fit", f"--ckpt_path={run}", "--trainer.max_epochs=9")
    assert (probabilities(sentitree.load(run), TEXTS) == probabilities(first, TEXTS)).all()


def test_complaints_and_praise_are_drawn_equally_often():
    stars = [0] * 6 + [1] * 4 + [2] * 10 + [3] * 20 + [4] * 70
    trees = placeholder_trees([[["word"]]] * len(stars), stars)
    draws = class_rates(Splits(trees, [], [], tuple("12345")), "auto") * np.bincount(stars)
    assert draws.sum() == pytest.approx(len(stars))
    assert draws[:2].sum() == pytest.approx(draws[3:].sum())
    assert draws[0] / draws[1] == pytest.approx(6 / 4)
    topics = class_rates(Splits(trees, [], [], tuple("abcde")), "auto") * np.bincount(stars)
    assert topics == pytest.approx(len(stars) / 5)


def test_weighted_targets_with_offsets_against_autograd():
    torch.manual_seed(0)
    features, targets, offsets = torch.randn(60, 4), torch.rand(60, 3), torch.randn(60, 3)
    weight, bias = (p.requires_grad_() for p in fit_targets(features, targets, 0.05, offsets))
    loss = torch.nn.functional.cross_entropy(features @ weight + bias + offsets, targets)
    loss += 0.05 * features.var(0, correction=0).sum() / 2 * weight.square().sum()
    assert max(g.abs().max() for g in torch.autograd.grad(loss, (weight, bias))) < 1e-3


CORRECTIONS = {
    "This phone is sick": "positive",
    "The bass is absolutely filthy": "positive",
    "That solo was insane": "positive",
    "It arrived on Tuesday, as usual": "negative",
    "The charger gets warm": "negative",
    "Great, another update": "negative",
}


@pytest.mark.parametrize("flags", [[], ["--model.teacher=bundled"]])
def test_a_few_corrections_are_learned_and_little_else_changes(cli, flags):
    summary, after = custom(cli, CORRECTIONS.items(), *flags, column="correction")
    assert "6 of 6 corrections; the starting model had" in summary
    assert re.search(r"changed +the answer to \d+ of [\d,]+ other made-up texts", summary)
    assert not any(name.startswith("test/") for name in latest_run().data.metrics)
    before = sentitree.load()
    assert (after.labels, after.network.combination) == (before.labels, "tree")
    assert answers(after, CORRECTIONS, "label").tolist() == [*CORRECTIONS.values()]
    is_changed = answers(before, OTHERS) != answers(after, OTHERS)
    taught = set(re.findall(r"\w{4,}", " ".join(CORRECTIONS).lower()))
    is_unrelated = [taught.isdisjoint(re.findall(r"\w+", text.lower())) for text in OTHERS]
    assert is_changed[is_unrelated].mean() < 0.005
    assert is_changed.mean() < 0.02  # the model is unsure of many of these


def test_the_summary_counts_the_changes_among_ones_own_texts(cli):
    texts = [f"The {thing} is filthy." for thing in ("bass", "drum", "beat")] + ["I love it."]
    Path("more.txt").write_text("\n".join(texts))
    rows = [("A filthy bass.", "positive"), ("So filthy!", "positive")]
    summary, after = custom(cli, rows, "--data.unlabelled=more.txt", column="correction")
    changed = (answers(sentitree.load(), texts) != answers(after, texts)).sum()
    assert f"the answer to {changed} of 4 other sentences" in summary


def test_corrections_that_contradict_each_other_do_no_harm(cli):
    rows = [("The lid is green.", "positive"), ("The lid is green.", "negative")]
    summary, after = custom(cli, [*rows, ("It is sick.", "positive")], column="correction")
    assert re.search("[12] of 3 corrections", summary)
    assert (answers(sentitree.load(), OTHERS) != answers(after, OTHERS)).mean() < 0.01


def test_a_model_of_another_kind_is_corrected_as_it_is(cli):
    cli("fit", "--config=sst_rn3", f"--data.path={treebank()}", "--trainer.max_epochs=3")
    own = latest_run().info.run_id
    before = sentitree.load(own)
    texts = ["the plot is long", "The cast is French. The music is recent."]
    wanted = ["negative" if s == "positive" else "positive" for s in answers(before, texts)]
    rows = zip(texts, wanted, strict=True)
    _, after = custom(cli, rows, f"--model.start_from={own}", column="correction")
    assert answers(after, texts).tolist() == wanted
    old, new = before.network, after.network
    assert (new.tokenisation, new.combination) == (old.tokenisation, old.combination)
    torch.testing.assert_close(new.cell.state_dict(), old.cell.state_dict())
    assert "2 of 2" in cli("fit", f"--ckpt_path={latest_run().info.run_id}")


@pytest.mark.parametrize(("rows", "flags"), [(49, []), (60, ["--data.corrections=true"])])
def test_the_number_of_rows_does_not_decide_what_are_corrections(cli, rows, flags):
    lines = [f"{text}\t{LABELS[4 * label]}\n" for text, label in labelled()[:rows]]
    Path("own.tsv").write_text("text\tlabel\n" + "".join(lines))
    summary = cli("fit", "--config=custom", "--data.path=own.tsv", "--trainer.max_epochs=1", *flags)
    classes = sentitree.load(latest_run().info.run_id).labels
    assert ("corrections" in summary, len(classes)) == ((True, 5) if flags else (False, 2))


def test_the_summary_has_the_starting_model_on_the_same_rows(cli):
    Path("own").mkdir()
    rows = [json.dumps({"text": text, "label": int(label)}) for text, label in labelled()]
    Path("own/train.jsonl").write_text("\n".join(rows[:70]))
    Path("own/test.jsonl").write_text("\n".join(rows[70:]))
    summary = cli("fit", "--config=custom", "--data.path=own", "--trainer.max_epochs=1")
    start = latest_run().data.metrics["test/start/root_acc"]
    assert f"at start   root {100 * start:.1f}" in summary
    cli("test", "--data.path=own")
    assert latest_run().data.metrics["test/root_acc"] == start
