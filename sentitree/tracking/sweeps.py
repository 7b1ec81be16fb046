"""A sweep's parent run and its children."""

import hashlib
import json
from collections.abc import Container, Sequence

from mlflow.entities import Run
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from sentitree.places import tracking_uri
from sentitree.tracking.run import RunLogger
from sentitree.tracking.store import experiment_id, open_client, store_errors, while_busy

TAGS_VARIABLE = "SENTITREE_SWEEP_TAGS"  # not a flag, which would replace the user's own tags

_PARENT_TAG = "mlflow.parentRunId"
_SWEEP_TAG, _CHILD_TAG = "sentitree.sweep", "sentitree.sweep_child"
_MOST_CHILDREN = 50_000
_SUPERSEDED = "(superseded) "


@while_busy
def parent_run(name: str, flags: Sequence[str], experiment: str) -> RunLogger:
    """The run that this sweep had before with the same flags, or a new one."""
    key = hashlib.sha256(json.dumps([name, list(flags)]).encode()).hexdigest()[:16]
    client = open_client()
    with store_errors():
        found = client.search_runs(
            [experiment_id(client, experiment)], f"tags.`{_SWEEP_TAG}` = '{key}'"
        )
    return RunLogger(name, experiment, found[0].info.run_id if found else None, {_SWEEP_TAG: key})


def child_tags(parent_id: str, key: str) -> dict[str, str]:
    return {_PARENT_TAG: parent_id, _CHILD_TAG: key}


@while_busy
def finished_children(parent: RunLogger, keys: Container[str]) -> dict[str, Run]:
    """By their keys. `keys` are those of the sweep as it now stands; other children, from before
    an edit, are renamed so that they do not pass for its rows."""
    client, finished = parent.client, {}
    with store_errors():
        experiment = client.get_run(parent.run_id).info.experiment_id
        query = f"tags.`{_PARENT_TAG}` = '{parent.run_id}'"
        for run in client.search_runs([experiment], query, max_results=_MOST_CHILDREN):
            key, old = run.data.tags.get(_CHILD_TAG, ""), run.info.run_name
            is_current = key in keys and run.info.status == "FINISHED"
            name = old.removeprefix(_SUPERSEDED)
            if (name := name if key in keys else _SUPERSEDED + name) != old:
                client.update_run(run.info.run_id, name=name)
            if is_current:
                finished[key] = run
    return finished


@while_busy
def clear_report(parent: RunLogger) -> None:
    """Tables and figures that this sweep no longer makes must not stay beside the new ones."""
    with store_errors():
        files = get_artifact_repository(
            parent.client.get_run(parent.run_id).info.artifact_uri, tracking_uri()
        )
        for file in files.list_artifacts():
            if file.path.endswith((".csv", ".png")):
                files.delete_artifacts(file.path)
