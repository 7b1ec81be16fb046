"""The words that carry an opinion, and their ties to things."""

import csv
import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
from forests import built, forests
from hypothesis import given, settings
from hypothesis import strategies as st
from runs import latest_run

import sentitree
from sentitree.analysis.aspects import Opinion, TaggedTree, opinion_counts, runs, runs_in, tagged
from sentitree.analysis.scored import ScoredTree
from sentitree.data import Spans
from sentitree.data.generated.lessons import with_opinions
from sentitree.errors import SentitreeError
from sentitree.labels import THREE_CLASSES
from sentitree.models import AspectNetwork, RNNCell, WordTable
from sentitree.models.aspects import _detours
from sentitree.readers.spans import Mark, Marked
from sentitree.trees import collate, shaped_trees
from sentitree.trees.marks import Marks, unpacked

TEXT = "The battery is terrible but the screen is great. It keeps crashing."


@given(forests, st.randoms())
def test_runs_in_a_batch_are_those_of_each_tree(trees, draw):
    values = [[draw.randrange(3) for _ in tree.words] for tree in trees]
    flat, firsts = np.concatenate(values), np.cumsum([0, *map(len, values)])
    expected = [
        [at + a, at + b] for at, own in zip(firsts, values, strict=False) for a, b in runs(own)
    ]
    assert runs_in(collate(trees, flat), flat).tolist() == expected


@settings(max_examples=20)
@given(forests)
def test_a_batch_has_the_opinions_of_each_tree_alone(trees):
    network = AspectNetwork(RNNCell(4), WordTable(3), hidden=5)
    network.marks_opinions = True
    network = built(network, trees)
    with torch.no_grad():  # so that about half the words are marked
        logits = network.opinions.logits(network.read(network.collate(trees)).words)
        odds = logits[:, 0] - logits[:, 1:].logsumexp(1)
        network.opinions.classifier.bias[0] -= odds.median() + 1e-3
    together = tagged(network, trees)
    assert any(tree.opinions for tree in together)
    for tree, (_, opinions) in zip(trees, together, strict=True):
        ((_, alone),) = tagged(network, [tree])
        assert [opinion.span for opinion in opinions] == [opinion.span for opinion in alone]
        for ours, expected in zip(opinions, alone, strict=True):
            assert ours.feeling == pytest.approx(expected.feeling, abs=1e-5)
            assert ours.ties[: len(expected.ties)] == pytest.approx(expected.ties, abs=1e-5)


@given(forests)
def test_detours_against_the_smallest_phrase_around_both_words(trees):
    batch = collate(trees, np.zeros(sum(len(tree.words) for tree in trees), int))
    phrases = batch.spans.tolist()
    pairs = [
        (i, j)
        for a, b in batch.spans[batch.roots].tolist()
        for i, j in product(range(a, b), repeat=2)
    ]
    further = [
        min(b - a for a, b in phrases if a <= min(i, j) and max(i, j) < b) - abs(i - j)
        if i != j
        else 0
        for i, j in pairs
    ]
    assert _detours(batch, *np.array(pairs).T).tolist() == [n.bit_length() for n in further]


def test_the_counts():
    """Word 1 judges word 0, word 3 an implied thing, and word 5 is missed."""
    marks = Marks(
        *np.array([[1, 0, 0, 0, 0, 0, 0, 0], [0, 1, 0, 3, 0, 1, 0, 0], [1, 1, 0, 2, 0, 3, 0, 0]])
    )
    (tree,) = shaped_trees([[*"abcdefgh"]], "left")
    tree = tree.relabelled([*marks.packed(), *[0] * 7])
    scored = ScoredTree(tree, np.eye(4, dtype=np.float32)[[1, *[0] * 14]])
    negative, to_first_word = np.array([0.8, 0.1, 0.1]), np.eye(9)[1]
    opinions = [Opinion((at, at + 1), negative, to_first_word) for at in (1, 3, 7)]
    assert opinion_counts([TaggedTree(scored, opinions)]) == {
        "opinions found": 3,
        "opinions right": 2,
        "opinions": 3,
        "opinions overlapped": 2,
        "opinions felt right": 1,
        "tied right": 1,
    }


