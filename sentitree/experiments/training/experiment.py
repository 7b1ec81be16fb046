"""A trainer's work in one run: the fit, its best checkpoint and the scores."""

import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import yaml
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch import Trainer
from lightning.pytorch.plugins import MixedPrecision, Precision

from sentitree.callbacks import SavePredictions
from sentitree.callbacks.trial import Trial
from sentitree.errors import SentitreeError
from sentitree.experiments import cluster
from sentitree.experiments.configs import flatten
from sentitree.experiments.headlines import headline_table
from sentitree.experiments.training.config import RunConfig
from sentitree.experiments.training.describing import needs_python
from sentitree.inference.saved import KEY, read_checkpoint
from sentitree.system.places import LAST, run_folder
from sentitree.tracking.run import RunLogger

log = logging.getLogger(__name__)


class Result(NamedTuple):
    """`metrics` has the names that MLflow gets, such as `test/root_acc`."""

    metrics: dict[str, float]
    checkpoint: Path | None
    run_id: str | None


class Experiment:
    """A trainer with what it trains and where it logs."""

    def __init__(self, config: RunConfig, trainer: Trainer, run: RunLogger) -> None:
        self.config, self.task, self.data = config, config.task, config.data
        self.trainer, self.run = trainer, run

    def fit(self) -> Result:
        stored = self.config.stored
        resume = stored.path if stored else None
        trainer, task, splits = self.trainer, self.task, self.data.splits
        with self._running():
            with cluster.meeting_on_loopback(trainer):
                trainer.fit(task, datamodule=self.data, ckpt_path=resume, weights_only=True)
            if stored and trainer.global_step == stored.global_step:
                log.warning(
                    "Nothing was left to train. --trainer.max_epochs is the total, and the run has "
                    "done %d",
                    trainer.current_epoch,
                )
            best = Path(getattr(trainer.checkpoint_callback, "best_model_path", ""))
            metrics: dict[str, float] = {}
            if has_best := trainer.is_global_zero and best.is_file():
                checkpoint = read_checkpoint(best)  # Lightning hands it to the other devices
                task.load_state_dict(checkpoint["state_dict"])
                metrics["best_epoch"] = checkpoint["epoch"] + 1 if checkpoint["global_step"] else 0
                metrics |= task.provenance.get("metrics", {})
                self.run.log_metrics(metrics)
                task.network.temperature = checkpoint[KEY].get("temperature", 1.0)
            if torch.distributed.is_initialized():
                task.network.temperature = trainer.strategy.broadcast(task.network.temperature)
            if isinstance(trainer.precision_plugin, MixedPrecision):
                trainer.strategy.precision_plugin = Precision()  # as `predict` will run the model
            if splits.dev:
                task.validation_prefix = "best_val"
                metrics |= self._score("validate")
                task.validation_prefix = "val"
            if self.config.has_test and splits.test:
                metrics |= self._score("test")
            self._log_headline(metrics)
        return Result(metrics, best if has_best else None, self.run.version)

    def try_out(self, trial: Trial) -> Result:
        """A fit for the sake of its dev scores alone."""
        trainer: Any = self.trainer
        trainer.callbacks.append(trial)
        with self._running():
            trainer.fit(self.task, datamodule=self.data)
            if not trial.best:
                raise SentitreeError("a search chooses on dev data, and this fit scored none")
            self.run.log_metrics(trial.best)
            self._log_headline(trial.best)
        return Result(trial.best, None, self.run.version)

    def evaluate(self) -> Result:
        """`validate` or `test`, as a run of its own."""
        with self._running():
            metrics = self._score(self.config.stage)
            self._log_headline(metrics)
        return Result(metrics, None, self.run.version)

    def _log_headline(self, metrics: dict[str, float]) -> None:
        if (table := headline_table(metrics)).rows:
            self.run.report.describe(table)

    def _score(self, stage: str) -> dict[str, float]:
        trainer: Any = self.trainer
        if stage == "test" and not trainer.fast_dev_run:
            # Only now, as every callback slows every step.
            trainer.callbacks += [SavePredictions(), *self.config.options.analyses]
        with cluster.meeting_on_loopback(trainer):
            getattr(trainer, stage)(self.task, datamodule=self.data, verbose=False)
        return {name: float(value) for name, value in trainer.callback_metrics.items()}

    def _log_settings(self) -> None:
        settings, network = self.config.settings, self.task.network
        shown = {key: value for key, value in settings.items() if key not in ("name", "tags")}
        found = {
            "parameters": sum(p.numel() for p in network.parameters() if p.requires_grad),
            "vocabulary": len(network.vocabulary),
            "device": self.trainer.strategy.root_device.type,
            "data.fingerprint": self.data.fingerprint,
        }
        sizes = {f"data.{split}_size": n for split, n in self.data.prepared.sizes().items()}
        self.run.log_hyperparams(found | sizes | flatten(shown))
        self.run.log_tags(self.config.options.tags)
        coverage = network.leaves.coverage
        self.run.log_metrics({f"vectors/{k}_covered": share for k, share in coverage.items()})
        self.run.report.log_text("config.yaml", yaml.safe_dump(settings, sort_keys=False))

    @contextmanager
    def _running(self) -> Iterator[None]:
        trainer, last = self.trainer, None
        cluster.check_tasks(trainer)
        try:
            with self.run.held_open():
                if trainer.is_global_zero:
                    self._log_settings()
                    last = run_folder(self.run.run_id) / LAST
                yield
        except BaseException as error:
            if (launcher := trainer.strategy.launcher) is not None:
                # Or the other devices would wait for this one. Windows has no SIGKILL.
                launcher.kill(getattr(signal, "SIGKILL", signal.SIGTERM))
            if last is not None and last.exists() and needs_python(self.config.settings):
                log.warning("To continue, call fit again with ckpt_path=%r", str(last))
            elif last is not None and last.exists():
                log.warning("To continue: sentitree fit --ckpt_path %s", last)
            if isinstance(error, SystemExit) and isinstance(error.__context__, KeyboardInterrupt):
                raise error.__context__ from None
            if (cause := cluster.lost_process(error)) or type(error) is MisconfigurationException:
                raise SentitreeError(cause or str(error)) from error
            raise
