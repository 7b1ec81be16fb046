"""The papers' figures. They are built without pyplot, so they need no display."""

import textwrap
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from sentitree.render.palette import CATEGORICAL, printable, styles

type Curve = Mapping[int, float]

_MARKERS = "os^Dv<>P"  # one more than the colours, so that the pairs do not repeat soon
_MOST_ANNOTATED_CLASSES = 12
_WIDTH, _HEIGHT, _LINE, _LETTER = 7.2, 4.6, 0.19, 0.085  # inches
_LETTERS_IN_A_NAME, _LETTERS_IN_A_LINE = 32, 70


def _percent(share: float, _: object) -> str:
    return f"{100 * share:g}%"


def _literal(text: str, width: int = _LETTERS_IN_A_LINE) -> str:
    lines = textwrap.fill(printable(text), width, max_lines=4, placeholder="…")
    return lines.replace("$", r"\$")  # or matplotlib reads it as a formula


def _axes(
    title: str,
    x_label: str,
    y_label: str,
    left: float = 0.8,
    below: float = 0,
    height: float = _HEIGHT,
) -> tuple[Figure, Axes]:
    """The margins are in inches, and ours because matplotlib's layout draws each figure twice."""
    title = _literal(title)
    bottom, top = 0.55 + below, 0.37 + 1.2 * _LINE * title.count("\n")
    height += below + top - 0.37
    figure = Figure(figsize=(_WIDTH, height), dpi=100)
    axes = figure.add_axes(
        (left / _WIDTH, bottom / height, 0.97 - left / _WIDTH, 1 - (bottom + top) / height)
    )
    axes.set(xlabel=_literal(x_label), ylabel=_literal(y_label))
    axes.set_title(title, y=1)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _axes_with_rows(title: str, x_label: str, names: Iterable[str]) -> tuple[Figure, Axes]:
    """As wide a margin and as tall a figure as the names need."""
    labels = [_literal(name, _LETTERS_IN_A_NAME) for name in names]
    longest = max(len(line) for label in labels for line in label.split("\n"))
    row = max(0.42, _LINE * max(1.5 + label.count("\n") for label in labels))
    height = max(2.6, 1 + row * len(labels))
    figure, axes = _axes(title, x_label, "", 0.3 + _LETTER * longest, height=height)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.7)
    axes.grid(axis="x", alpha=0.3)
    return figure, axes


def _as_shares(axis: Axis) -> None:
    """In percent, and no further than a share can go, wherever a spread may reach."""
    low, high = axis.get_view_interval()
    axis.set_view_interval(max(low, -0.01), min(high, 1.01), ignore=True)
    axis.set_major_formatter(_percent)


