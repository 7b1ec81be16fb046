"""What a model's trees look like, by count and by eye."""

import logging
from collections import Counter
from statistics import mean

from sentitree.analysis.probes import Rate, periods_joining_words, reversals
from sentitree.analysis.ratings import INSTRUCTIONS, QUESTIONS, sample_items
from sentitree.analysis.structure import bracket_f1
from sentitree.callbacks.analysis import Analysis, log_rates, unless_sentiment
from sentitree.labels import polarities
from sentitree.render import figures
from sentitree.render.page import Section
from sentitree.tasks.sentiment import SentimentTask
from sentitree.tracking.report import RunReport
from sentitree.trees import shaped_trees

log = logging.getLogger(__name__)


class Structure(Analysis):
    """Tree heights, reversers, periods and, for induced trees on a treebank, bracket F1."""

    def analyse(self, task: SentimentTask, run: RunReport) -> None:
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
        if task.network.builds_trees and task.data.main.has_gold_trees:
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

    def analyse(self, task: SentimentTask, run: RunReport) -> None:
        labels = task.network.labels
        signs, asked, notes = polarities(labels) or (), list(QUESTIONS), []
        if not task.network.builds_trees and task.data.main.has_gold_trees:
            asked = ["reverser"]
            notes.append("The brackets are the treebank's own, so only the sentiment is rated.")
        items = sample_items(task.scored_test, signs, self.count, self.seed)
        items = [item for item in items if item.phenomenon in asked]
        notes += [
            f"There are {found} trees for “{name}”, not {self.count}: too few test sentences suit."
            for name in asked
            if (found := sum(item.phenomenon == name for item in items)) < self.count
        ]
        for note in notes:
            log.warning("RatingStudy: %s", note)

        sections, rows = [], []
        for number, item in enumerate(items, 1):
            question, (marked, ringed) = QUESTIONS[item.phenomenon], item.marks(signs)
            section = Section.of_tree(item.scored, question, f"{number}. ")
            _, words = section.trees[0]
            sections.append(section._replace(marked=marked, ringed=ringed))
            rows.append((number, item.phenomenon, " ".join(words), words[marked], question, ""))
        run.log_trees("study/trees", "Trees to rate", labels, sections, [*INSTRUCTIONS, *notes])
        header = ("item", "phenomenon", "sentence", "word", "question", "correct")
        run.log_table("study/sheet", header, rows)
