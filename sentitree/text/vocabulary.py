"""Words to indices."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

UNKNOWN = 0

_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "\\/": "/",
    "\\*": "*",
}
_QUOTES = {"``": '"', "''": '"', "`": "'"}


def unescape(word: str) -> str:
    """Undo the treebank's escapes for brackets, slashes and stars."""
    if "-" in word or "\\" in word:
        for escape, character in _ESCAPES.items():
            word = word.replace(escape, character).replace(escape.lower(), character)
    return word


def as_written(word: str) -> str:
    """A treebank token as ordinary text has it."""
    return _QUOTES.get(word) or unescape(word)


class Vocabulary:
    """Index 0 is the unknown word. The training words follow, then words that only have a vector.

    Args:
        words: In the form that `normalise` gives, from index 1 on.
        counts: How often each of the training words occurred.
    """

    def __init__(self, words: Sequence[str], counts: Sequence[int], lowercase: bool = True) -> None:
        self.words, self.counts, self.lowercase = list(words), list(counts), lowercase
        self._indices = dict(zip(self.words, range(1, len(self.words) + 1), strict=True))

    @classmethod
    def count(
        cls, sentences: Iterable[Sequence[str]], lowercase: bool = True, min_count: int = 1
    ) -> Vocabulary:
        normalise = cls([], [], lowercase).normalise
        counts: Counter[str] = Counter()
        for word, count in Counter(chain.from_iterable(sentences)).items():
            counts[normalise(word)] += count
        kept = {word: count for word, count in counts.most_common() if count >= min_count}
        return cls(list(kept), list(kept.values()), lowercase)

    def __len__(self) -> int:
        return len(self.words) + 1

    @property
    def num_trained(self) -> int:
        """The unknown word and the training words."""
        return len(self.counts) + 1

    def normalise(self, word: str) -> str:
        word = unescape(word)
        return word.lower() if self.lowercase else word

    def extended(self, words: Iterable[str]) -> Vocabulary:
        new = dict.fromkeys(word for word in words if word not in self._indices)
        return Vocabulary([*self.words, *new], self.counts, self.lowercase)

    def encode(self, sentences: Iterable[Sequence[str]]) -> NDArray[np.int64]:
        """The indices of all words, end to end."""
        words = list(chain.from_iterable(sentences))
        index = {word: self._indices.get(self.normalise(word), UNKNOWN) for word in set(words)}
        return np.fromiter(map(index.__getitem__, words), dtype=np.int64, count=len(words))

    def as_dict(self) -> dict[str, Any]:
        """The words go in one string: a long list would take a checkpoint seconds to load."""
        return {"words": "\n".join(self.words), "counts": self.counts, "lowercase": self.lowercase}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Vocabulary:
        words = saved["words"].split("\n") if saved["words"] else []
        return cls(words, saved["counts"], saved["lowercase"])
