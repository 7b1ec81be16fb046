"""The points that one sentence may be making. Which of them count depends on all the texts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from sentitree.inference.aspects import Tagged, words_at
from sentitree.inference.prediction import Prediction
from sentitree.labels import THREE_CLASSES
from sentitree.readers.spans import Span
from sentitree.report.mentions import NOWHERE
from sentitree.report.terms import NOT, Term, lexicon

type Found = dict[str, Any]  # an aspect or an opinion

_SIGNS = dict(zip(THREE_CLASSES, (-1, 0, 1), strict=True))
_VERDICT = ""  # in place of a term
_NEAR = 3  # words between a verdict and its thing; ties over more are often wrong
_CLEAR = 0.3  # the score from which a sentence has a polarity
_CONTRARY = 0.6  # and from which it overrules an opinion within it


class Key(NamedTuple):
    """What tells one point from another."""

    sign: int
    term: str
    thing: str = ""


class Use(NamedTuple):
    """Attributes:
    is_stated: Whether the aspect model found it, and not only its sentence's polarity.
    strength: From -1 to 1, how far the models agree with its sign.
    """

    key: Key
    is_stated: bool
    strength: float
    thing: Span
    mark: Span


class Sentence:
    """Its words and terms, with what the models made of them."""

    def __init__(self, tagged: Tagged, prediction: Prediction) -> None:
        self._lists, self._offsets = lexicon(), tagged.offsets
        self.words = [word.lower() for word in tagged.scored.tree.words]
        self.terms = [*self._lists.terms(self.words)]
        self.span = tagged.offsets[0][0], tagged.offsets[-1][1]
        self._score = prediction.score_at(self.span[0])
        self._aspects = prediction.aspects or []
        self._aspect_at = self._by_word(self._aspects)
        self._opinion_at = self._by_word(prediction.opinions or [])

    def uses(self) -> Iterator[Use]:
        score = self._score
        for term, following in zip_longest(self.terms, self.terms[1:]):
            opinion = self._opinion_at.get(term.end - 1) or self._opinion_at.get(term.start)
            sign = _SIGNS[opinion["polarity"]] if opinion else (score > _CLEAR) - (score < -_CLEAR)
            if not sign or sign * score < -_CONTRARY:
                continue
            strength = sign * (score + (opinion["score"] if opinion else 0)) / 2
            mark = self._characters(term)
            if sign < 0 and (thing := self._disliked_thing(term)):
                key = self._verdict_on(term.key.removeprefix(NOT), sign)
                yield Use(key, True, strength, thing, mark)
            elif not self._needs_a_thing(term, sign):
                yield Use(Key(sign, term.key), bool(opinion), strength, NOWHERE, mark)
            elif opinion:
                thing = self._thing_of(opinion, term, following) or NOWHERE
                if own := self._key_with(thing, term, sign):
                    yield Use(own, True, strength, thing, mark)

    def _disliked_thing(self, term: Term) -> Span | None:
        """If the term names one, and that says enough: as in `no bass`, or of the price."""
        aspect = self._aspect_at.get(term.end - 1)
        if not aspect or aspect["polarity"] != "negative" or term.key in self._lists.signs:
            return None
        if term.key.startswith(NOT):
            return aspect["start"], aspect["end"]
        return self._characters(term) if term.key in self._lists.matters else None

    def _needs_a_thing(self, term: Term, sign: int) -> bool:
        lists, bare = self._lists, term.key.removeprefix(NOT)
        is_shortage = sign < 0 and bare in lists.shortages
        return is_shortage or bare in lists.verdicts or bare in lists.measures

    def _thing_of(self, opinion: Found, term: Term, following: Term | None) -> Span | None:
        """The one that the opinion is tied to, or else the next word."""
        if opinion["aspect"] is None:
            return (
                self._characters(following) if following and following.start == term.end else None
            )
        aspect = self._aspects[opinion["aspect"]]
        first, last = words_at(self._offsets, *(span := (aspect["start"], aspect["end"])))
        is_near = max(first - term.end, term.start - last) <= _NEAR
        return span if is_near and aspect["polarity"] == opinion["polarity"] else None

    def _key_with(self, thing: Span, term: Term, sign: int) -> Key | None:
        lists = self._lists
        name = lists.thing(self.words[slice(*words_at(self._offsets, *thing))])
        if not name or name in lists.verdicts or name in lists.signs:  # `delay` counts by itself
            return None
        is_measure = term.key in lists.measures and term.key not in lists.shortages
        if is_measure and name not in lists.matters:
            return Key(sign, term.key, name)
        return self._verdict_on(name, sign)

    def _verdict_on(self, thing: str, sign: int) -> Key:
        problem = sign < 0 and self._lists.matters.get(thing)
        return Key(sign, problem) if problem else Key(sign, _VERDICT, thing)

    def _characters(self, term: Term) -> Span:
        return self._offsets[term.start][0], self._offsets[term.end - 1][1]

    def _by_word(self, spans: Sequence[Found]) -> dict[int, Found]:
        """Of the text's aspects or opinions, the one that each word here belongs to, if any."""
        first = bisect_right(spans, self.span[0], key=lambda span: span["end"])
        last = bisect_right(spans, self.span[1], key=lambda span: span["start"])
        return {
            word: span
            for span in spans[first:last]
            for word in range(*words_at(self._offsets, span["start"], span["end"]))
        }
