"""A text of several sentences as one tree."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentitree.trees.tree import Tree, build_trees

type Words = Sequence[str]


def text_trees(
    texts: Sequence[Sequence[Words]], build: Callable[[Sequence[Words]], list[Tree]]
) -> list[Tree]:
    """Each text, given as its sentences, with the trees that `build` makes of those as `parts`."""
    return joined(by_text(texts, build))


def by_text(
    texts: Sequence[Sequence[Words]], build: Callable[[Sequence[Words]], list[Tree]]
) -> list[list[Tree]]:
    sentences = list(chain.from_iterable(texts))
    trees = iter(build(sentences) if sentences else ())
    return [list(islice(trees, len(text))) for text in texts]


def joined(texts: Sequence[Sequence[Tree]]) -> list[Tree]:
    """Each text's trees under a balanced tree, so that no sentence is far from the root."""
    several = [parts for parts in texts if len(parts) > 1]
    words = [list(chain.from_iterable(part.words for part in parts)) for parts in several]
    merges = [merge for parts in several for merge in _merges(parts)]
    wholes = iter(build_trees(words, merges) if several else ())
    return [_with_parts(next(wholes), parts) if parts[1:] else parts[0] for parts in texts]


def by_part(parts: Sequence[Tree], values: NDArray[Any]) -> list[NDArray[Any]]:
    """Values `[nodes, ...]` of the tree that joins the parts, as the values of each part."""
    if len(parts) == 1:
        return [values]
    split, word, merge = [], 0, sum(len(part.words) for part in parts)
    for size in (len(part.words) for part in parts):
        split.append(np.concatenate([values[word : word + size], values[merge : merge + size - 1]]))
        word, merge = word + size, merge + size - 1
    return split


def _with_parts(whole: Tree, parts: Sequence[Tree]) -> Tree:
    return Tree(whole.words, whole.nodes, parts)


def _merges(parts: Sequence[Tree]) -> list[list[int]]:
    """As `node_table` takes them."""
    num_words, first_word = sum(len(part.words) for part in parts), 0
    merges: list[list[int]] = []
    roots = []
    for part in parts:
        size, first_merge = len(part.words), num_words + len(merges)
        names = np.concatenate([first_word + np.arange(size), first_merge + np.arange(size - 1)])
        merges += names[part.children[size:]].tolist()
        roots.append(int(names[-1]))
        first_word += size
    while len(roots) > 1:
        pairs, first_merge = len(roots) // 2, num_words + len(merges)
        merges += [roots[2 * pair : 2 * pair + 2] for pair in range(pairs)]
        roots = [*range(first_merge, first_merge + pairs), *roots[2 * pairs :]]
    return merges
