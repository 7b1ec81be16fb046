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

_ROUNDED = "rounded"  # an asset: the pieces are whole numbers that fit in 8 bits


def piece_tokeniser(stored: str) -> Tokenizer:
    tokeniser = Tokenizer.from_str(stored)
    tokeniser.no_padding()
    tokeniser.encode_special_tokens = True  # a user's "<s>" is text
    return tokeniser


def _split(tokeniser: Tokenizer, words: Sequence[str]) -> list[list[int]]:
    """Each word's pieces, as they are in the middle of a sentence."""
    return [tokeniser.encode(f" {as_written(w)}", add_special_tokens=False).ids for w in words]


def piece_vectors(
    name: str, words: Sequence[str], dim: int | None, whiten: float
) -> tuple[str, Tensor]:
    """An encoder's tokeniser, as it is stored, and its input embeddings `[pieces, dim]`."""
    from sentitree.text.encoders import load_encoder

    encoder, tokeniser = load_encoder(name)
    stored = tokeniser.backend_tokenizer.to_str()
    embeddings = WordVectors([], encoder.get_input_embeddings().weight.detach())
    # Most pieces belong to code or other scripts, so the axes are those of the ones in use.
    used = torch.tensor(sorted(set(chain.from_iterable(_split(piece_tokeniser(stored), words)))))
    return stored, embeddings.centred(used).reduced(dim, used).evened(whiten).values


def unit_sums(pieces: Tensor, ids: Tensor, ends: Tensor) -> Tensor:
    """`[words, dim]`, all of one length. Word i has the pieces `ids[ends[i] : ends[i + 1]]`."""
    sums = functional.embedding_bag(ids, pieces, ends, mode="sum", include_last_offset=True)
    return functional.normalize(sums) * GLOVE_SCALE * pieces.shape[1] ** 0.5


class PieceTable(OffsetTable):
    """A word is the sum of its pieces' input embeddings, at a fixed length, plus a learned offset.

    No word lacks a vector. The encoder is never run, and a saved model does not need it.
    It stores the pieces at 8 bits, and spells its words from them again as it is loaded.

    Args:
        name: An encoder on the hub, or a folder. Its weights must be safetensors.
        dim: Width; the encoder's by default. The pieces are cut to it by PCA.
        whiten: Spreads the pieces' information evenly over their components, from 0 to 1.
        dropout: On the vectors' components.
        word_dropout: With value a, a word seen c times loses its offset with chance a / (a + c).
        lowercase: Whether to ignore letter case.
        min_count: Rarer training words get no offset.
    """

    halved_weights = ("table",)

    def __init__(
        self,
        name: str,
        dim: int | None = None,
        whiten: float = 0.0,
        dropout: float = 0.0,
        word_dropout: float = 0.0,
        lowercase: bool = True,
        min_count: int = 1,
    ) -> None:
        super().__init__(
            dim,
            dropout=dropout,
            word_dropout=word_dropout,
            init_std=0.0,
            whiten=whiten,
            lowercase=lowercase,
            min_count=min_count,
        )
        self.name = name
        self.register_state_dict_post_hook(PieceTable._store_compactly)
        self.register_load_state_dict_pre_hook(PieceTable._spell_again)

    def initialise(
        self, sentences: Sentences, dim: int, vectors: WordVectors | None = None
    ) -> Vocabulary:
        vocabulary = Vocabulary.count(sentences, self.lowercase, self.min_count)
        tokeniser, pieces = piece_vectors(
            self.name, vocabulary.words, self.wanted_dim, self.whiten or 0.0
        )
        count, width = pieces.shape
        assets = {"dim": width, "pieces": count, "tokeniser": tokeniser, _ROUNDED: True}
        self.allocate(vocabulary, assets)
        # No scale is kept, since each word is brought to one length.
        self.pieces.data = pieces.mul_(127 / pieces.abs().max()).round_()
        self.table.data.zero_()
        self.fixed.data = self._spelled(["", *vocabulary.words], self.pieces)
        if vectors is not None and vectors.values.shape[1] == self.dim:
            rows = torch.from_numpy(vocabulary.encode([vectors.words]))
            known = rows != UNKNOWN
            self.table.data[rows[known]] = vectors.values[known] - self.fixed[rows[known]]
        self.coverage = {"words": 1.0, "tokens": 1.0}
        return vocabulary

    def allocate(self, vocabulary: Vocabulary, assets: dict[str, Any]) -> None:
        super().allocate(vocabulary, assets)
        self.pieces = frozen(torch.empty(assets["pieces"], self.dim))
        self._vocabulary = vocabulary
        self._tokeniser = piece_tokeniser(assets["tokeniser"])

    def forward(self, batch: TreeBatch) -> tuple[Tensor, Tensor | None]:
        vectors, rows = super().forward(batch)
        assert rows is not None
        if self.training and self.min_count == 1:  # every training word is in the vocabulary
            return vectors, rows
        unknown = (batch.words == UNKNOWN).nonzero()[:, 0]
        words = list(chain.from_iterable(batch.sentences))
        new = [self._vocabulary.normalise(words[leaf]) for leaf in unknown.tolist()]
        rows[unknown] = len(vectors) + torch.arange(len(unknown), device=rows.device)
        return torch.cat([vectors, self.dropout(self._spelled(new, self.pieces))]), rows

    def _spelled(self, words: Sequence[str], pieces: Tensor) -> Tensor:
        """`[words, dim]`."""
        split = _split(self._tokeniser, words)
        ids, ends = (
            torch.tensor(list(values), dtype=torch.long, device=pieces.device)
            for values in (chain.from_iterable(split), accumulate(map(len, split), initial=0))
        )
        return unit_sums(pieces, ids, ends)

    def _store_compactly(self, state: dict[str, Tensor], prefix: str, *_: object) -> None:
        state.pop(f"{prefix}fixed", None)
        if self.assets.get(_ROUNDED):
            state[f"{prefix}pieces"] = state[f"{prefix}pieces"].to(torch.int8)

    def _spell_again(self, state: dict[str, Tensor], prefix: str, *_: object) -> None:
        if (pieces := state.get(f"{prefix}pieces")) is not None:
            state[f"{prefix}fixed"] = self._spelled(["", *self._vocabulary.words], pieces.float())
