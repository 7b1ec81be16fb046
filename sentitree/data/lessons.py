"""Generated sentences that teach negation, contrast, emoji, ratings in words and plain facts."""

import random
import re
from typing import Any

from sentitree.data.corpus import Corpus
from sentitree.data.splits import Splits, stand_ins
from sentitree.data.word_lists import choices
from sentitree.labels import THREE_CLASSES
from sentitree.text.tokeniser import Tokeniser

_SYMBOL = re.compile(r"\{(\w+)\}")
_SENTENCE_START = re.compile(r"(?:^|[.?] )[a-z]")


def lessons(count: int, seed: int) -> dict[str, int]:
    """Up to `count` different texts, each with the index of its class."""
    grammar, draw = choices("lessons") | choices("names"), random.Random(seed)

    def expanded(symbol: str) -> str:
        return _SYMBOL.sub(lambda match: expanded(match[1]), draw.choice(grammar[symbol]))

    texts = {}
    for label in draw.choices(range(3), (2, 1, 2), k=count):
        text = re.sub(r"\ba (?=[aeio]|un)", "an ", expanded(THREE_CLASSES[label]))
        text = _SENTENCE_START.sub(lambda match: match[0].upper(), text.replace("?.", "?"))
        texts[text + "." * text[-1].isalnum()] = label
    return texts


class Lessons(Corpus):
    """Model-labelled sentences in three classes, to mix with real ones. All are for training.

    Args:
        size: How many are drawn. Repeats are dropped.
        seed: Draws them.
    """

    def __init__(self, size: int = 10_000, seed: int = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.size, self.seed = size, seed

    def read(self) -> Splits:
        texts, cut = lessons(self.size, self.seed), Tokeniser(self.tokenisation).words
        train = stand_ins([*map(cut, texts)], [*texts.values()])
        return Splits(train, [], [], THREE_CLASSES, False, self.tokenisation)
