"""One table of counts, from which every accuracy, curve and confusion matrix follows."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from scipy.stats import binomtest
from torch import Tensor
from torchmetrics import Metric

from sentitree.labels import correspondence, polarities
from sentitree.trees import TreeBatch

LONGEST = 100  # longer phrases are counted with this length


class Tally(NamedTuple):
    """Counts of labelled nodes.

    Attributes:
        phrases: `[length, gold, predicted]`, for all nodes.
        sentences: The same for the roots.
        binary: `[2, 2]`, roots that are not neutral, with each polarity's probabilities summed.
    """

    labels: tuple[str, ...]
    phrases: Tensor
    sentences: Tensor
    binary: Tensor

    def accuracies(self) -> dict[str, float]:
        tables = {"root_acc": self.sentences.sum(0), "node_acc": self.phrases.sum(0)}
        if self.phrases.sum() == self.sentences.sum():
            del tables["node_acc"]  # it would only repeat the roots
        tables["binary_root_acc"] = self.binary
        return {
            name: int(table.trace()) / int(table.sum())
            for name, table in tables.items()
            if table.any()
        }

    def mean_recall(self) -> float:
        """Of the roots, over the classes that occur."""
        confusion = self.sentences.sum(0)
        return float(precision_recall_f1(confusion)[confusion.any(1), 1].mean())

    def details(self) -> dict[str, float]:
        """What it takes to judge the roots' accuracy. Classes go by their index."""
        confusion = self.sentences.sum(0)
        if not (rows := int(confusion.sum())):
            return {}
        _, recall, f1 = precision_recall_f1(confusion).T
        gold = confusion.sum(1)
        low, high = binomtest(int(confusion.trace()), rows).proportion_ci(0.95, "wilson")
        return {
            "rows": rows,
            "root_acc_low": low,
            "root_acc_high": high,
            "majority_acc": int(gold.max()) / rows,
            "macro_f1": float(f1[gold + confusion.sum(0) > 0].mean()),
            **{f"recall/{index}": float(recall[index]) for index in gold.nonzero()[:, 0].tolist()},
        }


def accuracy_by_length(counts: Tensor, cumulative: bool = False) -> dict[int, float]:
    """From `[length, gold, predicted]`, for the lengths that occur."""
    correct, total = counts.diagonal(0, 1, 2).sum(1), counts.sum((1, 2))
    lengths = total.nonzero()[:, 0].tolist()
    if cumulative:
        correct, total = correct.cumsum(0), total.cumsum(0)
    return {length: int(correct[length]) / int(total[length]) for length in lengths}


def precision_recall_f1(confusion: Tensor) -> Tensor:
    """`[gold, predicted]` to `[classes, 3]`. A share of nothing is zero."""
    hits, guessed, actual = confusion.diagonal().double(), confusion.sum(0), confusion.sum(1)
    shares = [hits / guessed, hits / actual, 2 * hits / (guessed + actual)]
    return torch.stack(shares, 1).nan_to_num(0)


class NodeCounts(Metric):
    """Fills a `Tally`. The state is summed, so any split of the data gives the same result.

    Args:
        predicted: The model's labels.
        gold: The data's labels, which may be coarser.
    """

    full_state_update = False
    nodes: Tensor
    binary: Tensor
    folding: Tensor | None
    polarities: Tensor | None
    gold_polarities: Tensor

    def __init__(self, predicted: Sequence[str], gold: Sequence[str]) -> None:
        super().__init__()
        self.labels = tuple(gold)
        # `[is root, length, gold + 1, predicted]`: unlabelled nodes fall into a row of their own.
        shape = (2, LONGEST + 1, len(gold) + 1, len(gold))
        self.add_state("nodes", torch.zeros(shape, dtype=torch.long), "sum")
        self.add_state("binary", torch.zeros(3, 2, dtype=torch.long), "sum")
        same = tuple(predicted) == self.labels
        folding = None if same else torch.tensor(correspondence(predicted, gold)).float()
        self.register_buffer("folding", folding, persistent=False)
        signs, gold_signs = polarities(predicted), polarities(gold)
        by_polarity = torch.tensor([[sign < 0, sign > 0] for sign in signs or ()]).float()
        self.register_buffer(
            "polarities", by_polarity if signs and gold_signs else None, persistent=False
        )
        rows = [{-1: 0, 1: 1, 0: 2}[sign] for sign in (*(gold_signs or ()), 0)]
        self.register_buffer("gold_polarities", torch.tensor(rows), persistent=False)

    def update(self, batch: TreeBatch, logits: Tensor) -> None:
        if not batch.weight:
            return
        probabilities = logits.T.softmax(0, dtype=torch.float32)
        with torch.autocast(logits.device.type, enabled=False):
            folded = probabilities if self.folding is None else self.folding.T @ probabilities
            if self.polarities is not None:
                polarity = (self.polarities.T @ probabilities[:, batch.roots]).argmax(0)
                _count(self.binary, self.gold_polarities[batch.labels[batch.roots]] * 2 + polarity)
        _, rows, classes, _ = self.nodes.shape
        length = batch.lengths.clamp(max=LONGEST)
        length[batch.roots] += rows
        guess = folded.max(0).indices
        _count(self.nodes, (length * classes + batch.labels + 1) * len(self.labels) + guess)

    def compute(self) -> Tally:
        labelled = self.nodes[:, :, 1:].cpu().clone()
        return Tally(self.labels, labelled.sum(0), labelled[1], self.binary[:2].cpu().clone())


def _count(table: Tensor, cells: Tensor) -> None:
    table.view(-1).scatter_add_(0, cells, torch.ones_like(cells))
