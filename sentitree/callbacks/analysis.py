"""The base of the callbacks that run after the test."""

from collections.abc import Mapping

from lightning.pytorch import Callback, LightningModule, Trainer

from sentitree.analysis.probes import Rate
from sentitree.callbacks.checkpoints import run_of
from sentitree.tasks.sentiment import SentimentTask
from sentitree.tracking.run import RunLogger


class Analysis(Callback):
    """Runs on rank zero over whole splits, so the number of devices cannot change a result."""

    def analyse(self, task: SentimentTask, run: RunLogger) -> None:
        raise NotImplementedError

    def on_test_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero and isinstance(pl_module, SentimentTask):
            self.analyse(pl_module, run_of(trainer))


def log_rates(run: RunLogger, group: str, rates: Mapping[str, Rate]) -> None:
    """As metrics, and as a table that also gives the number of cases."""
    shares = {name: hits / cases for name, (hits, cases) in rates.items() if cases}
    run.log_metrics({f"{group}/{name}": share for name, share in shares.items()})
    rows = [(name, *rate, shares.get(name, "")) for name, rate in rates.items()]
    run.log_table(f"{group}/rates", ("measure", "hits", "cases", "share"), rows)
