"""The autoencoder's encoder and decoder."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from sentitree.models.cells import Cell

Variant = Literal["program", "paper"]


class AutoencoderCell(Cell):
    """Encodes two children as `tanh(x A1 + b1)`, and decodes them again.

    A state is the vector, and then half the squared error of that decoding.

    From Socher et al. (2011), as Scheible and Schütze describe it in *Cutting Recursive Autoencoder
    Trees*.

    Args:
        dim: Width of a node's vector.
        variant: `paper` decodes linearly. `program` follows the code that the paper ran: parents
            have unit length, and the decoder applies tanh and scales each half to unit length.

    Example:
        >>> import torch
        >>> from sentitree.models import AutoencoderCell
        >>> cell = AutoencoderCell(dim=50)
        >>> left, right = cell.start(torch.randn(2, 50)).chunk(2)
        >>> parent = cell(torch.cat([left, right], 1))
        >>> parent.shape  # the last column is the error
        torch.Size([1, 51])
        >>> round(cell.vector(parent).norm().item(), 3)
        1.0
    """

    def __init__(self, dim: int = 50, variant: Variant = "program") -> None:
        super().__init__(dim)
        self.variant = variant
        bound = (6 / (2 * dim + 1)) ** 0.5
        self.matrix = nn.Parameter(torch.empty(2 * dim, dim).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(dim))
        self.decoder = nn.Parameter(torch.empty(dim, 2 * dim).uniform_(-bound, bound))
        self.decoder_bias = nn.Parameter(torch.zeros(2 * dim))

    def start(self, words: Tensor) -> Tensor:
        return functional.pad(words, (0, 1))

    def forward(self, children: Tensor) -> Tensor:
        pair = children.unflatten(1, (2, -1))[:, :, :-1]  # [nodes, 2, dim]
        parent = torch.addmm(self.bias, pair.flatten(1), self.matrix).tanh()
        if self.variant == "program":
            parent = functional.normalize(parent, dim=1)
        decoded = torch.addmm(self.decoder_bias, parent, self.decoder).view_as(pair)
        if self.variant == "program":
            decoded = functional.normalize(decoded.tanh(), dim=2)
        error = (decoded - pair).square().flatten(1).sum(1, keepdim=True) / 2
        return torch.cat([parent, error], 1)
