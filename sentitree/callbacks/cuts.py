"""Level cuts, subtrees and windows."""

from pathlib import Path
from tempfile import TemporaryDirectory

from sentitree.analysis.cuts import SIZE_NAMES, UNCUT, SplitFeatures, cut_accuracies
from sentitree.callbacks.analysis import Analysis, unless_own_labels, unless_roots
from sentitree.models import RecursiveAutoencoder
from sentitree.render import figures
from sentitree.tasks.sentiment import SentimentTask
from sentitree.tracking.report import RunReport


class Cuts(Analysis):
    """Sentence accuracy from the mean of the nodes that each simplification keeps.

    Args:
        l2: For the classifier that is fitted to each cut, relative to the spread of its features.
        inverted: Also cut training sentences around the word that is least sure of the gold class.
    """

    def __init__(self, l2: float = 1e-3, inverted: bool = False) -> None:
        self.l2, self.inverted = l2, inverted

    def obstacle(self, task: SentimentTask) -> str | None:
        if not task.corpus.splits.train:
            return "it fits classifiers, and there is no training data"
        return unless_roots(task) or unless_own_labels(task)

    def analyse(self, task: SentimentTask, run: RunReport) -> None:
        network, corpus, splits = task.network, task.corpus, task.corpus.splits
        if isinstance(network, RecursiveAutoencoder) and network.feature_level is None:
            accuracy = task.tally.accuracies()["root_acc"]
            run.logger.log_curves({"cut/train_extract": {network.max_level or UNCUT: accuracy}})
            if network.max_level is not None:
                return  # it has not learned the levels that the other cuts would compare
        with TemporaryDirectory() as scratch:
            with task.trainer.precision_plugin.forward_context():
                train, test = (
                    SplitFeatures(
                        network,
                        corpus.in_order(splits[name]),
                        Path(scratch, name),
                        name == "train",
                        self.inverted,
                    )
                    for name in ("train", "test")
                )
            curves = cut_accuracies(train, test, len(splits.labels), self.l2)
        run.logger.log_curves({f"cut/{name}": curve for name, curve in curves.items()})
        title, x_label = "Test accuracy of simplified trees", "highest level kept, or window size"
        run.log_figure("cuts/cuts", figures.curves_figure(curves, title, x_label, ticks=SIZE_NAMES))
        rows = [(name, *(c[size] for c in curves.values())) for size, name in SIZE_NAMES.items()]
        run.log_table("cuts/cuts", ("size", *curves), rows)
