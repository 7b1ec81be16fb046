"""LightningDataModules for SST, MR, a user's own files, generated text, and mixtures of them."""

from sentitree.data.corpus import Corpus
from sentitree.data.custom import Custom
from sentitree.data.generated.bundling import Lessons, Unlabelled
from sentitree.data.generated.synthetic import Synthetic
from sentitree.data.mixture import Mixture
from sentitree.data.mr import MR
from sentitree.data.spans import Spans
from sentitree.data.splits import Splits
from sentitree.data.sst import SST

__all__ = [
    "MR",
    "SST",
    "Corpus",
    "Custom",
    "Lessons",
    "Mixture",
    "Spans",
    "Splits",
    "Synthetic",
    "Unlabelled",
]
