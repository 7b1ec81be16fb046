"""CPU threads: how many a network can use, and sharing large chunks among them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits

from sentitree.models import Network, WordTable, helpers

Item = TypeVar("Item")
Result = TypeVar("Result")

# Multiplications for each tree node in a batch, below which a further thread costs more in waking
# and waiting than it saves. Torch's threads need more: each must take its part of every operation,
# even when another job has its core.
_WORK_PER_HELPER = 2_000_000
_WORK_PER_TORCH_THREAD = 50_000_000


def useful_threads(network: Network, batch_size: int, available: int) -> tuple[int, ...]:
    """For `set_threads`. From the sizes alone, so that the same seed gives the same result."""
    tables = {p for m in network.modules() if isinstance(m, WordTable) for p in m.parameters()}
    work = batch_size * sum(p.numel() for p in network.parameters() if p not in tables)
    needs = (_WORK_PER_HELPER, _WORK_PER_TORCH_THREAD)
    return tuple(max(1, min(available, work // need)) for need in needs)


def set_threads(count: int, for_torch: int | None = None) -> None:
    """For the work that runs on NumPy and, unless `for_torch` differs, for torch."""
    threadpool_limits(1, "blas")
    _use(count, for_torch or count)


def _use(for_helpers: int, for_torch: int) -> None:
    helpers.threads = for_helpers
    torch.set_num_threads(for_torch)


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], allowed: bool
) -> Iterator[Result]:
    """Results in order. An item for each thread scales better than all threads on one item."""
    before = helpers.threads, torch.get_num_threads()
    count = max(before)
    if count == 1 or not allowed:
        yield from map(work, items)
        return
    _use(1, 1)
    try:
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(count) as pool:
            pending: deque[Future[Result]] = deque()
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > count:  # a bounded queue, so that memory stays flat
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    finally:
        _use(*before)
