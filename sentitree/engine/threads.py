"""How many threads compiled code may take, and how it shares work among them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch

_count: int | None = None


def set_threads(count: int, for_torch: bool = True) -> None:
    """For compiled code and, if `for_torch`, for torch. Its threads spin while they wait for each
    other, so on small operations they gain nothing and stall any other job."""
    global _count
    _count = count
    torch.set_num_threads(count if for_torch else 1)


def thread_count() -> int:
    return _count or torch.get_num_threads()


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, "engine", torch.set_flush_denormal, (True,))


def share_out(work: Callable[[int], object], shares: int) -> None:
    """Helpers sleep while they wait, and a share that none has begun is done by the caller. So a
    second fit on the same cores is not held up, and the result is the same either way."""
    offers = {share: _helpers(shares - 1).submit(work, share) for share in range(1, shares)}
    work(0)
    for share, offer in offers.items():
        work(share) if offer.cancel() else offer.result()
