"""The instructions that a traced function becomes, and where their operands lie in memory.

Every instruction acts on a block of rows, one row for each node. A *code* names one number in such
a row: a buffer and a column. A tensor of codes says where each element of a real tensor is found.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

LANES = 16
COLUMN_BITS = 24

type Codes = NDArray[np.int64]

# From the first to SIGMOID_SLOPE they run on whole vectors, and then on single numbers.
Op = IntEnum(
    "Op",
    "COPY ADD SUB MUL DIV MAX GREATER AT_LEAST WHERE_POSITIVE SQRT EXP TANH SIGMOID TANH_SLOPE "
    "SIGMOID_SLOPE LOG ERF NOISE SUM AMAX PRODUCT OUTER READ WRITE READ_GRADIENT ADD_GRADIENT",
)
# The same for all rows; summed over all rows; for one block; and for all rows of a stage.
SHARED, SUMS, LOCAL, KEPT = range(4)
UP, DOWN, WEIGHTS = range(3)  # the phases of a stage
SIZES, BLOCK = 4, 8  # where these are in a layout's facts
_CACHED_FLOATS = 48_000


class Span(NamedTuple):
    """Columns from `column` on or, with a `step` of 0, the same one over and over."""

    buffer: int = 0
    column: int = 0
    step: int = 1


class Instruction(NamedTuple):
    """`depth` is a product's inner size. For a table, `b` holds the child and the column."""

    op: int
    width: int
    out: Span
    a: Span = Span()
    b: Span = Span()
    depth: int = 0


