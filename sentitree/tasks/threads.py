"""CPU threads: how many a network can use, and sharing large chunks among them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits

from sentitree.models import Network, WordTable

Item = TypeVar("Item")
Result = TypeVar("Result")

# Multiplications for each tree node in a batch, below which a further thread costs more in waking
# and waiting than it saves.
_WORK_PER_THREAD = 2_000_000


def useful_threads(network: Network, batch_size: int, available: int) -> int:
    """A function of the sizes alone, so that the same seed gives the same result."""
    tables = {p for m in network.modules() if isinstance(m, WordTable) for p in m.parameters()}
    work = batch_size * sum(p.numel() for p in network.parameters() if p not in tables)
    return max(1, min(available, work // _WORK_PER_THREAD))


def set_threads(count: int) -> None:
    """For torch, and for the BLAS behind NumPy."""
    torch.set_num_threads(count)
    threadpool_limits(count, "blas")


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], allowed: bool
) -> Iterator[Result]:
    """Results in order. An item for each thread scales better than all threads on one item."""
    count = torch.get_num_threads()
    if count == 1 or not allowed:
        yield from map(work, items)
        return
    set_threads(1)
    try:
        with ThreadPoolExecutor(count) as pool:
            pending: deque[Future[Result]] = deque()
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > count:  # a bounded queue, so that memory stays flat
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    finally:
        set_threads(count)
