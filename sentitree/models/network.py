"""Whole networks: they own their vocabulary and label names."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor, nn

from sentitree.engine import Engine, Recursion
from sentitree.engine.eager import by_level
from sentitree.models.cells import Cell
from sentitree.models.description import Component
from sentitree.models.dropout import Dropout
from sentitree.models.leaves import Leaves, Sentences, WordTable
from sentitree.text.vectors import WordVectors
from sentitree.text.vocabulary import Vocabulary
from sentitree.trees import Shape, Tree, TreeBatch, collate


class Scores(NamedTuple):
    """What a network makes of a batch.

    Attributes:
        batch: The trees that were scored. An autoencoder builds its own.
        vectors: `[nodes, dim]`.
        logits: `[nodes, classes]`.
    """

    batch: TreeBatch
    vectors: Tensor
    logits: Tensor


class Network(Component):
    """Leaves and the layers above them, sized by `initialise` or, to load weights, `allocate`.

    Attributes:
        builds_trees: Whether the network ignores the structure that it is given.
        tokenisation: The convention that its training text followed.
        reads_markup: Whether tags and line breaks are layout to it, and not words and spaces.
        shape: The trees that it gave to text in training.
        parser: Where the parser for those is; None for the bundled one.
        combination: How a text of several sentences is judged: as one `tree` over all of them, or
            by their `mean`.
        seen: For its train and dev split, the keys by which it knows those texts again.
        temperature: What its logits are divided by, outside training, to calibrate them.
        marks_opinions: Whether it is an aspect network that also learned the words of opinions.
    """

    builds_trees = False
    vocabulary: Vocabulary

    def __init__(self, leaves: Leaves, dim: int) -> None:
        super().__init__()
        self.leaves, self.dim = leaves, dim
        self.labels: tuple[str, ...] = ()
        self.tokenisation, self.reads_markup = "penn", True
        self.shape: Shape | Literal["parsed"] = "parsed"
        self.parser: str | None = None
        self.combination: Literal["tree", "mean"] = "mean"
        self.seen: dict[str, str] = {}
        self.temperature = 1.0
        self.marks_opinions = False

    @property
    def is_built(self) -> bool:
        return hasattr(self, "vocabulary")

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def initialise(
        self, sentences: Sentences, labels: Sequence[str], start: Network | None = None
    ) -> None:
        """Prepare to train on `sentences`, with as many of `start`'s weights as fit."""
        if start is not None:
            self.leaves.inherit(start.leaves)
        vectors = start.word_vectors() if start and not self.leaves.knows_every_word else None
        self.vocabulary = self.leaves.initialise(sentences, self.dim, vectors)
        self.labels = tuple(labels)
        self._add_layers()

    def allocate(
        self, vocabulary: Vocabulary, labels: Sequence[str], assets: dict[str, Any]
    ) -> None:
        self.vocabulary, self.labels = vocabulary, tuple(labels)
        self.leaves.allocate(vocabulary, assets)
        self._add_layers()

    def collate(self, trees: Sequence[Tree]) -> TreeBatch:
        return collate(trees, self.vocabulary.encode(tree.words for tree in trees)).to(self.device)

    @torch.no_grad()
    def word_vectors(self) -> WordVectors | None:
        if not isinstance(self.leaves, WordTable):
            return None
        # The unknown word goes by the empty string, which no text can hold.
        values = self.leaves.look_up(torch.arange(len(self.vocabulary), device=self.device))
        return WordVectors(["", *self.vocabulary.words], values)

    def _add_layers(self) -> None:
        """Make the layers whose sizes depend on the leaves or the labels."""
        raise NotImplementedError


class TreeNetwork(Network):
    """Leaves, a cell, and one softmax classifier for every node.

    Args:
        dropout: On the node vectors, before the classifier.
    """

    def __init__(self, cell: Cell, leaves: Leaves, dropout: float = 0.0) -> None:
        super().__init__(leaves, cell.dim)
        self.cell = cell
        self.dropout = Dropout(dropout)
        self.engine = Engine()

    def _add_layers(self) -> None:
        self.leaf_layer = self.cell.leaf_layer(self.leaves.dim)
        self.classifier = nn.Linear(self.dim, len(self.labels))

    def recursion(self, head: Callable[..., Tensor], *settings: object) -> Recursion:
        """For the engine. `head` gets this network, the states, their targets and `settings`."""

        def of_nodes(states: Tensor, targets: Tensor) -> Tensor:
            return head(self, states, targets, *settings)

        return Recursion(self.leaf_layer, self.cell.start, self.cell, of_nodes)

    def leaf_states(self, batch: TreeBatch) -> Tensor:
        """What the leaf layer makes of each leaf, before the cell's `start`."""
        vectors, rows = self.leaves(batch)
        states: Tensor = self.leaf_layer(vectors)
        return states if rows is None else states.index_select(0, rows)

    def levels(self, batch: TreeBatch) -> list[Tensor]:
        """The states of the batch's own trees, level by level. Each depends on those before it."""
        return by_level(self.cell, self.cell.start(self.leaf_states(batch)), batch)

    def encode(self, batch: TreeBatch) -> tuple[TreeBatch, Tensor]:
        """The trees that the network reads, and their vectors `[nodes, dim]`."""
        return batch, self.engine.outputs(self, self.leaves(batch), batch, vectors_of)

    def logits(self, vectors: Tensor) -> Tensor:
        """`[nodes, classes]`, as training sees them."""
        return self.classifier(self.dropout(vectors))

    def classify(self, vectors: Tensor) -> Tensor:
        """The logits, calibrated outside training."""
        logits = self.logits(vectors)
        return logits if self.training or self.temperature == 1 else logits / self.temperature

    def forward(self, batch: TreeBatch) -> Scores:
        batch, vectors = self.encode(batch)
        return Scores(batch, vectors, self.classify(vectors))


def vectors_of(network: TreeNetwork, states: Tensor, targets: Tensor) -> Tensor:
    return network.cell.vector(states)
