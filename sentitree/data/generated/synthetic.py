"""A synthetic treebank from a seeded grammar. Word order decides its labels, so trees matter."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from sentitree.data.corpus import Corpus
from sentitree.data.splits import Splits
from sentitree.errors import SentitreeError
from sentitree.labels import FIVE_CLASSES
from sentitree.trees import parse_trees

_ADJECTIVES = {
    -2: ("awful", "dreadful", "unwatchable"),
    -1: ("bad", "dull", "clumsy", "slow", "thin"),
    0: ("long", "recent", "French"),
    1: ("good", "funny", "warm", "clever", "lively"),
    2: ("superb", "wonderful", "brilliant"),
}
_NOUNS = ("film", "plot", "cast", "script", "music", "ending")
_VERBS = ("is", "was", "seems")
_INTENSIFIERS = ("very", "really", "truly")
_NEGATORS = ("not", "never")


class _Phrase(NamedTuple):
    """`valence` runs from -2 to 2."""

    valence: int
    brackets: str


def _word(word: str, valence: int = 0) -> _Phrase:
    return _Phrase(valence, f"({valence + 2} {word})")


def _join(left: _Phrase, right: _Phrase, valence: int) -> _Phrase:
    valence = max(-2, min(2, valence))
    return _Phrase(valence, f"({valence + 2} {left.brackets} {right.brackets})")


def _clause(draw: random.Random) -> _Phrase:
    valence = draw.choice((-2, -1, -1, 0, 1, 1, 2))
    quality = _word(draw.choice(_ADJECTIVES[valence]), valence)
    if draw.random() < 0.4:
        quality = _join(_word(draw.choice(_INTENSIFIERS)), quality, 2 * valence)
    if draw.random() < 0.4:  # negation flips the side, and softens it
        quality = _join(_word(draw.choice(_NEGATORS)), quality, (valence < 0) - (valence > 0))
    subject = _join(_word("the"), _word(draw.choice(_NOUNS)), 0)
    return _join(
        subject, _join(_word(draw.choice(_VERBS)), quality, quality.valence), quality.valence
    )


def synthetic_sentences(count: int, seed: int) -> list[str]:
    """Distinct sentences in bracket notation. What follows "but" decides the label."""
    draw = random.Random(seed)
    sentences: dict[str, None] = {}
    while len(sentences) < count:
        sentence = _clause(draw)
        if draw.random() < 0.6:
            second = _clause(draw)
            sentence = _join(
                _join(sentence, _word("but"), sentence.valence), second, second.valence
            )
        sentences[_join(sentence, _word("."), sentence.valence).brackets] = None
    return list(sentences)


@dataclass(eq=False, repr=False)
class Synthetic(Corpus):
    """Made-up reviews with negation, intensifiers and "but". It needs no download.

    Args:
        size: Sentences in all, split 70/10/20.
        grammar_seed: Draws the sentences.
    """

    size: int = 2000
    grammar_seed: int = 0

    def read(self) -> Splits:
        if self.path is not None:
            raise SentitreeError("synthetic data has no --data.path; use --config custom")
        trees = parse_trees(synthetic_sentences(self.size, self.grammar_seed), "synthetic")
        dev, test = int(0.7 * self.size), int(0.8 * self.size)
        return Splits(trees[:dev], trees[dev:test], trees[test:], FIVE_CLASSES)
