"""Texts' trees in the compact form that the page's `trees.js` unpacks."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sentitree.inference.prediction import Prediction
from sentitree.render.layout import places, rows_of
from sentitree.trees.tree import positions_within


def packed_trees(predictions: Sequence[Prediction]) -> list[NDArray[np.uint8]]:
    """For each text, the bytes of a row for each node, and of one more after each sentence.

    Two numbers of 32 bits come first. For a word, they are the characters since the word before,
    and its length, negated. For a longer phrase they are how far back its children are. Then come
    16 bits each for the label, its percentage and the four `places`. Small numbers compress well.
    """
    scored, words = zip(*(sentence for p in predictions for sentence in p.shown()), strict=True)
    trees, lengths = [sentence.tree for sentence in scored], np.array([*map(len, words)])
    node_rows, leaf_rows, _ = rows_of(lengths)
    wide, narrow = (np.zeros((2 * lengths.sum(), n), t) for n, t in ((2, "<i4"), (6, "<i2")))
    children = np.concatenate([tree.children for tree in trees])
    wide[node_rows] = positions_within(2 * lengths - 1)[:, None] - children

    texts = [[span for _, offsets in p.sentences for span in offsets] for p in predictions]
    counts, bounds = np.array([*map(len, texts)]), np.fromiter(chain(*chain(*texts)), np.int32)
    gaps, firsts = np.diff(bounds, prepend=0), 2 * (counts.cumsum() - counts)
    gaps[firsts] = bounds[firsts]
    wide[leaf_rows] = gaps.reshape(-1, 2) * (1, -1)

    probabilities = np.concatenate([sentence.probabilities for sentence in scored])
    narrow[node_rows, 0] = probabilities.argmax(1)
    narrow[node_rows, 1] = 100 * probabilities.max(1) + 0.5
    narrow[:, 2:] = places(trees, words)
    return np.split(np.hstack([wide.view(np.uint8), narrow.view(np.uint8)]), firsts[1:])
