"""Semi-supervised training of the recursive autoencoder."""

from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn import functional

from sentitree.analysis.softmax import fit_softmax
from sentitree.models import AutoencoderCell, Leaves, OffsetTable, RecursiveAutoencoder, WordTable
from sentitree.tasks.sentiment import SentimentTask, cross_entropy
from sentitree.trees import NO_LABEL, Tree, TreeBatch


class Autoencoder(SentimentTask):
    """`alpha` times the reconstruction error, plus the rest times every node's label error.

    The cell's variant decides the label error. As in the program, it is half the squared error,
    summed in a sentence and averaged over sentences. As in the paper, it is the cross-entropy,
    averaged over nodes. Reconstruction is averaged over inner nodes in both.

    Args:
        cell: The encoder and decoder.
        leaves: The source of word vectors; a fixed plus a learned table by default.
        max_level: Cut the trees at this level, in training and in the features.
        use_root: Whether the root's vector is a second feature beside the mean.
        feature_level: Cut the trees at this level in the features alone.
        alpha: The weight of reconstruction.
        beta: The weight of an inner node's label error, beside a leaf's.
        label_loss: Overrides the variant's choice of error.
        sentence_weight: Adds this many nodes' worth of label error on the mean of the nodes.
        classifier_l2: For the final classifier, relative to the spread of its features.
    """

    network: RecursiveAutoencoder

    def __init__(
        self,
        cell: AutoencoderCell,
        leaves: Leaves | None = None,
        max_level: int | None = None,
        use_root: bool = False,
        feature_level: int | None = None,
        alpha: float = 0.2,
        beta: float = 0.5,
        label_loss: Literal["squared", "cross_entropy"] | None = None,
        sentence_weight: float = 0.0,
        classifier_l2: float = 1e-3,
        **kwargs: Any,
    ) -> None:
        if any(level is not None and level < 1 for level in (max_level, feature_level)):
            raise ValueError("a level must be at least 1, which is the leaves")
        if max_level is not None and feature_level is not None and feature_level > max_level:
            raise ValueError("feature_level cannot be above max_level")
        network = RecursiveAutoencoder(
            cell, leaves or OffsetTable(), max_level, use_root, feature_level
        )
        super().__init__(network, **kwargs)
        self.alpha, self.beta, self.sentence_weight = alpha, beta, sentence_weight
        self.label_loss = label_loss or (
            "squared" if cell.variant == "program" else "cross_entropy"
        )
        self.classifier_l2 = classifier_l2
        self._training_accuracy: float | None = None

    def idle_options(self) -> dict[str, str]:
        trees = dict.fromkeys(("data.shape", "data.parser"), "the model builds its own trees")
        return super().idle_options() | trees

    def on_fit_start(self) -> None:
        super().on_fit_start()
        self.scale_loss(self.corpus.splits.train)

    def scale_loss(self, trees: list[Tree]) -> None:
        """With the corpus's averages as constants, the loss is a plain sum over sentences, and so
        the same however they are shared among chunks and devices."""
        labelled = [len(tree.nodes) for tree in trees if tree.label != NO_LABEL]
        inner_nodes = max(1, sum(len(tree.words) - 1 for tree in trees))
        label_units = len(labelled) if self.network.cell.variant == "program" else sum(labelled)
        self._reconstruction_scale = self.alpha * len(trees) / inner_nodes
        self._label_scale = (1 - self.alpha) * len(trees) / max(1, label_units)

    @property
    def _loss_is_repeatable(self) -> bool:
        leaves = self.network.leaves
        is_fixed = isinstance(leaves, WordTable) and not (
            leaves.dropout.rate or leaves.word_dropout
        )
        return is_fixed and self.device.type == "cpu"

    def loss(self, batch: TreeBatch) -> Tensor:
        network = self.network
        batch, vectors = network.encode(batch)
        leaves, kept = batch.num_leaves, network.kept(batch)
        reconstruction = network.cell.reconstruction_error(vectors, batch, kept)
        sentence_labels = batch.labels[batch.roots]
        errors = self._label_errors(vectors[:kept], sentence_labels[batch.tree_of[:kept]])
        label_error = errors[:leaves].sum() + self.beta * errors[leaves:].sum()
        if self.sentence_weight:
            means = network.features(batch, vectors)[:, : network.dim]
            sentences = cross_entropy(network.classify(means), sentence_labels)
            label_error = label_error + self.sentence_weight * sentences
        return self._reconstruction_scale * reconstruction + self._label_scale * label_error

    def _label_errors(self, vectors: Tensor, labels: Tensor) -> Tensor:
        """`[nodes]`, zero where the sentence has no label."""
        logits = self.network.classify(vectors).T.to(vectors.dtype)
        if self.label_loss == "cross_entropy":
            return functional.nll_loss(
                logits.log_softmax(0).T, labels, ignore_index=NO_LABEL, reduction="none"
            )
        targets = labels == torch.arange(len(logits), device=labels.device)[:, None]
        # For two classes this is half the squared error of a single sigmoid.
        return (logits.softmax(0) - targets.to(logits.dtype)).square().sum(0) * (labels >= 0) / 4

    def on_validation_epoch_start(self) -> None:
        if self.trainer.state.fn == "fit":
            self.fit_classifier()
        super().on_validation_epoch_start()

    def training_metrics(self) -> dict[str, float]:
        if self._training_accuracy is None:  # no validation has fitted it in this epoch
            self.fit_classifier()
        accuracy, self._training_accuracy = self._training_accuracy, None
        assert accuracy is not None
        return {"root_acc": accuracy}

    @torch.no_grad()
    def fit_classifier(self) -> None:
        """Every device fits the same classifier to all the training sentences."""
        network, was_training = self.network, self.network.training
        network.eval()
        features, labels = [], []
        for batch in self.corpus.in_order(self.corpus.splits.train):
            trees, vectors = network.encode(batch.to(self.device))
            features.append(network.features(trees, vectors))
            labels.append(trees.labels[trees.roots])
        network.train(was_training)
        inputs, gold = torch.cat(features), torch.cat(labels)
        weight, bias = fit_softmax(inputs, gold, len(network.labels), self.classifier_l2)
        network.sentence_weight.copy_(weight)
        network.sentence_bias.copy_(bias)
        correct = torch.addmm(bias, inputs.float(), weight).argmax(1) == gold
        self._training_accuracy = float(correct.sum() / (gold != NO_LABEL).sum())
