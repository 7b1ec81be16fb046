"""Trees without some of their words."""

from collections.abc import Container, Sequence

from sentitree.trees.tree import Tree, build_trees


def pruned(
    trees: Sequence[Tree], dropped: Sequence[Container[int]]
) -> tuple[list[Tree], list[list[int]]]:
    """Each tree without the words at its `dropped` positions, and the old node behind each new one.

    A word's parent goes with it. The root stays the root, and every node keeps its label.
    """
    sentences, merges, labels, origins = [], [], [], []
    for tree, gone in zip(trees, dropped, strict=True):
        kept = [index for index in range(len(tree.words)) if index not in gone]
        sentences.append([tree.words[index] for index in kept])
        new_node = dict(zip(kept, range(len(kept)), strict=True))
        inner = tree.children[len(tree.words) :].tolist()
        for node, (left, right) in enumerate(inner, len(tree.words)):
            if left in new_node and right in new_node:
                merges.append((new_node[left], new_node[right]))
                new_node[node] = len(kept)
                kept.append(node)
            elif (only := new_node.get(left, new_node.get(right))) is not None:
                new_node[node] = only
        kept[-1] = len(tree.nodes) - 1
        labels += tree.labels[kept].tolist()
        origins.append(kept)
    return build_trees(sentences, merges, labels) if trees else [], origins
