"""Opening the tracking store, whether it is the local one or a server."""

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Run, ViewType
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError
from tenacity import retry, retry_if_exception_message, stop_after_delay, wait_exponential

from sentitree.errors import SentitreeError
from sentitree.system import interrupts
from sentitree.system.files import replacing
from sentitree.system.places import (
    printable_uri,
    sqlite_uri,
    store_folder,
    tracking_uri,
    uses_local_store,
)

FORMAT_TAG, FORMAT_VERSION = "sentitree.format_version", "1"
TRIAL_TAG = "sentitree.trial"  # on a search's children: started, complete, pruned or failed
# The kind makes the UI open on the table of runs, not on its pages for language models.
_EXPERIMENT_TAGS = {FORMAT_TAG: FORMAT_VERSION, "mlflow.experimentKind": "custom_model_development"}
_BUSY = "it answers with status"


class OutageError(SentitreeError):
    """A tracking server has failed, but may well work again later."""


@contextmanager
def store_errors() -> Iterator[None]:
    # SQLAlchemy logs a traceback for a transaction that is cut short. A server may take long to
    # answer, so its calls stay open to Ctrl-C.
    is_server = tracking_uri().startswith(("http", "databricks"))
    try:
        with nullcontext() if is_server else interrupts.postponed():
            yield
    except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError) as error:
        cause = str(error).replace(tracking_uri(), printable_uri())
        if busy := re.search(r"(?:too many|error code) (429|5\d\d)", cause):
            cause = f"{_BUSY} {busy[1]}"
        elif "Max retries exceeded" in cause:
            cause = "it does not answer"
        is_our_fault = isinstance(error, MlflowException) and error.get_http_status_code() == 400
        raise (OutageError if is_server and not is_our_fault else SentitreeError)(
            f"cannot use the MLflow store at {printable_uri()}: {cause[:300]}"
        ) from error


# For what cannot be put off. A server that is not there at all is reported at once.
while_busy = retry(
    retry=retry_if_exception_message(match=f".*{_BUSY}"),
    wait=wait_exponential(max=15),
    stop=stop_after_delay(300),
    reraise=True,
)


@contextmanager
def _alone() -> Iterator[None]:
    """Processes that create the store or an experiment at the same moment would collide."""
    store_folder().mkdir(exist_ok=True)
    with FileLock(store_folder() / ".lock"):
        yield


def open_client() -> MlflowClient:
    with store_errors(), _alone():
        return _open_local(store_folder()) if uses_local_store() else MlflowClient(tracking_uri())


def _open_local(folder: Path) -> MlflowClient:
    database = folder / "mlflow.db"
    if not (database.exists() and database.stat().st_size):
        _create(database)
    try:
        client = MlflowClient(tracking_uri())
    except MlflowException, SQLAlchemyError:
        if _has_runs(database):
            raise
        _create(database)  # its creation was cut short
        client = MlflowClient(tracking_uri())
    ours = client.search_experiments(ViewType.ALL, filter_string=f"tags.`{FORMAT_TAG}` LIKE '%'")
    for old in {experiment.artifact_location for experiment in ours} - {folder.as_uri()}:
        _follow_move(database, old, folder.as_uri())
    return client


def _create(database: Path) -> None:
    """MLflow makes its tables in many transactions, so it does that aside, and SQLite copies them
    in as one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        new = Path(scratch, database.name)
        MlflowClient(sqlite_uri(new))
        with closing(sqlite3.connect(new)) as source, closing(sqlite3.connect(database)) as target:
            source.backup(target)


def _has_runs(database: Path) -> bool:
    with closing(sqlite3.connect(database)) as connection:
        tables = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'runs'").fetchall()
        return bool(tables and connection.execute("SELECT 1 FROM runs LIMIT 1").fetchall())


def _follow_move(database: Path, old: str, new: str) -> None:
    """MLflow keeps artifacts' absolute paths, which go stale when `mlruns/` is moved or copied,
    and it has no call to change them."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        for table, column in (
            ("experiments", "artifact_location"),
            ("runs", "artifact_uri"),
            ("logged_models", "artifact_location"),
        ):
            connection.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "  # noqa: S608
                f"WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
                {"new": new, "old": old},
            )


def experiment_id(client: MlflowClient, name: str) -> str:
    """Creates the experiment if need be."""
    with store_errors(), _alone():
        if tracking_uri().startswith("databricks") and not name.startswith("/"):
            from databricks.sdk import WorkspaceClient

            workspace = WorkspaceClient(profile=tracking_uri().partition("://")[2] or None)
            name = f"/Users/{workspace.current_user.me().user_name}/{name}"  # it takes only paths
        experiment = client.get_experiment_by_name(name)
        if experiment is None:
            location = store_folder().as_uri() if uses_local_store() else None
            return client.create_experiment(name, location, _EXPERIMENT_TAGS)
        if experiment.lifecycle_stage != "active":
            raise SentitreeError(f"the experiment {name!r} was deleted; pass another --experiment")
        return str(experiment.experiment_id)


def require_store() -> None:
    """For a command that only looks at runs, and should not leave an empty store behind."""
    if uses_local_store() and not (store_folder() / "mlflow.db").exists():
        raise SentitreeError(f"no runs in {store_folder()}; go to the folder where you ran fit")


def our_runs(client: MlflowClient, query: str = "", limit: int = 1000) -> list[Run]:
    """In any experiment, latest first."""
    query = " AND ".join(filter(None, [f"tags.`{FORMAT_TAG}` LIKE '%'", query]))
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    return client.search_runs(experiments, query, max_results=limit)


def find_run(client: MlflowClient, run_id: str | None) -> Run | None:
    """None if this store does not have the run, or has it in the bin."""
    if run_id is None:
        return None
    with store_errors():
        try:
            run = client.get_run(run_id)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return None
    return run if run.info.lifecycle_stage == "active" else None


@while_busy
def download(run_id: str, artifact: str, target: Path) -> None:
    client = open_client()
    with store_errors(), tempfile.TemporaryDirectory() as scratch:
        fetched = Path(client.download_artifacts(run_id, artifact, scratch))
        with fetched.open("rb") as source, replacing(target) as stream:
            shutil.copyfileobj(source, stream)
