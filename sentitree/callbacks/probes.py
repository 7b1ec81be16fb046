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
from sentitree.data.corpus import reshaped
from sentitree.labels import polarities
from sentitree.render import figures
from sentitree.tasks.sentiment import SentimentTask
from sentitree.tracking.run import RunLogger


class Probes(Analysis):
    """Accuracy on "X but Y" and on negated phrases. Needs labelled phrases."""

    def obstacle(self, task: SentimentTask) -> str | None:
        if "node_acc" not in task.tally.accuracies():
            return "it needs trees with labelled phrases"
        return unless_sentiment(task) or unless_own_labels(task)

    def analyse(self, task: SentimentTask, run: RunLogger) -> None:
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

    def analyse(self, task: SentimentTask, run: RunLogger) -> None:
        corpus, splits = task.corpus, task.corpus.splits
        has_gold = splits.has_trees and corpus.shape == "gold"
        accuracies = {"gold": root_accuracy(task.scored_test)} if has_gold else {}
        for shape in ("parsed", "balanced", "left", "right", "random"):
            accuracies[shape] = root_accuracy(
                task.score(reshaped(splits.test, shape, corpus.parser_for(task.network)))
            )
        run.log_metrics({f"shape/{shape}": value for shape, value in accuracies.items()})
        run.log_table("probe/shapes", ("trees", "root accuracy"), accuracies.items())
        points = {shape: (value, 0.0) for shape, value in accuracies.items()}
        run.log_figure("probe/shapes", figures.points_figure(points, "Test roots, on other trees"))
