"""Evaluation, the same for every network that labels nodes."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from sentitree.analysis.counts import NodeCounts, Tally
from sentitree.analysis.scored import ScoredTree, score_batch, score_trees
from sentitree.data import Corpus
from sentitree.data.corpus import SPLIT_OF_STAGE
from sentitree.errors import SentitreeError
from sentitree.models import Scores, TreeNetwork
from sentitree.tasks.adagrad import RowAdagrad
from sentitree.tasks.task import Task
from sentitree.trees import NO_LABEL, Tree, TreeBatch

_NODES_TO_COMPILE = 50_000  # by the data alone, so that a resumed run takes the same path


def one_hot(labels: Tensor, logits: Tensor) -> Tensor:
    """`[nodes, 1]` to `[nodes, classes]`, and all zeros where there is no label."""
    classes = torch.arange(logits.shape[1], dtype=labels.dtype, device=labels.device)
    return (labels == classes).to(labels.dtype)


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Summed over the labelled nodes. A softmax over few columns is slow, hence the turn."""
    precision = torch.promote_types(logits.dtype, torch.float32)
    log_probabilities = logits.T.log_softmax(0, dtype=precision).T
    return functional.nll_loss(log_probabilities, labels, ignore_index=NO_LABEL, reduction="sum")


class SentimentTask(Task):
    """`tally` holds the counts of the latest validation or test."""

    network: TreeNetwork
    tally: Tally

    def forward(self, batch: TreeBatch) -> Scores:
        return score_batch(self.network, batch)

    def check(self, corpus: Corpus, stage: str) -> None:
        split = SPLIT_OF_STAGE[stage]
        if all(tree.labels.max() == NO_LABEL for tree in corpus.splits[split]):
            raise SentitreeError(f"{corpus.origin}: the {split} trees have no sentiment labels")

    def labels_to_learn(self, corpus: Corpus) -> tuple[str, ...]:
        splits = corpus.splits
        if len(splits.labels) < 2:
            raise SentitreeError(f"{corpus.origin}: every row has the same label")
        return splits.labels

    @property
    def _gold_labels(self) -> tuple[str, ...]:
        return self.corpus.splits.labels if self.has_corpus else self.network.labels

    def predict_step(self, batch: TreeBatch, index: int) -> list[dict[str, Any]]:
        """Each tree's `words`, and its nodes' `spans` and `probabilities`. The root is last."""
        return [
            {"words": tree.words, "spans": tree.spans, "probabilities": probabilities}
            for tree, probabilities in score_trees(self.network, [batch])
        ]

    def on_fit_start(self) -> None:
        super().on_fit_start()
        trees = self.corpus.splits.train if self.has_corpus else ()
        pays = (
            self.device.type == "cuda"
            or sum(len(tree.nodes) for tree in trees) >= _NODES_TO_COMPILE
        )
        engine = self.network.engine
        engine.is_eager = not pays if self.engine == "auto" else self.engine == "eager"
        engine.path = (
            "eager, as was asked" if self.engine == "eager" else "eager, as the data is small"
        )

    def on_train_start(self) -> None:
        super().on_train_start()
        for optimizer in self.trainer.optimizers:
            if isinstance(optimizer, RowAdagrad):
                optimizer.is_compiled = not self.network.engine.is_eager

    def on_train_end(self) -> None:
        super().on_train_end()
        for logger in self.loggers:
            logger.log_hyperparams({"engine.path": self.network.engine.path})

    def on_validation_epoch_start(self) -> None:
        # In a list, so that it is no submodule: DDP would overwrite its buffers, and save them.
        self._counts = [NodeCounts(self.network.labels, self._gold_labels).to(self.device)]
        self._evaluated = torch.zeros(2, device=self.device)

    def validation_step(self, batch: TreeBatch, index: int) -> None:
        scored, _, logits = self(batch)
        self._counts[0].update(scored, logits)
        if batch.weight and self.network.labels == self._gold_labels:
            self._evaluated[0] += cross_entropy(logits, scored.labels)
            self._evaluated[1] += batch.num_trees

    def on_validation_epoch_end(self) -> None:
        metrics = self._finish_evaluation()
        # Root accuracy alone is noisy on a small dev split, so the nodes get an equal vote.
        votes = [metrics[name] for name in ("root_acc", "node_acc") if name in metrics]
        self.report(
            self.validation_prefix, metrics | ({"score": sum(votes) / len(votes)} if votes else {})
        )

    def on_test_epoch_start(self) -> None:
        SentimentTask.on_validation_epoch_start(self)
        self.__dict__.pop("scored_test", None)

    @cached_property
    def scored_test(self) -> list[ScoredTree]:
        """The whole test split on this one device, for the analyses to share."""
        return self.score(self.corpus.splits.test)

    def score(self, trees: list[Tree]) -> list[ScoredTree]:
        with self.trainer.precision_plugin.forward_context():
            return score_trees(self.network, self.corpus.in_order(trees))

    def test_step(self, batch: TreeBatch, index: int) -> None:
        self.validation_step(batch, index)

    def on_test_epoch_end(self) -> None:
        self.report("test", self._finish_evaluation())

    def _finish_evaluation(self) -> dict[str, float]:
        self.tally = self._counts[0].compute()
        loss, trees = self.summed(self._evaluated.tolist())
        metrics = self.tally.accuracies() | ({"loss": loss / trees} if trees else {})
        return metrics if self.trainer.state.fn == "fit" else metrics | self.tally.details()
