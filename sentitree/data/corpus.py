"""What every data module shares: tree shapes, label sets and batches."""

import math
import os
from dataclasses import replace
from functools import cached_property
from typing import Literal

from lightning.pytorch import LightningDataModule

from sentitree.data.batches import Batches, WholeEpoch
from sentitree.data.splits import NAMES, Splits, sentence_trees
from sentitree.errors import SentitreeError
from sentitree.files import read_lines
from sentitree.inference.saved import load_parser
from sentitree.labels import correspondence
from sentitree.models import Network
from sentitree.text.tokeniser import Tokeniser
from sentitree.trees import NO_LABEL, Shape, Tree, shaped_trees


def reshaped(
    trees: list[Tree], shape: Shape | Literal["parsed"], parser: str | None = None
) -> list[Tree]:
    """The same sentences and root labels, on other trees."""
    if not trees:
        return []
    sentences = [tree.words for tree in trees]
    new = (
        load_parser(parser).parse(sentences)
        if shape == "parsed"
        else shaped_trees(sentences, shape)
    )
    return [tree.with_root_label(old.label) for tree, old in zip(new, trees, strict=True)]


class Corpus(LightningDataModule):
    """A source of labelled trees. A subclass implements `read`.

    Args:
        path: A local file or folder to read instead of the hub.
        batch_size: Trees in a training step, over all devices together. Under L-BFGS, the size of
            the chunks over which the gradient is summed.
        eval_batch_size: Trees in an evaluation step.
        by_length: Batch sentences of like length, which saves work for models that pad.
        task: `binary` drops neutral sentences and merges the classes on each side.
        shape: Replace the trees, keeping only root labels. By default a corpus's own trees are
            kept, and sentences without one are parsed.
        root_only: Ignore all labels but the roots'.
        parser: A parser's checkpoint or exported folder; the bundled one by default.
        unlabelled: A file with a sentence on each line, added to the training split without labels.
    """

    def __init__(
        self,
        path: str | None = None,
        batch_size: int = 25,
        eval_batch_size: int = 512,
        by_length: bool = False,
        task: Literal["fine", "binary"] = "fine",
        shape: Literal["gold", "parsed", "balanced", "left", "right", "random"] = "gold",
        root_only: bool = False,
        parser: str | None = None,
        unlabelled: str | None = None,
    ) -> None:
        super().__init__()
        if min(batch_size, eval_batch_size) < 1:
            raise ValueError("a batch size must be at least 1")
        self.path, self.task, self.shape, self.root_only = path, task, shape, root_only
        self.batch_size, self.eval_batch_size = batch_size, eval_batch_size
        self.by_length, self.parser, self.unlabelled = by_length, parser, unlabelled
        self.splits: Splits

    def read(self) -> Splits:
        raise NotImplementedError

    @cached_property
    def source(self) -> Splits:
        """The corpus as it was read."""
        return self.read()

    @cached_property
    def fingerprint(self) -> str:
        return self.source.fingerprint()

    def prepare_data(self) -> None:
        """Runs on one process first, so that the others find any download in the cache."""
        _ = self.source

    def setup(self, stage: str) -> None:
        if not hasattr(self, "splits"):
            self.prepare_for(self._network)
        self.require(stage)

    def require(self, stage: str) -> None:
        needed = {"fit": "train", "validate": "dev"}.get(stage, "test")
        if not self.splits[needed]:
            raise SentitreeError(f"{self.path or type(self).__name__}: has no {needed} data")

    def prepare_for(self, network: Network) -> None:
        """Set `splits` to the trees and labels that suit this network."""
        splits = self.source.binary() if self.task == "binary" else self.source
        if self.unlabelled is not None:
            splits = replace(splits, train=splits.train + self._unlabelled_trees(splits))
        shape = self.shape
        if shape == "gold" and not (splits.has_trees or network.builds_trees):
            shape = "parsed"
        if shape != "gold":
            splits = splits.mapped(lambda trees: reshaped(trees, shape, self.parser))
        elif self.root_only:
            splits = splits.mapped(lambda trees: [t.with_root_label(t.label) for t in trees])
        self.splits = _aligned(splits, network.labels) if network.labels else splits

    def sizes(self) -> dict[str, int]:
        return {name: len(self.splits[name]) for name in NAMES}

    def in_order(self, trees: list[Tree]) -> Batches:
        """All of the trees, whatever the number of devices."""
        return Batches(trees, self._network.vocabulary, self.eval_batch_size)

    @property
    def batches_per_epoch(self) -> int:
        return math.ceil(len(self.splits.train) / self.batch_size)

    def train_dataloader(self) -> Batches | WholeEpoch:
        assert self.trainer is not None
        task = self.trainer.lightning_module
        seed = None if task.full_batch else int(os.environ.get("PL_GLOBAL_SEED", "0"))
        batches = self._share("train", self.batch_size, seed)
        return batches if task.automatic_optimization else WholeEpoch(batches)

    def val_dataloader(self) -> Batches | list[Batches]:
        return self._share("dev", self.eval_batch_size) if self.splits.dev else []

    def test_dataloader(self) -> Batches:
        return self._share("test", self.eval_batch_size)

    @property
    def _network(self) -> Network:
        assert self.trainer is not None
        network = self.trainer.lightning_module.network
        assert isinstance(network, Network)
        return network

    def _share(self, split: str, size: int, seed: int | None = None) -> Batches:
        assert self.trainer is not None
        devices = self.trainer.global_rank, self.trainer.world_size
        trees, vocabulary = self.splits[split], self._network.vocabulary
        return Batches(trees, vocabulary, size, seed, self.by_length, *devices)

    def _unlabelled_trees(self, splits: Splits) -> list[Tree]:
        assert self.unlabelled is not None
        tokeniser = Tokeniser(splits.tokenisation)
        lines = read_lines(self.unlabelled)
        sentences = [words for line in lines for words, _ in tokeniser.sentences(line)]
        if not sentences:
            raise SentitreeError(f"{self.unlabelled}: holds no sentences")
        return sentence_trees(sentences, [NO_LABEL] * len(sentences))


def _aligned(splits: Splits, labels: tuple[str, ...]) -> Splits:
    """Data in a trained model's own labels, or in coarser ones that its labels fold into."""
    if splits.labels == labels:
        return splits
    names = [label.casefold() for label in labels]
    if correspondence(labels, splits.labels) is not None:
        return splits
    if {label.casefold() for label in splits.labels} <= set(names):
        return splits.relabelled([names.index(label.casefold()) for label in splits.labels], labels)
    if splits.has_trees and len(splits.labels) <= len(labels):  # tree files name no classes
        return replace(splits, labels=labels)
    raise SentitreeError(
        f"the data's labels ({', '.join(splits.labels)}) do not match the model's "
        f"({', '.join(labels)})"
    )
