"""Array-backed trees, their bracket notation, and the batch that every model reads."""

from sentitree.trees.batch import TreeBatch, collate
from sentitree.trees.brackets import parse_trees, read_trees, write_tree
from sentitree.trees.shapes import Shape, shaped_trees
from sentitree.trees.tree import NO_LABEL, Tree, build_trees

__all__ = [
    "NO_LABEL",
    "Shape",
    "Tree",
    "TreeBatch",
    "build_trees",
    "collate",
    "parse_trees",
    "read_trees",
    "shaped_trees",
    "write_tree",
]
