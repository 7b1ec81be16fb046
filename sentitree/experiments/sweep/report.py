"""A sweep's tables and figures, for the terminal and the parent run."""

import math
from collections.abc import Mapping
from statistics import mean
from typing import NamedTuple

from mlflow.entities import Run

from sentitree.analysis.counts import LONGEST
from sentitree.analysis.cuts import SIZE_NAMES, UNCUT
from sentitree.experiments.headlines import cell, is_share, spread
from sentitree.experiments.sweep.plan import Plan
from sentitree.render import figures
from sentitree.render.tables import Table
from sentitree.tracking.run import RunLogger, read_curve
from sentitree.tracking.store import while_busy

type Curve = dict[int, float]

_MOST_PRINTED_STEPS = 10
_STEP_NAMES = {
    "cuts": "level or window",
    "test/": "length in words",
    "train/loss_step": "update",
    "train/loss_by_iteration": "iteration",
}


class _Series(NamedTuple):
    """One column of a table: the same curve from several runs."""

    heading: str
    curves: list[Curve]
    published: Curve

    def at(self, step: int) -> list[float]:
        return [curve[step] for curve in self.curves if step in curve]


def report(plan: Plan, runs: Mapping[str, list[Run]], parent: RunLogger) -> list[Table]:
    """Logs everything, and returns the tables to print. `runs` are each row's finished children."""
    tables = [_report_metrics(plan, runs, parent)]

    @while_busy
    def curve_of(run: Run, metric: str) -> Curve:
        curve = read_curve(parent.client, run.info.run_id, metric)
        if metric.startswith("test/"):
            curve.pop(LONGEST + 1, None)  # where older runs have all lengths together
        return curve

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
        tables.append(_report_curves(group, members, _step_name(group, runs), parent))
    return tables


def _step_name(group: str, runs: Mapping[str, list[Run]]) -> str:
    intervals = {
        r.data.params.get("trainer.val_check_interval") for rs in runs.values() for r in rs
    }
    usual = "epoch" if intervals <= {None, "None", "1.0"} else "update"
    named = (name for start, name in _STEP_NAMES.items() if group.startswith(start))
    return next(named, usual if group.startswith(("train/", "val/")) else "step")


def _report_metrics(plan: Plan, runs: Mapping[str, list[Run]], parent: RunLogger) -> Table:
    def values(row: str, metric: str) -> list[float]:
        return [run.data.metrics[metric] for run in runs[row] if metric in run.data.metrics]

    rows = [
        [row.name, str(len(runs[row.name]))]
        + [cell(m, values(row.name, m), row.published.get(m)) for m in plan.metrics]
        for row in plan.rows
    ]
    note = ""
    if lasts := [metric for metric in plan.metrics if metric.startswith(("train/", "val/"))]:
        note = f"From the last epoch: {', '.join(lasts)}. The model that was kept has best_val/…"
    title = "Mean ± sd" + " (published)" * any(row.published for row in plan.rows)
    table = Table(title, ["row", "runs", *plan.metrics], rows, note)
    parent.report.log_results("table", table)
    parent.report.describe(table)
    for metric in plan.metrics:
        points = {row: (mean(v), spread(v)) for row in runs if (v := values(row, metric))}
        if len(points) > 1 and metric.endswith(("_acc", "_f1")):
            figure = figures.points_figure(points, f"{parent.run_name}: mean ± sd", metric)
            parent.report.log_figure(metric.replace("/", "_"), figure)
    return table


def _report_curves(group: str, members: list[_Series], x_label: str, parent: RunLogger) -> Table:
    """The table is logged whole, and returned with few enough rows to print."""
    are_cuts = group == "cuts"
    name = group if are_cuts else f"{group.replace('/', '_')}_by_{x_label.split()[0]}"
    steps = sorted({step for series in members for curve in series.curves for step in curve})
    ticks = {step: SIZE_NAMES.get(step, str(step)) for step in steps} if are_cuts else {}
    y_label = "accuracy" if is_share(group) else group
    means, spreads = (
        {s.heading: {step: of(s.at(step)) for step in steps if s.at(step)} for s in members}
        for of in (mean, spread)
    )
    figure = figures.curves_figure(means, f"{group}: mean ± sd", x_label, y_label, ticks, spreads)
    parent.report.log_figure(name, figure)

    rows = [
        [
            ticks.get(step, str(step)),
            *(cell(group, s.at(step), s.published.get(step)) for s in members),
        ]
        for step in steps
    ]
    if are_cuts:
        paired = ([c[1] - c[UNCUT] for c in s.curves if {1, UNCUT} <= c.keys()] for s in members)
        rows.append(["1 − ∞, paired", *(cell(group, gaps) for gaps in paired)])
    table = Table(group, [x_label, *(series.heading for series in members)], rows)
    parent.report.log_results(name, table)
    every = 1 if are_cuts else math.ceil(len(steps) / _MOST_PRINTED_STEPS)
    return table._replace(rows=rows[::every], note=f"{name}.csv has every row." * (every > 1))
