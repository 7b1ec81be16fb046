"""Who takes the training steps: Lightning, or the task itself with a whole epoch as its batch.

L-BFGS needs the latter. It is also faster, as Lightning's step costs as much as a small model's.
"""

from lightning.pytorch import Callback, LightningModule, Trainer
from lightning.pytorch.profilers import PassThroughProfiler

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


def _callbacks(trainer: Trainer) -> list[Callback]:
    return trainer.callbacks  # type: ignore[attr-defined]
