"""Labels by phrase length, the strongest n-grams, and drawn trees."""

from sentitree.analysis.counts import LONGEST
from sentitree.analysis.phrases import label_counts, strongest_ngrams
from sentitree.analysis.probes import is_reverser
from sentitree.callbacks.analysis import Analysis
from sentitree.labels import valences
from sentitree.render import figures
from sentitree.render.page import Section
from sentitree.tasks.sentiment import SentimentTask
from sentitree.tracking.report import RunReport

_DRAWN_LENGTHS = range(5, 21)


class Phrases(Analysis):
    """The label distribution, the most positive and negative n-grams, and trees with negation.

    Args:
        longest: The largest n for the n-grams.
        count: How many are listed for each n and polarity.
        drawn: How many trees are drawn: the first short test sentences with a reverser.
    """

    def __init__(self, longest: int = 10, count: int = 5, drawn: int = 6) -> None:
        self.longest, self.count, self.drawn = longest, count, drawn

    def analyse(self, task: SentimentTask, run: RunReport) -> None:
        splits = task.corpus.splits
        counts = label_counts(splits.train + splits.dev + splits.test, len(splits.labels), LONGEST)
        figure = figures.distribution_figure(counts, splits.labels, "Gold labels in the corpus")
        run.log_figure("phrases/label_distribution", figure)
        rows = [(length, *row) for length, row in enumerate(counts.tolist()) if any(row)]
        run.log_table("phrases/label_distribution", ("length", *splits.labels), rows)
        self._log_ngrams(task, run)
        self._log_trees(task, run)

    def _log_ngrams(self, task: SentimentTask, run: RunReport) -> None:
        labels = task.network.labels
        scale = valences(labels)
        ends = range(len(labels)) if scale is None else map(scale.index, (max(scale), min(scale)))
        rows = [
            (length, labels[label], rank, phrase, probability)
            for label in ends
            for length, top in strongest_ngrams(
                task.scored_test, label, self.longest, self.count
            ).items()
            for rank, (phrase, probability) in enumerate(top, 1)
        ]
        run.log_table(
            "phrases/strongest_ngrams", ("n", "class", "rank", "phrase", "probability"), rows
        )

    def _log_trees(self, task: SentimentTask, run: RunReport) -> None:
        gold = (*task.corpus.splits.labels, "none")
        short = [s for s in task.scored_test if len(s.tree.words) in _DRAWN_LENGTHS]
        negated = [s for s in short if any(map(is_reverser, s.tree.words))]
        sections = [
            Section.of_tree(
                s, f"predicted {task.network.labels[s.guesses[-1]]}, gold {gold[s.tree.label]}"
            )
            for s in negated[: self.drawn]
        ]
        title = "Test sentences with negation"
        run.log_trees("phrases/negation_trees", title, task.network.labels, sections)
