"""A corpus in memory, and the ways to divide and relabel it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from sentitree.data.copies import text_keys
from sentitree.errors import SentitreeError
from sentitree.labels import (
    TWO_CLASSES,
    correspondence,
    is_number,
    polarities,
    spelled_out,
    whole_scale,
)
from sentitree.trees import NO_LABEL, Tree, shaped_trees
from sentitree.trees.texts import Words
from sentitree.trees.tree import Table

NAMES = ("train", "dev", "test")


@dataclass(frozen=True)
class Splits:
    """Three lists of trees.

    Attributes:
        has_trees: False where the corpus has only sentences, and the trees are placeholders.
        tokenisation: The convention that the words follow.
        drawn: The splits that were drawn at random from one pool of rows.
    """

    train: list[Tree]
    dev: list[Tree]
    test: list[Tree]
    labels: tuple[str, ...]
    has_trees: bool = True
    tokenisation: str = "penn"
    drawn: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> list[Tree]:
        return {"train": self.train, "dev": self.dev, "test": self.test}[name]

    def mapped(self, change: Callable[[list[Tree]], list[Tree]]) -> Splits:
        return replace(self, train=change(self.train), dev=change(self.dev), test=change(self.test))

    def relabelled(self, new_index: Sequence[int], labels: Sequence[str]) -> Splits:
        lookup = np.array([*new_index, NO_LABEL])
        changed = self.mapped(lambda trees: [t.relabelled(lookup[t.labels]) for t in trees])
        return replace(changed, labels=tuple(labels))

    def binary(self) -> Splits:
        """Drop neutral sentences, leave neutral phrases unlabelled, and merge by polarity."""
        signs = polarities(self.labels)
        if signs is None:
            raise SentitreeError(f"cannot tell which of {', '.join(self.labels)} are positive")
        merged = self.relabelled([{-1: 0, 0: NO_LABEL, 1: 1}[sign] for sign in signs], TWO_CLASSES)
        return merged.mapped(lambda trees: [tree for tree in trees if tree.label != NO_LABEL])

    def aligned(self, labels: tuple[str, ...]) -> Splits:
        """In a trained model's own `labels`, or in coarser ones that those fold into."""
        if self.labels == labels:
            return self
        names, own = list(map(spelled_out, labels)), list(map(spelled_out, self.labels))
        whole, are_among = whole_scale(self.labels), set(own) <= set(names)
        if correspondence(labels, whole) and not (are_among and all(map(is_number, own))):
            return self.relabelled([whole.index(label) for label in self.labels], whole)
        if are_among:
            return self.by_name(labels)
        if self.has_trees and len(own) <= len(labels):  # tree files name no classes
            return replace(self, labels=labels)
        raise SentitreeError(
            f"the data's labels ({', '.join(self.labels)}) do not match the model's "
            f"({', '.join(labels)})"
        )

    def by_name(self, labels: tuple[str, ...]) -> Splits:
        """In `labels`, if each of its own is among them. So `negative` stands for one class."""
        names, own = list(map(spelled_out, labels)), list(map(spelled_out, self.labels))
        return self.relabelled([*map(names.index, own)], labels) if {*own} <= {*names} else self

    def all_in(self, split: str) -> Splits:
        """As they are if they have that split, and otherwise with every tree in it."""
        parts: dict[str, Any] = {name: [] for name in NAMES}
        parts[split] = self.train + self.dev + self.test
        return self if self[split] else replace(self, **parts)

    def with_duplicates_grouped(self) -> Splits:
        """With all copies of a text in the split that was drawn for one of them."""
        keys = {name: text_keys(self[name]).tolist() for name in self.drawn}
        homes: dict[int, list[str]] = {}
        for name in self.drawn:
            for key in keys[name]:
                homes.setdefault(key, []).append(name)
        parts: dict[str, Any] = {name: [] for name in self.drawn}
        for name in self.drawn:
            for tree, key in zip(self[name], keys[name], strict=True):
                parts[homes[key][key % len(homes[key])]].append(tree)
        return replace(self, **parts)

    def fingerprint(self) -> str:
        """Changes with any word, bracket, label or split, and with nothing else."""
        digest = hashlib.sha256()
        for name in NAMES:
            digest.update(name.encode())
            for tree in self[name]:
                digest.update(("\n" + " ".join(tree.words)).encode())
            for tree in self[name]:
                digest.update(tree.nodes.tobytes())
        return digest.hexdigest()[:16]


def placeholder_trees(texts: Sequence[Sequence[Words]], labels: Sequence[int]) -> list[Tree]:
    """For texts that have no trees yet, each given as its sentences: any tree, with its label."""

    @cache  # all texts of one length and label share their nodes
    def nodes(length: int, label: int) -> Table:
        return shaped_trees([[""] * length], "balanced")[0].with_root_label(label).nodes

    def placeholder(text: Sequence[Words], label: int) -> Tree:
        words = [*chain(*text)]
        parts = [Tree(part, nodes(len(part), NO_LABEL)) for part in text] if text[1:] else ()
        return Tree(words, nodes(len(words), label), parts)

    return [placeholder(text, label) for text, label in zip(texts, labels, strict=True)]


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


def completed(splits: Splits, test_fraction: float, dev_fraction: float, seed: int) -> Splits:
    """Cut the missing splits from the training data, with the classes in proportion."""
    cut = []
    for name, fraction in (("test", test_fraction), ("dev", dev_fraction)):
        if splits.train and not splits[name]:
            train, held = hold_out(splits.train, fraction, seed)
            splits = replace(splits, train=train, **{name: held})  # type: ignore[arg-type]
            cut.append(name)
    return replace(splits, drawn=("train", *cut) if cut else ())
