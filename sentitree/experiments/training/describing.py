"""Objects that were made in Python, as the config that would make them."""

import inspect
import os
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from lightning.pytorch import Trainer

from sentitree.data import Corpus
from sentitree.data.corpus import global_seed
from sentitree.experiments.configs import absolute
from sentitree.models.description import Configurable, class_path
from sentitree.tasks import Task
from sentitree.tasks.optimisers import describe_optimizer

if TYPE_CHECKING:
    from sentitree.experiments.training.config import RunOptions

_OBJECT = re.compile(r"<\w+ from Python>")
_CLASS_OF_A_SCRIPT = re.compile(r"__main__\..*|.*<locals>.*")


def settings_of(
    task: Task, data: Corpus, trainer: Mapping[str, Any], options: RunOptions
) -> dict[str, Any]:
    """What the command's `config.yaml` has for the same run."""
    defaults = {name: p.default for name, p in inspect.signature(Trainer).parameters.items()}
    parts = {"trainer": defaults | dict(trainer), "model": task, "data": data}
    settings: dict[str, Any] = _described(
        {"seed_everything": global_seed()} | parts | vars(options)
    )
    if task.optimizer is not None:  # it may be any function, so go by what it makes
        optimizer = describe_optimizer(task.sample_optimizer())
        settings["model"]["init_args"]["optimizer"] = _described(optimizer)
    if path := settings["data"]["init_args"].get("path"):
        settings["data"]["init_args"]["path"] = absolute(path)
    return settings


def needs_python(value: Any) -> bool:
    """Whether some settings hold an object or a class that only their own script can make."""
    if isinstance(value, dict) and _CLASS_OF_A_SCRIPT.fullmatch(str(value.get("class_path"))):
        return True
    if isinstance(value, dict | list):
        return any(map(needs_python, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and _OBJECT.fullmatch(value) is not None


def _described(value: Any) -> Any:
    match value:
        case np.generic():
            return value.item()
        case _ if value is None or type(value) in (bool, int, float, str):
            return value
        case os.PathLike():
            return os.fspath(value)
        case list() | tuple():
            return [_described(item) for item in value]
        case Mapping():
            return {_described(key): _described(item) for key, item in value.items()}
        case Configurable():
            return _call_of(value.made_as, _arguments_now(value))
        case partial(func=type() as cls, args=()):
            return _call_of(cls, value.keywords)
        case type():
            return _call_of(value, {})
    return f"<{type(value).__name__} from Python>"


def _call_of(cls: type, arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {"class_path": class_path(cls), "init_args": _described(arguments)}


def _arguments_now(made: Configurable) -> dict[str, Any]:
    """An option that is a field may have been set since, as in `data.batch_size = 50`."""
    options = [option.name for option in fields(made)] if is_dataclass(made) else ()
    now = {name: value for name, value in vars(made).items() if name in options}
    return {name: now.get(name, value) for name, value in made.init_args.items()}
