"""Batched greedy trees and the hand-derived loss, against one sentence at a time."""

import pytest
import torch
from forests import assert_same_gradients, built, forests, random_forest
from hypothesis import given
from torch.nn.functional import cross_entropy, normalize, one_hot

from sentitree.models import AutoencoderCell, BigramTable, OffsetTable, TreeNetwork, VecAvgCell
from sentitree.tasks import Autoencoder
from sentitree.tasks.lbfgs import iterate
from sentitree.trees import parse_trees

DIM = 4


def merge(cell, left, right):
    pair = torch.cat([left, right])
    parent = (pair @ cell.matrix + cell.bias).tanh()
    if cell.variant == "program":
        parent = normalize(parent, dim=0)
    decoded = parent @ cell.decoder + cell.decoder_bias
    if cell.variant == "program":
        decoded = normalize(decoded.tanh().view(2, -1)).flatten()
    return parent, (decoded - pair).square().sum() / 2


def greedy(network, words):
    """Each node as its span, level, vector and reconstruction error."""
    ids = network.vocabulary.encode([words])
    vectors = network.leaves.fixed[ids] + network.leaves.table[ids]
    open_nodes = [((i, i + 1), 1, vector, 0) for i, vector in enumerate(vectors)]
    nodes = list(open_nodes)
    while len(open_nodes) > 1:
        tried = [merge(network.cell, a[2], b[2]) for a, b in zip(open_nodes, open_nodes[1:])]  # noqa: B905, RUF007
        best = min(range(len(tried)), key=lambda i: tried[i][1].item())
        left, right = open_nodes[best : best + 2]
        nodes.append(((left[0][0], right[0][1]), max(left[1], right[1]) + 1, *tried[best]))
        open_nodes[best : best + 2] = nodes[-1:]
    return nodes


def without_ties(trees):
    """Repeated words would give equal errors, between which rounding decides."""
    return [
        type(t)([f"w{i}" for i in range(n, n + len(t.words))], t.nodes) for n, t in enumerate(trees)
    ]


@pytest.mark.parametrize("variant", ["program", "paper"])
@pytest.mark.parametrize("max_level", [None, 1, 2])
@given(trees=forests.map(without_ties))
def test_trees_loss_and_gradients_equal_the_plain_version(variant, max_level, trees):
    task = Autoencoder(AutoencoderCell(DIM, variant), OffsetTable(), max_level, alpha=0.3, beta=0.5)
    network = built(task.network, trees)
    task.scale_loss(trees)
    batch = network.collate(trees)

    reconstruction = label_error = 0 * sum(p.sum() for p in network.parameters())
    for tree, ours in zip(trees, network.encode(batch)[0].trees(), strict=True):
        nodes = greedy(network, tree.words)
        assert ours.spans.tolist() == [list(span) for span, *_ in nodes]
        assert ours.label == tree.label
        for _, level, vector, error in nodes:
            if level <= (max_level or level):
                reconstruction = reconstruction + error
                if tree.label >= 0:
                    logits, gold = network.classifier(vector), torch.tensor(tree.label)
                    squared = (logits.softmax(0) - one_hot(gold, 5)).square().sum() / 4
                    miss = squared if variant == "program" else cross_entropy(logits, gold)
                    label_error = label_error + miss * (1 if level == 1 else 0.5)
    labelled = [len(tree.nodes) if variant == "paper" else 1 for tree in trees if tree.label >= 0]
    inner = sum(len(tree.words) - 1 for tree in trees)
    expected = 0.3 * reconstruction / max(1, inner) + 0.7 * label_error / max(1, sum(labelled))
    assert_same_gradients(network, task.loss(batch), expected)


@pytest.mark.parametrize(("use_root", "level"), [(False, None), (True, None), (False, 2)])
def test_a_sentence_is_classified_from_the_mean_of_its_nodes(use_root, level):
    trees = without_ties(random_forest([1, 5, 3]))
    network = built(
        Autoencoder(AutoencoderCell(DIM), use_root=use_root, feature_level=level).network, trees
    )
    batch, _, logits = network(network.collate(trees))
    for tree, root in zip(trees, batch.roots, strict=True):
        vectors = torch.stack(
            [node[2] for node in greedy(network, tree.words) if node[1] <= (level or 9)]
        )
        features = torch.cat([vectors.mean(0), vectors[-1]]) if use_root else vectors.mean(0)
        expected = features @ network.sentence_weight + network.sentence_bias
        torch.testing.assert_close(logits[root], expected)


def test_a_diverged_model_still_builds_trees():
    trees = random_forest([4, 7])
    network = built(Autoencoder(AutoencoderCell(DIM)).network, trees)
    network.cell.matrix.data.fill_(torch.nan)
    built_trees = network.encode(network.collate(trees))[0].trees()
    assert [tree.spans[-1].tolist() for tree in built_trees] == [[0, 4], [0, 7]]


def test_a_bigram_does_not_reach_across_sentences():
    trees = parse_trees(["(1 (1 not) (1 good))", "(1 not)", "(1 good)"])
    network = built(TreeNetwork(VecAvgCell(DIM), BigramTable()), trees)
    together = network.leaf_states(network.collate(trees))
    torch.testing.assert_close(together[3], network.leaf_states(network.collate(trees[2:]))[0])
    assert not torch.allclose(together[1], together[3])


def test_lbfgs_steps_over_a_jump_that_stops_its_line_search():
    def ends_at(run):
        x = torch.zeros(1, requires_grad=True, dtype=torch.float64)

        def objective():
            loss = ((x - 3).square() / 2 + 9.0 * (x > 0.5)).sum()
            (x.grad,) = torch.autograd.grad(loss, x)
            return loss.detach()

        run(torch.optim.LBFGS([x], 1, 12, 900, line_search_fn="strong_wolfe"), objective)
        return x.item()

    assert ends_at(torch.optim.LBFGS.step) <= 0.5
    assert ends_at(lambda *given: iterate(*given, lambda *_: None)) == pytest.approx(3)
