"""`fit`, `validate` and `test`, on LightningCLI."""

import json
import logging
import os
import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import torch
import yaml
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI
from lightning.pytorch.plugins import MixedPrecision, Precision

from sentitree import interrupts
from sentitree.callbacks import Analysis, Checkpoints, Progress
from sentitree.cli import cluster, process
from sentitree.cli.configs import flatten, nulls_as_configs
from sentitree.cli.main import TRUST_HELP, prepare_process
from sentitree.cli.request import Request, absolute
from sentitree.cli.stored import Stored
from sentitree.cli.summary import print_summary
from sentitree.cli.vetting import parameter_of
from sentitree.data import Corpus
from sentitree.errors import SentitreeError
from sentitree.inference import saved
from sentitree.places import LAST, run_folder
from sentitree.tasks import Task
from sentitree.tasks.threads import set_threads, useful_threads
from sentitree.tracking.run import RunLogger
from sentitree.tracking.sweeps import TAGS_VARIABLE

log = logging.getLogger(__name__)

_TRAINER_DEFAULTS = {
    "accelerator": "cuda" if torch.cuda.is_available() else "cpu",
    "devices": 1,
    "max_epochs": 20,
    "num_sanity_val_steps": 0,
    "enable_model_summary": False,
    "use_distributed_sampler": False,
}


