"""Runs a model over trees: eagerly, compiled for a CPU, or replayed on a GPU."""

from sentitree.engine.choice import Engine, has_bfloat16, set_threads
from sentitree.engine.eager import Recursion

__all__ = ["Engine", "Recursion", "has_bfloat16", "set_threads"]
