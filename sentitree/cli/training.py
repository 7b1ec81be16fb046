"""`fit`, `validate` and `test`, on LightningCLI."""

import logging
import re
import sys
import time
from dataclasses import replace
from typing import Any, NoReturn

import torch
import yaml
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI

from sentitree.callbacks import Analysis
from sentitree.callbacks.trial import Trial
from sentitree.cli.checkpoint import Stored
from sentitree.cli.main import COMMANDS, TRUST_HELP, prepare_process
from sentitree.cli.request import Request, absolute
from sentitree.cli.summary import print_summary
from sentitree.data import Corpus
from sentitree.errors import SentitreeError
from sentitree.experiments import hardware, training
from sentitree.experiments.cluster import Requeueing
from sentitree.experiments.configs import flatten, nulls_as_configs
from sentitree.experiments.shared_data import read_once
from sentitree.experiments.workers import Job, Outcome, PruningCallback
from sentitree.models import TreeNetwork
from sentitree.system import interrupts
from sentitree.tasks import Task
from sentitree.tracking.run import RunLogger

# A trial has its worker's one device, and leaves nothing that could be tested.
_TRIAL_TRAINER = {"devices": 1, "num_nodes": 1, "strategy": "auto", "enable_checkpointing": False}


def _innermost(message: str) -> str:
    """jsonargparse explains a failure once for each enclosing type. The innermost says most."""
    lines = [line.strip(" -") for line in message.splitlines() if line.strip()]
    noise = re.compile(r"Subtypes|Errors|Given value|Does not validate|.*NoneType|Problem with")
    kept = dict.fromkeys(line for line in lines if not noise.match(line))
    return " ".join(kept or lines)[:600]


class _Parser(LightningArgumentParser):
    def error(self, message: str, ex: Exception | None = None) -> NoReturn:
        raise SentitreeError(_innermost(message))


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


class TrainingCLI(LightningCLI):
    """Parses the request on top of any stored config, and builds the task, data and trainer."""

    model: Task
    datamodule: Corpus

    def __init__(
        self, command: str, request: Request, stored: Stored | None, job: Job | None
    ) -> None:
        self._command, self._request, self._stored, self._order = command, request, stored, job
        configs = [*([stored.base_config(command, request)] if stored else []), *request.configs]
        super().__init__(
            Task,
            Corpus,
            save_config_callback=None,
            trainer_defaults=training.TRAINER_DEFAULTS,
            seed_everything_default=0,
            parser_class=_Parser,
            parser_kwargs={"prog": f"sentitree {command}", "description": COMMANDS[command][1]},
            subclass_mode_model=True,
            subclass_mode_data=True,
            args=[*(f"--config={config}" for config in configs), *nulls_as_configs(request.flags)],
            run=False,
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
        )

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        add = parser.add_argument
        add("--analyses", type=list[Analysis], default=[], help="Callbacks to run after the test.")
        add("--name", type=str | None, help="The run's name; the config and seed by default.")
        add("--experiment", type=str, default="sentitree", help="The MLflow experiment.")
        add("--tags", type=dict[str, str], default={}, help="Tags for the MLflow run.")
        add("--threads", type=int | None, help="CPU threads; by default, as many as help.")
        add("--then_test", type=bool, default=True, help="Whether a fit ends with the test.")
        add(
            "--auto_precision",
            type=bool,
            default=False,
            help="bf16-mixed, where the device has it.",
        )
        add("--trust", type=str | None, help=TRUST_HELP)
        add(
            "--ckpt_path",
            type=str | None,
            help="For fit, a last.ckpt to resume. Otherwise a checkpoint, an exported folder or a "
            "run id; the bundled model by default.",
        )

    def before_instantiate_classes(self) -> None:
        options = self.config
        if options.get("data") is None:
            raise SentitreeError("the config names no data; add --data SST, MR or Custom")
        if options.threads is not None and options.threads < 1:
            raise SentitreeError("--threads must be at least 1")
        options.name = options.name or f"{self._request.name} seed {options.seed_everything}"
        if path := options.data.init_args.get("path"):
            options.data.init_args.path = absolute(path)
        self.settings: dict[str, Any] = yaml.safe_load(self.parser.dump(options, skip_unset=False))
        del self.settings["ckpt_path"], self.settings["trust"]
        if self._stored is not None:
            self._stored.refuse_overrides(self._command, self.settings)

    def instantiate_classes(self) -> None:
        try:
            super().instantiate_classes()
        except (ValueError, MisconfigurationException) as error:
            raise SentitreeError(_innermost(str(error))) from error

    def instantiate_trainer(self, **_: Any) -> Trainer:
        """The data comes first, since the choice of device depends on the network's size."""
        task, corpus, settings, stored = self.model, self.datamodule, self.settings, self._stored
        job, given = self._order, dict(vars(self.config_init.trainer))
        if stored is not None:
            stored.restore(task, corpus, self._command)
        elif job is not None:
            read_once(corpus, settings["data"])
        if job is not None and job.trial_metric:
            given |= _TRIAL_TRAINER
            for member in corpus.members.values():
                member.source = replace(member.source, test=[])
        training.prepare(task, corpus, self._command, given)
        self._request.refuse_idle_options(task, corpus, self._command, settings)
        task.provenance["config"] = settings

        source, resuming = stored.manifest.get("run_id") if stored else None, self._command == "fit"
        run_id, tags = source if resuming else None, settings["tags"]
        if stored and source and not resuming:
            tags = tags | {"source_run": source, "source_file": stored.path.name}
        if job is not None:
            run_id, tags = job.run_id or run_id, tags | job.tags
        self.run = RunLogger(settings["name"], settings["experiment"], run_id, tags)
        options = training.options_for(task, corpus, self.run, given)
        options["callbacks"].append(_Signals())
        if settings["auto_precision"] and options["precision"] is None:
            options["precision"] = hardware.fastest_precision(options["accelerator"])
        return super().instantiate_trainer(**options)


