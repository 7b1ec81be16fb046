"""The points that texts make again and again: what is wrong, and what is liked.

A point is a term, such as `not work`, or a verdict on a thing, such as `poor sound`. The opinion
model shows which terms carry opinions. A term that nearly always has one polarity then counts in
every sentence of that polarity, and any other only within an opinion.
"""

from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np

from sentitree.inference.aspects import Tagged, words_at
from sentitree.inference.prediction import Prediction, polarity_matrix
from sentitree.labels import THREE_CLASSES
from sentitree.report.mentions import NOWHERE, Mention, Span, Subject
from sentitree.report.naming import name_of
from sentitree.report.terms import NOT, Term, lexicon, stem

MOST_POINTS = 40

_SIGNS = dict(zip(THREE_CLASSES, (-1, 0, 1), strict=True))
_VERDICT = ""  # in place of a term
_CLEAR = 0.3  # the score from which a sentence has a polarity
_CONTRARY = 0.6  # and from which it overrules an opinion within it
_ONE_SIDED = 0.7  # of all a term's uses
_OFTEN_STATED = 0.3  # of its uses lie within an opinion
_STRAY = 0.06  # of a word's uses; if fewer are negated, as in `never use Acme`, those say nothing
_SHOWN_OFF = 0.12  # of a noun's uses follow `this`, if it names what is under review
_FEW_TEXTS = 50  # among fewer, a point counts even if it is made once


class _Key(NamedTuple):
    sign: int
    term: str
    thing: str = ""


class _Use(NamedTuple):
    """`strength` is in thousandths of a score."""

    key: _Key
    is_stated: bool
    strength: int
    thing: Span
    mark: Span


