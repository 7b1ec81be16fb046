"""A runner for a model as it now is, or the reason why it has none."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from sentitree.engine.checks import compare, rehearse
from sentitree.engine.devices import full_precision
from sentitree.engine.obstacle import Obstacle
from sentitree.engine.reach import Reach
from sentitree.engine.replay import Replays
from sentitree.engine.watch import Watch
from sentitree.trees import TreeBatch

type Head = Callable[..., Tensor]

# How many of a batch's trees are compared, and up to which level. Eager time grows with the levels,
# and so do rounding errors.
_FIRST_SAMPLE, _LATER_SAMPLE = (64, 32), (8, 4)


class Plan:
    """Nothing that goes wrong here is an error, since plain autograd can always take over.

    Attributes:
        conditions: What it was made for, beside the model.
        runner: None if there is an `obstacle`.
        is_due: Whether the runner is to be compared with the eager path at its next use.
    """

    def __init__(
        self,
        network: Any,
        head: Head,
        settings: tuple[Hashable, ...],
        trains: bool,
        conditions: object,
    ) -> None:
        self.conditions, self._network, self._trains = conditions, network, trains
        self.runner: Any = None
        self.obstacle, self.has_dropout, self.is_due = "", False, True
        self._model = network.recursion(head, *settings)
        self._watch: Watch | None = None
        with self.attempt("reading its code"):
            reach = Reach(network, head, settings)
            self._watch, self.obstacle = Watch(reach), reach.obstacle

    def is_current(self) -> bool:
        return self._watch is None or self._watch.is_current()

    def check(self, words: tuple[Tensor, Tensor], batch: TreeBatch) -> None:
        """Builds the runner, if that is still to do, and compares it with the eager path."""
        self.is_due, vectors, watch = False, words[0], self._watch
        if self.obstacle or watch is None:
            return
        weights = watch.weights if self._trains else None
        with (
            self.attempt("tracing it" if vectors.is_cpu else "capturing it"),
            torch.inference_mode(False),
            torch.set_grad_enabled(self._trains),
            full_precision(vectors),
        ):
            if self.runner is not None:
                compare(self.runner, self._model, weights, words, batch, _LATER_SAMPLE)
                return
            if not (vectors.is_cuda or (vectors.is_cpu and vectors.dtype == torch.float32)):
                raise Obstacle(f"nothing is compiled for {vectors.dtype} on {vectors.device.type}")
            with watch.unchanged():
                self.has_dropout = rehearse(self._model, vectors, batch, weights)
            with watch.unchanged():
                self.runner = self._build(watch, vectors, batch)
                compare(self.runner, self._model, weights, words, batch, _FIRST_SAMPLE)

    def _build(self, watch: Watch, vectors: Tensor, batch: TreeBatch) -> Any:
        if vectors.is_cuda:
            return Replays(self._network, self._model, watch.weights, watch.tensors, vectors.device)
        from sentitree.engine.cpu.machine import Machine  # only now, for `predict` to start quickly

        weights, classes = (
            (watch.weights, batch.given_soft_targets.shape[1]) if self._trains else (None, 0)
        )
        return Machine(self._model, vectors.shape[1], weights, classes)

    @contextmanager
    def attempt(self, activity: str) -> Iterator[None]:
        """Any error in the block becomes the obstacle."""
        try:
            yield
        except Obstacle as obstacle:
            self.runner, self.obstacle = None, str(obstacle)
        except Exception as error:  # noqa: BLE001 (if it is the model's own, the eager path has it too)
            cause = ": ".join([type(error).__name__, *str(error).splitlines()[:1]])
            self.runner, self.obstacle = None, f"{activity} failed ({cause[:150]})"
