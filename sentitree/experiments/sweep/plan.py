"""A sweep file, and the fits that it stands for."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from sentitree.errors import SentitreeError
from sentitree.experiments.configs import (
    as_flags,
    digest,
    find_configs,
    flag_names,
    read_as,
    short_names,
)
from sentitree.readers.decoding import read_text


@dataclass
class Row:
    """A row of the final table: one config, run for each seed, fold and varied value.

    Args:
        config: Shipped names, or files beside the sweep file. Several are stacked.
        options: Flags without their dashes, such as `model.cell.dim: 50`.
        vary: Flags, each with a list of values.
        pool: Whether all those values make one row. If not, each combination makes its own.
        seeds: In place of the sweep's own.
        folds: Likewise.
        published: A paper's value for each metric, in percent.
    """

    name: str
    config: str | list[str]
    options: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, list[Any]] = field(default_factory=dict)
    pool: bool = True
    seeds: list[int] | None = None
    folds: list[int] | None = None
    published: dict[str, float] = field(default_factory=dict)

    def unpooled(self) -> list[Row]:
        if self.pool:
            return [self]
        return [
            replace(self, name=self.name + label, vary={k: [v] for k, v in varied.items()})
            for label, varied in _combinations(self.vary)
        ]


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
    def read(cls, path: Path) -> Plan:
        plan = read_as(cls, path)
        for row in plan.rows:
            for flag in (flag for flag, values in row.vary.items() if not values):
                raise SentitreeError(f"{path}: {row.name} varies {flag} over no values")
        plan.rows = [part for row in plan.rows for part in row.unpooled()]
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
            configs = find_configs(row.config, folder)
            axes = {
                "seed_everything": row.seeds or self.seeds,
                "data.fold": row.folds or self.folds,
            }
            axes = {flag: values for flag, values in (row.vary | axes).items() if values}
            for flag in (flag_names(extra) | row.options.keys()) & {*axes, "name"}:
                raise SentitreeError(f"--{flag} is set by the sweep, for each fit of {row.name}")
            for label, varied in _combinations(axes, named=() if row.pool else row.vary):
                flags = as_flags(self.options | row.options) + extra + as_flags(varied)
                children.append(
                    Child(
                        row=row.name,
                        name=row.name + label,
                        arguments=[f"--config={config.resolve()}" for config in configs] + flags,
                        key=digest([row.name, [read_text(c) for c in configs], flags]),
                    )
                )
        return children


def _combinations(
    axes: Mapping[str, list[Any]], named: Container[str] = ()
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with a label such as ", dim 30, seed 0", which leaves out the flags already `named`."""
    names = short_names(axes)
    for values in product(*axes.values()):
        varied = dict(zip(axes, values, strict=True))
        yield "".join(f", {names[k]} {v}" for k, v in varied.items() if k not in named), varied
