"""What a checkpoint or an exported model contributes to a run's config."""

import logging
from collections.abc import Container
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentitree.data import Corpus, mr, seen
from sentitree.data.own import OwnTables
from sentitree.data.prepared import SPLIT_OF_STAGE
from sentitree.errors import SentitreeError
from sentitree.experiments.configs import absolute, flatten
from sentitree.experiments.training.describing import needs_python
from sentitree.experiments.training.sanitising import sanitised
from sentitree.inference import saved
from sentitree.inference.saved import BUNDLED, KEY, read_checkpoint, read_manifest
from sentitree.locate import locate
from sentitree.system.places import LAST
from sentitree.tasks import Task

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
    """A checkpoint to resume, or a model to score."""

    path: Path
    manifest: dict[str, Any]
    global_step: int = 0  # of a checkpoint to resume

    @classmethod
    def find(cls, stage: str, name: str | None) -> Stored | None:
        if stage != "fit":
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
                f"{path} holds no training state; resume from {LAST} or the run's id, or begin a "
                "new run from these weights with --model.start_from"
            )
        return cls(path, checkpoint[KEY], checkpoint["global_step"])

    def config_to_resume(self, said: Container[str], names_data: bool) -> dict[str, Any]:
        """For the user's own configs and flags to go on top of. `said` is as for `sanitised`,
        and `names_data` says whether the user has named any."""
        config = self._config("fit")
        if not ("data" in config or names_data) or needs_python(
            [config["model"], config.get("data")]
        ):
            raise SentitreeError(
                f"{self.path} was trained from Python, with objects that it has no record of; "
                "resume it there, with fit(task, data, ckpt_path=...)"
            )
        return sanitised(_without_python(config), said)

    def config_to_score(
        self, stage: str, said: Container[str], names_data: bool, data_path: str | list[str] | None
    ) -> dict[str, Any]:
        """Likewise, for `validate` or `test`."""
        stored = self._config(stage)
        data = None if needs_python(stored.get("data")) else stored.get("data")
        if not (data or names_data or self.path.is_dir()):
            raise SentitreeError(
                f"{self.path} has no record of the data that it was trained on; name some with "
                "--data.path, or pass --data SST"
            )
        data = _data_for(data, data_path)
        # The devices that trained the model need not be here, and this is a run of its own.
        precision = (stored.get("trainer") or {}).get("precision")
        config = {
            "model": stored["model"],
            "data": data | {"init_args": data.get("init_args", {}) | {"unlabelled": None}},
            "analyses": stored.get("analyses", []),
            "trainer": {"precision": None if "16" in str(precision) else precision},
            "name": f"{stage} of {stored.get('name') or self.path.name}",
        }
        return sanitised(_without_python(config), said)

    def refuse_overrides(self, stage: str, config: dict[str, Any]) -> None:
        """Lightning would silently prefer the checkpoint's value to the user's."""
        stored = flatten(self._config(stage))
        fixed = ("model", "data", "seed_everything") if stage == "fit" else ("model",)
        wanted = flatten(config)
        for key, value in wanted.items():
            # A key that only the user's side has is an entry added to `rates` or `l2`.
            is_entry = key.startswith(("model.rates", "model.l2")) and "config" in self.manifest
            old = stored.get(key, None if is_entry else value)
            if key.startswith(fixed) and key not in _FREE_ON_RESUME and old != value:
                raise SentitreeError(
                    f"--{key} is {value}, but {self.path} was trained with {old}; leave the option "
                    "out, or pass another --ckpt_path"
                )

    def restore(self, task: Task, corpus: Corpus, stage: str, typed: Container[str]) -> None:
        """Give the task the stored network, and decide how much of the corpus is new to it.
        `typed` has the flags that the user gave."""
        # A corrected model is of its starting model's kind, whatever its config says.
        if stage == "fit" and self.manifest.get("before_training") != "corrected":
            saved.allocate(task.network, self.manifest)  # Lightning loads the weights
        else:
            task.network = saved.load_network(self.path)
        network = task.network
        for member in corpus.members:
            member.corpus.read_as(network)
        if corpus.fingerprint == self.manifest.get("fingerprint"):
            if not network.seen:  # format 1 knows its rows only by their fingerprint
                network.seen = seen.of(corpus.as_read, corpus.is_scored_whole)
        elif stage == "fit":
            raise SentitreeError(f"this is not the data that {self.path} was trained on")
        elif isinstance(corpus, OwnTables):
            if f"data.{SPLIT_OF_STAGE[stage]}_fraction" not in typed:
                corpus.hold_nothing_back(SPLIT_OF_STAGE[stage])
            if not network.seen and network.labels:
                log.warning("%s has no record of the rows that it trained on", self.path)

    def _config(self, stage: str) -> dict[str, Any]:
        config = deepcopy(self.manifest.get("config") or {})
        if not config or (stage != "fit" and needs_python(config["model"])):
            config["model"] = self._model()
        model = config["model"].get("init_args", {})
        if self.manifest["format_version"] == 1:  # it kept the options that it ignored
            if "LBFGS" in str(model.get("optimizer")):
                model |= {"warmup": None, "lr_scheduler": None, "rates": None}
            if model.get("lr_scheduler"):
                model["warmup"] = None
        return dict(config)

    def _model(self) -> dict[str, Any]:
        """A task that can score the network, whatever trained it."""
        network = self.manifest["network"]
        if (task := _TASK_OF.get(network["class_path"].rpartition(".")[2])) is None:
            raise SentitreeError(f"{self.path}: names {network['class_path']}, which is no network")
        return {"class_path": f"sentitree.tasks.{task}", "init_args": network["init_args"]}


def _without_python(config: dict[str, Any]) -> dict[str, Any]:
    """The analyses, callbacks and trainer options that a script made cannot be made again."""
    lost: list[str] = []

    def kept(name: str, value: Any) -> Any:
        lost.extend([name] * needs_python(value))
        if isinstance(value, list):
            return [item for item in value if not needs_python(item)]
        return None if needs_python(value) else value

    trainer = {k: kept(f"trainer.{k}", v) for k, v in (config.get("trainer") or {}).items()}
    trainer = {k: v for k, v in trainer.items() if v is not None or f"trainer.{k}" not in lost}
    analyses = kept("analyses", config.get("analyses", []))
    if lost:
        log.warning("Left out, as they were made in Python: objects in %s", ", ".join(lost))
    return config | {"trainer": trainer, "analyses": analyses}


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
