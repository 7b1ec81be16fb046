"""The machine that runs a `Program`. Numba compiles it once, for all cells, and caches that."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from sentitree.engine.cpu.lanes import (
    add_up,
    first,
    if_positive,
    load,
    load_one,
    power_of_two,
    splat,
    sqrt,
    store,
    store_one,
)
from sentitree.engine.cpu.layout import LANES
from sentitree.engine.cpu.program import Area, Op, Phase

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

inlined: Decorator = njit(forceinline=True, error_model="numpy")
compiled: Decorator = njit(nogil=True, error_model="numpy")
cached: Callable[[Any], Decorator] = partial(njit, nogil=True, error_model="numpy", cache=True)

_ROWS_PER_OUTER = 128
_ROUNDER = 1.5 * 2**23  # a float of this size has no fraction


class Rows(NamedTuple):
    """Where an operand's first number is, and how far it is to the next row and the next column."""

    at: int
    stride: int
    step: int


class Tables(NamedTuple):
    """The states that a program reads and writes.

    Attributes:
        sources: `[rows, children]`, which rows of `below` each node reads.
        to_gradient: How far it is from any state to its gradient.
    """

    sources: Any
    below: Rows
    above: Rows
    to_gradient: int


@inlined
def _tanh(x: Any) -> Any:
    """A rational function that is right to the last bits of a float; these are Eigen's terms."""
    limit = splat(7.90531110763549805)
    x = if_positive(x - limit, limit, x)
    x = if_positive(splat(0) - limit - x, splat(0) - limit, x)
    s = x * x
    p = splat(2.00018790482477e-13) + s * splat(-2.76076847742355e-16)
    p = splat(5.12229709037114e-08) + s * (splat(-8.60467152213735e-11) + s * p)
    p = splat(6.37261928875436e-04) + s * (splat(1.48572235717979e-05) + s * p)
    q = splat(1.18534705686654e-04) + s * splat(1.19825839466702e-06)
    q = splat(4.89352518554385e-03) + s * (splat(2.26843463243900e-03) + s * q)
    return x * (splat(4.89352455891786e-03) + s * p) / q


@inlined
def _exp(x: Any) -> Any:
    """A whole power of two, times a series for the rest. Below -87 it is zero."""
    x = if_positive(x - splat(88.7), splat(88.7), x)
    whole = (x * splat(1 / math.log(2)) + splat(_ROUNDER)) - splat(_ROUNDER)
    r = x - whole * splat(0.693359375) + whole * splat(2.12194440e-4)
    p = splat(1 / 24) + r * (splat(1 / 120) + r * (splat(1 / 720) + r * splat(1 / 5040)))
    p = splat(2) + r * (splat(2) + r * (splat(1) + r * (splat(1 / 3) + splat(2) * r * p)))
    return if_positive(splat(-87) - x, splat(0), p * power_of_two(whole - splat(1)))


@inlined
def _formula(op: int, a: Any, b: Any) -> Any:
    if op == Op.ADD:
        return a + b
    if op == Op.SUB:
        return a - b
    if op == Op.MUL:
        return a * b
    if op == Op.DIV:
        return a / b
    if op == Op.MAX:
        return if_positive(b - a, b, a)
    if op == Op.GREATER:
        return if_positive(a - b, splat(1), splat(0))
    if op == Op.AT_LEAST:
        return if_positive(b - a, splat(0), splat(1))
    if op == Op.EXP:
        return _exp(a)
    if op == Op.WHERE_POSITIVE:
        return if_positive(a, b, splat(0))
    if op == Op.SQRT:
        return sqrt(a)
    if op == Op.TANH:
        return _tanh(a)
    if op == Op.SIGMOID:
        return splat(1) / (splat(1) + _exp(splat(0) - a))
    if op == Op.TANH_SLOPE:
        return a * (splat(1) - b * b)
    return a * b * (splat(1) - b) if op == Op.SIGMOID_SLOPE else a


@inlined
def _fetch(operand: Rows, row: int, column: int) -> Any:
    at = operand.at + row * operand.stride
    return load(at + column) if operand.step else splat(load_one(at))


@inlined
def _vectors(op: int, rows: int, width: int, out: Rows, a: Rows, b: Rows) -> None:
    if width <= 2 * LANES:  # the long loop goes inside
        for j in range(0, width, LANES):
            for row in range(rows):
                result = _formula(op, _fetch(a, row, j), _fetch(b, row, j))
                store(out.at + row * out.stride + j, result)
        return
    for row in range(rows):
        for j in range(0, width, LANES):
            result = _formula(op, _fetch(a, row, j), _fetch(b, row, j))
            store(out.at + row * out.stride + j, result)