def curves_figure(
    curves: Mapping[str, Curve],
    title: str,
    x_label: str,
    y_label: str = "accuracy",
    ticks: Mapping[int, str] | None = None,
    spreads: Mapping[str, Curve] | None = None,
) -> Figure:
    """With `ticks`, those steps are spaced evenly. `spreads` are drawn as bands."""
    names = [_literal(name) for name in curves]
    columns = max(1, _LETTERS_IN_A_LINE // (7 + max(map(len, names))))
    lines = -(-sum(1 + name.count("\n") for name in names) // columns) if names[1:] else 0
    figure, axes = _axes(title, x_label, y_label, below=1.15 * _LINE * lines + 0.1 * bool(lines))
    place = {step: index for index, step in enumerate(ticks or ())}
    for (name, curve), colour, marker in zip(curves.items(), cycle(CATEGORICAL), cycle(_MARKERS)):
        xs, ys = [place.get(step, step) for step in curve], np.array(list(curve.values()))
        axes.plot(xs, ys, color=colour, marker=marker, markersize=4)
        if spreads and name in spreads:
            spread = np.array([spreads[name][step] for step in curve])
            axes.fill_between(xs, ys - spread, ys + spread, color=colour, alpha=0.15, linewidth=0)
    if ticks:
        axes.set_xticks(range(len(ticks)), list(ticks.values()))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if y_label == "accuracy":
        _as_shares(axes.yaxis)
    axes.grid(axis="y", alpha=0.3)
    if lines:
        figure.legend(axes.lines, names, loc="lower center", ncols=columns, frameon=False)
    return figure


def confusion_figure(counts: NDArray[np.int64], labels: Sequence[str], title: str) -> Figure:
    """`[gold, predicted]`, shaded by each row's shares."""
    figure, axes = _axes(title, "predicted", "gold", left=1.45)
    shares = counts / counts.sum(1, keepdims=True).clip(min=1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    names = [_literal(label[:14]) for label in labels]
    axes.set_xticks(range(len(labels)), names, fontsize=10 if len(labels) <= 5 else 6)
    axes.set_yticks(range(len(labels)), names)
    if len(labels) <= _MOST_ANNOTATED_CLASSES:
        for (row, column), share in np.ndenumerate(shares):
            text, ink = (
                f"{share:.0%}\n{counts[row, column]:,}",
                "white" if share > 0.55 else "black",
            )
            axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=9)
    return figure


def distribution_figure(counts: NDArray[np.int64], labels: Sequence[str], title: str) -> Figure:
    """`[length, class]`, as stacked shares."""
    figure, axes = _axes(title, "phrase length in words", "share of phrases", below=0.4)
    lengths = np.flatnonzero(counts.sum(1))
    shares = counts[lengths] / counts[lengths].sum(1, keepdims=True)
    colours, names = [style.colour for style in styles(labels)], list(map(_literal, labels))
    axes.stackplot(lengths, shares.T, labels=names, colors=colours, edgecolor="white", step="mid")
    axes.margins(0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(_percent)
    figure.legend(loc="lower center", ncols=5, frameon=False, fontsize=9)
    return figure


def points_figure(
    points: Mapping[str, tuple[float, float]], title: str, x_label: str = "accuracy"
) -> Figure:
    """A row for each name, with its mean and spread."""
    figure, axes = _axes_with_rows(title, x_label, points)
    means, spreads = zip(*points.values(), strict=True)
    axes.errorbar(means, range(len(points)), xerr=spreads, fmt="o", color=CATEGORICAL[0], capsize=3)
    for row, mean in enumerate(means):
        axes.text(mean, row - 0.2, f"{100 * mean:.1f}", ha="center", fontsize=9)
    _as_shares(axes.xaxis)
    return figure


def bars_figure(shares: Mapping[str, float], title: str, unclear: Container[str]) -> Figure:
    figure, axes = _axes_with_rows(title, "share of the spread between trials", shares)
    colours = ["#bbbbbb" if name in unclear else CATEGORICAL[0] for name in shares]
    bars = axes.barh(range(len(shares)), list(shares.values()), 0.6, color=colours)
    axes.bar_label(bars, ["could be chance" * (name in unclear) for name in shares], padding=4)
    axes.set_xlim(0, 1)
    _as_shares(axes.xaxis)
    return figure


def history_figure(
    complete: Curve, pruned: Curve, is_minimised: bool, title: str, y_label: str
) -> Figure:
    """Each trial's value by its number, and the best so far."""
    figure, axes = _axes(title, "trial", y_label, below=0.3)
    numbers = sorted(complete)
    values = [complete[number] for number in numbers]
    record = (np.minimum if is_minimised else np.maximum).accumulate(values)
    axes.plot(numbers, values, "o", color=CATEGORICAL[0], markersize=4, label="complete")
    axes.plot(list(pruned), list(pruned.values()), "x", color="#888888", label="pruned")
    axes.step(numbers, record, where="post", color=CATEGORICAL[1], label="best so far")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if y_label == "accuracy":
        _as_shares(axes.yaxis)
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="lower center", ncols=3, frameon=False)
    return figure
