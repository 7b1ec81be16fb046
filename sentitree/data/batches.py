"""Batches for one device among several."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from sentitree.text.vocabulary import Vocabulary
from sentitree.trees import Tree, TreeBatch
from sentitree.trees.batch import pack
from sentitree.trees.tree import positions_within

_BATCHES_PER_BUCKET = 20


class Batches:
    """Cuts the trees into global batches, and yields this device's share of each.

    Every device sees the same number of batches, and every tree is counted once: a device whose
    share is empty gets a stand-in of weight zero. The weights make DDP's mean of the devices'
    summed losses equal to the mean over the global batch.

    Args:
        seed: Shuffles anew for each epoch. None keeps the order.
        by_length: Puts sentences of like length together, for models that pad.
    """

    batch_sampler = None  # Lightning reads this from anything that has a `sampler`

    def __init__(
        self,
        trees: Sequence[Tree],
        vocabulary: Vocabulary,
        batch_size: int,
        seed: int | None = None,
        by_length: bool = False,
        rank: int = 0,
        world_size: int = 1,
    ) -> None:
        self.trees, self.batch_size, self.seed, self.by_length = trees, batch_size, seed, by_length
        self.rank, self.world_size = rank, world_size
        self.epoch = 0
        self._lengths = np.array([len(tree.words) for tree in trees], dtype=np.int64)
        self._sentences = [tree.words for tree in trees]
        self._has_parts = any(tree.parts for tree in trees)
        # End to end, since gathering rows is faster than joining many small arrays.
        self._words = vocabulary.encode(self._sentences)
        self._table = np.concatenate([tree.nodes for tree in trees] or [np.empty(0, np.int32)])
        self._first_words = self._lengths.cumsum() - self._lengths

    @property
    def sampler(self) -> "Batches":
        """Where Lightning looks for `set_epoch`."""
        return self

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return -(-len(self.trees) // self.batch_size)

    def __iter__(self) -> Iterator[TreeBatch]:
        for indices in self._global_batches():
            share = indices[self.rank :: self.world_size]
            if len(share):
                yield self._batch(share, self.world_size / len(indices))
            else:
                yield self._batch(indices[:1], 0.0)

    def _batch(self, indices: NDArray[np.int64], weight: float) -> TreeBatch:
        lengths, firsts = self._lengths.take(indices), self._first_words.take(indices)
        words = self._words.take(positions_within(lengths, firsts))
        table = self._table.take(positions_within(2 * lengths - 1, 2 * firsts - indices), 0)
        sentences = [self._sentences[index] for index in indices.tolist()]
        batch = pack(sentences, table, torch.from_numpy(words), weight)
        if self._has_parts:
            batch.parts = {
                i: p for i, index in enumerate(indices) if (p := self.trees[index].parts)
            }
        return batch

    def _global_batches(self) -> list[NDArray[np.int64]]:
        order = np.arange(len(self.trees))
        random = np.random.default_rng([self.seed or 0, self.epoch])
        if self.seed is not None:
            random.shuffle(order)
        if self.by_length:
            size = len(order) if self.seed is None else _BATCHES_PER_BUCKET * self.batch_size
            order = order[np.lexsort((self._lengths[order], np.arange(len(order)) // size))]
        batches = [order[i : i + self.batch_size] for i in range(0, len(order), self.batch_size)]
        if self.by_length and self.seed is not None:
            random.shuffle(batches)
        return batches


class WholeEpoch:
    """A loader of one item, which is all the batches, for a task that steps through them itself."""

    batch_sampler = None

    def __init__(self, batches: Batches) -> None:
        self.sampler = batches

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator[Batches]:
        yield self.sampler
