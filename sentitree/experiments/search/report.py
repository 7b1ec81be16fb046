"""A search's tables and figures, for the terminal and the parent run."""

from collections import Counter
from collections.abc import Mapping, Sequence

from optuna.trial import FrozenTrial, TrialState

from sentitree.experiments.headlines import cell, is_share
from sentitree.experiments.search.importance import importances
from sentitree.experiments.search.space import Search
from sentitree.render import figures
from sentitree.render.palette import printable
from sentitree.render.tables import Table
from sentitree.tracking.run import RunLogger

_BEST_TRIALS = 10
_STATES = {TrialState.COMPLETE: "complete", TrialState.PRUNED: "pruned", TrialState.FAIL: "failed"}


def _short(flag: str) -> str:
    return flag.removeprefix("model.")


def trial_line(
    number: int,
    state: str,
    metric: str,
    metrics: Mapping[str, float],
    failure: str | None,
    settings: Mapping[str, str],
) -> str:
    tried = ", ".join(f"{_short(flag)} {value}" for flag, value in settings.items())
    result = failure or f"{metric} {cell(metric, [metrics[f'best_{metric}']], decimals=2)}"
    return printable(f"trial {number} {state}: {result} ({tried})")


def ranked(trials: Sequence[FrozenTrial], spec: Search) -> list[FrozenTrial]:
    """The complete ones, best first."""
    complete = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    return sorted(complete, key=lambda trial: trial.values[0], reverse=not spec.is_minimised)


def report(trials: Sequence[FrozenTrial], spec: Search, parent: RunLogger) -> Table:
    """Logs everything, and returns the best trials. At least one of `trials` is complete."""
    best = ranked(trials, spec)
    kept = best[0].user_attrs["metrics"]
    wanted = (f"best_{spec.metric}", "best_val/root_acc", "best_val/node_acc", "best_epoch")
    metrics = [metric for metric in dict.fromkeys(wanted) if metric in kept]

    def row(trial: FrozenTrial) -> list[str]:
        scores, flags = trial.user_attrs.get("metrics", {}), trial.user_attrs["flags"]
        cells = (cell(m, [scores[m]] if m in scores else [], decimals=2) for m in metrics)
        return [str(trial.number), *cells, *(flags[flag] for flag in spec.search)]

    header = [
        "trial",
        *(metric.removeprefix("best_") for metric in metrics),
        *map(_short, spec.search),
    ]
    counts = Counter(_STATES[trial.state] for trial in trials)
    note = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
    note += ". The best of many dev scores flatters: report a test of the chosen config."
    cells = [header, *map(row, best[:_BEST_TRIALS])]
    if len(header) > _BEST_TRIALS:  # a column for each trial is then the narrower
        cells = [list(column) for column in zip(*cells, strict=True)]
    table = Table("The best trials, on dev", cells[0], cells[1:], note)
    parent.report.describe(table)
    parent.report.log_results("table", table)
    parent.log_metrics(kept)
    _log_figures(trials, best, spec, parent)
    parent.report.log_table(
        "trials",
        [*header, "state", "failure"],
        ([*row(t), _STATES[t.state], t.user_attrs.get("failure", "")] for t in trials),
    )
    return table


def _log_figures(
    trials: Sequence[FrozenTrial], best: list[FrozenTrial], spec: Search, parent: RunLogger
) -> None:
    scored = [trial for trial in trials if trial.state != TrialState.FAIL]
    values = {trial.number: trial.user_attrs["metrics"][f"best_{spec.metric}"] for trial in scored}
    complete = {trial.number: values.pop(trial.number) for trial in best}
    y_label = "accuracy" if is_share(spec.metric) else spec.metric
    history = figures.history_figure(complete, values, spec.is_minimised, spec.metric, y_label)
    parent.report.log_figure("history", history)
    if len(scored) > 1:
        _log_importances(scored, spec, parent)


def _log_importances(scored: Sequence[FrozenTrial], spec: Search, parent: RunLogger) -> None:
    """A pruned trial counts with the score that it had reached, since it shows what does harm."""
    settings = {flag: [trial.params[flag] for trial in scored] for flag in spec.search}
    found = importances(settings, [t.user_attrs["metrics"][f"best_{spec.metric}"] for t in scored])
    unclear = {setting for setting, _, is_clear in found if not is_clear}
    title = "Which settings mattered"
    if len(unclear) == len(found):
        title = f"These {len(scored)} trials cannot tell which settings mattered"
    shares = {setting: share for setting, share, _ in found}
    parent.report.log_figure("importance", figures.bars_figure(shares, title, unclear))
    rows = [
        (name, share, "clear" if is_clear else "cannot tell") for name, share, is_clear in found
    ]
    parent.report.log_table("importance", ("setting", "share", "effect"), rows)
