"""Teaching a model a few texts, with the least change to its answers on all others.

Only word vectors move, and each by less the more that other texts depend on it. That is a natural
gradient, with one value of the Fisher information for each row.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from sentitree.analysis.scored import batches_of, score_trees
from sentitree.inference.prediction import polarity_matrix
from sentitree.labels import polarities
from sentitree.models import TreeNetwork, WordTable
from sentitree.trees import NO_LABEL, Tree
from sentitree.trees.tree import POLARITY_LABELS

_MARGIN = 0.2  # of log odds over all other classes, which rounding the weights does not undo
_STRIDE = 0.3  # the log odds that a step aims to gain for each text
_MOST_STEPS = 200
_LONGEST_MOVE = 0.1  # of a row in one step, as a share of the longest row that moves
_FLOOR = 0.0005  # a word that the other texts lack may still come, in about this share of texts


def correct(network: TreeNetwork, corrections: Sequence[Tree], others: Sequence[Tree]) -> int:
    """Changes the network until it has the `corrections` right. Returns how many of the `others`
    then have another polarity or, where the labels are not about sentiment, another label."""
    before = _verdicts(network.eval(), others)
    if network.combination == "mean":  # a text's answer then comes from its sentences
        corrections = [
            part.with_root_label(text.label) if text.parts else text
            for text in corrections
            for part in text.sentences
        ]
    with _tuning_leaves(network) as weights:
        costs = _information(network, weights, others)
        most_right, best = -1, []
        for _ in range(_MOST_STEPS):
            odds = _log_odds(network, corrections)
            if not (is_short := odds < _MARGIN).any():
                break
            if (right := int((~is_short).sum())) > most_right:
                most_right, best = right, [weight.detach().clone() for weight in weights]
            gradients = torch.autograd.grad(odds[is_short].sum(), weights, allow_unused=True)
            wanted = (1.1 * _MARGIN - odds.detach()[is_short]).clamp(max=_STRIDE).sum()
            _step(weights, gradients, costs, float(wanted))
        else:  # some cannot be learned, as when they contradict each other
            for weight, values in zip(weights, best, strict=True):
                weight.data = values
    return int((_verdicts(network, others) != before).sum())


@contextmanager
def _tuning_leaves(network: TreeNetwork) -> Iterator[list[nn.Parameter]]:
    """Their matrices, even those that training left as they were."""
    weights = [w for w in network.leaves.parameters() if w.ndim == 2 and w.is_floating_point()]
    were_tuned = [weight.requires_grad for weight in weights]
    tables = [module for module in network.leaves.modules() if isinstance(module, WordTable)]
    for table in tables:
        table.sparse = True
    for weight in weights:
        weight.requires_grad_()
    yield weights
    for table in tables:
        table.sparse = False
    for weight, was_tuned in zip(weights, were_tuned, strict=True):
        weight.requires_grad_(was_tuned)


def _rows(gradient: Tensor) -> tuple[Tensor, Tensor]:
    """The rows that a gradient has, and their values."""
    if not gradient.is_sparse:
        return torch.arange(len(gradient)), gradient
    gradient = gradient.coalesce()
    return gradient.indices()[0], gradient.values()


def _information(
    network: TreeNetwork, weights: list[nn.Parameter], trees: Sequence[Tree]
) -> list[Tensor]:
    """For each matrix `[rows]`, how much the answers depend on each row. With labels drawn from
    the model itself, the texts' gradients add up in their squares."""
    totals, draw = [torch.zeros(len(weight)) for weight in weights], torch.Generator()
    for batch, _, of_nodes in map(network, batches_of(network, trees)):
        logits = of_nodes[batch.roots]
        drawn = torch.multinomial(logits.softmax(1), 1, generator=draw)
        likelihood = logits.log_softmax(1).gather(1, drawn).sum()
        gradients = torch.autograd.grad(likelihood, weights, allow_unused=True)
        for total, gradient in zip(totals, gradients, strict=True):
            if gradient is not None:
                rows, values = _rows(gradient)
                total.index_add_(0, rows, values.square().sum(1))
    words = sum(len(tree.words) for tree in trees)
    of_one_use = sum(float(total.sum()) for total in totals) / words
    return [total + _FLOOR * len(trees) * of_one_use for total in totals]


def _log_odds(network: TreeNetwork, trees: Sequence[Tree]) -> Tensor:
    """`[labelled nodes]`, of each one's label, which may stand for all classes of a polarity."""
    scores = [*map(network, batches_of(network, trees))]
    gold, logits = (
        torch.cat([s.batch.labels for s in scores]),
        torch.cat([s.logits for s in scores]),
    )
    gold, logits = gold[gold != NO_LABEL, None], logits[gold != NO_LABEL]
    is_right = gold == torch.arange(len(network.labels))
    if signs := polarities(network.labels):
        is_right |= gold == torch.tensor([POLARITY_LABELS.get(sign, NO_LABEL) for sign in signs])
    right, wrong = (logits.masked_fill(mask, -torch.inf) for mask in (~is_right, is_right))
    return right.logsumexp(1) - wrong.logsumexp(1)


@torch.no_grad()
def _step(
    weights: list[nn.Parameter],
    gradients: Sequence[Tensor | None],
    costs: list[Tensor],
    wanted: float,
) -> None:
    """As far as would gain `wanted`, if the network were linear."""
    moves, gain, most = [], 1e-12, math.inf
    for weight, gradient, cost in zip(weights, gradients, costs, strict=True):
        if gradient is not None:
            rows, values = _rows(gradient)
            moves.append((weight, rows, direction := values / cost[rows, None]))
            gain += float((direction * values).sum())
            if longest := float(direction.norm(dim=1).max()) if len(rows) else 0:
                most = min(most, _LONGEST_MOVE * float(weight[rows].norm(dim=1).max()) / longest)
    for weight, rows, direction in moves:
        weight.index_add_(0, rows, direction, alpha=min(wanted / gain, most))


def _verdicts(network: TreeNetwork, trees: Sequence[Tree]) -> np.ndarray:
    roots = np.array([p[-1] for _, p in score_trees(network, batches_of(network, trees))])
    matrix = polarity_matrix(network.labels)
    return np.argmax(roots if matrix is None else roots @ matrix, 1)
