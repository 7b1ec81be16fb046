"""The simplifications of Scheible and Schütze. Each is a mask over the nodes of a batch.

The masks of one kind grow with the size, so they come as `[sizes, nodes]`, smallest first.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from sentitree.analysis.softmax import fit_softmax
from sentitree.labels import polarities
from sentitree.models import OffsetTable, RecursiveAutoencoder, TreeNetwork
from sentitree.trees import TreeBatch

UNCUT = 100  # stands for ∞, as a size and as a step of the logged curves
SIZES = (1, 2, 3, 5, 7, 10, 15, 20, UNCUT)
SIZE_NAMES = {size: "∞" if size == UNCUT else str(size) for size in SIZES}

type Features = dict[str, Tensor]


def _limits(batch: TreeBatch) -> Tensor:
    return batch.levels.new_tensor([*SIZES[:-1], len(batch.levels)])[:, None]


def level_masks(batch: TreeBatch) -> Tensor:
    return batch.levels <= _limits(batch)


def window_masks(batch: TreeBatch, centres: Tensor) -> Tensor:
    """The central word and `size - 1` words on each side. `centres` is `[trees]`, of leaves."""
    distance = (batch.spans[:, 0] - centres[batch.tree_of]).abs()
    return (batch.levels == 1) & (distance < _limits(batch))


def subtree_masks(batch: TreeBatch, centres: Tensor) -> Tensor:
    """All that lies under the central word's highest ancestor within the level limit."""
    starts, ends = batch.spans.T
    centre = centres[batch.tree_of]
    ancestors = ((starts <= centre) & (centre < ends)).nonzero()[:, 0]
    allowed = ancestors * (batch.levels[ancestors] <= _limits(batch))
    # Nodes are sorted by level, so the highest ancestor has the largest index.
    tops = centres.repeat(len(SIZES), 1).scatter_reduce(
        1, batch.tree_of[ancestors].expand_as(allowed), allowed, "amax"
    )
    first, last = (bound[tops].index_select(1, batch.tree_of) for bound in (starts, ends))
    return (first <= starts) & (ends <= last)


def masked_means(batch: TreeBatch, vectors: Tensor, masks: Tensor) -> Tensor:
    """`[sizes, trees, dim]`. Each node is added once, at the first size that keeps it."""
    sizes, trees = len(masks), batch.num_trees
    cells = (sizes - masks.sum(0)) * trees + batch.tree_of
    sums = vectors.new_zeros((sizes + 1) * trees, vectors.shape[1]).index_add_(0, cells, vectors)
    counts = cells.bincount(minlength=len(sums))
    sums, counts = (t.view(sizes + 1, trees, -1)[:-1].cumsum(0) for t in (sums, counts))
    return sums / counts


def central_words(batch: TreeBatch, confidence: Tensor) -> Tensor:
    """`[leaves]` to `[trees]`: the first of each sentence's most confident words."""
    tree_of = batch.tree_of[: batch.num_leaves]
    empty = confidence.new_zeros(batch.num_trees)
    best = empty.scatter_reduce(0, tree_of, confidence, "amax", include_self=False)
    leaves = (confidence == best[tree_of]).nonzero()[:, 0]
    return batch.roots.scatter_reduce(0, tree_of[leaves], leaves, "amin", include_self=False)


@torch.no_grad()
def cut_features(
    network: TreeNetwork, batch: TreeBatch, gold: Tensor | None = None, inverted: bool = False
) -> Features:
    """For each kind of cut, `[sizes, trees, dim]`. The batch's own labels are never read.

    Args:
        gold: `[trees]`, for training sentences only. The paper's rule chooses their central word
            by its probability of the gold class. Otherwise it is the word that is surest of any
            class but neutral.
        inverted: Adds the cuts around the word that is least sure of the gold class.
    """
    trees, vectors, _ = network(batch)
    leaves = trees.num_leaves
    words = network.classify(vectors[:leaves]).T.softmax(0, dtype=torch.float32)
    vectors = vectors.float()
    signs = polarities(network.labels) or [1] * len(words)
    surest = of_gold = against_gold = words[[i for i, sign in enumerate(signs) if sign]].amax(0)
    if gold is not None:
        of_gold = words.gather(0, gold.clamp(min=0)[trees.tree_of[None, :leaves]])[0]
        against_gold = -of_gold
    rules = {"": of_gold, "_label_free": surest} | ({"_inverted": against_gold} if inverted else {})
    features = {"extract": masked_means(trees, vectors, level_masks(trees))}
    for name, make_masks in (("subtree", subtree_masks), ("window", window_masks)):
        for rule, confidence in rules.items():
            masks = make_masks(trees, central_words(trees, confidence))
            features[name + rule] = masked_means(trees, vectors, masks)
    if isinstance(network, RecursiveAutoencoder) and isinstance(network.leaves, OffsetTable):
        with network.leaves.without_learned():
            vectors = torch.cat([network.leaf_states(batch).float(), vectors[leaves:]])
        features["noembed"] = masked_means(trees, vectors, level_masks(trees))
    return features


class SplitFeatures:
    """Every cut of a whole split. That is some 60 vectors for each tree, so they wait in files in
    `folder`, and are read a cut at a time.

    Attributes:
        labels: `[trees]`.
    """

    def __init__(
        self,
        network: TreeNetwork,
        batches: Iterable[TreeBatch],
        folder: Path,
        is_training: bool,
        inverted: bool = False,
    ) -> None:
        folder.mkdir()
        self._folder, labels = folder, []
        self.kinds: list[str] = []
        for batch in (batch.to(network.device) for batch in batches):
            labels.append(gold := batch.labels[batch.roots])
            cuts = cut_features(network, batch, gold if is_training else None, inverted)
            self.kinds = list(cuts)
            for kind, by_size in cuts.items():
                for size, features in zip(SIZES, by_size.cpu().numpy(), strict=True):
                    with (folder / f"{kind}-{size}").open("ab") as stream:
                        stream.write(features.tobytes())
        self.labels = torch.cat(labels)

    def of(self, kind: str, size: int) -> Tensor:
        """`[trees, dim]`."""
        values = torch.from_numpy(np.fromfile(self._folder / f"{kind}-{size}", np.float32))
        return values.view(len(self.labels), -1).to(self.labels.device)


def cut_accuracies(
    train: SplitFeatures, test: SplitFeatures, num_classes: int, l2: float
) -> dict[str, dict[int, float]]:
    """For each kind and size, the test accuracy of a classifier that is fitted to that cut."""

    def accuracy(kind: str, size: int) -> float:
        weight, bias = fit_softmax(train.of(kind, size), train.labels, num_classes, l2)
        correct = torch.addmm(bias, test.of(kind, size), weight).argmax(1) == test.labels
        return int(correct.sum()) / int((test.labels >= 0).sum())

    return {kind: {size: accuracy(kind, size) for size in SIZES} for kind in train.kinds}
