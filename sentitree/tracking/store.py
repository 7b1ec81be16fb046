"""Opening the tracking store, whether it is the local one or a server."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from sentitree import interrupts
from sentitree.errors import SentitreeError
from sentitree.files import replacing
from sentitree.tracking.locate import printable_uri, store_folder, tracking_uri, uses_local_store

FORMAT_TAG, FORMAT_VERSION = "sentitree.format_version", "1"
# The kind makes the UI open on the table of runs, not on its pages for language models.
_EXPERIMENT_TAGS = {FORMAT_TAG: FORMAT_VERSION, "mlflow.experimentKind": "custom_model_development"}


@contextmanager
def store_errors() -> Iterator[None]:
    # SQLAlchemy logs a traceback for a transaction that is cut short. A server may take long to
    # answer, so its calls stay open to Ctrl-C.
    try:
        with nullcontext() if tracking_uri().startswith("http") else interrupts.postponed():
            yield
    except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError) as error:
        cause = str(error).replace(tracking_uri(), printable_uri())
        if "Max retries exceeded" in cause:
            cause = "it does not answer"
        raise SentitreeError(
            f"cannot use the MLflow store at {printable_uri()}: {cause[:300]}"
        ) from error


@contextmanager
def _alone() -> Iterator[None]:
    """Processes that create the store or an experiment at the same moment would collide."""
    store_folder().mkdir(exist_ok=True)
    with FileLock(store_folder() / ".lock"):
        yield


def open_client() -> MlflowClient:
    with store_errors(), _alone():
        client = MlflowClient(tracking_uri())
        if uses_local_store():
            _follow_move(store_folder())
        return client


def _follow_move(folder: Path) -> None:
    """MLflow keeps artifacts' absolute paths, which go stale when `mlruns/` is moved or copied."""
    here = folder.as_uri()
    with closing(sqlite3.connect(folder / "mlflow.db", timeout=60)) as database, database:
        ours = "SELECT experiment_id FROM experiment_tags WHERE key = ?"
        moved = database.execute(
            "SELECT DISTINCT artifact_location FROM experiments "  # noqa: S608
            f"WHERE artifact_location != ? AND experiment_id IN ({ours})",
            (here, FORMAT_TAG),
        ).fetchall()
        for (old,) in moved:
            for table, column in (
                ("experiments", "artifact_location"),
                ("runs", "artifact_uri"),
                ("logged_models", "artifact_location"),
            ):
                database.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "  # noqa: S608
                    f"WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
                    {"new": here, "old": old},
                )


def experiment_id(client: MlflowClient, name: str) -> str:
    """Creates the experiment if need be."""
    with store_errors(), _alone():
        experiment = client.get_experiment_by_name(name)
        if experiment is None:
            location = store_folder().as_uri() if uses_local_store() else None
            return client.create_experiment(name, location, _EXPERIMENT_TAGS)
        if experiment.lifecycle_stage != "active":
            raise SentitreeError(f"the experiment {name!r} was deleted; pass another --experiment")
        return str(experiment.experiment_id)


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


def download(run_id: str, artifact: str, target: Path) -> None:
    client = open_client()
    with store_errors(), tempfile.TemporaryDirectory() as scratch:
        fetched = Path(client.download_artifacts(run_id, artifact, scratch))
        with fetched.open("rb") as source, replacing(target) as stream:
            shutil.copyfileobj(source, stream)
