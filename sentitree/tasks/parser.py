"""Training the span parser on a treebank's own brackets."""

from typing import Any

from torch import Tensor

from sentitree.analysis.structure import shared_brackets
from sentitree.data import Corpus
from sentitree.errors import SentitreeError
from sentitree.models import Leaves, SpanParser, WordTable
from sentitree.tasks.task import Task
from sentitree.trees import TreeBatch


class Parser(Task):
    """Maximises the likelihood of the gold trees. Sentiment labels play no part.

    Args:
        leaves: The source of word vectors; a plain table by default.
        hidden: Width of each direction of the BiLSTM.
        layers: Its depth.
        span_dim: Width of the vectors for a phrase's first and last word.
        dropout: After each layer.
    """

    network: SpanParser

    def __init__(
        self,
        leaves: Leaves | None = None,
        hidden: int = 96,
        layers: int = 2,
        span_dim: int = 96,
        dropout: float = 0.3,
        **kwargs: Any,
    ) -> None:
        network = SpanParser(leaves or WordTable(), hidden, layers, span_dim, dropout)
        super().__init__(network, **kwargs)
        self._shared = self._total = 0

    def labels_to_learn(self, corpus: Corpus) -> tuple[str, ...]:
        if not corpus.splits.has_trees:
            raise SentitreeError("a parser learns from bracketed trees, and this data has none")
        return ()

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
