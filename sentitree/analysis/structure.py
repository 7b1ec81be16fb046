"""What trees look like, and how far two sets of trees agree."""

from collections.abc import Sequence

from sentitree.trees import Tree


def _brackets(tree: Tree) -> set[tuple[int, int]]:
    """Phrases of two words or more, without the whole sentence."""
    return {(start, end) for start, end in tree.spans[len(tree.words) : -1].tolist()}


def shared_brackets(found: Sequence[Tree], gold: Sequence[Tree]) -> tuple[int, int]:
    """How many brackets agree, and how many each side has."""
    pairs = [(_brackets(a), _brackets(b)) for a, b in zip(found, gold, strict=True)]
    return sum(len(a & b) for a, b in pairs), sum(len(b) for _, b in pairs)


def bracket_f1(found: Sequence[Tree], gold: Sequence[Tree]) -> float:
    """Binary trees have equally many brackets, so precision, recall and F1 are one number."""
    shared, total = shared_brackets(found, gold)
    return shared / total if total else 1.0
