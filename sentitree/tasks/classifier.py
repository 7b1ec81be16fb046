"""Supervised training on given trees."""

from typing import Any

import torch
from torch import Tensor

from sentitree.models import Cell, Leaves, TreeNetwork, WordTable
from sentitree.models.fused import softmax_loss
from sentitree.tasks.sentiment import SentimentTask
from sentitree.trees import NO_LABEL, TreeBatch

_STEPS_PER_COUNT = 64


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
        self.root_weight = root_weight
        self._uncounted: list[tuple[TreeBatch, Tensor]] = []
        self._hits: list[Tensor] = []

    def idle_options(self) -> dict[str, str]:
        return super().idle_options() | {"data.unlabelled": "only an autoencoder learns from it"}

    def loss(self, batch: TreeBatch) -> Tensor:
        network = self.network
        vectors, head = network.dropout(network.node_vectors(batch)), network.classifier
        loss, margins = softmax_loss(vectors, head.weight, head.bias, batch, self.root_weight)
        if batch.weight:
            self._uncounted.append((batch, margins))
        if len(self._uncounted) == _STEPS_PER_COUNT:
            self._count()
        return loss

    def _count(self) -> None:
        """Many steps at once, since for a small batch the counting would rival the model."""
        labelled = torch.cat([batch.labels for batch, _ in self._uncounted]) != NO_LABEL
        right = torch.cat([margins for _, margins in self._uncounted]) == 0
        roots, first = [], 0
        for batch, margins in self._uncounted:
            roots.append(batch.roots + first)
            first += len(margins)
        outcomes = torch.stack([right & labelled, labelled])
        self._hits.append(torch.cat([outcomes[:, torch.cat(roots)].sum(1), outcomes.sum(1)]))
        self._uncounted.clear()

    def training_metrics(self) -> dict[str, float]:
        if self._uncounted:
            self._count()
        local = torch.stack(self._hits).sum(0).tolist() if self._hits else [0] * 4
        self._hits.clear()
        root_hits, roots, node_hits, nodes = self.summed(local)
        metrics = {"root_acc": root_hits / roots} if roots else {}
        return metrics | ({"node_acc": node_hits / nodes} if nodes > roots else {})
