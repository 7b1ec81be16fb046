"""Whole jobs, for the command line and for Python: a fit with its test, and sweeps."""

from sentitree.experiments.training.experiment import Result
from sentitree.experiments.training.from_python import fit

__all__ = ["Result", "fit"]
