"""The same sentences on other trees."""

from functools import partial
from typing import Literal

from sentitree.inference.saved import load_parser
from sentitree.trees import Shape, Tree, shaped_trees
from sentitree.trees.texts import text_trees
from sentitree.trees.tree import blocks

_WORDS_AT_ONCE = 100_000


def reshaped(
    trees: list[Tree], shape: Shape | Literal["parsed"], parser: str | None = None
) -> list[Tree]:
    """Only the roots keep their labels."""
    build = load_parser(parser).parse if shape == "parsed" else partial(shaped_trees, shape=shape)
    new: list[Tree] = []
    for block in blocks([len(tree.words) for tree in trees], _WORDS_AT_ONCE):
        texts = [[part.words for part in tree.sentences] for tree in trees[block]]
        pairs = zip(text_trees(texts, build), trees[block], strict=True)
        new += [tree.with_root_label(old.label) for tree, old in pairs]
    return new
