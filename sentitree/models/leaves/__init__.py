"""Where word vectors come from. Any of these goes under any cell."""

from sentitree.models.leaves.bag import PieceBag
from sentitree.models.leaves.base import Leaves, Sentences, frozen
from sentitree.models.leaves.contextual import ContextualLeaves
from sentitree.models.leaves.pieces import PieceTable
from sentitree.models.leaves.tables import BigramTable, OffsetTable, WordTable

__all__ = [
    "BigramTable",
    "ContextualLeaves",
    "Leaves",
    "OffsetTable",
    "PieceBag",
    "PieceTable",
    "Sentences",
    "WordTable",
    "frozen",
]
