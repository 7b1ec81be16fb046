"""The task that trains by L-BFGS, for which all the training data is one batch."""

from dataclasses import replace
from functools import cache
from typing import Any

import torch
from torch.optim import Optimizer

from sentitree.data.batches import Batches
from sentitree.data.prepared import Learner
from sentitree.tasks.lbfgs import Objective, iterate
from sentitree.tasks.task import Task
from sentitree.trees import TreeBatch


class FullBatchTask(Task):
    """It has no loss of its own. `make_full_batch` joins it to a task that has one."""

    def learner(self, device: torch.device) -> Learner:
        return replace(super().learner(device), takes_whole_epochs=True)

    def idle_options(self) -> dict[str, str]:
        idle = {"trainer.limit_train_batches": "L-BFGS takes all the data as one batch"}
        return super().idle_options() | idle

    def on_train_start(self) -> None:
        super().on_train_start()
        self._objective = Objective(self.loss, self.penalty, self.trainer.strategy)

    def training_step(self, batch: Batches | TreeBatch, index: int) -> None:
        """An epoch's iterations."""
        optimizer: Any = self.optimizers()
        weights = optimizer.param_groups[0]["params"]
        losses = iterate(optimizer, lambda: self._objective(batch, weights), self._on_iteration)
        for iteration, loss in list(losses.items())[bool(self.current_epoch) :]:
            self.log_at({"train/loss_by_iteration": loss}, iteration)

    def _on_iteration(self, iteration: int, loss: float) -> None:
        self.losses[:] = [torch.tensor(loss, device=self.device)]
        self.mean_loss()
        bar = getattr(self.trainer.progress_bar_callback, "train_progress_bar", None)
        if bar is not None:
            bar.set_postfix_str(f"iteration {iteration}, loss {loss:.4f}")

    def on_before_optimizer_step(self, optimizer: Optimizer) -> None:
        """The objective has the penalty already."""

    def on_train_end(self) -> None:
        super().on_train_end()
        del self._objective

    def __reduce__(self) -> Any:
        """Pickle could not find the joined class by its name."""
        return _joined_instance, (self.made_as,), self.__getstate__()


def make_full_batch(task: Task) -> None:
    """Its own class comes first, so that whatever that overrides still counts."""
    for option in ("warmup", "lr_scheduler", "rates"):
        if getattr(task, option) not in (None, {}):
            raise ValueError(f"L-BFGS finds its own step; pass --model.{option} null")
    task.__class__ = _joined(task.made_as)
    task.automatic_optimization = False


@cache
def _joined(cls: type) -> type[Task]:
    """It is private, or the command line would offer it beside `cls`."""
    names = {"__module__": __name__, "__qualname__": f"_FullBatch{cls.__name__}"}
    return type(cls.__name__, (cls, FullBatchTask), names)


def _joined_instance(cls: type) -> Task:
    return object.__new__(_joined(cls))
