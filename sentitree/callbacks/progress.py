"""Progress on standard error: a bar where there is a terminal, and a line for each epoch."""

import sys
import time
from typing import Any

from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.callbacks import ProgressBar
from tqdm import tqdm

from sentitree.tasks.steps import StepListener
from sentitree.tasks.task import Task


class Progress(ProgressBar, StepListener):
    """Also logs `train/seconds`: the time that an epoch's steps took, collation included."""

    def __init__(self) -> None:
        super().__init__()
        self._enabled = True
        self._bar: Any = None
        self._started = self._seconds = 0.0

    def enable(self) -> None:
        self._enabled = True

    def disable(self) -> None:
        self._enabled = False

    def on_train_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, Task)
        steps = self.total_train_batches
        if not (pl_module.automatic_optimization or pl_module.full_batch):
            steps = pl_module.corpus.batches_per_epoch
        self._bar = tqdm(
            desc=f"epoch {trainer.current_epoch + 1}",
            total=steps,
            leave=False,
            disable=None if self._enabled else True,
        )
        self._started, self._seconds = time.perf_counter(), 0.0

    def on_step(self, module: LightningModule) -> None:
        self._bar.update()

    def on_validation_start(self, *_: Any, **__: Any) -> None:
        self._seconds += time.perf_counter() - self._started

    def on_validation_end(self, *_: Any, **__: Any) -> None:
        self._started = time.perf_counter()

    def on_objective(self, iteration: int, loss: float) -> None:
        self._bar.set_postfix_str(f"iteration {iteration}, loss {loss:.4f}")

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, Task)
        self._seconds += time.perf_counter() - self._started
        self._bar.close()
        pl_module.report("train", {"seconds": self._seconds})
        loss = pl_module.mean_loss()  # every device takes part in this
        if self._enabled:
            scores = "".join(
                f"  {name} {100 * value:.1f}"
                for name, value in trainer.callback_metrics.items()
                if name.startswith("val/") and name.endswith(("_acc", "_f1"))
            )
            epoch = f"{trainer.current_epoch + 1:>2}/{trainer.max_epochs}"
            print(
                f"epoch {epoch}  {self._seconds:6.2f} s  loss {loss:.3f}{scores}", file=sys.stderr
            )

    def on_exception(self, *_: Any, **__: Any) -> None:
        if self._bar is not None:
            self._bar.close()
