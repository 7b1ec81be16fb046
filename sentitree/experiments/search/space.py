"""A search file: which flags to try, and over which values."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from optuna import Trial

from sentitree.errors import SentitreeError
from sentitree.experiments.configs import (
    as_flags,
    digest,
    find_configs,
    flag_names,
    flag_value,
    read_as,
)
from sentitree.readers.decoding import read_text


@dataclass
class Range:
    """Whole numbers if both ends and the step are. `log` draws evenly on a logarithmic scale."""

    low: int | float
    high: int | float
    log: bool = False
    step: int | float | None = None

    @property
    def is_whole(self) -> bool:
        return all(isinstance(value, int) for value in (self.low, self.high, self.step or 1))

    def fault(self) -> str | None:
        if not self.low < self.high:
            return "`low` must be below `high`"
        if self.log and (self.low <= 0 or self.step is not None):
            return "with `log`, `low` must be above 0, and there is no `step`"
        if self.step is not None and self.step <= 0:
            return "`step` must be above 0"
        if self.is_whole and (self.low, self.high) == (0, 1):
            return "write `high: 1.0` for fractions, or [0, 1] for these two values"
        return None

    def draw(self, trial: Trial, flag: str) -> float:
        if self.is_whole:
            low, high, step = map(int, (self.low, self.high, self.step or 1))
            return trial.suggest_int(flag, low, high, step=step, log=self.log)
        value = trial.suggest_float(flag, self.low, self.high, step=self.step, log=self.log)
        # For a config that people can read, unless the range is too narrow for that.
        is_wide = self.step is None and self.high - self.low > abs(value) / 10
        return min(max(float(f"{value:.{3 if is_wide else 10}g}"), self.low), self.high)


@dataclass
class Search:
    """
    Args:
        config: Shipped names, or files beside the search file. Several are stacked.
        search: Flags without their dashes, each with a list of choices or a range.
        options: Flags for every trial.
        metric: Of the model that a fit would keep. A loss is minimised.
        prune_after: The validations that every trial gets. None lets all trials finish.
        seed: Draws the settings.
    """

    config: str | list[str]
    trials: int
    search: dict[str, Any]
    options: dict[str, Any] = field(default_factory=dict)
    metric: str = "val/score"
    prune_after: int | None = 2
    seed: int = 0

    @classmethod
    def read(cls, path: Path, extra: list[str]) -> Search:
        """`extra` are the flags of the command."""
        spec = read_as(cls, path)
        if spec.trials < 1 or not spec.search:
            raise SentitreeError(f"{path}: needs at least one trial, and one flag in `search`")
        spec.metric = spec.metric.removeprefix("best_")
        if not spec.metric.startswith("val/"):
            raise SentitreeError(f"{path}: a search chooses on dev data, so `metric` must be val/…")
        for flag in (flag_names(extra) | spec.options.keys()) & {*spec.search, "name"}:
            raise SentitreeError(f"--{flag} is set by the search, for each trial")
        for flag, space in spec.search.items():
            if isinstance(space, dict):
                # As they were written: `typing` may reorder a union, and make 16 into 16.0.
                numbers: dict[str, Any] = {
                    key: value for key, value in space.items() if type(value) is int
                }
                spec.search[flag] = replace(read_as(Range, f"{path}: {flag}", space), **numbers)
                if fault := spec.search[flag].fault():
                    raise SentitreeError(f"{path}: {flag}: {fault}")
            elif not (isinstance(space, list) and space):
                raise SentitreeError(f"{path}: {flag} needs a list of choices, or {{low, high}}")
        return spec

    @property
    def is_minimised(self) -> bool:
        return self.metric.endswith("loss")

    def fixed_flags(self, folder: Path, extra: list[str]) -> list[str]:
        """`folder` is where the search file lies."""
        configs = [f"--config={path.resolve()}" for path in find_configs(self.config, folder)]
        return configs + as_flags(self.options) + extra

    def key(self, folder: Path, extra: list[str]) -> str:
        """Changes with all that makes earlier trials meaningless, so not with their number."""
        configs = [read_text(path) for path in find_configs(self.config, folder)]
        space = json.dumps(self.search, default=vars)
        return digest([configs, space, as_flags(self.options) + extra, self.metric])

    def draw(self, trial: Trial) -> dict[str, str]:
        """Each flag's value, as a command line spells it."""
        return {
            flag: flag_value(space.draw(trial, flag))
            if isinstance(space, Range)
            else trial.suggest_categorical(flag, [*dict.fromkeys(map(flag_value, space))])
            for flag, space in self.search.items()
        }
