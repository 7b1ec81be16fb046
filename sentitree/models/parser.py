"""A small span parser: a BiLSTM, a biaffine score for each phrase, and CKY.

It is the bracketing stage of Zhang, Zhou and Li (2020), trained as a CRF over binary trees.
"""

import zlib
from functools import lru_cache
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from sentitree.models.chart import best_merges, log_partition, tree_scores
from sentitree.models.dropout import Dropout
from sentitree.models.leaves import Leaves, Sentences
from sentitree.models.network import Network
from sentitree.models.padding import like_lengths
from sentitree.trees import Tree, TreeBatch, build_trees
from sentitree.trees.texts import text_trees
from sentitree.trees.tree import node_table, positions_within

MAX_WORDS = 120
_SPELLING_BUCKETS = 2048
_SPELLING_DIM = 32
_WORDS_PER_PASS = 2500


@lru_cache(maxsize=1 << 16)
def _spelling(word: str) -> tuple[int, ...]:
    """Hashed endings and shape, which tell the part of speech of a word never seen."""
    lower = word.lower()
    shape = f"{word[:1].isupper()}{word.isupper()}{'-' in word}{word[:1].isdigit()}"
    features = (f"2{lower[-2:]}", f"3{lower[-3:]}", shape)
    return tuple(zlib.crc32(f.encode(errors="replace")) % _SPELLING_BUCKETS for f in features)


class SpanParser(Network):
    """Finds the binary tree of a sentence.

    Args:
        hidden: Width of each direction of the BiLSTM.
        layers: Its depth.
        span_dim: Width of the vectors for a phrase's first and last word.
        dropout: After each layer.
    """

    builds_trees = True

    def __init__(
        self,
        leaves: Leaves,
        hidden: int = 96,
        layers: int = 2,
        span_dim: int = 96,
        dropout: float = 0.3,
    ) -> None:
        super().__init__(leaves, hidden)
        self.depth = layers
        self.spelling = nn.EmbeddingBag(_SPELLING_BUCKETS, _SPELLING_DIM, mode="sum")
        nn.init.normal_(self.spelling.weight, std=0.1)
        self.ends = nn.Linear(2 * hidden, 2 * span_dim)
        self.biaffine = nn.Parameter(torch.zeros(span_dim, span_dim))
        self.dropout = Dropout(dropout)

    def _add_layers(self) -> None:
        widths = [self.leaves.dim + _SPELLING_DIM] + [2 * self.dim] * (self.depth - 1)
        self.rightwards = nn.ModuleList(nn.LSTM(width, self.dim) for width in widths)
        self.leftwards = nn.ModuleList(nn.LSTM(width, self.dim) for width in widths)
        self.margins = nn.Parameter(0.1 * torch.randn(2, widths[0]))

    def span_scores(self, batch: TreeBatch) -> Tensor:
        """`[sentences, words, words]`, by a phrase's first and last word."""
        vectors, rows = self.leaves(batch)
        features = chain.from_iterable(map(_spelling, chain.from_iterable(batch.sentences)))
        spelling = np.fromiter(features, np.int64).reshape(batch.num_leaves, -1)
        spelled = self.dropout(self.spelling(torch.from_numpy(spelling).to(self.device)))
        words = torch.cat([vectors if rows is None else vectors.index_select(0, rows), spelled], 1)

        # `[time, sentences]`, with a margin at each end. Each sentence is mirrored within its own
        # length, so padding always comes last and cannot change a result.
        lengths = batch.sentence_lengths
        time, size = np.arange(lengths.max() + 2)[:, None], len(lengths)
        layout = np.where(time > lengths, 1, time + 1 + lengths.cumsum() - lengths)
        layout[0] = 0
        mirror = np.where(time > lengths + 1, time, lengths + 1 - time) * size + np.arange(size)
        gather, mirrored = (torch.from_numpy(a).flatten().to(self.device) for a in (layout, mirror))

        def select(values: Tensor, rows: Tensor) -> Tensor:
            return values.flatten(0, -2).index_select(0, rows).view(len(time), size, -1)

        states = select(torch.cat([self.margins, words]), gather)
        for rightward, leftward in zip(self.rightwards, self.leftwards, strict=True):
            past = rightward(states)[0]
            future = select(leftward(select(states, mirrored))[0], mirrored)
            states = self.dropout(torch.cat([past, future], 2))
        # The gap before word i is described by what lies on either side of it.
        gaps = torch.cat([states[:-1, :, : self.dim], states[1:, :, self.dim :]], 2)
        opening, closing = (
            nn.functional.leaky_relu(self.ends(gaps), 0.1).transpose(0, 1).chunk(2, 2)
        )
        return (opening[:, :-1] @ self.biaffine @ closing[:, 1:].mT).to(self.biaffine.dtype)

    def negative_log_likelihood(self, batch: TreeBatch) -> Tensor:
        """Of the batch's own trees, summed."""
        scores = self.span_scores(batch)
        sentence, spans = batch.tree_of[batch.num_leaves :], batch.spans[batch.num_leaves :]
        spans = spans - batch.spans[batch.roots, :1][sentence]
        gold = tree_scores(scores, sentence, spans - spans.new_tensor([0, 1]))
        return (log_partition(scores, batch.lengths[batch.roots]) - gold).sum()

    def forward(self, batch: TreeBatch) -> list[Tree]:
        """The best tree for each sentence, whatever structure the batch came with."""
        merges = best_merges(self.span_scores(batch).detach(), batch.sentence_lengths)
        return build_trees(batch.sentences, merges)

    @torch.inference_mode()
    def parse(self, sentences: Sentences) -> list[Tree]:
        """Unlabelled trees. Past `MAX_WORDS`, pieces are parsed apart and then joined."""
        pieces = [
            [words[start : start + MAX_WORDS] for start in range(0, len(words), MAX_WORDS)]
            for words in sentences
        ]
        return [Tree(tree.words, tree.nodes) for tree in text_trees(pieces, self._parse_short)]

    def _parse_short(self, sentences: Sentences) -> list[Tree]:
        parsed: dict[int, Tree] = {}
        for group in like_lengths([len(words) for words in sentences], _WORDS_PER_PASS):
            trees = self(self._unstructured([sentences[index] for index in group]))
            parsed.update(zip(group, trees, strict=True))
        return [parsed[index] for index in range(len(sentences))]

    def _unstructured(self, sentences: Sentences) -> TreeBatch:
        lengths = np.array([len(words) for words in sentences])
        step = positions_within(lengths - 1)
        left = np.where(step > 0, np.repeat(lengths, lengths - 1) + step - 1, 0)
        table = node_table(lengths, np.stack([left, step + 1], 1))
        words = torch.from_numpy(self.vocabulary.encode(sentences))
        return TreeBatch(sentences, words, table, lengths).to(self.device)
