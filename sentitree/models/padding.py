"""Grouping sequences so that little work goes into their padding."""

import math
from collections.abc import Sequence


def like_lengths(
    lengths: Sequence[int], most: int, most_padding: float = math.inf
) -> list[list[int]]:
    """Their indices, shortest first, in groups that hold at most `most` items once padded."""
    groups: list[list[int]] = []
    items = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        items += lengths[index]
        padded = lengths[index] * (len(groups[-1]) + 1) if groups else math.inf
        if padded > most or padded - items > most_padding:
            groups.append([])
            items = lengths[index]
        groups[-1].append(index)
    return groups
