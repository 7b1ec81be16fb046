"""The things that texts discuss, and what is felt about each."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from sentitree.analysis.aspects import Span, feeling, found
from sentitree.analysis.scored import ScoredTree
from sentitree.inference.prediction import Offsets, polarity_scores
from sentitree.labels import THREE_CLASSES


class Tagged(NamedTuple):
    """A sentence as an aspect network sees it, and where its words stand in its text."""

    scored: ScoredTree
    offsets: Offsets

    def aspect(self, span: Span) -> dict[str, Any]:
        scores = polarity_scores(feeling(self.scored, span)[None], THREE_CLASSES)
        assert scores is not None
        (polarity,), (score,) = scores
        start, end = self.offsets[span[0]][0], self.offsets[span[1] - 1][1]
        return {"start": start, "end": end, "polarity": polarity, "score": score}


def aspects_in(text: Sequence[Tagged]) -> list[dict[str, Any]]:
    """Each with `start`, `end`, `polarity` and `score`."""
    aspects = (sentence.aspect(span) for sentence in text for span in found(sentence.scored))
    return [aspect for aspect in aspects if aspect["start"] < aspect["end"]]


def aspect_at(text: Sequence[Tagged], start: int, end: int) -> dict[str, Any]:
    """The same for the words that overlap these characters, within their first sentence."""
    for sentence in text:
        first = bisect_right(sentence.offsets, start, key=lambda word: word[1])
        last = bisect_left(sentence.offsets, end, key=lambda word: word[0])
        if first < last:
            return sentence.aspect((first, last))
    raise ValueError(f"there is no word from {start} to {end}")
