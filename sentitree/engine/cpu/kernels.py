"""The machine that runs a `Program`. Numba compiles it once, for all cells, and caches that."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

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
from sentitree.engine.cpu.program import BLOCK, KEPT, LANES, WEIGHTS, Op

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

inlined: Decorator = njit(forceinline=True, error_model="numpy")
compiled: Decorator = njit(nogil=True, error_model="numpy")
cached: Callable[[str], Decorator] = partial(njit, nogil=True, error_model="numpy", cache=True)

_ROWS_PER_OUTER = 128
_ROUNDER = 1.5 * 2**23  # a float of this size has no fraction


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
        return splat(0.5) + splat(0.5) * _tanh(splat(0.5) * a)
    if op == Op.TANH_SLOPE:
        return a * (splat(1) - b * b)
    return a * b * (splat(1) - b) if op == Op.SIGMOID_SLOPE else a


@inlined
def _fetch(operand: Any, row: int, column: int) -> Any:
    """An operand is its address, its stride from row to row, and its step."""
    at = operand[0] + row * operand[1]
    return load(at + column) if operand[2] else splat(load_one(at))


@inlined
def _vectors(op: int, rows: int, width: int, out: Any, a: Any, b: Any) -> None:
    if width <= 2 * LANES:  # the long loop goes inside
        for j in range(0, width, LANES):
            for row in range(rows):
                store(out[0] + row * out[1] + j, _formula(op, _fetch(a, row, j), _fetch(b, row, j)))
        return
    for row in range(rows):
        for j in range(0, width, LANES):
            store(out[0] + row * out[1] + j, _formula(op, _fetch(a, row, j), _fetch(b, row, j)))


@compiled
def _pointwise(op: int, rows: int, width: int, out: Any, a: Any, b: Any) -> None:
    if out[1] == 1 and max(a[1], b[1]) <= 1:  # one number for each row: all rows as one
        rows, width, a, b = 1, rows, (a[0], a[1], a[1]), (b[0], b[1], b[1])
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


@compiled
def _numbers(op: int, rows: int, width: int, out: Any, a: Any, seed: Any) -> None:
    for row in range(rows):
        source, target = a[0] + row * a[1], out[0] + row * out[1]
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
        elif op == Op.NOISE:
            state = seed[0]
            for j in range(0, width, 2):  # SplitMix64, which gives two numbers at a time
                state += np.uint64(0x9E3779B97F4A7C15)
                z = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
                bits = np.int64((z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB))
                store_one(target + j, np.float32(bits >> 40 & 0xFFFFFF) / np.float32(1 << 24))
                store_one(target + j + 1, np.float32(bits >> 16 & 0xFFFFFF) / np.float32(1 << 24))
            seed[0] = state
        else:
            for j in range(width):
                x = load_one(source + j * a[2])
                store_one(target + j, math.log(x) if op == Op.LOG else math.erf(x))


@inlined
def _tile(size: int, rows: int, depth: int, out: Any, a: Any, b: Any, adds: bool) -> None:
    """`size` rows of a product and one vector of columns, in registers. The last of the `rows` that
    exist stands in for any that do not."""
    r1, r2, r3, r4, r5 = min(1, rows - 1), 2, min(3, rows - 1), 4, min(5, rows - 1)
    c0 = c1 = c2 = c3 = c4 = c5 = splat(0)
    for k in range(depth):
        y, at = load(b[0] + k * b[1]), a[0] + k * a[2]
        c0, c1 = c0 + splat(load_one(at)) * y, c1 + splat(load_one(at + r1 * a[1])) * y
        if size > 2:
            c2 = c2 + splat(load_one(at + r2 * a[1])) * y
            c3 = c3 + splat(load_one(at + r3 * a[1])) * y
        if size > 4:
            c4 = c4 + splat(load_one(at + r4 * a[1])) * y
            c5 = c5 + splat(load_one(at + r5 * a[1])) * y
    for row, total in enumerate((c0, c1, c2, c3, c4, c5)):
        if row < rows:
            at = out[0] + row * out[1]
            store(at, load(at) + total if adds else total)


@compiled
def _product(rows: int, width: int, depth: int, out: Any, a: Any, b: Any, adds: bool) -> None:
    """`b` is its address, its stride along the depth, and that between vectors of columns.

    BLAS would rearrange `b` at every call, which for a level's few rows costs more than the sums.
    """
    for j in range(0, width, LANES):
        panel = (b[0] + j // LANES * b[2], b[1])
        for row in range(0, rows, 6):
            left, target = rows - row, (out[0] + row * out[1] + j, out[1])
            source = a[0] + row * a[1], a[1], a[2]
            if left > 4:
                _tile(6, left, depth, target, source, panel, adds)
            elif left > 2:
                _tile(4, left, depth, target, source, panel, adds)
            else:
                _tile(2, left, depth, target, source, panel, adds)


@compiled
def _transfer(instruction: Any, start: int, rows: int, out: Any, a: Any, tables: Any) -> None:
    """Between a program's buffers and the tables of states, or of their gradients."""
    op, width, side, column = instruction[0], instruction[1], instruction[3], instruction[4]
    sources, below, below_stride, above, above_stride, to_gradient = tables
    below, above = below + column, above + start * above_stride + column
    if op == Op.WRITE:
        _vectors(Op.COPY, rows, width, (above, above_stride, 1), a, a)
    elif op == Op.READ_GRADIENT:
        source = above + to_gradient, above_stride, 1
        _vectors(Op.COPY, rows, width, out, source, source)
    elif op == Op.READ:
        for row in range(rows):
            at = below + sources[start + row, side] * below_stride
            for j in range(0, width, LANES):
                store(out[0] + row * out[1] + j, load(at + j))
    else:
        for j in range(0, width, LANES):
            wanted = first(width - j)
            for row in range(rows):
                at = below + sources[start + row, side] * below_stride + to_gradient + j
                store(at, load(at) + if_positive(wanted, _fetch(a, row, j), splat(0)))


