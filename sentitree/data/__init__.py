"""LightningDataModules for SST, MR, a user's own files and a synthetic treebank."""

from sentitree.data.corpus import Corpus
from sentitree.data.custom import Custom
from sentitree.data.mr import MR
from sentitree.data.splits import Splits
from sentitree.data.sst import SST
from sentitree.data.synthetic import Synthetic

__all__ = ["MR", "SST", "Corpus", "Custom", "Splits", "Synthetic"]
