"""The things that texts discuss, and what is felt about each."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentitree.analysis.aspects import Opinion, Span, feeling, found
from sentitree.analysis.scored import ScoredTree
from sentitree.inference.prediction import DECIMALS, Offsets
from sentitree.labels import THREE_CLASSES


class Tagged(NamedTuple):
    """A sentence as an aspect network sees it, and where its words stand in its text."""

    scored: ScoredTree
    opinions: list[Opinion]
    offsets: Offsets

    def aspect(self, span: Span) -> dict[str, Any]:
        return self.placed(span, feeling(self.scored, span))

    def placed(self, span: Span, felt: NDArray[np.float32]) -> dict[str, Any]:
        negative, _, positive = chances = felt.tolist()
        return {
            "start": self.offsets[span[0]][0],
            "end": self.offsets[span[1] - 1][1],
            "polarity": THREE_CLASSES[chances.index(max(chances))],
            "score": round(positive - negative, DECIMALS),
        }


def words_at(offsets: Offsets, start: int, end: int) -> Span:
    """Those that overlap these characters."""
    return bisect_right(offsets, start, key=itemgetter(1)), bisect_left(offsets, (end, 0))


def aspects_in(text: Sequence[Tagged]) -> list[dict[str, Any]]:
    """Each with `start`, `end`, `polarity` and `score`."""
    aspects = (sentence.aspect(span) for sentence in text for span in found(sentence.scored))
    return [aspect for aspect in aspects if aspect["start"] < aspect["end"]]


def opinions_in(text: Sequence[Tagged], aspects: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each with the same four, and `aspect`: the index of the one that it is about, or None."""
    opinions, bounds = [], [(aspect["start"], aspect["end"]) for aspect in aspects]
    for sentence in (sentence for sentence in text if sentence.opinions):
        first, last = words_at(bounds, sentence.offsets[0][0], sentence.offsets[-1][1])
        things = [words_at(sentence.offsets, *bound) for bound in bounds[first:last]]
        for opinion in sentence.opinions:
            at, placed = opinion.tied_to(things), sentence.placed(opinion.span, opinion.feeling)
            if placed["start"] < placed["end"]:
                opinions.append(placed | {"aspect": None if at is None else first + at})
    return opinions


def aspect_at(text: Sequence[Tagged], start: int, end: int) -> dict[str, Any]:
    """An aspect of the words that overlap these characters, within their first sentence."""
    at = bisect_right(text, start, key=lambda sentence: sentence.offsets[-1][1])
    if at < len(text) and (span := words_at(text[at].offsets, start, end))[0] < span[1]:
        return text[at].aspect(span)
    raise ValueError(f"there is no word from {start} to {end}")
