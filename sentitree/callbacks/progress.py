"""Progress on standard error: a bar where there is a terminal, and a line for each epoch."""

import sys
import time
from typing import Any

from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.callbacks import ProgressBar
from tqdm import tqdm

from sentitree.tasks.task import Task


class Progress(ProgressBar):
    """Also logs `train/seconds`: the time that an epoch's steps took, collation included."""

    def __init__(self) -> None:
        super().__init__()
        self._enabled = True
        self.train_progress_bar: Any = None
        self._started = self._seconds = 0.0

    def enable(self) -> None:
        self._enabled = True

    def disable(self) -> None:
        self._enabled = False

    def on_train_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.train_progress_bar = tqdm(
            desc=f"epoch {trainer.current_epoch + 1}",
            total=self.total_train_batches,
            leave=False,
            disable=None if self._enabled else True,
        )
        self._started, self._seconds = time.perf_counter(), 0.0

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        self.train_progress_bar.update()

    def on_validation_start(self, *_: Any, **__: Any) -> None:
        self._seconds += time.perf_counter() - self._started

    def on_validation_end(self, *_: Any, **__: Any) -> None:
        self._started = time.perf_counter()

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, Task)
        self._seconds += time.perf_counter() - self._started
        self.train_progress_bar.close()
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
        if self.train_progress_bar is not None:
            self.train_progress_bar.close()
