"""From the flags of `fit`, `validate` or `test` to a `RunConfig`, by LightningCLI."""

import json
import re
from argparse import SUPPRESS, Action, ArgumentError
from dataclasses import fields
from typing import Any

import yaml
from jsonargparse import get_loader, set_loader
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI

from sentitree.cli.main import COMMANDS, TRUST_HELP
from sentitree.cli.request import Request
from sentitree.data import Corpus
from sentitree.errors import SentitreeError
from sentitree.experiments.configs import absolute
from sentitree.experiments.training.config import TRAINER_DEFAULTS, RunConfig, RunOptions
from sentitree.experiments.training.stored import Stored
from sentitree.tasks import Task

_CHECKPOINT_HELP = (
    "For fit, a last.ckpt to resume. Otherwise a checkpoint, an exported folder or a run id; the "
    "bundled model by default."
)

# jsonargparse hands the `null` of a nested flag on as the text "None".
_load_yaml = get_loader("yaml")
set_loader("yaml", lambda text: None if text == "None" else _load_yaml(text), (yaml.YAMLError,))


class TrainingCLI(LightningCLI):
    """Flags go on top of the configs, and those on top of any checkpoint's own.

    Attributes:
        run_config: The result. `run` makes the trainer, once it knows the size of the network.
    """

    def __init__(self, stage: str, arguments: list[str], resume: str | None = None) -> None:
        self.stage, self.request = stage, Request(stage, arguments)
        checkpoint = resume or self.request.checkpoint
        self.stored = None if self.request.wants_help else Stored.find(stage, checkpoint)
        super().__init__(
            Task,
            Corpus,
            subclass_mode_model=True,
            subclass_mode_data=True,
            trainer_defaults=TRAINER_DEFAULTS,
            seed_everything_default=0,
            parser_kwargs={"prog": f"sentitree {stage}", "description": COMMANDS[stage][1]},
            args=arguments,
            run=False,
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
        )

    def init_parser(self, **kwargs: Any) -> LightningArgumentParser:
        """Applied in its turn, a `--config` would undo the flags before it. So it is only noted,
        and the configs come in through a hidden option, ahead of all the flags."""
        parser = LightningArgumentParser(
            exit_on_error=False, print_config="--print_config", **kwargs
        )
        parser.add_argument("--underneath", action="config", help=SUPPRESS)
        about = "A YAML file, or a shipped config by name; can be repeated."
        parser.add_argument("-c", "--config", action=_Noted, default=SUPPRESS, help=about)
        return parser

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_class_arguments(RunOptions, instantiate=False)
        parser.add_argument("--trust", type=str | None, help=TRUST_HELP)
        parser.add_argument("--ckpt_path", type=str | None, help=_CHECKPOINT_HELP)

    def parse_arguments(self, parser: LightningArgumentParser, args: Any) -> None:
        configs = [*self._stored_config(), *self.request.configs]
        try:
            self.config = parser.parse_args([*(f"--underneath={c}" for c in configs), *args])
        except ArgumentError as error:
            raise _refusal(error) from error

    def _stored_config(self) -> list[str]:
        stored, request = self.stored, self.request
        if stored is None:
            return []
        if self.stage == "fit":
            return [json.dumps(stored.config_to_resume(request.said, request.names_data))]
        data = request.names_data, request.data_path
        return [json.dumps(stored.config_to_score(self.stage, request.said, *data))]

    def before_instantiate_classes(self) -> None:
        config = self.config
        if config.get("data") is None:
            raise SentitreeError("the config names no data; add --data SST, MR or Custom")
        config.name = config.name or f"{self.request.name} seed {config.seed_everything}"
        if path := config.data.init_args.get("path"):
            config.data.init_args.path = absolute(path)

    def instantiate_classes(self) -> None:
        settings = yaml.safe_load(self.parser.dump(self.config, skip_unset=False))
        del settings["ckpt_path"], settings["trust"]
        try:
            made = self.parser.instantiate(self.config)
        except (ValueError, MisconfigurationException) as error:
            raise _refusal(error) from error
        self.run_config = RunConfig(
            stage=self.stage,
            task=made.model,
            data=made.data,
            trainer=dict(vars(made.trainer)),
            options=RunOptions(**{option.name: made[option.name] for option in fields(RunOptions)}),
            settings=settings,
            stored=self.stored,
            typed=self.request.typed,
            written=self.request.written,
        )


class _Noted(Action):
    def __call__(self, *_: Any, **__: Any) -> None:
        """The `Request` has done that."""


def _refusal(error: BaseException) -> SentitreeError:
    """jsonargparse wraps an error once for each type around it. The first cause says most."""
    keys = dict.fromkeys(re.findall(r'Parser key "(?!underneath)(.+?)"', str(error)))
    while error.__cause__ is not None:
        error = error.__cause__
    flag = f"--{'.'.join(keys)}: " if keys else ""
    return SentitreeError(f"{flag}{error}"[:600])
