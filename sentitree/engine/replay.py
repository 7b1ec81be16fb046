"""On a GPU, a batch's loss and gradients as one CUDA graph. A graph has fixed shapes, so each level
gets a fixed number of rows. The optimiser, clipping and DDP stay outside it."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sentitree.engine.eager import Recursion, in_one_table
from sentitree.trees import TreeBatch

MOST_LEVELS = 128
_LEVELS_PER_GRAPH = 4
_HEADROOM = 1.25


class _Work(nn.Module):
    """A module, so that `functional_call` can give it other tensors for the network's weights."""

    def __init__(self, network: nn.Module, recursion: Recursion, room: Sequence[int]) -> None:
        super().__init__()
        self.network, self._recursion, self._room = network, recursion, room

    def forward(self, vectors: Tensor, table: Tensor) -> Tensor:
        recursion, (children, facts, is_real) = self._recursion, table.tensor_split([2, -1], 1)
        leaves = recursion.leaf_states(vectors, None)
        states = in_one_table(
            recursion.checked_parents, leaves, children[len(leaves) :].long(), self._room
        )
        return (recursion.head(states, facts.to(states.dtype)) * is_real).sum(0)


class _Graph:
    """Fixed buffers for one shape of batch. On a CPU nothing is captured."""

    def __init__(
        self, work: _Work, weights: Sequence[Tensor], vectors: Tensor, table: Tensor
    ) -> None:
        # Aliases of the weights: the real ones have gradient nodes on the default stream, which
        # capture must not touch.
        names: dict[Tensor, str] = {weight: name for name, weight in work.named_parameters()}
        self._work, self._aliases = work, {names[w]: w.detach().requires_grad_() for w in weights}
        self.vectors, self.table = (
            vectors.clone().requires_grad_(),
            table.to(vectors.device, copy=True),
        )
        self.replay: Callable[[], None] = self._run
        if vectors.is_cuda:
            stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                self._run()
                graph.capture_begin(
                    capture_error_mode="thread_local"
                )  # NCCL's watchdog uses CUDA meanwhile
                try:
                    self._run()
                finally:
                    graph.capture_end()
            torch.cuda.current_stream().wait_stream(stream)
            self.replay = graph.replay

    @torch.enable_grad()
    def _run(self) -> None:
        totals = torch.func.functional_call(self._work, self._aliases, (self.vectors, self.table))
        inputs = [self.vectors, *self._aliases.values()]
        self.totals = totals.detach()
        self.gradients = torch.autograd.grad(totals[0], inputs, materialize_grads=True)


class Replays:
    """A graph for every fourth depth. When a batch outgrows their room, they are captured anew."""

    has_noise = True  # as far as anyone can tell

    def __init__(self, network: nn.Module, recursion: Recursion, weights: Sequence[Tensor]) -> None:
        self._network, self._recursion, self._weights = network, recursion, weights
        self._room = np.zeros(MOST_LEVELS, np.int64)
        self._graphs: dict[int, _Graph] = {}

    def totals(
        self, vectors: Tensor, rows: Tensor, batch: TreeBatch, threads: int
    ) -> tuple[Tensor, list[Tensor]]:
        """As `Machine.totals`."""
        sizes = np.array(batch.level_sizes)
        if (sizes > self._room[: len(sizes)]).any():
            wanted = np.ceil(_HEADROOM * np.pad(sizes, (0, MOST_LEVELS - len(sizes))) / 8 + 0.1)
            self._room, self._graphs = np.maximum(self._room, 8 * wanted.astype(int)), {}
        depth = -(-len(sizes) // _LEVELS_PER_GRAPH) * _LEVELS_PER_GRAPH
        room = self._room[:depth]
        table = torch.from_numpy(_padded(batch, room))
        leaves = vectors.detach().index_select(0, nn.functional.pad(rows, (0, room[0] - len(rows))))
        if depth not in self._graphs:
            work = _Work(self._network, self._recursion, room.tolist())
            self._graphs[depth] = _Graph(work, self._weights, leaves, table)
        graph = self._graphs[depth]
        graph.vectors.detach().copy_(leaves)
        graph.table.copy_(table, non_blocking=True)
        graph.replay()
        # These are copies, as the next replay overwrites the graph's own.
        of_leaves, *of_weights = (gradient * batch.weight for gradient in graph.gradients)
        of_vectors = torch.zeros_like(vectors).index_add_(0, rows, of_leaves[: len(rows)])
        return graph.totals.clone(), [of_vectors, *of_weights]


def _padded(batch: TreeBatch, room: NDArray[np.int64]) -> NDArray[np.float32]:
    """For each row, its children, its facts and whether it is real. Spare rows read leaf 0.
    Single precision holds the numbers of 16 million rows exactly."""
    sizes = np.array(batch.level_sizes)
    shifts = (room.cumsum() - room)[: len(sizes)] - (sizes.cumsum() - sizes)
    place = np.arange(len(batch.table)) + shifts.repeat(sizes)
    table = np.zeros((room.sum(), 3 + batch.host_facts.shape[1]), np.float32)
    table[place[sizes[0] :], :2] = place[batch.host_children]
    table[place, 2:-1], table[place, -1] = batch.host_facts, 1
    return table
