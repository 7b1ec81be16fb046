"""Where a program's buffers lie in memory, and the records in which the kernels get it."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentitree.engine.cpu.program import CONSTANTS, Area, Instruction, Op, Phase, Program, Span

LANES = 16  # floats in a vector
_CACHED_FLOATS = 48_000
_TILE, _FEWEST_ROWS, _MOST_ROWS = 6, 24, 96  # of a block. A product takes a tile's rows at once


class Place(NamedTuple):
    """Where a buffer starts within its area, in floats.

    Attributes:
        stride: From one row to the next.
        per_row: Adds to the offset for each row of the stage, as kept buffers lie end to end.
    """

    area: Area
    offset: int
    stride: int
    per_row: int = 0


def _integers(*names: str) -> list[tuple[str, Any]]:
    return [(name, np.int64) for name in names]


OPERAND = np.dtype(_integers(*Place._fields, "step"))
INSTRUCTION = np.dtype(
    [
        *_integers("op", "width", "depth", "child", "column"),
        *[(name, OPERAND) for name in ("out", "a", "b")],
    ]
)
# A program's header: where its phases start and the last one ends, the size of each area, the rows
# of a block, the address of its shared area, and where its sums start among those of all programs.
HEADER = np.dtype(
    [
        ("bounds", np.int64, len(Phase) + 1),
        ("sizes", np.int64, len(Area)),
        *_integers("block", "shared", "sums"),
    ]
)
TABLE = np.dtype(_integers("width", "stride"))


def whole_vectors(width: int) -> int:
    return -(-width // LANES) * LANES


def padded(width: int) -> int:
    """Whole vectors. For a wide row an odd count, which spreads the rows over the cache's sets."""
    vectors = whole_vectors(width) // LANES
    return LANES * (vectors | (vectors > 7))


class Layout:
    """A buffer that two phases use is kept for all rows. The others share room for a block.

    Attributes:
        block: How many rows run at once.
        sizes: Of each area.
        places: Of each buffer.
        reach: How wide the table that the program writes must be.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        local = (buffer.width for buffer in program.buffers if buffer.area == Area.LOCAL)
        rows = _CACHED_FLOATS // max(local, default=1) // _TILE * _TILE
        self.block = min(_MOST_ROWS, max(_FEWEST_ROWS, rows))
        self.sizes = [0] * len(Area)
        self.places: dict[int, Place] = {}
        self.reach = 0

        # Whole vectors are written, so a row needs room past its end.
        reaches = [buffer.width for buffer in program.buffers]
        uses: dict[int, list[tuple[Phase, int]]] = defaultdict(list)
        for phase, code in program.phases.items():
            for index, i in enumerate(code):
                if i.op == Op.WRITE:
                    self.reach = max(self.reach, i.column + whole_vectors(i.width))
                elif i.out is not None:
                    end = i.out.column + whole_vectors(i.width)
                    reaches[i.out.buffer] = max(reaches[i.out.buffer], end)
                for span in i.spans:
                    uses[span.buffer].append((phase, index))

        # By stride, the local offsets that have been given out, and each one's last use.
        self._taken: dict[int, dict[int, tuple[Phase, int]]] = defaultdict(dict)
        others = sorted(range(1, len(program.buffers)), key=lambda number: uses[number][:1])
        for number in (CONSTANTS, *others):
            used = uses[number] or [(Phase.UP, 0)]
            self.places[number] = self._place(number, padded(reaches[number]), used[0], used[-1])

    def _place(
        self, number: int, stride: int, first: tuple[Phase, int], last: tuple[Phase, int]
    ) -> Place:
        """`first` and `last` are the phase and the instruction of those uses."""
        area, height, width = self._program.buffers[number]
        if area != Area.LOCAL:
            offset = self._take(area, stride * height)
            return Place(area, offset, 0 if area == Area.SHARED else stride)
        # Single numbers lie side by side, so that one vector spans many rows. Not those that are
        # kept from the way down, where writing past a level's end would spoil the level above.
        is_kept = first[0] != last[0]
        apart = 1 if width == 1 and not (is_kept and first[0] == Phase.DOWN) else stride
        if is_kept:
            return Place(Area.KEPT, 0, apart, self._take(Area.KEPT, stride))
        taken = self._taken[stride]
        vacant = next((offset for offset, until in taken.items() if until < first), None)
        offset = self._take(area, stride * self.block) if vacant is None else vacant
        taken[offset] = last
        return Place(area, offset, apart)

    def _take(self, area: Area, size: int) -> int:
        self.sizes[area] += size
        return self.sizes[area] - size

    def code(self) -> NDArray[np.void]:
        """Phase after phase."""
        code = (i for phase in self._program.phases.values() for i in phase)
        return np.array([*map(self._record, code)], INSTRUCTION)

    def _record(self, i: Instruction) -> tuple[Any, ...]:
        # The kernels fetch both operands, whether the formula has a use for them or not.
        a = i.a or Span(CONSTANTS, 0, 0)
        spans = i.out or a, a, i.b or a
        return i.op, i.width, i.depth, i.child, i.column, *map(self._operand, spans)

    def _operand(self, span: Span) -> tuple[int, ...]:
        place = self.places[span.buffer]
        return *place._replace(offset=place.offset + span.column), span.step
