"""What the user asked `fit`, `validate` or `test` for, as far as it decides what else is read."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from sentitree.cli.main import trust
from sentitree.cli.vetting import parameter_of
from sentitree.data import Corpus
from sentitree.errors import SentitreeError
from sentitree.experiments.configs import SHIPPED, find_config, flatten, take_option
from sentitree.readers.decoding import read_text
from sentitree.tasks import Task

log = logging.getLogger(__name__)

_CLASS = re.compile(r"(?:\w+\.)+[A-Z]\w*")


class Request:
    """Read before LightningCLI's parser runs, since a checkpoint supplies most of its config.

    Attributes:
        configs: Each `--config`, in order.
        flags: The other arguments.
        typed: The names of those flags, such as `model.cell.dim`.
        written: The keys and values in the user's own configs.
        said: The classes that any of these name, and `MODULE.*` for each `--trust`.
    """

    def __init__(self, arguments: Sequence[str]) -> None:
        names, flags = take_option(arguments, "-c", *_abbreviations("--config"))
        checkpoints, flags = take_option(flags, *_abbreviations("--ckpt_path"))
        modules, self.flags = take_option(flags, "--trust")
        for module in modules:
            trust(module)
        self.configs = [find_config(name) for name in names]
        texts = {path: read_text(path) for path in self.configs if path.parent != SHIPPED}
        self.said = {f"{module}.*" for module in modules}
        self.said.update(_CLASS.findall(" ".join([*self.flags, *texts.values()])))
        self.typed = {_key(flag) for flag in self.flags if flag.startswith("--")}
        self.written: dict[str, Any] = {}
        for path, text in texts.items():
            try:
                self.written |= {_key(k): v for k, v in flatten(yaml.safe_load(text) or {}).items()}
            except yaml.YAMLError as error:
                raise SentitreeError(f"{path}: {error}") from error
        paths, _ = take_option(self.flags, "--data.path", "--data.init_args.path")
        self.checkpoint: str | None = (
            checkpoints[-1] if checkpoints else self.written.get("ckpt_path")
        )
        self.data_path: str | list[str] | None = (
            paths[-1] if paths else self.written.get("data.path")
        )

    @property
    def name(self) -> str:
        return "+".join(path.stem for path in self.configs) or "run"

    def refuse_idle_options(
        self, task: Task, corpus: Corpus, command: str, settings: dict[str, Any]
    ) -> None:
        """A config may serve several purposes, so what is idle in one is only pointed out."""
        idle = task.idle_options() | {f"data.{k}": v for k, v in corpus.idle_options().items()}
        if (
            settings["analyses"]
            and command != "test"
            and not (command == "fit" and settings["then_test"])
        ):
            idle["analyses"] = "they follow a test"
        for key, reason in idle.items():
            owner, _, name = key.partition(".")
            parameter = parameter_of(type(corpus if owner == "data" else task), name)
            if key in self.typed:
                raise SentitreeError(f"--{key} has no effect here: {reason}")
            if self.written.get(key) not in (None, parameter and parameter.default):
                log.warning("The config's %s has no effect here: %s", key, reason)


def absolute(path: str | list[str]) -> Any:
    """So that a stored config means the same from any folder."""
    if isinstance(path, list):
        return [absolute(item) for item in path]
    return str(Path(path).expanduser().resolve())


def _abbreviations(flag: str) -> list[str]:
    return [flag[:length] for length in range(4, len(flag) + 1)]


def _key(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0].replace(".init_args", "").removesuffix("+")
