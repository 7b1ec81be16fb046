"""What a checkpoint or an exported model contributes to a command's configuration."""

import json
import logging
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentitree.cli.request import Request, absolute
from sentitree.cli.vetting import sanitised
from sentitree.data import Corpus, Mixture, mr
from sentitree.data.corpus import SPLIT_OF_STAGE
from sentitree.data.own import OwnTables
from sentitree.errors import SentitreeError
from sentitree.experiments.configs import flatten
from sentitree.inference.saved import BUNDLED, KEY, load_network, read_checkpoint, read_manifest
from sentitree.locate import locate
from sentitree.system.places import LAST
from sentitree.tasks import Task
from sentitree.text.tokeniser import Tokeniser

log = logging.getLogger(__name__)

_TASK_OF = {
    "TreeNetwork": "TreeClassifier",
    "RecursiveAutoencoder": "Autoencoder",
    "SpanParser": "Parser",
    "AspectNetwork": "AspectTagger",
}
# Where the data lies does not change a resumed run, since its fingerprint vouches for the content.
_FREE_ON_RESUME = {"data.path", "data.eval_batch_size", "data.revision", "model.engine"}
_FREE_ON_RESUME |= {f"data.{name}" for name in ("input", "header", "sheet", "records")}
_FREE_ON_RESUME |= {"data.text_column", "data.label_column"}
_DATA_OPTIONS_OF_ANY_CORPUS = ("eval_batch_size", "task", "shape", "root_only", "parser")


@dataclass(frozen=True)
class Stored:
    path: Path
    manifest: dict[str, Any]

    @classmethod
    def find(cls, command: str, name: str | None) -> Stored | None:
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

    def base_config(self, command: str, request: Request) -> str:
        """As JSON, for the user's own configs and flags to go on top of."""
        config = self._config()
        if command == "fit":
            return json.dumps(sanitised(config, request.said))
        # The devices that trained the model need not be here, and this is a run of its own.
        precision = (config.get("trainer") or {}).get("precision")
        config = {k: v for k, v in config.items() if k in ("model", "data", "analyses", "name")}
        config["trainer"] = {"precision": None if "16" in str(precision) else precision}
        config["name"] = f"{command} of {config.get('name') or self.path.name}"
        data = _data_for(config.get("data"), request.data_path)
        config["data"] = data | {"init_args": data.get("init_args", {}) | {"unlabelled": None}}
        return json.dumps(sanitised(config, request.said))

    def refuse_overrides(self, command: str, config: dict[str, Any]) -> None:
        """Lightning would silently prefer the checkpoint's value to the user's."""
        stored = flatten(self._config())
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

    def restore(self, task: Task, corpus: Corpus, command: str) -> None:
        """Give the task the stored network, and decide how much of the corpus is new to it."""
        network = task.network = load_network(self.path)
        for member in corpus.corpora.values() if isinstance(corpus, Mixture) else [corpus]:
            if isinstance(member, OwnTables):
                member.tokeniser = Tokeniser(network.tokenisation, network.reads_markup)
        if corpus.fingerprint == self.manifest.get("fingerprint"):
            if not network.seen:  # format 1 knows its rows only by their fingerprint
                corpus.remember(network, corpus.as_read)
        elif command == "fit":
            raise SentitreeError(f"this is not the data that {self.path} was trained on")
        elif isinstance(corpus, OwnTables):
            corpus.hold_nothing_back(SPLIT_OF_STAGE[command])
            if not network.seen and network.labels:
                log.warning("%s has no record of the rows that it trained on", self.path)

    def _config(self) -> dict[str, Any]:
        config = deepcopy(self.manifest.get("config") or {"model": self._model()})
        model = config["model"].get("init_args", {})
        if self.manifest["format_version"] == 1:  # it kept the options that it ignored
            if "LBFGS" in str(model.get("optimizer")):
                model |= {"warmup": None, "lr_scheduler": None, "rates": None}
            if model.get("lr_scheduler"):
                model["warmup"] = None
        return dict(config)

    def _model(self) -> dict[str, Any]:
        network = self.manifest["network"]
        if (task := _TASK_OF.get(network["class_path"].rpartition(".")[2])) is None:
            raise SentitreeError(f"{self.path}: names {network['class_path']}, which is no network")
        return {"class_path": f"sentitree.tasks.{task}", "init_args": network["init_args"]}


def _data_for(stored: dict[str, Any] | None, path: str | list[str] | None) -> dict[str, Any]:
    """The data that the model was trained with, or else the reader that suits `path`."""
    if path is None:
        return stored or {"class_path": "sentitree.data.SST"}
    options = (stored or {}).get("init_args", {})
    kind = (stored or {}).get("class_path", "").rpartition(".")[2]
    wanted = "Spans" if kind == "Spans" else "MR" if mr.find_files(path) else "Custom"
    same_place = options.get("path") == absolute(path)
    if stored and (same_place or kind == wanted == "MR"):
        return stored
    kept = {name: options[name] for name in _DATA_OPTIONS_OF_ANY_CORPUS if name in options}
    return {"class_path": f"sentitree.data.{wanted}", "init_args": kept}
