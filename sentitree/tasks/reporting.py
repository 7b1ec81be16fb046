"""A task's losses and metrics, agreed on by all devices."""

import math
from collections.abc import Iterable, Mapping

import torch
from torch import Tensor

from sentitree.errors import SentitreeError
from sentitree.tasks.checkpointing import SelfContained

MONITOR = "val/score"


class Reporting(SelfContained):
    """Attributes:
    validation_prefix: What the names of a validation's metrics start with.
    losses: Of this epoch's steps, on this device.
    """

    validation_prefix = "val"
    losses: list[Tensor]

    @property
    def is_choosing(self) -> bool:
        """Whether this validation's model could become the best. A sanity check over the whole dev
        split is one of the model before its first epoch."""
        trainer = self.trainer
        is_whole = not trainer.sanity_checking or trainer.num_sanity_val_steps == math.inf
        return trainer.state.fn == "fit" and is_whole

    @property
    def epochs_begun(self) -> int:
        return self.current_epoch + 1 if self.global_step else 0

    def training_metrics(self) -> dict[str, float]:
        """What the epoch's calls of `loss` have measured, over all devices."""
        return {}

    def note_loss(self, loss: Tensor) -> None:
        self.losses.append(loss.detach())
        every, step = self.trainer.log_every_n_steps, self.global_step + 1  # type: ignore[attr-defined]
        if every and step % every == 0:
            self.log_at({"train/loss_step": self._finite(self.losses[-1])}, step)

    def mean_loss(self) -> float:
        """Over this epoch's steps and all devices."""
        return self._finite(torch.stack(self.losses).mean()) if self.losses else math.nan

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
        loss = {"loss": self.mean_loss()} if self.losses else {}
        self.report("train", loss | self.training_metrics())

    def report(self, prefix: str, metrics: Mapping[str, float]) -> None:
        """Log values on which all devices already agree."""
        named = {f"{prefix}/{name}": value for name, value in metrics.items()}
        fitting = self.trainer.state.fn == "fit"
        self.log_dict(named if fitting else named | {"step": 0.0}, logger=not fitting)
        if self.is_choosing:
            by_epoch = self.step_name == "epoch"
            self.log_at(named, self.epochs_begun if by_epoch else self.global_step)

    @property
    def step_name(self) -> str:
        """What the steps of its curves count: updates, if there is validation within an epoch."""
        interval = self.trainer.val_check_interval
        return "epoch" if isinstance(interval, float) and interval == 1 else "update"

    def log_at(self, metrics: dict[str, float], step: int) -> None:
        for logger in self.loggers:
            logger.log_metrics(metrics, step)

    def summed(self, values: Iterable[float]) -> list[float]:
        """Over all devices."""
        local = torch.tensor(list(values), dtype=torch.float32, device=self.device)
        totals: list[float] = self.trainer.strategy.reduce(local, reduce_op="sum").tolist()
        return totals
