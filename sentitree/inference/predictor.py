"""Raw text or trees in, a label for every phrase out."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from sentitree.analysis.scored import ScoredTree, node_vectors, score_texts
from sentitree.errors import SentitreeError
from sentitree.inference.prediction import Offsets, Prediction
from sentitree.inference.saved import BUNDLED, load_network, load_parser
from sentitree.models import SpanParser, TreeNetwork
from sentitree.text.language import is_english
from sentitree.text.tokeniser import Tokeniser
from sentitree.text.vocabulary import UNKNOWN, as_written
from sentitree.trees import Tree, shaped_trees
from sentitree.trees.pruning import pruned
from sentitree.trees.texts import Words, by_text

CHARACTERS_PER_BLOCK = 250_000


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Results are millions of objects without cycles, which it would scan over and over."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Predictor:
    """A network, and a parser to give it trees. `sentitree.load` makes one."""

    def __init__(self, network: TreeNetwork, parser: SpanParser | None) -> None:
        self.network, self.parser = network, parser
        self._tokeniser = Tokeniser(network.tokenisation)

    @classmethod
    def load(
        cls, model: str | Path | None = None, parser: str | Path | None = None, device: str = "cpu"
    ) -> "Predictor":
        network = load_network(path := Path(model or BUNDLED))
        if not isinstance(network, TreeNetwork):
            raise SentitreeError(f"{model} is a parser; pass it as --parser, beside a model")
        found = None
        if not network.builds_trees and network.shape == "parsed":
            # Without any of a parser's files, an export can still score trees.
            if parser or not path.is_dir() or any(path.glob("parser.*")):
                found = load_parser(parser or network.parser)
        elif parser is not None:
            raise SentitreeError(f"{model} makes its own trees, so it takes no parser")
        try:
            return cls(network.to(device), found and found.to(device))
        except (RuntimeError, AssertionError) as error:  # torch uses both for a missing device
            raise SentitreeError(f"cannot use the device {device!r}: {error}") from error

    @property
    def labels(self) -> tuple[str, ...]:
        return self.network.labels

    @overload
    def predict(self, texts: str) -> dict[str, Any]: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, texts: Iterable[str]) -> list[dict[str, Any]]: ...
    def predict(self, texts: str | Iterable[str]) -> dict[str, Any] | list[dict[str, Any]]:
        """For each text, what `sentitree predict --format jsonl` writes. One text gives one."""
        if isinstance(texts, str):
            return next(self.stream([texts]))
        with _collector_paused():
            return list(self.stream(texts))

    def stream(self, texts: Iterable[str]) -> Iterator[dict[str, Any]]:
        """The same in constant memory."""
        block: list[str] = []
        size = 0
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise TypeError(f"text {index} is a {type(text).__name__}, not a string")
            block.append(text)
            if (size := size + len(text) + 1) >= CHARACTERS_PER_BLOCK:
                yield from (prediction.as_dict() for prediction in self.of_texts(block))
                block, size = [], 0
        yield from (prediction.as_dict() for prediction in self.of_texts(block))

    def predict_trees(self, trees: Sequence[Tree]) -> list[dict[str, Any]]:
        """For trees such as `sentitree.trees.read_trees` gives. The parser is not used."""
        with _collector_paused():
            return [prediction.as_dict() for prediction in self.of_trees(trees)]

    @overload
    def encode(self, texts: str) -> NDArray[np.float32]: ...  # type: ignore[overload-overlap]
    @overload
    def encode(self, texts: Iterable[str]) -> list[NDArray[np.float32]]: ...
    def encode(self, texts: str | Iterable[str]) -> NDArray[np.float32] | list[NDArray[np.float32]]:
        """For each text, `[phrases, dim]`: a vector for each phrase that `predict` lists, sentence
        after sentence. One text gives one."""
        if isinstance(texts, str):
            return self.encode([texts])[0]
        offsets, trees = self._parsed(texts)
        placed = list(zip(chain.from_iterable(trees), chain.from_iterable(offsets), strict=True))
        vectors = node_vectors(self.network, [tree for tree, _ in placed])
        each = np.split(vectors, np.cumsum([len(tree.nodes) for tree, _ in placed], dtype=int))
        for index, (_, nodes) in _as_typed(placed).items():
            each[index] = each[index][nodes]
        rest = iter(each)
        return [np.concatenate([vectors[:0], *islice(rest, len(text))]) for text in trees]

    def of_texts(self, texts: Sequence[str]) -> list[Prediction]:
        return self._assemble(texts, *self._parsed(texts))

    def _parsed(self, texts: Iterable[str]) -> tuple[list[list[Offsets]], list[list[Tree]]]:
        """For each sentence of each text, where its words stand, and its tree."""
        split = [self._tokeniser.sentences(text) for text in texts]
        trees = by_text([[words for words, _ in text] for text in split], self._build_trees)
        return [[offsets for _, offsets in text] for text in split], trees

    def of_trees(self, trees: Sequence[Tree]) -> list[Prediction]:
        texts, offsets = [], []
        for tree in trees:
            words = [as_written(word) for word in tree.words]
            starts = accumulate((len(word) + 1 for word in words), initial=0)
            texts.append(" ".join(words))
            offsets.append([[(a, a + len(word)) for a, word in zip(starts, words, strict=False)]])
        return self._assemble(texts, offsets, [[tree] for tree in trees])

    def _build_trees(self, sentences: Sequence[Words]) -> list[Tree]:
        if self.parser is not None:
            return self.parser.parse(sentences)
        shape = "left" if self.network.builds_trees else self.network.shape
        if shape == "parsed":
            raise SentitreeError(f"{self.network.parser}: has no parser.json; pass a --parser")
        return shaped_trees(sentences, shape)

    def _assemble(
        self, texts: Sequence[str], offsets: Sequence[Sequence[Offsets]], trees: list[list[Tree]]
    ) -> list[Prediction]:
        scored = score_texts(self.network, list(filter(None, trees)))
        sentences = [sentence for text in scored for sentence in text.sentences]
        placed = list(zip(sentences, chain.from_iterable(offsets), strict=True))
        for index, (tree, nodes) in _as_typed([(s.tree, spans) for s, spans in placed]).items():
            (_, probabilities), spans = placed[index]
            placed[index] = ScoredTree(tree, probabilities[nodes]), spans[:-1]
        rest, wholes, predictions = iter(placed), iter(scored), []
        for text, own, share in zip(texts, trees, self._unknown_shares(trees), strict=True):
            facts = (next(wholes).probabilities, share, is_english(text)) if own else (None,) * 3
            predictions.append(Prediction(text, self.labels, [*islice(rest, len(own))], *facts))
        return predictions

    def _unknown_shares(self, texts: list[list[Tree]]) -> list[float]:
        if self.network.leaves.knows_every_word:
            return [0.0] * len(texts)
        words = self.network.vocabulary.encode(tree.words for text in texts for tree in text)
        ends = np.cumsum([0, *(sum(len(tree.words) for tree in text) for text in texts)])
        unknown = np.append(0, np.cumsum(words == UNKNOWN))[ends]
        return (np.diff(unknown) / np.diff(ends).clip(min=1)).round(4).tolist()


def _as_typed(sentences: Sequence[tuple[Tree, Offsets]]) -> dict[int, tuple[Tree, list[int]]]:
    """By their index, the trees that end in a period of the tokeniser's: each without it, and with
    the nodes that remain."""
    added = {i: tree for i, (tree, spans) in enumerate(sentences) if spans[-1][0] == spans[-1][1]}
    trees, origins = pruned([*added.values()], [{len(tree.words) - 1} for tree in added.values()])
    return dict(zip(added, zip(trees, origins, strict=True), strict=True))
