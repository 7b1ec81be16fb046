"""Where a drawn tree's nodes lie. Every page takes its trees from here, in two forms: upright, with
the words along the bottom, and on its side, with the words down the left. `tree.css` shows the
upright one where it fits."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from sentitree.trees import Tree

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


def places(tree: Tree, words: Sequence[str]) -> NDArray[np.int64]:
    """`[nodes + 1, 4]`: x and y upright, then x and y on its side. The last row has the sizes."""
    widths, edge = [*map(_width, words)], _MARGIN + _RADIUS
    across = [end - width // 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    down = [edge + _LINE_HEIGHT * line for line in range(len(words))]
    for left, right in tree.children[len(words) :].tolist():
        across.append((across[left] + across[right]) // 2)
        down.append((down[left] + down[right]) // 2)

    rises = tree.levels - 1
    top, first = int(rises[-1]), max(widths) + edge
    step = min(_LEVEL_STEP, max(_LEAST_STEP, (_NARROWEST - first - edge) // max(1, top)))
    table = np.empty((len(rises) + 1, 4), np.int64)
    table[:-1].T[:] = across, edge + (top - rises) * _LEVEL_STEP, first + rises * step, down
    upright = sum(widths), top * _LEVEL_STEP + 2 * edge + _LINE_HEIGHT
    table[-1] = *upright, first + top * step + edge, down[len(words) - 1] + edge
    return table
