"""What `machine` hands to `forest`. It stands apart, as importing `forest` compiles it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

WORDS, LEAVES, PARENTS, HEAD = range(4)  # the stages, in the order of a `Recursion`


class Code(NamedTuple):
    """The four programs, as `layout`'s records.

    Attributes:
        instructions: Those of all programs, end to end.
        headers: One for each program.
        tables: The shapes of the words' vectors, their states, the nodes' states, and the results.
    """

    instructions: NDArray[np.void]
    headers: NDArray[np.void]
    tables: NDArray[np.void]


class Forest(NamedTuple):
    """A batch.

    Attributes:
        table: The trees' nodes, end to end.
        lengths: `[trees]`, in words.
        rows: `[leaves]`, each one's row of the word vectors.
        positions: `[nodes]`, each one's row of the outputs.
        soft_targets: `[nodes, classes]`, or without columns.
    """

    table: NDArray[np.int32]
    lengths: NDArray[np.int64]
    rows: NDArray[np.int64]
    positions: NDArray[np.int64]
    soft_targets: NDArray[np.float32]


class Results(NamedTuple):
    """What one thread fills in. An array that is empty is not wanted.

    Attributes:
        outputs: `[nodes, width]`, from the head.
        totals: `[width]`, their sums.
        of_vectors: The gradient of the word vectors.
        sums: Those from which the weights' gradients are made.
        weight: The gradient of each node's first output.
    """

    outputs: NDArray[np.float32] = np.empty((0, 0), np.float32)
    totals: NDArray[np.float64] = np.empty(0)
    of_vectors: NDArray[np.float32] = np.empty((0, 0), np.float32)
    sums: NDArray[np.float32] = np.empty(0, np.float32)
    weight: float = 0.0