class _Parser(LightningArgumentParser):
    def error(self, message: str, ex: Exception | None = None) -> NoReturn:
        # jsonargparse explains a failure once for each enclosing type. The innermost says most.
        lines = [line.strip(" -") for line in message.splitlines() if line.strip()]
        noise = re.compile(r"Subtypes|Errors|Given value|Does not validate|.*NoneType|Problem with")
        kept = dict.fromkeys(line for line in lines if not noise.match(line))
        raise SentitreeError(" ".join(kept or lines)[:600])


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
    model: Task
    datamodule: Corpus

    def __init__(self, command: str, arguments: list[str]) -> None:
        self._command, self._started = command, time.perf_counter()
        request = self._request = Request(arguments)
        self._job, self._stored = cluster.Job(arguments), None
        configs = list(map(str, request.configs))
        if {"-h", "--help"}.isdisjoint(arguments):
            requeued = self._job.checkpoint() if command == "fit" else None
            self._stored = Stored.find(command, requeued or request.checkpoint)
        if self._stored is not None:
            configs.insert(0, self._stored.base_config(command, request))
        elif not (configs or request.flags):
            raise SentitreeError("name a config, as in: sentitree fit --config demo")
        super().__init__(
            Task,
            Corpus,
            save_config_callback=None,
            trainer_defaults=_TRAINER_DEFAULTS,
            seed_everything_default=0,
            parser_class=_Parser,
            parser_kwargs={"prog": "sentitree"},
            subclass_mode_model=True,
            subclass_mode_data=True,
            args=[
                command,
                *(f"--config={config}" for config in configs),
                *nulls_as_configs(request.flags),
            ],
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
        )

    def subcommands(self) -> dict[str, set[str]]:  # type: ignore[override]
        """Only the one that runs, since each parser takes a while to build."""
        handled_here = {"ckpt_path", "weights_only", "verbose"}
        return {self._command: LightningCLI.subcommands()[self._command] | handled_here}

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
        options = self.config[self._command]
        if options.get("data") is None:
            raise SentitreeError("the config names no data; add --data SST, MR or Custom")
        options.name = options.name or f"{self._request.name} seed {options.seed_everything}"
        if path := options.data.init_args.get("path"):
            options.data.init_args.path = absolute(path)
        dumped = self._parser(self._command).dump(options, skip_unset=False)
        self._settings: dict[str, Any] = yaml.safe_load(dumped)
        del self._settings["ckpt_path"], self._settings["trust"]
        if self._stored is not None:
            self._stored.refuse_overrides(self._command, self._settings)

    def instantiate_classes(self) -> None:
        try:
            super().instantiate_classes()
        except (ValueError, MisconfigurationException) as error:
            raise SentitreeError(str(error)) from error

    def instantiate_trainer(self, **kwargs: Any) -> Trainer:
        settings, given = self._settings, self._get(self.config_init, "trainer")
        if given.logger is False or given.use_distributed_sampler:
            raise SentitreeError("--trainer.logger and use_distributed_sampler cannot be switched")
        if given.precision in ("16-true", "bf16-true"):
            raise SentitreeError("weights need 32 bits; use --trainer.precision bf16-mixed")
        source = self._stored.manifest.get("run_id") if self._stored else None
        resuming = self._command == "fit"
        tags = settings["tags"] | ({"source_run": source} if source and not resuming else {})
        tags |= json.loads(os.environ.get(TAGS_VARIABLE, "{}"))
        self.run = RunLogger(
            settings["name"], settings["experiment"], source if resuming else None, tags
        )
        self.checkpoints = Checkpoints()
        callbacks = [*_listed(given.callbacks), _Signals()]
        callbacks += [Progress()] if given.enable_progress_bar is not False else []
        if given.enable_checkpointing is not False and not given.fast_dev_run:
            callbacks.append(self.checkpoints)
        loggers = [self.run, *_listed(given.logger)]
        if settings["auto_precision"] and given.precision is None:
            kwargs["precision"] = "bf16-mixed" if _has_bfloat16(given.accelerator) else "32-true"
        kwargs |= cluster.trainer_options(
            given.devices, _listed(given.plugins), given.default_root_dir
        )
        trainer = super().instantiate_trainer(callbacks=callbacks, logger=loggers, **kwargs)
        cluster.check_tasks(trainer)
        return trainer

    def after_instantiate_classes(self) -> None:
        """Read the data and build the network now, so that bad input leaves no run behind."""
        task, corpus = self.model, self.datamodule
        if self._stored is not None:
            self._stored.restore(task, corpus, self._command)
        corpus.prepare_for(task.network)
        corpus.require(self._command)
        task.check(corpus, self._command)
        task.prepare(corpus)
        self._refuse_idle_options()
        if self._command == "fit":
            corpus.teach(task.network)
        for split in {"fit": ("dev", "test"), "validate": ("dev",), "test": ("test",)}[
            self._command
        ]:
            corpus.leave_out_seen(task.network, split)
        corpus.require(self._command)
        task.provenance = {"config": self._settings, "fingerprint": corpus.fingerprint}
        self._set_threads()

    def _refuse_idle_options(self) -> None:
        """A config may serve several purposes, so what is idle in one is only pointed out."""
        settings, corpus = self._settings, self.datamodule
        idle = self.model.idle_options() | {
            f"data.{k}": v for k, v in corpus.idle_options().items()
        }
        is_tested = self._command == "test" or (self._command == "fit" and settings["then_test"])
        if settings["analyses"] and not is_tested:
            idle["analyses"] = "they follow a test"
        for key, reason in idle.items():
            parameter = parameter_of(type(corpus), key.removeprefix("data."))
            default = parameter.default if parameter else None
            if key in self._request.typed:
                raise SentitreeError(f"--{key} has no effect here: {reason}")
            if self._request.written.get(key, default) not in (None, default):
                log.warning("The config's %s has no effect here: %s", key, reason)

    def _set_threads(self) -> None:
        threads = self._settings["threads"]
        if threads is None:
            cores = min(process.cores() // self.trainer.num_devices, torch.get_num_threads())
            set_threads(*useful_threads(self.model.network, self.datamodule.batch_size, cores))
        elif threads < 1:
            raise SentitreeError("--threads must be at least 1")
        else:
            set_threads(threads)
        torch.set_flush_denormal(True)

    def log_configuration(self) -> None:
        network, corpus = self.model.network, self.datamodule
        facts = {
            "parameters": sum(p.numel() for p in network.parameters() if p.requires_grad),
            "vocabulary": len(network.vocabulary),
            "data.fingerprint": corpus.fingerprint,
            **{f"data.{name}_size": size for name, size in corpus.sizes().items()},
        }
        settings = {k: v for k, v in self._settings.items() if k not in ("name", "tags")}
        self.run.log_hyperparams(flatten(settings) | facts)
        self.run.log_metrics(
            {f"vectors/{k}_covered": v for k, v in network.leaves.coverage.items()}
        )
        self.run.log_text("config.yaml", yaml.safe_dump(self._settings, sort_keys=False))

    def fit(self, **_: Any) -> None:
        trainer, resume = self.trainer, self._stored.path if self._stored else None
        with self._running():
            with cluster.meeting_on_loopback(trainer):
                trainer.fit(
                    self.model, datamodule=self.datamodule, ckpt_path=resume, weights_only=True
                )
            metrics, best = {}, Path(self.checkpoints.best_model_path or "")
            if has_best := trainer.is_global_zero and best.is_file():
                checkpoint = saved.read_checkpoint(best)  # Lightning hands it to the other devices
                self.model.load_state_dict(checkpoint["state_dict"])
                metrics["best_epoch"] = checkpoint["epoch"] + 1
                self.run.log_metrics(metrics)
            if isinstance(trainer.precision_plugin, MixedPrecision):
                trainer.strategy.precision_plugin = Precision()  # as `predict` will run the model
            splits = self.datamodule.splits
            if splits.dev:
                self.model.validation_prefix = "best_val"
                metrics |= self._evaluate("validate")
            if self._settings["then_test"] and splits.test:
                metrics |= self._evaluate("test")
        self._summarise(metrics, best if has_best else None)

    def test(self, **_: Any) -> None:
        with self._running():
            metrics = self._evaluate(self._command)
        self._summarise(metrics, None)

    validate = test

    def _evaluate(self, stage: str) -> dict[str, float]:
        if stage == "test" and not self._settings["trainer"]["fast_dev_run"]:
            # They join only now, since Lightning calls on every callback at every training step.
            self.trainer.callbacks.extend(self._get(self.config_init, "analyses"))  # type: ignore[attr-defined]
        with cluster.meeting_on_loopback(self.trainer):
            getattr(self.trainer, stage)(self.model, datamodule=self.datamodule, verbose=False)
        return {name: float(value) for name, value in self.trainer.callback_metrics.items()}

    @contextmanager
    def _running(self) -> Iterator[None]:
        trainer, last = self.trainer, None
        try:
            with self.run.held_open():
                if trainer.is_global_zero:
                    self.log_configuration()
                    self._job.note(self.run.run_id)
                    last = run_folder(self.run.run_id) / LAST
                yield
        except BaseException as error:
            if (launcher := trainer.strategy.launcher) is not None:
                # Or the other devices would wait for this one. Windows has no SIGKILL.
                launcher.kill(getattr(signal, "SIGKILL", signal.SIGTERM))
            if last is not None and last.exists():
                print(f"To continue: sentitree fit --ckpt_path {last}", file=sys.stderr)
            if isinstance(error, SystemExit) and isinstance(error.__context__, KeyboardInterrupt):
                raise error.__context__ from None
            if (cause := cluster.lost_process(error)) or type(error) is MisconfigurationException:
                raise SentitreeError(cause or str(error)) from error
            raise

    def _summarise(self, metrics: dict[str, float], checkpoint: Path | None) -> None:
        if self.trainer.is_global_zero:
            seconds, labels = time.perf_counter() - self._started, self.datamodule.splits.labels
            print_summary(self.run, metrics, labels, checkpoint, seconds)


def _has_bfloat16(accelerator: object) -> bool:
    """Without instructions for it, a step takes many times as long as in single precision."""
    if accelerator != "cpu" and torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(has for name, has in torch.cpu.get_capabilities().items() if name.endswith("bf16"))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, True) else [value]


def main(command: str, arguments: list[str]) -> None:
    _quieten_lightning()
    TrainingCLI(command, arguments)
