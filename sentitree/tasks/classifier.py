"""Supervised training on given trees."""

from typing import Any

import torch
from torch import Tensor

from sentitree.models import Cell, Leaves, TreeNetwork, WordTable
from sentitree.tasks.sentiment import SentimentTask, one_hot
from sentitree.trees import TreeBatch


def node_losses(network: TreeNetwork, states: Tensor, facts: Tensor, root_weight: float) -> Tensor:
    """`[nodes, 5]`: the loss, whether the node is right, whether it has a label, whether it is a
    root that is right, and whether it is a root with a label."""
    logits = network.classify(network.cell.vector(states))
    label, _, _, is_root = facts.chunk(4, 1)
    shifted = logits - logits.detach().amax(1, keepdim=True)
    margin = (shifted * one_hot(label, logits)).sum(1, keepdim=True)
    is_known = (label > -1).to(facts.dtype)
    is_right = is_known * (margin >= 0)
    cross_entropy = shifted.exp().sum(1, keepdim=True).log() - margin
    known_root = is_known * is_root
    loss = cross_entropy * (is_known + (root_weight - 1) * known_root)
    return torch.cat([loss, is_right, is_known, is_right * is_root, known_root], 1)


class TreeClassifier(SentimentTask):
    """Cross-entropy, summed over the labelled nodes of a tree and averaged over trees.

    Args:
        cell: The composition function.
        leaves: The source of word vectors; a plain table by default.
        dropout: On the node vectors, before the classifier.
        root_weight: How many nodes a root counts for in the loss.
    """

    def __init__(
        self,
        cell: Cell,
        leaves: Leaves | None = None,
        dropout: float = 0.0,
        root_weight: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(TreeNetwork(cell, leaves or WordTable(), dropout), **kwargs)
        if root_weight < 0:
            raise ValueError("root_weight must not be negative")
        self.root_weight = self.hparams["root_weight"] = root_weight
        self._totals: list[Tensor] = []

    def idle_options(self) -> dict[str, str]:
        return super().idle_options() | {"data.unlabelled": "only an autoencoder learns from it"}

    def loss(self, batch: TreeBatch) -> Tensor:
        network = self.network
        words = network.leaves(batch)
        loss, totals = network.engine.loss(network, words, batch, node_losses, self.root_weight)
        if batch.weight:
            self._totals.append(totals)
        return loss

    def training_metrics(self) -> dict[str, float]:
        local = torch.stack(self._totals).sum(0).tolist() if self._totals else [0] * 5
        self._totals.clear()
        _, node_hits, nodes, root_hits, roots = self.summed(local)
        metrics = {"root_acc": root_hits / roots} if roots else {}
        return metrics | ({"node_acc": node_hits / nodes} if nodes > roots else {})
