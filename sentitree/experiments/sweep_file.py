"""A sweep file, and the fits that it stands for."""

import hashlib
import json
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import yaml
from jsonargparse import ArgumentError, ArgumentParser, set_parsing_settings

from sentitree.errors import SentitreeError
from sentitree.experiments.configs import find_config
from sentitree.readers.decoding import read_text


@dataclass
class Row:
    """A row of the final table: one config, run for each seed, fold and varied value.

    Args:
        config: Shipped names, or files beside the sweep file. Several are stacked.
        options: Flags without their dashes, such as `model.cell.dim: 50`.
        vary: Flags, each with a list of values.
        seeds: In place of the sweep's own.
        folds: Likewise.
        published: A paper's value for each metric, in percent.
    """

    name: str
    config: str | list[str]
    options: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, list[Any]] = field(default_factory=dict)
    seeds: list[int] | None = None
    folds: list[int] | None = None
    published: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Child:
    """One fit. `key` changes with its configs and flags, so that only the same fit is skipped."""

    row: str
    name: str
    arguments: list[str]
    key: str


@dataclass
class Plan:
    """`published_curves` has a paper's value for each curve and step, in percent."""

    rows: list[Row]
    seeds: list[int] = field(default_factory=list)
    folds: list[int] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    metrics: list[str] = field(default_factory=lambda: ["test/root_acc"])
    curves: list[str] = field(default_factory=list)
    published_curves: dict[str, dict[int, float]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Plan":
        set_parsing_settings(instantiate_subclass_spec_in_any=False)  # options are for the fits
        parser = ArgumentParser(exit_on_error=False)
        parser.add_class_arguments(cls, "sweep")
        try:
            content = yaml.safe_load(read_text(path))
            plan: Plan = parser.instantiate(parser.parse_object({"sweep": content})).sweep
        except (yaml.YAMLError, ArgumentError, TypeError) as error:
            raise SentitreeError(f"{path}: {error}") from error
        if len({row.name for row in plan.rows}) != max(1, len(plan.rows)):
            raise SentitreeError(f"{path}: needs at least one row, and a different name for each")
        for name in {name for row in plan.rows for name in row.published} - {*plan.metrics}:
            raise SentitreeError(f"{path}: {name} has a published value, but is not in `metrics`")
        for name in plan.published_curves.keys() - plan.curves:
            raise SentitreeError(f"{path}: {name} has published values, but is not in `curves`")
        return plan

    def children(self, folder: Path, extra: list[str]) -> list[Child]:
        """`extra` are flags for every fit. `folder` is where the sweep file lies."""
        children = []
        for row in self.rows:
            names = [row.config] if isinstance(row.config, str) else row.config
            configs = [folder / n if (folder / n).is_file() else find_config(n) for n in names]
            axes = {
                "seed_everything": row.seeds or self.seeds,
                "data.fold": row.folds or self.folds,
            }
            axes = {flag: values for flag, values in (row.vary | axes).items() if values}
            fixed = {flag.lstrip("-").partition("=")[0] for flag in extra if flag.startswith("--")}
            for flag in (fixed | row.options.keys()) & {*axes, "name"}:
                raise SentitreeError(f"--{flag} is set by the sweep, for each fit of {row.name}")
            for values in product(*axes.values()):
                varied = dict(zip(axes, values, strict=True))
                flags = _flags(self.options | row.options) + extra + _flags(varied)
                identity = json.dumps([row.name, [read_text(c) for c in configs], flags])
                label = "".join(f", {_short(flag)} {value}" for flag, value in varied.items())
                children.append(
                    Child(
                        row=row.name,
                        name=row.name + label,
                        arguments=[f"--config={config.resolve()}" for config in configs] + flags,
                        key=hashlib.sha256(identity.encode()).hexdigest()[:16],
                    )
                )
        return children


def _flags(options: dict[str, Any]) -> list[str]:
    return [f"--{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in options.items()]


def _short(flag: str) -> str:
    return flag.rpartition(".")[2].removesuffix("_everything")
