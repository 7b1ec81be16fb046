"""Raw text or trees in, a label for every phrase out."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from sentitree.analysis.scored import ScoredTree, node_vectors, score_texts
from sentitree.errors import SentitreeError
from sentitree.inference.saved import BUNDLED, load_network, load_parser
from sentitree.models import SpanParser, TreeNetwork
from sentitree.text.tokeniser import Tokeniser
from sentitree.text.vocabulary import UNKNOWN, as_written
from sentitree.trees import Tree, shaped_trees
from sentitree.trees.texts import Words, by_text

Offsets = Sequence[tuple[int, int]]

CHARACTERS_PER_BLOCK = 250_000
_DECIMALS = 6


@dataclass(frozen=True)
class Prediction:
    """One text's sentences, each with the character offsets of its words."""

    text: str
    labels: tuple[str, ...]
    sentences: list[tuple[ScoredTree, Offsets]]
    probabilities: NDArray[np.float32] | None  # None for a blank text
    unknown_share: float | None

    @property
    def label(self) -> str | None:
        return None if self.probabilities is None else self.labels[self.probabilities.argmax()]

    def shown(self) -> list[tuple[ScoredTree, list[str]]]:
        """Each sentence with its words as the text spells them."""
        return [(s, [self.text[a:b] for a, b in offsets]) for s, offsets in self.sentences]

    def as_dict(self) -> dict[str, Any]:
        overall = self.probabilities
        return {
            "text": self.text,
            "label": self.label,
            "probabilities": None if overall is None else self._named(overall[None])[0],
            "unknown_share": self.unknown_share,
            "sentences": [self._sentence(*sentence) for sentence in self.sentences],
        }

    def _named(self, probabilities: NDArray[np.float32]) -> list[dict[str, float]]:
        rows, labels = probabilities.astype(float).round(_DECIMALS).tolist(), self.labels
        return [dict(zip(labels, row)) for row in rows]  # noqa: B905 (a keyword slows the call)

    def _sentence(self, scored: ScoredTree, offsets: Offsets) -> dict[str, Any]:
        labels = self.labels
        phrases = [
            {
                "start": offsets[start][0],
                "end": offsets[end - 1][1],
                "label": labels[guess],
                "probabilities": probabilities,
                "children": [] if left < 0 else [left, right],
            }
            for (left, right, _, start, end, _), guess, probabilities in zip(
                scored.tree.nodes.tolist(),
                scored.guesses.tolist(),
                self._named(scored.probabilities),
                strict=True,
            )
        ]
        whole = {key: phrases[-1][key] for key in ("start", "end", "label", "probabilities")}
        return whole | {"phrases": phrases}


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
        trees = by_text([self._tokeniser.words(text) for text in texts], self._build_trees)
        vectors = node_vectors(self.network, [tree for text in trees for tree in text])
        ends = np.cumsum([sum(len(tree.nodes) for tree in text) for text in trees], dtype=int)
        return np.split(vectors, ends)[:-1]

    def of_texts(self, texts: Sequence[str]) -> list[Prediction]:
        split = [self._tokeniser.sentences(text) for text in texts]
        trees = by_text([[words for words, _ in text] for text in split], self._build_trees)
        return self._assemble(texts, [[offsets for _, offsets in text] for text in split], trees)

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
        scored = iter(score_texts(self.network, list(filter(None, trees))))
        words = self.network.vocabulary.encode(tree.words for text in trees for tree in text)
        unknown = np.concatenate([[0], np.cumsum(words == UNKNOWN)]).tolist()
        predictions, first = [], 0
        for text, of_text in zip(texts, offsets, strict=True):
            count = sum(map(len, of_text))
            share = round((unknown[first + count] - unknown[first]) / count, 4) if count else None
            sentences, overall = next(scored) if count else ([], None)
            placed = list(zip(sentences, of_text, strict=True))
            predictions.append(Prediction(text, self.labels, placed, overall, share))
            first += count
        return predictions
