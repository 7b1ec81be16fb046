"""Supervised training on given trees."""

from functools import partial
from typing import Any

import torch
from torch import Tensor

from sentitree.data import Corpus
from sentitree.data.dataset import WeightedDataset
from sentitree.data.teacher import Teacher
from sentitree.labels import correspondence, polarities, whole_scale
from sentitree.models import Cell, Leaves, TreeNetwork, WordTable
from sentitree.tasks.rehearsal import rehearsed
from sentitree.tasks.sentiment import SentimentTask, one_hot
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


class TreeClassifier(SentimentTask):
    """Cross-entropy, summed over the labelled nodes of a tree and averaged over trees.

    Args:
        cell: The composition function.
        leaves: The source of word vectors; a plain table by default.
        dropout: On the node vectors, before the classifier.
        root_weight: How many nodes a root counts for in the loss.
        teacher: A saved model whose probabilities are soft targets on every node of the training data.
        teacher_weight: How much those count, beside the labels.
        calibrate: Whether each validation fits the temperature of the probabilities.
    """

    takes_mixtures = True

    def __init__(
        self,
        cell: Cell,
        leaves: Leaves | None = None,
        dropout: float = 0.0,
        root_weight: float = 1.0,
        teacher: str | None = None,
        teacher_weight: float = 1.0,
        calibrate: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(TreeNetwork(cell, leaves or WordTable(), dropout), **kwargs)
        if min(root_weight, teacher_weight) < 0:
            raise ValueError("root_weight and teacher_weight must not be negative")
        self.root_weight, self.calibrate = root_weight, calibrate
        self.teacher, self.teacher_weight = teacher, teacher_weight
        self.hparams.update(root_weight=root_weight, calibrate=calibrate)
        self.hparams.update(teacher=teacher, teacher_weight=teacher_weight)
        self._totals: list[Tensor] = []
        self._signs: tuple[int, ...] = ()

    def labels_to_learn(self, corpus: Corpus) -> tuple[str, ...]:
        start = self._corrected(corpus)
        return super().labels_to_learn(corpus) if start is None else start.labels

    def annotated(
        self, corpus: Corpus, labels: tuple[str, ...], device: torch.device
    ) -> WeightedDataset:
        if (start := self._corrected(corpus)) is not None:
            corpus.splits = corpus.splits.by_name(labels)
        draws = corpus.draws_in(labels)
        has_coarse_labels = any(tree.labels.min() < NO_LABEL for tree in draws.trees)
        self._signs = (has_coarse_labels and polarities(labels)) or ()
        if self.teacher is not None:
            teacher = Teacher(self.teacher, device)
            self.sources["teacher"] = teacher.network
            return draws.with_soft_targets(
                partial(teacher.soft_targets, labels=labels), len(labels)
            )
        return draws if start is None else rehearsed(draws, start)

    def _corrected(self, corpus: Corpus) -> TreeNetwork | None:
        """The starting model, if the corpus corrects it in labels that it can express."""
        start, labels = self.sources.get("start"), corpus.splits.labels
        if not (corpus.are_corrections and isinstance(start, TreeNetwork)):
            return None
        fits = set(labels) <= set(start.labels) or correspondence(start.labels, whole_scale(labels))
        return start if fits else None

    def idle_options(self) -> dict[str, str]:
        taught = {
            "data.unlabelled": "only an autoencoder or a --model.teacher's student learns from it",
            "model.teacher_weight": "there is no teacher",
        }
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
