"""The parent run of a sweep or a search, and its children."""

import hashlib
import json
from collections.abc import Container, Mapping, Sequence

from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from sentitree.system.places import tracking_uri
from sentitree.tracking.run import RunLogger
from sentitree.tracking.store import TRIAL_TAG, experiment_id, open_client, store_errors, while_busy

PARENT_TAG, SWEEP_TAG = "mlflow.parentRunId", "sentitree.sweep"
ROW_TAG, ROWS_TAG = "sentitree.row", "sentitree.rows"  # a child's, and all of them on lines
SUPERSEDED = "(superseded) "

_CHILD_TAG = "sentitree.sweep_child"
_MOST_CHILDREN = 50_000


@while_busy
def parent_run(name: str, flags: Sequence[str], experiment: str) -> RunLogger:
    """The run that this sweep had before with the same flags, or a new one."""
    key = hashlib.sha256(json.dumps([name, list(flags)]).encode()).hexdigest()[:16]
    client = open_client()
    with store_errors():
        found = client.search_runs(
            [experiment_id(client, experiment)], f"tags.`{SWEEP_TAG}` = '{key}'"
        )
    return RunLogger(name, experiment, found[0].info.run_id if found else None, {SWEEP_TAG: key})


def child_tags(parent_id: str, key: str, row: str | None = None) -> dict[str, str]:
    return {PARENT_TAG: parent_id, _CHILD_TAG: key} | ({} if row is None else {ROW_TAG: row})


def children_of(client: MlflowClient, parent_id: str) -> list[Run]:
    """Oldest first."""
    experiment = client.get_run(parent_id).info.experiment_id
    query, order = f"tags.`{PARENT_TAG}` = '{parent_id}'", ["attributes.start_time ASC"]
    return client.search_runs([experiment], query, max_results=_MOST_CHILDREN, order_by=order)


@while_busy
def finished_children(parent: RunLogger, rows: Mapping[str, str]) -> dict[str, Run]:
    """By their keys. `rows` has the row for each key of the sweep as it now stands; other children,
    from before an edit, are renamed so that they do not pass for its rows."""
    client, finished = parent.client, {}
    with store_errors():
        for run in children_of(client, parent.run_id):
            key, old = run.data.tags.get(_CHILD_TAG, ""), run.info.run_name
            name = old.removeprefix(SUPERSEDED)
            if (name := name if key in rows else SUPERSEDED + name) != old:
                client.update_run(run.info.run_id, name=name)
            if key in rows and run.info.status == "FINISHED":
                finished[key] = run
    return finished


def rows_of(client: MlflowClient, parent_id: str) -> dict[str, list[Run]]:
    """A sweep's finished fits, by row and in the order of its table."""
    listed = client.get_run(parent_id).data.tags.get(ROWS_TAG, "").split("\n")
    rows: dict[str, list[Run]] = {row: [] for row in listed}
    for run in children_of(client, parent_id):
        name, tags = run.info.run_name, run.data.tags
        is_current = run.info.status == "FINISHED" and not name.startswith(SUPERSEDED)
        if is_current and TRIAL_TAG not in tags:
            rows.setdefault(tags.get(ROW_TAG, name.partition(", ")[0]), []).append(run)
    return {row: runs for row, runs in rows.items() if runs}


@while_busy
def mark_killed(parent: RunLogger, keys: Container[str]) -> None:
    """These children are over, but SIGKILL would have left them RUNNING."""
    with store_errors():
        for run in children_of(parent.client, parent.run_id):
            if run.info.status == "RUNNING" and run.data.tags.get(_CHILD_TAG) in keys:
                parent.client.set_terminated(run.info.run_id, "KILLED")


@while_busy
def clear_report(parent: RunLogger) -> None:
    """Tables and figures that this sweep no longer makes must not stay beside the new ones."""
    with store_errors():
        files = get_artifact_repository(
            parent.client.get_run(parent.run_id).info.artifact_uri, tracking_uri()
        )
        for file in files.list_artifacts():
            if file.path.endswith((".csv", ".png", ".md", ".tex")):
                files.delete_artifacts(file.path)
