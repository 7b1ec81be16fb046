"""On a GPU, a batch's loss and gradients as one CUDA graph. A graph has fixed shapes, so each level
gets a fixed number of rows. The optimiser, clipping and DDP stay outside it."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sentitree.engine.devices import own_random_numbers
from sentitree.engine.dropout import DropoutAs, dropout
from sentitree.engine.eager import Recursion
from sentitree.engine.obstacle import Obstacle
from sentitree.trees import TreeBatch
from sentitree.trees.tree import positions_within

MOST_LEVELS = 128
_LEAST_LEAVES, _LEAST_LEVELS = 1024, 4  # also the smallest steps between shapes

# The columns of a padded batch; the node's targets begin at the last. On the leaves' level, the
# first says which of the vectors to take for that row of the words.
_LEFT, _RIGHT, _IS_REAL, _WEIGHT, _TARGETS = range(5)


def _rounded_up(count: int, least: int) -> int:
    """By at most a quarter, once it is large."""
    step = max(least, 1 << count.bit_length() >> 3)
    return -(-count // step) * step


class Shape(NamedTuple):
    """It follows from a batch alone, so a resumed fit pads and draws as an unbroken one does."""

    leaves: int
    levels: int

    @classmethod
    def of(cls, words: int, batch: TreeBatch) -> Shape:
        leaves = _rounded_up(max(words, batch.num_leaves), _LEAST_LEAVES)
        return cls(leaves, _rounded_up(len(batch.level_sizes), _LEAST_LEVELS))

    def holds(self, other: Shape) -> bool:
        return self.leaves >= other.leaves and self.levels >= other.levels

    @property
    def room(self) -> NDArray[np.int64]:
        """The rows of each level. A node on level n has at least n leaves to itself."""
        return self.leaves // np.arange(1, self.levels + 1)


def padded(batch: TreeBatch, words: int, room: NDArray[np.int64]) -> NDArray[np.float32]:
    """`[rows, columns]`. Single precision counts to 16 million.

    A spare row repeats a real one, so that its numbers are finite, and has the weight zero."""
    sizes = np.array(batch.level_sizes)
    starts = room.cumsum() - room
    place = positions_within(sizes, starts[: len(sizes)])
    real = np.zeros((len(place), _TARGETS + batch.host_targets.shape[1]), np.float32)
    real[sizes[0] :, :_IS_REAL], real[:, _TARGETS:] = place[batch.host_children], batch.host_targets

    # Leaves repeat leaves, and parents those of the second level. Without one, they read leaf 0.
    first, count = (sizes[0], sizes[1]) if len(sizes) > 1 else (0, 1)
    source = np.arange(room.sum())
    source[: room[0]] %= sizes[0]
    source[room[0] :] = first + source[room[0] :] % count
    source[place] = np.arange(len(place))
    table = real.take(source, 0)
    table[: room[0], _LEFT] = np.arange(room[0]) % words
    table[place, _IS_REAL:_TARGETS] = 1, batch.weight
    return table


class _Pass(nn.Module):
    """Up and down a padded batch. A module, so that `functional_call` can give it other tensors for
    the network's weights.

    Autograd would copy the whole table of states at each level. So it gets one level at a time."""

    def __init__(self, network: nn.Module, model: Recursion, room: Sequence[int]) -> None:
        super().__init__()
        self.network, self._model, self._room = network, model, room

    def forward(
        self, vectors: Tensor, rows: Tensor, table: Tensor, weights: list[Tensor]
    ) -> tuple[Tensor, list[Tensor | None]]:
        """The head's totals, and the gradients of the vectors and of each weight."""
        model, sources = self._model, table[:, :_IS_REAL].long()
        levels = [slice(*bounds) for bounds in pairwise(accumulate(self._room, initial=0))]
        of_weights: list[Tensor | None] = [None] * len(weights)

        def back(output: Tensor, of_output: Tensor, x: Tensor) -> Tensor:
            """The gradient of `x`. Those of the weights are added to theirs so far."""
            of_x, *terms = (
                torch.autograd.grad(output, [x, *weights], of_output, allow_unused=True)
                if output.requires_grad
                else [None]
            )
            pairs = [
                (a, b)
                for a, b in zip(of_weights, terms, strict=False)
                if a is not None and b is not None
            ]
            if pairs:
                torch._foreach_add_(*map(list, zip(*pairs, strict=True)))
            for index, term in enumerate(terms):
                if of_weights[index] is None and term is not None:
                    of_weights[index] = term.clone()
            return torch.zeros_like(x) if of_x is None else of_x

        words = vectors.index_select(0, sources[levels[0], _LEFT]).requires_grad_()
        leaves = model.leaf_states(words, rows)
        states = leaves.new_empty(len(table), leaves.shape[1])
        states[levels[0]], steps = leaves.detach(), []
        for level in levels[1:]:
            pairs = sources[level].flatten()
            children = states.index_select(0, pairs).view(len(pairs) // 2, -1).requires_grad_()
            parents = model.checked_parents(children)
            states[level] = parents.detach()
            steps.append((level, pairs, children, parents))

        results = model.head(states.requires_grad_(), table[:, _TARGETS:].to(states.dtype))
        totals = (results.detach() * table[:, _IS_REAL, None]).sum(0)
        of_states = back(results[:, 0], table[:, _WEIGHT].to(results.dtype), states).contiguous()
        for level, pairs, children, parents in reversed(steps):
            of_children = back(parents, of_states[level], children)
            of_states.index_add_(0, pairs, of_children.reshape(len(pairs), -1))
        of_words = back(leaves, of_states[levels[0]], words)
        return totals, [of_words, *of_weights]


class _Graph(NamedTuple):
    """The memory that one shape's `replay` reads and writes. `results` are flat, end to end."""

    replay: Callable[[], object]
    vectors: Tensor
    rows: Tensor
    table: Tensor
    results: Tensor


class Replays:
    """A graph for each `Shape`. They share one stream and one pool of memory.

    Attributes:
        weights: Those that the model uses, once it has run.
    """

    path = "replayed"

    def __init__(
        self,
        network: nn.Module,
        model: Recursion,
        weights: Sequence[Tensor],
        tensors: Sequence[Tensor],
        device: torch.device,
    ) -> None:
        names: dict[Tensor, str] = {weight: name for name, weight in network.named_parameters()}
        if any(tensor.device != device for tensor in tensors):
            raise Obstacle("it reads a tensor that is not on the GPU")
        if any(weight not in names for weight in weights):
            raise Obstacle("it trains a tensor that is not among its parameters")
        self._network, self._model, self.weights = network, model, list(weights)
        # The real weights have gradient nodes on the default stream, which capture must not touch.
        self._aliases = {w: (f"network.{names[w]}", w.detach().requires_grad_()) for w in weights}
        self._drops = torch.ones((), device=device)  # so that a check runs the very same graphs
        self._graphs: dict[Shape, _Graph] = {}
        self._stream, self._pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()

    def totals(
        self, vectors: Tensor, rows: Tensor, batch: TreeBatch, drops: bool = True
    ) -> tuple[Tensor, list[Tensor]]:
        """As `Machine.totals`."""
        shape = Shape.of(len(vectors), batch)
        if not drops:  # a check should try the oldest graph that it can, not a new one
            shape = next((old for old in self._graphs if old.holds(shape)), shape)
        table = torch.from_numpy(padded(batch, len(vectors), shape.room)).pin_memory()
        if shape not in self._graphs:
            self._graphs[shape] = self._capture(shape, vectors, table)
        graph = self._graphs[shape]
        graph.vectors[: len(vectors)].copy_(vectors.detach())
        graph.rows[: len(rows)].copy_(rows)  # the spare leaves keep any word
        graph.table.copy_(table, non_blocking=True)
        if drops:
            graph.replay()
        else:
            self._drops.zero_()
            graph.replay()
            self._drops.fill_(1)
        # A copy, as the next replay of any graph may overwrite them.
        totals, *of_weights, of_words = graph.results.clone().split(
            [*self._sizes, graph.vectors.numel()]
        )
        shaped = (flat.view_as(w) for flat, w in zip(of_weights, self.weights, strict=True))
        return totals, [of_words[: vectors.numel()].view_as(vectors), *shaped]

    def _capture(self, shape: Shape, vectors: Tensor, table: Tensor) -> _Graph:
        work, device = _Pass(self._network, self._model, shape.room.tolist()), vectors.device
        inputs = (
            vectors.new_zeros(shape.leaves, vectors.shape[1]),
            torch.zeros(shape.leaves, dtype=torch.long, device=device),
            table.to(device),
        )

        def run() -> Tensor:
            aliases = dict(self._aliases.values())
            with DropoutAs(lambda x, rate: dropout(x, rate * self._drops)):
                arguments = *inputs, [*aliases.values()]
                totals, (of_words, *found) = torch.func.functional_call(work, aliases, arguments)
            used = {w: g for w, g in zip(self._aliases, found, strict=True) if g is not None}
            self.weights, self._sizes = [*used], [len(totals), *(w.numel() for w in used)]
            return torch.cat([x.flatten() for x in (totals, *used.values(), of_words)])

        with own_random_numbers(device):
            # Libraries set themselves up at their first call, which a graph cannot hold. On another
            # stream, cuBLAS then takes new workspace from our pool, where nobody else can free it.
            with _never_waiting():
                run()
            with self._capturing(device) as graph:
                results = run()
        return _Graph(graph.replay, *inputs, results)

    @contextmanager
    def _capturing(self, device: torch.device) -> Iterator[torch.cuda.CUDAGraph]:
        graph, generator = torch.cuda.CUDAGraph(), torch.cuda.default_generators[device.index]
        before = generator.clone_state()
        self._stream.wait_stream(torch.cuda.current_stream(device))
        try:
            with torch.cuda.stream(self._stream):
                # NCCL's watchdog uses CUDA meanwhile, from another thread.
                graph.capture_begin(self._pool, capture_error_mode="thread_local")
                try:
                    yield graph
                finally:
                    graph.capture_end()
        except BaseException:
            generator.graphsafe_set_state(before)  # its own state would stay locked for a capture
            raise
        torch.cuda.current_stream(device).wait_stream(self._stream)


@contextmanager
def _never_waiting() -> Iterator[None]:
    """A graph cannot wait for the GPU. A capture that tries gives no clear error."""
    before = torch.cuda.get_sync_debug_mode()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Synchronization debug mode is a prototype")
        torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    except RuntimeError as error:
        if "synchronizing" not in str(error):
            raise
        raise Obstacle("it moves numbers between the GPU and the host") from error
    finally:
        torch.cuda.set_sync_debug_mode(before)
