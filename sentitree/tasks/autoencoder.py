"""Semi-supervised training of the recursive autoencoder."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor

from sentitree.analysis.softmax import fit_softmax
from sentitree.models import AutoencoderCell, Leaves, OffsetTable, RecursiveAutoencoder
from sentitree.models.network import vectors_of
from sentitree.tasks.evaluation import cross_entropy
from sentitree.tasks.sentiment import SentimentTask, one_hot
from sentitree.trees import NO_LABEL, Tree, TreeBatch


def node_errors(
    network: RecursiveAutoencoder,
    states: Tensor,
    targets: Tensor,
    of_reconstruction: float,
    of_labels: float,
    beta: float,
    label_loss: str,
) -> Tensor:
    """`[nodes, 1]`. Every node is to predict its sentence's label."""
    _, label, level, _ = targets.chunk(4, 1)
    logits = network.logits(network.cell.vector(states))
    if label_loss == "cross_entropy":
        errors = -logits.log_softmax(1) * one_hot(label, logits)
    else:  # for two classes, this is half the squared error of a single sigmoid
        errors = (logits.softmax(1) - one_hot(label, logits)).square() / 4
    is_leaf = (level < 2).to(targets.dtype)
    weight = of_labels * (beta + (1 - beta) * is_leaf) * (label > -1)
    total = of_reconstruction * states[:, -1:] + weight * errors.sum(1, keepdim=True)
    return total if network.max_level is None else total * (level <= network.max_level)


@dataclass(eq=False, repr=False)
class Autoencoder(SentimentTask):
    """`alpha` times the reconstruction error, plus the rest times every node's label error.

    This is the semi-supervised model of Socher et al. (2011), as Scheible and Schütze (2013) use it
    in *Cutting Recursive Autoencoder Trees*.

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

    Examples:
        >>> from sentitree.data import Synthetic
        >>> from sentitree.experiments import fit
        >>> from sentitree.models import AutoencoderCell
        >>> from sentitree.tasks import Autoencoder
        >>> task = Autoencoder(AutoencoderCell(16), max_level=2)
        >>> result = fit(task, Synthetic(size=200, task="binary"), max_epochs=2)
        >>> task.network.builds_trees, task.network.labels
        (True, ('negative', 'positive'))
    """

    cell: AutoencoderCell
    leaves: Leaves | None = None
    max_level: int | None = None
    use_root: bool = False
    feature_level: int | None = None
    alpha: float = 0.2
    beta: float = 0.5
    label_loss: Literal["squared", "cross_entropy"] | None = None
    sentence_weight: float = 0.0
    classifier_l2: float = 1e-3

    network: RecursiveAutoencoder = field(init=False)

    def __post_init__(self) -> None:
        levels = [level for level in (self.max_level, self.feature_level) if level is not None]
        if any(level < 1 for level in levels):
            raise ValueError("a level must be at least 1, which is the leaves")
        if len(levels) == 2 and levels[1] > levels[0]:
            raise ValueError("feature_level cannot be above max_level")
        super().__post_init__()
        self._training_accuracy: float | None = None

    def make_network(self) -> RecursiveAutoencoder:
        features = self.max_level, self.use_root, self.feature_level
        return RecursiveAutoencoder(self.cell, self.leaves or OffsetTable(), *features)

    def idle_options(self) -> dict[str, str]:
        trees = dict.fromkeys(("data.shape", "data.parser"), "the model builds its own trees")
        return super().idle_options() | trees

    def on_train_start(self) -> None:
        super().on_train_start()
        self.scale_loss(tree for batch in self._training_data() for tree in batch.trees())

    def _training_data(self) -> Iterable[TreeBatch]:
        """All of it, whatever the number of devices."""
        if self.has_corpus:
            return self.corpus.in_order(self.corpus.splits.train)
        return self.trainer.train_dataloader or ()

    def scale_loss(self, trees: Iterable[Tree]) -> None:
        """With the corpus's averages as constants, the loss is a plain sum over sentences, and so
        the same however they are shared among chunks and devices."""
        sizes = [(len(tree.nodes), tree.label != NO_LABEL) for tree in trees]
        labelled = [nodes for nodes, has_label in sizes if has_label]
        inner_nodes = max(1, sum(nodes // 2 for nodes, _ in sizes))
        label_units = len(labelled) if self.network.cell.variant == "program" else sum(labelled)
        reconstruction = self.alpha * len(sizes) / inner_nodes
        self._scales = reconstruction, (1 - self.alpha) * len(sizes) / max(1, label_units)

    def loss(self, batch: TreeBatch) -> Tensor:
        network = self.network
        words = network.leaves(batch)
        batch = network.build_trees(words, batch)
        usual = "squared" if network.cell.variant == "program" else "cross_entropy"
        settings = *self._scales, self.beta, self.label_loss or usual
        loss, _ = network.engine.loss(network, words, batch, node_errors, *settings)
        if self.sentence_weight:
            vectors = network.engine.outputs(network, words, batch, vectors_of)
            means = network.features(batch, vectors)[:, : network.dim]
            sentences = cross_entropy(network.classify(means), batch.labels[batch.roots])
            loss = loss + batch.weight * self._scales[1] * self.sentence_weight * sentences
        return loss

    def on_validation_epoch_start(self) -> None:
        if self.trainer.state.fn == "fit" and not self.trainer.sanity_checking:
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
        for batch in self._training_data():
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
