"""The instructions that a traced function becomes.

Every instruction acts on a block of rows, one row for each node. A *code* names one number in such
a row: a buffer and a column. A tensor of codes says where each element of a real tensor is found.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

COLUMN_BITS = 24
CONSTANTS = 0  # the buffer that holds them. The first is 0.0, so the code 0 means zero

type Codes = NDArray[np.int64]


class Op(IntEnum):
    """What `out` becomes. The kernels tell the groups apart by their order."""

    # Number by number, on whole vectors. Truth is 1 or 0.
    COPY = auto()
    ADD = auto()
    SUB = auto()
    MUL = auto()
    DIV = auto()
    MAX = auto()
    GREATER = auto()  # a > b
    AT_LEAST = auto()  # a >= b
    WHERE_POSITIVE = auto()  # b where a > 0, else 0
    SQRT = auto()
    EXP = auto()
    TANH = auto()
    SIGMOID = auto()
    TANH_SLOPE = auto()  # a * (1 - b * b)
    SIGMOID_SLOPE = auto()  # a * b * (1 - b)
    # On single numbers.
    LOG = auto()
    ERF = auto()
    MASK = auto()  # 1 with the probability b, else 0
    SUM = auto()  # of a's columns
    AMAX = auto()  # the largest of them
    # With a matrix.
    PRODUCT = auto()  # a @ b
    OUTER = auto()  # out + a.T @ b, which sums over the nodes
    # Between a buffer and the table of all nodes' states, or that of their gradients.
    READ = auto()  # a child's state
    WRITE = auto()  # a, as the node's state
    READ_GRADIENT = auto()  # that of the node's state
    ADD_GRADIENT = auto()  # a, to that of a child's state


class Area(IntEnum):
    SHARED = 0  # the same for all rows: weights and constants
    SUMS = 1  # summed over all rows: the weights' gradients
    LOCAL = 2  # for one block of rows
    KEPT = 3  # for all rows, as a later phase needs them


class Phase(IntEnum):
    UP = 0  # the function itself
    DOWN = 1  # the gradient of its input
    WEIGHTS = 2  # the gradients of its weights


class Buffer(NamedTuple):
    """Only a matrix has a height above 1."""

    area: Area
    height: int
    width: int


class Span(NamedTuple):
    """A buffer's columns from `column` on or, with a `step` of 0, that one over and over."""

    buffer: int
    column: int
    step: int = 1


class Instruction(NamedTuple):
    """`out = op(a, b)`.

    Attributes:
        width: How many columns it works on.
        depth: A product's inner size.
        child: Whose state in a table is meant.
        column: Where in that state the columns start.
    """

    op: Op
    width: int
    out: Span | None = None
    a: Span | None = None
    b: Span | None = None
    depth: int = 0
    child: int = 0
    column: int = 0

    @property
    def spans(self) -> list[Span]:
        return [span for span in (self.out, self.a, self.b) if span is not None]


def runs(*operands: Codes) -> Iterator[tuple[slice, list[Span]]]:
    """Cuts equally long lists of codes where any of them stops being one `Span`."""
    gaps, length = np.diff(operands), len(operands[0])
    is_step = ((gaps == 0) | (gaps == 1)).all(0)
    # A run that has reached one of these places goes no further.
    turns = np.append(1 + np.flatnonzero((gaps[:, 1:] != gaps[:, :-1]).any(0)), length - 1)
    start = 0
    while start < length:
        goes_on = start < length - 1 and is_step[start]
        end = 1 + (int(turns[turns.searchsorted(start, "right")]) if goes_on else start)
        steps = gaps[:, start].tolist() if goes_on else [1] * len(operands)
        places = (divmod(int(codes[start]), 1 << COLUMN_BITS) for codes in operands)
        yield slice(start, end), [Span(*p, step) for p, step in zip(places, steps, strict=True)]
        start = end


@dataclass
class Program:
    """One function of rows, with its gradient if it is to be trained.

    Attributes:
        phase: The one that is being written.
        operands: The tensor that each shared buffer is filled from, by the buffer's number.
        sums: The tensor that each buffer of sums is read into.
    """

    phases: dict[Phase, list[Instruction]] = field(default_factory=lambda: {p: [] for p in Phase})
    phase: Phase = Phase.UP
    buffers: list[Buffer] = field(default_factory=lambda: [Buffer(Area.SHARED, 1, 1)])
    constants: list[float] = field(default_factory=lambda: [0.0])
    operands: dict[int, Tensor] = field(default_factory=dict)
    sums: dict[int, Tensor] = field(default_factory=dict)

    def buffer(self, width: int, area: Area = Area.LOCAL, height: int = 1) -> Codes:
        self.buffers.append(Buffer(area, height, width))
        return (len(self.buffers) - 1 << COLUMN_BITS) + np.arange(width)

    def constant(self, value: float) -> int:
        if value not in self.constants:
            self.constants.append(value)
            self.buffers[CONSTANTS] = Buffer(Area.SHARED, 1, len(self.constants))
        return self.constants.index(value)

    def emit(self, instruction: Instruction) -> None:
        self.phases[Phase.WEIGHTS if instruction.op == Op.OUTER else self.phase].append(instruction)

    def pointwise(self, op: Op, a: Codes, b: Codes | None = None) -> Codes:
        out = self.buffer(len(a))
        for part, (target, first, *second) in runs(out.copy(), a, *[] if b is None else [b]):
            # The gradient of a slice is mostly zeros, so this saves most additions.
            if op == Op.ADD and b is not None and not (a[part].any() and b[part].any()):
                out[part] = a[part] + b[part]
            else:
                width = part.stop - part.start
                self.emit(Instruction(op, width, target, first, second[0] if second else None))
        return out

    def span(self, codes: Codes) -> Span:
        """Copies the numbers together, if they are not."""
        (_, (first,)), *rest = runs(codes)
        return self.span(self.pointwise(Op.COPY, codes)) if rest or not first.step else first

    def __str__(self) -> str:
        """`v` is a node's value, `w` comes from the weights, and `g` goes to their gradient."""
        lines = []
        for phase, code in self.phases.items():
            lines += [f"  {phase.name.lower()}:"] * bool(code)
            lines += [f"    {self._line(instruction)}" for instruction in code]
        return "\n".join(lines)

    def _line(self, i: Instruction) -> str:
        out = self._name(i.out, 1 if i.op in (Op.SUM, Op.AMAX) else i.width)
        a, b = self._name(i.a, i.depth or i.width), self._name(i.b, i.width)
        columns = f"[{i.column}:{i.column + i.width}]"
        state = (f"input{i.child}" if i.op in (Op.READ, Op.ADD_GRADIENT) else "output") + columns
        return f"{out or state} = {i.op.name.lower()}({', '.join(filter(None, (a, b))) or state})"

    def _name(self, span: Span | None, width: int) -> str:
        if span is None:
            return ""
        if span.buffer == CONSTANTS and (width == 1 or not span.step):
            return f"{self.constants[span.column]:g}"
        area, height, whole = self.buffers[span.buffer]
        name = {Area.SHARED: "w", Area.SUMS: "g", Area.LOCAL: "v"}[area] + str(span.buffer)
        if height > 1:
            return f"{name}[{height}x{whole}]"
        return f"{name}[{span.column}{f':{span.column + width}' if span.step else ''}]"