@compiled
def _pointwise(op: int, rows: int, width: int, out: Rows, a: Rows, b: Rows) -> None:
    if out.stride == 1 and max(a.stride, b.stride) <= 1:  # one number for each row: all rows as one
        rows, width = 1, rows
        a, b = Rows(a.at, a.stride, a.stride), Rows(b.at, b.stride, b.stride)
    # The commonest get loops of their own, in which the choice of formula folds away.
    if op == Op.ADD:
        _vectors(Op.ADD, rows, width, out, a, b)
    elif op == Op.MUL:
        _vectors(Op.MUL, rows, width, out, a, b)
    elif op == Op.SUB:
        _vectors(Op.SUB, rows, width, out, a, b)
    elif op == Op.WHERE_POSITIVE:
        _vectors(Op.WHERE_POSITIVE, rows, width, out, a, b)
    else:
        _vectors(op, rows, width, out, a, b)


@inlined
def _mask(target: int, width: int, probability: Any, seed: Any) -> None:
    """Without a `seed` nothing is drawn, and the mask holds its expected value."""
    if not len(seed):
        for j in range(width):
            store_one(target + j, probability)
        return
    state, least = seed[0], (1 - probability) * (1 << 24)
    for j in range(0, width, 2):  # SplitMix64, which gives two numbers at a time
        state += np.uint64(0x9E3779B97F4A7C15)
        z = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        bits = np.int64((z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB))
        store_one(target + j, np.float32(bits >> 40 & 0xFFFFFF >= least))
        store_one(target + j + 1, np.float32(bits >> 16 & 0xFFFFFF >= least))
    seed[0] = state


@compiled
def _numbers(op: int, rows: int, width: int, out: Rows, a: Rows, b: Rows, seed: Any) -> None:
    for row in range(rows):
        source, target = a.at + row * a.stride, out.at + row * out.stride
        if op == Op.SUM:
            total = splat(0)
            for j in range(0, width, LANES):
                total = total + if_positive(first(width - j), load(source + j), splat(0))
            store_one(target, add_up(total))
        elif op == Op.AMAX:
            highest = load_one(source)
            for j in range(1, width):
                highest = max(highest, load_one(source + j))
            store_one(target, highest)
        elif op == Op.MASK:
            _mask(target, width, load_one(b.at), seed)
        else:
            for j in range(width):
                x = load_one(source + j * a.step)
                store_one(target + j, math.log(x) if op == Op.LOG else math.erf(x))


@inlined
def _tile(size: int, rows: int, depth: int, out: Rows, a: Rows, b: Rows, adds: bool) -> None:
    """`size` rows of a product and one vector of columns, in registers. The last of the `rows` that
    exist stands in for any that do not."""
    r1, r2, r3, r4, r5 = min(1, rows - 1), 2, min(3, rows - 1), 4, min(5, rows - 1)
    c0 = c1 = c2 = c3 = c4 = c5 = splat(0)
    for k in range(depth):
        y, at = load(b.at + k * b.stride), a.at + k * a.step
        c0, c1 = c0 + splat(load_one(at)) * y, c1 + splat(load_one(at + r1 * a.stride)) * y
        if size > 2:
            c2 = c2 + splat(load_one(at + r2 * a.stride)) * y
            c3 = c3 + splat(load_one(at + r3 * a.stride)) * y
        if size > 4:
            c4 = c4 + splat(load_one(at + r4 * a.stride)) * y
            c5 = c5 + splat(load_one(at + r5 * a.stride)) * y
    for row, total in enumerate((c0, c1, c2, c3, c4, c5)):
        if row < rows:
            at = out.at + row * out.stride
            store(at, load(at) + total if adds else total)


