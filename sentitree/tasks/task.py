"""A network with a loss, under Lightning's loop."""

import logging
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal

import torch
from lightning.pytorch import Callback
from lightning.pytorch.utilities.compile import to_uncompiled
from torch import Tensor
from torch.optim import LBFGS

from sentitree.data import Corpus
from sentitree.data.prepared import Learner, Prepared, Training
from sentitree.errors import SentitreeError
from sentitree.inference import saved
from sentitree.models import Network, WordTable
from sentitree.tasks.optimisers import describe_optimizer
from sentitree.tasks.optimising import Optimising
from sentitree.tasks.transfer import copy_matching
from sentitree.trees import TreeBatch

log = logging.getLogger(__name__)

_NO_HYPERPARAMETERS = {"lr_scheduler", "scheduler_interval", "start_from"}
_KEPT_ON_RESUME = ("seed", "is_adapting", "before_training", "needs_no_epochs", "metrics")


@dataclass(kw_only=True, eq=False, repr=False)
class Task(Optimising):
    """Trains a network. A subclass supplies `make_network`, `loss` and the evaluation.

    Args:
        start_from: `bundled`, a checkpoint, an exported folder or a run id to take weights from.
        engine: `fast` compiles the cell, or replays it on a GPU. `auto` does so where that pays.

    Examples:
        >>> from sentitree.models import RNNCell
        >>> from sentitree.tasks import TreeClassifier
        >>> task = TreeClassifier(RNNCell(8), l2={"cell": 1e-4}, engine="eager")
        >>> task.network.is_built  # its data gives it a vocabulary and classes
        False
    """

    start_from: str | None = None
    engine: Literal["auto", "fast", "eager"] = "auto"

    takes_mixtures: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        sample = self.sample_optimizer()
        names = {option.name for option in fields(self) if option.init} - _NO_HYPERPARAMETERS
        self.hparams.update({n: getattr(self, n) for n in names - self.network.init_args.keys()})
        self.hparams["optimizer"] = describe_optimizer(sample)
        if isinstance(sample, LBFGS):
            from sentitree.tasks.full_batch import make_full_batch  # which is a kind of `Task`

            make_full_batch(self)

    def loss(self, batch: TreeBatch) -> Tensor:
        """Summed over the batch's trees, times its weight."""
        raise NotImplementedError

    def idle_options(self) -> dict[str, str]:
        idle = super().idle_options()
        for name, module in self.network.named_modules():
            if isinstance(module, WordTable) and (module.wanted_dim or 0) > module.dim:
                idle[f"model.{name}.dim"] = f"the pretrained vectors are only {module.dim} wide"
        if self.start_from is None:
            idle["model.adapting_rate"] = "there is no start_from"
        return idle

    # Its data.

    @property
    def has_corpus(self) -> bool:
        return isinstance(getattr(self.trainer, "datamodule", None), Corpus)

    @property
    def corpus(self) -> Corpus:
        return self.trainer.datamodule  # type: ignore[attr-defined]

    @property
    def data(self) -> Prepared:
        return self.corpus.prepared

    def check(self, corpus: Corpus, stage: str) -> None:
        """Refuse data with which the stage could measure nothing."""
        if len(corpus.members) > 1 and not self.takes_mixtures:
            raise SentitreeError(f"{type(self).__name__} takes one corpus, not a mixture")

    def learner(self, device: torch.device) -> Learner:
        """What it asks of its data."""
        return Learner(self.network, start_from=self.start_from, device=device)

    def take_data(self, corpus: Corpus, stage: str, device: torch.device) -> Prepared:
        """Have the corpus prepared, and size the network for it, unless both are done."""
        self.check(corpus, stage)
        data = corpus.prepare(self.learner(device), stage)
        if data.training is not None:
            if not self.network.is_built:
                self._build(data, data.training)
            data.training.record_in(self.network, data.seen)
        return data

    def _build(self, data: Prepared, training: Training) -> None:
        sentences = [tree.words for tree in training.dataset.trees]
        self.network.tokenisation = data.main.splits.tokenisation
        self.network.initialise(sentences, data.labels, training.start)
        if training.start is not None:
            self.provenance["is_adapting"] = self.copy_from(training.start, training)
        self.by_part("rates"), self.by_part("l2")  # they refuse a typo, before any run is opened

    def copy_from(self, start: Network, training: Training) -> bool:
        """Take what fits of the starting model's weights, and say whether it knows the task."""
        return copy_matching(start, self.network) == "all"

    def _take_trainers_data(self) -> None:
        try:
            trainer = self.trainer
        except RuntimeError:  # there is none
            return
        if self.has_corpus and trainer.state.fn is not None:
            self.take_data(self.corpus, trainer.state.fn.value, trainer.strategy.root_device)

    # Lightning's hooks.

    def configure_callbacks(self) -> list[Callback]:
        """The only hook before the callbacks are set up, some of which copy the weights."""
        self._take_trainers_data()
        return []

    def setup(self, stage: str) -> None:
        with suppress(ValueError):  # which says that it was not compiled
            to_uncompiled(self)
            log.info("Leaving out torch.compile, which cannot follow trees of changing shape")
        self._take_trainers_data()
        if stage == "fit":
            if not self.network.is_built:
                raise SentitreeError(
                    "with data of your own, first call task.network.initialise(sentences, labels)"
                )
            self.provenance["seed"] = int(torch.randint(2**31, ()))

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        stored = checkpoint[saved.KEY]
        self.provenance |= {key: stored[key] for key in _KEPT_ON_RESUME if key in stored}
        self._take_trainers_data()

    def on_fit_start(self) -> None:
        self.network.train()

    def on_train_start(self) -> None:
        self._callers_stream = torch.get_rng_state()

    def on_train_epoch_start(self) -> None:
        # Each epoch has a stream of its own, so a resumed run draws what an unbroken one would.
        epoch = self.provenance["seed"], self.current_epoch, self.global_rank
        torch.manual_seed(hash(epoch) % 2**63)
        self.losses.clear()

    def training_step(self, batch: TreeBatch, index: int) -> Tensor | None:
        loss = self.loss(batch)
        self.note_loss(loss)
        return loss

    def on_train_end(self) -> None:
        torch.set_rng_state(self._callers_stream)
