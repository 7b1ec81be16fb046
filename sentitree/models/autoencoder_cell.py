"""The autoencoder's encoder and decoder, with their gradients."""

from typing import Any, Literal

import torch
from torch import Tensor, nn

from sentitree.models.activations import tanh_slope
from sentitree.models.arrays import (
    Array,
    column_sums,
    full_precision,
    lend,
    library,
    product,
    row_dots,
    take,
    tanh,
    transposed,
    widest_float,
)
from sentitree.models.engine import DerivedCell, Tape
from sentitree.models.greedy import Scorer
from sentitree.trees import TreeBatch

Variant = Literal["program", "paper"]


def _inverse_length(vectors: Array) -> Array:
    return 1 / library(vectors).sqrt(row_dots(vectors, vectors) + 1e-20)


class AutoencoderCell(DerivedCell):
    """Encodes two children as `tanh(x A1 + b1)`, and decodes them again.

    Args:
        dim: Width of a node's vector.
        variant: `paper` decodes linearly. `program` follows the code that the paper ran: parents
            have unit length, and the decoder applies tanh and scales each half to unit length.
    """

    rows_per_block = 2048  # threads share the chunks, and long operations free the others to run

    def __init__(self, dim: int = 50, variant: Variant = "program") -> None:
        super().__init__(dim)
        self.variant = variant
        bound = (6 / (2 * dim + 1)) ** 0.5
        self.matrix = nn.Parameter(torch.empty(2 * dim, dim).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(dim))
        self.decoder = nn.Parameter(torch.empty(dim, 2 * dim).uniform_(-bound, bound))
        self.decoder_bias = nn.Parameter(torch.zeros(2 * dim))

    def weights(self) -> tuple[Tensor, ...]:
        return self.matrix, self.bias

    def step(self, children: Array, *weights: Array) -> tuple[Array, ...]:
        matrix, bias = weights
        total = children @ matrix
        total += bias
        parents = tanh(total)
        if self.variant == "paper":
            return (parents,)
        scale = _inverse_length(parents)
        return parents * scale, scale

    def backward(self, tape: Tape, *weights: Array) -> tuple[Array, ...]:
        to_children, deltas = transposed(weights[0]), library(tape.parents).empty_like(tape.parents)
        for rows, of_parents, of_children, saved in tape.descend():
            parents = tape.parents[rows]
            if self.variant == "program":
                (scale,) = saved
                of_parents -= parents * row_dots(of_parents, parents)  # a unit vector cannot grow
                of_parents *= scale
                parents = parents / scale
            deltas[rows] = delta = of_parents * tanh_slope(parents)
            product(delta, to_children, of_children)
        return tape.children.T @ deltas, column_sums(deltas)

    def decode(self, children: Array, parents: Array, *weights: Array) -> tuple[Array, ...]:
        """Half the squared distance `[n]` between `[n, 2 * dim]` and what `[n, dim]` decodes to,
        then what `decoding_gradients` needs."""
        decoder, bias = weights
        decoded = parents @ decoder
        decoded += bias
        if self.variant == "paper":
            difference = decoded - children
            return 0.5 * row_dots(difference, difference)[:, 0], difference
        halves, targets = (x.reshape(-1, 2, self.dim) for x in (tanh(decoded), children))
        scale = _inverse_length(halves)
        # For a unit vector u, |u - x|² is 1 - 2 u·x + |x|², so u itself is never formed.
        overlap = row_dots(halves, targets) * scale
        errors = 1 - overlap[:, 0, 0] - overlap[:, 1, 0] + 0.5 * row_dots(children, children)[:, 0]
        return errors, halves, scale, overlap

    def decoding_gradients(self, children: Array, *saved: Array) -> tuple[Array, Array]:
        """Of the summed error, by the children and by the decoder's linear output."""
        if self.variant == "paper":
            return -saved[0], saved[0]
        halves, scale, overlap = saved
        units, targets = halves * scale, children.reshape(halves.shape)
        of_output = units * overlap
        of_output -= targets
        of_output *= scale
        of_output *= tanh_slope(halves)
        return (targets - units).reshape(children.shape), of_output.reshape(children.shape)

    def reconstruction_error(self, vectors: Tensor, batch: TreeBatch, kept: int) -> Tensor:
        """Summed over the inner nodes among the first `kept`."""
        children = batch.children[: kept - batch.num_leaves]
        with full_precision(vectors):
            error: Tensor = _Reconstruction.apply(
                self, children, batch.num_leaves, vectors, self.decoder, self.decoder_bias
            )
        return error

    def merge_scorer(self) -> Scorer:
        """Pairs to their parents and errors, outside autograd."""
        encoder = [lend(weight) for weight in self.weights()]
        decoder = lend(self.decoder), lend(self.decoder_bias)

        def score(children: Array) -> tuple[Array, Array]:
            parents = self.step(children, *encoder)[0]
            return parents, self.decode(children, parents, *decoder)[0]

        return score


class _Reconstruction(torch.autograd.Function):
    """Takes the gradients on the way forward, block by block, while the rows are in the cache."""

    @staticmethod
    def forward(
        ctx: Any, cell: AutoencoderCell, children: Tensor, first: int, *tensors: Tensor
    ) -> Tensor:
        ctx.gradients = [torch.zeros_like(tensor) for tensor in tensors]
        vectors, decoder, bias = map(lend, tensors)
        of_vectors, of_decoder, of_bias = map(lend, ctx.gradients)
        to_parents = transposed(decoder)
        total = tensors[0].new_zeros((), dtype=widest_float(children.device))
        size = cell.rows_per_block if children.is_cpu else max(1, len(children))
        for start in range(0, len(children), size):
            nodes = lend(children[start : start + size]).reshape(-1)
            rows = slice(first + start, first + start + len(nodes) // 2)
            pairs = take(vectors, nodes).reshape(len(nodes) // 2, -1)
            errors, *saved = cell.decode(pairs, vectors[rows], decoder, bias)
            of_pairs, of_output = cell.decoding_gradients(pairs, *saved)
            total += errors.sum()
            of_vectors[nodes] += of_pairs.reshape(len(nodes), -1)
            of_vectors[rows] += of_output @ to_parents
            of_decoder += vectors[rows].T @ of_output
            of_bias += column_sums(of_output)
        return total.to(tensors[0].dtype)

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, None, *(gradient * scale for gradient in ctx.gradients)