def main(command: str, arguments: list[str]) -> None:
    _execute(command, arguments)


def fit_job(job: Job, goes_on: PruningCallback) -> Outcome:
    """One fit of a worker's many."""
    sys.argv[1:] = ["fit", *job.flags]  # Lightning starts a fit's other devices from these
    trial = Trial(job.trial_metric, goes_on) if job.trial_metric else None
    torch.use_deterministic_algorithms(False)  # a trainer turns it on for the whole process
    cli, result = _execute("fit", job.flags, job, trial)
    had_peers = cli.trainer.strategy.launcher is not None
    return Outcome(result.metrics, cli.settings, cli.datamodule.fingerprint, is_last=had_peers)


def _execute(
    command: str, arguments: list[str], job: Job | None = None, trial: Trial | None = None
) -> tuple[TrainingCLI, training.Result]:
    _quieten_lightning()
    started, request, requeueing, stored = (
        time.perf_counter(),
        Request(arguments),
        Requeueing(arguments),
        None,
    )
    if not arguments and command == "fit":
        raise SentitreeError("name a config, as in: sentitree fit --config demo")
    if {"-h", "--help"}.isdisjoint(arguments):
        stored = Stored.find(
            command, (command == "fit" and requeueing.checkpoint()) or request.checkpoint
        )
    cli = TrainingCLI(command, request, stored, job)
    trainer, task, corpus, settings = cli.trainer, cli.model, cli.datamodule, cli.settings
    hardware.use_threads(settings["threads"], task.network, corpus.batch_size, trainer.num_devices)
    torch.set_flush_denormal(True)

    def describe() -> None:
        shown = {key: value for key, value in settings.items() if key not in ("name", "tags")}
        cli.run.log_hyperparams(flatten(shown))
        cli.run.log_text("config.yaml", yaml.safe_dump(settings, sort_keys=False))
        cli.run.log_tags(settings["tags"])
        requeueing.note(cli.run.run_id)

    analyses = cli.config_init.analyses
    experiment = training.Experiment(trainer, task, corpus, cli.run, analyses, describe)
    if trial is not None:
        result = experiment.try_out(trial)
    elif command == "fit":
        result = experiment.fit(settings["then_test"], stored.path if stored else None)
    else:
        result = experiment.evaluate(command)
    if trainer.is_global_zero:
        device = trainer.strategy.root_device.type.replace("cuda", "gpu").upper()
        if command == "fit" and isinstance(task.network, TreeNetwork) and trainer.global_step:
            device += f", {task.network.engine.path}"
        print_summary(
            settings["name"], result, corpus.splits.labels, device, time.perf_counter() - started
        )
    return cli, result
