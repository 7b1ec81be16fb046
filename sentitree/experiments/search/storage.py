"""A search's trials in Optuna's storage, which other machines may be filling too."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

import optuna
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random

from sentitree.errors import SentitreeError
from sentitree.experiments.search.space import Search
from sentitree.system.places import sqlite_uri, store_folder
from sentitree.tracking.store import FORMAT_TAG

FORMAT_VERSION = "1"

_HEARTBEAT_SECONDS, _SILENT_SECONDS = 2, 20
_TRIALS_BEFORE_PRUNING = 5
_FOUNDING_SECONDS = 60


@contextmanager
def storage_errors(url: str | None) -> Iterator[None]:
    try:
        yield
    except (SQLAlchemyError, optuna.exceptions.StorageInternalError, ImportError) as error:
        cause = getattr(error, "orig", None) or error.__cause__ or error
        message = f"cannot use the search's storage at {url or _local_url()}: {cause}"
        raise SentitreeError(re.sub(r"//[^/\s]*@", "//", message)) from error  # no password


def _local_url() -> str:
    return sqlite_uri(store_folder() / "optuna.db")


# Machines that start together collide while they create the tables.
@retry(
    retry=retry_if_exception_type(DBAPIError),
    stop=stop_after_attempt(5),
    wait=wait_random(0, 1),
    reraise=True,
)
def open_storage(url: str | None) -> optuna.storages.RDBStorage:
    """A trial whose heartbeat stops was killed, and fails."""
    store_folder().mkdir(exist_ok=True)
    url = url or _local_url()
    waits = {"connect_args": {"timeout": 60}} if url.startswith("sqlite") else {}
    return optuna.storages.RDBStorage(
        url,
        waits | {"pool_pre_ping": True},
        heartbeat_interval=_HEARTBEAT_SECONDS,
        grace_period=_SILENT_SECONDS,
    )


def load_study(storage: optuna.storages.RDBStorage, name: str, spec: Search) -> optuna.Study:
    pruner: optuna.pruners.BasePruner = optuna.pruners.NopPruner()
    if spec.prune_after is not None:
        pruner = optuna.pruners.MedianPruner(_TRIALS_BEFORE_PRUNING, max(0, spec.prune_after))
    return optuna.load_study(study_name=name, storage=storage, pruner=pruner)


@contextmanager
def founding(storage: optuna.storages.RDBStorage, name: str, spec: Search) -> Iterator[None]:
    """Of machines that start together, the one that creates the study runs the block first."""
    try:
        direction = StudyDirection.MINIMIZE if spec.is_minimised else StudyDirection.MAXIMIZE
        study = optuna.create_study(storage=storage, study_name=name, direction=direction)
    except optuna.exceptions.DuplicatedStudyError:
        study, deadline = load_study(storage, name, spec), time.monotonic() + _FOUNDING_SECONDS
        while FORMAT_TAG not in study.user_attrs and time.monotonic() < deadline:
            time.sleep(0.2)
    if study.user_attrs.get(FORMAT_TAG, FORMAT_VERSION) != FORMAT_VERSION:
        raise SentitreeError(f"the search {name} was stored by a newer version of sentitree")
    try:
        yield
    finally:
        study.set_user_attr(FORMAT_TAG, FORMAT_VERSION)


def counted(study: optuna.Study, command: str) -> list[FrozenTrial]:
    """The trials that use up the budget. Those that were killed do not, nor the failures of
    another command that never succeeded, such as one on a machine that lacks the data."""
    trials = study.get_trials(deepcopy=False)
    ended_well = (t for t in trials if t.state in (TrialState.COMPLETE, TrialState.PRUNED))
    sound = {command, *(trial.user_attrs["command"] for trial in ended_well)}
    return [
        trial
        for trial in trials
        if trial.state != TrialState.FAIL
        or ("failure" in trial.user_attrs and trial.user_attrs["command"] in sound)
    ]
