"""Leaves that look words up in a table."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sentitree.errors import SentitreeError
from sentitree.models.dropout import Dropout
from sentitree.models.leaves.base import Leaves, Sentences, frozen
from sentitree.text.vectors import WordVectors, read_vectors
from sentitree.text.vocabulary import UNKNOWN, Vocabulary
from sentitree.trees import TreeBatch

log = logging.getLogger(__name__)

ENCODER_PREFIX = "hf:"


def distinct(words: Tensor, bound: int) -> tuple[Tensor, Tensor]:
    """`torch.unique` with its inverse, for integers below `bound`. A CPU is spared the sort."""
    if not words.is_cpu:
        return words.unique(return_inverse=True)
    given, seen, place = words.numpy(), np.zeros(bound, bool), np.empty(bound, np.int64)
    seen[given] = True
    (found,) = seen.nonzero()
    place[found] = np.arange(len(found))
    return torch.from_numpy(found), torch.from_numpy(place.take(given))


class WordTable(Leaves):
    """One vector for each word. A word that repeats in a batch is computed once.

    Args:
        dim: Width; the cell's by default. Wider pretrained vectors are cut to it by PCA.
        vectors: A GloVe, word2vec or fastText text file, or `hf:NAME` to derive vectors from a
            Hugging Face encoder.
        whiten: Spreads pretrained vectors' information evenly over their components. 0 only
            rotates them, and 1 also gives every direction the same variance.
        tune: Whether training changes the vectors.
        dropout: On the vectors' components.
        word_dropout: With value a, a word seen c times becomes unknown with chance a / (a + c).
        init_std: Spread of the vectors that start at random.
        lowercase: Whether to ignore letter case.
        min_count: Rarer training words are unknown, unless they have a pretrained vector.
    """

    reads_context = False
    rarity: Tensor

    def __init__(
        self,
        dim: int | None = None,
        vectors: str | None = None,
        whiten: float | None = None,
        tune: bool = True,
        dropout: float = 0.0,
        word_dropout: float = 0.0,
        init_std: float = 0.01,
        lowercase: bool = True,
        min_count: int = 1,
    ) -> None:
        super().__init__()
        self.wanted_dim, self.vectors, self.tune, self.init_std = dim, vectors, tune, init_std
        self.word_dropout, self.lowercase, self.min_count = word_dropout, lowercase, min_count
        self.whiten, self.dropout = whiten, Dropout(dropout)
        self.sparse = False  # set by training, where the optimiser can take sparse gradients

    def initialise(
        self, sentences: Sentences, dim: int, vectors: WordVectors | None = None
    ) -> Vocabulary:
        vocabulary = Vocabulary.count(sentences, self.lowercase, self.min_count)
        vectors = self._pretrained(vocabulary) or vectors
        if vectors is None:
            if self.whiten is not None:
                raise SentitreeError("--model.leaves.whiten needs pretrained vectors")
            self.allocate(vocabulary, {"dim": self.wanted_dim or dim})
            self._randomise()
            return vocabulary

        vectors = vectors.reduced(self.wanted_dim)
        if self.whiten is not None:
            vectors = vectors.evened(self.whiten)
        rows: dict[str, int] = {}
        for row, word in enumerate(vectors.words):
            key = vocabulary.normalise(word)
            if key == word or key not in rows:  # "good" is a better source than "Good"
                rows[key] = row
        vocabulary = vocabulary.extended(filter(None, rows))
        self.allocate(vocabulary, {"dim": vectors.values.shape[1]})
        self._randomise()
        source = torch.tensor([rows.get(word, -1) for word in ["", *vocabulary.words]])
        trained, untrained = source.tensor_split([vocabulary.num_trained])
        found = trained >= 0
        self._base.data[found] = vectors.values[trained[found]]
        self.untrained.data = vectors.values[untrained]
        counts = torch.tensor(vocabulary.counts)
        self.coverage = {
            "words": found[1:].float().mean().item(),
            "tokens": (counts[found[1:]].sum() / counts.sum()).item(),
        }
        log.info(
            "Pretrained vectors cover %.1f%% of training words and %.1f%% of tokens",
            *(100 * share for share in self.coverage.values()),
        )
        return vocabulary

    def allocate(self, vocabulary: Vocabulary, assets: dict[str, Any]) -> None:
        self.assets, self._num_words = assets, len(vocabulary)
        trained = vocabulary.num_trained
        self.table = nn.Parameter(torch.empty(trained, self.dim), requires_grad=self.tune)
        self.untrained = frozen(torch.empty(len(vocabulary) - trained, self.dim))
        rarity = torch.zeros(len(vocabulary))
        if self.word_dropout:
            rarity[1:trained] = 1 / (1 + torch.tensor(vocabulary.counts) / self.word_dropout)
        self.register_buffer("rarity", rarity, persistent=False)

    def forward(self, batch: TreeBatch) -> tuple[Tensor, Tensor | None]:
        words, rows = distinct(self._with_unknowns(batch.words), self._num_words)
        return self.dropout(self.look_up(words)), rows

    def look_up(self, words: Tensor) -> Tensor:
        """`[words]`, in ascending order, to `[words, dim]`."""
        trained = self.table.shape[0]
        if trained == self._num_words:
            return self._trained(words)
        seen, unseen = words.tensor_split([int((words < trained).sum())])
        return torch.cat([self._trained(seen), self.untrained.index_select(0, unseen - trained)])

    @property
    def _base(self) -> Tensor:
        """The table that pretrained vectors go into."""
        return self.table

    def _with_unknowns(self, words: Tensor) -> Tensor:
        dropping = self.training and self.word_dropout
        return words.masked_fill(self._dropped(words), UNKNOWN) if dropping else words

    def _dropped(self, words: Tensor) -> Tensor:
        chance = self.rarity.index_select(0, words)
        return torch.rand_like(chance) < chance

    def _trained(self, words: Tensor) -> Tensor:
        return functional.embedding(words, self.table, sparse=self.sparse)

    def _randomise(self) -> None:
        nn.init.normal_(self.table, std=self.init_std)

    def _pretrained(self, vocabulary: Vocabulary) -> WordVectors | None:
        if self.vectors is None:
            return None
        if self.vectors.startswith(ENCODER_PREFIX):
            from sentitree.text.encoders import encoder_vectors

            name = self.vectors.removeprefix(ENCODER_PREFIX)
            return encoder_vectors(name, vocabulary.words, self.wanted_dim)
        vectors = read_vectors(self.vectors)
        if set(vocabulary.words).isdisjoint(map(vocabulary.normalise, vectors.words)):
            raise SentitreeError(f"{self.vectors}: has a vector for none of the training words")
        return vectors


class OffsetTable(WordTable):
    """A fixed table W, uniform in ±0.05 or pretrained, plus a learned table L.

    `word_dropout` drops only L, so a rare word is often seen as one that training never met.
    """

    _use_learned = True

    @contextmanager
    def without_learned(self) -> Iterator[None]:
        self._use_learned = False
        try:
            yield
        finally:
            self._use_learned = True

    def allocate(self, vocabulary: Vocabulary, assets: dict[str, Any]) -> None:
        super().allocate(vocabulary, assets)
        self.fixed = frozen(torch.empty_like(self.table))

    @property
    def _base(self) -> Tensor:
        return self.fixed

    def _with_unknowns(self, words: Tensor) -> Tensor:
        return words

    def _trained(self, words: Tensor) -> Tensor:
        fixed = self.fixed.index_select(0, words)
        if not self._use_learned:
            return fixed
        learned = super()._trained(words)
        if self.training and self.word_dropout:
            learned = learned * ~self._dropped(words)[:, None]
        return fixed + learned

    def _randomise(self) -> None:
        super()._randomise()
        nn.init.uniform_(self.fixed, -0.05, 0.05)


class BigramTable(WordTable):
    """Adds to each word a learned vector for the pair that it forms with the word before it."""

    reads_context = True
    pair_keys: Tensor

    def initialise(
        self, sentences: Sentences, dim: int, vectors: WordVectors | None = None
    ) -> Vocabulary:
        vocabulary = super().initialise(sentences, dim, vectors)
        lengths = np.array([len(words) for words in sentences])
        firsts = torch.from_numpy(lengths.cumsum() - lengths)
        keys = self._keys(torch.from_numpy(vocabulary.encode(sentences)), firsts).unique()
        self.assets["pairs"] = len(keys)
        self._allocate_pairs(keys)
        return vocabulary

    def allocate(self, vocabulary: Vocabulary, assets: dict[str, Any]) -> None:
        super().allocate(vocabulary, assets)
        self._allocate_pairs(torch.zeros(assets.get("pairs", 0), dtype=torch.long))

    def forward(self, batch: TreeBatch) -> tuple[Tensor, Tensor | None]:
        vectors, rows = super().forward(batch)
        assert rows is not None
        firsts = batch.sentence_lengths.cumsum() - batch.sentence_lengths
        keys = self._keys(batch.words, torch.from_numpy(firsts).to(rows.device))
        pairs = torch.searchsorted(self.pair_keys, keys).clamp_(max=len(self.pair_keys) - 1)
        known = (self.pair_keys[pairs] == keys)[:, None]
        of_pairs = functional.embedding(pairs, self.pairs, sparse=self.sparse) * known
        return vectors.index_select(0, rows) + self.dropout(of_pairs), None

    def _allocate_pairs(self, keys: Tensor) -> None:
        self.register_buffer("pair_keys", keys)
        self.pairs = nn.Parameter(torch.zeros(len(keys), self.dim))

    def _keys(self, words: Tensor, firsts: Tensor) -> Tensor:
        previous = words.roll(1).index_fill_(0, firsts, -1)
        return previous * self._num_words + words
