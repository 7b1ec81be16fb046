"""Threads that take a share of large work on NumPy arrays.

The BLAS's own threads wait for each other by spinning, so two fits on the same cores would each
take three times as long as on one thread. These sleep, and a share that no helper has begun is
done by the caller. The shares are the same either way, and so is the result.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np

from sentitree.models.arrays import Array

Part = TypeVar("Part")

LEAST_SHARE = 8_000_000  # multiplications; fewer take about as long as waking a thread
_VECTOR = 16  # floats

threads = 1  # the caller's own counts as one


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, "helper")


def share(work: Callable[[Part], object], parts: Sequence[Part]) -> None:
    """Calls `work` on every part. The caller starts with the first, and helpers with the last."""
    offers = [_pool(threads - 1).submit(work, part) for part in parts[:0:-1]]
    work(parts[0])
    begun = []
    for offer, part in zip(reversed(offers), parts[1:], strict=True):
        if offer.cancel():
            work(part)
        else:
            begun.append(offer)
    for offer in begun:
        offer.result()


def shared_product(x: Array, y: Array) -> Array:
    """`x @ y`, for `[rows, inner]` and `[..., inner, columns]`."""
    count = min(threads, len(x) * y.size // LEAST_SHARE) if isinstance(x, np.ndarray) else 1
    if count < 2:
        return x @ y
    rows, columns = len(x), y.shape[-1]
    result = np.empty((*y.shape[:-2], rows, columns), x.dtype)

    def multiply(cut: slice) -> None:
        # The longer side is cut, since every thread has to read the other operand whole.
        if rows > columns:
            np.matmul(x[cut], y, result[..., cut, :])
        else:
            np.matmul(x, y[..., cut], result[..., cut])

    length = max(rows, columns)
    size = -(-length // (count * _VECTOR)) * _VECTOR
    share(multiply, [slice(start, start + size) for start in range(0, length, size)])
    return result
