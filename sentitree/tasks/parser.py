"""Training the span parser on a treebank's own brackets."""

from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from sentitree.analysis.structure import shared_brackets
from sentitree.data import Corpus
from sentitree.data.prepared import Learner
from sentitree.errors import SentitreeError
from sentitree.models import Leaves, SpanParser, WordTable
from sentitree.tasks.task import Task
from sentitree.trees import TreeBatch


@dataclass(eq=False, repr=False)
class Parser(Task):
    """Maximises the likelihood of the gold trees. Sentiment labels play no part.

    The model is a CRF over spans, after Zhang, Zhou and Li (2020), *Fast and Accurate Neural CRF
    Constituency Parsing*.

    Args:
        leaves: The source of word vectors; a plain table by default.
        hidden: Width of each direction of the BiLSTM.
        layers: Its depth.
        span_dim: Width of the vectors for a phrase's first and last word.
        dropout: After each layer.

    Examples:
        >>> from sentitree.data import Synthetic
        >>> from sentitree.experiments import fit
        >>> from sentitree.tasks import Parser
        >>> result = fit(Parser(hidden=16, span_dim=16), Synthetic(size=300), max_epochs=2)
        >>> result.metrics["test/bracket_f1"] > 0.8
        True
    """

    leaves: Leaves | None = None
    hidden: int = 96
    layers: int = 2
    span_dim: int = 96
    dropout: float = 0.3

    network: SpanParser = field(init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._shared = self._total = 0

    def make_network(self) -> SpanParser:
        sizes = self.hidden, self.layers, self.span_dim
        return SpanParser(self.leaves or WordTable(), *sizes, self.dropout)

    def check(self, corpus: Corpus, stage: str) -> None:
        super().check(corpus, stage)
        if not (corpus.source.has_trees or self.network.is_built):
            raise SentitreeError("a parser learns from bracketed trees, and this data has none")

    def learner(self, device: torch.device) -> Learner:
        return replace(super().learner(device), learns_labels=False)

    def loss(self, batch: TreeBatch) -> Tensor:
        return self.network.negative_log_likelihood(batch) * batch.weight

    def validation_step(self, batch: TreeBatch, index: int) -> None:
        if batch.weight:
            shared, total = shared_brackets(self.network.parse(batch.sentences), batch.trees())
            self._shared, self._total = self._shared + shared, self._total + total

    def test_step(self, batch: TreeBatch, index: int) -> None:
        self.validation_step(batch, index)

    def on_validation_epoch_end(self) -> None:
        self.report(self.validation_prefix, dict.fromkeys(("bracket_f1", "score"), self._take_f1()))

    def on_test_epoch_end(self) -> None:
        self.report("test", {"bracket_f1": self._take_f1()})

    def _take_f1(self) -> float:
        shared, total = self.summed([self._shared, self._total])
        self._shared = self._total = 0
        return shared / total if total else 1.0
