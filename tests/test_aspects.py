"""The pass down the tree, span labels, and the bundled aspect model."""

import csv
import io
import json
from pathlib import Path

import pytest
import torch
from corpora import spans
from forests import assert_same_gradients, built, forests
from hypothesis import given, settings
from runs import latest_run

import sentitree
from sentitree.analysis.aspects import aspect_counts
from sentitree.analysis.scored import ScoredTree
from sentitree.data import Spans
from sentitree.errors import SentitreeError
from sentitree.models import AspectNetwork, RNNCell, TreeLSTMCell, WordTable
from sentitree.trees import parse_trees

TEXT = "The battery is terrible but the screen is great"


def by_recursion(network, tree):
    """Each node's logits, from one call of a cell for each node and pass."""
    words = network.leaves.table[network.vocabulary.encode([tree.words])]
    inside = list(network.cell.start(network.leaf_layer(words)).split(1))
    inner = list(enumerate(tree.children.tolist()))[len(words) :]
    for _, (left, right) in inner:
        inside.append(network.cell(torch.cat([inside[left], inside[right]], 1)))
    outside = {len(inside) - 1: inside[-1]}
    for node, (left, right) in reversed(inner):
        outside[left] = network.down(torch.cat([outside[node], inside[right]], 1))
        outside[right] = network.down(torch.cat([inside[left], outside[node]], 1))
    for node, state in enumerate(inside):
        hidden = network.head(torch.cat([*map(network.cell.vector, (state, outside[node]))], 1))
        hidden = hidden + (network.word_head(words[node]) if node < len(words) else 0)
        yield network.classifier(hidden.relu())


@pytest.mark.parametrize("cell", [RNNCell, TreeLSTMCell])
@settings(max_examples=10)
@given(trees=forests)
def test_both_passes_against_plain_recursion(cell, trees):
    network = built(AspectNetwork(cell(4), WordTable(3), hidden=5), trees)
    batch = network.collate(trees)
    ours = network(batch)[batch.positions]
    expected = torch.cat([logits for tree in trees for logits in by_recursion(network, tree)])
    torch.testing.assert_close(ours, expected)
    assert_same_gradients(network, ours.square().sum(), expected.square().sum())


def test_the_counts():
    (tree,) = parse_trees(["(0 (1 (1 a) (1 b)) (0 (0 c) (0 (3 d) (0 (0 e) (0 f)))))"])
    probabilities = torch.tensor([[0.9, 0.06, 0.01, 0.03]] * 11)
    probabilities[[1, 5]] = torch.tensor([0.1, 0.7, 0.1, 0.1])
    assert +aspect_counts([ScoredTree(tree, probabilities.numpy())]) == {
        "found": 2,
        "found right": 1,
        "gold": 2,
        "overlapped": 1,
        "polarity right": 1,
        "polar": 2,
        "binary right": 1,
    }


def read(content):
    Path("spans.csv").write_text(content)
    trees = Spans(path="spans.csv", test_fraction=0, dev_fraction=0).read().train
    return [[*zip(tree.words, tree.labels.tolist(), strict=False)] for tree in trees]


def test_spans_by_offsets_or_by_their_words():
    text = "Good battery life. The Wi-Fi is slow"
    offsets = f"text,start,end,label\n{text},5,17,positive\n{text},23,28,neg\nWe sat down,,,\n"
    terms = (
        f"Review;Aspect;Polarity\n{text};Battery life;POS\n{text};wi-fi;Negative\nWe sat down;;\n"
    )
    assert read(offsets) == read(terms)
    assert [[pair for pair in words if pair[1]] for words in read(terms)] == [
        [("battery", 3), ("life", 3)],
        [("Wi-Fi", 1)],
        [],
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Nice soup,5,30,,positive", "spans.csv:3: 5 to 30 is no span"),
        ("Nice soup,6,9,soup,positive", "6 to 9 is 'oup', not 'soup'"),
        ("Nice soup and bad soup,,,soup,positive", "in the text 2 times; give its start and end"),
        ("Nice soup,5,9,,", "a span or a label, but not both"),
        ("Nice soup,,,,positive", "a span or a label, but not both"),
        ("Nice soup,5,9,,food", "are not about sentiment"),
    ],
)
def test_bad_spans_are_named(row, cause):
    with pytest.raises(SentitreeError, match=cause):
        read(f"text,start,end,term,label\nBad tea here,4,7,tea,negative\n{row}\n")


def things(result):
    return {result["text"][a["start"] : a["end"]]: a["polarity"] for a in result["aspects"]}


def test_the_bundled_model_finds_opposite_aspects_in_every_format(cli, refused):
    Path("in.txt").write_text(f"{TEXT}\n\n")
    found, blank = map(
        json.loads, cli("predict", "in.txt", "--aspects", "--format=jsonl").splitlines()
    )
    assert things(found) == {"battery": "negative", "screen": "positive"}
    assert found["aspects"][0]["score"] < 0 < found["aspects"][1]["score"]
    assert blank["aspects"] == []
    model = sentitree.load()
    assert "aspects" not in model.predict(TEXT)
    assert "aspect_network" not in vars(model)
    assert model.predict_spans([(TEXT, 4, 11)])[0] == pytest.approx(found["aspects"][0], abs=1e-4)
    assert "[battery: negative]  [screen: positive]" in cli("predict", "in.txt", "--aspects")
    table = csv.DictReader(io.StringIO(cli("predict", "in.txt", "--aspects", "--format=csv")))
    assert next(table)["aspects"] == "battery: negative; screen: positive"
    assert "no place for aspects" in refused("predict", "in.txt", "--aspects", "--format=brackets")


def test_a_model_learns_a_users_own_spans_and_is_exported(cli, refused):
    """These spans have their polarity turned round, so only training can get them right."""
    flags = ["--config=aspects", f"--data.path={spans(400, -1)}", "--data.batch_size=16"]
    summary = cli("fit", *flags, "--trainer.max_epochs=8")
    run = latest_run()
    assert run.data.metrics["test/binary_polarity_acc"] > 0.75
    assert f"recall {100 * run.data.metrics['test/aspect_recall']:.1f}" in summary
    cli("test", "--ckpt_path", run.info.run_id)
    assert latest_run().data.metrics["test/aspect_f1"] == run.data.metrics["test/aspect_f1"]

    Path("other.csv").write_text(
        f"text,term,label\n{TEXT},battery,positive\n{TEXT},screen,negative"
    )
    cli("test", "--ckpt_path", run.info.run_id, "--data.path=other.csv")
    assert latest_run().data.metrics["test/polarity_acc"] == 1

    cli("export", "bundled", "out", "--aspect-model", run.info.run_id, "--no-mlflow")
    assert Path("out/aspects.safetensors").stat().st_size < 4_000_000  # its leaves are the model's
    direct = sentitree.load(aspects=run.info.run_id).predict(TEXT, aspects=True)
    assert sentitree.load("out").predict(TEXT, aspects=True) == direct
    assert things(direct) == {"battery": "positive", "screen": "negative"}
    assert [opinion["aspect"] for opinion in direct["opinions"]] == [0, 1]  # the bundled model's
    assert "pass it as --aspect-model" in refused(
        "predict", "--model", run.info.run_id, "spans.csv"
    )
