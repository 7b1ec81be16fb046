"""Raw text or trees in, a label for every phrase out."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
import torch
from numpy.typing import NDArray

from sentitree.analysis.aspects import tagged
from sentitree.analysis.scored import ScoredTree, node_vectors, score_texts
from sentitree.errors import SentitreeError
from sentitree.inference.aspects import Tagged, aspect_at, aspects_in, opinions_in
from sentitree.inference.prediction import Offsets, Prediction
from sentitree.inference.saved import BUNDLED, load_aspects, load_network, load_parser
from sentitree.models import AspectNetwork, Network, SpanParser, TreeNetwork
from sentitree.text.language import is_english
from sentitree.text.tokeniser import Tokeniser
from sentitree.text.vocabulary import UNKNOWN, as_written
from sentitree.trees import Shape, Tree, shaped_trees
from sentitree.trees.pruning import pruned
from sentitree.trees.texts import Words, by_text

type Result = dict[str, Any]
# For each sentence of each text, where its words stand, and its tree.
type Parsed = tuple[Sequence[Sequence[Offsets]], list[list[Tree]]]

CHARACTERS_PER_BLOCK = 250_000
_FIRST_PROCESS = os.getpid()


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
    """A network, and a parser to give it trees. `sentitree.load` makes one.

    It can be pickled, and used from several threads at once.

    Attributes:
        aspect_path: Where the aspect model lies, which is read when first needed; None for the
            bundled one.
    """

    def __init__(
        self, network: TreeNetwork, parser: SpanParser | None, aspect_path: Path | None = None
    ) -> None:
        self.network, self.parser, self.aspect_path = network, parser, aspect_path

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        parser: str | Path | None = None,
        device: str = "cpu",
        aspects: str | Path | None = None,
    ) -> Predictor:
        network = load_network(path := Path(model or BUNDLED))
        if not isinstance(network, TreeNetwork):
            kind = "a parser" if isinstance(network, SpanParser) else "an aspect model"
            flag = "--parser" if isinstance(network, SpanParser) else "--aspect-model"
            raise SentitreeError(f"{model} is {kind}; pass it as {flag}, beside a model")
        found = None
        if not network.builds_trees and network.shape == "parsed":
            # Without any of a parser's files, an export can still score trees.
            if parser or not path.is_dir() or any(path.glob("parser.*")):
                found = load_parser(parser or network.parser)
        elif parser is not None:
            raise SentitreeError(f"{model} makes its own trees, so it takes no parser")
        own = model and path.is_dir() and any(path.glob("aspects.*"))
        aspect_path = Path(aspects or path).resolve() if aspects or own else None
        try:
            return cls(network.to(device), found and found.to(device), aspect_path)
        except (RuntimeError, AssertionError) as error:  # torch uses both for a missing device
            raise SentitreeError(f"cannot use the device {device!r}: {error}") from error

    @property
    def labels(self) -> tuple[str, ...]:
        return self.network.labels

    @cached_property
    def aspect_network(self) -> AspectNetwork:
        return load_aspects(self.aspect_path).to(self.network.device)

    @cached_property
    def opinion_network(self) -> AspectNetwork:
        """The bundled one stands in for an aspect model that has learned no opinions."""
        own = self.aspect_network
        return own if own.marks_opinions else load_aspects().to(self.network.device)

    @overload
    def predict(self, texts: str, aspects: bool = False) -> Result: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, texts: Iterable[str], aspects: bool = False) -> list[Result]: ...
    def predict(self, texts: str | Iterable[str], aspects: bool = False) -> Result | list[Result]:
        """For each text, what `sentitree predict --format jsonl` writes. One text gives one."""
        if isinstance(texts, str):
            return next(self.stream([texts], aspects))
        with _collector_paused():
            return list(self.stream(texts, aspects))

    def stream(self, texts: Iterable[str], aspects: bool = False) -> Iterator[Result]:
        """The same in constant memory."""
        return map(Prediction.as_dict, self.predictions(texts, aspects))

    def predict_frame(self, data: Any, column: Any = None, aspects: bool = False) -> Any:
        """A DataFrame with the index of `data`, and the columns that `--format csv` adds.

        Args:
            data: A pandas DataFrame or Series. A missing value gives a row of missing values.
            column: The DataFrame's texts. Found without help where that is unambiguous.
        """
        from sentitree.inference.frames import as_frame, texts_of  # only this needs pandas

        predictions = self.predictions(texts_of(data, column), aspects)
        return as_frame(predictions, self.labels, data.index, aspects)

    def predict_spans(self, spans: Iterable[tuple[str, int, int]]) -> list[Result]:
        """What is felt about things that you have found: each a text, with a start and an end."""
        spans = list(spans)
        texts = list(dict.fromkeys(text for text, _, _ in spans))
        seen = dict(zip(texts, (tags for _, tags in self.tagged(texts)), strict=True))
        return [aspect_at(seen[text], start, end) for text, start, end in spans]

    def predict_trees(self, trees: Sequence[Tree]) -> list[Result]:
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
        offsets, trees = self._parsed([*chain(*_blocks(texts))], self.network)
        placed = list(zip(chain.from_iterable(trees), chain.from_iterable(offsets), strict=True))
        vectors = node_vectors(self.network, [tree for tree, _ in placed])
        each = np.split(vectors, np.cumsum([len(tree.nodes) for tree, _ in placed], dtype=int))
        for index, (_, nodes) in _as_typed(placed).items():
            each[index] = each[index][nodes]
        rest = iter(each)
        return [np.concatenate([vectors[:0], *islice(rest, len(text))]) for text in trees]

    def predictions(self, texts: Iterable[str], aspects: bool = False) -> Iterator[Prediction]:
        return chain.from_iterable(self.of_texts(block, aspects) for block in _blocks(texts))

    def of_texts(self, texts: Sequence[str], aspects: bool = False) -> list[Prediction]:
        if aspects:
            return [prediction for prediction, _ in self.tagged(texts)]
        return self._assemble(texts, *self._parsed(texts, self.network))

    def tagged(self, texts: Sequence[str]) -> list[tuple[Prediction, list[Tagged]]]:
        """Each prediction with its aspects and opinions, and the text's sentences as the aspect
        model sees them."""
        readings: dict[object, Parsed] = {}

        def parsed(network: Network) -> Parsed:
            if (way := _way_of_reading(network)) not in readings:
                readings[way] = self._parsed(texts, network)
            return readings[way]

        return self._with_aspects(self._assemble(texts, *parsed(self.network)), parsed)

    def of_trees(self, trees: Sequence[Tree], aspects: bool = False) -> list[Prediction]:
        texts, offsets = [], []
        for tree in trees:
            words = [as_written(word) for word in tree.words]
            starts = accumulate((len(word) + 1 for word in words), initial=0)
            texts.append(" ".join(words))
            offsets.append([[(a, a + len(word)) for a, word in zip(starts, words, strict=False)]])
        predictions = self._assemble(texts, offsets, alone := [[tree] for tree in trees])
        if not aspects:
            return predictions
        return [whole for whole, _ in self._with_aspects(predictions, lambda _: (offsets, alone))]

    def _parsed(self, texts: Iterable[str], network: Network) -> Parsed:
        if os.getpid() != _FIRST_PROCESS:
            torch.set_num_threads(1)  # a fork has none of OpenMP's threads, and would wait for them
        tokenisation, reads_markup, shape = _way_of_reading(network)
        split = [*map(Tokeniser(tokenisation, reads_markup).sentences, texts)]
        build: Callable[[Sequence[Words]], list[Tree]]
        if shape != "parsed":
            build = partial(shaped_trees, shape=shape)
        elif self.parser is None and network is self.network:
            raise SentitreeError(f"{network.parser}: has no parser.json; pass a --parser")
        else:
            build = (self.parser or self._bundled_parser).parse
        trees = by_text([[words for words, _ in text] for text in split], build)
        return [[offsets for _, offsets in text] for text in split], trees

    @cached_property
    def _bundled_parser(self) -> SpanParser:
        return load_parser()

    def _with_aspects(
        self, predictions: Sequence[Prediction], parsed: Callable[[Network], Parsed]
    ) -> list[tuple[Prediction, list[Tagged]]]:
        @cache
        def tags(network: AspectNetwork) -> list[list[Tagged]]:
            offsets, trees = parsed(network)
            each = iter(tagged(network, list(chain.from_iterable(trees))))
            return [[Tagged(*next(each), spans) for spans in text] for text in offsets]

        answers, of_things = [], tags(self.aspect_network)
        for bare, own, other in zip(
            predictions, of_things, tags(self.opinion_network), strict=True
        ):
            aspects = aspects_in(own)
            answers.append(
                (replace(bare, aspects=aspects, opinions=opinions_in(other, aspects)), own)
            )
        return answers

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


def _way_of_reading(network: Network) -> tuple[str, bool, Shape | Literal["parsed"]]:
    shape = "left" if network.builds_trees else network.shape
    return network.tokenisation, network.reads_markup, shape


def _blocks(texts: Iterable[str]) -> Iterator[list[str]]:
    if hasattr(texts, "columns"):
        raise TypeError("this would score the table's column names; use predict_frame")
    block: list[str] = []
    size = 0
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            advice = "; predict_frame takes missing values" * hasattr(texts, "isna")
            raise TypeError(f"text {index} is a {type(text).__name__}, not a string{advice}")
        block.append(text)
        if (size := size + len(text) + 1) >= CHARACTERS_PER_BLOCK:
            yield block
            block, size = [], 0
    yield block


def _as_typed(sentences: Sequence[tuple[Tree, Offsets]]) -> dict[int, tuple[Tree, list[int]]]:
    """By their index, the trees that end in a period of the tokeniser's: each without it, and with
    the nodes that remain."""
    added = {i: tree for i, (tree, spans) in enumerate(sentences) if spans[-1][0] == spans[-1][1]}
    trees, origins = pruned([*added.values()], [{len(tree.words) - 1} for tree in added.values()])
    return dict(zip(added, zip(trees, origins, strict=True), strict=True))
