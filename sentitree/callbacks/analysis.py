"""The base of the callbacks that run after the test."""

import logging
from collections.abc import Mapping

from lightning.pytorch import Callback, LightningModule, Trainer

from sentitree.analysis.probes import Rate
from sentitree.callbacks.checkpoints import run_of
from sentitree.labels import polarities
from sentitree.models.description import Configurable
from sentitree.tasks.sentiment import SentimentTask
from sentitree.tracking.report import RunReport

log = logging.getLogger(__name__)


class Analysis(Configurable, Callback):
    """Runs on rank zero over whole splits, so the number of devices cannot change a result."""

    def analyse(self, task: SentimentTask, run: RunReport) -> None:
        """Log what you find to `run`. `task.scored_test` has each test tree with its scores."""
        raise NotImplementedError

    def obstacle(self, task: SentimentTask) -> str | None:
        """Why the analysis does not apply to this model or data, if it does not."""
        return None

    def on_test_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not trainer.is_global_zero:
            return
        reason: str | None = "the model gives no labels"
        if isinstance(pl_module, SentimentTask):
            reason = self.obstacle(pl_module) if pl_module.has_corpus else "it needs a Corpus"
            if reason is None:
                self.analyse(pl_module, run_of(trainer).report)
                return
        log.warning("Skipped %s: %s", type(self).__name__, reason)


def unless_own_labels(task: SentimentTask) -> str | None:
    same = task.corpus.splits.labels == task.network.labels
    return None if same else "the data is not in the model's own labels"


def unless_roots(task: SentimentTask) -> str | None:
    return None if "root_acc" in task.tally.accuracies() else "no whole sentence has a label"


def unless_sentiment(task: SentimentTask) -> str | None:
    return None if polarities(task.network.labels) else "the labels are not about sentiment"


def log_rates(run: RunReport, group: str, rates: Mapping[str, Rate]) -> None:
    """As metrics, and as a table that also gives the number of cases."""
    shares = {name: hits / cases for name, (hits, cases) in rates.items() if cases}
    run.log_metrics({f"{group}/{name}": share for name, share in shares.items()})
    rows = [(name, *rate, shares.get(name, "")) for name, rate in rates.items()]
    run.log_table(f"{group}/rates", ("measure", "hits", "cases", "share"), rows)
