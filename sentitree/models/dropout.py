"""Dropout that draws its mask from uniform numbers, which a CPU makes faster than coin tosses."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        if not 0 <= rate < 1:
            raise ValueError(f"dropout must be at least 0 and below 1, not {rate}")
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return x
        return x * torch.rand_like(x).ge_(self.rate).div_(1 - self.rate)
