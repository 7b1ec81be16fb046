"""Torch's fused layers, spelled out in operations that have rules. Autograd then spells out their
gradients too."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from sentitree.engine.obstacle import Obstacle


def _gelu(x: Tensor, approximate: str = "none") -> Tensor:
    if approximate == "tanh":
        return 0.5 * x * (1 + (math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)).tanh())
    return 0.5 * x * (1 + (x * math.sqrt(0.5)).erf())


def _leaky_relu(x: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    return x.where(x > 0, x * negative_slope)


def _layer_norm(
    x: Tensor, shape: Sequence[int], weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> Tensor:
    dims = list(range(-len(shape), 0))
    centred = x - x.mean(dims, keepdim=True)
    scaled = centred * (centred.square().mean(dims, keepdim=True) + eps).rsqrt()
    scaled = scaled if weight is None else scaled * weight
    return scaled if bias is None else scaled + bias


def _normalize(
    x: Tensor, p: float = 2, dim: int = 1, eps: float = 1e-12, out: None = None
) -> Tensor:
    if p != 2:
        return x / (x.abs() ** p).sum(dim, keepdim=True).pow(1 / p).clamp_min(eps)
    return x * x.square().sum(dim, keepdim=True).clamp_min(eps**2).rsqrt()


def _softmax(x: Tensor, dim: int, **_: object) -> Tensor:
    raised = (x - x.detach().amax(dim, keepdim=True)).exp()
    return raised / raised.sum(dim, keepdim=True)


def _log_softmax(x: Tensor, dim: int, **_: object) -> Tensor:
    shifted = x - x.detach().amax(dim, keepdim=True)
    return shifted - shifted.exp().sum(dim, keepdim=True).log()


def _attention(query: Tensor, key: Tensor, value: Tensor, *, scale: float | None = None) -> Tensor:
    """With a mask or any other argument, this call fails and the cell runs eagerly."""
    return (
        _softmax(query @ key.mT * (key.shape[-1] ** -0.5 if scale is None else scale), -1) @ value
    )


def _as_numbers(*_: object, **__: object) -> None:
    raise Obstacle("it takes numbers out of torch")


REWRITES: dict[Any, Callable[..., Any]] = {
    functional.gelu: _gelu,
    functional.silu: lambda x, inplace=False: x * x.sigmoid(),
    functional.leaky_relu: _leaky_relu,
    functional.layer_norm: _layer_norm,
    functional.normalize: _normalize,
    functional.scaled_dot_product_attention: _attention,
    **dict.fromkeys((functional.softmax, torch.softmax, Tensor.softmax), _softmax),
    **dict.fromkeys((functional.log_softmax, torch.log_softmax, Tensor.log_softmax), _log_softmax),
    **dict.fromkeys((Tensor.numpy, Tensor.tolist, Tensor.__array__), _as_numbers),
}


class Rewrites(TorchFunctionMode):
    def __torch_function__(self, call: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if call in REWRITES and kwargs.get("inplace"):
            return args[0].copy_(REWRITES[call](args[0].clone(), *args[1:], **kwargs))
        return REWRITES.get(call, call)(*args, **kwargs)
