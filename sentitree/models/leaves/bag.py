"""Words as sums of learned pieces, for text as people type it."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from torch import Tensor, nn
from torch.nn import functional

from sentitree.models.leaves.base import Leaves, Sentences
from sentitree.models.leaves.pieces import piece_tokeniser, piece_vectors, unit_sums
from sentitree.models.leaves.tables import WordTable, distinct
from sentitree.text.vectors import GLOVE_SCALE, WordVectors
from sentitree.text.vocabulary import Vocabulary, as_written
from sentitree.trees import TreeBatch

_STRETCHED = regex.compile(r"(\p{L})\1{2,}")
_CAPITALISED, _ANY_NAME = regex.compile(r"\p{Lu}\p{Ll}\p{L}*"), "Alex"
_GROUPS = Path(__file__).with_name("groups.txt")
_PICTURE = regex.compile(r"\p{Extended_Pictographic}")
_NEW_PIECES, _LONGEST_WORD = 8000, 50
_REMEMBERED_WORDS = 200_000


class PieceBag(WordTable):
    """A word is the sum of its pieces, at a fixed length. The pieces are what is learned, so the
    size does not grow with the corpus, and what one word learns carries over to its misspellings.

    Letter case and stretched letters are ignored, and an emoji also has the pieces of its name.

    Args:
        name: An encoder whose input embeddings the pieces start as. Otherwise they come from the
            starting model's `PieceBag`, or are found in the training text and start at random.
        dim: Width. Wider pieces are cut to it by PCA.
        whiten: Spreads an encoder's information evenly over the components, from 0 to 1.
        tune: Whether training changes the pieces.
        dropout: On the vectors' components.
        min_count: Rarer words are not listed in the saved vocabulary. They still have a vector.
        hide_names: Give all names one vector, so that none carries a feeling. A name is a word with
            a capital that training met mostly so, or never. A starting model's choice carries over.
        hide_groups: Give that vector also to the words for disability, orientation, religion and
            nationality that are listed in `groups.txt`, in any letter case.
    """

    knows_every_word = True

    def __init__(
        self,
        name: str | None = None,
        dim: int | None = None,
        whiten: float = 0.3,
        tune: bool = True,
        dropout: float = 0.0,
        min_count: int = 1,
        hide_names: bool = False,
        hide_groups: bool = False,
    ) -> None:
        super().__init__(dim, whiten=whiten, tune=tune, dropout=dropout, min_count=min_count)
        self.name, self.hide_names, self.hide_groups = name, hide_names, hide_groups
        self._inherited: tuple[dict[str, Any], Tensor] | None = None

    def inherit(self, other: Leaves) -> None:
        if isinstance(other, PieceBag):
            self._inherited = other.assets, other.table.detach().clone()

    def initialise(
        self, sentences: Sentences, dim: int, vectors: WordVectors | None = None
    ) -> Vocabulary:
        vocabulary = Vocabulary.count(sentences, min_count=self.min_count)
        assets: dict[str, Any] = {}
        if self.name is not None:
            tokeniser, pieces = piece_vectors(
                self.name, vocabulary.words, self.wanted_dim, self.whiten or 0.0
            )
            tokeniser = _without_merges(tokeniser)
            pieces *= GLOVE_SCALE / pieces.square().mean().sqrt()
        elif self._inherited is not None:
            assets, pieces = self._inherited
            tokeniser = assets["tokeniser"]
            pieces, self._inherited = WordVectors([], pieces).reduced(self.wanted_dim).values, None
        else:
            found = _found_in(vocabulary)
            tokeniser = found.to_str()
            pieces = GLOVE_SCALE * torch.randn(found.get_vocab_size(), self.wanted_dim or dim)
        count, width = pieces.shape
        assets = assets | {"dim": width, "pieces": count, "tokeniser": tokeniser}
        if self.hide_names and "against_the_rule" not in assets:
            self._tokeniser = piece_tokeniser(tokeniser)
            unusual = (w for w, is_name in _names_or_not(sentences) if is_name != self._is_rare(w))
            assets["against_the_rule"] = "\n".join(sorted(unusual))
        if self.hide_groups and "groups" not in assets:
            assets["groups"] = " ".join(regex.sub("#.*", "", _GROUPS.read_text("utf-8")).split())
        self.allocate(vocabulary, assets)
        self.table.data = pieces
        return vocabulary

    def allocate(self, vocabulary: Vocabulary, assets: dict[str, Any]) -> None:
        self.assets, self._words = assets, ["", *vocabulary.words]
        self.table = nn.Parameter(torch.empty(assets["pieces"], self.dim), requires_grad=self.tune)
        self._tokeniser = piece_tokeniser(assets["tokeniser"])
        self._known: dict[str, list[int]] = {}
        # As a rule, a word with a capital is a name if it is rare without one.
        listed = assets.get("against_the_rule")
        self._against_the_rule = None if listed is None else frozenset(listed.split("\n"))
        self._groups = frozenset(assets.get("groups", "").split())

    def forward(self, batch: TreeBatch) -> tuple[Tensor, Tensor | None]:
        words = list(chain.from_iterable(batch.sentences))
        row_of = {word: row for row, word in enumerate(dict.fromkeys(words))}
        rows = np.fromiter(map(row_of.__getitem__, words), np.int64, len(words))
        vectors = self.dropout(self._spelled(list(row_of)))
        return vectors, torch.from_numpy(rows).to(vectors.device)

    def look_up(self, words: Tensor) -> Tensor:
        return self._spelled([self._words[index] for index in words.tolist()])

    def _spelled(self, words: Sequence[str]) -> Tensor:
        """`[words, dim]`."""
        if len(known := self._known) > _REMEMBERED_WORDS:
            known = self._known = {}
        split = [known.get(word) or known.setdefault(word, self._pieces(word)) for word in words]
        ids, ends = (
            torch.from_numpy(np.fromiter(values, np.int64)).to(self.table.device)
            for values in (chain.from_iterable(split), accumulate(map(len, split), initial=0))
        )
        if not torch.is_grad_enabled():
            return unit_sums(self.table, ids, ends)
        used, ids = distinct(ids, len(self.table))
        return unit_sums(functional.embedding(used, self.table, sparse=self.sparse), ids, ends)

    def _pieces(self, word: str) -> list[int]:
        """Of the spelling that needs the fewest. Many a name is one piece only with its capital."""
        may_be_a_name = self._against_the_rule is not None and _CAPITALISED.fullmatch(word)
        word = unicodedata.normalize("NFKC", as_written(word)).lower()[:_LONGEST_WORD]
        if word in self._groups or word.removesuffix("s") in self._groups:
            return self._encode(_ANY_NAME)  # a vector of their own would learn a feeling
        if may_be_a_name and self._is_rare(word) != (word in (self._against_the_rule or ())):
            return self._encode(_ANY_NAME)
        if len(best := self._encode(word)) > 1:
            forms = _STRETCHED.sub(r"\1\1", word), _STRETCHED.sub(r"\1", word), word.capitalize()
            best = min([best, *(self._encode(form) for form in forms if form != word)], key=len)
        if not word.isascii() and (picture := _PICTURE.search(word)):
            best = self._encode(picture[0]) + self._encode(unicodedata.name(picture[0], "").lower())
        return best

    def _is_rare(self, word: str) -> bool:
        return len(self._encode(word)) > 1

    def _encode(self, text: str) -> list[int]:
        return self._tokeniser.encode(f" {text}", add_special_tokens=False).ids


def _names_or_not(sentences: Sentences) -> Iterator[tuple[str, bool]]:
    """In lower case, the words that were met where their case tells."""
    counts = Counter(
        w
        for words in sentences
        if not words[0].islower()  # such a writer may give no name its capital
        for before, w in pairwise(words)
        if w.islower() or before[-1].isalnum() or before == ","
    )
    capital = Counter({w.lower(): n for w, n in counts.items() if _CAPITALISED.fullmatch(w)})
    for word in {*capital, *(w for w in counts if w.islower() and w.isalpha())}:
        yield word, capital[word] > 3 * counts[word]


def _without_merges(stored: str) -> str:
    """Taking the longest piece that fits serves in place of byte-pair merges, which load slowly."""
    tokeniser = Tokenizer.from_str(stored)
    if isinstance(merging := tokeniser.model, models.BPE):
        tokeniser.model = models.WordPiece(
            tokeniser.get_vocab(with_added_tokens=False),
            unk_token=merging.unk_token or "",
            continuing_subword_prefix=merging.continuing_subword_prefix or "",
            max_input_chars_per_word=8 * _LONGEST_WORD,
        )
    return str(tokeniser.to_str())


def _found_in(vocabulary: Vocabulary) -> Tokenizer:
    tokeniser = Tokenizer(models.BPE())
    tokeniser.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=_NEW_PIECES, initial_alphabet=alphabet, show_progress=False
    )
    counted = zip(vocabulary.words, vocabulary.counts, strict=True)
    tokeniser.train_from_iterator((f" {word}" * count for word, count in counted), trainer)
    return tokeniser
