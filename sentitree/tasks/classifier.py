"""Supervised training on given trees."""

from dataclasses import dataclass, replace
from typing import ClassVar

import torch
from torch import Tensor

from sentitree.data.prepared import Learner
from sentitree.labels import polarities
from sentitree.models import Cell, Leaves, TreeNetwork, WordTable
from sentitree.tasks.adapting import Adapting
from sentitree.tasks.sentiment import one_hot
from sentitree.trees import NO_LABEL, TreeBatch
from sentitree.trees.batch import NUM_TARGETS
from sentitree.trees.tree import POLARITY_LABELS

_FAR = 50.0  # a logit this far below the others counts for nothing


def node_losses(
    network: TreeNetwork,
    states: Tensor,
    targets: Tensor,
    root_weight: float,
    signs: tuple[int, ...] = (),
    teacher_weight: float = 1.0,
) -> Tensor:
    """`[nodes, 5]`: the loss, whether the node is right, whether it has a label, whether it is a
    root that is right, and whether it is a root with a label.

    `signs` are the polarities of the classes, where some labels give only a polarity."""
    logits = network.logits(network.cell.vector(states))
    label, _, _, is_root = targets[:, :NUM_TARGETS].chunk(NUM_TARGETS, 1)
    shifted = logits - logits.detach().amax(1, keepdim=True)
    allowed = one_hot(label, logits)
    if signs:
        for sign, coarse in POLARITY_LABELS.items():
            of_polarity = [(label == coarse) * float(s == sign) for s in signs]
            allowed = allowed + torch.cat(of_polarity, 1)
        masked = shifted + (allowed - 1) * _FAR
        margin = masked.detach().amax(1, keepdim=True)
        score = margin + (masked - margin).exp().sum(1, keepdim=True).log()
    else:
        score = margin = (shifted * allowed).sum(1, keepdim=True)
    is_known = 1 - (label == NO_LABEL).to(targets.dtype)
    is_right = is_known * (margin >= 0)
    total = shifted.exp().sum(1, keepdim=True).log()
    loss = is_known * (total - score)
    if targets.shape[1] > NUM_TARGETS:
        against_teacher = targets[:, NUM_TARGETS:] * (total - shifted)
        loss = loss + teacher_weight * against_teacher.sum(1, keepdim=True)
    loss = loss * (1 + (root_weight - 1) * is_root)
    return torch.cat([loss, is_right, is_known, is_right * is_root, is_known * is_root], 1)


@dataclass(eq=False, repr=False)
class TreeClassifier(Adapting):
    """Cross-entropy, summed over the labelled nodes of a tree and averaged over trees.

    This is the objective of Socher et al. (2013), *Recursive Deep Models for Semantic
    Compositionality Over a Sentiment Treebank*.

    Args:
        cell: The composition function.
        leaves: The source of word vectors; a plain table by default.
        dropout: On the node vectors, before the classifier.
        root_weight: How many nodes a root counts for in the loss.
        teacher: A saved model, whose probabilities are soft targets on every training node. Of
            several, the mean is taken.
        teacher_weight: How much those count, beside the labels.
        calibrate: Whether each validation fits the temperature of the probabilities.

    Examples:
        >>> from sentitree.data import Synthetic
        >>> from sentitree.experiments import fit
        >>> from sentitree.models import RN3Cell
        >>> from sentitree.tasks import TreeClassifier
        >>> task = TreeClassifier(RN3Cell(16), rates={"leaves": 0.3})
        >>> result = fit(task, Synthetic(size=500), max_epochs=4)
        >>> result.metrics["test/node_acc"] > 0.8
        True
    """

    cell: Cell
    leaves: Leaves | None = None
    dropout: float = 0.0
    root_weight: float = 1.0
    teacher: str | list[str] | None = None
    teacher_weight: float = 1.0
    calibrate: bool = False

    takes_mixtures: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.root_weight, self.teacher_weight) < 0:
            raise ValueError("root_weight and teacher_weight must not be negative")
        self._totals: list[Tensor] = []
        self._signs: tuple[int, ...] = ()

    def make_network(self) -> TreeNetwork:
        return TreeNetwork(self.cell, self.leaves or WordTable(), self.dropout)

    def learner(self, device: torch.device) -> Learner:
        teachers = [self.teacher] if isinstance(self.teacher, str) else self.teacher or []
        return replace(super().learner(device), teachers=() if self.is_corrected else (*teachers,))

    def on_fit_start(self) -> None:
        super().on_fit_start()
        trees = self.data.training.dataset.trees if self.has_corpus and self.data.training else []
        has_coarse_labels = any(tree.labels.min() < NO_LABEL for tree in trees)
        self._signs = (has_coarse_labels and polarities(self.network.labels)) or ()

    def idle_options(self) -> dict[str, str]:
        taught = {
            "data.unlabelled": "only an autoencoder or a --model.teacher's student learns from it",
            "model.teacher_weight": "there is no teacher",
        }
        if self.is_corrected:  # unlabelled texts show which answers are to stay
            del taught["data.unlabelled"]
        return super().idle_options() | ({} if self.teacher else taught)

    def loss(self, batch: TreeBatch) -> Tensor:
        network = self.network
        words = network.leaves(batch)
        settings = self.root_weight, self._signs, self.teacher_weight
        loss, totals = network.engine.loss(network, words, batch, node_losses, *settings)
        if batch.weight:
            self._totals.append(totals)
        return loss

    def training_metrics(self) -> dict[str, float]:
        local = torch.stack(self._totals).sum(0).tolist() if self._totals else [0] * 5
        self._totals.clear()
        _, node_hits, nodes, root_hits, roots = self.summed(local)
        metrics = {"root_acc": root_hits / roots} if roots else {}
        return metrics | ({"node_acc": node_hits / nodes} if nodes > roots else {})
