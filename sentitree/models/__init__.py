"""Plain torch: cells, leaves and the networks that are built from them."""

from sentitree.models.aspects import AspectNetwork
from sentitree.models.cells import Cell, RN3Cell, RNNCell, RNTNCell, VecAvgCell
from sentitree.models.deep import DeepRNNCell
from sentitree.models.leaves import (
    BigramTable,
    ContextualLeaves,
    Leaves,
    OffsetTable,
    PieceBag,
    PieceTable,
    WordTable,
)
from sentitree.models.lstm import TreeLSTMCell
from sentitree.models.network import Network, Scores, TreeNetwork
from sentitree.models.parser import SpanParser
from sentitree.models.rae.cell import AutoencoderCell
from sentitree.models.rae.network import RecursiveAutoencoder

__all__ = [
    "AspectNetwork",
    "AutoencoderCell",
    "BigramTable",
    "Cell",
    "ContextualLeaves",
    "DeepRNNCell",
    "Leaves",
    "Network",
    "OffsetTable",
    "PieceBag",
    "PieceTable",
    "RN3Cell",
    "RNNCell",
    "RNTNCell",
    "RecursiveAutoencoder",
    "Scores",
    "SpanParser",
    "TreeLSTMCell",
    "TreeNetwork",
    "VecAvgCell",
    "WordTable",
]
