"""The training loop's share of every model: set-up, optimisers, metrics and checkpoints."""

import math
import multiprocessing
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import torch
from lightning.pytorch import LightningModule
from lightning.pytorch.cli import LRSchedulerCallable, OptimizerCallable
from lightning.pytorch.strategies import SingleDeviceStrategy
from torch import Tensor, nn
from torch.optim import LBFGS, Optimizer

from sentitree.data import Corpus
from sentitree.data.batches import Batches
from sentitree.errors import SentitreeError
from sentitree.inference import saved
from sentitree.models import Network, WordTable
from sentitree.models.component import rebuild
from sentitree.tasks.adagrad import RowAdagrad
from sentitree.tasks.full_batch import Objective, iterate
from sentitree.tasks.optimisers import (
    by_part,
    clip_norm,
    parameter_groups,
    rise_and_fall,
    schedule,
    trained_parts,
)
from sentitree.tasks.steps import StepListener, listeners, needs_lightnings_steps
from sentitree.tasks.transfer import copy_matching
from sentitree.trees import TreeBatch

MONITOR = "val/score"
_STEPS_BETWEEN_CHECKS = 100


class Task(LightningModule):
    """Trains a network. A subclass supplies `loss` and the evaluation.

    `rates` and `l2` address parameters by any part of their dotted names, such as `leaves`, `cell`,
    `tensor` or `classifier`. The part nearest the end wins.

    Args:
        optimizer: Any torch optimiser; AdaGrad by default. L-BFGS takes the whole training split
            as its batch.
        lr_scheduler: Stepped after each update.
        warmup: If set, the rate rises linearly over this share of training, then falls to zero.
        rates: Learning rates that differ from the optimiser's.
        l2: Adds `l2 / 2 * |weight|²` to the loss. Biases are exempt.
        start_from: `bundled`, a checkpoint or an exported folder to take weights from.
    """

    def __init__(
        self,
        network: Network,
        optimizer: OptimizerCallable | None = None,
        lr_scheduler: LRSchedulerCallable | None = None,
        warmup: float | None = None,
        rates: dict[str, float] | None = None,
        l2: dict[str, float] | None = None,
        start_from: str | None = None,
    ) -> None:
        super().__init__()
        self.network = network
        self.make_optimizer: Callable[..., Optimizer] = optimizer or RowAdagrad
        self.make_scheduler, self.warmup = lr_scheduler, warmup
        self.rates, self.l2, self.start_from = rates or {}, l2 or {}, start_from
        self._optimizer_type = type(self.make_optimizer([nn.Parameter(torch.zeros(1))]))
        self.full_batch = issubclass(self._optimizer_type, LBFGS)
        if warmup is not None and not 0 <= warmup <= 1:
            raise ValueError("warmup is a share of the training, from 0 to 1")
        if warmup is not None and lr_scheduler is not None:
            raise ValueError("warmup and lr_scheduler both set the rate; make one of them null")
        for name, value in {"warmup": warmup, "lr_scheduler": lr_scheduler, "rates": rates}.items():
            if self.full_batch and value not in (None, {}):
                raise ValueError(f"L-BFGS finds its own step; pass --model.{name} null")
        self.automatic_optimization = not self.full_batch
        self._listeners: list[StepListener] = []
        self._penalised: list[tuple[nn.Parameter, float]] = []
        self._losses: list[Tensor] = []
        self._sends_manifest = False
        self.validation_prefix = "val"
        self.provenance: dict[str, Any] = {}  # further JSON values for the checkpoint

    def __setattr__(self, name: str, value: Any) -> None:
        # Lightning sets this some forty times a step, and a module's own checks are slow.
        if name == "_current_fx_name":
            self.__dict__[name] = value
        else:
            super().__setattr__(name, value)

    def loss(self, batch: TreeBatch) -> Tensor:
        """Summed over the batch's trees."""
        raise NotImplementedError

    def training_metrics(self) -> dict[str, float]:
        """What the epoch's calls of `loss` have measured, over all devices."""
        return {}

    @property
    def corpus(self) -> Corpus:
        corpus = self.trainer.datamodule  # type: ignore[attr-defined]
        assert isinstance(corpus, Corpus), "pass a sentitree data module to the trainer"
        return corpus

    def setup(self, stage: str) -> None:
        self.check(self.corpus, stage)
        self.prepare(self.corpus)
        if stage == "fit":
            # Manual optimisation takes a whole epoch as its batch.
            self.automatic_optimization = not self.full_batch and (
                self.make_scheduler is not None or needs_lightnings_steps(self.trainer)
            )
            self._listeners = listeners(self.trainer)

    def check(self, corpus: Corpus, stage: str) -> None:
        """Refuse data with which the stage could measure nothing."""

    def prepare(self, corpus: Corpus) -> None:
        """Size the network for the corpus, unless a checkpoint has done so."""
        if self.network.is_built:
            return
        start = None
        if self.start_from is not None:
            start = saved.load_network(
                saved.BUNDLED if self.start_from == "bundled" else self.start_from
            )
        self.network.tokenisation = corpus.splits.tokenisation
        sentences = [tree.words for tree in corpus.splits.train]
        self.network.initialise(sentences, self.labels_to_learn(corpus), start)
        if start is not None:
            copy_matching(start, self.network)
            self.network.seen = dict(start.seen)
        for option in ("rates", "l2"):
            by_part(self.network, getattr(self, option), option)  # refuses a typo at once

    def idle_options(self) -> dict[str, str]:
        """The flags that can have no effect on this task, each with the reason."""
        parts = trained_parts(self.network)
        idle = {
            f"model.{option}.{part}": "the model trains no such part"
            for option in ("rates", "l2")
            for part in getattr(self, option).keys() - parts
        }
        for name, module in self.network.named_modules():
            if isinstance(module, WordTable) and (module.wanted_dim or 0) > module.dim:
                idle[f"model.{name}.dim"] = f"the pretrained vectors are only {module.dim} wide"
        if self.full_batch:
            idle["trainer.limit_train_batches"] = "L-BFGS takes all the data as one batch"
        return idle

    def on_fit_start(self) -> None:
        self.corpus.teach(self.network)

    def teardown(self, stage: str) -> None:
        # Of a fit in spawned processes, only the state dict comes back to the first one.
        launcher = self.trainer.strategy.launcher
        if stage == "fit" and launcher is not None and multiprocessing.parent_process() is not None:
            self._sends_manifest = hasattr(launcher, "get_extra_results")

    def state_dict(self, *args: Any, **kwargs: Any) -> dict[str, Any]:  # type: ignore[override]
        state = super().state_dict(*args, **kwargs)
        return state | {saved.KEY: saved.manifest(self.network)} if self._sends_manifest else state

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if saved.KEY in state_dict:
            saved.allocate(self.network, state_dict[saved.KEY])
        return super().load_state_dict(state_dict, *args, **kwargs)

    def labels_to_learn(self, corpus: Corpus) -> tuple[str, ...]:
        return ()

    def configure_optimizers(self) -> Any:
        rates, l2 = by_part(self.network, self.rates, "rates"), by_part(self.network, self.l2, "l2")
        self._penalised = [(p, strength) for p, strength in l2.items() if strength and p.ndim > 1]
        self._choose_sparsity()
        if self.full_batch:
            self._objective = Objective(self, list(rates), self._loss_is_repeatable)
            return self.make_optimizer(list(rates))
        optimizer = self.make_optimizer(parameter_groups(rates))
        if self.make_scheduler is not None:
            scheduler: object = self.make_scheduler(optimizer)
        elif self.warmup is not None:
            total = self.trainer.estimated_stepping_batches
            total *= 1 if self.automatic_optimization else self.corpus.batches_per_epoch
            scheduler = rise_and_fall(optimizer, self.warmup, total)
        else:
            return optimizer
        return {"optimizer": optimizer, "lr_scheduler": schedule(scheduler)}

    def _choose_sparsity(self) -> None:
        """Sparse word gradients give the same update, but nothing else in torch accepts them."""
        possible = (
            self._optimizer_type is RowAdagrad
            and self.device.type == "cpu"
            and isinstance(self.trainer.strategy, SingleDeviceStrategy)
            and self.trainer.gradient_clip_algorithm != "value"
        )
        penalised = {parameter for parameter, _ in self._penalised}
        for module in self.modules():
            if isinstance(module, WordTable):
                module.sparse = possible and penalised.isdisjoint(module.parameters())

    def on_train_epoch_start(self) -> None:
        # Each epoch has a stream of its own, so a resumed run draws what an unbroken one would.
        seed = int(os.environ.get("PL_GLOBAL_SEED", torch.initial_seed() % 2**32))
        torch.manual_seed(hash((seed, self.current_epoch, self.global_rank)) % 2**63)
        self.network.train()
        self._losses.clear()

    def training_step(self, batch: TreeBatch | Batches, index: int) -> Tensor | None:
        if isinstance(batch, TreeBatch):
            return self._step_loss(batch)
        if self.full_batch:
            self._step_on_everything(batch)
        else:
            self._step_through(batch)
        return None

    def _step_loss(self, batch: TreeBatch) -> Tensor:
        for listener in self._listeners:
            listener.on_step(self)
        loss = self.loss(batch) * batch.weight
        self._losses.append(loss.detach())
        if len(self._losses) % _STEPS_BETWEEN_CHECKS == 0:
            self.mean_loss()
        return loss

    def _step_through(self, batches: Batches) -> None:
        """What Lightning's loop would do, without its calls on every callback at every step."""
        (optimizer,), device = self.trainer.optimizers, self.device
        schedulers = [config.scheduler for config in self.trainer.lr_scheduler_configs]
        plain = type(optimizer) is RowAdagrad and not schedulers  # a scheduler counts on `step`
        step = optimizer.update if plain else optimizer.step  # type: ignore[attr-defined]
        for batch in batches:
            optimizer.zero_grad()
            self._step_loss(batch.to(device)).backward()
            self.penalise()
            step()
            for scheduler in schedulers:
                scheduler.step()
        counter = self.trainer.fit_loop.epoch_loop.manual_optimization.optim_step_progress
        counter.total.completed += len(batches)  # this is `trainer.global_step`

    def on_before_optimizer_step(self, optimizer: Optimizer) -> None:
        if not self.full_batch:
            self.penalise()

    def configure_gradient_clipping(
        self,
        optimizer: Optimizer,
        gradient_clip_val: float | None = None,
        gradient_clip_algorithm: str | None = None,
    ) -> None:
        if gradient_clip_val and gradient_clip_algorithm != "value":
            clip_norm(optimizer, gradient_clip_val)
        else:
            self.clip_gradients(optimizer, gradient_clip_val, gradient_clip_algorithm)

    def penalty(self) -> Tensor | float:
        return sum(l2 / 2 * p.detach().square().sum() for p, l2 in self._penalised)

    def penalise(self) -> None:
        """Adds the gradient of `penalty`."""
        for parameter, strength in self._penalised:
            if parameter.grad is not None:
                parameter.grad.add_(parameter.detach(), alpha=strength)

    def _step_on_everything(self, chunks: Batches) -> None:
        def report(iteration: int, loss: float) -> None:
            self._losses = [torch.tensor(loss, device=self.device)]
            self.mean_loss()
            for listener in self._listeners:
                listener.on_objective(iteration, loss)

        for listener in self._listeners:
            listener.on_step(self)
        optimizer: Any = self.optimizers()
        losses = iterate(optimizer, lambda: self._objective(chunks), report)
        for logger in self.loggers:
            for iteration, loss in list(losses.items())[bool(self.current_epoch) :]:
                logger.log_metrics({"train/loss_by_iteration": loss}, iteration)

    @property
    def _loss_is_repeatable(self) -> bool:
        """Whether threads can share the chunks and still give the same loss each time."""
        return False

    def mean_loss(self) -> float:
        """Over this epoch's steps and all devices. Reading it makes a GPU wait, so it is rare."""
        loss = float(self.trainer.strategy.reduce(torch.stack(self._losses).mean()))
        if not math.isfinite(loss):
            raise SentitreeError(
                f"the loss became {loss} in epoch {self.current_epoch + 1}; lower the learning rate"
            )
        return loss

    def on_train_epoch_end(self) -> None:
        if self._losses:
            self.report("train", {"loss": self.mean_loss(), **self.training_metrics()})

    def report(self, prefix: str, metrics: Mapping[str, float]) -> None:
        """Log values on which all devices already agree, with the epoch as their step."""
        named = {f"{prefix}/{name}": value for name, value in metrics.items()}
        fitting = self.trainer.state.fn == "fit"
        # Lightning's own step would count batches, of which an epoch may be just one.
        self.log_dict(named if fitting else named | {"step": 0.0}, logger=not fitting)
        if fitting and not self.trainer.sanity_checking:
            for logger in self.loggers:
                logger.log_metrics(named, self.current_epoch + 1)

    def summed(self, values: Iterable[float]) -> list[float]:
        """Over all devices."""
        local = torch.tensor(list(values), dtype=torch.float32, device=self.device)
        totals: list[float] = self.trainer.strategy.reduce(local, reduce_op="sum").tolist()
        return totals

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[saved.KEY] = self.provenance | saved.manifest(self.network)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """The checkpoint owns the vocabulary and labels, whatever data is at hand."""
        saved.allocate(self.network, checkpoint[saved.KEY])

    @classmethod
    def load_from_checkpoint(cls, checkpoint_path: str | Path, **options: Any) -> Self:  # type: ignore[override]
        """The network as it was saved. `options` are this class's other arguments."""
        checkpoint = saved.read_checkpoint(checkpoint_path)
        parts = checkpoint[saved.KEY]["network"]["init_args"]
        task = cls(**{name: rebuild(value) for name, value in parts.items()}, **options)
        task.on_load_checkpoint(checkpoint)
        task.load_state_dict(checkpoint["state_dict"])
        return task
