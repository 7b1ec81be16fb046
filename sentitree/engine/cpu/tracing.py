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
    DOWN,
    SHARED,
    SUMS,
    WEIGHTS,
    Codes,
    Op,
    Program,
    Span,
    runs,
)
from sentitree.engine.cpu.rules import CONSTANTS, MOVES, RULES, NotCompilableError, Rewrites

_ROW_BITS = 56  # above these, a shadow holds the row's number plus one
_CODE = (1 << _ROW_BITS) - 1

type Call = tuple[Callable[..., Any], Sequence[Any], dict[str, Any], Tensor]


def _tensors(values: Sequence[Any]) -> list[Tensor]:
    flat = (x for value in values for x in (value if isinstance(value, list | tuple) else [value]))
    return [x for x in flat if isinstance(x, Tensor)]


def _memory(tensor: Tensor) -> int:
    return tensor.untyped_storage().data_ptr()


class Trace(TorchDispatchMode):
    """Attributes:
    before: Calls that turn the weights into the program's operands, each with its result.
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
        with self, Rewrites():
            y = function(x)
        if y.ndim != 2 or len(y) != rows or y.dtype != x.dtype:
            raise NotCompilableError("it does not return a row of floats for each node")
        self.width = y.shape[1]
        self._write(Op.WRITE, y, [self.width])
        if weights is not None and y.requires_grad:
            self.program.phase = DOWN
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
        if call.is_view or name in CONSTANTS:
            result = call(*args, **kwargs)
            if not call.is_view:
                self._made[_memory(result)] = result, None
            return result
        if not any(_memory(tensor) in self._shadows for tensor in given):
            return self._on_weights(call, args, kwargs, given)
        plain = name.removesuffix("_")
        if plain not in MOVES and plain not in RULES:
            raise NotCompilableError(f"it uses {name}")
        if plain in MOVES:
            codes = MOVES[plain](call, self.codes, *args, **kwargs)
        else:
            try:
                codes = RULES[plain](self, *args, **kwargs)
            except TypeError as error:
                raise NotCompilableError(f"it uses a form of {name} that has no rule") from error
        if name != plain and _memory(args[0]) not in self._made:
            raise NotCompilableError("it changes a weight or a buffer")
        result = call(*args, **kwargs)
        if isinstance(codes, _Summed):
            height, width = self.program.buffers[codes.buffer][1:]
            sums = result if result.numel() == height * width else torch.zeros(height, width)
            self.program.sums[codes.buffer] = sums.view(height, width)
            self.after += [] if sums is result else [(codes.finish, [sums], {}, result)]
            self._made[_memory(result)] = result, self.after
        else:
            self._shadow(result, create=True).copy_(codes)
        return result

    def _on_weights(self, call: Any, args: Any, kwargs: Any, given: list[Tensor]) -> Any:
        sources = [self._made.get(_memory(tensor), (None, self.before))[1] for tensor in given]
        calls = self.after if any(s is self.after for s in sources) else None
        calls = self.before if calls is None and any(s is self.before for s in sources) else calls
        changes = call.overloadpacket.__name__.endswith("_")
        if torch.Tag.nondeterministic_seeded in call.tags or (
            changes and _memory(args[0]) not in self._made
        ):
            raise NotCompilableError(f"it uses {call.overloadpacket.__name__} on its weights")
        result = call(*args, **kwargs)
        if calls is not None:
            if not isinstance(result, Tensor):
                raise NotCompilableError(f"it uses {call.overloadpacket.__name__} on its weights")
            if changes and self._made[_memory(result)][1] is None:  # a constant, until now
                raise NotCompilableError("it fills a tensor with its weights in place")
            calls.append((call, args, kwargs, result))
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
            raise NotCompilableError("it mixes the rows of different nodes")
        if source is None and value.numel() and (value == (number := value.flatten()[0])).all():
            return self.codes(number.item()).expand(value.shape)
        once = value[tuple(slice(None if stride else 1) for stride in value.stride())].detach()
        codes = self.program.buffer(once.numel(), SHARED)
        self.program.operands[int(codes[0]) >> COLUMN_BITS] = once
        return torch.from_numpy(codes).view(once.shape).expand(value.shape)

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
        raise NotCompilableError("it mixes the rows of different nodes")

    def one_row(self, codes: Tensor, axis: int) -> Codes:
        rows = (codes & _CODE).chunk(self.rows, axis)
        if not all(row.equal(rows[0]) for row in rows):
            raise NotCompilableError("it treats the rows of different nodes differently")
        return rows[0].numpy()

    def all_rows(self, codes: Codes, axis: int) -> Tensor:
        return torch.cat(
            [torch.from_numpy(codes + (n + 1 << _ROW_BITS)) for n in range(self.rows)], axis
        )

    def pointwise(self, op: int, a: Tensor, b: Tensor | None = None) -> Tensor:
        pair = torch.broadcast_tensors(a, a if b is None else b)
        axis = self.row_axis(*pair)
        first, second = (self.one_row(codes, axis) for codes in pair)
        out = self.program.pointwise(op, first.ravel(), second.ravel())
        return self.all_rows(out.reshape(first.shape), axis)

    def reduce(self, op: int, codes: Tensor, dims: Sequence[int] | None, keepdim: bool) -> Any:
        axis, dims = self.row_axis(codes), sorted(d % codes.ndim for d in dims or range(codes.ndim))
        row = self.one_row(codes, axis)
        if axis in dims and op == Op.SUM:
            sums = self._outer(np.array([[self.program.constant(1.0)]]), row.reshape(1, -1))
            return _Summed(sums, lambda total: total.view(row.shape).sum(dims, keepdim))
        if axis in dims:
            raise NotCompilableError("it mixes the rows of different nodes")
        shape = [1 if d in dims else size for d, size in enumerate(row.shape)]
        lines = np.moveaxis(row, dims, range(-len(dims), 0)).reshape(np.prod(shape), -1)
        if dims[-1] == codes.ndim - 1:
            out = self.program.buffer(len(lines))
            for code, line in zip(out, lines, strict=True):
                self.program.emit(
                    op, len(line), self.program.span(code[None]), self.program.span(line)
                )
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
                raise NotCompilableError("it mixes the rows of different nodes")
            return _Summed(self._outer(self.one_row(left, 1).T, self.one_row(right, 0)))
        if self.row_axis(left) != 0:
            raise NotCompilableError("it mixes the rows of different nodes")
        program, (depth, width) = self.program, b.shape
        matrix = program.span(program.buffer(width, SHARED, depth))
        program.operands[matrix.buffer] = b.detach()
        lines = self.one_row(left, 0)
        out = program.buffer(len(lines) * width).reshape(-1, width)
        for line, result in zip(lines, out, strict=True):
            program.emit(Op.PRODUCT, width, program.span(result), program.span(line), matrix, depth)
        return self.all_rows(out, 0)

    def _outer(self, left: Codes, right: Codes) -> int:
        program, depth, width = self.program, left.shape[1], right.shape[1]
        out = program.span(program.buffer(width, SUMS, depth))
        for a, b in zip(left, right, strict=True):
            program.emit(
                Op.OUTER, width, out, program.span(a), program.span(b), depth, phase=WEIGHTS
            )
        return out.buffer

    def _read(self, op: int, widths: Sequence[int]) -> Tensor:
        codes, tensor = self.program.buffer(sum(widths)), torch.rand(self.rows, sum(widths))
        for side, part in enumerate(np.split(codes, np.cumsum(widths)[:-1])):
            self.program.emit(op, len(part), self.program.span(part), Span(), Span(side))
        self._shadow(tensor, create=True).copy_(self.all_rows(codes[None], 0))
        return tensor

    def _write(self, op: int, tensor: Tensor, widths: Sequence[int]) -> None:
        (codes,) = self.one_row(self.codes(tensor), 0)
        for side, part in enumerate(np.split(codes, np.cumsum(widths)[:-1])):
            for columns, (span,) in runs(part):
                if op == Op.WRITE or part[columns].any():
                    width = columns.stop - columns.start
                    self.program.emit(op, width, Span(), span, Span(side, columns.start))


class _Summed(NamedTuple):
    """A sum over all nodes, and how torch gets from there to the result, if that is smaller."""

    buffer: int
    finish: Callable[[Tensor], Tensor] = Tensor.detach


def traced(
    function: Callable[[Tensor], Tensor], widths: Sequence[int], weights: Sequence[Tensor] | None
) -> Trace:
    """With `weights`, the gradient too. Two sizes are tried, since a program must suit any."""
    with (
        torch.inference_mode(False),
        torch.set_grad_enabled(weights is not None),
        torch.random.fork_rng([]),
    ):
        trace, other = (Trace(function, widths, weights, rows) for rows in (3, 5))
    ours, theirs = trace.program, other.program
    if (ours.phases, ours.constants) != (theirs.phases, theirs.constants):
        raise NotCompilableError("it depends on the number of nodes, or differs from call to call")
    return trace
