"""A task's optimiser, with its rates, schedule, penalty and clipping."""

from dataclasses import dataclass
from typing import Any, Literal

import torch
from lightning.pytorch.cli import LRSchedulerCallable, OptimizerCallable
from lightning.pytorch.strategies import SingleDeviceStrategy
from torch import nn
from torch.optim import Optimizer

from sentitree.models import WordTable
from sentitree.tasks import optimisers
from sentitree.tasks.adagrad import RowAdagrad
from sentitree.tasks.optimisers import Penalty, by_part
from sentitree.tasks.reporting import Reporting


@dataclass(kw_only=True, eq=False, repr=False)
class Optimising(Reporting):
    """`rates` and `l2` address parameters by any part of their dotted names, such as `leaves`,
    `cell`, `tensor` or `classifier`. The part nearest the end wins.

    Args:
        optimizer: Any torch optimiser; AdaGrad by default. L-BFGS takes the whole training split
            as its batch.
        lr_scheduler: Any torch scheduler.
        scheduler_interval: When the scheduler is stepped.
        warmup: If set, the rate rises linearly over this share of training, then falls to zero.
        rates: Learning rates that differ from the optimiser's.
        l2: Adds `l2 / 2 * |weight|²` to the loss. Biases are exempt.
        adapting_rate: Multiplies every rate if the starting model knows the task already, as its
            classifier carries over. At the full rates, the few rows of a rare class are learned by
            heart.
    """

    optimizer: OptimizerCallable | None = None
    lr_scheduler: LRSchedulerCallable | None = None
    scheduler_interval: Literal["step", "epoch"] = "step"
    warmup: float | None = None
    rates: dict[str, float] | None = None
    l2: dict[str, float] | None = None
    adapting_rate: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.adapting_rate <= 0:
            raise ValueError("adapting_rate must be positive")
        if self.warmup is not None and not 0 <= self.warmup <= 1:
            raise ValueError("warmup is a share of the training, from 0 to 1")
        if self.warmup is not None and self.lr_scheduler is not None:
            raise ValueError("warmup and lr_scheduler both set the rate; make one of them null")
        self.losses = []
        self.lr: float | None = self.sample_optimizer().defaults.get("lr")  # the `Tuner` sets it

    def sample_optimizer(self) -> Optimizer:
        """One of the kind that `optimizer` makes, which may be any function."""
        return (self.optimizer or RowAdagrad)([nn.Parameter(torch.zeros(1))])

    def idle_options(self) -> dict[str, str]:
        """The flags that can have no effect on this task, each with the reason."""
        idle = {
            f"model.{option}.{part}": "the model trains no such part"
            for option in ("rates", "l2")
            for part in (getattr(self, option) or {}).keys()
            - optimisers.trained_parts(self.network)
        }
        if self.lr_scheduler is None:
            idle["model.scheduler_interval"] = "there is no lr_scheduler"
        return idle

    def by_part(self, option: Literal["rates", "l2"]) -> dict[nn.Parameter, float | None]:
        return by_part(self.network, getattr(self, option) or {}, option)

    def configure_optimizers(self) -> Any:
        self.penalty = Penalty(self.by_part("l2"))
        groups = optimisers.parameter_groups(self.by_part("rates"), self.lr)
        optimizer = (self.optimizer or RowAdagrad)(groups)
        self._choose_sparsity(optimizer)
        for group in optimizer.param_groups if self.provenance.get("is_adapting") else ():
            group["lr"] *= self.adapting_rate
        if self.lr_scheduler is not None:
            scheduler = optimisers.schedule(self.lr_scheduler(optimizer), self.scheduler_interval)
        elif self.warmup is not None:
            total = self.trainer.estimated_stepping_batches
            rising = optimisers.rise_and_fall(optimizer, self.warmup, total)
            scheduler = optimisers.schedule(rising, "step")
        else:
            return optimizer
        return {"optimizer": optimizer, "lr_scheduler": scheduler}

    def _choose_sparsity(self, optimizer: Optimizer) -> None:
        """Sparse word gradients give the same update, but nothing else in torch accepts them."""
        is_possible = (
            type(optimizer) is RowAdagrad
            and self.device.type == "cpu"
            and isinstance(self.trainer.strategy, SingleDeviceStrategy)
            and self.trainer.gradient_clip_algorithm != "value"
        )
        for module in self.modules():
            if isinstance(module, WordTable):
                is_penalised = not self.penalty.strengths.keys().isdisjoint(module.parameters())
                module.sparse = is_possible and not is_penalised

    def on_before_optimizer_step(self, optimizer: Optimizer) -> None:
        scaler: Any = getattr(self.trainer.precision_plugin, "scaler", None)
        is_scaled = scaler is not None and optimizer.defaults.get("fused")
        if is_scaled and any(weight.grad is not None for weight in self.parameters()):
            # Lightning leaves that to a fused optimiser, which is after the penalty and clipping.
            scaler.unscale_(optimizer)
        self.penalty.add_gradient()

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
