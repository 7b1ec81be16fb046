"""One MLflow run, written by rank zero."""

import logging
import time
import uuid
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from lightning.pytorch.loggers import Logger
from lightning.pytorch.utilities import rank_zero_only
from mlflow import MlflowClient
from mlflow.entities import Run

from sentitree import __version__
from sentitree.errors import SentitreeError
from sentitree.system.places import store_folder
from sentitree.tracking.outbox import Outbox, send_leftovers
from sentitree.tracking.report import RunReport
from sentitree.tracking.store import (
    FORMAT_TAG,
    FORMAT_VERSION,
    OutageError,
    experiment_id,
    find_run,
    open_client,
    store_errors,
    while_busy,
)

log = logging.getLogger(__name__)

_LOGGER_TAG = "sentitree.logger"
_LONGEST_PARAM, _LONGEST_TAG = 6000, 8000  # MLflow's limits
_FINAL_PATIENCE_SECONDS = 120
_SECONDS_BETWEEN_WRITES = 3


class RunLogger(Logger):
    """Logs to `mlruns/` or to `MLFLOW_TRACKING_URI`. The run is made when it is first needed.

    Args:
        run_name: What the UI calls the run.
        experiment_name: The experiment that it goes into.
        resume: The id of a run to continue, if this store has it.
        tags: Tags for the run.

    Attributes:
        report: Takes the run's tables, figures and pages.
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
        # By this, the copies of a logger in spawned processes find the same run.
        self._tags[_LOGGER_TAG] = uuid.uuid4().hex
        self.report = RunReport(self, self._tags[_LOGGER_TAG])
        self._held = False
        self._points: list[tuple[str, float, int, int]] = []
        self._next_write = 0.0
        self._curves: dict[str, dict[int, float]] = {}

    def __getstate__(self) -> dict[str, Any]:
        self.flush()
        return {k: v for k, v in self.__dict__.items() if k not in ("client", "_outbox")}

    @cached_property
    def client(self) -> MlflowClient:
        return open_client()

    @cached_property
    def as_opened(self) -> Run:
        run = self._open_run()
        self._params = dict(run.data.params)
        send_leftovers(self.client)
        return run

    @property
    def run_id(self) -> str:
        return str(self.as_opened.info.run_id)

    @while_busy
    def _open_run(self) -> Run:
        with store_errors():
            if (run := find_run(self.client, self._resume)) is None:
                experiment = experiment_id(self.client, self._experiment_name)
                query = f"tags.`{_LOGGER_TAG}` = '{self._tags[_LOGGER_TAG]}'"
                if not (found := self.client.search_runs([experiment], query)):
                    return self.client.create_run(experiment, None, self._tags, self.run_name)
                run = found[0]
            Outbox(self.client, run.info.run_id).flush()  # or its last status would come later
            self.client.update_run(run.info.run_id, "RUNNING")
            return run

    @cached_property
    def _outbox(self) -> Outbox:
        return Outbox(self.client, self.run_id)

    @property
    def name(self) -> str:
        return ""  # with the next two, this puts other callbacks' files in the run's folder

    @property
    def save_dir(self) -> str:
        return str(store_folder())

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
        except KeyboardInterrupt, SystemExit:  # Lightning turns the one into the other
            status = "KILLED"
            raise
        finally:
            self._held = False
            # If the store is what failed, that error is already on its way out.
            with suppress(*(() if status == "FINISHED" else (SentitreeError,))):
                self.finalize(status)

    @rank_zero_only
    def finalize(self, status: str) -> None:
        self.flush()
        if self._held or "as_opened" not in self.__dict__:
            return
        status = "FINISHED" if status == "success" else status.upper()
        self.report.finish()
        self._outbox.post(status=status, time=_now())
        if not self._outbox.flush(_FINAL_PATIENCE_SECONDS if status == "FINISHED" else 0):
            log.warning(
                "The server is still out. The next run or `sentitree ui` here sends the rest"
            )

    @rank_zero_only
    def log_hyperparams(
        self, params: dict[str, Any] | Namespace, *args: Any, **kwargs: Any
    ) -> None:
        """MLflow's params cannot change, so a value that differs on resuming becomes a tag."""
        given, outbox = params if isinstance(params, dict) else vars(params), self._outbox
        values = {key: str(value)[:_LONGEST_PARAM] for key, value in given.items()}
        new = {key: value for key, value in values.items() if key not in self._params}
        self._params |= new
        outbox.post(
            params=new, tags={f"resumed.{k}": v for k, v in values.items() if self._params[k] != v}
        )

    @rank_zero_only
    def log_tags(self, tags: Mapping[str, str]) -> None:
        if tags:
            self._outbox.post(tags={key: value[:_LONGEST_TAG] for key, value in tags.items()})

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        self.log_curves({name: {step or 0: value} for name, value in metrics.items()})

    @rank_zero_only
    def log_curves(self, curves: Mapping[str, Mapping[int, float]]) -> None:
        """Each metric's value at each step."""
        for name, curve in curves.items():
            self._curves.setdefault(name, {}).update(curve)
            self._points += [
                (name, float(value), _now(), int(step)) for step, value in curve.items()
            ]
        if time.monotonic() > self._next_write:
            self.flush()

    @rank_zero_only
    def flush(self) -> None:
        """Metrics are written a few seconds' worth at a time: a write costs several steps."""
        if points := self._points:
            self._points, self._next_write = [], time.monotonic() + _SECONDS_BETWEEN_WRITES
            self._outbox.post(metrics=points)

    def curve(self, name: str) -> dict[int, float]:
        """What this run has logged, whether or not the store has it yet."""
        stored: dict[int, float] = {}
        self.flush()
        with suppress(OutageError):
            stored = read_curve(self.client, self.run_id, name) if self._outbox.flush() else {}
        return dict(sorted((stored | self._curves.get(name, {})).items()))

    @rank_zero_only
    def log_artifact(self, name: str, content: bytes | Path) -> None:
        self._outbox.post_artifact(name, content)


def read_curve(client: MlflowClient, run_id: str, name: str) -> dict[int, float]:
    """Where a step was repeated after a resume, the later value."""
    with store_errors():
        points = client.get_metric_history(run_id, name)
    return {p.step: p.value for p in sorted(points, key=lambda p: (p.step, p.timestamp))}


def _now() -> int:
    return int(1000 * time.time())
