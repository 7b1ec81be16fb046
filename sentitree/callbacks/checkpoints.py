"""`best.ckpt` and `last.ckpt`, each replaced whole or not at all."""

import errno
import math
import shutil
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.callbacks import Checkpoint
from lightning.pytorch.plugins.io import TorchCheckpointIO

from sentitree.errors import SentitreeError
from sentitree.inference.saved import KEY, read_checkpoint
from sentitree.system import interrupts
from sentitree.system.files import replacing
from sentitree.system.places import BEST, LAST, run_folder, uses_local_store
from sentitree.tasks.reporting import MONITOR
from sentitree.tasks.task import Task
from sentitree.tracking.run import RunLogger


def run_of(trainer: Trainer) -> RunLogger:
    for logger in trainer.loggers:
        if isinstance(logger, RunLogger):
            return logger
    raise SentitreeError("this callback needs a sentitree.tracking.run.RunLogger in the trainer")


class WholeFileIO(TorchCheckpointIO):
    """Lightning's own writer goes through the system's temporary folder, which is not atomic."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        try:
            with interrupts.postponed(), replacing(Path(path)) as stream:
                torch.save(checkpoint, stream)
        except (OSError, RuntimeError) as error:
            # torch reports a failed write as a RuntimeError, with the OSError behind it.
            cause = next((e for e in (error, error.__context__) if isinstance(e, OSError)), None)
            reason = "the disk is full" if cause and cause.errno == errno.ENOSPC else cause or error
            raise SentitreeError(
                f"cannot write {path}: {reason}; any earlier checkpoint is intact"
            ) from error


class Checkpoints(Checkpoint):
    """Saves the training state as `last.ckpt` after each epoch, and a better model as `best.ckpt`.

    Without a dev split, the latest model counts as the best.
    """

    def __init__(self) -> None:
        self.best_score, self.has_best = -math.inf, False
        self.best_model_path = ""  # where Lightning looks, and what a spawned fit hands back
        self.folder = Path()

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        assert isinstance(pl_module, Task)
        if stage == "fit":
            run_id = trainer.strategy.broadcast(run_of(trainer).version)
            self.folder = run_folder(str(run_id))
            pl_module.provenance["run_id"] = run_id
            trainer.strategy.checkpoint_io = WholeFileIO()

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """A run that is resumed in another place brings its best model along, if it can."""
        best = self.folder / BEST
        if trainer.ckpt_path and trainer.is_global_zero and not best.exists():
            beside = Path(trainer.ckpt_path).with_name(BEST)
            if not (beside.exists() and _run_id(beside) == _run_id(Path(trainer.ckpt_path))):
                beside, self.best_score = Path(trainer.ckpt_path), -math.inf
            with beside.open("rb") as source, replacing(best) as stream:
                shutil.copyfileobj(source, stream)
        self.best_score = trainer.strategy.broadcast(self.best_score)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        score = float(trainer.callback_metrics.get(MONITOR, -math.inf))
        assert isinstance(pl_module, Task)
        if pl_module.is_choosing and score > self.best_score:
            self.best_score = score
            self._save_best(trainer)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.best_score == -math.inf:
            self._save_best(trainer)
        run_of(trainer).flush()  # a resumed run will not log this epoch again
        trainer.save_checkpoint(self.folder / LAST, weights_only=False)

    def _save_best(self, trainer: Trainer) -> None:
        self.has_best = True
        trainer.save_checkpoint(self.folder / BEST, weights_only=True)

    def on_fit_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, Task)
        if pl_module.provenance.get("needs_no_epochs") and not trainer.global_step:
            self.on_train_epoch_end(trainer, pl_module)
        if self.has_best or trainer.ckpt_path:
            self.best_model_path = str(self.folder / BEST)
        if not uses_local_store() and (self.folder / BEST).exists():
            run_of(trainer).log_artifact(BEST, self.folder / BEST)

    def state_dict(self) -> dict[str, Any]:
        return {"best_score": self.best_score}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.best_score = state_dict["best_score"]


def _run_id(path: Path) -> object:
    return read_checkpoint(path)[KEY].get("run_id")
