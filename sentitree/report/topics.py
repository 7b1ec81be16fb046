"""The things that texts discuss, each with the passages behind it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex
import snowballstemmer

from sentitree.errors import SentitreeError
from sentitree.inference.aspects import Tagged, aspect_at, aspects_in
from sentitree.inference.prediction import Prediction, polarity_matrix
from sentitree.labels import THREE_CLASSES
from sentitree.readers.decoding import read_text
from sentitree.text.markup import blanked, readable

type Stems = tuple[str, ...]

_WORD = regex.compile(r"[\p{L}\p{N}]+")
_ARTICLES = regex.compile(r"^(?:(?:the|an?|my|our|their|its|this|these) )+")
_CLEAR, _LONGEST_MARK = 0.5, 8


class Mention(NamedTuple):
    """Each pair is a range of characters in the text whose index is `text`.

    Attributes:
        mark: The phrase that decides; empty if none does.
    """

    text: int
    polarity: str
    score: float
    thing: tuple[int, int]
    mark: tuple[int, int]
    passage: tuple[int, int]


@dataclass
class Topic:
    """A text counts once for each polarity with which it mentions the topic."""

    name: str | None = None
    forms: Counter[str] = field(default_factory=Counter)
    mentions: dict[tuple[int, str], Mention] = field(default_factory=dict)

    @property
    def term(self) -> str:
        return self.name or self.forms.most_common(1)[0][0]

    def strongest_first(self) -> list[Mention]:
        return sorted(self.mentions.values(), key=lambda mention: -abs(mention.score))


def read_topics(given: str) -> dict[str, list[str]]:
    """A file with a topic on each line, or a list with commas. `name: word, word` adds words."""
    is_file = len(given) < 250 and Path(given).expanduser().is_file()
    if not is_file and regex.search(r"\.(txt|csv|tsv|ya?ml)$", given):
        raise SentitreeError(f"{given}: no such file of topics")
    lines = read_text(Path(given).expanduser()).splitlines() if is_file else [given]
    topics: dict[str, list[str]] = {}
    for line in lines:
        name, colon, rest = line.partition(":")
        words = [w.strip(" \"'[]-") for w in regex.split("[,;\t]", rest if colon else name)]
        words = [*filter(_WORD.search, words)]
        for topic, terms in {name.strip(): words}.items() if colon else ((w, []) for w in words):
            topics.setdefault(topic, [topic]).extend(terms)
    if not topics or not all(map(_WORD.search, topics)):
        raise SentitreeError(
            f"{given}: write each topic as `price` or `delivery: shipping, courier`"
        )
    return topics


class Topics:
    """Collects mentions. Forms of a word count as one thing.

    Args:
        own: The user's topics, each with its words. They count wherever they occur.
    """

    def __init__(self, own: Mapping[str, Sequence[str]]) -> None:
        self._stem = cache(snowballstemmer.stemmer("english").stemWord)
        self._own = {name: Topic(name) for name in own}
        self._terms = {
            self._stems(t): self._own[name] for name, terms in own.items() for t in terms
        }
        self._longest_first = sorted({*map(len, self._terms)}, reverse=True)
        self._found: dict[Stems, Topic] = {}

    def add(self, index: int, prediction: Prediction, tags: Sequence[Tagged]) -> None:
        text = prediction.text
        own = [(topic, aspect_at(tags, a, b)) for topic, a, b in self._own_terms_in(text)]
        found = []
        for aspect in aspects_in(tags):
            if not any(a["start"] < aspect["end"] and aspect["start"] < a["end"] for _, a in own):
                form = " ".join(readable(text[aspect["start"] : aspect["end"]]).lower().split())
                if stems := self._stems(form := _ARTICLES.sub("", form)):
                    topic = self._found.setdefault(stems, Topic())
                    topic.forms[form] += 1
                    found.append((topic, aspect))
        for topic, aspect in own + found:
            topic.mentions.setdefault(
                (index, aspect["polarity"]), _mention(index, prediction, aspect)
            )

    def most_mentioned_first(self) -> list[Topic]:
        topics = [*self._own.values(), *self._found.values()]
        return sorted(topics, key=lambda topic: (-len(topic.mentions), topic.term))

    def _stems(self, term: str) -> Stems:
        return tuple(map(self._stem, _WORD.findall(term.lower())))

    def _own_terms_in(self, text: str) -> Iterator[tuple[Topic, int, int]]:
        words = [*_WORD.finditer(blanked(text))] if self._terms else []
        stems, at = [self._stem(word[0].lower()) for word in words], 0
        while at < len(words):
            terms = (tuple(stems[at : at + length]) for length in self._longest_first)
            if term := next(filter(self._terms.__contains__, terms), ()):
                yield self._terms[term], words[at].start(), words[at + len(term) - 1].end()
            at += len(term) or 1


def _mention(index: int, prediction: Prediction, aspect: Mapping[str, Any]) -> Mention:
    """The deciding phrase is the smallest one around the thing that is clearly on its side."""
    start, end = thing = aspect["start"], aspect["end"]
    sentences = prediction.sentences
    (tree, probabilities), offsets = next(
        (s for s in sentences if start < s[1][-1][1]), sentences[-1]
    )
    word = min(bisect_right(offsets, start, key=itemgetter(1)), len(offsets) - 1)
    sign = THREE_CLASSES.index(aspect["polarity"]) - 1
    support = probabilities @ (polarity_matrix(prediction.labels) @ np.array([-sign, 0, sign]))
    firsts, lasts = tree.spans.T
    around = np.flatnonzero((firsts <= word) & (word < lasts))
    node = around[np.minimum(support[around], _CLEAR).argmax()]
    while lasts[node] - firsts[node] > _LONGEST_MARK:  # a long one often owes it all to one part
        child = max(tree.children[node], key=support.__getitem__)
        if support[child] < 0.9 * support[node] or lasts[child] - firsts[child] < 2:
            break
        node = child
    mark = (offsets[firsts[node]][0], offsets[lasts[node] - 1][1]) if support[node] > 0 else (0, 0)
    passage = offsets[0][0], max(offsets[-1][1], end)
    return Mention(index, aspect["polarity"], aspect["score"], thing, mark, passage)
