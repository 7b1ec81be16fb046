from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
import torch
from forests import LABELS, built, forests, random_forest, tree_network
from hypothesis import given
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support

from sentitree.analysis import cuts, probes
from sentitree.analysis.counts import NodeCounts, accuracy_by_length, precision_recall_f1
from sentitree.analysis.phrases import label_counts, strongest_ngrams
from sentitree.analysis.ratings import Item, agreement, sample_items
from sentitree.analysis.scored import ScoredTree
from sentitree.analysis.softmax import fit_softmax
from sentitree.analysis.structure import bracket_f1
from sentitree.models import AutoencoderCell, OffsetTable, RecursiveAutoencoder, RNNCell
from sentitree.trees import collate, parse_trees, shaped_trees

SIGNS = (-1, -1, 0, 1, 1)


def batch_of(trees):
    return collate(trees, np.zeros(sum(len(tree.words) for tree in trees), dtype=np.int64))


def scored(gold, predicted=None):
    tree, guess = parse_trees([gold, predicted or gold])
    return ScoredTree(tree, np.eye(5, dtype=np.float32)[guess.labels])


def test_counts_equal_a_count_by_hand():
    batch = batch_of(random_forest([1, 4, 9, 9, 6] * 8))
    logits = torch.randn(len(batch.labels), 5)
    counts = NodeCounts(LABELS, LABELS)
    counts.update(batch, logits)
    tally = counts.compute()

    known, right = batch.labels >= 0, logits.argmax(1) == batch.labels
    roots = [root for root in batch.roots.tolist() if known[root]]
    p = logits.softmax(1)
    sides = [
        (p[r, 3:].sum() > p[r, :2].sum()) == (batch.labels[r] > 2)
        for r in roots
        if batch.labels[r] != 2
    ]
    assert tally.accuracies() == pytest.approx(
        {
            "root_acc": right[roots].double().mean().item(),
            "node_acc": right[known].double().mean().item(),
            "binary_root_acc": np.mean(sides),
        }
    )
    for cumulative, compare in ((False, torch.eq), (True, torch.le)):
        for length, accuracy in accuracy_by_length(tally.phrases, cumulative).items():
            chosen = known & compare(batch.lengths, length)
            assert accuracy == pytest.approx(right[chosen].double().mean().item())
    gold, guesses = batch.labels[known], logits.argmax(1)[known]
    expected = precision_recall_fscore_support(gold, guesses, average=None)[:3]
    np.testing.assert_allclose(precision_recall_f1(tally.phrases.sum(0)).T, expected)


def test_five_classes_fold_into_two():
    counts = NodeCounts(LABELS, ("0", "1"))
    # Neutral is likeliest and "negative" is next, but the positive side has more in sum.
    counts.update(
        batch_of(parse_trees(["(1 w)"])), torch.tensor([[0.01, 0.25, 0.4, 0.17, 0.17]]).log()
    )
    assert counts.compute().accuracies() == {"root_acc": 1, "binary_root_acc": 1}


@given(forests)
def test_masked_means_equal_the_papers_definitions(trees):
    batch = batch_of(trees)
    vectors, confidence = torch.randn(len(batch.labels), 3), torch.rand(batch.num_leaves)
    centres = cuts.central_words(batch, confidence)
    masks = {
        "level": cuts.level_masks(batch),
        "subtree": cuts.subtree_masks(batch, centres),
        "window": cuts.window_masks(batch, centres),
    }
    means = {kind: cuts.masked_means(batch, vectors, mask) for kind, mask in masks.items()}
    own = np.split(batch.tree_by_tree(vectors), np.cumsum([len(tree.nodes) for tree in trees]))
    for index, tree in enumerate(trees):
        centre = int(confidence[batch.tree_of[: batch.num_leaves] == index].argmax())
        parent = {child: node for node, pair in enumerate(tree.children) for child in pair}

        def under(node, tree=tree):
            return [node, *(n for child in tree.children[node] if child >= 0 for n in under(child))]

        for row, size in enumerate(cuts.SIZES):
            top = centre
            while top in parent and tree.levels[parent[top]] <= size:
                top = parent[top]
            kept = {
                "level": np.flatnonzero(tree.levels <= size),
                "subtree": under(top),
                "window": [i for i in range(len(tree.words)) if abs(i - centre) <= size - 1],
            }
            for kind, nodes in kept.items():
                np.testing.assert_allclose(
                    means[kind][row, index], own[index][nodes].mean(0), atol=1e-5
                )


@pytest.mark.parametrize("kind", ["autoencoder", "rnn"])
def test_no_test_label_reaches_a_feature(kind):
    trees = [tree.relabelled(0) for tree in random_forest([7, 9, 4, 8, 1])]
    network = tree_network(RNNCell(4), trees).float()
    if kind == "autoencoder":
        network = built(RecursiveAutoencoder(AutoencoderCell(4), OffsetTable()), trees).float()

    def features(label, is_training):
        batch = network.collate([tree.relabelled(label) for tree in trees])
        with TemporaryDirectory() as scratch:
            split = cuts.SplitFeatures(network, [batch], Path(scratch, "cuts"), is_training, True)
            return {k: torch.stack([split.of(k, n) for n in cuts.SIZES]) for k in split.kinds}

    for label in range(1, 5):
        torch.testing.assert_close(features(label, False), features(0, False), rtol=0, atol=0)
    # In training, the paper's rule does read the label, and the label-free rule still does not.
    trained = [features(label, True) for label in range(5)]
    assert not all(torch.equal(other["window"], trained[0]["window"]) for other in trained)
    assert all(
        torch.equal(f["window_label_free"], trained[0]["window_label_free"]) for f in trained
    )
    assert ("noembed" in trained[0]) == (kind == "autoencoder")


