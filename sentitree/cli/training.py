"""`fit`, `validate` and `test`, on LightningCLI."""

import logging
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
from lightning.pytorch import Callback, LightningModule, Trainer
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI

from sentitree import interrupts
from sentitree.callbacks import Analysis, Checkpoints, Progress
from sentitree.cli import process
from sentitree.cli.configs import find_config, flatten, nulls_as_configs, take_option
from sentitree.cli.stored import Stored
from sentitree.cli.summary import print_summary
from sentitree.data import Corpus, Custom
from sentitree.errors import SentitreeError
from sentitree.inference import saved
from sentitree.tasks import Task
from sentitree.tasks.threads import set_threads, useful_threads
from sentitree.tracking.locate import BEST, LAST
from sentitree.tracking.run import RunLogger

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


class _Session(Callback):
    """Logs the configuration once the devices are known, and takes SIGTERM back from Lightning.

    Lightning acts on SIGTERM only between training steps, and then exits with status 0.
    """

    def __init__(self, cli: "TrainingCLI") -> None:
        self._cli, self._logged = cli, False

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if not self._logged and trainer.is_global_zero:
            self._cli.log_configuration()
        self._logged = True

    def on_train_start(self, *_: Any, **__: Any) -> None:
        interrupts.install()

    on_test_start = on_validation_start = on_train_start


class TrainingCLI(LightningCLI):
    model: Task
    datamodule: Corpus

    def __init__(self, command: str, arguments: list[str]) -> None:
        self._command, self._started = command, time.perf_counter()
        names, arguments = take_option(arguments, "--config", "-c")
        paths, arguments = take_option(arguments, "--ckpt_path")
        configs = [str(find_config(name)) for name in names]
        self._default_name = "+".join(Path(config).stem for config in configs) or "run"
        self._stored = None
        if {"-h", "--help"}.isdisjoint(arguments):
            self._stored = Stored.find(command, paths[-1] if paths else None)
        if self._stored is not None:
            data_paths, _ = take_option(arguments, "--data.path", "--data.init_args.path")
            base = self._stored.base_config(command, data_paths[-1] if data_paths else None)
            configs.insert(0, base)
        elif not (configs or arguments):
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
                *nulls_as_configs(arguments),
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
            "--ckpt_path",
            type=str | None,
            help="For fit, a last.ckpt to resume. Otherwise a checkpoint, an exported folder or a "
            "run id; the bundled model by default.",
        )

    def before_instantiate_classes(self) -> None:
        options = self.config[self._command]
        if options.get("data") is None:
            raise SentitreeError("the config names no data; add --data SST, MR or Custom")
        options.name = options.name or f"{self._default_name} seed {options.seed_everything}"
        if path := options.data.init_args.get("path"):
            options.data.init_args.path = str(Path(path).expanduser().resolve())
        dumped = self._parser(self._command).dump(options, skip_none=False)
        self._settings: dict[str, Any] = yaml.safe_load(dumped)
        self._settings.pop("ckpt_path", None)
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
        self.run = RunLogger(
            settings["name"], settings["experiment"], source if resuming else None, tags
        )
        self.checkpoints = Checkpoints()
        callbacks = [*_listed(given.callbacks), _Session(self)]
        callbacks += [Progress()] if given.enable_progress_bar is not False else []
        if given.enable_checkpointing is not False and not given.fast_dev_run:
            callbacks.append(self.checkpoints)
        loggers = [self.run, *_listed(given.logger)]
        return super().instantiate_trainer(callbacks=callbacks, logger=loggers, **kwargs)

    def after_instantiate_classes(self) -> None:
        """Read the data and build the network now, so that bad input leaves no run behind."""
        task, corpus, stored = self.model, self.datamodule, self._stored
        if stored is not None:
            task.network = saved.load_network(stored.path)
            if isinstance(corpus, Custom):
                corpus.tokenisation = task.network.tokenisation
            if corpus.fingerprint != stored.manifest.get("fingerprint"):
                if self._command == "fit":
                    raise SentitreeError(f"this is not the data that {stored.path} was trained on")
                if isinstance(corpus, Custom):
                    corpus.hold_nothing_back("test" if self._command == "test" else "dev")
        corpus.prepare_for(task.network)
        corpus.require(self._command)
        task.prepare(corpus)
        task.provenance = {"config": self._settings, "fingerprint": corpus.fingerprint}
        self._set_threads()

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
            trainer.fit(self.model, datamodule=self.datamodule, ckpt_path=resume, weights_only=True)
            best = self.checkpoints.folder / BEST
            has_best = trainer.is_global_zero and self.checkpoints.best_epoch > 0
            if has_best:  # Lightning hands rank zero's weights to the other devices
                self.model.load_state_dict(saved.read_checkpoint(best)["state_dict"])
            splits = self.datamodule.splits
            metrics: dict[str, float] = {}
            if splits.dev:
                self.model.validation_prefix = "best_val"
                metrics |= self._evaluate("validate")
            if self._settings["then_test"] and splits.test:
                metrics |= self._evaluate("test")
            self.run.log_metrics({"best_epoch": self.checkpoints.best_epoch})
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
        getattr(self.trainer, stage)(self.model, datamodule=self.datamodule, verbose=False)
        return {name: float(value) for name, value in self.trainer.callback_metrics.items()}

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            with self.run.held_open():
                yield
        except BaseException as error:
            if (launcher := self.trainer.strategy.launcher) is not None:
                launcher.kill(signal.SIGKILL)  # or the other devices would wait for this one
            if self.trainer.is_global_zero and (last := self.checkpoints.folder / LAST).exists():
                print(f"To continue: sentitree fit --ckpt_path {last}", file=sys.stderr)
            if isinstance(error, SystemExit) and isinstance(error.__context__, KeyboardInterrupt):
                raise error.__context__ from None
            raise

    def _summarise(self, metrics: dict[str, float], checkpoint: Path | None) -> None:
        if self.trainer.is_global_zero:
            seconds = time.perf_counter() - self._started
            print_summary(self.run, metrics, checkpoint, self.checkpoints.best_epoch, seconds)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, True) else [value]


def main(command: str, arguments: list[str]) -> None:
    for name in ("lightning", "lightning.pytorch", "lightning.fabric", "torch.utils.flop_counter"):
        logging.getLogger(name).setLevel(logging.ERROR)
    TrainingCLI(command, arguments)
