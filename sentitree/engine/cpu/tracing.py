"""The compiler: runs a function of rows and its gradient once, and notes a `Program` of it.

Beside the memory of every tensor that depends on the rows lies a shadow of codes. So views need no
rule at all, and an operation that only moves numbers is carried out on their codes. What depends on
the weights alone stays with torch, and is repeated before or after the program runs.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode  # where torch's manual points

from sentitree.engine.cpu.program import (
    COLUMN_BITS,
    Area,
    Codes,
    Instruction,
    Op,
    Phase,
    Program,
    runs,
)
from sentitree.engine.cpu.rewrites import Rewrites
from sentitree.engine.cpu.rules import EMPTIES, FILLS, MOVES, RULES, TESTS, VIEWS, Value
from sentitree.engine.dropout import DropoutAs
from sentitree.engine.obstacle import Obstacle

_ROW_BITS = 56  # above these, a shadow holds the row's number plus one
_CODE = (1 << _ROW_BITS) - 1

_EXACT = (torch.float32, torch.int64, torch.bool)  # the kernels' floats can stand for these


class Call(NamedTuple):
    """One of torch's operations, to be repeated into the same `result`."""

    function: Callable[..., Any]
    args: Sequence[Any]
    kwargs: dict[str, Any]
    result: Tensor


def _tensors(values: Sequence[Any]) -> list[Tensor]:
    flat = (x for value in values for x in (value if isinstance(value, list | tuple) else [value]))
    return [x for x in flat if isinstance(x, Tensor)]


def _memory(tensor: Tensor) -> int:
    return tensor.untyped_storage().data_ptr()


def _masked(x: Tensor, rate: float) -> Tensor:
    return x * (torch.bernoulli(x.detach(), 1 - rate) / (1 - rate))


