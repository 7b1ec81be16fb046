"""Every model's share of Lightning's loop: set-up, optimisers, the step and its metrics."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal

import torch
from lightning.pytorch.cli import LRSchedulerCallable, OptimizerCallable
from lightning.pytorch.strategies import SingleDeviceStrategy
from lightning.pytorch.utilities.compile import to_uncompiled
from torch import Tensor, nn
from torch.optim import LBFGS, Optimizer

from sentitree.data import Corpus
from sentitree.data.batches import Batches
from sentitree.data.corpus import global_seed
from sentitree.data.dataset import WeightedDataset
from sentitree.errors import SentitreeError
from sentitree.inference import saved
from sentitree.models import Network, WordTable
from sentitree.tasks import optimisers
from sentitree.tasks.adagrad import RowAdagrad
from sentitree.tasks.checkpointing import SelfContained
from sentitree.tasks.full_batch import FullBatch, iterate
from sentitree.tasks.optimisers import Penalty, by_part
from sentitree.tasks.transfer import copy_matching, seen_by_any
from sentitree.trees import TreeBatch

log = logging.getLogger(__name__)

MONITOR = "val/score"


class Task(SelfContained):
    """Trains a network. A subclass supplies `loss` and the evaluation.

    `rates` and `l2` address parameters by any part of their dotted names, such as `leaves`, `cell`,
    `tensor` or `classifier`. The part nearest the end wins.

    Args:
        optimizer: Any torch optimiser; AdaGrad by default. L-BFGS takes the whole training split
            as its batch.
        lr_scheduler: Any torch scheduler.
        scheduler_interval: When the scheduler is stepped.
        warmup: If set, the rate rises linearly over this share of training, then falls to zero.
        rates: Learning rates that differ from the optimiser's.
        l2: Adds `l2 / 2 * |weight|²` to the loss. Biases are exempt.
        start_from: `bundled`, a checkpoint, an exported folder or a run id to take weights from.
        adapting_rate: Multiplies every rate if that model knows the task already, as its classifier
            carries over. At the full rates, the few rows of a rare class are learned by heart.
        engine: `fast` compiles the cell, or replays it on a GPU. `auto` does so where that pays.
    """

    takes_mixtures = False
    part = "model"  # of an exported folder, the one that it would rather start from

    def __init__(
        self,
        network: Network,
        optimizer: OptimizerCallable | None = None,
        lr_scheduler: LRSchedulerCallable | None = None,
        scheduler_interval: Literal["step", "epoch"] = "step",
        warmup: float | None = None,
        rates: dict[str, float] | None = None,
        l2: dict[str, float] | None = None,
        start_from: str | None = None,
        engine: Literal["auto", "fast", "eager"] = "auto",
        adapting_rate: float = 1.0,
    ) -> None:
        super().__init__(network)
        self.make_optimizer: Callable[..., Optimizer] = optimizer or RowAdagrad
        self.make_scheduler, self.scheduler_interval = lr_scheduler, scheduler_interval
        self.warmup, self.start_from, self.engine = warmup, start_from, engine
        self.rates, self.l2, self.adapting_rate = rates or {}, l2 or {}, adapting_rate
        sample = self.make_optimizer([nn.Parameter(torch.zeros(1))])
        self.lr: float | None = sample.defaults.get("lr")
        self.hparams.update(optimizer=optimisers.describe_optimizer(sample), engine=engine)
        self.hparams.update(
            warmup=warmup, rates=self.rates, l2=self.l2, adapting_rate=adapting_rate
        )
        self.full_batch, self._takes_rows = isinstance(sample, LBFGS), type(sample) is RowAdagrad
        self.automatic_optimization = not self.full_batch
        if adapting_rate <= 0:
            raise ValueError("adapting_rate must be positive")
        if warmup is not None and not 0 <= warmup <= 1:
            raise ValueError("warmup is a share of the training, from 0 to 1")
        if warmup is not None and lr_scheduler is not None:
            raise ValueError("warmup and lr_scheduler both set the rate; make one of them null")
        for name, value in {"warmup": warmup, "lr_scheduler": lr_scheduler, "rates": rates}.items():
            if self.full_batch and value not in (None, {}):
                raise ValueError(f"L-BFGS finds its own step; pass --model.{name} null")
        self.validation_prefix = "val"
        # The networks that this one learns from. In a dict, they are no submodules.
        self.sources: dict[str, Network] = {}
        self._draws: WeightedDataset | None = None
        self._losses: list[Tensor] = []

    def loss(self, batch: TreeBatch) -> Tensor:
        """Summed over the batch's trees, times its weight."""
        raise NotImplementedError

    def training_metrics(self) -> dict[str, float]:
        """What the epoch's calls of `loss` have measured, over all devices."""
        return {}

    def check(self, corpus: Corpus, stage: str) -> None:
        """Refuse data with which the stage could measure nothing."""
        if len(corpus.members) > 1 and not self.takes_mixtures:
            raise SentitreeError(f"{type(self).__name__} takes one corpus, not a mixture")

    def copy_from(self, start: Network) -> bool:
        """Take what fits of the starting model's weights, and say whether that is all of them."""
        return copy_matching(start, self.network)

    def labels_to_learn(self, corpus: Corpus) -> tuple[str, ...]:
        return ()

    @property
    def has_corpus(self) -> bool:
        return isinstance(getattr(self.trainer, "datamodule", None), Corpus)

    @property
    def corpus(self) -> Corpus:
        return self.trainer.datamodule  # type: ignore[attr-defined]

    def prepare(self, corpus: Corpus, stage: str, device: torch.device) -> None:
        """Size the network for the corpus and settle what is drawn from it, unless that is done.
        A teacher runs on `device`."""
        self.check(corpus, stage)
        network = self.network
        if network.is_built and (stage != "fit" or corpus.draws is self._draws):
            return
        if self.start_from is not None and (not network.is_built or corpus.are_corrections):
            path = saved.named(self.start_from)
            part = self.part if (path / f"{self.part}.json").exists() else "model"
            self.sources["start"] = saved.load_network(path, part)
        labels = network.labels if network.is_built else self.labels_to_learn(corpus)
        draws = self.annotated(corpus, labels, device)
        corpus.draws = self._draws = (
            draws.with_noise(corpus.noise, global_seed()) if corpus.noise else draws
        )
        if not network.is_built:
            self._build(corpus, labels)
        self.sources.pop("teacher", None)  # it has given all its answers

    def _build(self, corpus: Corpus, labels: tuple[str, ...]) -> None:
        network, start = self.network, self.sources.get("start")
        network.tokenisation = corpus.splits.tokenisation
        network.initialise([tree.words for tree in corpus.draws.trees], labels, start)
        if start is not None:
            self.provenance["is_adapting"] = self.copy_from(start) and not corpus.are_corrections
        network.seen = seen_by_any(network, *self.sources.values())
        for option in ("rates", "l2"):
            by_part(network, getattr(self, option), option)  # refuses a typo at once

    def annotated(
        self, corpus: Corpus, labels: tuple[str, ...], device: torch.device
    ) -> WeightedDataset:
        """The training trees in these labels, with whatever else the loss needs."""
        return corpus.draws_in(labels)

    def idle_options(self) -> dict[str, str]:
        """The flags that can have no effect on this task, each with the reason."""
        idle = {
            f"model.{option}.{part}": "the model trains no such part"
            for option in ("rates", "l2")
            for part in getattr(self, option).keys() - optimisers.trained_parts(self.network)
        }
        for name, module in self.network.named_modules():
            if isinstance(module, WordTable) and (module.wanted_dim or 0) > module.dim:
                idle[f"model.{name}.dim"] = f"the pretrained vectors are only {module.dim} wide"
        if self.start_from is None:
            idle["model.adapting_rate"] = "there is no start_from"
        if self.make_scheduler is None:
            idle["model.scheduler_interval"] = "there is no lr_scheduler"
        if self.full_batch:
            idle["trainer.limit_train_batches"] = "L-BFGS takes all the data as one batch"
        return idle

    def setup(self, stage: str) -> None:
        with suppress(ValueError):  # which says that it was not compiled
            to_uncompiled(self)
            log.info("Leaving out torch.compile, which cannot follow trees of changing shape")
        if stage == "fit":
            if not self.network.is_built:
                raise SentitreeError(
                    "with data of your own, first call task.network.initialise(sentences, labels)"
                )
            self.provenance["seed"] = int(torch.randint(2**31, ()))

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        self.provenance |= {
            k: v for k, v in checkpoint[saved.KEY].items() if k in ("seed", "is_adapting")
        }

    def configure_optimizers(self) -> Any:
        self._penalty = Penalty(by_part(self.network, self.l2, "l2"))
        self._choose_sparsity()
        rates = by_part(self.network, self.rates, "rates")
        optimizer = self.make_optimizer(optimisers.parameter_groups(rates, self.lr))
        for group in optimizer.param_groups if self.provenance.get("is_adapting") else ():
            group["lr"] *= self.adapting_rate
        if self.make_scheduler is not None:
            scheduler = optimisers.schedule(self.make_scheduler(optimizer), self.scheduler_interval)
        elif self.warmup is not None:
            total = self.trainer.estimated_stepping_batches
            scheduler = optimisers.schedule(
                optimisers.rise_and_fall(optimizer, self.warmup, total), "step"
            )
        else:
            return optimizer
        return {"optimizer": optimizer, "lr_scheduler": scheduler}

    def _choose_sparsity(self) -> None:
        """Sparse word gradients give the same update, but nothing else in torch accepts them."""
        possible = (
            self._takes_rows
            and self.device.type == "cpu"
            and isinstance(self.trainer.strategy, SingleDeviceStrategy)
            and self.trainer.gradient_clip_algorithm != "value"
        )
        for module in self.modules():
            if isinstance(module, WordTable):
                module.sparse = possible and self._penalty.strengths.keys().isdisjoint(
                    module.parameters()
                )

    def on_fit_start(self) -> None:
        if self.has_corpus:
            self.corpus.teach(self.network)
        self.network.train()

    def on_train_start(self) -> None:
        self._callers_stream = torch.get_rng_state()
        self._objective = FullBatch(self.loss, self._penalty, self.trainer.strategy)

    def on_train_epoch_start(self) -> None:
        # Each epoch has a stream of its own, so a resumed run draws what an unbroken one would.
        torch.manual_seed(
            hash((self.provenance["seed"], self.current_epoch, self.global_rank)) % 2**63
        )
        self._losses.clear()

    def on_train_end(self) -> None:
        torch.set_rng_state(self._callers_stream)
        del self._objective

    def training_step(self, batch: TreeBatch, index: int) -> Tensor | None:
        if self.full_batch:
            self._iterate(batch)
            return None
        loss = self.loss(batch)
        self._losses.append(loss.detach())
        every, step = self.trainer.log_every_n_steps, self.global_step + 1  # type: ignore[attr-defined]
        if every and step % every == 0:
            self._log({"train/loss_step": self._finite(self._losses[-1])}, step)
        return loss

    def _iterate(self, chunks: Batches | TreeBatch) -> None:
        optimizer: Any = self.optimizers()
        weights = optimizer.param_groups[0]["params"]
        losses = iterate(optimizer, lambda: self._objective(chunks, weights), self._on_iteration)
        for iteration, loss in list(losses.items())[bool(self.current_epoch) :]:
            self._log({"train/loss_by_iteration": loss}, iteration)

    def _on_iteration(self, iteration: int, loss: float) -> None:
        self._losses[:] = [torch.tensor(loss, device=self.device)]
        self.mean_loss()
        if (
            bar := getattr(self.trainer.progress_bar_callback, "train_progress_bar", None)
        ) is not None:
            bar.set_postfix_str(f"iteration {iteration}, loss {loss:.4f}")

    def on_before_optimizer_step(self, optimizer: Optimizer) -> None:
        scaler: Any = getattr(self.trainer.precision_plugin, "scaler", None)
        is_scaled = scaler is not None and optimizer.defaults.get("fused")
        if is_scaled and any(weight.grad is not None for weight in self.parameters()):
            # Lightning leaves that to a fused optimiser, which is after the penalty and clipping.
            scaler.unscale_(optimizer)
        if not self.full_batch:
            self._penalty.add_gradient()

    def configure_gradient_clipping(
        self,
        optimizer: Optimizer,
        gradient_clip_val: float | None = None,
        gradient_clip_algorithm: str | None = None,
    ) -> None:
        if gradient_clip_val and gradient_clip_algorithm != "value":
            optimisers.clip_norm(optimizer, gradient_clip_val)
        elif gradient_clip_val:
            weights = (weight for group in optimizer.param_groups for weight in group["params"])
            nn.utils.clip_grad_value_(weights, gradient_clip_val)

    def mean_loss(self) -> float:
        """Over this epoch's steps and all devices."""
        return self._finite(torch.stack(self._losses).mean()) if self._losses else math.nan

    def _finite(self, local: Tensor) -> float:
        """The devices' mean. Reading it makes a GPU wait, so it is rare."""
        if not math.isfinite(loss := float(self.trainer.strategy.reduce(local.clone()))):
            raise SentitreeError(
                f"the loss became {loss} in epoch {self.current_epoch + 1}; lower the learning rate"
            )
        return loss

    def on_validation_start(self) -> None:
        self.mean_loss()  # or weights that have diverged could be saved as the best

    def on_train_epoch_end(self) -> None:
        self.report(
            "train", ({"loss": self.mean_loss()} if self._losses else {}) | self.training_metrics()
        )

    def report(self, prefix: str, metrics: Mapping[str, float]) -> None:
        """Log values on which all devices already agree."""
        named = {f"{prefix}/{name}": value for name, value in metrics.items()}
        trainer = self.trainer
        fitting = trainer.state.fn == "fit"
        self.log_dict(named if fitting else named | {"step": 0.0}, logger=not fitting)
        if fitting and not trainer.sanity_checking:
            by_epoch = self.step_name == "epoch"
            self._log(named, self.current_epoch + 1 if by_epoch else self.global_step)

    @property
    def step_name(self) -> str:
        """What the steps of its curves count: updates, if there is validation within an epoch."""
        interval = self.trainer.val_check_interval
        return "epoch" if isinstance(interval, float) and interval == 1 else "update"

    def _log(self, metrics: dict[str, float], step: int) -> None:
        for logger in self.loggers:
            logger.log_metrics(metrics, step)

    def summed(self, values: Iterable[float]) -> list[float]:
        """Over all devices."""
        local = torch.tensor(list(values), dtype=torch.float32, device=self.device)
        totals: list[float] = self.trainer.strategy.reduce(local, reduce_op="sum").tolist()
        return totals
