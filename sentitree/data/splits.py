"""A corpus in memory, and the ways to divide and relabel it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sentitree.errors import SentitreeError
from sentitree.labels import TWO_CLASSES, polarities
from sentitree.trees import NO_LABEL, Tree, shaped_trees

NAMES = ("train", "dev", "test")


@dataclass(frozen=True)
class Splits:
    """Three lists of trees.

    Attributes:
        has_trees: False where the corpus has only sentences, and the trees are stand-ins.
        tokenisation: The convention that the words follow.
    """

    train: list[Tree]
    dev: list[Tree]
    test: list[Tree]
    labels: tuple[str, ...]
    has_trees: bool = True
    tokenisation: str = "penn"

    def __getitem__(self, name: str) -> list[Tree]:
        return {"train": self.train, "dev": self.dev, "test": self.test}[name]

    def mapped(self, change: Callable[[list[Tree]], list[Tree]]) -> "Splits":
        return replace(self, train=change(self.train), dev=change(self.dev), test=change(self.test))

    def relabelled(self, new_index: Sequence[int], labels: Sequence[str]) -> "Splits":
        lookup = np.array([*new_index, NO_LABEL])
        changed = self.mapped(lambda trees: [t.relabelled(lookup[t.labels]) for t in trees])
        return replace(changed, labels=tuple(labels))

    def binary(self) -> "Splits":
        """Drop neutral sentences, leave neutral phrases unlabelled, and merge each side."""
        signs = polarities(self.labels)
        if signs is None:
            raise SentitreeError(f"cannot tell which of {', '.join(self.labels)} are positive")
        sides = self.relabelled([{-1: 0, 0: NO_LABEL, 1: 1}[sign] for sign in signs], TWO_CLASSES)
        return sides.mapped(lambda trees: [tree for tree in trees if tree.label != NO_LABEL])

    def fingerprint(self) -> str:
        """Changes with any word, bracket, label or split, and with nothing else."""
        digest = hashlib.sha256()
        for name in NAMES:
            digest.update("\n".join([name, *(" ".join(t.words) for t in self[name])]).encode())
            digest.update(b"".join(tree.nodes.tobytes() for tree in self[name]))
        return digest.hexdigest()[:16]


def sentence_trees(sentences: Sequence[Sequence[str]], labels: Sequence[int]) -> list[Tree]:
    """Stand-in trees that carry each sentence's label at their root."""
    examples = {len(words): words for words in sentences}
    shapes = dict(zip(examples, shaped_trees(list(examples.values()), "balanced"), strict=True))
    return [
        Tree(words, shapes[len(words)].nodes).with_root_label(label)
        for words, label in zip(sentences, labels, strict=True)
    ]


def hold_out(
    trees: list[Tree], fraction: float, seed: int, part: int = 0
) -> tuple[list[Tree], list[Tree]]:
    """The rest, and a seeded share of each class. Different `part`s do not overlap."""
    labels = np.array([tree.label for tree in trees])
    place = np.full(len(trees), -1.0)
    for label in np.unique(labels[labels != NO_LABEL]):
        members = np.random.default_rng([seed, label]).permutation(np.flatnonzero(labels == label))
        place[members] = (np.arange(len(members)) + 0.5) / len(members)
    held = (part * fraction <= place) & (place < (part + 1) * fraction)
    return [trees[i] for i in np.flatnonzero(~held)], [trees[i] for i in np.flatnonzero(held)]
