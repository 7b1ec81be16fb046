"""Runs a model over trees: eagerly, compiled for a CPU, or replayed on a GPU.

`eager` is the plain answer. `choice` asks a `plan` for something faster, which it gets only if

1. everything that the model can `reach` can be put under a `watch`,
2. a rehearsal shows that it treats each node alone and changes nothing, and
3. the runner from `cpu` or `replay` passes the `checks` against the plain answer.
"""

from sentitree.engine.choice import Engine
from sentitree.engine.devices import has_bfloat16
from sentitree.engine.eager import Recursion
from sentitree.engine.threads import set_threads

__all__ = ["Engine", "Recursion", "has_bfloat16", "set_threads"]
