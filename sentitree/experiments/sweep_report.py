"""A sweep's tables and figures, for the terminal and the parent run."""

import math
import re
from collections.abc import Mapping, Sequence
from statistics import mean, stdev
from typing import NamedTuple

from mlflow.entities import Run
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sentitree.analysis.cuts import SIZE_NAMES, UNCUT
from sentitree.experiments.sweep_file import Plan
from sentitree.render import figures
from sentitree.tracking.run import RunLogger, read_curve
from sentitree.tracking.store import while_busy

Curve = dict[int, float]

_MOST_PRINTED_STEPS = 10
_SHARE = re.compile(
    r"_(acc|f1|covered|cumulative|flips|word|low|high)$|/score$|/recall/|^(cut|probe|shape|bracket_f1)"
)


class _Series(NamedTuple):
    """One column of a table: the same curve from several runs."""

    heading: str
    curves: list[Curve]
    published: Curve

    def at(self, step: int) -> list[float]:
        return [curve[step] for curve in self.curves if step in curve]


def _spread(values: Sequence[float]) -> float:
    return stdev(values) if len(values) > 1 else 0.0


def _cell(metric: str, values: Sequence[float], published: float | None = None) -> str:
    """Shares become percentages. One run has no spread."""
    if not values:
        return "-"
    scale, form = (100, ".1f") if _SHARE.search(metric) else (1, ".4g")
    text = " ± ".join(f"{scale * x:{form}}" for x in (mean(values), _spread(values))[: len(values)])
    return text if published is None else f"{text} ({published:{form}})"


def _show(
    parent: RunLogger, name: str, title: str, header: list[str], rows: list[list[str]]
) -> None:
    parent.log_table(name, header, rows)
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for heading in header:
        table.add_column(Text(heading), no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, row))
    Console(width=1000).print(table)  # never squeezed, so that no figure is cut off


def report(plan: Plan, runs: Mapping[str, list[Run]], parent: RunLogger) -> None:
    """`runs` are the finished children of each row."""
    _report_metrics(plan, runs, parent)

    @while_busy
    def curve_of(run: Run, metric: str) -> Curve:
        return read_curve(parent.client, run.info.run_id, metric)

    # Every kind of cut runs over the same sizes, so they share one table, as in the paper.
    groups: dict[str, list[_Series]] = {}
    for metric in plan.curves:
        is_cut = metric.startswith("cut/")
        curves = {
            row: found
            for row, of_row in runs.items()
            if (found := [c for run in of_row if (c := curve_of(run, metric))])
        }
        if metric == "cut/train_extract":  # each run supplies one point, whatever its row
            curves = {"": [curve for found in curves.values() for curve in found]} if curves else {}
        for row, found in curves.items():
            kind = metric.removeprefix("cut/")
            heading = row if not is_cut else kind if len(curves) == 1 else f"{row} {kind}"
            series = _Series(heading, found, plan.published_curves.get(metric, {}))
            groups.setdefault("cuts" if is_cut else metric, []).append(series)
    for group, members in groups.items():
        _report_curves(group, members, parent)


def _report_metrics(plan: Plan, runs: Mapping[str, list[Run]], parent: RunLogger) -> None:
    def values(row: str, metric: str) -> list[float]:
        return [run.data.metrics[metric] for run in runs[row] if metric in run.data.metrics]

    rows = [
        [row.name, str(len(runs[row.name]))]
        + [_cell(m, values(row.name, m), row.published.get(m)) for m in plan.metrics]
        for row in plan.rows
    ]
    _show(parent, "table", "mean ± sd (published)", ["", "runs", *plan.metrics], rows)
    for metric in plan.metrics:
        points = {row: (mean(v), _spread(v)) for row in runs if (v := values(row, metric))}
        if len(points) > 1 and metric.endswith(("_acc", "_f1")):
            figure = figures.points_figure(points, f"{parent.run_name}: mean ± sd", metric)
            parent.log_figure(metric.replace("/", "_"), figure)


def _report_curves(group: str, members: list[_Series], parent: RunLogger) -> None:
    are_cuts, name = group == "cuts", group.replace("/", "_")
    steps = sorted({step for series in members for curve in series.curves for step in curve})
    ticks = {step: SIZE_NAMES.get(step, str(step)) for step in steps} if are_cuts else {}
    x_label = "length in words" if group.startswith("test/") else "step"
    x_label = "level or window" if are_cuts else x_label
    y_label = "accuracy" if are_cuts or "_acc" in group else group
    means, spreads = (
        {s.heading: {step: of(s.at(step)) for step in steps if s.at(step)} for s in members}
        for of in (mean, _spread)
    )
    figure = figures.curves_figure(means, f"{group}: mean ± sd", x_label, y_label, ticks, spreads)
    parent.log_figure(name, figure)

    rows = [
        [
            ticks.get(step, str(step)),
            *(_cell(group, s.at(step), s.published.get(step)) for s in members),
        ]
        for step in steps[:: 1 if are_cuts else math.ceil(len(steps) / _MOST_PRINTED_STEPS)]
    ]
    if are_cuts:
        paired = ([c[1] - c[UNCUT] for c in s.curves if {1, UNCUT} <= c.keys()] for s in members)
        rows.append(["1 − ∞, paired", *(_cell(group, gaps) for gaps in paired)])
    _show(parent, name, group, [x_label, *(series.heading for series in members)], rows)
