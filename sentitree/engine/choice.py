"""Which way a network runs, and why."""

import logging
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import torch
from torch import Tensor

from sentitree.engine.eager import Recursion, ascend
from sentitree.engine.replay import MOST_LEVELS, Replays
from sentitree.engine.watch import Watch
from sentitree.errors import SentitreeError
from sentitree.trees import TreeBatch

log = logging.getLogger(__name__)

type Head = Callable[..., Tensor]

_MOST_VERSIONS = 24
_threads: int | None = None


def set_threads(count: int, for_torch: bool = True) -> None:
    """For compiled code and, if `for_torch`, for torch. Its threads spin while they wait for each
    other, so on small operations they gain nothing and stall any other job."""
    global _threads
    _threads = count
    torch.set_num_threads(count if for_torch else 1)


def has_bfloat16(device: str) -> bool:
    """Without instructions for it, a step takes many times as long as in single precision."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(has for name, has in torch.cpu.get_capabilities().items() if name.endswith("bf16"))


def _full_precision(tensor: Tensor) -> AbstractContextManager[object]:
    """Rounding errors would pile up along a tree."""
    device = "cpu" if tensor.is_cpu else tensor.device.type
    is_mixed = not tensor.is_meta and torch.is_autocast_enabled(device)
    return torch.autocast(device, enabled=False) if is_mixed else nullcontext()


class _Precomputed(torch.autograd.Function):
    """A loss whose gradients were worked out along with it."""

    @staticmethod
    def forward(ctx: Any, loss: Tensor, results: Any, *inputs: Tensor) -> Tensor:
        ctx.gradients, ctx.eagerly = results
        ctx.inputs = inputs
        return loss.to(inputs[0].dtype, copy=True)

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        # They are handed over, not copied. A second call or a second derivative starts afresh.
        gradients, ctx.gradients, is_nested = ctx.gradients, None, torch.is_grad_enabled()
        if gradients is None or is_nested:
            with torch.enable_grad():
                loss, wanted = ctx.eagerly(), [x for x in ctx.inputs if x.requires_grad]
            found = iter(
                torch.autograd.grad(
                    loss, wanted, scale, is_nested, is_nested, materialize_grads=True
                )
            )
            return None, None, *(next(found) if x.requires_grad else None for x in ctx.inputs)
        if scale.is_cpu and scale.item() == 1:
            return None, None, *(gradient.detach() for gradient in gradients)
        return None, None, *(gradient * scale for gradient in gradients)


class _Choice(NamedTuple):
    """A compiled or replayed `runner`, or else the `obstacle` to one."""

    runner: Any = None
    obstacle: str = ""


class Engine:
    """A network's own. Its methods take the network, whose `recursion(head)` is what they run.

    Attributes:
        is_eager: Whether to leave everything to plain autograd. A fit turns it off where that pays.
        path: How the latest training step ran, and why if it was eagerly.
    """

    def __init__(self) -> None:
        self.is_eager, self.path = True, "eager"
        self._watch: Watch | None = None
        self._choices: dict[Hashable, tuple[_Choice, Watch]] = {}

    def __reduce__(self) -> Any:
        """A copy of a network has other weights, so it needs other runners."""
        return Engine, (), {"is_eager": self.is_eager, "path": self.path}

    def loss(
        self,
        network: Any,
        words: tuple[Tensor, Tensor | None],
        batch: TreeBatch,
        head: Head,
        *settings: Hashable,
    ) -> tuple[Tensor, Tensor]:
        """The sum over all nodes of `head(network, states, facts, *settings)`: its first column
        times the batch's weight, and all of them without a gradient."""
        vectors, rows = _at_least_single(words[0]), words[1]

        def eagerly() -> Tensor:
            return self._eager(network, vectors, rows, batch, head, settings).sum(0)

        is_suited = torch.is_grad_enabled() and (
            vectors.is_cpu or len(batch.level_sizes) <= MOST_LEVELS
        )
        answers = batch.given_answers.shape[1]
        runner = (
            self._runner(network, vectors, head, settings, True, answers) if is_suited else None
        )
        if runner is not None:
            try:
                with _full_precision(vectors):
                    totals, gradients = runner.totals(
                        vectors, _each(vectors, rows), batch, _count()
                    )
            except RuntimeError as error:
                if not isinstance(runner, Replays) or isinstance(error, torch.OutOfMemoryError):
                    raise
                self._give_up(f"capturing a CUDA graph failed ({str(error).splitlines()[0]})")
                self.is_eager, runner = True, None
        if runner is None:
            totals = eagerly()
            return totals[0] * batch.weight, totals.detach()

        def again() -> Tensor:
            if runner.has_noise:
                raise SentitreeError("with dropout, a second backward pass needs engine: eager")
            return eagerly()[0] * batch.weight

        assert self._watch is not None
        loss = totals[0] * batch.weight
        return _Precomputed.apply(loss, (gradients, again), vectors, *self._watch.weights), totals

    def outputs(
        self, network: Any, words: tuple[Tensor, Tensor | None], batch: TreeBatch, head: Head
    ) -> Tensor:
        """`head(network, states, facts)`, `[nodes, width]`."""
        vectors, rows = _at_least_single(words[0]), words[1]
        if (runner := self._evaluator(network, vectors, head)) is None:
            return self._eager(network, vectors, rows, batch, head, ())
        return runner.outputs(vectors, _each(vectors, rows), batch, _count())

    def parents(
        self, network: Any, vectors: Tensor, head: Head
    ) -> Callable[[Tensor, Tensor], Tensor]:
        """From states and `[pairs, 2]` of their rows to the parents, outside autograd."""
        with torch.no_grad():
            runner = self._evaluator(network, _at_least_single(vectors), head)
        if runner is not None:
            return lambda states, pairs: runner.parents(states, pairs, _count())

        def eagerly(states: Tensor, pairs: Tensor) -> Tensor:
            parts = pairs.split(2048 if states.is_cpu else len(pairs))
            with _full_precision(states):
                return torch.cat([network.cell(states[part].flatten(1)) for part in parts])

        return eagerly

    def _eager(
        self,
        network: Any,
        vectors: Tensor,
        rows: Tensor | None,
        batch: TreeBatch,
        head: Head,
        settings: Any,
    ) -> Tensor:
        recursion: Recursion = network.recursion(head, *settings)
        with _full_precision(vectors):
            states = ascend(recursion.checked_parents, recursion.leaf_states(vectors, rows), batch)
            return recursion.head(states, batch.facts.to(states.dtype))

    def _evaluator(self, network: Any, vectors: Tensor, head: Head) -> Any:
        is_suited = vectors.is_cpu and not torch.is_grad_enabled()
        return self._runner(network, vectors, head, (), False) if is_suited else None

    def _runner(
        self,
        network: Any,
        vectors: Tensor,
        head: Head,
        settings: Any,
        trains: bool,
        answers: int = 0,
    ) -> Any:
        """A runner stands for the modules as they were, so any change to them gets another."""
        if self.is_eager:
            return None
        if self._watch is None or self._watch.current_version() != self._watch.version:
            self._watch = Watch(network)
        if (key := (self._watch.version, head, settings, trains, answers)) not in self._choices:
            recursion = network.recursion(head, *settings)
            built = self._build(network, recursion, vectors, self._watch, trains, answers)
            self._choices[key] = built, self._watch
        (runner, obstacle), _ = self._choices[key]
        if trains and obstacle:
            self._give_up(obstacle)
        elif trains:
            self.path = "compiled" if vectors.is_cpu else "replayed"
        return runner

    def _build(
        self,
        network: Any,
        recursion: Recursion,
        vectors: Tensor,
        watch: Watch,
        trains: bool,
        answers: int,
    ) -> _Choice:
        if len(self._choices) >= _MOST_VERSIONS:
            self.is_eager = trains
            return _Choice(obstacle="its modules' attributes keep changing")
        if watch.has_hooks:
            return _Choice(obstacle="a module has hooks")
        if vectors.is_cuda:
            return _Choice(Replays(network, recursion, watch.weights))
        if not vectors.is_cpu or vectors.dtype != torch.float32:
            return _Choice(
                obstacle=f"nothing is compiled for {vectors.dtype} on {vectors.device.type}"
            )
        from sentitree.engine.cpu.machine import Machine  # only now, for `predict` to start quickly
        from sentitree.engine.cpu.rules import NotCompilableError

        try:
            with _full_precision(vectors):
                weights = watch.weights if trains else None
                return _Choice(Machine(recursion, vectors.shape[1], weights, answers))
        except NotCompilableError as error:
            return _Choice(obstacle=str(error))
        except OSError as error:
            return _Choice(obstacle=f"compiled code cannot be cached ({error})")

    def _give_up(self, reason: str) -> None:
        if self.path != (path := f"eager, as {reason}"):
            log.warning("The cell runs eagerly, as %s", reason)
        self.path = path


def _count() -> int:
    return _threads or torch.get_num_threads()


def _at_least_single(vectors: Tensor) -> Tensor:
    return vectors if vectors.element_size() >= 4 else vectors.float()


def _each(vectors: Tensor, rows: Tensor | None) -> Tensor:
    return torch.arange(len(vectors), device=vectors.device) if rows is None else rows
