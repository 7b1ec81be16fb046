"""A network's cell, compiled for the CPU."""

import hashlib
import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from platformdirs import user_cache_path
from torch import Tensor

from sentitree.engine.eager import Recursion
from sentitree.engine.cpu.program import LANES, SHARED, SIZES, SUMS, Layout, Op, Program, padded
from sentitree.engine.cpu.tracing import Call, traced
from sentitree.errors import SentitreeError
from sentitree.overrides import overridden
from sentitree.trees import TreeBatch
from sentitree.trees.batch import NUM_FACTS

log = logging.getLogger(__name__)

_WORK_PER_THREAD = 1_500_000  # multiplications; fewer take about as long as waking a thread
_PACKAGE = Path(__file__).parent.parent.parent
_SOURCES = (
    "engine/cpu/lanes",
    "engine/cpu/kernels",
    "engine/cpu/forest",
    "engine/cpu/program",
    "trees/tree",
    "trees/batch",
)
_NO_ROWS, _NO_POSITIONS = np.empty((0, 0), np.float32), np.empty(0, np.int64)


@cache
def kernels() -> Any:
    """Parallel fits take turns here, so the first fills Numba's cache and the others read it."""
    import numba
    from numba.core import event

    class Notice(event.Listener):
        is_given = False

        def on_start(self, _: object) -> None:
            if not self.is_given:
                log.info("Compiling the CPU kernels, once for this installation")
            self.is_given = True

        def on_end(self, _: object) -> None:
            pass

    # Numba watches only the file of each cached function, so any change gets another folder.
    sources = (_PACKAGE / f"{name}.py" for name in _SOURCES)
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    folder = user_cache_path("sentitree") / f"kernels-{digest}"
    with (
        FileLock(folder / "lock"),
        overridden(vars(numba.config), CACHE_DIR=str(folder)),
        event.install_listener("numba:run_pass", Notice()),
    ):
        from sentitree.engine.cpu.forest import parents, trees
        from sentitree.engine.cpu.kernels import adagrad, pack, unpack
    return SimpleNamespace(parents=parents, trees=trees, adagrad=adagrad, pack=pack, unpack=unpack)


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, "engine", torch.set_flush_denormal, (True,))


def _share_out(work: Callable[[int], object], shares: int) -> None:
    """Helpers sleep while they wait, and a share that none has begun is done by the caller. So a
    second fit on the same cores is not held up, and the result is the same either way."""
    offers = {share: _helpers(shares - 1).submit(work, share) for share in range(1, shares)}
    work(0)
    for share, offer in offers.items():
        work(share) if offer.cancel() else offer.result()


def _repeat(calls: Sequence[Call]) -> None:
    for call, args, kwargs, result in calls:
        if (fresh := call(*args, **kwargs)) is not result:
            result.copy_(fresh.view_as(result))


