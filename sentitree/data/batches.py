"""Batches for one device among several."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from sentitree.data.dataset import WeightedDataset
from sentitree.text.vocabulary import Vocabulary
from sentitree.trees import Tree, TreeBatch
from sentitree.trees.tree import blocks, positions_within

_BATCHES_PER_BUCKET = 20
_WORDS_AT_ONCE = 20_000
_GOLDEN = (5**0.5 - 1) / 2


class Batches:
    """Cuts the trees into global batches, and yields this device's share of each.

    Every device sees the same number of batches, and every tree is counted once: a device whose
    share is empty gets a filler of weight zero. The weights make DDP's mean of the devices'
    summed losses equal to the mean over the global batch.

    Args:
        seed: Shuffles anew for each epoch. None keeps the order.
        by_length: Measures sentences, so that those of like length go together.
        most_words: For evaluation. A batch of long trees is cut into parts of about this many.
    """

    batch_sampler = None  # Lightning reads this from anything that has a `sampler`

    def __init__(
        self,
        trees: Sequence[Tree] | WeightedDataset,
        vocabulary: Vocabulary,
        batch_size: int,
        seed: int | None = None,
        by_length: Callable[[Sequence[Sequence[str]]], list[int]] | None = None,
        rank: int = 0,
        world_size: int = 1,
        most_words: int | None = None,
    ) -> None:
        dataset = trees if isinstance(trees, WeightedDataset) else WeightedDataset.once(trees)
        trees, self._rates = dataset.trees, dataset.rates
        self._soft_targets = np.concatenate(dataset.soft_targets) if dataset.soft_targets else None
        self.epoch_size = max(round(dataset.rates.sum()), min(len(trees), 1))
        self.trees, self.batch_size, self.seed = trees, batch_size, seed
        self.rank, self.world_size, self.most_words = rank, world_size, most_words
        self.epoch = 0
        self._lengths = np.array([len(tree.words) for tree in trees], dtype=np.int64)
        self._sentences = [tree.words for tree in trees]
        self._sizes = None if by_length is None else np.array(by_length(self._sentences))
        self._parts = {index: tree.parts for index, tree in enumerate(trees) if tree.parts}
        # End to end, since gathering rows is faster than joining many small arrays.
        self._words = vocabulary.encode(self._sentences)
        self._table = np.concatenate([tree.nodes for tree in trees] or [np.empty(0, np.int32)])
        self._first_words = self._lengths.cumsum() - self._lengths

    @property
    def sampler(self) -> Batches:
        """Where Lightning looks for `set_epoch`."""
        return self

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        if self.most_words:
            return len(self._global_batches())
        return -(-self.epoch_size // self.batch_size)

    def __iter__(self) -> Iterator[TreeBatch]:
        every = self._global_batches()
        mean_length = self._lengths.sum() / max(len(self.trees), 1)
        count = max(1, int(_WORDS_AT_ONCE / (self.batch_size * max(mean_length, 1))))
        for start in range(0, len(every), count):
            yield from self._batches(every[start : start + count])

    def _batches(self, wholes: list[NDArray[np.int64]]) -> Iterator[TreeBatch]:
        """Several at once, since for a small batch NumPy's calls would rival the model."""
        shares = [whole[self.rank :: self.world_size] for whole in wholes]
        filled = [
            share if len(share) else whole[:1] for share, whole in zip(shares, wholes, strict=True)
        ]
        indices = np.concatenate(filled)
        lengths, firsts = self._lengths.take(indices), self._first_words.take(indices)
        words = self._words.take(positions_within(lengths, firsts))
        nodes = positions_within(2 * lengths - 1, 2 * firsts - indices)
        table = self._table.take(nodes, 0)
        soft_targets = (
            None
            if self._soft_targets is None
            else self._soft_targets.take(nodes, 0).astype(np.float32)
        )
        chosen, ends = indices.tolist(), [0, *lengths.cumsum().tolist()]
        sentences = [self._sentences[index] for index in chosen]
        parts = self._parts
        bounds = pairwise(accumulate(map(len, filled), initial=0))
        for (a, b), share, whole in zip(bounds, shares, wholes, strict=True):
            rows = slice(2 * ends[a] - a, 2 * ends[b] - b)
            yield TreeBatch(
                sentences[a:b],
                torch.from_numpy(words[ends[a] : ends[b]]),
                table[rows],
                lengths[a:b],
                self.world_size / len(whole) if len(share) else 0.0,
                {i: parts[n] for i, n in enumerate(chosen[a:b]) if n in parts} if parts else {},
                None if soft_targets is None else soft_targets[rows],
            )

    def _global_batches(self) -> list[NDArray[np.int64]]:
        # Even steps along the summed rates. The start moves by the golden ratio, so that later
        # epochs take the trees that earlier ones passed over.
        start = 0.5 if self.seed is None else (0.5 + _GOLDEN * (self.seed + self.epoch)) % 1
        steps = (start + np.arange(self.epoch_size)) * (self._rates.sum() / max(self.epoch_size, 1))
        order = self._rates.cumsum()[:-1].searchsorted(steps, "right")
        random = np.random.default_rng([self.seed or 0, self.epoch])
        if self.seed is not None:
            random.shuffle(order)
        if self._sizes is not None:
            size = len(order) if self.seed is None else _BATCHES_PER_BUCKET * self.batch_size
            order = order[np.lexsort((self._sizes[order], np.arange(len(order)) // size))]
        batches = [order[i : i + self.batch_size] for i in range(0, len(order), self.batch_size)]
        if self.most_words:
            batches = [
                b[part] for b in batches for part in blocks(self._lengths[b], self.most_words)
            ]
        if self._sizes is not None and self.seed is not None:
            random.shuffle(batches)
        return batches


class WholeEpoch:
    """A loader of one item, which is all the batches, for L-BFGS."""

    batch_sampler = None

    def __init__(self, batches: Batches) -> None:
        self.sampler = batches

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator[Batches]:
        yield self.sampler
