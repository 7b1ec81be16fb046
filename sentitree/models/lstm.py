"""The binary Tree-LSTM of Tai, Socher and Manning (2015). A state is `[h, c]`."""

import torch
from torch import Tensor, nn

from sentitree.models.activations import sigmoid_slope, tanh, tanh_slope
from sentitree.models.cells import uniform
from sentitree.models.engine import DerivedCell, Tape, compose
from sentitree.trees import TreeBatch


class _LeafGates(nn.Linear):
    """A leaf has a word and no children, so it needs no forget gates."""

    def forward(self, input: Tensor) -> Tensor:  # noqa: A002
        admit, update, emit = super().forward(input).chunk(3, 1)
        memory = admit.sigmoid() * tanh(update)
        return torch.cat([emit.sigmoid() * tanh(memory), memory], 1)


class TreeLSTMCell(DerivedCell):
    """`c = i u + f_l c_l + f_r c_r` and `h = o tanh(c)`, with every gate read from `[h_l, h_r]`."""

    def __init__(self, dim: int) -> None:
        super().__init__(dim)
        # Columns: the gates i, u, f_l, f_r, o.
        self.matrix = nn.Parameter(uniform(2 * dim, 5 * dim))
        self.bias = nn.Parameter(torch.zeros(5 * dim))

    def leaf_layer(self, word_dim: int) -> nn.Module:
        return _LeafGates(word_dim, 3 * self.dim)

    def encode(self, leaves: Tensor, batch: TreeBatch) -> Tensor:
        return compose(self, leaves, batch)[:, : self.dim]

    def weights(self) -> tuple[Tensor, ...]:
        return self.matrix, self.bias

    def step(self, children: Tensor, *weights: Tensor) -> tuple[Tensor, ...]:
        matrix, bias = weights
        h_left, c_left, h_right, c_right = children.chunk(4, 1)
        hidden = torch.cat([h_left, h_right], 1)
        gates = torch.addmm(bias, hidden, matrix)
        update = tanh(gates[:, self.dim : 2 * self.dim])
        gates = gates.sigmoid()
        admit, _, keep_left, keep_right, emit = gates.chunk(5, 1)
        memory = (admit * update).addcmul_(keep_left, c_left).addcmul_(keep_right, c_right)
        squashed = tanh(memory)
        return torch.cat([emit * squashed, memory], 1), hidden, gates, update, squashed

    def backward(self, tape: Tape, *weights: Tensor) -> tuple[Tensor, ...]:
        transposed, dim = weights[0].T, self.dim
        hidden, gates, update, squashed = (torch.cat(list(levels)) for levels in tape.saved)
        gates = gates.view(-1, 5, dim)
        # Everything that does not depend on the incoming gradient, for all levels at once.
        deltas = sigmoid_slope(gates)
        deltas[:, 0].mul_(update)
        torch.mul(tanh_slope(update), gates[:, 0], out=deltas[:, 1])
        deltas[:, 2:4].mul_(tape.children.view(-1, 2, 2, dim)[:, :, 1])
        deltas[:, 4].mul_(squashed)
        through_output = tanh_slope(squashed).mul_(gates[:, 4])[:, None]
        flat = deltas.view(-1, 5 * dim)
        for of_parents, of_children, delta, of_memory, of_output, keep, through in tape.descend(
            flat, deltas[:, :4], deltas[:, 4:], gates[:, 2:4], through_output
        ):
            of_h, of_c = of_parents.view(-1, 2, dim).chunk(2, 1)
            of_memory.mul_(of_c.addcmul_(of_h, through))
            of_output.mul_(of_h)
            to_h, to_c = of_children.view(-1, 2, 2, dim).unbind(2)
            to_h.add_(torch.mm(delta, transposed).view(-1, 2, dim))
            to_c.addcmul_(keep, of_c)
        return hidden.T @ flat, flat.sum(0)
