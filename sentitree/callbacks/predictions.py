"""What every test leaves for `sentitree compare`, and for pandas."""

from lightning.pytorch import Callback, LightningModule, Trainer

from sentitree.analysis import predictions
from sentitree.callbacks.checkpoints import run_of
from sentitree.tasks.sentiment import SentimentTask


class SavePredictions(Callback):
    """Logs each test sentence with its gold label and probabilities, and those of its nodes."""

    def on_test_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        task = pl_module
        if trainer.is_global_zero and isinstance(task, SentimentTask) and task.has_corpus:
            labels = task.network.labels, task.tally.labels
            table = predictions.Predictions.of(task.scored_test, *labels)
            run_of(trainer).log_artifact(predictions.FILE, table.to_parquet())
