"""What a task asks of its data, and what it gets. `preparing` leads from the one to the other."""

from dataclasses import dataclass
from typing import Literal

import torch

from sentitree.data.dataset import Balance, WeightedDataset
from sentitree.data.splits import NAMES, Splits
from sentitree.models import Network
from sentitree.trees import Shape

SPLIT_OF_STAGE = {"fit": "train", "validate": "dev", "test": "test", "predict": "test"}


@dataclass(frozen=True)
class Learner:
    """Attributes:
    network: It is only read. If it is built, the data comes in its classes.
    learns_labels: False if it learns only brackets.
    start_from: The model that it starts from.
    start_part: The part of that model which it prefers, if that is an exported folder.
    teachers: The models whose mean probabilities are its soft targets.
    takes_whole_epochs: Whether all the training data is one batch to it.
    device: Where the teachers run.
    """

    network: Network
    learns_labels: bool = True
    start_from: str | None = None
    start_part: str = "model"
    teachers: tuple[str, ...] = ()
    takes_whole_epochs: bool = False
    device: torch.device | str = "cpu"


@dataclass(frozen=True)
class Part:
    """One corpus, as a network gets it.

    Attributes:
        name: What its metrics are called, within a mixture.
        shape: The trees that replaced its own, if any did.
        parser: The one that parses its text; None for the bundled one.
        balance: How its classes are drawn.
        is_held_out: False if its dev split only repeats the training rows.
    """

    name: str
    splits: Splits
    shape: Shape | Literal["parsed"] | None
    parser: str | None
    balance: Balance
    is_held_out: bool

    @property
    def has_gold_trees(self) -> bool:
        return self.splits.has_trees and self.shape is None


@dataclass(frozen=True)
class Training:
    """What a fit needs besides the splits.

    Attributes:
        dataset: What an epoch is drawn from, in the network's classes.
        start: The starting model, if it is to be copied or compared with.
        shape: With the rest, what `record_in` notes in the network.
    """

    dataset: WeightedDataset
    start: Network | None
    shape: Shape | Literal["parsed"]
    parser: str | None
    has_long_texts: bool

    def record_in(self, network: Network, seen: dict[str, str]) -> None:
        """So that `predict` reads text as training did, and no test is on what it has `seen`."""
        network.shape, network.parser, network.seen = self.shape, self.parser, dict(seen)
        if self.has_long_texts:
            network.combination = "tree"


@dataclass(frozen=True)
class Prepared:
    """Attributes:
    parts: Each is scored apart, on rows that the network has not seen.
    main: The part whose scores are the headline.
    labels: The network's classes.
    seen: As `Network.seen` is once it has trained.
    training: None if the network is only scored.
    """

    learner: Learner
    stage: str
    parts: tuple[Part, ...]
    main: Part
    labels: tuple[str, ...]
    seen: dict[str, str]
    training: Training | None

    def scored(self, split: str) -> list[Part]:
        return [part for part in self.parts if part.splits[split]]

    def sizes(self) -> dict[str, int]:
        return {name: sum(len(part.splits[name]) for part in self.parts) for name in NAMES}

    def suits(self, network: Network, stage: str) -> bool:
        """It does not once a checkpoint has given the network other classes or another past."""
        is_same = (network.labels, network.seen) == (self.labels, self.seen) or not network.is_built
        return network is self.learner.network and self.stage in ("fit", stage) and is_same