def test_the_final_classifier_equals_scikit_learns():
    features = torch.randn(300, 6) * torch.tensor([5, 1, 1, 0.1, 0.1, 0]) + 3
    labels = (features[:, :3] - 3 + torch.randn(300, 3)).argmax(1)
    weight, bias = fit_softmax(features, labels, 3, l2=1e-3)
    strength = 1e-3 * features.var(0, correction=0).sum().item() * len(labels)
    expected = LogisticRegression(alpha=strength, tol=1e-8, max_iter=1000).fit(features, labels)
    np.testing.assert_allclose(
        (features @ weight + bias).softmax(1), expected.predict_proba(features), atol=5e-3
    )


def test_reversers_and_periods():
    flips = scored("(1 (1 (2 isn't) (3 good)) (2 .))")
    stays = scored("(3 (2 Never) (3 (3 good) (2 .)))")
    assert [probes.reversals(item, SIGNS) for item in (flips, stays)] == [[True], [False]]
    assert probes.periods_joining_words([flips.tree, stays.tree]) == (1, 2)
    missed = scored("(1 (2 not) (4 good))", "(3 (2 not) (4 good))")
    assert probes.negation([flips, stays, missed], SIGNS, 1) == (2, 3)
    assert probes.negation([flips, stays, missed], SIGNS, -1) == (0, 0)


def test_x_but_y():
    pattern = "({} (2 (2 ({} slow) (2 ,)) (2 but)) ({} fun))".format
    cases = [
        scored(pattern(3, 1, 3), pattern(4, 0, 4)),
        scored(pattern(3, 1, 3), pattern(1, 1, 3)),
        scored(pattern(3, 2, 3), pattern(3, 1, 3)),
        scored(pattern(3, 4, 3)),
    ]
    assert probes.contrast(cases, SIGNS) == (1, 3)


def test_phrases_by_length():
    items = [scored("(4 (2 a) (4 Gem))"), scored("(0 (4 gem) (-1 not))")]
    assert label_counts([item.tree for item in items], 5, 2).tolist()[1:] == [
        [0, 0, 1, 0, 2],
        [1, 0, 0, 0, 1],
    ]
    strongest = strongest_ngrams(items[:1] * 2, 4, longest=3, count=2)
    assert strongest == {1: [("gem", 1), ("a", 0)], 2: [("a gem", 1)]}


def test_bracket_f1_leaves_out_the_whole_sentence():
    left, right, balanced = (shaped_trees([list("abcd")], s) for s in ("left", "right", "balanced"))
    assert [bracket_f1(other, left) for other in (left, balanced, right)] == [1, 0.5, 0]


def test_the_study_samples_three_reversals_in_ten():
    pool = [scored(f"({1 + 2 * (i % 2)} (2 not) (3 (2 and) (3 w{i})))") for i in range(40)]
    items = sample_items(pool, SIGNS, 10, seed=1)
    flips = [any(probes.reversals(s, SIGNS)) for name, s in items if name == "reverser"]
    assert (len(items), len(flips), sum(flips)) == (30, 10, 3)
    assert [s.tree for _, s in items] == [s.tree for _, s in sample_items(pool, SIGNS, 10, seed=1)]


def test_a_rater_compares_the_phrase_that_is_negated_and_not_its_auxiliary():
    item = Item("reverser", scored("(1 (2 (2 is) (2 not)) (3 good))"))
    assert item.marks(SIGNS) == (1, (2, 4))


def test_agreement():
    # With equal margins, Fleiss's kappa is Cohen's.
    first, second = [1, 1, 1, 0, 0, 0, 0, 0], [1, 1, 0, 1, 0, 0, 0, 0]
    expected = (2 / 8, 6 / 8, cohen_kappa_score(first, second))
    assert agreement(list(zip(first, second, strict=True))) == pytest.approx(expected)
    assert agreement([(True, True)]).kappa is None


def test_noembed_replaces_only_the_leaves():
    trees = random_forest([7, 9, 1])
    network = built(RecursiveAutoencoder(AutoencoderCell(4), OffsetTable()), trees).float()
    batch = network.collate(trees)
    greedy, vectors = network.encode(batch)
    vectors = torch.cat([network.leaves.fixed[batch.words], vectors[batch.num_leaves :]])
    noembed = cuts.cut_features(network, batch)["noembed"]
    for row, size in enumerate(cuts.SIZES):
        for tree in range(3):
            kept = (greedy.tree_of == tree) & (greedy.levels <= size)
            torch.testing.assert_close(noembed[row, tree], vectors[kept].mean(0))
