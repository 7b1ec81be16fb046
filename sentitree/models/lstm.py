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
    """The binary Tree-LSTM: `c = i u + f_l c_l + f_r c_r` and `h = o tanh(c)`.

    The input gate `i`, the output gate `o`, each child's forget gate `f` and the update `u` are all
    read from `[h_l, h_r]`. A state is the vector `h`, and then the memory `c`.

    From Tai, Socher and Manning (2015).

    Args:
        dim: Width of a node's vector, and of its memory.

    Example:
        >>> import torch
        >>> from sentitree.models import TreeLSTMCell
        >>> cell = TreeLSTMCell(dim=8)
        >>> words = cell.leaf_layer(50)(torch.randn(2, 50))  # from two word vectors
        >>> left, right = cell.start(words).chunk(2)
        >>> parent = cell(torch.cat([left, right], 1))
        >>> parent.shape, cell.vector(parent).shape
        (torch.Size([1, 16]), torch.Size([1, 8]))
    """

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
