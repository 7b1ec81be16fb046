"""Probes of composition: constructions, and what happens on other trees."""

from sentitree.analysis.probes import contrast, negation
from sentitree.analysis.scored import root_accuracy
from sentitree.callbacks.analysis import (
    Analysis,
    log_rates,
    unless_own_labels,
    unless_roots,
    unless_sentiment,
)
from sentitree.data.reshaping import reshaped
from sentitree.labels import polarities
from sentitree.render import figures
from sentitree.tasks.sentiment import SentimentTask
from sentitree.tracking.report import RunReport


class Probes(Analysis):
    """Accuracy on "X but Y" and on negated phrases. Needs labelled phrases."""

    def obstacle(self, task: SentimentTask) -> str | None:
        if "node_acc" not in task.tally.accuracies():
            return "it needs trees with labelled phrases"
        return unless_sentiment(task) or unless_own_labels(task)

    def analyse(self, task: SentimentTask, run: RunReport) -> None:
        signs = polarities(task.network.labels) or ()
        rates = {
            "x_but_y": contrast(task.scored_test, signs),
            "negated_positive": negation(task.scored_test, signs, 1),
            "negated_negative": negation(task.scored_test, signs, -1),
        }
        log_rates(run, "probe", rates)


class TreeShapes(Analysis):
    """Root accuracy when the test sentences get other trees than the model was trained on."""

    def obstacle(self, task: SentimentTask) -> str | None:
        if task.network.builds_trees:
            return "the model builds its own trees"
        return unless_roots(task) or unless_own_labels(task)

    def analyse(self, task: SentimentTask, run: RunReport) -> None:
        part = task.data.main
        accuracies = {"gold": root_accuracy(task.scored_test)} if part.has_gold_trees else {}
        for shape in ("parsed", "balanced", "left", "right", "random"):
            trees = reshaped(part.splits.test, shape, part.parser)
            accuracies[shape] = root_accuracy(task.score(trees))
        run.log_metrics({f"shape/{shape}": value for shape, value in accuracies.items()})
        run.log_table("probe/shapes", ("trees", "root accuracy"), accuracies.items())
        points = {shape: (value, 0.0) for shape, value in accuracies.items()}
        run.log_figure("probe/shapes", figures.points_figure(points, "Test roots, on other trees"))