class Trace(TorchDispatchMode):
    """A function's `program`, and the calls that torch must make around it.

    Attributes:
        before: Calls that turn the weights into the program's operands.
        after: Calls that turn its sums into `gradients`, which has one or None for each weight.
    """

    def __init__(
        self,
        function: Callable[[Tensor], Tensor],
        widths: Sequence[int],
        weights: Sequence[Tensor] | None,
        rows: int,
    ) -> None:
        """The function takes `[rows, sum(widths)]`: a part from each of a node's sources."""
        super().__init__()
        self.program, self.rows = Program(), rows
        self.before: list[Call] = []
        self.after: list[Call] = []
        self.gradients: Sequence[Tensor | None] = ()
        self._shadows: dict[int, Tensor] = {}
        self._made: dict[int, tuple[Tensor, list[Call] | None]] = {}  # None for a constant

        x = self._read(Op.READ, widths).requires_grad_(weights is not None)
        with self, Rewrites(), DropoutAs(_masked):
            y = function(x)
        if y.ndim != 2 or len(y) != rows or y.dtype != x.dtype:
            raise Obstacle("it does not return a row of floats for each node")
        self.width = y.shape[1]
        self._write(Op.WRITE, y, [self.width])
        if weights is not None and y.requires_grad:
            self.program.phase = Phase.DOWN
            of_y = self._read(Op.READ_GRADIENT, [self.width])
            with self:
                of_x, *self.gradients = torch.autograd.grad(
                    y, [x, *weights], of_y, allow_unused=True
                )
            if of_x is not None:
                self._write(Op.ADD_GRADIENT, of_x, widths)

    def __torch_dispatch__(self, call: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, call.overloadpacket.__name__
        given = _tensors([*args, *kwargs.values()])
        if call.is_view or name in VIEWS:
            return call(*args, **kwargs)
        if name in FILLS or name in EMPTIES:
            result = call(*args, **kwargs)
            result = result.zero_() if name in EMPTIES else result
            self._made[_memory(result)] = result, None
            return result
        if not any(_memory(tensor) in self._shadows for tensor in given):
            return self._on_weights(call, args, kwargs, given)
        plain = name.removesuffix("_")
        if plain not in MOVES and plain not in RULES:
            raise Obstacle(f"it uses {name}")
        if plain in MOVES:
            codes = MOVES[plain](call, self.codes, *args, **kwargs)
        else:
            try:
                codes = RULES[plain](self, *args, **kwargs)
            except TypeError as error:
                raise Obstacle(f"it uses a form of {name} that has no rule") from error
        if name != plain and _memory(args[0]) not in self._made:
            raise Obstacle("it changes a weight or a buffer")
        result = call(*args, **kwargs)
        if isinstance(codes, _Summed):
            _, height, width = self.program.buffers[codes.buffer]
            sums = result if result.numel() == height * width else torch.zeros(height, width)
            self.program.sums[codes.buffer] = sums.view(height, width)
            self.after += [] if sums is result else [Call(codes.finish, [sums], {}, result)]
            self._made[_memory(result)] = result, self.after
        else:
            codes = codes if plain in TESTS else self._converted(codes, given, result.dtype)
            self._shadow(result, create=True).copy_(codes)
        return result

    def _converted(self, codes: Tensor, given: list[Tensor], dtype: torch.dtype) -> Tensor:
        """The kernels have only floats, in which True + True would be 2 and nothing is rounded."""
        is_rounded = dtype == torch.int64 and any(x.is_floating_point() for x in given)
        if dtype not in _EXACT or is_rounded:
            raise Obstacle(f"it converts to {dtype}")
        return Value(self, codes).is_true().codes if dtype == torch.bool else codes

    def _on_weights(self, call: Any, args: Any, kwargs: Any, given: list[Tensor]) -> Any:
        sources = [self._made.get(_memory(tensor), (None, self.before))[1] for tensor in given]
        calls = self.after if any(s is self.after for s in sources) else None
        calls = self.before if calls is None and any(s is self.before for s in sources) else calls
        changes = call.overloadpacket.__name__.endswith("_")
        if torch.Tag.nondeterministic_seeded in call.tags or (
            changes and _memory(args[0]) not in self._made
        ):
            raise Obstacle(f"it uses {call.overloadpacket.__name__} on its weights")
        result = call(*args, **kwargs)
        if calls is not None:
            if not isinstance(result, Tensor):
                raise Obstacle(f"it uses {call.overloadpacket.__name__} on its weights")
            if changes and self._made[_memory(result)][1] is None:  # a constant, until now
                raise Obstacle("it fills a tensor with its weights in place")
            calls.append(Call(call, args, kwargs, result))
        for tensor in _tensors([result]):
            self._made[_memory(tensor)] = tensor, calls
        return result

    def _shadow(self, tensor: Tensor, create: bool = False) -> Tensor:
        if create and (memory := _memory(tensor)) not in self._shadows:
            size = tensor.untyped_storage().nbytes() // tensor.element_size()
            old = self.codes(tensor.as_strided([size], [1], 0)) if memory in self._made else None
            self._shadows[memory] = (
                torch.zeros(size, dtype=torch.long) if old is None else old.clone()
            )
            self._made[memory] = tensor, None  # held, so that no other tensor gets its address
        shadow = self._shadows[_memory(tensor)]
        return shadow.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())

    def codes(self, value: Any) -> Tensor:
        """Of a tensor of any kind, or of a number. Codes themselves pass through."""
        if not isinstance(value, Tensor):
            return torch.tensor(self.program.constant(float(value)))
        if _memory(value) in self._shadows:
            return self._shadow(value)
        source = self._made.get(_memory(value), (None, self.before))[1]
        if source is self.after:
            raise Obstacle("it mixes the rows of different nodes")
        if source is None and value.numel() and (value == (number := value.flatten()[0])).all():
            return self.codes(number.item()).expand(value.shape)
        once = value[tuple(slice(None if stride else 1) for stride in value.stride())].detach()
        codes = self.program.buffer(once.numel(), Area.SHARED)
        self.program.operands[int(codes[0]) >> COLUMN_BITS] = once
        return torch.from_numpy(codes).view(once.shape).expand(value.shape)

    def fixed(self, index: Tensor) -> Tensor:
        """An index becomes part of the program, so it must not be worked out anew at each step."""
        if self.has_rows(index) or self._made.get(_memory(index), (None, None))[1] is not None:
            raise Obstacle("it computes an index")
        return index

    def has_rows(self, tensor: Tensor) -> bool:
        return _memory(tensor) in self._shadows

    def row_axis(self, *codes: Tensor) -> int:
        """The axis along which the rows lie, each of them in one piece."""
        numbers = torch.stack([c >> _ROW_BITS for c in codes]).amax(0)
        for axis, size in enumerate(numbers.shape):
            expected = torch.arange(size) * self.rows // size + 1
            if (
                size % self.rows == 0
                and all(
                    ((n == expected) | (n == 0)).all()
                    for n in ((c >> _ROW_BITS).movedim(axis, -1) for c in codes)
                )
                and numbers.any()
            ):
                return axis
        raise Obstacle("it mixes the rows of different nodes")

    def one_row(self, codes: Tensor, axis: int) -> Codes:
        rows = (codes & _CODE).chunk(self.rows, axis)
        if not all(row.equal(rows[0]) for row in rows):
            raise Obstacle("it treats the rows of different nodes differently")
        return rows[0].numpy()

    def all_rows(self, codes: Codes, axis: int) -> Tensor:
        return torch.cat(
            [torch.from_numpy(codes + (n + 1 << _ROW_BITS)) for n in range(self.rows)], axis
        )

    def pointwise(self, op: Op, a: Tensor, b: Tensor | None = None) -> Tensor:
        operands = [a] if b is None else torch.broadcast_tensors(a, b)
        axis = self.row_axis(*operands)
        rows = [self.one_row(codes, axis) for codes in operands]
        out = self.program.pointwise(op, *(row.ravel() for row in rows))
        return self.all_rows(out.reshape(rows[0].shape), axis)

    def reduce(self, op: Op, codes: Tensor, dims: Sequence[int] | None, keepdim: bool) -> Any:
        axis, dims = self.row_axis(codes), sorted(d % codes.ndim for d in dims or range(codes.ndim))
        row = self.one_row(codes, axis)
        if axis in dims and op == Op.SUM:
            sums = self._outer(np.array([[self.program.constant(1.0)]]), row.reshape(1, -1))
            return _Summed(sums, lambda total: total.view(row.shape).sum(dims, keepdim))
        if axis in dims:
            raise Obstacle("it mixes the rows of different nodes")
        shape = [1 if d in dims else size for d, size in enumerate(row.shape)]
        lines = np.moveaxis(row, dims, range(-len(dims), 0)).reshape(np.prod(shape), -1)
        if dims[-1] == codes.ndim - 1:
            out = self.program.buffer(len(lines))
            for code, line in zip(out, lines, strict=True):
                target, source = self.program.span(code[None]), self.program.span(line)
                self.program.emit(Instruction(op, len(line), target, source))
        else:
            out, *rest = lines.T
            for other in rest:
                out = self.program.pointwise(Op.ADD if op == Op.SUM else Op.MAX, out, other)
        result = self.all_rows(out.reshape(shape), axis)
        return result if keepdim else result.squeeze(dims)

    def product(self, a: Tensor, b: Tensor) -> Any:
        """Rows times a matrix or, for a matrix's gradient, rows times rows."""
        if not self.has_rows(a):
            return self.product(b.T, a.T).T
        left = self.codes(a)
        if self.has_rows(b):
            right = self.codes(b)
            if (self.row_axis(left), self.row_axis(right)) != (1, 0):
                raise Obstacle("it mixes the rows of different nodes")
            return _Summed(self._outer(self.one_row(left, 1).T, self.one_row(right, 0)))
        if self.row_axis(left) != 0:
            raise Obstacle("it mixes the rows of different nodes")
        program, (depth, width) = self.program, b.shape
        matrix = program.span(program.buffer(width, Area.SHARED, depth))
        program.operands[matrix.buffer] = b.detach()
        lines = self.one_row(left, 0)
        out = program.buffer(len(lines) * width).reshape(-1, width)
        for line, result in zip(lines, out, strict=True):
            target, source = program.span(result), program.span(line)
            program.emit(Instruction(Op.PRODUCT, width, target, source, matrix, depth))
        return self.all_rows(out, 0)

    def _outer(self, left: Codes, right: Codes) -> int:
        program, depth, width = self.program, left.shape[1], right.shape[1]
        out = program.span(program.buffer(width, Area.SUMS, depth))
        for a, b in zip(left, right, strict=True):
            program.emit(Instruction(Op.OUTER, width, out, program.span(a), program.span(b), depth))
        return out.buffer

    def _read(self, op: Op, widths: Sequence[int]) -> Tensor:
        codes, tensor = self.program.buffer(sum(widths)), torch.rand(self.rows, sum(widths))
        for child, part in enumerate(np.split(codes, np.cumsum(widths)[:-1])):
            self.program.emit(Instruction(op, len(part), self.program.span(part), child=child))
        self._shadow(tensor, create=True).copy_(self.all_rows(codes[None], 0))
        return tensor

    def _write(self, op: Op, tensor: Tensor, widths: Sequence[int]) -> None:
        (codes,) = self.one_row(self.codes(tensor), 0)
        for child, part in enumerate(np.split(codes, np.cumsum(widths)[:-1])):
            for columns, (span,) in runs(part):
                if op == Op.WRITE or part[columns].any():
                    width = columns.stop - columns.start
                    self.program.emit(
                        Instruction(op, width, a=span, child=child, column=columns.start)
                    )


class _Summed(NamedTuple):
    """A sum over all nodes, and how torch gets from there to the result, if that is smaller."""

    buffer: int
    finish: Callable[[Tensor], Tensor] = Tensor.detach


def traced(
    function: Callable[[Tensor], Tensor], widths: Sequence[int], weights: Sequence[Tensor] | None
) -> Trace:
    """With `weights`, the gradient too. Two sizes are tried, since a program must suit any."""
    with torch.set_grad_enabled(weights is not None), torch.random.fork_rng([]):
        trace, other = (Trace(function, widths, weights, rows) for rows in (3, 5))
    ours, theirs = trace.program, other.program
    if (ours.phases, ours.constants) != (theirs.phases, theirs.constants):
        raise Obstacle("it depends on the number of nodes, or differs from call to call")
    return trace
