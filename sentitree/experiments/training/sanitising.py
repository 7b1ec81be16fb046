"""A checkpoint's config, cut down to what can do no harm. The file may come from anyone."""

import inspect
import logging
import re
from collections.abc import Container
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from lightning.pytorch import Callback, LightningDataModule, Trainer
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from sentitree.errors import SentitreeError
from sentitree.models.description import Component, find_class
from sentitree.system.trusting import trust
from sentitree.tasks import Task

log = logging.getLogger(__name__)

_PLAIN_KEYS = ("seed_everything", "name", "experiment", "threads", "then_test", "auto_precision")
_KINDS = (Component, Task, LightningDataModule, Callback, Optimizer, LRScheduler)
# Lightning's other callbacks, and these settings, write files or call what they are given.
_HARMLESS_CALLBACKS = {"EarlyStopping", "LearningRateMonitor", "GradientAccumulationScheduler"}
_HARMLESS_CALLBACKS |= {"StochasticWeightAveraging", "WeightAveraging", "EMAWeightAveraging"}
_HARMLESS_CALLBACKS |= {"Timer", "ModelSummary", "RichModelSummary", "DeviceStatsMonitor"}
_UNSAFE_SETTINGS = ("logger", "profiler", "plugins", "default_root_dir")


def sanitised(config: dict[str, Any], said: Container[str]) -> dict[str, Any]:
    """`said` has the classes that the user has named, and `MODULE.*` for each trusted module."""
    trainer, dropped = {}, []
    for name, value in (config.get("trainer") or {}).items():
        if name == "callbacks" and value:
            callbacks = value if isinstance(value, list) else [value]
            trainer[name] = [spec for spec in callbacks if _is_harmless(_class_of(spec, said))]
            dropped += [spec["class_path"] for spec in callbacks if spec not in trainer[name]]
        elif name in _UNSAFE_SETTINGS or (
            name in ("strategy", "accelerator") and type(value) is dict
        ):
            dropped += [f"trainer.{name}"] * (value not in (None, True))
        elif parameter_of(Trainer, name):
            trainer[name] = value
    if dropped:
        log.warning("Not taken from the checkpoint, unless you pass them: %s", ", ".join(dropped))
    _check_arguments(Trainer, trainer, said)
    built = {key: config[key] for key in ("model", "data", "analyses") if key in config}
    _check(built, said)
    plain = {key: config[key] for key in (*_PLAIN_KEYS, "tags") if key in config}
    return plain | built | {"trainer": trainer}


def parameter_of(cls: type, name: str) -> inspect.Parameter | None:
    """Of the class's constructor, or of one that it passes its further arguments to."""
    owners = (base for base in cls.__mro__ if inspect.isfunction(vars(base).get("__init__")))
    found = (inspect.signature(vars(base)["__init__"]).parameters.get(name) for base in owners)
    return next(filter(None, found), None)


def _class_of(spec: Any, said: Container[str]) -> type:
    path = str(spec.get("class_path") if isinstance(spec, dict) else spec)
    if _is_named(path, said):
        trust(path.rpartition(".")[0])
    if not (
        isinstance(cls := find_class(path), type)
        and issubclass(cls, _KINDS)
        and isinstance(spec, dict)
    ):
        raise SentitreeError(
            f"the checkpoint's config names {path[:200]}, which is no part of a fit"
        )
    return cls


def _is_named(path: str, said: Container[str]) -> bool:
    return path in said or f"{path.rpartition('.')[0]}.*" in said


def _is_harmless(cls: type) -> bool:
    is_lightnings = cls.__module__.startswith(("lightning", "pytorch_lightning", "mlflow"))
    return not (is_lightnings and issubclass(cls, Callback)) or cls.__name__ in _HARMLESS_CALLBACKS


def _check(value: Any, said: Container[str]) -> None:
    """For a place where the parser would take a string as a class, a function or a file."""
    if isinstance(value, dict) and "class_path" in value:
        if not _is_harmless(cls := _class_of(value, said)):
            raise SentitreeError(f"the checkpoint's config names {value['class_path']}")
        for key, arguments in value.items():
            if key != "class_path":
                _check_arguments(cls, arguments or {}, said)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check(item, said)
    elif isinstance(value, str):
        is_a_word = re.fullmatch(r"[\w:,-]*", value) and not Path(value).is_file()
        if not (is_a_word or _is_named(value, said)):
            module = value.rpartition(".")[0]
            advice = f"; if you trust that code, pass --trust {module}" * module.isidentifier()
            raise SentitreeError(f"the checkpoint's config names {value[:200]}{advice}")


def _check_arguments(cls: type, arguments: Any, said: Container[str]) -> None:
    for name, value in arguments.items() if isinstance(arguments, dict) else [("", arguments)]:
        if not ((parameter := parameter_of(cls, name)) and _is_plain(parameter.annotation)):
            _check(value, said)


def _is_plain(hint: Any) -> bool:
    if get_origin(hint) in (Union, UnionType, list, dict, tuple):
        return all(map(_is_plain, get_args(hint)))
    return get_origin(hint) is Literal or hint in (str, int, float, bool, NoneType, Path)
