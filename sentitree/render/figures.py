"""The papers' figures. They are built without pyplot, so they need no display."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from sentitree.render.palette import CATEGORICAL, printable, styles

Curve = Mapping[int, float]

_MARKERS = "os^Dv<>"
_MOST_ANNOTATED_CLASSES = 12


def _percent(share: float, _: object) -> str:
    return f"{100 * share:g}%"


def _literal(text: str) -> str:
    return printable(text).replace("$", r"\$")  # or matplotlib reads it as a formula


def _axes(
    title: str, x_label: str, y_label: str, left: float = 0.11, bottom: float = 0.12
) -> tuple[Figure, Axes]:
    # Fixed margins, because matplotlib's own layout draws each figure twice.
    figure = Figure(figsize=(7.2, 4.6), dpi=100)
    axes = figure.add_axes((left, bottom, 0.97 - left, 0.92 - bottom))
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.set_title(_literal(title), y=1)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def curves_figure(
    curves: Mapping[str, Curve],
    title: str,
    x_label: str,
    y_label: str = "accuracy",
    ticks: Mapping[int, str] | None = None,
    spreads: Mapping[str, Curve] | None = None,
) -> Figure:
    """With `ticks`, those steps are spaced evenly. `spreads` are drawn as bands."""
    figure, axes = _axes(title, x_label, y_label)
    place = {step: index for index, step in enumerate(ticks or ())}
    for (name, curve), colour, marker in zip(curves.items(), cycle(CATEGORICAL), cycle(_MARKERS)):
        xs, ys = [place.get(step, step) for step in curve], np.array(list(curve.values()))
        axes.plot(xs, ys, color=colour, marker=marker, markersize=4, label=_literal(name))
        if spreads and name in spreads:
            spread = np.array([spreads[name][step] for step in curve])
            axes.fill_between(xs, ys - spread, ys + spread, color=colour, alpha=0.15, linewidth=0)
    if ticks:
        axes.set_xticks(range(len(ticks)), list(ticks.values()))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if y_label == "accuracy":
        axes.yaxis.set_major_formatter(_percent)
    axes.grid(axis="y", alpha=0.3)
    if len(curves) > 1:
        axes.legend(frameon=False)
    return figure


def confusion_figure(counts: NDArray[np.int64], labels: Sequence[str], title: str) -> Figure:
    """`[gold, predicted]`, shaded by each row's shares."""
    figure, axes = _axes(title, "predicted", "gold", left=0.2)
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
    figure, axes = _axes(title, "phrase length in words", "share of phrases", bottom=0.2)
    lengths = np.flatnonzero(counts.sum(1))
    shares = counts[lengths] / counts[lengths].sum(1, keepdims=True)
    colours, names = [style.colour for style in styles(labels)], list(map(_literal, labels))
    axes.stackplot(lengths, shares.T, labels=names, colors=colours, edgecolor="white", step="mid")
    axes.margins(0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(_percent)
    figure.legend(loc="lower center", ncols=5, frameon=False, fontsize=9)
    return figure


def points_figure(
    points: Mapping[str, tuple[float, float]], title: str, x_label: str = "accuracy"
) -> Figure:
    """A row for each name, with its mean and spread."""
    figure, axes = _axes(title, x_label, "", left=0.24)
    means, spreads = zip(*points.values(), strict=True)
    axes.errorbar(means, range(len(points)), xerr=spreads, fmt="o", color=CATEGORICAL[0], capsize=3)
    for row, mean in enumerate(means):
        axes.text(mean, row - 0.14, f"{100 * mean:.1f}", ha="center", fontsize=9)
    axes.set_yticks(range(len(points)), list(map(_literal, points)))
    axes.set_ylim(len(points) - 0.5, -0.6)
    axes.xaxis.set_major_formatter(_percent)
    axes.grid(axis="x", alpha=0.3)
    return figure
