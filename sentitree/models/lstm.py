"""The binary Tree-LSTM of Tai, Socher and Manning (2015). A state is `[h, c]`."""

import torch
from torch import Tensor, nn

from sentitree.models.cells import Cell, uniform


def _state(memory: Tensor, output_gate: Tensor) -> Tensor:
    return torch.cat([output_gate.sigmoid() * memory.tanh(), memory], 1)


class _LeafGates(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:  # noqa: A002
        input_gate, update, output_gate = super().forward(input).chunk(3, 1)
        return _state(input_gate.sigmoid() * update.tanh(), output_gate)


class TreeLSTMCell(Cell):
    """`c = i u + f_l c_l + f_r c_r` and `h = o tanh(c)`, with every gate read from `[h_l, h_r]`."""

    def __init__(self, dim: int) -> None:
        super().__init__(dim)
        self.matrix = nn.Parameter(uniform(2 * dim, 5 * dim))
        self.bias = nn.Parameter(torch.zeros(5 * dim))

    def leaf_layer(self, word_dim: int) -> nn.Module:
        return _LeafGates(word_dim, 3 * self.dim)

    def forward(self, children: Tensor) -> Tensor:
        left, left_memory, right, right_memory = children.chunk(4, 1)
        totals = torch.addmm(self.bias, torch.cat([left, right], 1), self.matrix)
        update, input_gate, keep_left, keep_right, output_gate = totals.chunk(5, 1)
        kept = keep_left.sigmoid() * left_memory + keep_right.sigmoid() * right_memory
        return _state(input_gate.sigmoid() * update.tanh() + kept, output_gate)