class Machine:
    """The four programs of a `Recursion`, which hold on to its weights' memory.

    Args:
        weights: Those to give gradients for, or None for evaluation.
        answers: How many columns the batches' `answers` have.
    """

    def __init__(
        self, model: Recursion, word_dim: int, weights: Sequence[Tensor] | None, answers: int = 0
    ) -> None:
        num_facts = NUM_FACTS + answers

        def of_nodes(x: Tensor) -> Tensor:
            return model.head(x[:, :-num_facts], x[:, -num_facts:].detach())

        words = traced(model.words, [word_dim], weights)
        leaves = traced(model.leaves, [words.width], weights)
        parents = traced(model.checked_parents, [leaves.width] * 2, weights)
        head = traced(of_nodes, [leaves.width + num_facts], weights)
        traces = words, leaves, parents, head
        layouts = [trace.program.lay_out() for trace in traces]

        # The programs' code, shared areas and sums each lie end to end.
        code = np.concatenate([layout.code for layout in layouts])
        facts = np.stack([layout.facts for layout in layouts])
        facts[1:, :SIZES] += facts[:-1, SIZES - 1, None].cumsum(0)
        shared, sums = (np.append(0, facts[:, SIZES + area].cumsum()) for area in (SHARED, SUMS))
        self._shared = torch.zeros(shared[-1] + LANES)
        self._sums_size = sums[-1] + LANES
        self._widths = np.array([word_dim, words.width, leaves.width + num_facts, head.width])
        reaches = 0, layouts[0].reach, max(layouts[1].reach, layouts[2].reach), layouts[3].reach
        strides = np.array([padded(width) for width in np.maximum(self._widths, reaches)])
        self._machine = code, facts, self._shared.data_ptr() // 4 + shared, self._widths, strides

        self._before = [call for trace in traces for call in trace.before]
        self._after = [call for trace in traces for call in trace.after]
        self._operands: list[tuple[Any, int]] = []
        self._sums: list[tuple[int, int, Any]] = []
        for stage, trace in enumerate(traces):
            self._connect(trace.program, layouts[stage], shared[stage], sums[stage])
        self._weights, self._answers = weights or (), answers
        self._shares_of_gradients = [
            [part for trace in traces for part in trace.gradients[i : i + 1] if part is not None]
            for i in range(len(self._weights))
        ]
        self.has_noise = bool((code[:, 0, 0] == Op.NOISE).any())
        self._work_per_node = int((code[:, 0, 1] * np.maximum(code[:, 0, 2], 8)).sum()) // 2
        self._kernels, self._lock = kernels(), threading.Lock()

    def _connect(self, program: Program, layout: Layout, shared: int, sums: int) -> None:
        """Note where a program's operands come from, and where its sums go."""
        self._shared[shared : shared + len(program.constants)] = torch.tensor(program.constants)
        for buffer, source in program.operands.items():
            shape, tensor = program.buffers[buffer][1:], source
            if source.dtype != torch.float32 or (shape[0] == 1 and not source.is_contiguous()):
                tensor = torch.empty(source.shape)
                self._before.append((Tensor.detach, [source], {}, tensor))
            at = self._shared.data_ptr() // 4 + shared + layout.places[buffer, 1]
            self._operands.append((tensor.view(shape).numpy(), at))
        for buffer, tensor in program.sums.items():
            _, offset, stride, _ = layout.places[buffer]
            self._sums.append((sums + offset, stride, tensor.detach().numpy()))

    def totals(
        self, vectors: Tensor, rows: Tensor, batch: TreeBatch, threads: int
    ) -> tuple[Tensor, list[Tensor]]:
        """The head's results, summed; and the gradient of the first, times the batch's weight, by
        the vectors and by each weight."""
        shares = self._shares(len(batch.table), threads)
        of_vectors = np.zeros((shares, *vectors.shape), np.float32)
        sums = np.zeros((shares, self._sums_size), np.float32)
        totals = np.zeros((shares, self._widths[-1]))
        with self._lock:
            results = [(of_vectors[i], _NO_ROWS, totals[i], sums[i]) for i in range(shares)]
            self._run(vectors, rows, batch, _NO_POSITIONS, results)
            for place in self._sums:
                self._kernels.unpack(sums, *place)
            _repeat(self._after)
            gradients = [
                sum(parts[1:], parts[0].clone()) if parts else torch.zeros_like(weight)
                for weight, parts in zip(self._weights, self._shares_of_gradients, strict=True)
            ]
        total, of_words = (torch.from_numpy(sum(x[1:], x[0])) for x in (totals, of_vectors))
        return total, [of_words, *gradients]

    def outputs(self, vectors: Tensor, rows: Tensor, batch: TreeBatch, threads: int) -> Tensor:
        """The head's results, `[nodes, width]`."""
        outputs = np.empty((len(batch.table), self._widths[-1]), np.float32)
        wanted = _NO_ROWS, outputs, np.empty(0), np.empty(0, np.float32)
        results = [wanted] * self._shares(len(outputs), threads)
        with self._lock:
            self._run(vectors, rows, batch, batch.positions, results)
        return torch.from_numpy(outputs)

    def parents(self, states: Tensor, pairs: Tensor, threads: int) -> Tensor:
        """`[pairs, width]`, from `[pairs, 2]` of rows of `states`."""
        out = np.empty((len(pairs), states.shape[1]), np.float32)
        run = partial(self._kernels.parents, self._machine, states.numpy())
        given, shares = pairs.numpy(), self._shares(len(pairs), threads)

        def work(share: int) -> None:
            part = slice(len(out) * share // shares, len(out) * (share + 1) // shares)
            run(given[part], out[part], seed + (share << 40))

        with self._lock:
            seed = self._prepare()
            _share_out(work, shares)
        return torch.from_numpy(out)

    def _shares(self, nodes: int, threads: int) -> int:
        return max(1, min(threads, nodes * self._work_per_node // _WORK_PER_THREAD))

    def _prepare(self) -> int:
        """Takes in the weights as they now are, and returns a seed."""
        _repeat(self._before)
        for operand in self._operands:
            self._kernels.pack(*operand)
        return int(torch.randint(2**62, ())) if self.has_noise else 0

    def _run(
        self, vectors: Tensor, rows: Tensor, batch: TreeBatch, positions: Any, results: Any
    ) -> None:
        words, of_leaves = vectors.detach().contiguous().numpy(), rows.long().contiguous().numpy()
        # The kernels check no bounds.
        if len(of_leaves) != batch.num_leaves or of_leaves.view(np.uint64).max() >= len(words):
            raise SentitreeError(
                "the leaves must return a vector, or the row of one, for each leaf"
            )
        answers = np.ascontiguousarray(batch.given_answers[:, : self._answers], np.float32)
        trees = batch.table, batch.sentence_lengths, of_leaves, positions, answers
        seed = self._prepare()

        def work(share: int) -> None:
            of_words, *rest = results[share]
            given = self._machine, trees, (words, of_words), (*rest, float(batch.weight))
            self._kernels.trees(*given, seed, share, len(results))

        _share_out(work, len(results))
