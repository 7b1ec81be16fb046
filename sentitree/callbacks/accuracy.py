"""Accuracy by epoch, by length and by class."""

from torch import Tensor

from sentitree.analysis.counts import accuracy_by_length, precision_recall_f1
from sentitree.callbacks.analysis import Analysis
from sentitree.render import figures
from sentitree.tasks.sentiment import SentimentTask
from sentitree.tracking.report import RunReport

_EPOCH_CURVES = {
    "train/node_acc": "train, all nodes",
    "val/node_acc": "dev, all nodes",
    "train/root_acc": "train, root",
    "val/root_acc": "dev, root",
}


class Accuracy(Analysis):
    """Learning curves, accuracy by length, confusion matrices, and precision, recall and F1."""

    def analyse(self, task: SentimentTask, run: RunReport) -> None:
        tally = task.tally
        run.log_table("accuracy/summary", ("measure", "accuracy"), tally.accuracies().items())
        by_epoch = {
            name: curve for key, name in _EPOCH_CURVES.items() if (curve := run.logger.curve(key))
        }
        if by_epoch:
            figure = figures.curves_figure(by_epoch, "Accuracy in training", task.step_name)
            run.log_figure("accuracy/by_epoch", figure)
        self._log_counts(run, "sentences", "sentence_length_acc", tally.sentences, tally.labels)
        if "node_acc" in tally.accuracies():
            self._log_counts(run, "phrases", "ngram_acc", tally.phrases, tally.labels)

    def _log_counts(
        self, run: RunReport, unit: str, metric: str, counts: Tensor, labels: tuple[str, ...]
    ) -> None:
        each, cumulative = accuracy_by_length(counts), accuracy_by_length(counts, cumulative=True)
        run.logger.log_curves({f"test/{metric}": each, f"test/{metric}_cumulative": cumulative})
        curves = {"of this length": each, "up to this length": cumulative}
        name, title = f"accuracy/{unit}_by_length", f"Accuracy on test {unit}"
        run.log_figure(name, figures.curves_figure(curves, title, "length in words"))
        rows = [(n, int(counts[n].sum()), each[n], cumulative[n]) for n in each]
        run.log_table(name, ("length", unit, "accuracy", "cumulative"), rows)

        confusion, name = counts.sum(0), f"accuracy/{unit}_confusion"
        run.log_figure(name, figures.confusion_figure(confusion.numpy(), labels, f"Test {unit}"))
        counted = zip(labels, confusion.tolist(), strict=True)
        run.log_table(name, ("gold \\ predicted", *labels), [(a, *row) for a, row in counted])
        scores = zip(labels, precision_recall_f1(confusion).tolist(), confusion.sum(1), strict=True)
        run.log_table(
            f"accuracy/{unit}_by_class",
            ("class", "precision", "recall", "f1", unit),
            [(label, *values, int(support)) for label, values, support in scores],
        )
