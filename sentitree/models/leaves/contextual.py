"""Leaves from a fine-tuned Hugging Face encoder. `transformers` is imported only on use."""

import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import accumulate
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from sentitree.models.dropout import Dropout
from sentitree.models.leaves.base import Leaves, Sentences
from sentitree.models.leaves.lower_layers import LowerLayers, Window, layers_of
from sentitree.models.leaves.tables import WordTable
from sentitree.models.padding import like_lengths
from sentitree.system.privacy import quiet_hub
from sentitree.text.vectors import WordVectors
from sentitree.text.vocabulary import Vocabulary, as_written
from sentitree.trees import TreeBatch

_PIECES_PER_PASS = 4096
_PADDING_ON_A_CPU = 256  # pieces, which take about as long as starting another pass


class ContextualLeaves(Leaves):
    """Each word is the mean of its pieces, as the encoder reads them in their sentence.

    A sentence that is longer than the encoder's window is read window by window.

    Args:
        name: An encoder on the hub, or a folder. Its weights must be safetensors.
        dim: Width that the encoder's output is projected to; the cell's by default.
        words: Context-free vectors to set beside each leaf. The treebank's short phrases were
            labelled out of context, so these help there.
        dropout: On the projected vectors.
        encoder_dropout: Whether the encoder's own dropout is on in the layers that are tuned.
        frozen_layers: The encoder's word pieces and this many of its lowest layers are not tuned.
            Their outputs are computed once for each training sentence.
    """

    def __init__(
        self,
        name: str,
        dim: int | None = None,
        words: WordTable | None = None,
        dropout: float = 0.0,
        encoder_dropout: bool = True,
        frozen_layers: int = 0,
    ) -> None:
        super().__init__()
        self.name, self.wanted_dim, self.words = name, dim, words
        self.encoder_dropout, self.frozen_layers = encoder_dropout, frozen_layers
        self.dropout = Dropout(dropout)

    def initialise(
        self, sentences: Sentences, dim: int, vectors: WordVectors | None = None
    ) -> Vocabulary:
        from sentitree.text.encoders import load_encoder

        encoder, tokeniser = load_encoder(self.name)
        dim = self.wanted_dim or dim
        self.assets = {
            "dim": dim,
            "projection": dim,
            "config": json.loads(encoder.config.to_json_string(use_diff=False)),
            "tokeniser": tokeniser.backend_tokenizer.to_str(),
            # RoBERTa's first two positions are reserved.
            "window": min(tokeniser.model_max_length, encoder.config.max_position_embeddings - 2),
        }
        self._adopt(encoder)
        if self.words is None:
            return Vocabulary.count(sentences)
        vocabulary = self.words.initialise(sentences, dim, vectors)
        self.assets |= {"dim": dim + self.words.dim, "words": self.words.assets}
        self.coverage = self.words.coverage
        return vocabulary

    def allocate(self, vocabulary: Vocabulary, assets: dict[str, Any]) -> None:
        from sentitree.text.encoders import encoder_config, import_transformers

        self.assets, config = assets, encoder_config(assets["config"])
        with quiet_hub():
            encoder = import_transformers().AutoModel.from_config(config, trust_remote_code=False)
        self._adopt(encoder)
        if self.words is not None:
            self.words.allocate(vocabulary, assets["words"])

    def _adopt(self, encoder: Any) -> None:
        if getattr(encoder, "pooler", None) is not None:
            encoder.pooler = None  # unused, and DDP refuses unused parameters
        for name, parameter in encoder.named_parameters():
            layer = next((int(part) for part in name.split(".") if part.isdigit()), None)
            lowest = "embeddings" in name if layer is None else layer < self.frozen_layers
            parameter.requires_grad_(not lowest)
        encoder.set_attn_implementation("eager")  # the fused kernels only pay on long inputs
        self.encoder, self._lower = encoder, LowerLayers(encoder, self.frozen_layers)
        self.projection = nn.Linear(encoder.config.hidden_size, self.assets["projection"])
        self.tokeniser = Tokenizer.from_str(self.assets["tokeniser"])
        self.tokeniser.no_padding()
        self.tokeniser.enable_truncation(self.assets["window"])  # the rest is kept as `overflowing`

    def lengths(self, sentences: Sentences) -> list[int]:
        return [sum(len(pieces) for pieces, _ in self._windows(words)) for words in sentences]

    def forward(self, batch: TreeBatch) -> tuple[Tensor, Tensor | None]:
        self.encoder.eval()
        if self.training and self.encoder_dropout:
            frozen = len(self._lower)
            for module in layers_of(self.encoder)[frozen:] if frozen else [self.encoder]:
                module.train()
        device = batch.words.device
        # The last row collects padding and special pieces, which belong to no word.
        sums = torch.zeros(batch.num_leaves + 1, self.projection.in_features, device=device)
        counts = sums.new_zeros(len(sums))
        for windows in self._passes(batch):
            pieces, owners = zip(*windows, strict=True)
            leaves = _padded(owners, batch.num_leaves).flatten().to(device)
            states = self._encode(pieces, device)
            sums = sums.index_add(0, leaves, states.flatten(0, 1).to(sums.dtype))
            counts.index_add_(0, leaves, counts.new_ones(len(leaves)))
        vectors = self.dropout(self.projection((sums / counts.clamp(min=1)[:, None])[:-1]))
        if self.words is not None:
            own, rows = self.words(batch)
            vectors = torch.cat([vectors, own if rows is None else own.index_select(0, rows)], 1)
        return vectors, None

    def _encode(self, windows: Sequence[Window], device: torch.device) -> Tensor:
        """`[windows, longest, hidden]`."""
        ids = _padded(windows, self.encoder.config.pad_token_id or 0).to(device)
        mask = _padded([[1] * len(window) for window in windows], 0).to(device)
        with self._lower.once(windows, device) if self.training else nullcontext():
            states: Tensor = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return states

    def _windows(self, sentence: Sequence[str]) -> Iterator[tuple[Window, list[int | None]]]:
        """Each window's pieces, and the word that each piece belongs to."""
        words = [as_written(word) for word in sentence]
        starts = list(accumulate((len(word) + 1 for word in words[:-1]), initial=0))
        encoding = self.tokeniser.encode(" ".join(words))
        for part in (encoding, *encoding.overflowing):
            ends = zip(part.offsets, part.special_tokens_mask, strict=True)
            owners = [None if odd else bisect_right(starts, end) - 1 for (_, end), odd in ends]
            yield tuple(part.ids), owners

    def _passes(self, batch: TreeBatch) -> list[list[tuple[Window, list[int]]]]:
        """Windows, as their pieces and the leaf that owns each, in groups of like length."""
        firsts = accumulate(map(len, batch.sentences), initial=0)
        windows = [
            (pieces, [batch.num_leaves if word is None else first + word for word in owners])
            for sentence, first in zip(batch.sentences, firsts, strict=False)
            for pieces, owners in self._windows(sentence)
        ]
        most_padding = _PADDING_ON_A_CPU if batch.words.is_cpu else _PIECES_PER_PASS
        lengths = [len(pieces) for pieces, _ in windows]
        groups = like_lengths(lengths, _PIECES_PER_PASS, most_padding)
        return [[windows[index] for index in group] for group in groups]


def _padded(rows: Sequence[Sequence[int]], padding: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], True, padding)
