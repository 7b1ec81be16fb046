"""Where a drawn tree's nodes lie. Every page takes its trees from here, in two forms: upright, with
the words along the bottom, and on its side, with the words down the left. `tree.css` shows the
upright one where it fits."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sentitree.trees import Tree
from sentitree.trees.tree import LEFT, LEVEL, RIGHT, positions_within

LONGEST_WORD = 18

_RADIUS, _MARGIN, _FONT_SIZE, _LINE_HEIGHT = 11, 4, 14, 25
_LEVEL_STEP, _LEAST_STEP = 27, 12
_NARROWEST = 342  # what a page has of 390 px


def shortened(word: str) -> str:
    return word if len(word) <= LONGEST_WORD else f"{word[:LONGEST_WORD]}…"


@lru_cache(50_000)
def _width(word: str) -> int:
    """A generous guess, as fonts differ. Emoji and East Asian letters are about square."""
    letters = shortened(word)
    ems = sum(1.25 if c > "\u2e7f" else 0.9 if c.isupper() or c in "mw" else 0.6 for c in letters)
    return round(max(2 * _RADIUS, ems * _FONT_SIZE)) + 7


def places(trees: Sequence[Tree], words: Sequence[Sequence[str]]) -> NDArray[np.int64]:
    """`[nodes + trees, 4]`: x and y upright, then x and y on its side. After each tree's nodes
    comes a row with its sizes."""
    lengths, edge = np.array([*map(len, words)]), _MARGIN + _RADIUS
    sizes, nodes = 2 * lengths - 1, np.concatenate([tree.nodes for tree in trees])
    node_rows, leaf_rows, size_rows = rows_of(lengths)
    widths = np.array([_width(word) for sentence in words for word in sentence])
    totals, widest = (f.reduceat(widths, lengths.cumsum() - lengths) for f in (np.add, np.maximum))

    # The words lie in a line, and a parent midway between its children.
    table = np.zeros((2 * lengths.sum(), 4), np.int64)
    along = table[:, ::3]
    along[leaf_rows, 0] = widths.cumsum() - (totals.cumsum() - totals).repeat(lengths) - widths // 2
    along[leaf_rows, 1] = edge + _LINE_HEIGHT * positions_within(lengths)
    children = nodes[:, LEFT : RIGHT + 1] + (size_rows - sizes).repeat(sizes)[:, None]
    rises = nodes[:, LEVEL] - 1
    for level in np.split(rises.argsort(), np.bincount(rises).cumsum())[1:-1]:
        along[node_rows[level]] = along[children[level]].sum(1) // 2

    tops, firsts = rises[sizes.cumsum() - 1], widest + edge
    steps = ((_NARROWEST - firsts - edge) // tops.clip(min=1)).clip(_LEAST_STEP, _LEVEL_STEP)
    table[node_rows, 1] = edge + (tops.repeat(sizes) - rises) * _LEVEL_STEP
    table[node_rows, 2] = firsts.repeat(sizes) + rises * steps.repeat(sizes)
    upright = totals, tops * _LEVEL_STEP + 2 * edge + _LINE_HEIGHT
    sideways = firsts + tops * steps + edge, 2 * edge + _LINE_HEIGHT * (lengths - 1)
    table[size_rows] = np.column_stack([*upright, *sideways])
    return table


def rows_of(lengths: NDArray[np.int64]) -> tuple[NDArray[np.int64], ...]:
    """In the `places` of trees of these lengths, the rows of the nodes, leaves and sizes."""
    ends = (2 * lengths).cumsum()
    firsts = ends - 2 * lengths
    return positions_within(2 * lengths - 1, firsts), positions_within(lengths, firsts), ends - 1
