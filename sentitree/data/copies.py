"""Knowing a text again, whatever its case or spacing, without keeping it."""

import base64
import hashlib
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from sentitree.text.vocabulary import unescape
from sentitree.trees import Tree

type Keys = NDArray[np.uint64]

_TELLING_RUN, _SHORTEST_RUN = 6, 3  # in words
_WORD = regex.compile(r"[\p{L}\p{N}]+")
_KEY = np.dtype("<u8")
# The conventions differ in how they spell quotes and brackets.
_UNIFORM = str.maketrans("`’[{]}", "''(())", " ")


def text_keys(trees: Sequence[Tree]) -> Keys:
    """`[trees]`, a 64-bit hash of each."""
    texts = (unicodedata.normalize("NFKC", unescape(" ".join(tree.words))) for tree in trees)
    plain = (text.casefold().translate(_UNIFORM).replace('"', "''").encode() for text in texts)
    hashes = (hashlib.blake2b(text, digest_size=_KEY.itemsize).digest() for text in plain)
    return np.frombuffer(b"".join(hashes), _KEY)


def overlaps(trees: Sequence[Tree], originals: Sequence[Tree]) -> list[bool]:
    """For each tree, whether it is one of the originals, or has six words in a row of one, or the
    whole of a shorter one. So a copy is found even if it was cut into other sentences."""
    known: set[int] = set()
    for words in map(_bare_words, originals):
        known.update(_runs(words, min(len(words), _TELLING_RUN)))
    return [
        hash(words) in known
        or any(
            not known.isdisjoint(_runs(words, n)) for n in range(_SHORTEST_RUN, _TELLING_RUN + 1)
        )
        for words in map(_bare_words, trees)
    ]


def _bare_words(tree: Tree) -> tuple[str, ...]:
    """Without case, accents or punctuation."""
    text = unicodedata.normalize("NFKD", unescape(" ".join(tree.words)).casefold())
    return tuple(_WORD.findall(regex.sub(r"\p{M}|n ?['’]t\b", "", text)))


def _runs(words: tuple[str, ...], length: int) -> Iterator[int]:
    return (hash(words[start : start + length]) for start in range(len(words) - length + 1))


def packed(*keys: Keys) -> str:
    """Their union, for a manifest."""
    return base64.b64encode(np.unique(np.concatenate(keys)).astype(_KEY).tobytes()).decode()


def unpacked(text: str) -> Keys:
    return np.frombuffer(base64.b64decode(text), _KEY)
