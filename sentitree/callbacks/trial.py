"""A fit as a trial of a search."""

import math
from collections.abc import Callable

from lightning.pytorch import Callback, LightningModule, Trainer

from sentitree.errors import SentitreeError
from sentitree.tasks.reporting import MONITOR, Reporting


class Trial(Callback):
    """Notes the dev metrics of the model that a fit would keep, and stops a hopeless fit.

    Args:
        metric: Such as `val/score`.
        goes_on: Gets the number of each validation but the last, and `metric` for the model kept.
    """

    def __init__(self, metric: str, goes_on: Callable[[int, float], bool]) -> None:
        self.metric, self._goes_on = metric, goes_on
        self.best: dict[str, float] = {}
        self._validations = 0

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, Reporting)
        if not pl_module.is_choosing:
            return
        logged = trainer.callback_metrics.items()
        metrics = {f"best_{key}": float(value) for key, value in logged if key.startswith("val/")}
        for name in (self.metric, MONITOR):
            if f"best_{name}" not in metrics:
                names = ", ".join(key.removeprefix("best_") for key in metrics)
                raise SentitreeError(f"the fit logs no {name}, only {names}")
            if not math.isfinite(value := metrics[f"best_{name}"]):
                raise SentitreeError(f"{name} became {value}")
        if metrics[f"best_{MONITOR}"] > self.best.get(f"best_{MONITOR}", -math.inf):
            self.best = metrics | {"best_epoch": pl_module.epochs_begun}
        if trainer.sanity_checking:
            return
        self._validations += 1
        is_over = trainer.is_last_batch and trainer.current_epoch + 1 == trainer.max_epochs
        if not (is_over or self._goes_on(self._validations, self.best[f"best_{self.metric}"])):
            trainer.should_stop = True
