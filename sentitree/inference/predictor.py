"""Raw text or trees in, a label for every phrase out."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from sentitree.analysis.scored import ScoredTree, score_trees
from sentitree.errors import SentitreeError
from sentitree.inference.saved import BUNDLED, load_network, load_parser
from sentitree.models import SpanParser, TreeNetwork
from sentitree.text.tokeniser import Tokeniser
from sentitree.text.vocabulary import UNKNOWN, as_written
from sentitree.trees import Tree, collate, shaped_trees

Offsets = Sequence[tuple[int, int]]

_CHARACTERS_PER_BLOCK = 250_000
_WORDS_PER_BATCH = 4000
_DECIMALS = 6


@dataclass(frozen=True)
class Prediction:
    """One text's sentences, each with the character offsets of its words."""

    text: str
    labels: tuple[str, ...]
    sentences: list[tuple[ScoredTree, Offsets]]
    unknown_share: float | None

    @cached_property
    def probabilities(self) -> NDArray[np.float32] | None:
        """The sentences' mean, weighted by their words. None for a blank text."""
        roots = [scored.probabilities[-1] for scored, _ in self.sentences]
        if len(roots) <= 1:
            return roots[0] if roots else None
        weights = [len(offsets) for _, offsets in self.sentences]
        mean: NDArray[np.float32] = np.average(roots, 0, weights)
        return mean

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
        self._thread_pools = ThreadpoolController()

    @classmethod
    def load(
        cls, model: str | Path | None = None, parser: str | Path | None = None, device: str = "cpu"
    ) -> "Predictor":
        folder = Path(model or BUNDLED)
        network = load_network(folder)
        if not isinstance(network, TreeNetwork):
            raise SentitreeError(f"{model} is a parser; pass it as --parser, beside a model")
        if parser is None and (folder / "parser.json").exists():
            parser = folder
        found = None if network.builds_trees else load_parser(parser)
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
            if (size := size + len(text) + 1) >= _CHARACTERS_PER_BLOCK:
                yield from (prediction.as_dict() for prediction in self.of_texts(block))
                block, size = [], 0
        yield from (prediction.as_dict() for prediction in self.of_texts(block))

    def predict_trees(self, trees: Sequence[Tree]) -> list[dict[str, Any]]:
        """For trees such as `sentitree.trees.read_trees` gives. The parser is not used."""
        with _collector_paused():
            return [prediction.as_dict() for prediction in self.of_trees(trees)]

    def of_texts(self, texts: Sequence[str]) -> list[Prediction]:
        split = [self._tokeniser.sentences(text) for text in texts]
        sentences = [words for of_text in split for words, _ in of_text]
        if not sentences:
            trees = []
        else:
            trees = self.parser.parse(sentences) if self.parser else shaped_trees(sentences, "left")
        return self._assemble(
            texts, [[offsets for _, offsets in of_text] for of_text in split], trees
        )

    def of_trees(self, trees: Sequence[Tree]) -> list[Prediction]:
        texts, offsets = [], []
        for tree in trees:
            words = [as_written(word) for word in tree.words]
            starts = accumulate((len(word) + 1 for word in words), initial=0)
            texts.append(" ".join(words))
            offsets.append([[(a, a + len(word)) for a, word in zip(starts, words, strict=False)]])
        return self._assemble(texts, offsets, trees)

    def _assemble(
        self, texts: Sequence[str], offsets: Sequence[Sequence[Offsets]], trees: Sequence[Tree]
    ) -> list[Prediction]:
        words = self.network.vocabulary.encode(tree.words for tree in trees)
        firsts = np.cumsum([0, *(len(tree.words) for tree in trees)])
        cuts = [*np.flatnonzero(np.diff(firsts[:-1] // _WORDS_PER_BATCH, prepend=-1)), len(trees)]
        batches = (collate(trees[a:b], words[firsts[a] : firsts[b]]) for a, b in pairwise(cuts))
        # The threads of NumPy's BLAS would spin while torch's work, and slow both.
        with self._thread_pools.limit(limits=1, user_api="blas"):
            scored = iter(score_trees(self.network, batches))
        unknown = np.concatenate([[0], np.cumsum(words == UNKNOWN)]).tolist()
        predictions, first = [], 0
        for text, of_text in zip(texts, offsets, strict=True):
            count = sum(map(len, of_text))
            share = round((unknown[first + count] - unknown[first]) / count, 4) if count else None
            sentences = [(next(scored), where) for where in of_text]
            predictions.append(Prediction(text, self.labels, sentences, share))
            first += count
        return predictions
