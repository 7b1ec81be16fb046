"""Several corpora under one classifier."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import regex

from sentitree.data.corpus import Corpus
from sentitree.data.custom import Custom
from sentitree.data.dataset import WeightedDataset
from sentitree.data.splits import NAMES, Splits
from sentitree.labels import polarities
from sentitree.models import Network

_PER_CORPUS = ("task", "shape", "root_only", "unlabelled", "encoding", "balance", "train_limit")


class Mixture(Corpus):
    """Trains on all the corpora at once, and scores each on its own dev and test splits.

    The first corpus with the most classes names the model's classes, and gives the headline figures
    and the analyses. Another's coarser label stands for all the classes of its polarity. `path` is the
    folder that the corpora's own paths start from.

    Args:
        corpora: By the names that their metrics get.
        weights: How many times an epoch passes over a corpus; once by default.
        untaught: The corpora that a teacher is not asked about.
    """

    def __init__(
        self,
        corpora: dict[str, Corpus],
        weights: dict[str, float] | None = None,
        untaught: list[str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.corpora, self.weights = corpora, dict.fromkeys(corpora, 1.0) | (weights or {})
        if not corpora or not all(regex.fullmatch(r"[\w.-]+", name, regex.A) for name in corpora):
            raise ValueError("a mixture needs corpora, named with letters, digits and _ . -")
        if reserved := corpora.keys() & {"start", "corrections", "recall"}:
            raise ValueError(f"{min(reserved)} means something else in metrics; rename that corpus")
        self.untaught = untaught or []
        if unknown := {*self.weights, *self.untaught} - corpora.keys():
            raise ValueError(f"{min(unknown)} is not among the corpora")
        if min(self.weights.values()) < 0 or not any(self.weights.values()):
            raise ValueError("weights must not be negative, nor all zero")
        if isinstance(self.path, list):
            raise ValueError("a mixture's path is one folder")
        for option in _PER_CORPUS:
            if getattr(self, option) != getattr(Corpus(), option):
                raise ValueError(f"give {option} to the mixture's corpora, not to the mixture")
        for corpus in corpora.values():
            corpus.parser = corpus.parser or self.parser
            corpus.tokeniser = self.tokeniser
            if isinstance(corpus, Custom) and corpus.corrections:
                raise ValueError("corrections cannot be part of a mixture")
            if self.path is not None:
                corpus.path, corpus.unlabelled = (
                    _within(self.path, paths) for paths in (corpus.path, corpus.unlabelled)
                )

    @property
    def members(self) -> dict[str, Corpus]:
        return self.corpora

    @cached_property
    def main(self) -> Corpus:
        def fineness(corpus: Corpus) -> int:
            labels = corpus.source.labels
            return 2 if corpus.task == "binary" and polarities(labels) else len(labels)

        return max(self.corpora.values(), key=fineness)

    def read(self) -> Splits:
        return self.main.as_read

    @cached_property
    def fingerprint(self) -> str:
        each = [(name, corpus.fingerprint) for name, corpus in self.corpora.items()]
        return hashlib.sha256(repr(each).encode()).hexdigest()[:16]

    def prepare_for(self, network: Network, beside: Iterable[Corpus] = ()) -> None:
        for corpus in self.corpora.values():
            corpus.prepare_for(network, [c for c in self.corpora.values() if c is not corpus])
        self.splits = self.main.splits

    def draws_in(self, classes: tuple[str, ...]) -> WeightedDataset:
        each = {n: self.corpora[n].draws_in(classes).times(w) for n, w in self.weights.items() if w}
        return WeightedDataset.joined(
            [d.untaught() if n in self.untaught else d for n, d in each.items()]
        )

    def teach(self, network: Network) -> None:
        for name, corpus in self.corpora.items():
            if self.weights[name]:
                corpus.teach(network)

    def leave_out_seen(self, network: Network, split: str) -> None:
        for corpus in self.corpora.values():
            corpus.leave_out_seen(network, split)
        self.splits = self.main.splits

    def sizes(self) -> dict[str, int]:
        return {name: sum(c.sizes()[name] for c in self.corpora.values()) for name in NAMES}

    def idle_options(self) -> dict[str, str]:
        return {}


def _within(folder: str, paths: str | list[str] | None) -> Any:
    if isinstance(paths, list):
        return [_within(folder, path) for path in paths]
    return paths and str(Path(folder, Path(paths).expanduser()))