def read(content, **options):
    Path("spans.csv").write_text(content)
    trees = Spans(path="spans.csv", test_fraction=0, dev_fraction=0, **options).read().train
    words = (row for t in trees for row in zip(t.words, *unpacked(t.labels), strict=False))
    return [(word, *map(int, marks)) for word, *marks in words if any(marks)]


def test_opinions_by_offsets_or_by_their_words():
    text = "Tea and cake were good. It broke"
    offsets = ["0,3,18,22,positive", "8,12,18,22,positive", ",,27,32,negative", ",,,,negative"]
    terms = ["tea,good,positive", "cake,good,positive", "NULL,broke,negative"]
    expected = [("Tea", 3, 0, 1), ("cake", 3, 0, 1), ("good", 0, 3, 1), ("broke", 0, 1, 3)]
    for header, rows in (
        ("start,end,opinion_start,opinion_end", offsets),
        ("Aspect,Opinion", terms),
    ):
        assert read("\n".join([f"text,{header},label", *(f"{text},{r}" for r in rows)])) == expected
    with pytest.raises(SentitreeError, match="needs both `opinion_start` and `opinion_end`"):
        read(f"text,term,opinion_start,label\n{text},tea,18,positive")


def test_tokenised_text_is_put_back_with_its_spans():
    marked = Marked(
        "i 'm sure , the fan ( $ 3 . 50 ) doesn ' t work .", [Mark((16, 19), (33, 47), -1)], True
    )
    text, ((thing, opinion, _),), _ = marked.detokenised()
    assert text == "i'm sure, the fan ($3.50) doesn't work."
    assert (text[slice(*thing)], text[slice(*opinion)]) == ("fan", "doesn't work")


def said(result):
    def words(span):
        return result["text"][span["start"] : span["end"]]

    things = [*map(words, result["aspects"])]
    return [
        (words(o), o["polarity"], None if o["aspect"] is None else things[o["aspect"]])
        for o in result["opinions"]
    ]


def test_the_bundled_model_ties_each_opinion_to_its_thing_or_to_none(cli):
    Path("in.txt").write_text(f"{TEXT}\nIt has a low price.\n\n")
    found, cheap, blank = map(
        json.loads, cli("predict", "in.txt", "--aspects", "--format=jsonl").splitlines()
    )
    assert said(found) == [
        ("terrible", "negative", "battery"),
        ("great", "positive", "screen"),
        ("keeps crashing", "negative", None),
    ]
    assert (said(cheap), cheap["aspects"][0]["polarity"]) == (
        [("low", "positive", "price")],
        "positive",
    )
    assert blank["opinions"] == []
    assert "opinions" not in sentitree.load().predict(TEXT)


def test_a_model_learns_a_users_own_opinions(cli):
    """These have their polarity turned round, so only training can get them right."""
    rows = [
        (text, *(thing or ("", "")), *opinion, THREE_CLASSES[1 - sign])
        for text, marks, _ in with_opinions(500, seed=1)
        for thing, opinion, sign in marks
    ]
    with Path("spans.csv").open("w", newline="") as stream:
        header = "text", "start", "end", "opinion_start", "opinion_end", "label"
        csv.writer(stream).writerows([header, *rows])
    flags = ["--config=aspects", "--data.path=spans.csv", "--data.batch_size=16"]
    assert "opinion F1" in cli("fit", *flags, "--trainer.max_epochs=8")
    run = latest_run()
    assert min(run.data.metrics[f"test/{name}"] for name in ("opinion_f1", "tie_acc")) > 0.8
    assert run.data.metrics["test/opinion_polarity_acc"] > 0.7
    cli("export", "bundled", "out", "--aspect-model", run.info.run_id, "--no-mlflow")
    first, *_ = said(sentitree.load("out").predict(TEXT, aspects=True))
    assert first == ("terrible", "positive", "battery")
