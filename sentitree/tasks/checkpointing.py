"""A LightningModule whose checkpoints hold its whole network, vocabulary and labels included."""

import multiprocessing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from lightning.pytorch import LightningModule
from torch import nn

from sentitree.inference import saved
from sentitree.models import Leaves, Network
from sentitree.models.description import Configurable, rebuild
from sentitree.tasks.optimisers import rebuild_optimizer

_AUTOMATIC_STEPS = "epoch_loop.automatic_optimization.optim_progress"


class SelfContained(Configurable, LightningModule):
    """Its subclasses are dataclasses, whose fields are their options.

    Attributes:
        provenance: Further JSON values for the checkpoint.
    """

    def __post_init__(self) -> None:
        super().__init__()
        self.network = self.make_network()
        for name in [name for name, value in vars(self).items() if isinstance(value, nn.Module)]:
            del vars(self)[name]  # a cell and leaves are the network's from here on
        self.provenance: dict[str, Any] = {}
        self._sends_manifest = False

    def __setattr__(self, name: str, value: Any) -> None:
        """The fields are set before torch is ready for a module among them."""
        if "_modules" in vars(self):
            super().__setattr__(name, value)
        else:
            object.__setattr__(self, name, value)

    def make_network(self) -> Network:
        raise NotImplementedError

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[saved.KEY] = self.provenance | saved.manifest(self.network)
        if "optimizer_states" not in checkpoint:  # only a resumed fit needs every bit
            weights = checkpoint["state_dict"]
            for owner, part in self.named_modules():
                for name in part.halved_weights if isinstance(part, Leaves) else ():
                    weights[f"{owner}.{name}"] = weights[f"{owner}.{name}"].half()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """The checkpoint owns the vocabulary and labels, whatever data is at hand."""
        saved.allocate(self.network, checkpoint[saved.KEY])
        if checkpoint[saved.KEY]["format_version"] == 1:  # it may have counted its steps as manual
            steps = checkpoint["loops"]["fit_loop"][_AUTOMATIC_STEPS]["optimizer"]["step"]
            steps["total"]["completed"] = checkpoint["global_step"]

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls,
        checkpoint_path: str | Path,
        map_location: Any = None,
        strict: bool | None = None,
        weights_only: bool | None = None,
        **options: Any,
    ) -> Self:
        """The task as it was saved, but for a scheduler. `options` replace its other arguments.
        No pickle is loaded, whatever `weights_only` says."""
        checkpoint = saved.read_checkpoint(checkpoint_path)
        stored = checkpoint[saved.KEY]
        # Format 1 has only the config.
        configured = stored.get("config", {}).get("model", {}).get("init_args", {})
        hyperparameters = dict(checkpoint.get("hyper_parameters", {}))
        arguments = configured | hyperparameters | {"lr_scheduler": None}
        if arguments.get("optimizer"):
            arguments["optimizer"] = rebuild_optimizer(arguments["optimizer"])
        parts = {name: rebuild(value) for name, value in stored["network"]["init_args"].items()}
        task = cls(**arguments | parts | options)
        task.on_load_checkpoint(checkpoint)
        task.load_state_dict(checkpoint["state_dict"], strict is not False)
        return task.to(map_location or "cpu")

    def teardown(self, stage: str) -> None:
        # Of a fit in spawned processes, only the state dict comes back to the first one.
        if stage == "fit" and multiprocessing.parent_process() is not None:
            self._sends_manifest = hasattr(self.trainer.strategy.launcher, "get_extra_results")

    def state_dict(self, *args: Any, **kwargs: Any) -> dict[str, Any]:  # type: ignore[override]
        state = super().state_dict(*args, **kwargs)
        return state | {saved.KEY: saved.manifest(self.network)} if self._sends_manifest else state

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if saved.KEY in state_dict:
            saved.allocate(self.network, state_dict[saved.KEY])
        return super().load_state_dict(state_dict, *args, **kwargs)
