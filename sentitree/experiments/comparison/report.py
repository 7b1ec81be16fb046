"""A comparison as tables, as JSON, and as a page of the sentences on which the runs disagree."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sentitree.analysis.scored import ScoredTree
from sentitree.analysis.significance import Difference
from sentitree.experiments.comparison.runs import Comparison
from sentitree.experiments.headlines import cell
from sentitree.render.page import Section, page
from sentitree.render.tables import Table
from sentitree.text.vocabulary import as_written


def tables(comparison: Comparison) -> list[Table]:
    entries, metrics = comparison.entries, comparison.metrics
    rows = [
        [metric, entry.name, cell(metric, entry.values(metric), decimals=2), *_cells(difference)]
        for metric in metrics
        for entry, difference in zip(entries, [None, *comparison.differences[metric]], strict=True)
    ]
    header = ["metric", "run", "value", "difference", "95% interval", "p"]
    found = [Table(f"In percent, against {entries[0].name}", header, rows, _method(comparison))]

    if settings := comparison.settings():
        header = ["setting", *(entry.name for entry in entries)]
        found.append(Table("Settings that differ", header, [[k, *v] for k, v in settings.items()]))

    repeated = [e for e in entries if any(tests[1:] for tests in e.tests.values())]
    rows = [
        [name, str(sum(len(entry.runs) for entry in members))]
        + [cell(m, [value], decimals=2) for m, value in comparison.ensemble_values(members).items()]
        for name, members in [*((entry.name, [entry]) for entry in repeated), ("all", entries)]
    ]
    return [*found, Table("As an ensemble, by mean probabilities", ["of", "runs", *metrics], rows)]


def _cells(result: Difference | None) -> list[str]:
    if result is None:
        return ["", "", ""]
    difference, low, high = (f"{100 * x:+.2f}".replace("-", "−") for x in result[:3])
    return [difference, f"{low} to {high}", "< 0.001" if result.p < 0.001 else f"{result.p:.3f}"]


def _method(comparison: Comparison) -> str:
    entries = comparison.entries
    note = f"A paired test over {comparison.num_sentences:,} sentences"
    if (folds := len(entries[0].tests)) > 1:
        note += f" and {folds} folds."
    elif all(entry.runs[1:] for entry in entries):
        note += " and the runs of each row."
    else:
        note += ". For a single run it cannot say what another seed would do."
    if any(len(entry.runs) == 2 for entry in entries):
        note += " Two runs say very little about their spread, so use three or more."
    return note + f" p is corrected for {len(entries) - 1} comparisons." * (len(entries) > 2)


def records(comparison: Comparison) -> list[dict[str, Any]]:
    """One for each run and metric."""
    together, settings = comparison.ensemble_values(comparison.entries), comparison.settings()
    nothing = dict.fromkeys(Difference._fields)
    return [
        {"run": entry.given, "name": entry.name, "metric": metric, "value": entry.value(metric)}
        | (comparison.differences[metric][index - 1]._asdict() if index else nothing)
        | {"ensemble": together[metric], "settings": {k: v[index] for k, v in settings.items()}}
        for index, entry in enumerate(comparison.entries)
        for metric in comparison.metrics
    ]


def disagreement_page(
    comparison: Comparison, summary: Sequence[Table], words: Sequence[str], limit: int
) -> Iterator[str]:
    """The `limit` sentences that divide the runs most, among those with any of the `words`."""
    found = list(comparison.disagreements())
    account = (
        f"The runs give {len(found):,} of {comparison.num_sentences:,} sentences different labels."
    )
    if wanted := {word.casefold() for word in words}:
        found = [t for t in found if wanted & {as_written(w).casefold() for w in t[0].tree.words}]
        account += f" Of those, {len(found):,} contain {' or '.join(f'“{w}”' for w in words)}."
    found.sort(key=lambda trees: -np.ptp([p[-1] for _, p in trees], axis=0).sum())
    if len(found) > limit:
        account += f" Here are the {limit:,} on which they are furthest apart."
    if any(entry.runs[1:] for entry in comparison.entries):
        account += " A row of several runs answers with their mean probabilities."
    sections = (_section(comparison, trees) for trees in found[:limit])
    return page("Where the runs disagree", comparison.labels, sections, [*summary, account])


def _section(comparison: Comparison, trees: list[ScoredTree]) -> Section:
    labels, gold = (*comparison.labels, "none"), trees[0].tree.label
    captions = [
        f"{entry.name}: {labels[guess]}, {scored.probabilities[-1, guess]:.0%}"
        + " (right)" * (guess == gold)
        for entry, scored in zip(comparison.entries, trees, strict=True)
        for guess in [int(scored.guesses[-1])]
    ]
    drawn = [(scored, [as_written(word) for word in scored.tree.words]) for scored in trees]
    return Section(" ".join(drawn[0][1]), f"Gold: {labels[gold]}", drawn, captions)
