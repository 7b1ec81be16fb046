"""What a model makes of one text, and its form as JSON."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentitree.analysis.scored import ScoredTree
from sentitree.labels import THREE_CLASSES, polarities
from sentitree.text.markup import readable

type Offsets = Sequence[tuple[int, int]]

DECIMALS = 6


@cache
def polarity_matrix(labels: tuple[str, ...]) -> NDArray[np.float64] | None:
    """`[classes, 3]`, which sums by polarity. None where the labels are not about sentiment."""
    signs = polarities(labels)
    return None if signs is None else np.eye(3)[np.add(signs, 1)]


def verdicts(labels: Sequence[str]) -> Sequence[str]:
    return THREE_CLASSES if polarities(labels) else labels


def polarity_scores(
    probabilities: NDArray[np.float32], labels: tuple[str, ...]
) -> tuple[list[str], list[float]] | None:
    """For `[rows, classes]`, each row's likeliest polarity, and its positive probability minus
    its negative one. None where the labels are not about sentiment."""
    if (matrix := polarity_matrix(labels)) is None:
        return None
    summed = probabilities @ matrix
    scores = (summed[:, 2] - summed[:, 0]).round(DECIMALS)
    return [THREE_CLASSES[best] for best in summed.argmax(1).tolist()], scores.tolist()


def columns(
    labels: Sequence[str], taken: Collection[object] = (), aspects: bool = False
) -> list[str]:
    """The names for `Prediction.as_row`. Those that would clash with `taken` start with `new_`."""
    classes = ["predicted", *(f"p_{label.replace(' ', '_')}" for label in labels), "unknown_share"]
    names = []
    further = ["polarity", "score"] * bool(polarities(labels)) + ["english"] + ["aspects"] * aspects
    for group in (classes, *([name] for name in further)):
        while any(name in taken for name in group):
            group = [f"new_{name}" for name in group]
        names += group
    return names


@dataclass(frozen=True)
class Prediction:
    """One text's sentences, each with the character offsets of its words."""

    text: str
    labels: tuple[str, ...]
    sentences: list[tuple[ScoredTree, Offsets]]
    probabilities: NDArray[np.float32] | None  # None for a blank text, as are the next two
    unknown_share: float | None
    is_english: bool | None
    aspects: list[dict[str, Any]] | None = None  # unless they were asked for
    opinions: list[dict[str, Any]] | None = None  # likewise

    @property
    def label(self) -> str | None:
        return None if self.probabilities is None else self.labels[self.probabilities.argmax()]

    def verdict(self) -> tuple[str, float]:
        """What a person is told of a text that is not blank: its polarity with the summed
        probability or, where the labels are not about sentiment, its label."""
        assert self.probabilities is not None
        matrix = polarity_matrix(self.labels)
        shares = self.probabilities if matrix is None else self.probabilities @ matrix
        return verdicts(self.labels)[int(shares.argmax())], float(shares.max())

    def polarity_fields(self) -> dict[str, Any]:
        """`polarity` and `score`, where the labels are about sentiment."""
        if self.probabilities is None:
            return {"polarity": None, "score": None} if polarities(self.labels) else {}
        found = polarity_scores(self.probabilities[None], self.labels)
        return {"polarity": found[0][0], "score": found[1][0]} if found else {}

    def sentence_at(self, character: int) -> tuple[ScoredTree, Offsets]:
        """The first that ends after it, or else the last."""
        at = bisect_right(self.sentences, character, key=lambda sentence: sentence[1][-1][1])
        return self.sentences[min(at, len(self.sentences) - 1)]

    def score_at(self, character: int) -> float:
        """That sentence's positive probability minus its negative one."""
        root = self.sentence_at(character)[0].probabilities[-1]
        negative, _, positive = (root @ polarity_matrix(self.labels)).tolist()
        return float(positive - negative)

    def shown(self) -> list[tuple[ScoredTree, list[str]]]:
        """Each sentence with its words as the text spells them."""
        return [
            (s, [readable(self.text[a:b]) for a, b in offsets]) for s, offsets in self.sentences
        ]

    def as_row(self) -> list[Any]:
        probabilities = self.probabilities
        shares = [None] * len(self.labels) if probabilities is None else probabilities.tolist()
        return [
            self.label,
            *shares,
            self.unknown_share,
            *self.polarity_fields().values(),
            self.is_english,
        ]

    def as_dict(self) -> dict[str, Any]:
        overall = self.probabilities
        return {
            "text": self.text,
            "label": self.label,
            "probabilities": None if overall is None else self._named(overall[None])[0],
            **self.polarity_fields(),
            "unknown_share": self.unknown_share,
            "english": self.is_english,
            "sentences": [self._sentence(*sentence) for sentence in self.sentences],
            **(
                {} if self.aspects is None else {"aspects": self.aspects, "opinions": self.opinions}
            ),
        }

    def _named(self, probabilities: NDArray[np.float32]) -> list[dict[str, float]]:
        rows, labels = probabilities.astype(float).round(DECIMALS).tolist(), self.labels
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
        if (found := polarity_scores(scored.probabilities, labels)) is not None:
            for phrase, polarity, score in zip(phrases, *found, strict=True):
                phrase["polarity"], phrase["score"] = polarity, score
        whole = {key: value for key, value in phrases[-1].items() if key != "children"}
        return whole | {"phrases": phrases}
