"""Sixteen floats as one Numba value, which LLVM maps onto the processor's vector registers.

Numba's own vectoriser needs long loops, and a node's vector is short. Memory is addressed by
`at`: a pointer divided by four, so that it counts floats.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from sentitree.engine.cpu.layout import LANES

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_lanes, _at, _float = _Lanes("lanes"), types.int64, types.float32


def _instruction(signature: Any, build: Callable[..., Any]) -> Any:
    """A function for compiled code, from one that takes LLVM's builder and the arguments."""

    def typed(*_: object) -> Any:
        return signature, lambda context, builder, _, values: build(builder, *values)

    with_arity = (lambda _, a: typed(), lambda _, a, b: typed(), lambda _, a, b, c: typed())
    return intrinsic(with_arity[len(signature.args) - 1])


def _pointer(builder: Any, at: Any) -> Any:
    return builder.inttoptr(builder.shl(at, at.type(2)), ir.PointerType())


def _store(builder: Any, at: Any, value: Any) -> Any:
    builder.store(value, _pointer(builder, at), align=4)
    return at


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))


def _sqrt(builder: Any, x: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(builder.module.declare_intrinsic(f"llvm.sqrt.v{LANES}f32", (), kind), [x])


def _total(builder: Any, x: Any) -> Any:
    kind = ir.FunctionType(_FLOAT, [_FLOAT, _VECTOR])
    reduce = builder.module.declare_intrinsic(f"llvm.vector.reduce.fadd.v{LANES}f32", (), kind)
    return builder.call(reduce, [_FLOAT(0), x], fastmath=["reassoc"])


def _power_of_two(builder: Any, whole: Any) -> Any:
    integers = ir.VectorType(_INT, LANES)
    exponent = builder.add(builder.fptosi(whole, integers), integers([127] * LANES))
    return builder.bitcast(builder.shl(exponent, integers([23] * LANES)), _VECTOR)


def _if_positive(builder: Any, test: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", test, _VECTOR(None)), then, otherwise)


load = _instruction(_lanes(_at), lambda b, at: b.load(_pointer(b, at), align=4, typ=_VECTOR))
load_one = _instruction(_float(_at), lambda b, at: b.load(_pointer(b, at), typ=_FLOAT))
store, store_one = _instruction(_at(_at, _lanes), _store), _instruction(_at(_at, _float), _store)
splat, sqrt = _instruction(_lanes(_float), _splat), _instruction(_lanes(_lanes), _sqrt)
power_of_two = _instruction(_lanes(_lanes), _power_of_two)
add_up = _instruction(_float(_lanes), _total)
if_positive = _instruction(_lanes(_lanes, _lanes, _lanes), _if_positive)
# The first `count` lanes are positive.
first = _instruction(
    _lanes(_float),
    lambda b, count: b.fsub(_splat(b, count), _VECTOR(list(map(float, range(LANES))))),
)


def _define(operation: Callable[..., Any], name: str) -> None:
    # `contract` lets a multiplication and an addition become one instruction.
    apply = _instruction(
        _lanes(_lanes, _lanes),
        lambda builder, x, y: getattr(builder, name)(x, y, flags=["contract"]),
    )
    overload(operation)(lambda x, y: (lambda x, y: apply(x, y)) if x == y == _lanes else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
