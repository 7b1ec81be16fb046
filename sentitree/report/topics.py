"""The things that texts discuss, each with the passages behind it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import regex

from sentitree.errors import SentitreeError
from sentitree.inference.aspects import Tagged, aspect_at, words_at
from sentitree.inference.prediction import DECIMALS, Prediction, polarity_matrix
from sentitree.inference.predictor import Predictor
from sentitree.labels import THREE_CLASSES
from sentitree.readers.decoding import read_text
from sentitree.readers.spans import Span
from sentitree.report.mentions import NOWHERE, Mention, Subject
from sentitree.report.terms import lexicon, stem
from sentitree.text.markup import blanked, readable

type Stems = tuple[str, ...]

_WORD = regex.compile(r"[\p{L}\p{N}]+")
_ARTICLES = regex.compile(r"^(?:(?:the|an?|my|our|their|its|this|these) )+")
_CLEAR, _LONGEST_MARK = 0.5, 8


@dataclass
class _Topic:
    """A text counts once for each polarity with which it mentions the topic."""

    name: str | None = None
    forms: Counter[str] = field(default_factory=Counter)
    mentions: dict[tuple[int, str], Mention] = field(default_factory=dict)

    def subject(self) -> Subject:
        mentions = sorted(self.mentions.values(), key=lambda mention: -abs(mention.score))
        return Subject(self.name or self.forms.most_common(1)[0][0], mentions, bool(self.name))


def read_topics(given: str) -> dict[str, list[str]]:
    """A file with a topic on each line, or a list with commas. `name: word, word` adds words."""
    is_file = len(given) < 250 and Path(given).expanduser().is_file()
    if not is_file and regex.search(r"\.(txt|csv|tsv|ya?ml)$", given):
        raise SentitreeError(f"{given}: no such file of topics")
    lines = read_text(Path(given).expanduser()).splitlines() if is_file else [given]
    topics: dict[str, list[str]] = {}
    for line in lines:
        name = None
        for item in regex.split("[,;\t]", line):
            *heading, word = (part.strip(" \"'[]-") for part in item.split(":", 1))
            name = heading[0] if heading else name
            if name is not None:
                topics.setdefault(name, [name]).extend([word] if _WORD.search(word) else [])
            elif _WORD.search(word):
                topics.setdefault(word, [word])
    if not topics or not all(map(_WORD.search, topics)):
        raise SentitreeError(
            f"{given}: write each topic as `price` or `delivery: shipping, courier`"
        )
    return topics


class Topics:
    """Collects mentions. Forms of a word count as one thing.

    Args:
        own: The user's topics, each with its words. They count wherever they occur.
        complaints: Those of the words that say in themselves that something is wrong.
    """

    def __init__(self, own: Mapping[str, Sequence[str]], complaints: Collection[str] = ()) -> None:
        self._own = {name: _Topic(name) for name in own}
        self._terms = {_stems(t): self._own[name] for name, terms in own.items() for t in terms}
        self._complaints = {*map(_stems, complaints)}
        self._longest_first = sorted({*map(len, self._terms)}, reverse=True)
        self._found: dict[Stems, _Topic] = {}

    def add(self, index: int, prediction: Prediction, tags: Sequence[Tagged]) -> None:
        text, own = prediction.text, [*self._own_terms_in(prediction.text)]
        felt = [
            (
                self._terms[term],
                _complaint(prediction, span)
                if term in self._complaints
                else aspect_at(tags, *span),
            )
            for term, span in own
        ]
        taken = [span for _, span in own]
        for aspect in prediction.aspects or ():
            first, last = words_at(taken, aspect["start"], aspect["end"])
            form = " ".join(readable(text[aspect["start"] : aspect["end"]]).lower().split())
            if first >= last and (stems := _stems(form := _ARTICLES.sub("", form))):
                topic = self._found.get(stems) or self._found.setdefault(stems, _Topic())
                topic.forms[form] += 1
                felt.append((topic, aspect))
        for topic, aspect in felt:
            if (key := (index, aspect["polarity"])) not in topic.mentions:
                topic.mentions[key] = _mention(index, prediction, aspect)

    def most_mentioned_first(self) -> list[Subject]:
        topics = (topic.subject() for topic in [*self._own.values(), *self._found.values()])
        return sorted(topics, key=lambda topic: (-len(topic.mentions), topic.term))

    def _own_terms_in(self, text: str) -> Iterator[tuple[Stems, Span]]:
        words = [*_WORD.finditer(blanked(text))] if self._terms else []
        stems, at = [stem(word[0]) for word in words], 0
        while at < len(words):
            terms = (tuple(stems[at : at + length]) for length in self._longest_first)
            if term := next(filter(self._terms.__contains__, terms), ()):
                yield term, (words[at].start(), words[at + len(term) - 1].end())
            at += len(term) or 1


def _stems(term: str) -> Stems:
    return tuple(map(stem, _WORD.findall(term)))


def complaints_among(terms: Sequence[str], predictor: Predictor) -> set[str]:
    """`crash` is one, and `price` is not, though people speak of it mostly to complain."""
    signs, found = lexicon().signs, set()
    for term, prediction in zip(terms, predictor.of_texts(terms, aspects=True), strict=True):
        things = [(thing["start"], thing["end"]) for thing in prediction.aspects or ()]
        is_judged = any(
            opinion["score"] < -_CLEAR and (opinion["start"], opinion["end"]) not in things
            for opinion in prediction.opinions or ()
        )
        is_listed = any(signs.get(key) == -1 for key, *_ in lexicon().terms(term.lower().split()))
        if is_listed or (is_judged and prediction.polarity_fields()["score"] < -_CLEAR):
            found.add(term)
    return found


def _complaint(prediction: Prediction, span: Span) -> dict[str, Any]:
    """As an aspect. It is negative unless its sentence is praise, as `It never crashes` is."""
    score = round(prediction.score_at(span[0]), DECIMALS)
    polarity, score = ("positive", score) if score > _CLEAR else ("negative", min(score, 0))
    return {"start": span[0], "end": span[1], "polarity": polarity, "score": score}


def _mention(index: int, prediction: Prediction, aspect: Mapping[str, Any]) -> Mention:
    """The deciding phrase is the smallest one around the thing that is clearly on its side."""
    start, end = thing = aspect["start"], aspect["end"]
    (tree, probabilities), offsets = prediction.sentence_at(start)
    word = min(words_at(offsets, start, end)[0], len(offsets) - 1)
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
    mark = (offsets[firsts[node]][0], offsets[lasts[node] - 1][1]) if support[node] > 0 else NOWHERE
    passage = offsets[0][0], max(offsets[-1][1], end)
    return Mention(index, aspect["polarity"], aspect["score"], thing, mark, passage)
