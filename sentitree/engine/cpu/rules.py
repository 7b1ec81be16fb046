"""What the compiler knows: each of torch's operations in terms of the kernels' few."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from sentitree.engine.cpu.program import Op


class NotCompilableError(Exception):
    """The message says what the function does that has to run eagerly."""


def _gelu(x: Tensor, approximate: str = "none") -> Tensor:
    if approximate == "tanh":
        return 0.5 * x * (1 + (math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)).tanh())
    return 0.5 * x * (1 + (x * math.sqrt(0.5)).erf())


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


def _dropout(x: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    return x * ((torch.rand_like(x) >= p) / (1 - p)) if training and p else x


def _as_numbers(*_: object, **__: object) -> None:
    raise NotCompilableError("it takes numbers out of torch")


_REWRITES: dict[Any, Callable[..., Any]] = {
    functional.gelu: _gelu,
    functional.silu: lambda x, inplace=False: x * x.sigmoid(),
    functional.leaky_relu: lambda x, negative_slope=0.01, inplace=False: x.where(
        x > 0, x * negative_slope
    ),
    functional.layer_norm: _layer_norm,
    functional.normalize: _normalize,
    functional.dropout: _dropout,
    **dict.fromkeys((functional.softmax, torch.softmax, Tensor.softmax), _softmax),
    **dict.fromkeys((functional.log_softmax, torch.log_softmax, Tensor.log_softmax), _log_softmax),
    **dict.fromkeys((Tensor.numpy, Tensor.tolist, Tensor.__array__), _as_numbers),
}


class Rewrites(TorchFunctionMode):
    """Spells out torch's fused layers, so that autograd spells out their gradients too."""

    def __torch_function__(self, call: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if call in _REWRITES and kwargs.get("inplace"):
            return args[0].copy_(_REWRITES[call](args[0].clone(), *args[1:], **kwargs))
        return _REWRITES.get(call, call)(*args, **kwargs)


# These read nothing of their argument but its shape.
CONSTANTS = {"zeros_like", "ones_like", "full_like", "new_zeros", "new_ones", "new_full"}


def _move_first(
    call: Any, codes: Callable[[Any], Tensor], x: Any, *args: Any, **kwargs: Any
) -> Tensor:
    return call([*map(codes, x)] if isinstance(x, list) else codes(x), *args, **kwargs)


def _pad(
    call: Any, codes: Callable[[Any], Tensor], x: Tensor, pad: Any, value: float = 0
) -> Tensor:
    return call(codes(x), pad, int(codes(value)))


def _convert(
    _: Any, codes: Callable[[Any], Tensor], x: Tensor, dtype: Any = None, **__: Any
) -> Tensor:
    if dtype not in (None, torch.float32, x.dtype):
        raise NotCompilableError(f"it converts to {dtype}")
    return codes(x)


# Each gets the operation, the function that gives a value's codes, and the arguments.
MOVES: dict[str, Callable[..., Tensor]] = {
    **dict.fromkeys(
        ("cat", "stack", "clone", "flip", "roll", "repeat", "index_select"), _move_first
    ),
    **dict.fromkeys(("slice_backward", "select_backward"), _move_first),
    "_unsafe_view": lambda _, codes, x, shape: codes(x).reshape(shape),
    "copy": lambda _, codes, x, source, *rest: codes(source),
    "constant_pad_nd": _pad,
    "_to_copy": _convert,
}


class Value:
    """Codes, with the arithmetic that adds instructions to a trace. Truth is 1 or 0."""

    def __init__(self, trace: Any, codes: Tensor) -> None:
        self.trace, self.codes = trace, codes

    def __call__(self, op: int, other: Value | float | None = None) -> Value:
        second = None if other is None else self.like(other).codes
        return Value(self.trace, self.trace.pointwise(op, self.codes, second))

    def like(self, other: Any) -> Value:
        return other if isinstance(other, Value) else Value(self.trace, self.trace.codes(other))

    def __add__(self, other: Any) -> Value:
        return self(Op.ADD, other)

    def __sub__(self, other: Any) -> Value:
        return self(Op.SUB, other)

    def __mul__(self, other: Any) -> Value:
        return self if other == 1 else self(Op.MUL, other)

    def __gt__(self, other: Any) -> Value:
        return self(Op.GREATER, other)

    def __invert__(self) -> Value:
        return self.like(1) - self

    def reduced(self, op: int, dims: Any, keepdim: bool) -> Any:
        result = self.trace.reduce(op, self.codes, dims, keepdim)
        return Value(self.trace, result) if isinstance(result, Tensor) else result


def _power(x: Value, exponent: float) -> Value:
    if isinstance(exponent, Value):
        raise NotCompilableError("it raises to a power that is a tensor")
    if exponent < 0:
        return x.like(1)(Op.DIV, _power(x, -exponent))
    if exponent in (0.5, 1):
        return x if exponent == 1 else x(Op.SQRT)
    return (
        _power(x, exponent - 1) * x
        if exponent in (1.5, 2, 3, 4)
        else (x(Op.LOG) * exponent)(Op.EXP)
    )


def _where(test: Value, x: Any, y: Any) -> Value:
    return test(Op.WHERE_POSITIVE, x) + (~test)(Op.WHERE_POSITIVE, y)


def _clamp(x: Value, min: Any = None, max: Any = None) -> Value:  # noqa: A002 (torch's names)
    x = x if min is None else x(Op.MAX, min)
    return x if max is None else _where(x > max, max, x)


def _mean(x: Value, dims: Any, keepdim: bool = False) -> Value:
    total = x.reduced(Op.SUM, dims, keepdim)
    if not isinstance(total, Value):
        raise NotCompilableError("it mixes the rows of different nodes")
    return total * (total.codes.numel() / x.codes.numel())


def _norm(x: Value, order: float = 2, dims: Any = None, keepdim: bool = False) -> Value:
    if order != 2:
        raise NotCompilableError(f"it takes the norm of order {order}")
    mean = _mean(x * x, dims, keepdim)
    return (mean * (x.codes.numel() / mean.codes.numel()))(Op.SQRT)


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": lambda x, y, alpha=1: x + y * alpha,
    "sub": lambda x, y, alpha=1: x - y * alpha,
    "rsub": lambda x, y, alpha=1: x.like(y) - x * alpha,
    "mul": lambda x, y: x * y,
    "div": lambda x, y: x(Op.DIV, y),
    "neg": lambda x: x * -1,
    "pow": _power,
    "reciprocal": lambda x: _power(x, -1),
    "rsqrt": lambda x: _power(x, -0.5),
    **{
        op.name.lower(): lambda x, op=op: x(op)
        for op in (Op.SQRT, Op.TANH, Op.SIGMOID, Op.EXP, Op.LOG, Op.ERF)
    },
    "relu": lambda x: x(Op.MAX, 0),
    "abs": lambda x: x(Op.MAX, x * -1),
    "sgn": lambda x: (x > 0) - (x * -1 > 0),
    "maximum": lambda x, y: x(Op.MAX, y),
    "clamp": _clamp,
    "clamp_min": _clamp,
    "tanh_backward": lambda gradient, y: gradient(Op.TANH_SLOPE, y),
    "sigmoid_backward": lambda gradient, y: gradient(Op.SIGMOID_SLOPE, y),
    "threshold_backward": lambda gradient, x, at: (x - at if at else x)(
        Op.WHERE_POSITIVE, gradient
    ),
    "gt": lambda x, y: x > y,
    "lt": lambda x, y: x.like(y) > x,
    "le": lambda x, y: x.like(y)(Op.AT_LEAST, x),
    "ge": lambda x, y: x(Op.AT_LEAST, y),
    "eq": lambda x, y: x(Op.AT_LEAST, y) - (x > y),
    "logical_and": lambda x, y: x * y,
    "where": _where,
    "masked_fill": lambda x, mask, value: _where(mask, value, x),
    "rand_like": lambda x, **_: x(Op.NOISE),
    "sum": lambda x, dims=None, keepdim=False: x.reduced(Op.SUM, dims, keepdim),
    "amax": lambda x, dims=None, keepdim=False: x.reduced(Op.AMAX, dims, keepdim),
    "mean": _mean,
    "linalg_vector_norm": _norm,
}


