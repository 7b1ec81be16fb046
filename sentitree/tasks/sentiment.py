"""Evaluation, the same for every network that labels nodes."""

from dataclasses import replace
from functools import cached_property
from statistics import mean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from sentitree.analysis.counts import Tally
from sentitree.analysis.scored import ScoredTree, score_batch, score_trees, scored_trees
from sentitree.data import Corpus
from sentitree.data.prepared import SPLIT_OF_STAGE, Part
from sentitree.errors import SentitreeError
from sentitree.labels import ASPECT_CLASSES, correspondence
from sentitree.models import Scores, TreeNetwork
from sentitree.tasks.adagrad import RowAdagrad
from sentitree.tasks.evaluation import TEMPERATURES, Evaluation
from sentitree.tasks.task import Task
from sentitree.trees import NO_LABEL, Tree, TreeBatch

_NODES_TO_COMPILE = 50_000


def one_hot(labels: Tensor, logits: Tensor) -> Tensor:
    """`[nodes, 1]` to `[nodes, classes]`, and all zeros where there is no label."""
    classes = torch.arange(logits.shape[1], dtype=labels.dtype, device=labels.device)
    return (labels == classes).to(labels.dtype)


def _identity(tree: Tree) -> object:
    return tuple(tree.words), tree.nodes.tobytes()


