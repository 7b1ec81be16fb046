"""Plain torch: the engine, cells, leaves and the networks that are built from them."""

from sentitree.models.autoencoder import RecursiveAutoencoder
from sentitree.models.autoencoder_cell import AutoencoderCell
from sentitree.models.cells import RN3Cell, RNNCell, RNTNCell, VecAvgCell
from sentitree.models.contextual import ContextualLeaves
from sentitree.models.deep import DeepRNNCell
from sentitree.models.engine import Cell
from sentitree.models.leaves import BigramTable, Leaves, OffsetTable, WordTable
from sentitree.models.lstm import TreeLSTMCell
from sentitree.models.network import Network, Scores, TreeNetwork
from sentitree.models.parser import SpanParser
from sentitree.models.pieces import PieceTable

__all__ = [
    "AutoencoderCell",
    "BigramTable",
    "Cell",
    "ContextualLeaves",
    "DeepRNNCell",
    "Leaves",
    "Network",
    "OffsetTable",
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
