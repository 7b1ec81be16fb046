"""Which phrases name a thing under discussion, and which words say what is felt about it."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sentitree.engine import Recursion
from sentitree.engine.eager import ascend, descend
from sentitree.models.cells import Cell
from sentitree.models.dropout import Dropout
from sentitree.models.leaves import Leaves
from sentitree.models.network import Network
from sentitree.trees import TreeBatch
from sentitree.trees.tree import positions_within

_OPINION_WIDTH = 64
_DETOURS = 6  # doublings in the size of the phrase that joins an opinion to a word
_LOUDER = 4  # so that a word's few chances of naming a thing are heard among its many states
_FAR = 12  # in words; a tie does not tell greater distances apart


class Reading(NamedTuple):
    """Attributes:
    things: Logits `[nodes, classes]`.
    words: `[leaves, width]` for the `OpinionHead`; None if the network has none.
    """

    things: Tensor
    words: Tensor | None


class OpinionHead(nn.Module):
    """Marks the words that carry an opinion, and ties each opinion to a word of its sentence."""

    def __init__(self, node_dim: int, word_dim: int, classes: int, dropout: Dropout) -> None:
        super().__init__()
        width, self.dropout = _OPINION_WIDTH, dropout
        self.of_nodes, self.of_words = nn.Linear(node_dim, width), nn.Linear(word_dim, width)
        self.neighbours, self.classifier = nn.Linear(3 * width, width), nn.Linear(width, classes)
        self.as_opinion, self.as_thing = nn.Linear(width, width), nn.Linear(width, width)
        self.distance = nn.Embedding.from_pretrained(torch.zeros(2 * _FAR + 1, width), freeze=False)
        self.detour = nn.Embedding.from_pretrained(torch.zeros(_DETOURS, width), freeze=False)
        self.to_word, self.to_none = nn.Linear(width, 1), nn.Linear(width, 1)

    def forward(self, nodes: Tensor, words: Tensor, batch: TreeBatch) -> Tensor:
        """`[leaves, width]`, from each leaf's states and word, and those of its neighbours."""
        own = (self.of_nodes(nodes) + words).relu()
        is_inner = torch.from_numpy(positions_within(batch.sentence_lengths) > 0).to(own.device)
        before, after = own.roll(1, 0) * is_inner[:, None], (own * is_inner[:, None]).roll(-1, 0)
        mixed: Tensor = self.neighbours(self.dropout(torch.cat([before, own, after], 1)))
        return own + mixed.relu()

    def logits(self, states: Tensor) -> Tensor:
        """`[leaves, classes]`."""
        return self.classifier(self.dropout(states))

    def ties(self, states: Tensor, batch: TreeBatch, spans: NDArray[np.int64]) -> Tensor:
        """Logits `[opinions, 1 + longest]`: for no thing, and then for each word of the opinion's
        sentence. `spans` is `[opinions, 2]`, and counts the leaves of the whole batch."""

        def on_device(indices: NDArray[np.int64]) -> Tensor:
            return torch.from_numpy(indices).to(states.device)

        (starts, ends), every = spans.T, np.arange(len(spans))
        members = states[on_device(positions_within(ends - starts, starts))]
        sums = states.new_zeros(len(spans), states.shape[1])
        sums = sums.index_add(0, on_device(every.repeat(ends - starts)), members)
        opinions = self.dropout(sums / on_device(ends - starts)[:, None])

        firsts, lengths = batch.sentences_of(starts)
        opinion, word = every.repeat(lengths), positions_within(lengths, firsts)
        nearest = word.clip(starts[opinion], ends[opinion] - 1)
        pairs = self.as_opinion(opinions)[on_device(opinion)]
        pairs = pairs + self.as_thing(self.dropout(states))[on_device(word)]
        pairs = pairs + self.distance(on_device((word - nearest).clip(-_FAR, _FAR) + _FAR))
        pairs = pairs + self.detour(on_device(_detours(batch, word, nearest)))
        scores = self.to_word(pairs.relu())[:, 0]
        padded = scores.new_full((len(spans), lengths.max(initial=0)), -torch.inf)
        padded[on_device(opinion), on_device(word - firsts[opinion])] = scores
        return torch.cat([self.to_none(opinions), padded], 1)


def _detours(
    batch: TreeBatch, firsts: NDArray[np.int64], seconds: NDArray[np.int64]
) -> NDArray[np.int64]:
    """For pairs of leaves, how far apart the tree has them: the logarithm of how many further words
    the smallest phrase around both has."""
    spans, low, high = batch.host_spans, np.minimum(firsts, seconds), np.maximum(firsts, seconds)
    # Each gap between two words splits one phrase, and the largest of those between joins them.
    sizes = np.zeros(batch.num_leaves, np.int64)
    sizes[spans[batch.host_children[:, 0], 1] - 1] = np.diff(spans[batch.num_leaves :])[:, 0]
    joining = np.maximum.reduceat(sizes, np.column_stack([low, high]).ravel())[::2]
    further = (joining - (high - low)) * (low < high)
    return np.frexp(further)[1].clip(max=_DETOURS - 1).astype(np.int64)


class AspectNetwork(Network):
    """A pass up the tree says what a phrase holds, and a pass down what surrounds it.

    The pass down has a second cell of the same kind, which joins a node's sibling to its parent's
    surroundings. This is the inside-outside network of Le and Zuidema (2014).

    Args:
        hidden: Width of the head, which reads both passes and, at a leaf, the word.
        dropout: Before and within the head.
    """

    def __init__(self, cell: Cell, leaves: Leaves, hidden: int = 128, dropout: float = 0.0) -> None:
        super().__init__(leaves, cell.dim)
        self.cell, self.down = cell, deepcopy(cell)
        self.head, self.dropout = nn.Linear(2 * cell.dim, hidden), Dropout(dropout)

    def _add_layers(self) -> None:
        self.leaf_layer = self.cell.leaf_layer(self.leaves.dim)
        self.word_head = nn.Linear(self.leaves.dim, self.head.out_features)
        self.classifier = nn.Linear(self.head.out_features, len(self.labels))
        if self.marks_opinions:
            sizes = self.head.in_features + len(self.labels), self.leaves.dim, len(self.labels)
            self.opinions = OpinionHead(*sizes, self.dropout)

    def forward(self, batch: TreeBatch) -> Tensor:
        """The things' logits `[nodes, classes]`."""
        return self.read(batch).things

    def read(self, batch: TreeBatch) -> Reading:
        words, rows = self.leaves(batch)

        def at_leaves(layer: nn.Module) -> Tensor:
            values: Tensor = layer(words)
            return values if rows is None else values.index_select(0, rows)

        up = Recursion(self.leaf_layer, self.cell.start, self.cell, lambda states, _: states)
        inside = ascend(up.checked_parents, up.leaf_states(words, rows), batch)
        outside = descend(self.down, inside, batch)
        both = self.dropout(torch.cat([self.cell.vector(inside), self.down.vector(outside)], 1))
        hidden = self.head(both)
        hidden[: batch.num_leaves] += at_leaves(self.word_head)
        things = self.classifier(self.dropout(hidden.relu()))
        if not self.marks_opinions:
            return Reading(things, None)
        leaves = slice(batch.num_leaves)
        known = torch.cat([both[leaves], _LOUDER * things[leaves].detach().softmax(1).to(both)], 1)
        return Reading(things, self.opinions(known, at_leaves(self.opinions.of_words), batch))