class SentimentTask(Task):
    """`tally` holds the counts of the latest validation or test."""

    network: TreeNetwork
    tally: Tally
    calibrate = False

    def forward(self, batch: TreeBatch) -> Scores:
        return score_batch(self.network, batch)

    def check(self, corpus: Corpus, stage: str) -> None:
        super().check(corpus, stage)
        splits, split = corpus.main.source, SPLIT_OF_STAGE[stage]
        if splits.labels == ASPECT_CLASSES:
            raise SentitreeError("spans train an aspect model; use --config aspects")
        if splits[split] and all(tree.labels.max() == NO_LABEL for tree in splits[split]):
            raise SentitreeError(f"{corpus.origin}: the {split} trees have no sentiment labels")

    def predict_step(self, batch: TreeBatch, index: int) -> list[dict[str, Any]]:
        """Each tree's `words`, and its nodes' `spans` and `probabilities`. The root is last."""
        return [
            {"words": tree.words, "spans": tree.spans, "probabilities": probabilities}
            for tree, probabilities in score_trees(self.network, [batch])
        ]

    def on_fit_start(self) -> None:
        super().on_fit_start()
        self.network.engine.begin(self._reason_to_stay_eager())

    def _reason_to_stay_eager(self) -> str:
        if self.engine != "auto":
            return "was asked" if self.engine == "eager" else ""
        if self.device.type == "cuda":
            return ""
        if not self.has_corpus or self.data.training is None:
            return "the size of the data is unknown"
        is_small = self.data.training.dataset.nodes_per_epoch() < self.nodes_to_compile
        return "the data is small" if is_small else ""

    @property
    def nodes_to_compile(self) -> int:
        """In an epoch. It goes by the data alone, so that a resumed run takes the same path."""
        return _NODES_TO_COMPILE

    def on_train_epoch_start(self) -> None:
        super().on_train_epoch_start()
        self.network.engine.check_again()

    def on_before_optimizer_step(self, optimizer: Optimizer) -> None:
        super().on_before_optimizer_step(optimizer)
        if isinstance(optimizer, RowAdagrad):
            optimizer.is_compiled = self.network.engine.has_compiled

    def on_train_end(self) -> None:
        super().on_train_end()
        for logger in self.loggers:
            logger.log_hyperparams({"engine.path": self.network.engine.path})

    def on_validation_epoch_start(self) -> None:
        self._begin_evaluation("dev")

    def validation_step(self, batch: TreeBatch, index: int, dataloader_idx: int = 0) -> None:
        self._count(batch, dataloader_idx)

    def _count(self, batch: TreeBatch, loader: int) -> Scores:
        """A corpus's loaders are counted apart, and a user's own together."""
        ours: Scores = self(batch)
        self._evaluations[min(loader, len(self._evaluations) - 1)].update(ours.batch, ours.logits)
        if self._before is not None and self._is_main(loader):
            start, evaluation = self._before
            words = torch.from_numpy(start.vocabulary.encode(batch.sentences)).to(self.device)
            scored, _, logits = score_batch(start, replace(batch, words=words))
            evaluation.update(scored, logits)
        return ours

    def on_validation_epoch_end(self) -> None:
        metrics, scores = self._finish_evaluation()
        self.report(self.validation_prefix, metrics | ({"score": mean(scores)} if scores else {}))
        if self.calibrate and self.is_choosing and scores:
            losses = sum(evaluation.root_losses() for evaluation in self._evaluations)
            self.network.temperature *= TEMPERATURES[int(np.argmin(losses))]

    def on_test_epoch_start(self) -> None:
        self._begin_evaluation("test")
        self.__dict__.pop("scored_test", None)
        self._tested: dict[object, ScoredTree] = {}

    @cached_property
    def scored_test(self) -> list[ScoredTree]:
        """The whole test split on this one device, for the analyses to share."""
        trees, known = self.corpus.splits.test, self._tested
        if missing := [tree for tree in trees if _identity(tree) not in known]:
            known.update(zip(map(_identity, missing), self.score(missing), strict=True))
        return [known[_identity(tree)] for tree in trees]

    def score(self, trees: list[Tree]) -> list[ScoredTree]:
        with self.trainer.precision_plugin.forward_context():
            return score_trees(self.network, self.corpus.in_order(trees))

    def test_step(self, batch: TreeBatch, index: int, dataloader_idx: int = 0) -> None:
        scored, _, logits = self._count(batch, dataloader_idx)
        if self.has_corpus and self._is_main(dataloader_idx) and self.trainer.is_global_zero:
            given = map(_identity, batch.trees())
            self._tested.update(zip(given, scored_trees(scored, logits), strict=True))

    def on_test_epoch_end(self) -> None:
        self.report("test", self._finish_evaluation()[0])

    def _begin_evaluation(self, split: str) -> None:
        def evaluation(network: TreeNetwork, gold: tuple[str, ...]) -> Evaluation:
            return Evaluation(network.labels, gold, self.device, self.summed)

        self._scored = self.data.scored(split) if self.has_corpus else []
        golds = [part.splits.labels for part in self._scored] or [self.network.labels]
        self._evaluations = [evaluation(self.network, gold) for gold in golds]
        # After a fit, the model that it started from answers the same rows.
        self._before = None
        start = self._scored and self.data.training and self.data.training.start
        if isinstance(start, TreeNetwork) and self.trainer.state.fn != "fit":
            gold = self.corpus.splits.labels
            if start.labels == gold or correspondence(start.labels, gold):
                self._before = start.to(self.device), evaluation(start, gold)

    def dev_score(self, evaluation: Evaluation, part: Part | None) -> float | None:
        """What the best model is chosen by."""
        return evaluation.score(part is not None and bool(part.balance))

    def _is_main(self, index: int) -> bool:
        return not self._scored or self._scored[index] is self.data.main

    def _finish_evaluation(self) -> tuple[dict[str, float], list[float]]:
        """The metrics, and the score of each corpus that has one."""
        metrics: dict[str, float] = {}
        scores, in_detail = [], self.trainer.state.fn != "fit"
        for index, evaluation in enumerate(self._evaluations):
            part = self._scored[index] if self._scored else None
            own = evaluation.metrics(in_detail)
            if self._is_main(index):
                self.tally = evaluation.tally
                if self._before is not None:
                    own |= {f"start/{k}": v for k, v in self._before[1].metrics(True).items()}
            if part is not None and part.name:
                metrics |= {f"{part.name}/{key}": value for key, value in own.items()}
            if part is None or part.is_held_out:
                metrics |= own if self._is_main(index) else {}
                scores.append(self.dev_score(evaluation, part))
        return metrics, [score for score in scores if score is not None]
