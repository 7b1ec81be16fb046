"""Word vectors from a GloVe, word2vec or fastText text file."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from sentitree.errors import SentitreeError, located
from sentitree.readers.decoding import line_blocks, text_blocks

GLOVE_SCALE = 0.3  # the root mean square that derived vectors get, so that recipes carry over
_BASIS_WORDS = 50_000  # files list the commonest words first


@dataclass(frozen=True)
class WordVectors:
    """`words[i]` has the vector `values[i]`."""

    words: list[str]
    values: Tensor

    def centred(self, basis: slice | Tensor) -> WordVectors:
        """Less the mean of the words in `basis`."""
        return WordVectors(self.words, self.values - self.values[basis].mean(0))

    def reduced(self, dim: int | None, basis: slice | Tensor = slice(_BASIS_WORDS)) -> WordVectors:
        """The first `dim` principal components of the words in `basis`, if that is fewer."""
        if dim is None or dim >= self.values.shape[1]:
            return self
        sample = self.values[basis].double()
        axes = torch.linalg.eigh(sample.T.cov()).eigenvectors.flip(1)[:, :dim]
        axes = axes * axes[0].sign()  # an eigenvector's sign is otherwise up to the library
        return WordVectors(self.words, self.centred(basis).values @ axes.float())

    def evened(self, power: float) -> WordVectors:
        """Each principal axis is shrunk by its spread to this power, and then all are mixed.

        After PCA a few components hold most of what a word means, and dropout wipes that out.
        """
        variances, axes = torch.linalg.eigh(self.values[:_BASIS_WORDS].double().T.cov())
        noise = torch.randn(
            axes.shape, generator=torch.Generator().manual_seed(0), dtype=axes.dtype
        )
        scaling = axes * variances.clamp(min=1e-6 * variances.max()) ** (-power / 2) @ axes.T
        values = self.values @ (scaling @ torch.linalg.qr(noise).Q).float()
        return WordVectors(self.words, values * self.values.norm() / values.norm())


def read_vectors(path: str | Path) -> WordVectors:
    """Read plain or gzipped text, with or without a `count dim` header."""
    words: list[str] = []
    blocks = []
    dim, line_number = 0, 0
    for lines in line_blocks(text_blocks(path), path):
        rows = {}
        for line in lines:
            line_number += 1
            line = line.rstrip(" \t\r\n").replace("\t", " ")
            if not line or (not dim and _is_header(line)):
                continue
            dim = dim or _count_numbers(line, path, line_number)
            # Counted from the right, because a token may itself contain spaces.
            word, *rows[line_number] = line.rsplit(" ", dim)
            words.append(word)
            if " " in word and _is_number(word.rsplit(" ", 1)[1], whole=False):
                raise located(path, line_number, f"more than {dim} numbers")
        if rows:
            blocks.append(_numbers(rows, dim, path))
    if not words:
        raise SentitreeError(f"{path}: holds no word vectors")
    return WordVectors(words, torch.cat(blocks))


def _is_header(line: str) -> bool:
    fields = line.split()
    return len(fields) == 2 and all(field.isdigit() for field in fields)


def _is_number(field: str, whole: bool = True) -> bool:
    """Without `whole`, only what a vector's component looks like: `0.25`, but not `2`."""
    try:
        float(field)
    except ValueError:
        return False
    return whole or field.lstrip("-").startswith("0.")


def _count_numbers(line: str, path: str | Path, line_number: int) -> int:
    fields = line.split(" ")[:0:-1]
    dim = next((i for i, field in enumerate(fields) if not _is_number(field)), len(fields))
    if not dim:
        raise located(path, line_number, "expected a word and its numbers, as text")
    return dim


def _numbers(rows: dict[int, list[str]], dim: int, path: str | Path) -> Tensor:
    try:
        values = np.fromiter(map(float, chain.from_iterable(rows.values())), dtype=np.float32)
        if np.isfinite(values).all():
            return torch.from_numpy(values.reshape(len(rows), dim))
    except ValueError:
        pass
    line = next(
        line
        for line, row in rows.items()
        if len(row) != dim or not all(_is_number(x) and np.isfinite(np.float32(x)) for x in row)
    )
    raise located(path, line, f"expected a word and {dim} finite numbers")
