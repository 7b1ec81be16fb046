"""What the compiler knows: each of torch's operations in terms of the kernels' few."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from sentitree.engine.cpu.program import Op
from sentitree.engine.obstacle import Obstacle

# These share their argument's memory, though torch does not call them views.
VIEWS = {"_unsafe_view", "unsafe_split", "unsafe_split_with_sizes"}
# These read nothing of their argument but its shape.
FILLS = {"zeros_like", "ones_like", "full_like", "new_zeros", "new_ones", "new_full"}
EMPTIES = {"empty_like", "new_empty", "new_empty_strided"}


def _move_first(
    call: Any, codes: Callable[[Any], Tensor], x: Any, *args: Any, **kwargs: Any
) -> Tensor:
    return call([*map(codes, x)] if isinstance(x, list) else codes(x), *args, **kwargs)


def _pad(
    call: Any, codes: Callable[[Any], Tensor], x: Tensor, pad: Any, value: float = 0
) -> Tensor:
    return call(codes(x), pad, int(codes(value)))


# Each gets the operation, the function that gives a value's codes, and the arguments.
MOVES: dict[str, Callable[..., Tensor]] = {
    **dict.fromkeys(("cat", "stack", "clone", "flip", "roll", "repeat"), _move_first),
    **dict.fromkeys(("slice_backward", "select_backward"), _move_first),
    "copy": lambda _, codes, x, source, *rest: codes(source),
    "constant_pad_nd": _pad,
    "_to_copy": lambda _, codes, x, **options: codes(x),
}


class Value:
    """Codes, with the arithmetic that adds instructions to a trace. Truth is 1 or 0."""

    def __init__(self, trace: Any, codes: Tensor, is_truth: bool = False) -> None:
        self.trace, self.codes, self.is_truth = trace, codes, is_truth

    def __call__(self, op: Op, other: Value | float | None = None) -> Value:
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

    def is_true(self) -> Value:
        return self if self.is_truth else self(Op.MAX, self * -1) > 0

    def reduced(self, op: Op, dims: Any, keepdim: bool) -> Any:
        result = self.trace.reduce(op, self.codes, dims, keepdim)
        return Value(self.trace, result) if isinstance(result, Tensor) else result


def _power(x: Value, exponent: float) -> Value:
    if isinstance(exponent, Value):
        raise Obstacle("it raises to a power that is a tensor")
    if exponent < 0:
        return x.like(1)(Op.DIV, _power(x, -exponent))
    if exponent == 0:
        return x(Op.AT_LEAST, x)  # a one in each row
    if exponent in (0.5, 1):
        return x if exponent == 1 else x(Op.SQRT)
    if exponent == 1.5:
        return x(Op.SQRT) * x
    if exponent % 1:
        return (x(Op.LOG) * exponent)(Op.EXP)
    root = _power(x, exponent // 2)  # a negative number has whole powers, but no logarithm
    return root * root * x if exponent % 2 else root * root


def _where(test: Value, x: Any, y: Any) -> Value:
    return test(Op.WHERE_POSITIVE, x) + (~test)(Op.WHERE_POSITIVE, y)


def _clamp(x: Value, min: Any = None, max: Any = None) -> Value:  # noqa: A002 (torch's names)
    x = x if min is None else x(Op.MAX, min)
    return x if max is None else _where(x > max, max, x)


def _mean(x: Value, dims: Any, keepdim: bool = False) -> Value:
    total = x.reduced(Op.SUM, dims, keepdim)
    if not isinstance(total, Value):
        raise Obstacle("it mixes the rows of different nodes")
    return total * (total.codes.numel() / x.codes.numel())


def _norm(x: Value, order: float = 2, dims: Any = None, keepdim: bool = False) -> Value:
    if order != 2:
        raise Obstacle(f"it takes the norm of order {order}")
    mean = _mean(x * x, dims, keepdim)
    return (mean * (x.codes.numel() / mean.codes.numel()))(Op.SQRT)


# These give 1 or 0, and so need no conversion to a truth value.
TESTS: dict[str, Callable[..., Value]] = {
    "gt": lambda x, y: x > y,
    "lt": lambda x, y: x.like(y) > x,
    "le": lambda x, y: x.like(y)(Op.AT_LEAST, x),
    "ge": lambda x, y: x(Op.AT_LEAST, y),
    "eq": lambda x, y: x(Op.AT_LEAST, y) - (x > y),
    "ne": lambda x, y: (x > y) + (x.like(y) > x),
    "logical_and": lambda x, y: x.is_true() * y.is_true(),
}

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
    "minimum": lambda x, y: _where(x > y, y, x),
    "clamp": _clamp,
    "clamp_min": _clamp,
    "tanh_backward": lambda gradient, y: gradient(Op.TANH_SLOPE, y),
    "sigmoid_backward": lambda gradient, y: gradient(Op.SIGMOID_SLOPE, y),
    "threshold_backward": lambda gradient, x, at: (x - at if at else x)(
        Op.WHERE_POSITIVE, gradient
    ),
    "where": _where,
    "masked_fill": lambda x, mask, value: _where(mask, value, x),
    "bernoulli": lambda x, probability: x(Op.MASK, probability),
    "sum": lambda x, dims=None, keepdim=False: x.reduced(Op.SUM, dims, keepdim),
    "amax": lambda x, dims=None, keepdim=False: x.reduced(Op.AMAX, dims, keepdim),
    "mean": _mean,
    "linalg_vector_norm": _norm,
}


def _on_values(formula: Callable[..., Any]) -> Callable[..., Any]:
    def rule(trace: Any, *args: Any, **kwargs: Any) -> Any:
        values = (
            Value(trace, trace.codes(x), x.dtype == torch.bool) if isinstance(x, Tensor) else x
            for x in args
        )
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
    total, terms, index = trace.codes(x), trace.codes(source), trace.fixed(index)
    earlier = (index[:, None] == index).tril(-1).sum(1)
    for chosen in ((earlier == count).nonzero()[:, 0] for count in earlier.unique()):
        part = torch.zeros_like(total).index_copy(
            dim, index[chosen], terms.index_select(dim, chosen)
        )
        total = trace.pointwise(Op.ADD, total, part)
    return total


# Each gets the trace and the arguments, and returns codes.
RULES: dict[str, Callable[..., Any]] = {
    **{name: _on_values(formula) for name, formula in (TESTS | _ARITHMETIC).items()},
    "mm": lambda trace, a, b: trace.product(a, b),
    "addmm": lambda trace, bias, a, b: trace.pointwise(
        Op.ADD, trace.product(a, b), trace.codes(bias)
    ),
    "bmm": _batched_product,
    "index_select": lambda trace, x, dim, index: trace.codes(x).index_select(
        dim, trace.fixed(index)
    ),
    "index_add": _index_add,
}
