"""`sentitree fit` for objects that were made in Python."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, cast

from lightning.pytorch.utilities.compile import from_compiled

from sentitree.callbacks import Analysis
from sentitree.data import Corpus
from sentitree.experiments.configs import flatten
from sentitree.experiments.training.config import (
    TRAINER_DEFAULTS,
    RunConfig,
    RunOptions,
    is_default,
)
from sentitree.experiments.training.describing import settings_of
from sentitree.experiments.training.experiment import Result
from sentitree.experiments.training.running import run
from sentitree.experiments.training.stored import Stored
from sentitree.tasks import Task


def fit(
    task: Task,
    data: Corpus,
    analyses: Sequence[Analysis] = (),
    name: str | None = None,
    then_test: bool = True,
    threads: int | None = None,
    *,
    experiment: str = "sentitree",
    tags: Mapping[str, str] | None = None,
    auto_precision: bool = False,
    ckpt_path: str | os.PathLike[str] | None = None,
    **trainer_options: Any,
) -> Result:
    """What `sentitree fit` does. The task ends with the weights that were best on dev.

    Args:
        task: What to train.
        data: What to train it on.
        analyses: Callbacks to run after the test.
        name: What MLflow calls the run.
        then_test: Whether the fit ends with the test.
        threads: For the CPU; by default, as many as help.
        experiment: The MLflow experiment.
        tags: Tags for the MLflow run.
        auto_precision: bf16-mixed, where the device has it.
        ckpt_path: A `last.ckpt`, or the id of a run, to resume.
        **trainer_options: For Lightning's `Trainer`.
    """
    if not isinstance(task, Task):  # `torch.compile` gives a wrapper, with other weights' names
        task = cast(Task, from_compiled(task))
    options = RunOptions(
        analyses=list(analyses),
        name=name,
        experiment=experiment,
        tags=dict(tags or {}),
        threads=threads,
        then_test=then_test,
        auto_precision=auto_precision,
    )
    trainer = TRAINER_DEFAULTS | trainer_options
    settings = settings_of(task, data, trainer, options)
    config = RunConfig(
        stage="fit",
        task=task,
        data=data,
        trainer=trainer,
        options=options,
        settings=settings,
        stored=Stored.find("fit", None if ckpt_path is None else os.fspath(ckpt_path)),
        typed={k for k, v in flatten(settings).items() if not is_default(k, v, task, data)},
    )
    result, _ = run(config)
    return result