def _on_values(formula: Callable[..., Any]) -> Callable[..., Any]:
    def rule(trace: Any, *args: Any, **kwargs: Any) -> Any:
        values = (Value(trace, trace.codes(x)) if isinstance(x, Tensor) else x for x in args)
        result = formula(*values, **kwargs)
        return result.codes if isinstance(result, Value) else result

    return rule


def _batched_product(trace: Any, a: Tensor, b: Tensor) -> Any:
    if len(a) == 1:  # as `einsum` writes a plain product
        result = trace.product(a[0], b[0])
        return result[None] if isinstance(result, Tensor) else result
    terms = trace.pointwise(Op.MUL, trace.codes(a)[..., None], trace.codes(b)[:, None])
    return trace.reduce(Op.SUM, terms.squeeze(3), [2], False).view(*a.shape[:2], -1)


def _index_add(trace: Any, x: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    """In rounds, each of which adds to no place twice."""
    total, terms = trace.codes(x), trace.codes(source)
    earlier = (index[:, None] == index).tril(-1).sum(1)
    for chosen in ((earlier == count).nonzero()[:, 0] for count in earlier.unique()):
        part = torch.zeros_like(total).index_copy(
            dim, index[chosen], terms.index_select(dim, chosen)
        )
        total = trace.pointwise(Op.ADD, total, part)
    return total


# Each gets the trace and the arguments, and returns codes.
RULES: dict[str, Callable[..., Any]] = {
    **{name: _on_values(formula) for name, formula in _ARITHMETIC.items()},
    "mm": lambda trace, a, b: trace.product(a, b),
    "addmm": lambda trace, bias, a, b: trace.pointwise(
        Op.ADD, trace.product(a, b), trace.codes(bias)
    ),
    "bmm": _batched_product,
    "index_add": _index_add,
}