class Points:
    """Collects them, text by text."""

    def __init__(self) -> None:
        self._words = lexicon()
        self._all_uses: Counter[str] = Counter()
        self._after_this: Counter[str] = Counter()
        # Nine plain numbers for each use, as there can be millions.
        self._uses: defaultdict[_Key, array[int]] = defaultdict(partial(array, "i"))

    def add(self, index: int, prediction: Prediction, tags: Sequence[Tagged]) -> None:
        matrix = polarity_matrix(prediction.labels)
        assert matrix is not None
        to_score = matrix[:, 2] - matrix[:, 0]
        for sentence in tags:
            passage = sentence.offsets[0][0], sentence.offsets[-1][1]
            score = float(prediction.sentence_at(passage[0])[0].probabilities[-1] @ to_score)
            for key, is_stated, strength, thing, mark in self._in(sentence, score, prediction):
                self._uses[key].extend((index, is_stated, strength, *thing, *mark, *passage))

    def _in(self, sentence: Tagged, score: float, prediction: Prediction) -> Iterator[_Use]:
        offsets, aspects = sentence.offsets, prediction.aspects or []
        words = [word.lower() for word in sentence.scored.tree.words]
        self._after_this.update(stem(b) for a, b in pairwise(words) if a in ("this", "these"))
        opinion_at = _by_word(prediction.opinions or [], offsets)
        aspect_at = _by_word(aspects, offsets)
        terms = [*self._words.terms(words)]
        self._all_uses.update(term.key for term in terms)
        for term, following in zip_longest(terms, terms[1:]):
            opinion = opinion_at.get(term.end - 1) or opinion_at.get(term.start)
            sign = _SIGNS[opinion["polarity"]] if opinion else _sign(score)
            if not sign or sign * score < -_CONTRARY:
                continue
            own = aspect_at.get(term.end - 1)
            mark = offsets[term.start][0], offsets[term.end - 1][1]
            if own and sign == _SIGNS[own["polarity"]] == -1 and self._is_complaint_of(term):
                key = self._on_thing(term.key.removeprefix(NOT))
                thing = _span(own) if term.key.startswith(NOT) else mark
            elif not self._needs_a_thing(term, sign):
                key, thing = _Key(sign, term.key), NOWHERE
            else:
                if opinion and opinion["aspect"] is not None:
                    if (aspect := aspects[opinion["aspect"]])["polarity"] != opinion["polarity"]:
                        continue
                    thing = _span(aspect)
                elif opinion and following and following.start == term.end:
                    thing = offsets[following.start][0], offsets[following.end - 1][1]
                else:
                    continue
                name = self._words.thing(words[slice(*words_at(offsets, *thing))])
                if not name or name in self._words.verdicts or name in self._words.signs:
                    continue
                is_measure = (
                    term.key in self._words.measures and term.key not in self._words.shortages
                )
                key = _Key(sign, term.key if is_measure else _VERDICT, name)
                key = self._on_thing(name) if sign < 0 and name in self._words.matters else key
            strength = round(500 * sign * (score + (opinion["score"] if opinion else 0)))
            yield _Use(key, bool(opinion) or thing != NOWHERE, strength, thing, mark)

    def _is_complaint_of(self, term: Term) -> bool:
        """Whether it is enough that this term names a thing that is disliked, as `no bass` is."""
        is_missing = term.key.startswith(NOT) and term.key not in self._words.signs
        return is_missing or term.key in self._words.matters

    def _needs_a_thing(self, term: Term, sign: int) -> bool:
        lists, bare = self._words, term.key.removeprefix(NOT)
        return (
            bare in lists.verdicts
            or bare in lists.measures
            or (sign < 0 and bare in lists.shortages)
        )

    def _on_thing(self, thing: str) -> _Key:
        problem = self._words.matters.get(thing)
        return _Key(-1, problem) if problem else _Key(-1, _VERDICT, thing)

    def commonest(self, sign: int, texts: Sequence[str]) -> list[Subject]:
        """The problems, if `sign` is -1, and otherwise the likings."""
        least = 1 if len(texts) < _FEW_TEXTS else 2
        keys = [
            key for key, uses in self._uses.items() if key.sign == sign and len(uses) >= 9 * least
        ]
        found = {key: rows for key in keys if len(rows := self._counted(key)) >= least}
        points: dict[tuple[str, ...], Subject] = {}
        for key in sorted(found, key=lambda key: -len(found[key]))[:MOST_POINTS]:
            mentions = [_mention(sign, use) for use in found[key]]
            name = name_of(mentions, texts, bool(key.thing))
            # Two that come to one name are one.
            point = points.setdefault(tuple(map(stem, name.split())), Subject(name, []))
            known = {*point.texts}
            point.mentions.extend(mention for mention in mentions if mention.text not in known)
        return sorted(points.values(), key=lambda point: -len(point.mentions))

    def _counted(self, key: _Key) -> list[list[int]]:
        """The strongest use in each text that counts, and the strongest of those first."""
        uses = np.array(self._uses[key]).reshape(-1, 9)
        if key.thing:
            if self._is_whole(key.thing):
                return []
        else:
            every, stated = self._all_uses[key.term], uses[uses[:, 1] == 1]
            is_listed = self._words.signs.get(key.term) == key.sign
            bare = key.term.removeprefix(NOT)
            is_stray = every < _STRAY * self._all_uses[bare]
            if not is_listed and (is_stray or self._is_whole(bare)):
                return []
            if not (is_listed or len(stated) >= max(2, _OFTEN_STATED * every)):
                return []
            uses = uses if len(uses) >= _ONE_SIDED * every else stated
        uses = uses[np.argsort(-uses[:, 2], kind="stable")]
        return [*uses[np.sort(np.unique(uses[:, 0], return_index=True)[1])].tolist()]

    def _is_whole(self, thing: str) -> bool:
        noun = thing.split()[-1]
        shown_off = self._after_this[noun] >= max(3, _SHOWN_OFF * self._all_uses[noun])
        return noun in self._words.wholes or shown_off


def _mention(sign: int, use: Sequence[int]) -> Mention:
    text, _, strength, a, b, c, d, e, f = use
    return Mention(text, THREE_CLASSES[sign + 1], sign * strength / 1000, (a, b), (c, d), (e, f))


def _span(found: dict[str, Any]) -> Span:
    return found["start"], found["end"]


def _sign(score: float) -> int:
    return (score >= _CLEAR) - (score <= -_CLEAR)


def _by_word(spans: Sequence[dict[str, Any]], offsets: Sequence[Span]) -> dict[int, dict[str, Any]]:
    """The aspect or opinion that each word of one sentence belongs to, if any."""
    first = bisect_right(spans, offsets[0][0], key=lambda span: span["end"])
    last = bisect_right(spans, offsets[-1][1], key=lambda span: span["start"])
    return {
        word: span
        for span in spans[first:last]
        for word in range(*words_at(offsets, span["start"], span["end"]))
    }