@inlined
def _operand(code: Any, i: int, which: int, areas: Any, count: int, start: int) -> Any:
    area, stride = code[i, which, 0], code[i, which, 2]
    within = code[i, which, 3] * count + start * stride if area == KEPT else 0
    return areas[area] + code[i, which, 1] + within, stride, code[i, which, 4]


@compiled
def run(code: Any, facts: Any, phase: int, span: Any, areas: Any, tables: Any, seed: Any) -> None:
    """One phase of a program. `span` is the first row, one past the last, and the stage's count."""
    block = _ROWS_PER_OUTER if phase == WEIGHTS else facts[BLOCK]
    adds = phase == WEIGHTS
    for start in range(span[0], span[1], block):
        rows = min(block, span[1] - start)
        for i in range(facts[phase], facts[phase + 1]):
            op, width, depth = code[i, 0, 0], code[i, 0, 1], code[i, 0, 2]
            out = _operand(code, i, 1, areas, span[2], start)
            a = _operand(code, i, 2, areas, span[2], start)
            b = _operand(code, i, 3, areas, span[2], start)
            if op <= Op.SIGMOID_SLOPE:
                _pointwise(op, rows, width, out, a, b)
            elif op <= Op.AMAX:
                _numbers(op, rows, width, out, a, seed)
            elif op == Op.PRODUCT:
                _product(
                    rows, width, depth, out, (a[0], a[1], 1), (b[0], LANES, depth * LANES), adds
                )
            elif op == Op.OUTER:
                _product(depth, width, rows, out, (a[0], 1, a[1]), (b[0], b[1], LANES), adds)
            else:
                header = (op, width, depth, code[i, 0, 3], code[i, 0, 4])
                _transfer(header, start, rows, out, a, tables)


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
