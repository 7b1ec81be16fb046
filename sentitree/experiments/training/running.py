"""From a config to its result."""

from typing import Any

from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch import Trainer

from sentitree.callbacks import Checkpoints, Progress
from sentitree.callbacks.trial import Trial
from sentitree.errors import SentitreeError
from sentitree.experiments import cluster, hardware
from sentitree.experiments.training.config import RunConfig
from sentitree.experiments.training.experiment import Experiment, Result
from sentitree.experiments.training.shared_data import read_once
from sentitree.experiments.workers import Job, PruningCallback
from sentitree.tracking.run import RunLogger

# A trial has its worker's one device, and leaves nothing that could be tested.
_TRIAL_TRAINER = {"devices": 1, "num_nodes": 1, "strategy": "auto", "enable_checkpointing": False}


def run(
    config: RunConfig, job: Job | None = None, goes_on: PruningCallback = lambda *_: True
) -> tuple[Result, Trainer]:
    """`job` is set in a worker of a sweep or a search, and `goes_on` may stop a search's trial."""
    task, data, stored = config.task, config.data, config.stored
    trial = Trial(job.trial_metric, goes_on) if job and job.trial_metric else None
    given = config.trainer | (_TRIAL_TRAINER if trial else {})

    # The data comes first: bad input leaves no run behind, and the network's size picks the device.
    if stored is not None:
        stored.restore(task, data, config.stage, config.typed)
    elif job is not None:
        read_once(data, config.settings["data"])
    if trial is not None:
        data.hide_test()
    device = hardware.allowed_device(given.get("accelerator", "auto"), given["devices"])
    task.take_data(data, config.stage, device)
    config.refuse_idle_options()
    task.provenance |= {"fingerprint": data.fingerprint, "config": config.settings}

    logger = _logger(config, job)
    trainer = _trainer(config, given, logger)
    hardware.use_threads(config.options.threads, task.network, data.batch_size, trainer.num_devices)
    experiment = Experiment(config, trainer, logger)
    if trial is not None:
        return experiment.try_out(trial), trainer
    return experiment.fit() if config.stage == "fit" else experiment.evaluate(), trainer


def _logger(config: RunConfig, job: Job | None) -> RunLogger:
    """A resumed fit goes on in its old run. Scoring a model is a run of its own."""
    options, stored, run_id = config.options, config.stored, None
    tags = dict(options.tags)
    if stored is not None and (source := stored.manifest.get("run_id")):
        if config.stage == "fit":
            run_id = source
        else:
            tags |= {"source_run": source, "source_file": stored.path.name}
    if job is not None:
        run_id, tags = job.run_id or run_id, tags | job.tags
    return RunLogger(options.name, options.experiment, run_id, tags)


def _trainer(config: RunConfig, given: dict[str, Any], logger: RunLogger) -> Trainer:
    """With our logger, callbacks and device added to the user's."""
    callbacks = as_list(given.get("callbacks"))
    if given.get("enable_checkpointing") is not False and not given.get("fast_dev_run"):
        callbacks.insert(0, Checkpoints())
    if given.get("enable_progress_bar") is not False:
        callbacks.append(Progress())
    loggers = [logger, *as_list(given.get("logger"))]
    options: dict[str, Any] = given | {"callbacks": callbacks, "logger": loggers}
    if given.get("accelerator", "auto") == "auto":
        network, batch_size = config.task.network, config.data.batch_size
        options["accelerator"] = hardware.faster_device(network, batch_size, given["devices"])
    if config.options.auto_precision and given.get("precision") is None:
        options["precision"] = hardware.fastest_precision(options["accelerator"])
    plugins = as_list(given.get("plugins"))
    options |= cluster.trainer_options(given["devices"], plugins, given.get("default_root_dir"))
    try:
        return Trainer(**options)
    except (ValueError, MisconfigurationException) as error:
        raise SentitreeError(str(error)) from error


def as_list(value: Any) -> list[Any]:
    """The trainer takes one callback, logger or plugin in place of a list."""
    return [*value] if isinstance(value, list) else [] if value in (None, True) else [value]
