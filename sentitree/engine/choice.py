"""Which way a network runs, and why."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

import torch
from torch import Tensor

from sentitree.engine.devices import full_precision
from sentitree.engine.eager import evaluate
from sentitree.engine.plan import Head, Plan
from sentitree.engine.precomputed import Precomputed
from sentitree.engine.replay import MOST_LEVELS
from sentitree.errors import SentitreeError
from sentitree.trees import TreeBatch

log = logging.getLogger(__name__)

type Words = tuple[Tensor, Tensor | None]  # what leaves return

# A plan takes as long as tens of eager steps. After the first few, each must be earned by calls.
_FREE_PLANS, _CALLS_PER_PLAN = 12, 100
_EAGER = "eager, as "


class Engine:
    """A network's own. Its methods take the network, whose `recursion(head)` is what they run.

    Attributes:
        is_eager: Whether to leave everything to plain autograd. A fit turns it off where that pays.
    """

    def __init__(self) -> None:
        self.begin(eager_as="no fit has begun")

    def __reduce__(self) -> Any:
        """A copy of a network has other weights, so it needs other runners."""
        return Engine, (), {"is_eager": self.is_eager, "_eager_as": self._eager_as}

    def begin(self, eager_as: str = "") -> None:
        """Start afresh. With a reason, everything runs eagerly."""
        self.is_eager, self._eager_as = bool(eager_as), eager_as or "was asked"
        self._plans: dict[Hashable, Plan] = {}
        self._steps: Counter[str] = Counter()
        self._calls = self._plans_made = 0

    def check_again(self) -> None:
        """Have each runner compared with the eager path when it is next used."""
        for plan in self._plans.values():
            plan.is_due = True

    @property
    def has_compiled(self) -> bool:
        """Whether a training step has run in the CPU's kernels."""
        return "compiled" in self._steps

    @property
    def path(self) -> str:
        """How the training steps have run, and why if it was eagerly."""
        if not self._steps:
            return _EAGER + (self._eager_as if self.is_eager else "no step asked it for a loss")
        ways = [way for way, _ in self._steps.most_common()]
        fast = next((way for way in ways if not way.startswith(_EAGER)), None)
        slow = next((way for way in ways if way.startswith(_EAGER)), None)
        if fast is None or slow is None:
            return ways[0]
        return f"{fast} for {self._steps[fast]:,} of {self._steps.total():,} steps, else {slow}"

    def loss(
        self, network: Any, words: Words, batch: TreeBatch, head: Head, *settings: Hashable
    ) -> tuple[Tensor, Tensor]:
        """The sum over all nodes of `head(network, states, targets, *settings)`: its first column
        times the batch's weight, and all of them without a gradient."""
        vectors, rows = _at_least_single(words[0]), words[1]

        def eagerly() -> tuple[Tensor, Tensor]:
            with full_precision(vectors):
                totals = evaluate(network.recursion(head, *settings), vectors, rows, batch).sum(0)
            return totals[0] * batch.weight, totals.detach()

        def again() -> Tensor:
            if plan.has_dropout:
                raise SentitreeError("with dropout, a second backward pass needs engine: eager")
            return eagerly()[0]

        if self.is_eager or not torch.is_grad_enabled():
            return eagerly()
        if not vectors.is_cpu and len(batch.level_sizes) > MOST_LEVELS:
            return self._noted(eagerly(), f"a tree has over {MOST_LEVELS} levels")
        plan, reason = self._plan(network, (vectors, rows), batch, head, settings, trains=True)
        if not reason:
            with plan.attempt("a step"), full_precision(vectors):
                totals, gradients = plan.runner.totals(vectors, _each(vectors, rows), batch)
            reason = plan.obstacle
        if not reason and vectors.is_cpu and not math.isfinite(totals[0] + gradients[0].sum()):
            reason = "compiled code gave numbers that are not finite"
        if reason:
            return self._noted(eagerly(), reason)
        self._steps[plan.runner.path] += 1
        inputs = vectors, *plan.runner.weights
        return Precomputed.apply(totals[0] * batch.weight, (gradients, again), *inputs), totals

    def outputs(self, network: Any, words: Words, batch: TreeBatch, head: Head) -> Tensor:
        """`head(network, states, targets)`, `[nodes, width]`."""
        vectors, rows = _at_least_single(words[0]), words[1]
        if (runner := self._evaluator(network, (vectors, rows), batch, head)) is not None:
            return runner.outputs(vectors, _each(vectors, rows), batch)
        with full_precision(vectors):
            return evaluate(network.recursion(head), vectors, rows, batch)

    def parents(
        self, network: Any, words: Words, batch: TreeBatch, head: Head
    ) -> Callable[[Tensor, Tensor], Tensor]:
        """From states and `[pairs, 2]` of their rows to the parents, outside autograd."""
        with torch.no_grad():
            runner = self._evaluator(network, (_at_least_single(words[0]), words[1]), batch, head)

        def eagerly(states: Tensor, pairs: Tensor) -> Tensor:
            parts = pairs.split(2048 if states.is_cpu else len(pairs))
            with full_precision(states):
                return torch.cat([network.cell(states[part].flatten(1)) for part in parts])

        return eagerly if runner is None else runner.parents

    def _evaluator(self, network: Any, words: Words, batch: TreeBatch, head: Head) -> Any:
        if self.is_eager or torch.is_grad_enabled() or not words[0].is_cpu:
            return None
        plan, reason = self._plan(network, words, batch, head, (), trains=False)
        return None if reason else plan.runner

    def _plan(
        self,
        network: Any,
        words: Words,
        batch: TreeBatch,
        head: Head,
        settings: tuple[Hashable, ...],
        trains: bool,
    ) -> tuple[Any, str]:
        """The plan for the model as it now is, and any reason not to use its runner."""
        self._calls += 1
        vectors, key = words[0], (head, trains, network.training)
        classes = batch.given_soft_targets.shape[1] * trains
        conditions = settings, vectors.dtype, vectors.device, vectors.shape[1], classes
        plan = self._plans.get(key)
        if plan is None or plan.conditions != conditions or not plan.is_current():
            if self._plans_made >= _FREE_PLANS + self._calls // _CALLS_PER_PLAN:
                return plan, (plan and plan.obstacle) or "what it reads keeps changing"
            self._plans_made += 1
            plan = self._plans[key] = Plan(network, head, settings, trains, conditions)
        if plan.is_due:
            plan.check((vectors, _each(*words)), batch)
        return plan, plan.obstacle

    def _noted(self, result: tuple[Tensor, Tensor], reason: str) -> tuple[Tensor, Tensor]:
        """A model that fails eagerly too has its own error, which needs no word about engines."""
        way = _EAGER + reason
        if way not in self._steps and result[0].isfinite():
            log.warning("The cell runs eagerly, as %s", reason)
        self._steps[way] += 1
        return result


def _at_least_single(vectors: Tensor) -> Tensor:
    return vectors if vectors.element_size() >= 4 else vectors.float()


def _each(vectors: Tensor, rows: Tensor | None) -> Tensor:
    return torch.arange(len(vectors), device=vectors.device) if rows is None else rows
