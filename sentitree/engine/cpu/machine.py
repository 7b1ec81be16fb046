"""A model's four programs, joined to its weights and run on batches."""

import os
import sys
import threading
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentitree.engine.cpu.arguments import Code, Forest, Results
from sentitree.engine.cpu.layout import HEADER, LANES, TABLE, Layout, padded
from sentitree.engine.cpu.loading import kernels
from sentitree.engine.cpu.program import Area, Op, Program
from sentitree.engine.cpu.tracing import Call, traced
from sentitree.engine.eager import Recursion
from sentitree.engine.threads import share_out, thread_count
from sentitree.errors import SentitreeError
from sentitree.trees import TreeBatch
from sentitree.trees.batch import NUM_TARGETS

SHOW_PROGRAMS = "SENTITREE_SHOW_PROGRAMS"

_WORK_PER_THREAD = 1_500_000  # multiplications; fewer take about as long as waking a thread
_NO_POSITIONS, _NO_DRAWS = np.empty(0, np.int64), -1


def _repeat(calls: Sequence[Call]) -> None:
    for function, args, kwargs, result in calls:
        if (fresh := function(*args, **kwargs)) is not result:
            result.copy_(fresh.view_as(result))


class Machine:
    """The four programs of a `Recursion`, which hold on to its weights' memory.

    Args:
        weights: Those to give gradients for, or None for evaluation.
        classes: How many columns of soft targets the batches have.

    Attributes:
        weights: Those of them that the model uses.
    """

    path = "compiled"

    def __init__(
        self, model: Recursion, word_dim: int, weights: Sequence[Tensor] | None, classes: int
    ) -> None:
        num_targets = NUM_TARGETS + classes

        def of_nodes(x: Tensor) -> Tensor:
            return model.head(x[:, :-num_targets], x[:, -num_targets:].detach())

        words = traced(model.words, [word_dim], weights)
        leaves = traced(model.leaves, [words.width], weights)
        parents = traced(model.checked_parents, [leaves.width] * 2, weights)
        head = traced(of_nodes, [leaves.width + num_targets], weights)
        traces = words, leaves, parents, head
        if os.environ.get(SHOW_PROGRAMS):
            for stage, trace in zip(Recursion._fields, traces, strict=True):
                purpose = "evaluation" if weights is None else "training"
                print(f"{stage}, for {purpose}:\n{trace.program}", file=sys.stderr)

        self._before = [call for trace in traces for call in trace.before]
        self._after = [call for trace in traces for call in trace.after]
        widths = word_dim, words.width, leaves.width + num_targets, head.width
        self._link([trace.program for trace in traces], widths)

        # A weight's gradient has a term from each program that uses it.
        terms: dict[Tensor, list[Tensor]] = {}
        for trace in traces:
            for weight, term in zip(weights or (), trace.gradients, strict=False):
                if term is not None:
                    terms.setdefault(weight, []).append(term)
        self.weights, self._terms = [*terms], [*terms.values()]

        code = self._code.instructions
        self._classes, self._width = classes, head.width
        self._has_masks = bool((code["op"] == Op.MASK).any())
        self._work_per_node = int((code["width"] * np.maximum(code["depth"], 8)).sum()) // 2
        self._kernels, self._lock = kernels(), threading.Lock()

    def _link(self, programs: Sequence[Program], widths: Sequence[int]) -> None:
        """Lays the programs' code, shared areas and sums end to end. The last vector of any buffer
        may be read whole, hence the room to spare."""
        layouts = [*map(Layout, programs)]
        self._shared = torch.zeros(sum(layout.sizes[Area.SHARED] for layout in layouts) + LANES)
        self._operands: list[tuple[NDArray[np.float32], int]] = []
        self._sums: list[tuple[int, int, NDArray[np.float32]]] = []
        headers, start, shared, sums = [], 0, 0, 0
        for program, layout in zip(programs, layouts, strict=True):
            self._connect(program, layout, shared, sums)
            bounds = [*accumulate(map(len, program.phases.values()), initial=start)]
            headers.append((bounds, layout.sizes, layout.block, self._address(shared), sums))
            start = bounds[-1]
            shared, sums = shared + layout.sizes[Area.SHARED], sums + layout.sizes[Area.SUMS]
        self._sums_size = sums + LANES

        words, leaves, parents, head = (layout.reach for layout in layouts)
        reaches = zip(widths, (0, words, max(leaves, parents), head), strict=True)
        self._code = Code(
            np.concatenate([layout.code() for layout in layouts]),
            np.array(headers, HEADER),
            np.array([(width, padded(max(width, reach))) for width, reach in reaches], TABLE),
        )

    def _connect(self, program: Program, layout: Layout, shared: int, sums: int) -> None:
        """Note where a program's operands come from, and where its sums go."""
        self._shared[shared : shared + len(program.constants)] = torch.tensor(program.constants)
        for buffer, source in program.operands.items():
            (_, height, width), tensor = program.buffers[buffer], source
            if source.dtype != torch.float32 or (height == 1 and not source.is_contiguous()):
                tensor = torch.empty(source.shape)
                self._before.append(Call(Tensor.detach, [source], {}, tensor))
            at = self._address(shared + layout.places[buffer].offset)
            self._operands.append((tensor.view(height, width).numpy(), at))
        for buffer, tensor in program.sums.items():
            place = layout.places[buffer]
            self._sums.append((sums + place.offset, place.stride, tensor.detach().numpy()))

    def _address(self, offset: int) -> int:
        return self._shared.data_ptr() // 4 + offset

    def totals(
        self, vectors: Tensor, rows: Tensor, batch: TreeBatch, drops: bool = True
    ) -> tuple[Tensor, list[Tensor]]:
        """The head's results, summed; and the gradient of the first, times the batch's weight, by
        the vectors and by each of `weights`. Unless it `drops`, dropout does nothing."""
        shares = self._shares(len(batch.table))
        of_vectors = np.zeros((shares, *vectors.shape), np.float32)
        sums = np.zeros((shares, self._sums_size), np.float32)
        totals, weight = np.zeros((shares, self._width)), float(batch.weight)
        results = [
            Results(totals=totals[i], of_vectors=of_vectors[i], sums=sums[i], weight=weight)
            for i in range(shares)
        ]
        with self._lock:
            self._run(vectors, self._forest(vectors, rows, batch, _NO_POSITIONS), results, drops)
            for place in self._sums:
                self._kernels.unpack(sums, *place)
            _repeat(self._after)
            gradients = [sum(terms[1:], terms[0].clone()) for terms in self._terms]
        total, of_words = (torch.from_numpy(sum(x[1:], x[0])) for x in (totals, of_vectors))
        return total, [of_words, *gradients]

    def outputs(
        self, vectors: Tensor, rows: Tensor, batch: TreeBatch, drops: bool = True
    ) -> Tensor:
        """The head's results, `[nodes, width]`."""
        outputs = np.empty((len(batch.table), self._width), np.float32)
        results = [Results(outputs)] * self._shares(len(outputs))
        with self._lock:
            self._run(vectors, self._forest(vectors, rows, batch, batch.positions), results, drops)
        return torch.from_numpy(outputs)

    def parents(self, states: Tensor, pairs: Tensor) -> Tensor:
        """`[pairs, width]`, from `[pairs, 2]` of rows of `states`."""
        out = np.empty((len(pairs), states.shape[1]), np.float32)
        below, given, shares = states.numpy(), pairs.numpy(), self._shares(len(pairs))

        def work(share: int) -> None:
            part = slice(len(out) * share // shares, len(out) * (share + 1) // shares)
            self._kernels.parents(self._code, below, given[part], out[part], seed, share)

        with self._lock:
            seed = self._prepare(drops=True)
            share_out(work, shares)
        return torch.from_numpy(out)

    def _shares(self, nodes: int) -> int:
        return max(1, min(thread_count(), nodes * self._work_per_node // _WORK_PER_THREAD))

    def _prepare(self, drops: bool) -> int:
        """Takes in the weights as they now are, and returns a seed."""
        _repeat(self._before)
        for operand in self._operands:
            self._kernels.pack(*operand)
        return int(torch.randint(2**62, ())) if drops and self._has_masks else _NO_DRAWS

    def _forest(
        self, vectors: Tensor, rows: Tensor, batch: TreeBatch, positions: NDArray[np.int64]
    ) -> Forest:
        of_leaves = rows.long().contiguous().numpy()
        # The kernels check no bounds.
        if len(of_leaves) != batch.num_leaves or of_leaves.view(np.uint64).max() >= len(vectors):
            raise SentitreeError(
                "the leaves must return a vector, or the row of one, for each leaf"
            )
        soft_targets = np.ascontiguousarray(
            batch.given_soft_targets[:, : self._classes], np.float32
        )
        return Forest(batch.table, batch.sentence_lengths, of_leaves, positions, soft_targets)

    def _run(self, vectors: Tensor, forest: Forest, results: list[Results], drops: bool) -> None:
        words, seed = vectors.detach().contiguous().numpy(), self._prepare(drops)

        def work(share: int) -> None:
            self._kernels.trees(
                self._code, forest, words, results[share], seed, share, len(results)
            )

        share_out(work, len(results))
