"""A sweep's tables and figures, for the terminal and the parent run."""

from collections.abc import Mapping, Sequence
from statistics import mean, stdev

from mlflow.entities import Run
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sentitree.analysis.cuts import SIZE_NAMES, UNCUT
from sentitree.cli.plan import Plan
from sentitree.render import figures
from sentitree.tracking.run import RunLogger

Curve = dict[int, float]

_MOST_PRINTED_STEPS = 10


def _spread(values: Sequence[float]) -> float:
    return stdev(values) if len(values) > 1 else 0.0


def _cell(values: Sequence[float], published: float | None = None) -> str:
    if not values:
        return "-"
    scale = 100 if max(map(abs, values)) <= 1 else 1  # shares become percentages
    text = f"{scale * mean(values):.1f} ± {scale * _spread(values):.1f}"
    return text if published is None else f"{text} ({published:.1f})"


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
    values = {
        metric: {
            name: found
            for name, of_row in runs.items()
            if (found := [r.data.metrics[metric] for r in of_row if metric in r.data.metrics])
        }
        for metric in plan.metrics
    }
    rows = [
        [row.name, str(len(runs[row.name]))]
        + [_cell(values[m].get(row.name, []), row.published.get(m)) for m in plan.metrics]
        for row in plan.rows
    ]
    _show(parent, "table", "mean ± sd (published)", ["", "runs", *plan.metrics], rows)
    for metric, by_row in values.items():
        if by_row and max(map(max, by_row.values())) <= 1:
            points = {name: (mean(v), _spread(v)) for name, v in by_row.items()}
            figure = figures.points_figure(
                {metric: points}, f"{parent.run_name}: mean ± sd", metric
            )
            parent.log_figure(metric.replace("/", "_"), figure)

    curves = {
        (metric, name): found
        for metric in plan.curves
        for name, of_row in runs.items()
        if (found := [c for r in of_row if (c := parent.curve(metric, r.info.run_id))])
    }
    # Every kind of cut runs over the same sizes, so they share one table, as in the paper.
    groups: dict[str, dict[tuple[str, str], list[Curve]]] = {}
    for key, found in curves.items():
        groups.setdefault("cuts" if key[0].startswith("cut/") else key[0], {})[key] = found
    for group, members in groups.items():
        _report_curves(plan, group, members, parent)


def _report_curves(
    plan: Plan, group: str, members: dict[tuple[str, str], list[Curve]], parent: RunLogger
) -> None:
    are_cuts, name = group == "cuts", group.replace("/", "_")
    headings = [
        f"{row}: {metric.removeprefix('cut/')}" if are_cuts else row for metric, row in members
    ]
    steps = sorted({step for found in members.values() for curve in found for step in curve})
    columns = [{s: [c[s] for c in found if s in c] for s in steps} for found in members.values()]
    ticks = {step: SIZE_NAMES.get(step, str(step)) for step in steps} if are_cuts else None

    means, spreads = (
        {
            h: {s: of(v) for s, v in column.items() if v}
            for h, column in zip(headings, columns, strict=True)
        }
        for of in (mean, _spread)
    )
    x_label = (
        "level or window size"
        if are_cuts
        else "length in words"
        if "_acc" in group and group.startswith("test/")
        else "step"
    )
    y_label = "accuracy" if are_cuts or "_acc" in group else group
    figure = figures.curves_figure(means, f"{group}: mean ± sd", x_label, y_label, ticks, spreads)
    parent.log_figure(name, figure)

    published = [plan.published_curves.get(metric, {}) for metric, _ in members]
    rows = [
        [(ticks or {}).get(step, str(step))]
        + [
            _cell(column[step], paper.get(step))
            for column, paper in zip(columns, published, strict=True)
        ]
        for step in steps[:: 1 if are_cuts else -(-len(steps) // _MOST_PRINTED_STEPS)]
    ]
    if are_cuts:
        paired = [
            [c[1] - c[UNCUT] for c in found if {1, UNCUT} <= c.keys()] for found in members.values()
        ]
        rows.append(["1 − ∞, paired", *map(_cell, paired)])
    _show(parent, name, group, [x_label, *headings], rows)
