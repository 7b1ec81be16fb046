"""Sentences in which the things under discussion are marked, each with what is felt about it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from sentitree.data.files import open_splits
from sentitree.data.generated.lessons import with_opinions, with_things
from sentitree.data.generated.word_lists import choices
from sentitree.data.own import OwnTables
from sentitree.data.reshaping import reshaped
from sentitree.data.splits import NAMES, Splits, placeholder_trees
from sentitree.errors import SentitreeError
from sentitree.labels import ASPECT_CLASSES, NO_ASPECT
from sentitree.readers.spans import Marked, Span, read_spans
from sentitree.trees import Shape, Tree
from sentitree.trees.marks import UNSTATED, Marks, unpacked


@dataclass(eq=False, repr=False)
class Spans(OwnTables):
    """From tables with a row for each span: a text, a label, and `start` and `end` or a `term`.

    The columns `opinion_start` and `opinion_end`, or `opinion`, also mark the words that judge it.

    Args:
        swaps: How many copies of each training sentence name other things in place of its own.
        lessons: How many generated, model-labelled texts about many kinds of thing are added.
        detokenise: Take out the spaces that a tokeniser has left, as in `it doesn 't work .`
    """

    swaps: int = 0
    lessons: int = 0
    detokenise: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.task != "fine" or self.root_only or self.balance or self.unlabelled:
            raise ValueError("task, root_only, balance and unlabelled do not apply to spans")

    @cached_property
    def as_given(self) -> Splits:
        if self.path is None:
            raise SentitreeError("name the file of spans with --data.path")
        texts = read_spans(open_splits(self.path, self.layout), self.layout)
        train, dev, test = (self._trees(texts.get(name, [])) for name in NAMES)
        return Splits(train, dev, test, ASPECT_CLASSES, False, self.tokeniser.convention)

    @property
    def states_opinions(self) -> bool:
        """Whether any of the training texts does."""
        return any(unpacked(tree.labels[0]).opinion != UNSTATED for tree in self.source.train)

    def examples(self) -> Splits:
        draw, train = random.Random(0), self.source.train
        naming = [tree for tree in train if unpacked(tree.labels).thing.any()]
        swapped = [_swapped(tree, draw) for _ in range(self.swaps) for tree in naming]
        generated = with_things(self.lessons, seed=0)
        generated += with_opinions(self.lessons // 2 * self.states_opinions, seed=0)
        return replace(self.source, train=train + swapped + self._trees(generated))

    def on_trees(
        self, trees: list[Tree], shape: Shape | Literal["parsed"], parser: str | None
    ) -> list[Tree]:
        pairs = zip(reshaped(trees, shape, parser), trees, strict=True)
        return [_labelled(new, old.labels[: len(old.words)].tolist()) for new, old in pairs]

    def _trees(self, texts: Sequence[Marked]) -> list[Tree]:
        return [
            _sentence(words, _of_words(offsets, marked))
            for marked in (map(Marked.detokenised, texts) if self.detokenise else texts)
            for words, offsets in self.tokeniser.sentences(marked.text)
        ]


def _of_words(offsets: Sequence[Span], marked: Marked) -> list[int]:
    """Their packed `Marks`. Where several marks have a word, the first decides."""
    starts, ends = np.array(offsets).T
    things, opinions, pairs = np.zeros((3, len(offsets)), int)
    numbers: dict[Span | None, int] = {}  # all things that share an opinion get one
    for own, (thing, opinion, sign) in enumerate(marked.marks, 1):
        number = numbers.get(thing) or numbers.get(opinion) or own
        for span, classes in ((thing, things), (opinion, opinions)):
            if span is not None:
                words = (starts < span[1]) & (span[0] < ends) & (classes == NO_ASPECT)
                classes[words], pairs[words] = sign + 2, numbers.setdefault(span, number)
    marks = Marks(things, opinions, pairs) if marked.states_opinions else Marks(things)
    return [*marks.packed().tolist()]


def _sentence(words: list[str], labels: list[int]) -> Tree:
    return _labelled(placeholder_trees([[words]], [NO_ASPECT])[0], labels)


def _labelled(tree: Tree, of_words: list[int]) -> Tree:
    """A phrase names a thing if all its words name the same."""
    labels = unpacked(np.array(of_words)).thing.tolist()
    for left, right in tree.children[len(of_words) :].tolist():
        labels.append(labels[left] if labels[left] == labels[right] else NO_ASPECT)
    return tree.relabelled(np.array(of_words + labels[len(of_words) :]))


def _swapped(tree: Tree, draw: random.Random) -> Tree:
    """So that a thing is known by its place in the sentence, and not only by its name."""
    words: list[str] = []
    labels: list[int] = []
    marks = unpacked(tree.labels)
    is_kept = (marks.thing == NO_ASPECT) | (marks.opinion > NO_ASPECT)
    for index, (word, label) in enumerate(zip(tree.words, tree.labels.tolist(), strict=False)):
        if is_kept[index] or not index or label != tree.labels[index - 1]:
            new = [word] if is_kept[index] else draw.choice(choices("lessons")["thing"]).split()
            words, labels = words + new, labels + [label] * len(new)
    return _sentence(words, labels)
