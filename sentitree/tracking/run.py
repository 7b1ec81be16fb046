"""One MLflow run, written by rank zero."""

import time
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lightning.pytorch.loggers import Logger
from lightning.pytorch.utilities import rank_zero_only
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag

from sentitree import __version__
from sentitree.errors import SentitreeError
from sentitree.render.sheets import csv_text
from sentitree.tracking.store import (
    FORMAT_TAG,
    FORMAT_VERSION,
    experiment_id,
    find_run,
    open_client,
    store_errors,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONGEST_PARAM = 6000


class RunLogger(Logger):
    """Logs to `mlruns/` or to `MLFLOW_TRACKING_URI`. The run is made when it is first needed.

    Args:
        run_name: What the UI calls the run.
        experiment_name: The experiment that it goes into.
        resume: The id of a run to continue, if this store has it.
        tags: Tags for the run.
    """

    def __init__(
        self,
        run_name: str | None = None,
        experiment_name: str = "sentitree",
        resume: str | None = None,
        tags: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__()
        self.run_name, self._experiment_name, self._resume = run_name, experiment_name, resume
        self._tags = {FORMAT_TAG: FORMAT_VERSION, "sentitree.version": __version__, **(tags or {})}
        self._held = False

    @cached_property
    def client(self) -> MlflowClient:
        return open_client()

    @cached_property
    def run_id(self) -> str:
        with store_errors():
            if (run := find_run(self.client, self._resume)) is not None:
                self.client.update_run(run.info.run_id, "RUNNING")
            else:
                experiment = experiment_id(self.client, self._experiment_name)
                run = self.client.create_run(experiment, tags=self._tags, run_name=self.run_name)
        return str(run.info.run_id)

    @property
    def name(self) -> str:
        return self._experiment_name

    @property
    def version(self) -> str | None:
        return self.run_id if getattr(rank_zero_only, "rank", 0) == 0 else None

    @contextmanager
    def held_open(self) -> Iterator[None]:
        """Keep the run going through several calls of a trainer, and record how it ends."""
        self._held, status = True, "FAILED"
        try:
            yield
            status = "FINISHED"
        except (KeyboardInterrupt, SystemExit):  # Lightning turns the one into the other
            status = "KILLED"
            raise
        finally:
            self._held = False
            # If the store is what failed, that error is already on its way out.
            with suppress(*(() if status == "FINISHED" else (SentitreeError,))):
                self.finalize(status)

    @rank_zero_only
    def finalize(self, status: str) -> None:
        if not self._held and "run_id" in self.__dict__:
            with store_errors():
                final = "FINISHED" if status == "success" else status.upper()
                self.client.set_terminated(self.run_id, final)

    @rank_zero_only
    def log_hyperparams(
        self, params: dict[str, Any] | Namespace, *args: Any, **kwargs: Any
    ) -> None:
        """MLflow's params cannot change, so a value that differs on resuming becomes a tag."""
        given = params if isinstance(params, dict) else vars(params)
        values = {key: str(value)[:_LONGEST_PARAM] for key, value in given.items()}
        with store_errors():
            old = self.client.get_run(self.run_id).data.params
            new = [Param(key, value) for key, value in values.items() if key not in old]
            changed = [RunTag(f"resumed.{k}", v) for k, v in values.items() if old.get(k, v) != v]
            self.client.log_batch(self.run_id, params=new, tags=changed)

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        self.log_curves({name: {step or 0: value} for name, value in metrics.items()})

    @rank_zero_only
    def log_curves(self, curves: Mapping[str, Mapping[int, float]]) -> None:
        """Each metric's value at each step."""
        now = int(1000 * time.time())
        points = [
            Metric(name, float(value), now, step)
            for name, curve in curves.items()
            for step, value in curve.items()
        ]
        with store_errors():
            self.client.log_batch(self.run_id, metrics=points)

    def curve(self, name: str, run_id: str | None = None) -> dict[int, float]:
        """What has been logged. Where a step was repeated after a resume, the later value."""
        with store_errors():
            points = self.client.get_metric_history(run_id or self.run_id, name)
        return {p.step: p.value for p in sorted(points, key=lambda p: (p.step, p.timestamp))}

    @rank_zero_only
    def log_text(self, name: str, text: str) -> None:
        with store_errors():
            self.client.log_text(self.run_id, text, name)

    def log_table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self.log_text(f"{name}.csv", csv_text([header, *rows]))

    @rank_zero_only
    def log_figure(self, name: str, figure: "Figure") -> None:
        with store_errors():
            self.client.log_figure(self.run_id, figure, f"{name}.png")

    @rank_zero_only
    def log_file(self, path: Path) -> None:
        with store_errors():
            self.client.log_artifact(self.run_id, str(path))
