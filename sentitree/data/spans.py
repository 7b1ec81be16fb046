"""Sentences in which the things under discussion are marked, each with what is felt about it."""

import random
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from sentitree.data.files import open_splits
from sentitree.data.generated.lessons import opinions
from sentitree.data.generated.word_lists import choices
from sentitree.data.own import OwnTables
from sentitree.data.reshaping import reshaped
from sentitree.data.splits import NAMES, Splits, placeholder_trees
from sentitree.errors import SentitreeError
from sentitree.labels import ASPECT_CLASSES, NO_ASPECT
from sentitree.readers.spans import Span, Texts, read_spans
from sentitree.trees import Shape, Tree


@dataclass(eq=False, repr=False)
class Spans(OwnTables):
    """From tables with a row for each span: a text, a label, and `start` and `end` or a `term`.

    Args:
        swaps: How many copies of each training sentence name other things in place of its own.
        lessons: How many generated, model-labelled texts about many kinds of thing are added.
    """

    swaps: int = 0
    lessons: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.task != "fine" or self.root_only or self.balance or self.unlabelled:
            raise ValueError("task, root_only, balance and unlabelled do not apply to spans")

    @cached_property
    def as_given(self) -> Splits:
        if self.path is None:
            raise SentitreeError("name the file of spans with --data.path")
        texts = read_spans(open_splits(self.path, self.layout), self.layout)
        train, dev, test = (self._trees(texts.get(name, {})) for name in NAMES)
        return Splits(train, dev, test, ASPECT_CLASSES, False, self.tokeniser.convention)

    def examples(self) -> Splits:
        draw, train = random.Random(0), self.source.train
        swapped = [_swapped(tree, draw) for _ in range(self.swaps) for tree in train]
        generated = self._trees(opinions(self.lessons, seed=0))
        return replace(self.source, train=train + swapped + generated)

    def on_trees(
        self, trees: list[Tree], shape: Shape | Literal["parsed"], parser: str | None
    ) -> list[Tree]:
        pairs = zip(reshaped(trees, shape, parser), trees, strict=True)
        return [_labelled(new, old.labels[: len(old.words)].tolist()) for new, old in pairs]

    def _trees(self, texts: Texts) -> list[Tree]:
        cut = self.tokeniser.sentences
        return [
            _sentence(words, [_label(place, spans) for place in offsets])
            for text, spans in texts.items()
            for words, offsets in cut(text)
        ]


def _label(word: tuple[int, int], spans: list[Span]) -> int:
    return next((sign + 2 for a, b, sign in spans if word[0] < b and a < word[1]), NO_ASPECT)


def _sentence(words: list[str], labels: list[int]) -> Tree:
    return _labelled(placeholder_trees([[words]], [NO_ASPECT])[0], labels)


def _labelled(tree: Tree, of_words: list[int]) -> Tree:
    """A phrase names a thing if all its words name the same."""
    labels = [*of_words]
    for left, right in tree.children[len(of_words) :].tolist():
        labels.append(labels[left] if labels[left] == labels[right] else NO_ASPECT)
    return tree.relabelled(np.array(labels))


def _swapped(tree: Tree, draw: random.Random) -> Tree:
    """So that a thing is known by its place in the sentence, and not only by its name."""
    words: list[str] = []
    labels: list[int] = []
    for index, (word, label) in enumerate(zip(tree.words, tree.labels.tolist(), strict=False)):
        if label == NO_ASPECT or not index or label != tree.labels[index - 1]:
            new = [word] if label == NO_ASPECT else draw.choice(choices("lessons")["thing"]).split()
            words, labels = words + new, labels + [label] * len(new)
    return _sentence(words, labels)
