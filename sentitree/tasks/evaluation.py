"""The scores of one corpus in one validation or test."""

from collections.abc import Callable, Iterable
from functools import cached_property
from statistics import mean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from sentitree.analysis.counts import NodeCounts, Tally
from sentitree.trees import NO_LABEL, TreeBatch

TEMPERATURES = [2 ** (step / 16) for step in range(-24, 25)]


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Summed over the labelled nodes. A softmax over few columns is slow, hence the turn."""
    precision = torch.promote_types(logits.dtype, torch.float32)
    log_probabilities = logits.T.log_softmax(0, dtype=precision).T
    return functional.nll_loss(log_probabilities, labels, ignore_index=NO_LABEL, reduction="sum")


class Evaluation:
    """No module, so that DDP neither overwrites nor saves its counts.

    Args:
        predicted: The model's labels.
        gold: The corpus's, which may be coarser.
        summed: Adds values up over all devices.
    """

    def __init__(
        self,
        predicted: tuple[str, ...],
        gold: tuple[str, ...],
        device: torch.device,
        summed: Callable[[Iterable[float]], list[float]],
    ) -> None:
        self._counts, self._summed = NodeCounts(predicted, gold).to(device), summed
        self._loss_and_trees = torch.zeros(2, device=device)
        self._temperatures = torch.tensor(TEMPERATURES, device=device)[:, None, None]
        self._root_losses = torch.zeros(len(TEMPERATURES), len(gold), device=device)

    def update(self, batch: TreeBatch, logits: Tensor) -> None:
        if not batch.weight:
            return
        self._counts.update(batch, logits)
        if (folding := self._counts.folding) is None:
            self._loss_and_trees[0] += cross_entropy(logits, batch.labels)
            self._loss_and_trees[1] += batch.num_trees
            folding = torch.eye(logits.shape[1], device=logits.device)
        gold = batch.labels[batch.roots]
        tempered = (logits[batch.roots].T.float() / self._temperatures).softmax(1)
        of_gold = (tempered * folding[:, gold]).sum(1).clamp(min=1e-9)  # [temperatures, trees]
        losses = -of_gold.log() * (gold != NO_LABEL)
        self._root_losses.index_add_(1, gold.clamp(min=0), losses.to(self._root_losses.dtype))

    @cached_property
    def tally(self) -> Tally:
        return self._counts.compute()

    def metrics(self, in_detail: bool) -> dict[str, float]:
        loss, trees = self._summed(self._loss_and_trees.tolist())
        metrics = self.tally.accuracies() | ({"loss": loss / trees} if trees else {})
        return metrics | self.tally.details() if in_detail else metrics

    def score(self, is_balanced: bool) -> float | None:
        """Root accuracy alone is noisy on a small split, so the nodes get an equal vote. Where the
        classes are drawn evenly, they also count evenly."""
        votes = {k: v for k, v in self.tally.accuracies().items() if k in ("root_acc", "node_acc")}
        if is_balanced and "root_acc" in votes:
            votes["root_acc"] = self.tally.mean_recall()
        return mean(votes.values()) if votes else None

    def likelihood(self, rates: NDArray[np.float64], handicap: float) -> float | None:
        """The geometric mean of the probability of the roots' labels, with each class counted at
        its rate. It tells two models apart on far fewer rows than accuracy does. `handicap` is
        added to the summed loss."""
        weight = self.tally.sentences.sum((0, 2)).numpy() @ rates
        loss = self._losses_by_class()[TEMPERATURES.index(1)] @ rates + handicap
        return float(np.exp(-loss / weight)) if weight else None

    def root_losses(self) -> NDArray[np.float64]:
        """`[temperatures]`, the roots' mean loss if the logits were divided by each."""
        return np.asarray(self._losses_by_class().sum(1) / max(1, int(self.tally.sentences.sum())))

    def _losses_by_class(self) -> NDArray[np.float64]:
        return np.reshape(
            self._summed(self._root_losses.flatten().tolist()), self._root_losses.shape
        )
