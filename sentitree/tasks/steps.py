"""Training steps that a task takes itself, with a whole epoch as its batch.

L-BFGS needs that. For small models it is also faster: Lightning's own step costs as much as theirs.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from lightning.pytorch import Callback, LightningModule, Trainer
from lightning.pytorch.profilers import PassThroughProfiler
from torch import Tensor

from sentitree.data.batches import Batches
from sentitree.tasks.threads import in_parallel
from sentitree.trees import TreeBatch

if TYPE_CHECKING:
    from sentitree.tasks.task import Task

_STEP_HOOKS = (
    *("on_train_batch_start", "on_train_batch_end", "on_before_zero_grad", "on_before_backward"),
    *("on_after_backward", "on_before_optimizer_step"),
)


class StepListener(Callback):
    """A callback that hears of each step, whether Lightning takes it or the task does."""

    def on_step(self, module: LightningModule) -> None:
        """Before the step's loss is computed."""

    def on_objective(self, iteration: int, loss: float) -> None:
        """After each pass of L-BFGS over the data."""


def listeners(trainer: Trainer) -> list[StepListener]:
    return [callback for callback in _callbacks(trainer) if isinstance(callback, StepListener)]


def needs_lightnings_steps(trainer: Trainer) -> bool:
    """Whether any setting, callback or subclass acts on single steps."""
    watchers = (*_callbacks(trainer), trainer.lightning_module)
    hooks = (getattr(watcher, name) for watcher in watchers for name in _STEP_HOOKS)
    inert = (
        Callback.__module__,
        LightningModule.on_after_backward.__module__,
        "sentitree.tasks.task",
    )
    return (
        any(hook.__module__ not in inert for hook in hooks)
        or trainer.world_size > 1
        or trainer.strategy.launcher is not None
        or trainer.precision not in ("32-true", "64-true")
        or not isinstance(trainer.profiler, PassThroughProfiler)  # type: ignore[attr-defined]
        or bool(trainer.gradient_clip_val)
        or trainer.accumulate_grad_batches != 1
        or trainer.max_steps != -1
        or not all(
            isinstance(share, float) and share == 1
            for share in (trainer.limit_train_batches, trainer.val_check_interval)
        )
    )


def full_gradient(
    task: "Task", chunks: Batches, parameters: Sequence[Tensor], independent: bool
) -> Tensor:
    """The mean loss over all chunks and devices. Its gradient goes into each parameter's `grad`."""

    def differentiate(chunk: TreeBatch) -> tuple[Tensor, tuple[Tensor | None, ...]]:
        loss = task.loss(chunk.to(task.device)) * bool(chunk.weight) / len(chunks.trees)
        return loss.detach(), torch.autograd.grad(loss, parameters, allow_unused=True)

    total = torch.zeros((), device=task.device, dtype=torch.float64)
    sums = [torch.zeros_like(parameter) for parameter in parameters]
    for loss, gradients in in_parallel(differentiate, chunks, independent):
        total += loss
        for gradient_sum, gradient in zip(sums, gradients, strict=True):
            if gradient is not None:
                gradient_sum += gradient
    # The line search reads the loss, so the devices must agree on it to stay in step.
    if task.trainer.world_size > 1:
        for tensor in (total, *sums):
            torch.distributed.all_reduce(tensor)
    for parameter, gradient_sum in zip(parameters, sums, strict=True):
        parameter.grad = gradient_sum
    return total


def _callbacks(trainer: Trainer) -> list[Callback]:
    return trainer.callbacks  # type: ignore[attr-defined]
