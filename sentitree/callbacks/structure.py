"""What a model's trees look like, by count and by eye."""

from collections import Counter
from statistics import mean

from sentitree.analysis.probes import Rate, periods_joining_words, reversals
from sentitree.analysis.structure import bracket_f1
from sentitree.analysis.study import QUESTIONS, sample_items
from sentitree.callbacks.analysis import Analysis, log_rates, unless_sentiment
from sentitree.labels import polarities
from sentitree.render import figures
from sentitree.render.page import Section, page
from sentitree.tasks.sentiment import SentimentTask
from sentitree.tracking.run import RunLogger
from sentitree.trees import shaped_trees


class Structure(Analysis):
    """Tree heights, reversers, periods and, for induced trees on a treebank, bracket F1."""

    def analyse(self, task: SentimentTask, run: RunLogger) -> None:
        trees = [tree for tree, _ in task.scored_test]
        heights = [int(tree.levels[-1]) for tree in trees]
        run.log_metrics(
            {"structure/mean_height": mean(heights), "structure/max_height": max(heights)}
        )
        counts = dict(sorted(Counter(heights).items()))
        run.log_table("structure/heights", ("height", "trees"), counts.items())
        figure = figures.curves_figure({"": counts}, "Test trees", "height in levels", "trees")
        run.log_figure("structure/heights", figure)

        rates = {"period_joins_word": periods_joining_words(trees)}
        if signs := polarities(task.network.labels):
            flips = (flip for scored in task.scored_test for flip in reversals(scored, signs))
            rates["reverser_flips"] = Rate.of(flips)
        log_rates(run, "structure", rates)

        splits = task.corpus.splits
        if task.network.builds_trees and splits.has_trees and task.corpus.shape == "gold":
            sentences = [tree.words for tree in trees]
            scores = {"induced": bracket_f1(trees, splits.test)}
            for shape in ("left", "right", "balanced", "random"):
                scores[shape] = bracket_f1(shaped_trees(sentences, shape), splits.test)
            run.log_metrics({f"bracket_f1/{name}": score for name, score in scores.items()})
            run.log_table("structure/bracket_f1", ("trees", "F1 against gold"), scores.items())


class RatingStudy(Analysis):
    """A page of sampled test trees, and an empty sheet on which people can rate them.

    Args:
        count: Trees for each of negation, coordination and reversers.
        seed: Draws the sample.
    """

    def __init__(self, count: int = 10, seed: int = 0) -> None:
        self.count, self.seed = count, seed

    def obstacle(self, task: SentimentTask) -> str | None:
        return unless_sentiment(task)

    def analyse(self, task: SentimentTask, run: RunLogger) -> None:
        labels = task.network.labels
        signs = polarities(labels) or ()
        sections, rows = [], []
        for number, (name, scored) in enumerate(
            sample_items(task.scored_test, signs, self.count, self.seed), 1
        ):
            sections.append(Section.of_tree(scored, QUESTIONS[name], f"{number}. "))
            rows.append((number, name, " ".join(scored.tree.words), QUESTIONS[name], ""))
        run.log_text("study/trees.html", "".join(page("Trees to rate", labels, sections)))
        run.log_table(
            "study/sheet", ("item", "phenomenon", "sentence", "question", "correct"), rows
        )
