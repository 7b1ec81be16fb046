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
from sentitree.engine.program import LANES, SHARED, SUMS, Op, padded
from sentitree.engine.tracing import Call, traced
from sentitree.privacy import overridden
from sentitree.trees import TreeBatch
from sentitree.trees.batch import NUM_FACTS

log = logging.getLogger(__name__)

_WORK_PER_THREAD = 1_500_000  # multiplications; fewer take about as long as waking a thread
_PACKAGE = Path(__file__).parent.parent
_KERNEL_SOURCES = (
    "engine/lanes",
    "engine/kernels",
    "engine/forest",
    "engine/program",
    "trees/tree",
)
_NOTHING = np.empty((0, 0), np.float32)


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
    sources = (_PACKAGE / f"{name}.py" for name in _KERNEL_SOURCES)
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    folder = user_cache_path("sentitree") / f"kernels-{digest}"
    with (
        FileLock(folder / "lock"),
        overridden(vars(numba.config), CACHE_DIR=str(folder)),
        event.install_listener("numba:run_pass", Notice()),
    ):
        from sentitree.engine.forest import parents, trees
        from sentitree.engine.kernels import adagrad, pack, unpack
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
    """

    def __init__(
        self, recursion: Recursion, word_dim: int, weights: Sequence[Tensor] | None
    ) -> None:
        words = traced(recursion.words, [word_dim], weights)
        leaves = traced(recursion.leaves, [words.width], weights)
        width = leaves.width
        parents = traced(recursion.checked_parents, [width, width], weights)
        head = traced(
            lambda x: recursion.head(x[:, :width], x[:, width:].detach()),
            [width + NUM_FACTS],
            weights,
        )
        self._kernels, self._traces, self._lock = (
            kernels(),
            (words, leaves, parents, head),
            threading.Lock(),
        )
        layouts = [trace.program.lay_out() for trace in self._traces]
        code, facts = (
            np.concatenate([x.code for x in layouts]),
            np.stack([x.facts for x in layouts]),
        )
        facts[1:, :4] += facts[:-1, 3:4].cumsum(0)
        shared, sums = (facts[:, 4 + area].cumsum() - facts[:, 4 + area] for area in (SHARED, SUMS))
        self._shared = torch.zeros(int(facts[:, 4 + SHARED].sum()) + LANES)
        widths = np.array([word_dim, words.width, width + NUM_FACTS, head.width])
        reaches = 0, layouts[0].reach, max(layouts[1].reach, layouts[2].reach), layouts[3].reach
        addresses = shared + self._shared.data_ptr() // 4
        self._machine = (
            code,
            facts,
            addresses,
            widths,
            np.array(list(map(padded, np.maximum(widths, reaches)))),
        )
        self._sums_size = int(facts[:, 4 + SUMS].sum()) + LANES if weights is not None else 0

        self._operands, self._sums = [], []
        self._before = [call for trace in self._traces for call in trace.before]
        self._after = [call for trace in self._traces for call in trace.after]
        for stage, (trace, layout) in enumerate(zip(self._traces, layouts, strict=True)):
            program = trace.program
            self._shared[shared[stage] :][: len(program.constants)] = torch.tensor(
                program.constants
            )
            for buffer, tensor in program.operands.items():
                shape = program.buffers[buffer][1:]
                if tensor.dtype != torch.float32 or (shape[0] == 1 and not tensor.is_contiguous()):
                    self._before.append(
                        (Tensor.detach, [tensor], {}, tensor := torch.empty(tensor.shape))
                    )
                self._operands.append(
                    (tensor.view(shape).numpy(), addresses[stage] + layout.places[buffer, 1])
                )
            for buffer, tensor in program.sums.items():
                self._sums.append(
                    (
                        sums[stage] + layout.places[buffer, 1],
                        layout.places[buffer, 2],
                        tensor.detach().numpy(),
                    )
                )
        self._gradients = [
            (
                weight,
                [g for trace in self._traces for g in trace.gradients[i : i + 1] if g is not None],
            )
            for i, weight in enumerate(weights or ())
        ]
        self.has_noise = bool((code[:, 0, 0] == Op.NOISE).any())
        self._work_per_node = int((code[:, 0, 1] * np.maximum(code[:, 0, 2], 8)).sum()) // 2

    def totals(
        self, vectors: Tensor, rows: Tensor, batch: TreeBatch, threads: int
    ) -> tuple[Tensor, list[Tensor]]:
        """The head's results, summed; and the gradient of the first, times the batch's weight, by
        the vectors and by each weight."""
        shares = self._shares(len(batch.table), threads)
        of_vectors = np.zeros((shares, *vectors.shape), np.float32)
        sums = np.zeros((shares, self._sums_size), np.float32)
        totals = np.zeros((shares, self._traces[-1].width))
        with self._lock:
            self._run(vectors, rows, batch, rows.numpy(), of_vectors, _NOTHING, totals, sums)
            for place in self._sums:
                self._kernels.unpack(sums, *place)
            _repeat(self._after)
            gradients = [
                sum(parts[1:], parts[0].clone()) if parts else torch.zeros_like(weight)
                for weight, parts in self._gradients
            ]
        if shares > 1:
            totals, of_vectors = totals.sum(0, keepdims=True), of_vectors.sum(0, keepdims=True)
        return torch.from_numpy(totals[0]), [torch.from_numpy(of_vectors[0]), *gradients]

    def outputs(self, vectors: Tensor, rows: Tensor, batch: TreeBatch, threads: int) -> Tensor:
        """The head's results, `[nodes, width]`."""
        outputs = np.empty((len(batch.table), self._traces[-1].width), np.float32)
        none = np.empty((self._shares(len(outputs), threads), 0), np.float32)
        with self._lock:
            self._run(
                vectors,
                rows,
                batch,
                batch.positions,
                none[:, None],
                outputs,
                none.astype(float),
                none,
            )
        return torch.from_numpy(outputs)

    def parents(self, states: Tensor, pairs: Tensor, threads: int) -> Tensor:
        """`[pairs, width]`, from `[pairs, 2]` of rows of `states`."""
        out, shares = (
            np.empty((len(pairs), states.shape[1]), np.float32),
            self._shares(2 * len(pairs), threads),
        )
        parts = list(
            zip(np.array_split(pairs.numpy(), shares), np.array_split(out, shares), strict=True)
        )
        with self._lock:
            seed, run = (
                self._prepare(),
                partial(self._kernels.parents, self._machine, states.numpy()),
            )
            _share_out(lambda share: run(*parts[share], seed + (share << 40)), shares)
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
        self,
        vectors: Tensor,
        rows: Tensor,
        batch: TreeBatch,
        positions: Any,
        of_vectors: Any,
        outputs: Any,
        totals: Any,
        sums: Any,
    ) -> None:
        trees = batch.table, batch.sentence_lengths, rows.numpy(), positions
        words, seed, shares = vectors.detach().contiguous().numpy(), self._prepare(), len(sums)

        def work(share: int) -> None:
            results = outputs, totals[share], sums[share], float(batch.weight)
            self._kernels.trees(
                self._machine, trees, (words, of_vectors[share]), results, seed, share, shares
            )

        _share_out(work, shares)
