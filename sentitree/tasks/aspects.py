"""Training an aspect network on labelled spans."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain

import torch
from torch import Tensor
from torch.nn import functional

from sentitree.analysis.aspects import MEASURES, aspect_counts
from sentitree.analysis.scored import scored_trees
from sentitree.data import Corpus
from sentitree.data.prepared import Learner, Training
from sentitree.errors import SentitreeError
from sentitree.labels import ASPECT_CLASSES
from sentitree.models import AspectNetwork, Cell, Leaves, Network, WordTable
from sentitree.tasks.task import Task
from sentitree.trees import NO_LABEL, TreeBatch

_COUNTS = sorted({*chain(*MEASURES.values())})


@dataclass(eq=False, repr=False)
class AspectTagger(Task):
    """Cross-entropy on every node: it names no thing, or one that is liked, disliked or neither.

    The task is that of Pontiki et al. (2014), *SemEval-2014 Task 4: Aspect Based Sentiment
    Analysis*.

    Args:
        cell: The composition function, for both passes.
        leaves: The source of word vectors; a plain table by default.
        hidden: Width of the head.
        dropout: Before and within the head.
        aspect_weight: How many nodes one that names a thing counts for. More finds more things.

    Examples:
        >>> from pathlib import Path
        >>> from sentitree.data import Spans
        >>> from sentitree.experiments import fit
        >>> from sentitree.models import TreeLSTMCell
        >>> from sentitree.tasks import AspectTagger
        >>> rows = [f"The soup number {n} was cold,soup,negative" for n in range(40)]
        >>> _ = Path("spans.csv").write_text("\\n".join(["text,term,label", *rows]))
        >>> result = fit(AspectTagger(TreeLSTMCell(8)), Spans(path="spans.csv"), max_epochs=10)
        >>> result.metrics["test/polarity_acc"]
        1.0
    """

    cell: Cell
    leaves: Leaves | None = None
    hidden: int = 128
    dropout: float = 0.0
    aspect_weight: float = 1.0

    network: AspectNetwork = field(init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.aspect_weight <= 0:
            raise ValueError("aspect_weight must be positive")
        self._counts: Counter[str] = Counter()

    def make_network(self) -> AspectNetwork:
        return AspectNetwork(self.cell, self.leaves or WordTable(), self.hidden, self.dropout)

    def check(self, corpus: Corpus, stage: str) -> None:
        super().check(corpus, stage)
        if corpus.source.labels != ASPECT_CLASSES:
            raise SentitreeError("aspects are learned from labelled spans; pass --data Spans")

    def learner(self, device: torch.device) -> Learner:
        return replace(super().learner(device), start_part="aspects")

    def idle_options(self) -> dict[str, str]:
        return super().idle_options() | {"model.engine": "the pass down the tree is always eager"}

    @torch.no_grad()
    def copy_from(self, start: Network, training: Training) -> bool:
        """From a sentiment model, both passes start as its cell."""
        ours, theirs = self.network.state_dict(), start.state_dict()
        if type(getattr(start, "cell", None)) is not type(self.network.cell):
            raise SentitreeError("--model.start_from: that model has another kind of cell")
        for name, weight in ours.items():
            source = theirs.get(name, theirs.get(name.replace("down.", "cell.")))
            if (
                not name.startswith("leaves.")
                and source is not None
                and source.shape == weight.shape
            ):
                weight.copy_(source)
        return isinstance(start, AspectNetwork)

    def loss(self, batch: TreeBatch) -> Tensor:
        logits = self.network(batch).float()
        weights = logits.new_tensor([1, *[self.aspect_weight] * 3])
        total = functional.cross_entropy(
            logits, batch.labels, weights, ignore_index=NO_LABEL, reduction="sum"
        )
        return total * batch.weight

    def validation_step(self, batch: TreeBatch, index: int) -> None:
        if batch.weight:
            self._counts += aspect_counts(scored_trees(batch, self.network(batch)))

    def test_step(self, batch: TreeBatch, index: int) -> None:
        self.validation_step(batch, index)

    def on_validation_epoch_end(self) -> None:
        metrics = self._take_metrics()
        score = (metrics["aspect_f1"] + metrics.get("polarity_acc", 0)) / 2
        self.report(self.validation_prefix, metrics | {"score": score})

    def on_test_epoch_end(self) -> None:
        self.report("test", self._take_metrics())

    def _take_metrics(self) -> dict[str, float]:
        counts = dict(zip(_COUNTS, self.summed(self._counts[c] for c in _COUNTS), strict=True))
        self._counts.clear()
        metrics = {name: counts[a] / counts[b] for name, (a, b) in MEASURES.items() if counts[b]}
        precision, recall = (metrics.get(f"aspect_{name}", 0) for name in ("precision", "recall"))
        return metrics | {"aspect_f1": 2 * precision * recall / (precision + recall or 1)}
