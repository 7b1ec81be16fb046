"""Non-linearities, each with its slope as a function of its output."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from sentitree.models.arrays import Array, library, relu, tanh

ActivationName = Literal["tanh", "relu"]


def tanh_slope(output: Array) -> Array:
    return 1 - output * output


def relu_slope(output: Array) -> Array:
    return library(output).asarray(output > 0, dtype=output.dtype)


class Activation(NamedTuple):
    apply: Callable[[Array], Array]
    slope: Callable[[Array], Array]


ACTIVATIONS = {"tanh": Activation(tanh, tanh_slope), "relu": Activation(relu, relu_slope)}
