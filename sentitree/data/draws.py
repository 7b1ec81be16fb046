"""What an epoch is drawn from: trees in a network's own classes, each with how often it comes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sentitree.data.noise import mistyped
from sentitree.data.splits import Splits
from sentitree.errors import SentitreeError
from sentitree.labels import correspondence, polarities, whole_scale
from sentitree.trees import NO_LABEL, Tree
from sentitree.trees.tree import SIDE_LABELS


@dataclass(frozen=True)
class Draws:
    """Attributes:
    rates: `[trees]`, how many times an epoch has each, on average.
    answers: For each tree, a teacher's probabilities `[nodes, classes]`.
    """

    trees: list[Tree]
    rates: NDArray[np.float64]
    answers: list[NDArray[np.float16]] | None = None

    @classmethod
    def of(cls, splits: Splits, classes: Sequence[str], balance: float) -> "Draws":
        """Of the training split. With `balance` 1, every class is drawn equally often."""
        trees, rates = splits.train, np.ones(len(splits.train))
        roots = np.array([tree.label for tree in trees], dtype=int)
        if balance and (known := roots != NO_LABEL).any():
            rates[known] = np.bincount(roots[known])[roots[known]] ** -float(balance)
            rates[known] /= rates[known].mean()
        if classes and splits.labels != tuple(classes):
            lookup = np.array([*_in_classes(splits.labels, classes), NO_LABEL])
            trees = [tree.relabelled(lookup[tree.labels]) for tree in trees]
        return cls(trees, rates)

    @classmethod
    def joined(cls, parts: Sequence["Draws"]) -> "Draws":
        answers = [each for part in parts for each in part.answers or ()]
        trees = list(chain.from_iterable(part.trees for part in parts))
        return cls(trees, np.concatenate([part.rates for part in parts]), answers or None)

    def nodes_per_epoch(self) -> float:
        return float(self.rates @ np.array([len(tree.nodes) for tree in self.trees]))

    def times(self, weight: float) -> "Draws":
        return replace(self, rates=self.rates * weight)

    def with_noise(self, share: float, seed: int) -> "Draws":
        """That share of each tree's draws goes to a mistyped copy, which keeps its answers."""
        trees, origins = mistyped(self.trees, seed)
        answers = self.answers and [a[n] for a, n in zip(self.answers, origins, strict=True)]
        return Draws.joined([self.times(1 - share), Draws(trees, self.rates * share, answers)])


def _in_classes(labels: Sequence[str], classes: Sequence[str]) -> list[int]:
    """Each label as one of the classes or, where it spans several, as their side."""
    whole = whole_scale(labels)
    if (folding := correspondence(classes, whole)) is not None:
        signs = dict(zip(labels, polarities(labels) or (), strict=True))
        spanned = {
            label: np.flatnonzero(np.array(folding)[:, whole.index(label)]) for label in labels
        }
        return [SIDE_LABELS[signs[k]] if len(v) > 1 else int(v[0]) for k, v in spanned.items()]
    if set(labels) <= set(classes):
        return [classes.index(label) for label in labels]
    raise SentitreeError(
        f"the labels {', '.join(labels)} do not fit under the classes {', '.join(classes)}"
    )
