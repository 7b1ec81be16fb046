"""Shipped configs by name, and configs as flat keys."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from sentitree.errors import SentitreeError

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the configs inside the package. In a checkout they lie beside it.
SHIPPED = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def find_config(name: str, folder: Path = SHIPPED) -> Path:
    """A file, or a shipped config as `sst_rn3` or `conf/sst_rn3.yaml`, from any folder."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    shipped = folder / f"{path.stem}.yaml"
    if shipped.is_file() and path.parent.as_posix() in (".", "conf", "conf/sweeps"):
        return shipped
    names = ", ".join(sorted(file.stem for file in folder.glob("*.yaml")))
    raise SentitreeError(f"{name}: no such file, nor one of the shipped configs ({names})")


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


def nulls_as_configs(arguments: Sequence[str]) -> list[str]:
    """jsonargparse hands a nested flag's `null` on as the text "None". A config keeps it null."""
    result: list[str] = []
    for argument in arguments:
        if argument == "null" and result and "=" not in result[-1]:
            argument = f"{result.pop()}=null"
        if match := re.fullmatch(r"--(model\.[\w.]+)=null", argument):
            nested = reduce(
                lambda value, key: f'{{"{key}": {value}}}', match[1].split(".")[::-1], "null"
            )
            argument = f"--config={nested}"
        result.append(argument)
    return result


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
