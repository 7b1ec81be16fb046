"""A text's trees in the compact form that the page's `trees.js` unpacks."""

import numpy as np
from numpy.typing import NDArray

from sentitree.inference.prediction import Prediction
from sentitree.render.layout import places


def packed_trees(prediction: Prediction) -> NDArray[np.uint8]:
    """The bytes of a row for each node, and of one more after each sentence.

    Two numbers of 32 bits come first. For a word, they are the characters since the word before,
    and its length, negated. For a longer phrase they are how far back its children are. Then come
    16 bits each for the label, its percentage and the four `places`. Small numbers compress well.
    """
    tables, done = [], 0
    pairs = zip(prediction.sentences, prediction.shown(), strict=True)
    for ((tree, probabilities), offsets), (_, words) in pairs:
        wide, narrow = (np.zeros((len(tree.nodes) + 1, n), t) for n, t in ((2, "<i4"), (6, "<i2")))
        wide[:-1] = np.arange(len(tree.nodes))[:, None] - tree.children
        bounds = np.array(offsets).ravel()
        wide[: len(offsets)] = np.diff(bounds, prepend=done).reshape(-1, 2) * (1, -1)
        narrow[:-1, 0], narrow[:-1, 1] = probabilities.argmax(1), 100 * probabilities.max(1) + 0.5
        narrow[:, 2:] = places(tree, words)
        tables.append(np.hstack([wide.view(np.uint8), narrow.view(np.uint8)]))
        done = bounds[-1]
    return np.concatenate(tables)
