"""Knowing a text again, whatever its case or spacing, without keeping it."""

import base64
import hashlib
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sentitree.text.vocabulary import unescape
from sentitree.trees import Tree

Keys = NDArray[np.uint64]

_KEY = np.dtype("<u8")
# The conventions differ in how they spell quotes and brackets.
_UNIFORM = str.maketrans("`’[{]}", "''(())", " ")


def text_keys(trees: Sequence[Tree]) -> Keys:
    """`[trees]`, a 64-bit hash of each."""
    texts = (unicodedata.normalize("NFKC", unescape(" ".join(tree.words))) for tree in trees)
    plain = (text.casefold().translate(_UNIFORM).replace('"', "''").encode() for text in texts)
    hashes = (hashlib.blake2b(text, digest_size=_KEY.itemsize).digest() for text in plain)
    return np.frombuffer(b"".join(hashes), _KEY)


def packed(*keys: Keys) -> str:
    """Their union, for a manifest."""
    return base64.b64encode(np.unique(np.concatenate(keys)).astype(_KEY).tobytes()).decode()


def unpacked(text: str) -> Keys:
    return np.frombuffer(base64.b64decode(text), _KEY)
