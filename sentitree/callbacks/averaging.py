"""A moving average of the weights."""

from typing import Any

import torch
from lightning.pytorch import Callback, LightningModule, Trainer
from torch import Tensor

from sentitree.models.description import Configurable


class MovingAverage(Configurable, Callback):
    """Evaluates and saves a moving average of the trained weights, while training goes on without.

    Lightning's own callback copies the whole model, frozen word vectors included, at each update.

    Args:
        horizon: About how many recent steps the average spans.
        every: Steps between updates. Each one passes over the whole word table.
    """

    def __init__(self, horizon: int = 500, every: int = 20) -> None:
        self.horizon, self.every = horizon, every
        self._steps = self._updates = 0
        # The average while the model trains, and the raw weights while the average is in use.
        self._aside: list[Tensor] = []
        self._in_use = False
        self._is_current = True  # whether no step has been taken since the epoch's last update

    def on_train_batch_start(self, trainer: Trainer, pl_module: LightningModule, *_: Any) -> None:
        if self._in_use:
            self._swap(pl_module)
        if self._steps % self.every == 0 and not self._is_current:
            self._update(pl_module)
        self._steps, self._is_current = self._steps + 1, False

    def on_validation_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.state.fn == "fit" and trainer.is_last_batch:
            self.on_train_epoch_end(trainer, pl_module)
        elif trainer.state.fn == "fit" and self._aside and not self._in_use:
            self._swap(pl_module)  # without an update, so that validating changes nothing

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not self._is_current:
            if self._in_use:
                self._swap(pl_module)
            self._update(pl_module)
            self._swap(pl_module)
            self._is_current = True

    @torch.no_grad()
    def _update(self, module: LightningModule) -> None:
        weights = [weight for weight in module.parameters() if weight.requires_grad]
        self._aside = self._aside or [weight.clone() for weight in weights]
        self._updates += 1
        # Early on, the average forgets faster, or it would cling to the untrained weights.
        share = min(1.0, max(self.every / self.horizon, 4 / self._updates))
        for average, weight in zip(self._aside, weights, strict=True):
            average.lerp_(weight, share)

    @torch.no_grad()
    def _swap(self, module: LightningModule) -> None:
        weights = [weight for weight in module.parameters() if weight.requires_grad]
        for index, weight in enumerate(weights):
            previous = weight.clone()
            weight.copy_(self._aside[index])
            self._aside[index] = previous
        self._in_use = not self._in_use

    def state_dict(self) -> dict[str, Any]:
        return {
            "steps": self._steps,
            "updates": self._updates,
            "aside": self._aside,
            "in_use": self._in_use,
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._updates, self._in_use = state_dict["updates"], state_dict["in_use"]
        self._steps, self._aside = state_dict["steps"], state_dict["aside"]
