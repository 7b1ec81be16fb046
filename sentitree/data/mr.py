"""The sentence polarity data set, MR (Pang and Lee 2005)."""

import logging
from dataclasses import dataclass
from pathlib import Path
from sys import intern
from typing import Literal

from sentitree.data.corpus import Corpus
from sentitree.data.hub import fetch_files, hub_table
from sentitree.data.splits import Splits, hold_out, placeholder_trees
from sentitree.errors import SentitreeError
from sentitree.labels import TWO_CLASSES
from sentitree.readers.decoding import read_lines
from sentitree.text.tokeniser import Tokeniser
from sentitree.trees import Tree

log = logging.getLogger(__name__)

REPOSITORY = "cornell-movie-review-data/rotten_tomatoes"
REVISION = "aa13bc287fa6fcab6daf52f0dfb9994269ffea28"
FILES = {split: f"{split}.parquet" for split in ("train", "validation", "test")}
NUM_FOLDS = 10

# The hub's copy was decoded as Latin-1, but the files are Windows-1252.
_REPAIR = {byte: bytes([byte]).decode("cp1252", "ignore") for byte in range(0x80, 0xA0)}


def find_files(path: str | Path | list[str]) -> list[Path]:
    """The negative and the positive file in a folder, or beside either of them; else nothing."""
    path = Path(path[0] if isinstance(path, list) else path).expanduser()
    folder = path.parent if path.suffix.lower() in (".neg", ".pos") else path
    files = list(folder.iterdir()) if folder.is_dir() else []
    found = [[file for file in files if file.suffix.lower() == end] for end in (".neg", ".pos")]
    return [matches[0] for matches in found] if all(len(m) == 1 for m in found) else []


@dataclass(eq=False, repr=False)
class MR(Corpus):
    """From the hub, or from the folder of `rt-polarity.neg` and `rt-polarity.pos`.

    Args:
        split: `random` is the paper's 90/10 split. `hub` is the hub's 80/10/10.
        fold: Test on this one of 10 folds, from 0, instead.
        split_seed: Draws the random split and the folds.
        dev_fraction: The share of the training part that is held out, except in the hub's split.
        revision: The hub commit to read.
    """

    split: Literal["random", "hub"] = "random"
    fold: int | None = None
    split_seed: int = 0
    dev_fraction: float = 0.1
    revision: str = REVISION

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.fold is not None and (self.split == "hub" or not 0 <= self.fold < NUM_FOLDS):
            raise ValueError(f"fold must be 0 to {NUM_FOLDS - 1}, and not go with the hub's split")
        if not 0 <= self.dev_fraction < 1:
            raise ValueError("dev_fraction must be at least 0 and below 1")

    def read(self) -> Splits:
        classes = [
            [[*map(intern, line.split())] for line in lines if line.strip()]
            for lines in self._lines()
        ]
        if not all(classes):
            raise SentitreeError(f"{self.path}: one of the two files holds no sentences")
        negative, positive = (
            placeholder_trees([[words] for words in sentences], [label] * len(sentences))
            for label, sentences in enumerate(classes)
        )
        if self.split == "hub":
            train, dev, test = (a + b for a, b in zip(_cut(positive), _cut(negative), strict=True))
        else:
            rest, test = hold_out(
                positive + negative, 1 / NUM_FOLDS, self.split_seed, self.fold or 0
            )
            train, dev = hold_out(rest, self.dev_fraction, self.split_seed)
        drawn = () if self.split == "hub" else ("train", "dev")  # the folds stay a partition
        return Splits(train, dev, test, TWO_CLASSES, False, "mr", drawn)

    def examples(self) -> Splits:
        """Cut as `predict` would cut them: a tenth of the lines hold several sentences."""
        cut = Tokeniser("mr", reads_markup=False).words  # as it was published

        def tokenised(trees: list[Tree]) -> list[Tree]:
            return placeholder_trees(
                [cut(" ".join(t.words)) for t in trees], [t.label for t in trees]
            )

        return self.source.mapped(tokenised)

    def _lines(self) -> list[list[str]]:
        """Each class's lines, in the order of the original files."""
        lines: list[list[str]] = [[], []]
        if self.path is None:
            for split, path in fetch_files(REPOSITORY, self.revision, FILES).items():
                for _, (text, label), _ in hub_table(REPOSITORY, split, path).rows:
                    lines[int(label)].append(text.translate(_REPAIR))
        elif files := find_files(self.path):
            lines = [read_lines(file, self.encoding, "--data.encoding") for file in files]
        else:
            raise SentitreeError(f"{self.path}: not a folder with one .neg and one .pos file")
        counts = (sum(bool(line.strip()) for line in side) for side in lines)
        log.info("Read %s: %d negative and %d positive lines", self.path or REPOSITORY, *counts)
        return lines


def _cut(trees: list[Tree]) -> tuple[list[Tree], ...]:
    """The hub cuts each class of 5,331 lines at 4,265 and 4,798."""
    tenth = len(trees) // 10
    first, second = len(trees) - 2 * tenth, len(trees) - tenth
    return trees[:first], trees[first:second], trees[second:]
