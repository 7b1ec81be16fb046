"""Non-linearities, each with its slope as a function of its output."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import torch
from torch import Tensor

ActivationName = Literal["tanh", "relu"]

_SIGMOID_PAYS_FROM = 2048


def tanh(x: Tensor) -> Tensor:
    """On a CPU, torch's sigmoid is several times faster than its tanh, so large inputs use that."""
    if x.numel() < _SIGMOID_PAYS_FROM or not x.is_cpu or x.dtype != torch.float32:
        return x.tanh()
    half = torch.add(x, x).sigmoid_() - 0.5
    return half.add_(half)


def tanh_slope(output: Tensor) -> Tensor:
    return torch.addcmul(output.new_ones(()), output, output, value=-1)


def sigmoid_slope(output: Tensor) -> Tensor:
    return torch.addcmul(output, output, output, value=-1)


class Activation(NamedTuple):
    apply: Callable[[Tensor], Tensor]
    slope: Callable[[Tensor], Tensor]


ACTIVATIONS = {"tanh": Activation(tanh, tanh_slope), "relu": Activation(torch.relu, torch.sign)}
