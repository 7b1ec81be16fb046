"""What an epoch is drawn from: trees in a network's own classes, each with how often it comes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sentitree.data.generated.noise import mistyped
from sentitree.data.splits import Splits
from sentitree.errors import SentitreeError
from sentitree.labels import correspondence, polarities, whole_scale
from sentitree.trees import NO_LABEL, Tree
from sentitree.trees.tree import POLARITY_LABELS

type SoftTargets = list[NDArray[np.float16]]
type Balance = float | Literal["auto"]

_MOST_BOOST = 40  # or a class of a few stray rows would fill the epochs


def class_rates(splits: Splits, balance: Balance) -> NDArray[np.float64]:
    """`[labels]`, how often an epoch has a training text of each class, if the mean is once."""
    roots = [tree.label for tree in splits.train if tree.label != NO_LABEL]
    sizes = np.bincount(np.array(roots, int), minlength=len(splits.labels))
    signs = np.array(polarities(splits.labels) or ())
    if not roots or not balance:
        return np.ones(len(sizes))
    if balance == "auto" and len(signs):
        # So that a model does not learn that complaints are rare. Within a side, it may.
        negative, positive = (max(1, sizes[signs == sign].sum()) for sign in (-1, 1))
        rates = np.clip(negative / positive, 1 / _MOST_BOOST, _MOST_BOOST) ** (signs / 2)
    else:
        power = 1.0 if balance == "auto" else balance
        rates = np.minimum((sizes.max() / np.maximum(sizes, 1)) ** power, _MOST_BOOST)
    return np.asarray(rates / rates[roots].mean())


@dataclass(frozen=True)
class WeightedDataset:
    """Attributes:
    rates: `[trees]`, how many times an epoch has each, on average.
    taught: `[trees]`, whether a teacher is asked about each.
    soft_targets: For each tree, a teacher's probabilities `[nodes, classes]`.
    """

    trees: list[Tree]
    rates: NDArray[np.float64]
    taught: NDArray[np.bool_]
    soft_targets: SoftTargets | None = None

    @classmethod
    def of(cls, splits: Splits, classes: Sequence[str], balance: Balance = 0) -> WeightedDataset:
        """Of the training split."""
        trees = splits.train
        rates = np.append(class_rates(splits, balance), 1.0)[[tree.label for tree in trees]]
        if classes and splits.labels != tuple(classes):
            lookup = np.array([*_in_classes(splits.labels, classes), NO_LABEL])
            trees = [tree.relabelled(lookup[tree.labels]) for tree in trees]
        return replace(cls.once(trees), rates=rates)

    @classmethod
    def once(cls, trees: Sequence[Tree]) -> WeightedDataset:
        return cls(list(trees), np.ones(len(trees)), np.ones(len(trees), bool))

    @classmethod
    def joined(cls, parts: Sequence[WeightedDataset]) -> WeightedDataset:
        soft_targets = [each for part in parts for each in part.soft_targets or ()]
        trees = list(chain.from_iterable(part.trees for part in parts))
        rates, taught = ([p.rates for p in parts], [p.taught for p in parts])
        return cls(trees, np.concatenate(rates), np.concatenate(taught), soft_targets or None)

    def nodes_per_epoch(self) -> float:
        return float(self.rates @ np.array([len(tree.nodes) for tree in self.trees]))

    def untaught(self) -> WeightedDataset:
        return replace(self, taught=np.zeros_like(self.taught))

    def with_soft_targets(
        self, ask: Callable[[list[Tree]], SoftTargets], classes: int
    ) -> WeightedDataset:
        """With those that `ask` gives for the trees that are taught, and zeros for others."""
        given = iter(ask(list(compress(self.trees, self.taught))))
        soft_targets = [
            next(given) if is_taught else np.zeros((len(tree.nodes), classes), np.float16)
            for tree, is_taught in zip(self.trees, self.taught, strict=True)
        ]
        return replace(self, soft_targets=soft_targets)

    def times(self, weight: float) -> WeightedDataset:
        return replace(self, rates=self.rates * weight)

    def with_noise(self, share: float, seed: int) -> WeightedDataset:
        """That share of each tree's draws goes to a mistyped copy, which keeps its soft targets."""
        trees, origins = mistyped(self.trees, seed)
        soft_targets = self.soft_targets and [
            a[n] for a, n in zip(self.soft_targets, origins, strict=True)
        ]
        return WeightedDataset.joined(
            [
                self.times(1 - share),
                WeightedDataset(trees, self.rates * share, self.taught, soft_targets),
            ]
        )


def _in_classes(labels: Sequence[str], classes: Sequence[str]) -> list[int]:
    """Each label as one of the classes or, where it spans several, as their polarity."""
    whole = whole_scale(labels)
    if (folding := correspondence(classes, whole)) is not None:
        signs = dict(zip(labels, polarities(labels) or (), strict=True))
        spanned = {
            label: np.flatnonzero(np.array(folding)[:, whole.index(label)]) for label in labels
        }
        return [POLARITY_LABELS[signs[k]] if len(v) > 1 else int(v[0]) for k, v in spanned.items()]
    if set(labels) <= set(classes):
        return [classes.index(label) for label in labels]
    raise SentitreeError(
        f"the labels {', '.join(labels)} do not fit under the classes {', '.join(classes)}"
    )
