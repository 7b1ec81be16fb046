"""The points that texts make again and again: what is wrong, and what is liked.

A point is a term, such as `not work`, or a verdict on a thing, such as `poor sound`. The opinion
model shows which terms carry opinions. A term that nearly always has one polarity then counts in
every sentence of that polarity, and any other only within an opinion.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from sentitree.inference.aspects import Tagged
from sentitree.inference.prediction import Prediction
from sentitree.labels import THREE_CLASSES
from sentitree.report.mentions import Mention, Subject
from sentitree.report.naming import name_of
from sentitree.report.terms import NOT, lexicon, stem
from sentitree.report.uses import Key, Sentence

MOST_POINTS = 40

_ONE_SIDED = 0.7  # of all a term's uses
_OFTEN_STATED = 0.3  # of its uses lie within an opinion
_STRAY = 0.06  # of a word's uses; if fewer are negated, as in `never use Acme`, those say nothing
_SHOWN_OFF = 0.12  # of a noun's uses follow `this`, if it names what is under review
_FEW_TEXTS = 50  # among fewer, a point counts even if it is made once
# A use is kept as plain integers, as there can be millions. Its three spans follow these.
_TEXT, _IS_STATED, _THOUSANDTHS, _WIDTH = 0, 1, 2, 9


class Points:
    """Collects them, text by text."""

    def __init__(self) -> None:
        self._words = lexicon()
        self._all_uses: Counter[str] = Counter()
        self._after_this: Counter[str] = Counter()
        self._uses: defaultdict[Key, array[int]] = defaultdict(partial(array, "i"))

    def add(self, index: int, prediction: Prediction, tags: Sequence[Tagged]) -> None:
        for sentence in (Sentence(tagged, prediction) for tagged in tags):
            self._all_uses.update([term.key for term in sentence.terms])
            for before, word in pairwise(sentence.words):
                if before in ("this", "these"):
                    self._after_this[stem(word)] += 1
            for key, is_stated, strength, thing, mark in sentence.uses():
                use = index, is_stated, round(1000 * strength), *thing, *mark, *sentence.span
                self._uses[key].extend(use)

    def commonest(self, sign: int, texts: Sequence[str]) -> list[Subject]:
        """The problems, if `sign` is -1, and otherwise the likings."""
        least = 1 if len(texts) < _FEW_TEXTS else 2
        keys = [
            key
            for key, uses in self._uses.items()
            if key.sign == sign and len(uses) >= _WIDTH * least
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

    def _counted(self, key: Key) -> list[list[int]]:
        """The strongest use in each text that counts, and the strongest of those first."""
        uses = np.array(self._uses[key]).reshape(-1, _WIDTH)
        if key.thing:
            if self._is_whole(key.thing):
                return []
        else:
            every, stated = self._all_uses[key.term], uses[uses[:, _IS_STATED] == 1]
            is_listed = self._words.signs.get(key.term) == key.sign
            if not (is_listed or self._is_a_point(key, len(stated))):
                return []
            uses = uses if len(uses) >= _ONE_SIDED * every else stated
        uses = uses[np.argsort(-uses[:, _THOUSANDTHS], kind="stable")]
        return [*uses[np.sort(np.unique(uses[:, _TEXT], return_index=True)[1])].tolist()]

    def _is_a_point(self, key: Key, stated: int) -> bool:
        """For a term that the lists do not name as one."""
        every, bare = self._all_uses[key.term], key.term.removeprefix(NOT)
        is_denial = self._words.signs.get(bare) == key.sign  # `not tight`
        is_stray = every < _STRAY * self._all_uses[bare]
        is_thing = key.term in self._words.things or self._is_whole(bare)
        return stated >= max(2, _OFTEN_STATED * every) and not (is_denial or is_stray or is_thing)

    def _is_whole(self, thing: str) -> bool:
        noun = thing.split()[-1]
        shown_off = self._after_this[noun] >= max(3, _SHOWN_OFF * self._all_uses[noun])
        return noun in self._words.wholes or shown_off


def _mention(sign: int, use: Sequence[int]) -> Mention:
    text, _, strength, a, b, c, d, e, f = use
    return Mention(text, THREE_CLASSES[sign + 1], sign * strength / 1000, (a, b), (c, d), (e, f))
