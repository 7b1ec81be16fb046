"""Static vectors for any word, spelled from a Hugging Face encoder's word pieces."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from sentitree.models.leaves.base import Sentences, frozen
from sentitree.models.leaves.tables import OffsetTable
from sentitree.text.vectors import GLOVE_SCALE, WordVectors
from sentitree.text.vocabulary import UNKNOWN, Vocabulary, as_written
from sentitree.trees import TreeBatch


class PieceTable(OffsetTable):
    """A word is the sum of its pieces' input embeddings, at a fixed length, plus a learned offset.

    No word lacks a vector. The encoder is never run, and a saved model does not need it.

    Args:
        name: An encoder on the hub, or a folder. Its weights must be safetensors.
        dim: Width; the encoder's by default. The pieces are cut to it by PCA.
        whiten: Spreads the pieces' information evenly over their components, from 0 to 1.
        dropout: On the vectors' components.
        word_dropout: With value a, a word seen c times loses its offset with chance a / (a + c).
        lowercase: Whether to ignore letter case.
    """

    def __init__(
        self,
        name: str,
        dim: int | None = None,
        whiten: float = 0.0,
        dropout: float = 0.0,
        word_dropout: float = 0.0,
        lowercase: bool = True,
    ) -> None:
        super().__init__(
            dim, dropout=dropout, word_dropout=word_dropout, init_std=0.0, lowercase=lowercase
        )
        self.name, self.whiten = name, whiten

    def initialise(
        self, sentences: Sentences, dim: int, vectors: WordVectors | None = None
    ) -> Vocabulary:
        from sentitree.text.encoders import load_encoder

        encoder, tokeniser = load_encoder(self.name)
        embeddings = WordVectors([], encoder.get_input_embeddings().weight.detach())
        vocabulary = Vocabulary.count(sentences, self.lowercase)
        count, width = embeddings.values.shape
        assets = {"dim": min(self.wanted_dim or width, width), "pieces": count}
        self.allocate(vocabulary, assets | {"tokeniser": tokeniser.backend_tokenizer.to_str()})
        # Most pieces belong to code or other scripts, so the axes are those of the ones in use.
        used = torch.tensor(sorted(set(chain.from_iterable(self._split(vocabulary.words)))))
        pieces = embeddings.centred(used).reduced(self.dim, used).evened(self.whiten or 0.0)
        self.pieces.data = pieces.values
        self.table.data.zero_()
        self.fixed.data = self._spelled(["", *vocabulary.words])
        if vectors is not None and vectors.values.shape[1] == self.dim:
            rows = torch.from_numpy(vocabulary.encode([vectors.words]))
            known = rows != UNKNOWN
            self.table.data[rows[known]] = vectors.values[known] - self.fixed[rows[known]]
        self.coverage = {"words": 1.0, "tokens": 1.0}
        return vocabulary

    def allocate(self, vocabulary: Vocabulary, assets: dict[str, Any]) -> None:
        super().allocate(vocabulary, assets)
        self.pieces = frozen(torch.empty(assets["pieces"], self.dim))
        self._normalise = vocabulary.normalise
        self._tokeniser = Tokenizer.from_str(assets["tokeniser"])
        self._tokeniser.no_padding()
        self._tokeniser.encode_special_tokens = True  # a user's "<s>" is text

    def forward(self, batch: TreeBatch) -> tuple[Tensor, Tensor | None]:
        vectors, rows = super().forward(batch)
        assert rows is not None
        if self.training:  # every training word is in the vocabulary
            return vectors, rows
        unknown = (batch.words == UNKNOWN).nonzero()[:, 0]
        words = list(chain.from_iterable(batch.sentences))
        spelled = self._spelled([self._normalise(words[leaf]) for leaf in unknown.tolist()])
        rows[unknown] = len(vectors) + torch.arange(len(unknown), device=rows.device)
        return torch.cat([vectors, spelled]), rows

    def _split(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's pieces, as they are in the middle of a sentence."""
        encode = self._tokeniser.encode
        return [encode(f" {as_written(word)}", add_special_tokens=False).ids for word in words]

    def _spelled(self, words: Sequence[str]) -> Tensor:
        """`[words, dim]`."""
        split = self._split(words)
        ids, ends = (
            torch.tensor(list(values), dtype=torch.long, device=self.pieces.device)
            for values in (chain.from_iterable(split), accumulate(map(len, split), initial=0))
        )
        sums = functional.embedding_bag(
            ids, self.pieces, ends, mode="sum", include_last_offset=True
        )
        return functional.normalize(sums) * GLOVE_SCALE * self.dim**0.5
