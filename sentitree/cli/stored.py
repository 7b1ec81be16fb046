"""What a checkpoint or an exported model contributes to a command's configuration."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentitree.cli.configs import flatten
from sentitree.data import mr
from sentitree.errors import SentitreeError
from sentitree.inference.saved import BUNDLED, KEY, read_checkpoint, read_manifest
from sentitree.tracking.locate import LAST, locate

_TASK_OF = {
    "TreeNetwork": "TreeClassifier",
    "RecursiveAutoencoder": "Autoencoder",
    "SpanParser": "Parser",
}
# Where the data lies does not change a resumed run; its fingerprint vouches for the content.
_FREE_ON_RESUME = ("data.path", "data.eval_batch_size", "data.revision")
_DATA_OPTIONS_OF_ANY_CORPUS = ("eval_batch_size", "task", "shape", "root_only", "parser")


@dataclass(frozen=True)
class Stored:
    path: Path
    manifest: dict[str, Any]

    @classmethod
    def find(cls, command: str, name: str | None) -> "Stored | None":
        if command != "fit":
            path = BUNDLED if name is None else locate(name)
            return cls(path, read_manifest(path))
        if name is None:
            return None
        path = locate(name)
        if path.parent.name == name:  # a run id
            path = path.with_name(LAST)
        checkpoint = read_checkpoint(path)
        if "optimizer_states" not in checkpoint:
            raise SentitreeError(
                f"{path} holds no training state; resume from {LAST}, or begin a new run from "
                "these weights with --model.start_from"
            )
        return cls(path, checkpoint[KEY])

    def base_config(self, command: str, data_path: str | None) -> str:
        """As JSON, for the user's own configs and flags to go on top of."""
        config = dict(self.manifest.get("config") or {"model": self._model()})
        if command != "fit":
            # The devices that trained the model need not be here, and this is a run of its own.
            precision = config.get("trainer", {}).get("precision")
            config = {k: v for k, v in config.items() if k in ("model", "data", "analyses", "name")}
            config["trainer"] = {"precision": precision}
            config["name"] = f"{command} of {config.get('name') or self.path.name}"
            data = _data_for(config.get("data"), data_path)
            config["data"] = data | {"init_args": data.get("init_args", {}) | {"unlabelled": None}}
        return json.dumps(config)

    def refuse_overrides(self, command: str, config: dict[str, Any]) -> None:
        """Lightning would silently prefer the checkpoint's value to the user's."""
        stored = flatten(self.manifest.get("config") or {"model": self._model()})
        fixed = ("model", "data", "seed_everything") if command == "fit" else ("model",)
        wanted = flatten(config)
        for key, value in wanted.items():
            # A key that only the user's side has is an entry added to `rates` or `l2`.
            old = stored.get(key, None if key.startswith(("model.rates", "model.l2")) else value)
            if key.startswith(fixed) and key not in _FREE_ON_RESUME and old != value:
                raise SentitreeError(
                    f"--{key} is {value}, but {self.path} was trained with {old}; leave the option "
                    "out, or pass another --ckpt_path"
                )

    def _model(self) -> dict[str, Any]:
        network = self.manifest["network"]
        task = _TASK_OF[network["class_path"].rpartition(".")[2]]
        return {"class_path": f"sentitree.tasks.{task}", "init_args": network["init_args"]}


def _data_for(stored: dict[str, Any] | None, path: str | None) -> dict[str, Any]:
    """The data that the model was trained with, or else the reader that suits `path`."""
    if path is None:
        return stored or {"class_path": "SST"}
    options = (stored or {}).get("init_args", {})
    kind = (stored or {}).get("class_path", "").rpartition(".")[2]
    wanted = "MR" if mr.find_files(path) else "Custom"
    same_place = options.get("path") == str(Path(path).expanduser().resolve())
    if stored and (same_place or kind == wanted == "MR"):
        return stored
    kept = {name: options[name] for name in _DATA_OPTIONS_OF_ANY_CORPUS if name in options}
    return {"class_path": wanted, "init_args": kept}
