"""Thin hooks: each runs something from `analysis` and hands the result to `tracking`."""

from sentitree.callbacks.accuracy import Accuracy
from sentitree.callbacks.analysis import Analysis
from sentitree.callbacks.averaging import MovingAverage
from sentitree.callbacks.checkpoints import Checkpoints
from sentitree.callbacks.cuts import Cuts
from sentitree.callbacks.phrases import Phrases
from sentitree.callbacks.predictions import SavePredictions
from sentitree.callbacks.probes import Probes, TreeShapes
from sentitree.callbacks.progress import Progress
from sentitree.callbacks.structure import RatingStudy, Structure

__all__ = [
    "Accuracy",
    "Analysis",
    "Checkpoints",
    "Cuts",
    "MovingAverage",
    "Phrases",
    "Probes",
    "Progress",
    "RatingStudy",
    "SavePredictions",
    "Structure",
    "TreeShapes",
]
