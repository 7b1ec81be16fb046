"""Training an aspect network on labelled spans."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain
from statistics import mean

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.nn import functional

from sentitree.analysis.aspects import (
    MEASURES,
    aspect_counts,
    opinion_counts,
    runs_in,
    tagged_batch,
)
from sentitree.data import Corpus, Spans
from sentitree.data.prepared import Learner, Prepared, Training
from sentitree.errors import SentitreeError
from sentitree.labels import ASPECT_CLASSES, NO_ASPECT
from sentitree.models import AspectNetwork, Cell, Leaves, Network, WordTable
from sentitree.tasks.task import Task
from sentitree.trees import TreeBatch
from sentitree.trees.marks import UNSTATED, Marks, unpacked
from sentitree.trees.tree import LABEL

_TIE_WEIGHT = 2  # an opinion has one tie, but several words
_COUNTS = sorted({*chain(*MEASURES.values())})


@dataclass(eq=False, repr=False)
class AspectTagger(Task):
    """Cross-entropy on every node: it names no thing, or one that is liked, disliked or neither.

    The task is that of Pontiki et al. (2014), *SemEval-2014 Task 4: Aspect Based Sentiment
    Analysis*. Where the data marks opinions, it also learns their words, and which thing each is
    about, as in Peng et al. (2020), *Knowing What, How and Why*.

    Args:
        cell: The composition function, for both passes.
        leaves: The source of word vectors; a plain table by default.
        hidden: Width of the head.
        dropout: Before and within the head.
        aspect_weight: How many nodes one that names a thing counts for. More finds more things.
        opinion_weight: Likewise for a word that carries an opinion.
        unmarked_weight: How much it counts that a node names no thing, in a text whose opinions are
            marked. Lower it if such texts leave out the things that they do not judge.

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
    opinion_weight: float = 1.0
    unmarked_weight: float = 1.0

    network: AspectNetwork = field(init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.aspect_weight, self.opinion_weight, self.unmarked_weight) <= 0:
            raise ValueError("aspect_weight, opinion_weight and unmarked_weight must be positive")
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
        idle = super().idle_options() | {"model.engine": "the pass down the tree is always eager"}
        if not self.network.marks_opinions:
            names = "model.opinion_weight", "model.unmarked_weight"
            idle |= dict.fromkeys(names, "the data marks no opinions")
        return idle

    def take_data(self, corpus: Corpus, stage: str, device: torch.device) -> Prepared:
        if not self.network.is_built:
            self.network.marks_opinions = isinstance(corpus, Spans) and corpus.states_opinions
        return super().take_data(corpus, stage, device)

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
        things, words = self.network.read(batch)
        marks = unpacked(batch.table[batch.order, LABEL].astype(np.int64))
        first_leaves = batch.sentence_lengths.cumsum() - batch.sentence_lengths
        is_stated = (marks.opinion[first_leaves] != UNSTATED).repeat(2 * batch.sentence_lengths - 1)
        unmarked = np.where(is_stated[batch.order], self.unmarked_weight, 1)
        total = _cross_entropy(things, marks.thing, self.aspect_weight, unmarked)
        if words is not None:
            marks = Marks(*(values[: batch.num_leaves] for values in marks))
            logits = self.network.opinions.logits(words)
            total = total + _cross_entropy(logits, marks.opinion, self.opinion_weight, 1)
            total = total + _TIE_WEIGHT * self._tie_loss(words, batch, marks)
        return total * batch.weight

    def _tie_loss(self, words: Tensor, batch: TreeBatch, marks: Marks) -> Tensor:
        """Any word of an opinion's thing is right. If its sentence has none, no thing is."""
        spans = runs_in(batch, marks.pair * (marks.opinion > NO_ASPECT))
        ties = self.network.opinions.ties(words, batch, spans).float().log_softmax(1)
        firsts, lengths = batch.sentences_of(spans[:, 0])
        places = np.arange(ties.shape[1] - 1)
        leaves = (firsts[:, None] + places).clip(max=batch.num_leaves - 1)
        is_right = (marks.pair[leaves] == marks.pair[spans[:, :1]]) & (places < lengths[:, None])
        is_right &= marks.thing[leaves] != NO_ASPECT
        is_wrong = ~np.column_stack([~is_right.any(1), is_right])
        ties = ties.masked_fill(torch.from_numpy(is_wrong).to(ties.device), -torch.inf)
        return -ties.logsumexp(1).sum()

    def validation_step(self, batch: TreeBatch, index: int) -> None:
        if batch.weight:
            trees = tagged_batch(self.network, batch)
            self._counts += aspect_counts(tree.scored for tree in trees)
            self._counts += opinion_counts(trees if self.network.marks_opinions else ())

    def test_step(self, batch: TreeBatch, index: int) -> None:
        self.validation_step(batch, index)

    def on_validation_epoch_end(self) -> None:
        metrics = self._take_metrics()
        votes = [metrics["aspect_f1"], metrics.get("polarity_acc", 0)]
        if "opinion_f1" in metrics:
            votes += [metrics["opinion_f1"], metrics.get("tie_acc", 0)]
        self.report(self.validation_prefix, metrics | {"score": mean(votes)})

    def on_test_epoch_end(self) -> None:
        self.report("test", self._take_metrics())

    def _take_metrics(self) -> dict[str, float]:
        counts = dict(zip(_COUNTS, self.summed(self._counts[c] for c in _COUNTS), strict=True))
        self._counts.clear()
        metrics = {name: counts[a] / counts[b] for name, (a, b) in MEASURES.items() if counts[b]}
        for kind in ("aspect", "opinion") if counts["opinions"] else ("aspect",):
            precision, recall = (metrics.get(f"{kind}_{n}", 0) for n in ("precision", "recall"))
            metrics[f"{kind}_f1"] = 2 * precision * recall / (precision + recall or 1)
        return metrics


def _cross_entropy(
    logits: Tensor, classes: NDArray[np.int64], marked: float, unmarked: ArrayLike
) -> Tensor:
    """Summed, with one weight for the rows that are marked, and others for the rest."""
    logits, gold = logits.float(), torch.from_numpy(classes).to(logits.device)
    losses = functional.cross_entropy(logits, gold, ignore_index=UNSTATED, reduction="none")
    weights = np.where(classes == NO_ASPECT, unmarked, marked).astype(np.float32)
    return (losses * torch.from_numpy(weights).to(logits.device)).sum()
