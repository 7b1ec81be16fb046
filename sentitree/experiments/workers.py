"""Processes that run one fit after another, and so import and read the data only once."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

from sentitree.errors import SentitreeError
from sentitree.system.overrides import overridden

# From a validation's number and score: whether to go on.
type PruningCallback = Callable[[int, float], bool]
type Main = Callable[[Connection], None]

_STARTING = threading.Lock()  # a new process takes its environment from ours


class Job(NamedTuple):
    """A fit to run.

    Attributes:
        log: Takes all that the fit prints.
        run_id: An MLflow run to log into, in place of a new one.
        trial_metric: Makes the fit a trial of a search, which is judged by this dev metric.
    """

    flags: list[str]
    log: Path
    tags: dict[str, str]
    run_id: str | None = None
    trial_metric: str | None = None


class Outcome(NamedTuple):
    """`fingerprint` is the data's. `is_last` says that the process cannot run another fit."""

    metrics: dict[str, float]
    config: dict[str, Any]
    fingerprint: str = ""
    failure: str | None = None
    is_last: bool = False


class DismissedError(Exception):
    """The workers were stopped, so the fit neither succeeded nor failed."""


class Worker:
    """One process, replaced if it ends. It runs `main`, which must call `serve`."""

    def __init__(self, main: Main, environment: dict[str, str]) -> None:
        self._main, self._environment = main, environment
        self._process: BaseProcess | None = None
        self.is_dismissed = False

    def fit(self, job: Job, goes_on: PruningCallback = lambda *_: True) -> Outcome:
        process = self._started()
        try:
            self._pipe.send(job)
            while not isinstance(message := self._pipe.recv(), Outcome):
                self._pipe.send(goes_on(*message))
        except EOFError, OSError:
            process.join()
            message = Outcome({}, {}, "", f"its process ended with status {process.exitcode}", True)
        except BaseException:
            self.close()
            raise
        if message.is_last:
            self.close()
        if message.failure and self.is_dismissed:
            raise DismissedError
        return message

    def _started(self) -> BaseProcess:
        with _STARTING:
            if self.is_dismissed:
                raise DismissedError
            if self._process is None:
                context = multiprocessing.get_context("spawn")  # a fork could not choose its GPU
                self._pipe, theirs = context.Pipe()
                self._process = context.Process(target=self._main, args=(theirs,))
                with overridden(os.environ, **self._environment), theirs:
                    self._process.start()
            return self._process

    def dismiss(self) -> None:
        with _STARTING:
            self.is_dismissed = True
            if (process := self._process) is not None:
                process.terminate()

    def close(self) -> None:
        if (process := self._process) is not None:
            self._pipe.close()
            process.join()
            self._process = None


def share_out(
    work: Callable[[Worker], None], main: Main, environments: list[dict[str, str]]
) -> None:
    """Call `work` once for each environment, all at the same time and each with its own worker.
    An error in one call, or a signal, stops all the workers."""

    def shift(worker: Worker) -> None:
        try:
            with suppress(DismissedError):
                work(worker)
        finally:
            worker.close()

    workers = [Worker(main, environment) for environment in environments]
    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            ended, _ = wait([threads.submit(shift, w) for w in workers], None, FIRST_EXCEPTION)
            for future in ended:
                future.result()
        finally:
            for worker in workers:
                worker.dismiss()


def serve(pipe: Connection, fit: Callable[[Job, PruningCallback], Outcome]) -> None:
    """A worker's side: run jobs until the other end is closed."""

    def goes_on(*score: object) -> bool:
        pipe.send(score)
        return bool(pipe.recv())

    environment = dict(os.environ)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            job = pipe.recv()
            _print_to(job.log)
            try:
                outcome = fit(job, goes_on)
            except Exception as error:  # noqa: BLE001 (one fit's failure must not end the others)
                is_ours = isinstance(error, SentitreeError | OSError)
                cause = " ".join((str(error) if is_ours else repr(error)).split())
                print(cause if is_ours else traceback.format_exc(), file=sys.stderr)
                has_peers = "LOCAL_RANK" in os.environ
                outcome = Outcome({}, {}, "", cause, has_peers or not is_ours)
            sys.stdout.flush()
            pipe.send(outcome)
            os.environ.clear()  # Lightning keeps a fit's seed there
            os.environ.update(environment)
            gc.collect()  # a trainer refers to itself, and holds on to its device's memory


def _print_to(log: Path) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as stream:
        for target in (sys.stdout, sys.stderr):
            os.dup2(stream.fileno(), target.fileno())


def _end_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        signal.raise_signal(signal.SIGTERM)
