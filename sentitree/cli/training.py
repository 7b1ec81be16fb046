"""`fit`, `validate` and `test`."""

import logging
import sys
import time
from typing import Any

import torch
from lightning.pytorch import Callback

from sentitree.cli.main import prepare_process
from sentitree.cli.parsing import TrainingCLI
from sentitree.cli.summary import print_summary
from sentitree.errors import SentitreeError
from sentitree.experiments.cluster import Requeueing
from sentitree.experiments.training.config import RunConfig
from sentitree.experiments.training.running import as_list, run
from sentitree.experiments.workers import Job, Outcome, PruningCallback
from sentitree.system import interrupts


def main(command: str, arguments: list[str]) -> None:
    started = time.perf_counter()
    config = _config(command, arguments)
    result, trainer = run(config)
    print_summary(config, trainer, result, time.perf_counter() - started)


def fit_job(job: Job, goes_on: PruningCallback) -> Outcome:
    """One fit of a worker's many."""
    sys.argv[1:] = ["fit", *job.flags]  # Lightning starts a fit's other devices from these
    torch.use_deterministic_algorithms(False)  # a trainer turns it on for the whole process
    started = time.perf_counter()
    config = _config("fit", job.flags)
    result, trainer = run(config, job, goes_on)
    print_summary(config, trainer, result, time.perf_counter() - started)
    had_peers = trainer.strategy.launcher is not None
    return Outcome(result.metrics, config.settings, config.data.fingerprint, is_last=had_peers)


def _config(stage: str, arguments: list[str]) -> RunConfig:
    """With what only a process of our own may do: take signals, and go on after a requeue."""
    if not arguments and stage == "fit":
        raise SentitreeError("name a config, as in: sentitree fit --config demo")
    _quieten_lightning()
    torch.set_flush_denormal(True)
    requeueing = Requeueing.of(arguments) if stage == "fit" else None
    config = TrainingCLI(
        stage, arguments, requeueing.checkpoint() if requeueing else None
    ).run_config
    callbacks = [*as_list(config.trainer["callbacks"]), _Signals(), *as_list(requeueing)]
    config.trainer["callbacks"] = callbacks
    return config


class _Signals(Callback):
    """Takes SIGTERM back from Lightning, which acts on it only between steps and exits with 0."""

    def __reduce__(self) -> Any:
        return _in_spawned_process, ()

    def on_train_start(self, *_: Any, **__: Any) -> None:
        interrupts.install()

    on_test_start = on_validation_start = on_train_start


def _in_spawned_process() -> _Signals:
    prepare_process()
    _quieten_lightning()
    return _Signals()


def _quieten_lightning() -> None:
    for name in ("lightning", "lightning.pytorch", "lightning.fabric", "torch.utils.flop_counter"):
        logging.getLogger(name).setLevel(logging.ERROR)
