"""A fit, its best checkpoint and the test, as one run."""

import logging
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

import torch
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.plugins import MixedPrecision, Precision
from lightning.pytorch.utilities.compile import from_compiled

from sentitree.callbacks import Checkpoints, Progress, SavePredictions
from sentitree.callbacks.trial import Trial
from sentitree.data import Corpus
from sentitree.errors import SentitreeError
from sentitree.experiments import cluster, hardware
from sentitree.experiments.headlines import headline_table
from sentitree.inference.saved import KEY, read_checkpoint
from sentitree.system.places import LAST, run_folder
from sentitree.tasks import Task
from sentitree.tracking.run import RunLogger

log = logging.getLogger(__name__)

TRAINER_DEFAULTS = {
    "devices": 1,
    "max_epochs": 20,
    "num_sanity_val_steps": 0,
    "enable_model_summary": False,
    "use_distributed_sampler": False,
}
_SCORED_SPLITS = {"fit": ("dev", "test"), "validate": ("dev",), "test": ("test",)}


class Result(NamedTuple):
    """`metrics` has the names that MLflow gets, such as `test/root_acc`."""

    metrics: dict[str, float]
    checkpoint: Path | None
    run_id: str | None


def fit(
    task: Task,
    data: Corpus,
    analyses: Sequence[Callback] = (),
    name: str | None = None,
    then_test: bool = True,
    threads: int | None = None,
    **trainer_options: Any,
) -> Result:
    """What `sentitree fit` does. The task ends with the weights that were best on dev.

    Args:
        analyses: Callbacks to run after the test.
        name: What MLflow calls the run.
        threads: For the CPU; by default, as many as help.
        trainer_options: For Lightning's `Trainer`.
    """
    task, given = _unwrapped(task), TRAINER_DEFAULTS | trainer_options
    prepare(task, data, "fit", given)
    run = RunLogger(name)
    trainer = Trainer(**options_for(task, data, run, given))
    hardware.use_threads(threads, task.network, data.batch_size, trainer.num_devices)
    return Experiment(trainer, task, data, run, analyses).fit(then_test)


def _unwrapped(task: Any) -> Task:
    """`torch.compile` returns a wrapper, whose weights have other names."""
    return task if isinstance(task, Task) else cast(Task, from_compiled(task))


def prepare(task: Task, data: Corpus, stage: str, given: dict[str, Any]) -> None:
    """Read the data and build the network first, so that bad input leaves no run behind. `given`
    are the trainer's options."""
    data.prepare_for(task.network)
    data.require(stage)
    task.prepare(
        data, stage, hardware.allowed_device(given.get("accelerator", "auto"), given["devices"])
    )
    if stage == "fit":
        data.teach(task.network)
    for split in _SCORED_SPLITS[stage]:
        data.leave_out_seen(task.network, split)
    data.require(stage)
    task.provenance["fingerprint"] = data.fingerprint


def options_for(task: Task, data: Corpus, run: RunLogger, given: dict[str, Any]) -> dict[str, Any]:
    """A trainer's options, with our logger, callbacks and device added to the user's."""
    if given.get("logger") is False or given["use_distributed_sampler"]:
        raise SentitreeError("the trainer's logger and use_distributed_sampler cannot be switched")
    if given.get("precision") in ("16-true", "bf16-true"):
        raise SentitreeError("weights need 32 bits; use the precision bf16-mixed")
    callbacks = as_list(given.get("callbacks"))
    callbacks += [Progress()] if given.get("enable_progress_bar") is not False else []
    if given.get("enable_checkpointing") is not False and not given.get("fast_dev_run"):
        callbacks.insert(0, Checkpoints())
    options = given | {"callbacks": callbacks, "logger": [run, *as_list(given.get("logger"))]}
    if given.get("accelerator", "auto") == "auto":
        options["accelerator"] = hardware.faster_device(
            task.network, data.batch_size, given["devices"]
        )
    plugins = as_list(given.get("plugins"))
    return options | cluster.trainer_options(
        given["devices"], plugins, given.get("default_root_dir")
    )


def as_list(value: Any) -> list[Any]:
    return [*value] if isinstance(value, list) else [] if value in (None, True) else [value]


@dataclass
class Experiment:
    """A trainer with what it trains and where it logs.

    Attributes:
        describe: Logs whatever else is known of the run, as soon as that exists.
    """

    trainer: Trainer
    task: Task
    data: Corpus
    run: RunLogger
    analyses: Sequence[Callback] = ()
    describe: Callable[[], None] = lambda: None

    def fit(self, then_test: bool = True, resume: Path | None = None) -> Result:
        trainer, task, splits = self.trainer, self.task, self.data.splits
        with self._running():
            with cluster.meeting_on_loopback(trainer):
                trainer.fit(task, datamodule=self.data, ckpt_path=resume, weights_only=True)
            best = Path(getattr(trainer.checkpoint_callback, "best_model_path", ""))
            metrics: dict[str, float] = {}
            if has_best := trainer.is_global_zero and best.is_file():
                checkpoint = read_checkpoint(best)  # Lightning hands it to the other devices
                task.load_state_dict(checkpoint["state_dict"])
                metrics["best_epoch"] = checkpoint["epoch"] + 1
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
            if then_test and splits.test:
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

    def evaluate(self, stage: str) -> Result:
        """`validate` or `test`, as a run of its own."""
        with self._running():
            metrics = self._score(stage)
            self._log_headline(metrics)
        return Result(metrics, None, self.run.version)

    def _log_headline(self, metrics: dict[str, float]) -> None:
        if (table := headline_table(metrics)).rows:
            self.run.describe(table)

    def _score(self, stage: str) -> dict[str, float]:
        trainer: Any = self.trainer
        if stage == "test" and not trainer.fast_dev_run:
            # Only now, as every callback slows every step.
            trainer.callbacks += [SavePredictions(), *self.analyses]
        with cluster.meeting_on_loopback(trainer):
            getattr(trainer, stage)(self.task, datamodule=self.data, verbose=False)
        return {name: float(value) for name, value in trainer.callback_metrics.items()}

    def _log_facts(self) -> None:
        network, data = self.task.network, self.data
        facts = {
            "parameters": sum(p.numel() for p in network.parameters() if p.requires_grad),
            "vocabulary": len(network.vocabulary),
            "device": self.trainer.strategy.root_device.type,
            "data.fingerprint": data.fingerprint,
        }
        self.run.log_hyperparams(facts | {f"data.{k}_size": n for k, n in data.sizes().items()})
        coverage = network.leaves.coverage
        self.run.log_metrics({f"vectors/{k}_covered": share for k, share in coverage.items()})
        self.describe()

    @contextmanager
    def _running(self) -> Iterator[None]:
        trainer, last = self.trainer, None
        cluster.check_tasks(trainer)
        try:
            with self.run.held_open():
                if trainer.is_global_zero:
                    self._log_facts()
                    last = run_folder(self.run.run_id) / LAST
                yield
        except BaseException as error:
            if (launcher := trainer.strategy.launcher) is not None:
                # Or the other devices would wait for this one. Windows has no SIGKILL.
                launcher.kill(getattr(signal, "SIGKILL", signal.SIGTERM))
            if last is not None and last.exists() and "config" in self.task.provenance:
                log.warning("To continue: sentitree fit --ckpt_path %s", last)
            if isinstance(error, SystemExit) and isinstance(error.__context__, KeyboardInterrupt):
                raise error.__context__ from None
            if (cause := cluster.lost_process(error)) or type(error) is MisconfigurationException:
                raise SentitreeError(cause or str(error)) from error
            raise
