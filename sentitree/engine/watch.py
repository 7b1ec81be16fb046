"""Noticing, at every step and in microseconds, that something which a model reads has changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from operator import call, is_
from types import CellType
from typing import Any

import torch
from torch import Tensor

from sentitree.engine.obstacle import Obstacle
from sentitree.engine.reach import MISSING, Reach


def _is_same(a: object, b: object) -> bool:
    return a is b or (type(a) is type(b) and type(a) in (int, float, str) and a == b)


class Watch:
    """Over all that is within a model's reach. The values of floating-point tensors are exempt,
    since a runner reads them anew at each step.

    Attributes:
        tensors: All that the model can read.
        weights: Those of them that are trained.
    """

    def __init__(self, reach: Reach) -> None:
        self._reach, self.tensors = reach, reach.tensors
        self.weights = [tensor for tensor in reach.tensors if tensor.requires_grad]
        dictionaries = [c.values() for c in reach.collections if isinstance(c, dict)]
        self._items = [*reach.collections, *dictionaries]
        self._values, self._numbers = self._current_values(), self._current_numbers()
        # Compiled code has its indices built in.
        indices = (t for t in reach.tensors if t.is_cpu and not t.is_floating_point())
        self._indices = [(tensor, tensor.clone()) for tensor in indices]

    def is_current(self) -> bool:
        if self._current_numbers() != self._numbers:
            return False
        now, then = self._current_values(), self._values
        # Neither list can be the longer, and `strict` would need Python 3.14 on a GPU's host.
        is_same = all(map(is_, now, then)) or all(map(_is_same, now, then))  # noqa: B912
        return is_same and all(tensor.equal(before) for tensor, before in self._indices)

    def _current_values(self) -> list[object]:
        return [*map(call, self._reach.readers), *chain.from_iterable(self._items)]

    def _current_numbers(self) -> list[object]:
        places = ((tensor.data_ptr(), tensor.requires_grad) for tensor in self.tensors)
        return [*map(len, self._reach.collections), *places]

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """For calls of the model that are not the user's. Whatever they change is put back, and is
        an obstacle, as a runner would never change it again."""
        restorers = [*map(_restorer, [*self._reach.holders.values(), *self._reach.collections])]
        tensors = [(tensor, tensor.detach(), tensor.detach().clone()) for tensor in self.tensors]
        try:
            yield
        finally:
            changed = [entry for entry in tensors if not _has_same_numbers(*entry[1:])]
            if changed or not self.is_current():
                for restore in restorers:
                    restore()
                for tensor, memory, _ in tensors:
                    tensor.data = memory
                for _, memory, numbers in changed:
                    memory.data.copy_(numbers)
                what = "a weight or a buffer" if changed else "a variable or an attribute"
                raise Obstacle(f"it changes {what} as it runs")


def _has_same_numbers(a: Tensor, b: Tensor) -> bool:
    return bool(torch.isclose(a, b, rtol=0, atol=0, equal_nan=True).all())


def _restorer(holder: Any) -> Callable[[], object]:
    """A function that gives the holder its present contents again."""
    match holder:
        case CellType():
            return partial(setattr, holder, "cell_contents", holder.cell_contents)
        case list():
            return partial(holder.__setitem__, slice(None), [*holder])
        case set():
            return partial(_refill, holder, {*holder})
        case dict():
            return partial(_reset, holder, {**holder}, holder.__setitem__, holder.__delitem__)
    store, delete = partial(setattr, holder), partial(delattr, holder)
    return partial(_reset, vars(holder), {**vars(holder)}, store, delete)


def _refill(items: set[Any], before: set[Any]) -> None:
    items.clear()
    items.update(before)


def _reset(
    now: Any, before: dict[Any, Any], store: Callable[..., object], delete: Callable[..., object]
) -> None:
    for key in now.keys() - before.keys():
        delete(key)
    for key, value in before.items():
        if now.get(key, MISSING) is not value:
            store(key, value)
