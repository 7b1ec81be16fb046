"""One set of formulas for two array libraries.

A level of a batch is a few dozen rows, so the cost of an operation is mostly that of calling it.
NumPy's is a third of torch's, and its tanh is several times faster. On a CPU, the level loops
therefore run on NumPy views of the tensors; on any other device they run on the tensors. Formulas
use the operators and methods that both libraries share, and these functions for the rest.
"""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor

Array = Any  # a Tensor or an ndarray, and the same kind throughout one formula

NUMPY_ON_CPU = True  # tests turn this off, to run the path that a GPU takes


def lend(tensor: Tensor) -> Array:
    """The same memory, outside autograd, as the kind of array that is fastest on its device."""
    tensor = tensor.detach()
    return tensor.numpy() if NUMPY_ON_CPU and tensor.is_cpu else tensor


def as_tensor(x: Array) -> Tensor:
    return torch.from_numpy(x) if isinstance(x, np.ndarray) else x


def full_precision(tensor: Tensor) -> AbstractContextManager[object]:
    """Suspends mixed precision on the tensor's device."""
    device = "cpu" if tensor.is_cpu else tensor.device.type
    mixed = not tensor.is_meta and torch.is_autocast_enabled(device)
    return torch.autocast(device, enabled=False) if mixed else nullcontext()


def widest_float(device: torch.device) -> torch.dtype:
    """Apple's GPUs have no double precision."""
    return torch.float32 if device.type == "mps" else torch.float64


def library(x: Array) -> Any:
    """For the functions that both spell alike, such as `tanh`, `concatenate` and `einsum`."""
    return np if isinstance(x, np.ndarray) else torch


def take(x: Array, rows: Array) -> Array:
    return x.take(rows, 0) if isinstance(x, np.ndarray) else x.index_select(0, rows)


def product(x: Array, y: Array, out: Array | None = None) -> Array:
    """`x @ y` for two matrices, at half the cost of a call. `out` must be contiguous."""
    return x.dot(y, out) if isinstance(x, np.ndarray) else torch.mm(x, y, out=out)


def distinct(values: Tensor, bound: int) -> tuple[Tensor, Tensor]:
    """`torch.unique` with its inverse, for integers below `bound`. A CPU is spared the sort."""
    if not (NUMPY_ON_CPU and values.is_cpu):
        return values.unique(return_inverse=True)
    given, seen, place = values.numpy(), np.zeros(bound, bool), np.empty(bound, np.int64)
    seen[given] = True
    (found,) = seen.nonzero()
    place[found] = np.arange(len(found))
    return torch.from_numpy(found), torch.from_numpy(place.take(given))


def transposed(matrix: Array) -> Array:
    """As a copy, since BLAS has its fast kernel for few rows only in the plain layout."""
    return matrix.T.copy() if isinstance(matrix, np.ndarray) else matrix.T


def column_sums(x: Array) -> Array:
    """As a product, which is faster than NumPy's own sum over rows."""
    return library(x).ones_like(x[:, 0]) @ x


def row_dots(x: Array, y: Array) -> Array:
    """Along the last axis, which stays with a size of one."""
    if isinstance(x, np.ndarray):
        return np.einsum("...i,...i->...", x, y)[..., None]
    return (x * y).sum(-1, keepdim=True)


def tanh(x: Array) -> Array:
    return np.tanh(x) if isinstance(x, np.ndarray) else x.tanh()


def relu(x: Array) -> Array:
    # NumPy has a vectorised maximum for two arrays, but not for an array and a number.
    return np.maximum(x, np.zeros(x.shape, x.dtype)) if isinstance(x, np.ndarray) else x.relu()
