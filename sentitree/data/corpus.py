"""What every data module shares: its options, and loaders over the data that was prepared."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from lightning.pytorch import LightningDataModule

from sentitree.data.batches import Batches, WholeEpoch
from sentitree.data.dataset import WeightedDataset
from sentitree.data.prepared import Learner, Prepared
from sentitree.data.preparing import prepare
from sentitree.data.reshaping import reshaped
from sentitree.data.splits import Splits
from sentitree.models import Network
from sentitree.models.description import Configurable
from sentitree.text.tokeniser import Tokeniser
from sentitree.trees import Shape, Tree

_WORDS_PER_EVALUATION = 25_000


def global_seed() -> int:
    """What `seed_everything` was given."""
    return int(os.environ.get("PL_GLOBAL_SEED", "0"))


class Member(NamedTuple):
    """A corpus that is scored apart. An epoch passes over it `weight` times."""

    name: str
    corpus: Corpus
    weight: float = 1.0
    is_taught: bool = True


@dataclass(kw_only=True, eq=False, repr=False)
class Corpus(Configurable, LightningDataModule):
    """A source of labelled trees. A subclass implements `read`.

    Args:
        path: A local file or folder to read instead of the hub; or a pattern, or a list.
        batch_size: Trees in a training step, over all devices together. Under L-BFGS, the size of
            the chunks over which the gradient is summed.
        eval_batch_size: Trees in an evaluation step; fewer if they are long.
        by_length: Batch sentences of like length, which saves work for models that pad.
        task: `binary` drops neutral sentences and merges the classes of each polarity.
        shape: Replace the trees, keeping only root labels. By default a corpus's own trees are
            kept, and sentences without one are parsed.
        root_only: Ignore all labels but the roots'.
        parser: A parser's checkpoint or exported folder; the bundled one by default.
        unlabelled: Files of texts, which are added to the training split without labels. Any
            sentence that repeats a part of the dev or test data is left out.
        encoding: Of the files, if it is not UTF-8, UTF-16 or Windows-1252.
        tokenisation: How raw text is cut into words. `typed` is `penn` for text as people type it.
        train_limit: Train on a seeded sample of at most this many texts.
        balance: How much more often rare classes are drawn; at 1 all are equal. `auto` draws
            negative and positive texts equally often or, with other labels, all classes.
        noise: The share of the training draws that are mistyped copies.
    """

    path: str | list[str] | None = None
    batch_size: int = 25
    eval_batch_size: int = 512
    by_length: bool = False
    task: Literal["fine", "binary"] = "fine"
    shape: Literal["gold", "parsed", "balanced", "left", "right", "random"] = "gold"
    root_only: bool = False
    parser: str | None = None
    unlabelled: str | list[str] | None = None
    encoding: str | None = None
    tokenisation: Literal["penn", "typed"] = "penn"
    train_limit: int | None = None
    balance: float | Literal["auto"] = 0.0
    noise: float = 0.0

    def __post_init__(self) -> None:
        super().__init__()
        if min(self.batch_size, self.eval_batch_size) < 1:
            raise ValueError("a batch size must be at least 1")
        if (self.balance != "auto" and self.balance < 0) or not 0 <= self.noise <= 1:
            raise ValueError("balance must not be negative, and noise goes from 0 to 1")
        if self.train_limit is not None and self.train_limit < 1:
            raise ValueError("train_limit must be at least 1")
        self.tokeniser = Tokeniser(self.tokenisation)
        self.prepared: Prepared

    def idle_options(self) -> dict[str, str]:
        """The arguments that can have no effect here, each with the reason."""
        idle = {}
        if not (self.path or self.unlabelled):
            idle["encoding"] = "no file is read"
        if self.path:
            idle["revision"] = "the data does not come from the hub"
        if not self.source.drawn:
            idle["split_seed"] = "no split is drawn"
        for name in {"dev", "test"} - {*self.source.drawn}:
            idle[f"{name}_fraction"] = f"no {name} split is drawn"
        return idle

    # Reading.

    def read(self) -> Splits:
        """The train, dev and test trees, and the names of their labels."""
        raise NotImplementedError

    @cached_property
    def as_read(self) -> Splits:
        return self.read()

    @cached_property
    def source(self) -> Splits:
        """The corpus, with no text in two of the splits that were drawn for it."""
        return self.as_read.with_duplicates_grouped()

    @cached_property
    def fingerprint(self) -> str:
        return self.as_read.fingerprint()

    @property
    def origin(self) -> str:
        return str(self.path or type(self).__name__)

    def read_as(self, network: Network) -> None:
        """Cut raw text into words as a trained network does. Most corpora come already cut."""

    def hide_test(self) -> None:
        """For a search, which chooses on dev."""
        for member in self.members:
            member.corpus.source = replace(member.corpus.source, test=[])

    # What `prepare` asks. Some kinds of corpus answer differently.

    @property
    def members(self) -> list[Member]:
        return [Member("", self)]

    @property
    def main(self) -> Corpus:
        """The member whose scores are the headline."""
        return self

    @property
    def are_corrections(self) -> bool:
        """Whether the rows are to mend a starting model, not to give it a new task."""
        return False

    @property
    def is_scored_whole(self) -> bool:
        """Whether a dev or test text counts even if an earlier split has it too."""
        return False

    @property
    def is_remembered(self) -> bool:
        """Whether a model keeps a record of these texts, so as not to be scored on them."""
        return True

    def examples(self) -> Splits:
        """The corpus as a network gets it."""
        return self.source

    def held_out(self) -> list[Tree]:
        """What no unlabelled text may repeat, a hidden test split included."""
        return self.source.dev + self.source.test + self.as_read.test

    def on_trees(
        self, trees: list[Tree], shape: Shape | Literal["parsed"], parser: str | None
    ) -> list[Tree]:
        """The same texts on other trees, with the labels that can be kept."""
        return reshaped(trees, shape, parser)

    # Loading.

    def prepare(self, learner: Learner, stage: str) -> Prepared:
        """The data for this learner, which the loaders then yield."""
        if not (hasattr(self, "prepared") and self.prepared.suits(learner.network, stage)):
            self.prepared = prepare(self, learner, stage, global_seed())
        return self.prepared

    @property
    def splits(self) -> Splits:
        """As they were prepared."""
        return self.prepared.main.splits

    def in_order(self, trees: list[Tree]) -> Batches:
        """All of the trees, whatever the number of devices."""
        vocabulary = self.prepared.learner.network.vocabulary
        return Batches(trees, vocabulary, self.eval_batch_size, most_words=_WORDS_PER_EVALUATION)

    def train_dataloader(self) -> Batches | WholeEpoch:
        assert self.trainer is not None and self.prepared.training is not None
        is_whole = self.prepared.learner.takes_whole_epochs
        seed = None if is_whole or self.trainer.overfit_batches else global_seed()  # type: ignore[attr-defined]
        batches = self._share(self.prepared.training.dataset, self.batch_size, seed)
        return WholeEpoch(batches) if is_whole else batches

    def val_dataloader(self) -> Batches | list[Batches]:
        return self._for_scoring("dev")

    def test_dataloader(self) -> Batches | list[Batches]:
        return self._for_scoring("test")

    def predict_dataloader(self) -> Batches:
        return self.in_order(self.splits.test)

    def _for_scoring(self, split: str) -> Batches | list[Batches]:
        loaders = [
            self._share(part.splits[split], self.eval_batch_size, None, _WORDS_PER_EVALUATION)
            for part in self.prepared.scored(split)
        ]
        return loaders[0] if len(loaders) == 1 else loaders

    def _share(
        self,
        trees: list[Tree] | WeightedDataset,
        size: int,
        seed: int | None,
        most_words: int | None = None,
    ) -> Batches:
        assert self.trainer is not None
        network = self.prepared.learner.network
        devices = self.trainer.global_rank, self.trainer.world_size
        by_length = network.leaves.lengths if self.by_length else None
        return Batches(trees, network.vocabulary, size, seed, by_length, *devices, most_words)