def padded(width: int) -> int:
    """Whole vectors. For a wide row an odd count, which spreads the rows over the cache's sets."""
    vectors = -(-width // LANES)
    return LANES * (vectors | (vectors > 7))


def runs(*operands: Codes) -> Iterator[tuple[slice, list[Span]]]:
    """Cuts equally long lists of codes where any of them stops being one `Span`."""
    start, gaps = 0, np.diff(operands)
    while start < len(operands[0]):
        steps = gaps[:, start : start + 1]
        regular = ((gaps[:, start:] == steps) & (steps >> 1 == 0)).all(0)
        end = start + 1 + int(np.append(regular, False).argmin())
        steps = steps[:, 0] if end > start + 1 else np.ones(len(operands))
        places = (divmod(int(codes[start]), 1 << COLUMN_BITS) for codes in operands)
        yield slice(start, end), [Span(*p, int(s)) for p, s in zip(places, steps, strict=True)]
        start = end


@dataclass
class Program:
    """One function of rows, with its gradient if it is to be trained.

    Attributes:
        buffers: The area, height and width of each. Only matrices have a height above 1.
        operands: The tensor that each shared buffer is filled from, by the buffer's number.
        sums: The tensor that each buffer of sums is read into.
    """

    phases: tuple[list[Instruction], ...] = field(default_factory=lambda: ([], [], []))
    phase: int = UP
    buffers: list[tuple[int, int, int]] = field(default_factory=lambda: [(SHARED, 1, 256)])
    constants: list[float] = field(default_factory=lambda: [0.0])
    operands: dict[int, Tensor] = field(default_factory=dict)
    sums: dict[int, Tensor] = field(default_factory=dict)

    def buffer(self, width: int, area: int = LOCAL, height: int = 1) -> Codes:
        self.buffers.append((area, height, width))
        return (len(self.buffers) - 1 << COLUMN_BITS) + np.arange(width)

    def constant(self, value: float) -> int:
        if value not in self.constants:
            self.constants.append(value)
            self.buffers[0] = (SHARED, 1, max(256, len(self.constants)))
        return self.constants.index(value)

    def emit(self, *instruction: object, phase: int | None = None) -> None:
        self.phases[self.phase if phase is None else phase].append(Instruction(*instruction))  # type: ignore[arg-type]

    def pointwise(self, op: int, a: Codes, b: Codes) -> Codes:
        out = self.buffer(len(a))
        for part, spans in runs(out.copy(), a, b):
            # The gradient of a slice is mostly zeros, so this saves most additions.
            if op == Op.ADD and not (a[part].any() and b[part].any()):
                out[part] = a[part] + b[part]
            else:
                self.emit(op, part.stop - part.start, *spans)
        return out

    def span(self, codes: Codes) -> Span:
        """Copies the numbers together, if they are not."""
        (_, (first,)), *rest = runs(codes)
        return self.span(self.pointwise(Op.COPY, codes, codes)) if rest or not first.step else first

    def lay_out(self) -> Layout:
        """A buffer that two phases use is kept for all rows. Others share room for a block."""
        uses: dict[int, list[tuple[int, int]]] = defaultdict(list)
        # Whole vectors are written, so a row needs room past its end. Buffer 0 is the table.
        reach = [0, *(width for _, _, width in self.buffers[1:])]
        for phase, code in enumerate(self.phases):
            for index, instruction in enumerate(code):
                op, width, out, _, b, _ = instruction
                column = b.column if op == Op.WRITE else out.column
                reach[out.buffer] = max(
                    reach[out.buffer], column + -(-width // LANES) * LANES * (op != Op.ADD_GRADIENT)
                )
                has_b = instruction.op < Op.READ
                for span in (instruction.out, instruction.a, instruction.b)[: 2 + has_b]:
                    uses[span.buffer].append((phase, index))
        widest = max(width for area, _, width in [*self.buffers, (LOCAL, 1, 1)] if area == LOCAL)
        block = min(96, max(24, _CACHED_FLOATS // widest // 6 * 6))
        sizes, places = [0] * 4, np.zeros((len(self.buffers), 4), np.int64)
        free: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)  # offsets, and since when
        for number in sorted(range(len(self.buffers)), key=lambda n: uses[n][:1]):
            (area, height, width), used = self.buffers[number], uses[number] or [(0, 0)]
            stride = padded(reach[number] if number else width)
            is_kept = area == LOCAL and used[0][0] != used[-1][0]
            # Single numbers lie side by side, so that one vector spans many rows. Not on the way
            # down, where writing past a level's end would spoil the level above.
            apart = (
                1
                if area == LOCAL and width == 1 and not (is_kept and used[0][0] == DOWN)
                else stride
            )
            if is_kept:
                places[number] = KEPT, 0, apart, sizes[KEPT]
                sizes[KEPT] += stride
                continue
            vacant = (at for at, since in free[stride].items() if area == LOCAL and since < used[0])
            if (offset := next(vacant, sizes[area])) == sizes[area]:
                sizes[area] += stride * (block if area == LOCAL else height)
            if area == LOCAL:
                free[stride][offset] = used[-1]
            places[number] = area, offset, 0 if area == SHARED else apart, 0

        def encoded(i: Instruction) -> list[list[int]]:
            operands = [
                [*places[s.buffer], s.step] for s in (i.out, i.a, i.b if i.op < Op.READ else Span())
            ]
            for operand, span in zip(operands, (i.out, i.a, i.b), strict=True):
                operand[1] += span.column
            return [[i.op, i.width, i.depth, i.b.buffer, i.b.column], *operands]

        encoding = np.array([encoded(i) for phase in self.phases for i in phase], np.int64)
        ends = np.cumsum([0, *map(len, self.phases)])
        return Layout(encoding, np.array([*ends, *sizes, block]), places, reach[0])


class Layout(NamedTuple):
    """A program as the kernels take it.

    Attributes:
        code: `[instructions, 4, 5]`: the op, width, depth, child and column; then for each operand
            its area, offset, stride, offset for each row of the stage, and step.
        facts: Where the three phases start and end, the size of the four areas, and a block's rows.
        places: `[buffers, 4]`, as in an operand.
        reach: How wide the table that it writes must be.
    """

    code: NDArray[np.int64]
    facts: NDArray[np.int64]
    places: NDArray[np.int64]
    reach: int
