"""All that decides a run."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from sentitree.callbacks import Analysis
from sentitree.data import Corpus
from sentitree.errors import SentitreeError
from sentitree.experiments.training.sanitising import parameter_of
from sentitree.experiments.training.stored import Stored
from sentitree.tasks import Task

log = logging.getLogger(__name__)

TRAINER_DEFAULTS = {
    "devices": 1,
    "max_epochs": 20,
    "num_sanity_val_steps": 0,
    "enable_model_summary": False,
    "use_distributed_sampler": False,
}


@dataclass(kw_only=True)
class RunOptions:
    """The run itself.

    Args:
        analyses: Callbacks to run after the test.
        name: The run's name; the config and seed by default.
        experiment: The MLflow experiment.
        tags: Tags for the MLflow run.
        threads: CPU threads; by default, as many as help.
        then_test: Whether a fit ends with the test.
        auto_precision: bf16-mixed, where the device has it.
    """

    analyses: list[Analysis] = field(default_factory=list)
    name: str | None = None
    experiment: str = "sentitree"
    tags: dict[str, str] = field(default_factory=dict)
    threads: int | None = None
    then_test: bool = True
    auto_precision: bool = False

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise SentitreeError("--threads must be at least 1")


@dataclass(kw_only=True)
class RunConfig:
    """Options go by the names of their flags, such as `model.cell.dim`.

    Attributes:
        stage: `fit`, `validate` or `test`.
        trainer: The arguments of Lightning's `Trainer`.
        settings: All the rest as plain values, for `config.yaml` and the checkpoints.
        stored: The checkpoint to resume, or the model to score.
        typed: The options that the user gave to this run itself.
        written: Those in the user's config files, which may serve other runs too.
    """

    stage: str
    task: Task
    data: Corpus
    trainer: dict[str, Any]
    options: RunOptions
    settings: dict[str, Any]
    stored: Stored | None = None
    typed: Collection[str] = ()
    written: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.trainer.get("logger") is False or self.trainer["use_distributed_sampler"]:
            raise SentitreeError(
                "the trainer's logger and use_distributed_sampler cannot be switched"
            )
        if self.trainer.get("precision") in ("16-true", "bf16-true"):
            raise SentitreeError("weights need 32 bits; use the precision bf16-mixed")
        if self.stored is not None:
            self.stored.refuse_overrides(self.stage, self.settings)

    @property
    def has_test(self) -> bool:
        return self.stage == "test" or (self.stage == "fit" and self.options.then_test)

    def refuse_idle_options(self) -> None:
        """Which options are idle is known only once the data is read and the network built."""
        idle = self.task.idle_options()
        idle |= {f"data.{name}": reason for name, reason in self.data.idle_options().items()}
        if self.options.analyses and not self.has_test:
            idle["analyses"] = "they follow a test"
        for key, reason in idle.items():
            if key in self.typed:
                raise SentitreeError(f"--{key} has no effect here: {reason}")
            if not is_default(key, self.written.get(key), self.task, self.data):
                log.warning("The config's %s has no effect here: %s", key, reason)


def is_default(key: str, value: object, task: Task, data: Corpus) -> bool:
    owner, _, name = key.partition(".")
    parameter = parameter_of(type(data if owner == "data" else task), name)
    return value in (None, parameter and parameter.default)
