"""What every data module shares: tree shapes, label sets and batches."""

import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Any, Literal

import numpy as np
from lightning.pytorch import LightningDataModule

from sentitree.data.batches import Batches, WholeEpoch
from sentitree.data.copies import Keys, packed, text_keys, unpacked
from sentitree.data.dataset import WeightedDataset
from sentitree.data.splits import NAMES, Splits
from sentitree.data.unlabelled import read_unlabelled
from sentitree.errors import SentitreeError
from sentitree.inference.saved import load_parser
from sentitree.models import Network
from sentitree.readers.table import counted
from sentitree.text.tokeniser import Tokeniser
from sentitree.trees import NO_LABEL, Shape, Tree, shaped_trees
from sentitree.trees.texts import text_trees
from sentitree.trees.tree import blocks

log = logging.getLogger(__name__)

_WORDS_PER_EVALUATION, _WORDS_RESHAPED_AT_ONCE = 25_000, 100_000
SPLIT_OF_STAGE = {"fit": "train", "validate": "dev", "test": "test", "predict": "test"}


def global_seed() -> int:
    """What `seed_everything` was given."""
    return int(os.environ.get("PL_GLOBAL_SEED", "0"))


def reshaped(
    trees: list[Tree], shape: Shape | Literal["parsed"], parser: str | None = None
) -> list[Tree]:
    """The same sentences and root labels, on other trees."""
    build = load_parser(parser).parse if shape == "parsed" else partial(shaped_trees, shape=shape)
    new: list[Tree] = []
    for block in blocks([len(tree.words) for tree in trees], _WORDS_RESHAPED_AT_ONCE):
        built = text_trees(
            [[part.words for part in tree.sentences] for tree in trees[block]], build
        )
        new += [
            tree.with_root_label(old.label) for tree, old in zip(built, trees[block], strict=True)
        ]
    return new