@compiled
def _product(rows: int, width: int, depth: int, out: Rows, a: Rows, b: Rows, adds: bool) -> None:
    """`b.step` leads from one vector of columns to the next.

    BLAS would rearrange `b` at every call, which for a level's few rows costs more than the sums.
    """
    for j in range(0, width, LANES):
        panel = Rows(b.at + j // LANES * b.step, b.stride, b.step)
        for row in range(0, rows, 6):
            target = Rows(out.at + row * out.stride + j, out.stride, out.step)
            source, left = Rows(a.at + row * a.stride, a.stride, a.step), rows - row
            if left > 4:
                _tile(6, left, depth, target, source, panel, adds)
            elif left > 2:
                _tile(4, left, depth, target, source, panel, adds)
            else:
                _tile(2, left, depth, target, source, panel, adds)


@compiled
def _transfer(i: Any, start: int, rows: int, out: Rows, a: Rows, tables: Tables) -> None:
    """Between a program's buffers and the tables of states, or of their gradients."""
    sources, below, above, to_gradient = tables
    width, child, own = i.width, i.child, above.at + start * above.stride + i.column
    if i.op == Op.WRITE:
        _vectors(Op.COPY, rows, width, Rows(own, above.stride, 1), a, a)
    elif i.op == Op.READ_GRADIENT:
        gradient = Rows(own + to_gradient, above.stride, 1)
        _vectors(Op.COPY, rows, width, out, gradient, gradient)
    elif i.op == Op.READ:
        for row in range(rows):
            at = below.at + sources[start + row, child] * below.stride
            for j in range(0, width, LANES):
                store(out.at + row * out.stride + j, load(at + j))
    else:
        for j in range(0, width, LANES):
            wanted, column = first(width - j), below.at + to_gradient + i.column + j
            for row in range(rows):
                at = column + sources[start + row, child] * below.stride
                store(at, load(at) + if_positive(wanted, _fetch(a, row, j), splat(0)))


@inlined
def _rows(operand: Any, areas: Any, count: int, start: int) -> Rows:
    within = operand.per_row * count + start * operand.stride if operand.area == Area.KEPT else 0
    return Rows(areas[operand.area] + operand.offset + within, operand.stride, operand.step)


@compiled
def run(
    code: Any, header: Any, phase: int, nodes: Any, areas: Any, tables: Tables, seed: Any
) -> None:
    """One phase of a program.

    Args:
        nodes: The first row, one past the last, and how many the stage has in all.
        areas: The address of each `Area`.
    """
    (begin, end, count), adds = nodes, phase == Phase.WEIGHTS
    block = _ROWS_PER_OUTER if adds else header.block
    for start in range(begin, end, block):
        rows = min(block, end - start)
        for index in range(header.bounds[phase], header.bounds[phase + 1]):
            i = code[index]
            out = _rows(i.out, areas, count, start)
            a, b = _rows(i.a, areas, count, start), _rows(i.b, areas, count, start)
            if i.op <= Op.SIGMOID_SLOPE:
                _pointwise(i.op, rows, i.width, out, a, b)
            elif i.op <= Op.AMAX:
                _numbers(i.op, rows, i.width, out, a, b, seed)
            elif i.op == Op.PRODUCT:
                packed = Rows(b.at, LANES, i.depth * LANES)
                _product(rows, i.width, i.depth, out, a, packed, adds)
            elif i.op == Op.OUTER:
                turned = Rows(a.at, 1, a.stride)
                _product(i.depth, i.width, rows, out, turned, Rows(b.at, b.stride, LANES), adds)
            else:
                _transfer(i, start, rows, out, a, tables)


@cached("void(f4[:, :], i8)")
def pack(matrix: Any, at: int) -> None:
    """As `_product` reads it: each vector of columns, all the way down."""
    depth, width = matrix.shape
    source, down, across = matrix.ctypes.data // 4, matrix.strides[0] // 4, matrix.strides[1] // 4
    for j in range(0, width, LANES):
        for k in range(depth):
            origin, target = np.int64(source) + k * down + j * across, at + j * depth + k * LANES
            if across == 1 and j + LANES <= width:
                store(target, load(origin))
            else:
                for lane in range(min(LANES, width - j)):
                    store_one(target + lane, load_one(origin + lane * across))


@cached("void(f4[:, ::1], i8, i8, f4[:, ::1])")
def unpack(sums: Any, offset: int, stride: int, out: Any) -> None:
    """Adds up what each thread has summed."""
    for k in range(len(out)):
        line = out[k]
        for thread in range(len(sums)):
            part = sums[thread, offset + k * stride :]
            for j in range(len(line)):
                line[j] = line[j] + part[j] if thread else part[j]


@cached("void(f4[:, ::1], f4[:, ::1], f4[:, ::1], i8[::1], f8, f8)")
def adagrad(weight: Any, total: Any, gradient: Any, rows: Any, rate: float, eps: float) -> None:
    """On the `rows` of three matrices; the gradient has only those."""
    for i in range(len(rows)):
        w, t, g = weight[rows[i]], total[rows[i]], gradient[i]
        for j in range(len(g)):
            t[j] += g[j] * g[j]
            w[j] -= np.float32(rate) * g[j] / (np.sqrt(t[j]) + np.float32(eps))
