"""Whole jobs, for the command line and for Python: a fit with its test, and sweeps."""

from sentitree.experiments.training import Result, fit

__all__ = ["Result", "fit"]