class Corpus(LightningDataModule):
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
        balance: How much more often rare classes are drawn; at 1 all are equal.
        noise: The share of the training draws that are mistyped copies.
    """

    def __init__(
        self,
        path: str | list[str] | None = None,
        batch_size: int = 25,
        eval_batch_size: int = 512,
        by_length: bool = False,
        task: Literal["fine", "binary"] = "fine",
        shape: Literal["gold", "parsed", "balanced", "left", "right", "random"] = "gold",
        root_only: bool = False,
        parser: str | None = None,
        unlabelled: str | list[str] | None = None,
        encoding: str | None = None,
        tokenisation: Literal["penn", "typed"] = "penn",
        train_limit: int | None = None,
        balance: float = 0.0,
        noise: float = 0.0,
    ) -> None:
        super().__init__()
        if min(batch_size, eval_batch_size) < 1:
            raise ValueError("a batch size must be at least 1")
        if balance < 0 or not 0 <= noise <= 1:
            raise ValueError("balance must not be negative, and noise goes from 0 to 1")
        if train_limit is not None and train_limit < 1:
            raise ValueError("train_limit must be at least 1")
        self.path, self.task, self.shape, self.root_only = path, task, shape, root_only
        self.batch_size, self.eval_batch_size = batch_size, eval_batch_size
        self.by_length, self.parser, self.unlabelled = by_length, parser, unlabelled
        self.encoding, self.train_limit = encoding, train_limit
        self.tokeniser = Tokeniser(tokenisation)
        self.balance, self.noise = balance, noise
        self.splits: Splits
        self.draws = WeightedDataset.once([])  # set by the task that is to train on them

    def read(self) -> Splits:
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
    def members(self) -> dict[str, Corpus]:
        """The corpora that are scored apart, by the names that their metrics get."""
        return {"": self}

    @property
    def main(self) -> Corpus:
        """The member whose scores are the headline."""
        return self

    @property
    def are_corrections(self) -> bool:
        """Whether the rows are to mend a starting model, not to give it a new task."""
        return False

    def scored(self, split: str) -> dict[str, Corpus]:
        return {name: corpus for name, corpus in self.members.items() if corpus.splits[split]}

    def draws_in(self, classes: tuple[str, ...]) -> WeightedDataset:
        return WeightedDataset.of(self.splits, classes, self.balance)

    def examples(self) -> Splits:
        """The corpus as a network gets it."""
        return self.source

    def prepare_data(self) -> None:
        """Runs on one process first, so that the others find any download in the cache."""
        _ = self.source

    def setup(self, stage: str) -> None:
        if not hasattr(self, "splits"):
            self.prepare_for(self._network)
        self.require(stage)
        # Now, since callbacks are set up before the task is, and some of them copy its weights.
        trainer: Any = self.trainer
        trainer.lightning_module.prepare(self, stage, trainer.strategy.root_device)

    def require(self, stage: str) -> None:
        if not self.splits[SPLIT_OF_STAGE[stage]]:
            raise SentitreeError(f"{self.origin}: has no {SPLIT_OF_STAGE[stage]} data")

    @property
    def origin(self) -> str:
        return str(self.path or type(self).__name__)

    def prepare_for(self, network: Network, beside: Iterable[Corpus] = ()) -> None:
        """Set `splits` to the trees and labels that suit this network, which is also to be scored
        on the corpora `beside` this one."""
        splits = self.examples()
        if self.task == "binary":
            splits, before = splits.binary(), splits
            neutral = sum(len(before[name]) - len(splits[name]) for name in NAMES)
            log.info("Left out %s that are neutral or unlabelled", counted(neutral, "row"))
        if self.train_limit is not None:
            chosen = np.random.default_rng(0).permutation(len(splits.train)) < self.train_limit
            splits = replace(splits, train=list(compress(splits.train, chosen)))
        if self.unlabelled is not None:
            # A search takes the test split out of `source`.
            held = [
                t for c in (self, *beside) for t in c.source.dev + c.source.test + c.as_read.test
            ]
            more = read_unlabelled(self.unlabelled, self.encoding, splits.tokenisation, held)
            splits = replace(splits, train=splits.train + more)
        if shape := self.shape_for(network):
            splits = splits.mapped(
                lambda trees: self.on_trees(trees, shape, self.parser_for(network))
            )
        elif self.root_only:
            splits = splits.mapped(lambda trees: [t.with_root_label(t.label) for t in trees])
        self.splits = splits.aligned(network.labels) if network.labels else splits

    def on_trees(
        self, trees: list[Tree], shape: Shape | Literal["parsed"], parser: str | None
    ) -> list[Tree]:
        """The same texts on other trees, with the labels that can be kept."""
        return reshaped(trees, shape, parser)

    def shape_for(self, network: Network) -> Shape | Literal["parsed"] | None:
        """The trees that replace the corpus's own, if any do."""
        if self.shape != "gold":
            return self.shape
        return None if self.source.has_trees or network.builds_trees else network.shape

    def parser_for(self, network: Network) -> str | None:
        return self.parser or network.parser

    def idle_options(self) -> dict[str, str]:
        """The arguments that can have no effect here, each with the reason."""
        idle = {}
        if not (self.path or self.unlabelled):
            idle["encoding"] = "no file is read"
        if self.path:
            idle["revision"] = "the data does not come from the hub"
        if not self.as_read.drawn:
            idle["split_seed"] = "the data comes with its splits"
        for name in {"dev", "test"} - {*self.as_read.drawn}:
            idle[f"{name}_fraction"] = f"no {name} split is drawn"
        return idle

    def teach(self, network: Network) -> None:
        """Note in a network that is to train on this corpus how it gets texts, and which."""
        network.shape = self.shape_for(network) or network.shape
        if self.parser is not None:
            network.parser = str(Path(self.parser).expanduser().resolve())
        if any(tree.parts for tree in self.splits.train):
            network.combination = "tree"
        self.remember(network, self.splits)

    def remember(self, network: Network, splits: Splits) -> None:
        for name in ("train", "dev"):
            known = unpacked(network.seen.get(name, ""))
            network.seen[name] = packed(known, self._keys_to_remember(splits, name))

    def _keys_to_remember(self, splits: Splits, name: str) -> Keys:
        return text_keys([tree for tree in splits[name] if tree.labels.max() != NO_LABEL])

    def leave_out_seen(self, network: Network, split: str) -> None:
        """A model is scored on no text that it trained on, nor tested on one that chose it."""
        earlier = NAMES[: NAMES.index(split)]
        known = np.concatenate([unpacked(network.seen.get(name, "")) for name in earlier])
        is_new = ~np.isin(text_keys(self.splits[split]), known)
        if not is_new.all():
            rows = f"{counted(len(is_new) - int(is_new.sum()), 'row')} of {len(is_new):,}"
            if not is_new.any() and not self.splits.train:
                raise SentitreeError(f"{self.origin}: the model has seen every row in training")
            log.warning("Left out of the %s data: %s that the model saw in training", split, rows)
            kept: dict[str, Any] = {split: list(compress(self.splits[split], is_new))}
            self.splits = replace(self.splits, **kept)

    def sizes(self) -> dict[str, int]:
        return {name: len(self.splits[name]) for name in NAMES}

    def in_order(self, trees: list[Tree]) -> Batches:
        """All of the trees, whatever the number of devices."""
        return Batches(
            trees, self._network.vocabulary, self.eval_batch_size, most_words=_WORDS_PER_EVALUATION
        )

    def train_dataloader(self) -> Batches | WholeEpoch:
        assert self.trainer is not None
        full_batch = self.trainer.lightning_module.full_batch
        is_fixed = full_batch or self.trainer.overfit_batches  # type: ignore[attr-defined]
        batches = self._share(self.draws, self.batch_size, None if is_fixed else global_seed())
        return WholeEpoch(batches) if full_batch else batches

    def val_dataloader(self) -> Batches | list[Batches]:
        return self._for_scoring("dev")

    def test_dataloader(self) -> Batches | list[Batches]:
        return self._for_scoring("test")

    def _for_scoring(self, split: str) -> Batches | list[Batches]:
        self.leave_out_seen(self._network, split)
        each = (corpus.splits[split] for corpus in self.scored(split).values())
        loaders = [
            self._share(trees, self.eval_batch_size, None, _WORDS_PER_EVALUATION) for trees in each
        ]
        return loaders[0] if len(loaders) == 1 else loaders

    def predict_dataloader(self) -> Batches:
        return self.in_order(self.splits.test)

    @property
    def _network(self) -> Network:
        assert self.trainer is not None
        network = self.trainer.lightning_module.network
        assert isinstance(network, Network)
        return network

    def _share(
        self,
        trees: list[Tree] | WeightedDataset,
        size: int,
        seed: int | None,
        most_words: int | None = None,
    ) -> Batches:
        assert self.trainer is not None
        devices = self.trainer.global_rank, self.trainer.world_size
        by_length = self._network.leaves.lengths if self.by_length else None
        return Batches(trees, self._network.vocabulary, size, seed, by_length, *devices, most_words)
