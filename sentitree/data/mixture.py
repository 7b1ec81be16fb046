"""Several corpora under one classifier."""

import hashlib
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import regex

from sentitree.data.corpus import Corpus, Member
from sentitree.data.custom import Custom
from sentitree.data.splits import Splits
from sentitree.labels import polarities

_PER_CORPUS = ("task", "shape", "root_only", "unlabelled", "encoding", "balance", "train_limit")


@dataclass(eq=False, repr=False)
class Mixture(Corpus):
    """Trains on all the corpora at once, and scores each on its own dev and test splits.

    The first corpus with the most classes names the model's classes, and gives the headline figures
    and the analyses. Another's coarser label stands for all the classes of its polarity. `path` is
    the folder that the corpora's own paths start from.

    Args:
        corpora: By the names that their metrics get.
        weights: How many times an epoch passes over a corpus; once by default.
        untaught: The corpora that a teacher is not asked about.
    """

    corpora: dict[str, Corpus]
    weights: dict[str, float] | None = None
    untaught: list[str] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        corpora, untaught = self.corpora, self.untaught or []
        weights = dict.fromkeys(corpora, 1.0) | (self.weights or {})
        if not corpora or not all(regex.fullmatch(r"[\w.-]+", name, regex.A) for name in corpora):
            raise ValueError("a mixture needs corpora, named with letters, digits and _ . -")
        if reserved := corpora.keys() & {"start", "corrections", "recall"}:
            raise ValueError(f"{min(reserved)} means something else in metrics; rename that corpus")
        if unknown := {*weights, *untaught} - corpora.keys():
            raise ValueError(f"{min(unknown)} is not among the corpora")
        if min(weights.values()) < 0 or not any(weights.values()):
            raise ValueError("weights must not be negative, nor all zero")
        if isinstance(self.path, list):
            raise ValueError("a mixture's path is one folder")
        if any(isinstance(corpus, Custom) and corpus.corrections for corpus in corpora.values()):
            raise ValueError("corrections cannot be part of a mixture")
        for option in _PER_CORPUS:
            if getattr(self, option) != getattr(Corpus, option):
                raise ValueError(f"give {option} to the mixture's corpora, not to the mixture")
        self._members = [
            Member(name, self._adopted(corpus), weights[name], name not in untaught)
            for name, corpus in corpora.items()
        ]

    def _adopted(self, corpus: Corpus) -> Corpus:
        """A copy with the mixture's parser, tokenisation and folder."""
        member = copy(corpus)
        member.parser, member.tokeniser = corpus.parser or self.parser, self.tokeniser
        if self.path is not None:
            member.path = _within(str(self.path), corpus.path)
            member.unlabelled = _within(str(self.path), corpus.unlabelled)
        return member

    @property
    def members(self) -> list[Member]:
        return self._members

    @cached_property
    def main(self) -> Corpus:
        def fineness(corpus: Corpus) -> int:
            labels = corpus.source.labels
            return 2 if corpus.task == "binary" and polarities(labels) else len(labels)

        return max((member.corpus for member in self.members), key=fineness)

    def read(self) -> Splits:
        return self.main.as_read

    @cached_property
    def fingerprint(self) -> str:
        each = [(member.name, member.corpus.fingerprint) for member in self.members]
        return hashlib.sha256(repr(each).encode()).hexdigest()[:16]

    def idle_options(self) -> dict[str, str]:
        return {}


def _within(folder: str, paths: str | list[str] | None) -> Any:
    if isinstance(paths, list):
        return [_within(folder, path) for path in paths]
    return paths and str(Path(folder, Path(paths).expanduser()))
