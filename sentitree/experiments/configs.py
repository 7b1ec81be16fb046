"""Shipped configs by name, files of settings, and configs as flags or flat keys."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonargparse import ArgumentError, ArgumentParser, set_parsing_settings

from sentitree.errors import SentitreeError
from sentitree.readers.decoding import read_text

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the configs inside the package. In a checkout they lie beside it.
SHIPPED = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def find_config(name: str, folder: Path = SHIPPED) -> Path:
    """A file, or a shipped config as `sst_rn3` or `conf/sst_rn3.yaml`, from any folder."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    shipped = folder / f"{path.stem}.yaml"
    if shipped.is_file() and path.parent.as_posix() in (".", "conf", f"conf/{folder.name}"):
        return shipped
    names = ", ".join(sorted(file.stem for file in folder.glob("*.yaml")))
    raise SentitreeError(f"{name}: no such file, nor one of the shipped configs ({names})")


def find_configs(names: str | list[str], folder: Path) -> list[Path]:
    """Files in `folder`, or else as `find_config` finds them."""
    listed = [names] if isinstance(names, str) else names
    return [folder / name if (folder / name).is_file() else find_config(name) for name in listed]


def read_as[T](cls: type[T], source: Path | str, content: object = None) -> T:
    """A dataclass from a YAML file, or from the `content` that `source` names."""
    set_parsing_settings(instantiate_subclass_spec_in_any=False)  # options are for the fits
    parser = ArgumentParser(exit_on_error=False)
    parser.add_class_arguments(cls, "file")
    try:
        content = yaml.safe_load(read_text(source)) if isinstance(source, Path) else content
        if not isinstance(content, dict):
            raise SentitreeError(f"{source}: must be YAML with a value for each key")
        built: T = parser.instantiate(parser.parse_object({"file": content})).file
    except (yaml.YAMLError, ArgumentError, TypeError) as error:
        cause = re.sub(r"\bfile\.(?=\w)", "", str(error).replace("Group 'file'", "it"))
        raise SentitreeError(f"{source}: {cause}") from error
    return built


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def flag_value(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)


def as_flags(options: Mapping[str, Any]) -> list[str]:
    return [f"--{name}={flag_value(value)}" for name, value in options.items()]


def flag_names(arguments: Sequence[str]) -> set[str]:
    return {flag.lstrip("-").partition("=")[0] for flag in arguments if flag.startswith("--")}


def short_names(flags: Iterable[str]) -> dict[str, str]:
    """Each flag's last part, or the whole where that would stand for two."""
    ends = {flag: flag.rpartition(".")[2].removesuffix("_everything") for flag in flags}
    return {flag: end if [*ends.values()].count(end) == 1 else flag for flag, end in ends.items()}


def chooses_devices(arguments: Sequence[str]) -> bool:
    """Whether a fit's flags or configs ask for other devices than any one."""
    asked = [config.get("trainer.devices", 1) for config in _flat_configs(arguments)]
    asked += take_option(arguments, "--trainer.devices")[0]
    return any(str(devices) != "1" for devices in asked)


def values_in(arguments: Sequence[str]) -> list[object]:
    """All that a fit's flags and configs give to any option."""
    given = [a.partition("=")[2] if a.startswith("--") else a for a in arguments]
    values: list[object] = [*given]
    for value in given:
        with suppress(yaml.YAMLError):
            values += flatten(yaml.safe_load(value)).values()
    return values + [value for config in _flat_configs(arguments) for value in config.values()]


def _flat_configs(arguments: Sequence[str]) -> list[dict[str, Any]]:
    configs = []
    for name in take_option(arguments, "--config")[0]:
        with suppress(yaml.YAMLError):  # the fit will say so
            configs.append(flatten(yaml.safe_load(read_text(find_config(name))) or {}))
    return configs


def take_option(arguments: Sequence[str], *flags: str) -> tuple[list[str], list[str]]:
    """The values of an option, and the other arguments."""
    values, others = [], []
    rest = iter(arguments)
    for argument in rest:
        flag, equals, value = argument.partition("=")
        if flag not in flags:
            others.append(argument)
        elif value := value if equals else next(rest, ""):
            values.append(value)
        else:
            raise SentitreeError(f"{flag} needs a value")
    return values, others


def absolute(path: str | list[str]) -> Any:
    """So that a stored config means the same from any folder."""
    if isinstance(path, list):
        return [absolute(item) for item in path]
    return str(Path(path).expanduser().resolve())


def flatten(value: Any, prefix: str = "") -> dict[str, Any]:
    """Keys as the flags spell them: `model.cell` is `RN3Cell` and `model.cell.dim` is 35."""
    if isinstance(value, list) and value and all(isinstance(item, Mapping) for item in value):
        names = [_class_name(item) for item in value]
        flat: dict[str, Any] = {prefix: ", ".join(names)}
        for name, item in zip(names, value, strict=True):
            flat |= flatten(item.get("init_args") or {}, f"{prefix}.{name}")
        return flat
    if not isinstance(value, Mapping):
        return {prefix: value}
    if "class_path" in value:
        arguments = {**(value.get("init_args") or {}), **(value.get("dict_kwargs") or {})}
        return {prefix: _class_name(value)} | flatten(arguments, prefix)
    flat = {}
    for key, item in value.items():
        flat |= flatten(item, f"{prefix}.{key}" if prefix else key)
    return flat


def _class_name(spec: Mapping[str, Any]) -> str:
    return str(spec.get("class_path", "")).rpartition(".")[2]
