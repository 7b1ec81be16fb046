"""Trees that ignore the words: the baselines against which real structure is measured."""

import random
from collections.abc import Sequence
from typing import Literal

from sentitree.trees.tree import Tree, build_trees

Shape = Literal["balanced", "left", "right", "random"]


def shaped_trees(sentences: Sequence[Sequence[str]], shape: Shape, seed: int = 0) -> list[Tree]:
    """Unlabelled trees. A random one splits each phrase at a uniformly drawn point."""
    draw = random.Random()
    choose_split = {
        "balanced": lambda start, end: (start + end + 1) // 2,
        "left": lambda _, end: end - 1,
        "right": lambda start, _: start + 1,
        "random": lambda start, end: draw.randrange(start + 1, end),
    }[shape]
    merges: list[list[int]] = []
    for words in sentences:
        if shape == "random":  # a sentence gets the same tree whatever stands beside it
            draw.seed(f"{seed} {' '.join(words)}")
        # Phrases are numbered downwards from the root, so parents end up after their children.
        phrases, top_down = [(0, len(words))] if len(words) > 1 else [], []
        root = 2 * len(words) - 2
        for start, end in phrases:
            split = choose_split(start, end)
            pair = []
            for first, last in ((start, split), (split, end)):
                if last - first > 1:
                    pair.append(root - len(phrases))
                    phrases.append((first, last))
                else:
                    pair.append(first)
            top_down.append(pair)
        merges += reversed(top_down)
    return build_trees(sentences, merges)
