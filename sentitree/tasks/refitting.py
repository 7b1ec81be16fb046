"""A new classifier on a starting model's frozen vectors, unless its own does better."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sentitree.analysis.scored import batches_of, node_vectors
from sentitree.analysis.softmax import fit_targets
from sentitree.data.dataset import WeightedDataset
from sentitree.labels import correspondence, polarities
from sentitree.models import TreeNetwork
from sentitree.trees import Tree

_FOLDS = 5
_MOST_TEXTS, _MOST_WORDS = 4000, 200_000  # a linear model gains little from more
# Of the change to the weights, against the summed loss. A classifier that is new has to move far.
_PENALTIES = {True: (1.5, 4.0), False: (0.01, 0.1, 1.0)}
_IMAGINED_ROWS = 3  # with the starting model's answers, so that no class becomes impossible
_KNOWS_THE_TASK = 0.75  # of the rows that are not neutral, on the right side
_TEXTS_TO_COPY, _COPYING_PENALTY = 500, 1e-6


class Refit(NamedTuple):
    """Attributes:
    is_changed: False if the starting classifier won.
    knew_the_task: Whether that one mostly had the polarity right.
    labels: How many it was fitted to.
    """

    is_changed: bool
    knew_the_task: bool
    labels: int


@torch.no_grad()
def refit(
    network: TreeNetwork, start: TreeNetwork, dataset: WeightedDataset, is_inherited: bool
) -> Refit:
    """Leaves the network with the classifier that cross-validation prefers. `is_inherited` says
    that its present one came from `start`."""
    network.eval()
    trees, rates = _sample(dataset)
    classifier, vectors = network.classifier, torch.from_numpy(node_vectors(network, trees))
    if not is_inherited:
        classifier.weight.zero_()
        classifier.bias.zero_()
    elif len(network.labels) < len(start.labels):
        _copy_summed(network, start, trees[:_TEXTS_TO_COPY], vectors)

    labels = torch.from_numpy(np.concatenate([tree.labels for tree in trees])).long()
    sizes, known = torch.tensor([len(tree.nodes) for tree in trees]), labels >= 0
    # Each class is spread over the folds, and a text's phrases stay together.
    rank = torch.tensor([tree.label for tree in trees]).argsort(stable=True).argsort()
    folds, weights = (x.repeat_interleave(sizes)[known] for x in (rank % _FOLDS, rates))
    vectors, labels = vectors[known], labels[known]
    if len(folds.unique()) < _FOLDS:
        return Refit(is_changed=False, knew_the_task=False, labels=len(labels))
    targets = functional.one_hot(labels, len(network.labels)) * (weights / weights.mean())[:, None]
    logits = classifier(vectors)
    knew = is_inherited and _right_side(logits, labels, network.labels) >= _KNOWS_THE_TASK

    def change(rows: Tensor, penalty: float) -> tuple[Tensor, Tensor]:
        imagined = _IMAGINED_ROWS / len(labels) * logits[rows].softmax(1)
        l2 = penalty / len(labels)
        return fit_targets(vectors[rows], targets[rows] + imagined, l2, logits[rows])

    def held_out_loss(penalty: float | None) -> float:
        tried = logits.clone()
        for fold in range(_FOLDS) if penalty else ():
            weight, bias = change(folds != fold, penalty or 0)
            tried[folds == fold] += vectors[folds == fold] @ weight + bias
        return float(functional.cross_entropy(tried, targets))

    if penalty := min((None, *_PENALTIES[knew]), key=held_out_loss):
        _add(network, *change(folds >= 0, penalty))
    return Refit(penalty is not None, knew, len(labels))


def _sample(dataset: WeightedDataset) -> tuple[list[Tree], Tensor]:
    """Texts that have a label, each with how often it is drawn."""
    order = np.random.default_rng(0).permutation(len(dataset.trees))
    labelled = [i for i in order if dataset.rates[i] and dataset.trees[i].labels.max() >= 0]
    words = np.cumsum([len(dataset.trees[i].words) for i in labelled[:_MOST_TEXTS]])
    chosen = labelled[: max(1, int((words <= _MOST_WORDS).sum()))] or [order[0]]
    return [dataset.trees[i] for i in chosen], torch.from_numpy(dataset.rates[chosen]).float()


def _copy_summed(
    network: TreeNetwork, start: TreeNetwork, trees: list[Tree], vectors: Tensor
) -> None:
    """In fewer classes, the starting model's answer is a sum of probabilities. The mean of their
    weights is far from that, so it is fitted, on every phrase. `vectors` begin with the trees'."""
    folding = torch.tensor(correspondence(start.labels, network.labels)).float()
    scores = map(start, batches_of(start, trees))
    logits = np.concatenate([s.batch.tree_by_tree(s.logits) for s in scores])
    summed = torch.from_numpy(logits).softmax(1) @ folding
    vectors = vectors[: len(summed)]
    _add(network, *fit_targets(vectors, summed, _COPYING_PENALTY, network.classifier(vectors)))


def _right_side(logits: Tensor, labels: Tensor, names: tuple[str, ...]) -> float:
    """Where the labels are not about sentiment, this is the accuracy."""
    if (signs := polarities(names)) is None:
        return float((logits.argmax(1) == labels).float().mean())
    sign = torch.tensor(signs).float()
    agreement = (logits.softmax(1) @ sign) * sign[labels]
    return float((agreement > 0).sum() / (agreement != 0).sum().clamp(min=1))


def _add(network: TreeNetwork, weight: Tensor, bias: Tensor) -> None:
    network.classifier.weight.add_(weight.T)
    network.classifier.bias.add_(bias)
